//! The names that formulas may use: coordinates, fields, and parameters in any order.

use std::collections::BTreeMap;

use seamline_expr::{Expr, Scope};

use super::layout::Section;
use super::{File, Reader};
use crate::diagnostics::Report;
use crate::format::Map;
use crate::limits;
use crate::yaml::{Entry, Node};

/// The parameters of one section, or of the top level.
pub(super) struct Names {
    pub(super) scope: Scope,
    /// The parameters that are numbers.
    pub(super) constants: Vec<(String, f64)>,
    /// The file's other parameters, which have no value here.
    pub(super) absent: BTreeMap<String, Absence>,
    /// Where these names hold, to end a sentence.
    pub(super) whereabouts: String,
}

/// Why a parameter has no value in a section.
#[derive(Clone)]
pub(super) enum Absence {
    /// Its formula has a fault, which has been reported.
    Faulty,
    /// It is or needs this parameter, which only other subdomains define.
    Foreign(String),
}

/// The names of the coordinates of space. The list may end with the time too, which is where points have it.
pub(super) fn coordinates(root: &Map<'_>, time: Option<&Entry>, report: &Report) -> Option<Vec<String>> {
    let node = match time {
        Some(_) => root.get("coordinates").filter(|list| !list.is_empty()),
        None => Some(root.require("coordinates")?),
    };
    let Some(node) = node else { return Some(Vec::new()) };
    let items = node.items();
    let position = time.and_then(|time| items.iter().position(|item| item.as_text() == Some(&time.key)));
    if let Some(index) = position.filter(|index| index + 1 < items.len()) {
        let error = items[index].error("the time comes after the coordinates of space");
        return report.refuse(error.with_help("remove it here, since `time` names it"));
    }
    let mut names = declare(node, limits::COORDINATES + position.iter().len(), report)?;
    names.truncate(position.unwrap_or(names.len()));
    Some(names)
}

/// A list of names, each of which must differ from the earlier ones.
fn declare(node: &Node, most: usize, report: &Report) -> Option<Vec<String>> {
    let mut names = Vec::new();
    report.list(node, "names", 1..=most, |item| {
        let name = report.text(item, "a name")?;
        report.formula(&item.place, Scope::new(&names, &[]).check_name(name))?;
        names.push(name.to_owned());
        Some(())
    })?;
    Some(names)
}

/// The entries of the `parameters` of the file or of a subdomain.
pub(super) fn parameters<'a>(owner: &'a Node, report: &Report) -> Option<Vec<&'a Entry>> {
    let entries = |node| report.named(node, "parameters", limits::PARAMETERS);
    owner.get("parameters").map_or(Some(Vec::new()), entries)
}

impl File<'_> {
    /// Every name but the parameters'.
    fn scope(&self) -> Scope {
        let unknowns = Vec::from_iter(self.unknowns.iter().map(|entry| entry.key.clone()));
        let mut scope = self.declared.clone().with_unknowns(&unknowns).with_integrals(&self.integrals);
        self.ranges.iter().for_each(|(name, value)| scope.define(name, (*value).into()));
        scope.with_tables(&self.functions).with_closures(&self.resources.closures)
    }

    pub(super) fn reader_without_parameters(&self) -> Reader<'_> {
        let names =
            Names { scope: self.scope(), constants: Vec::new(), absent: BTreeMap::new(), whereabouts: String::new() };
        self.reader_with(names, None)
    }

    /// Evaluates the parameters as a section sees them, with `==` to within the tolerance.
    pub(super) fn reader(&self, section: Option<&Section<'_>>, tolerance: f64) -> Reader<'_> {
        self.reader_with(self.names(section, tolerance, self.report), section)
    }

    /// The same as [`reader`](Self::reader), but it leaves out a faulty parameter without a word.
    pub(super) fn silent_reader(&self, section: Option<&Section<'_>>, tolerance: f64) -> Reader<'_> {
        self.reader_with(self.names(section, tolerance, &Report::default()), section)
    }

    fn names(&self, section: Option<&Section<'_>>, tolerance: f64, report: &Report) -> Names {
        let own = section.into_iter().flat_map(|section| &section.parameters);
        let definitions: BTreeMap<&str, &Entry> =
            self.parameters.iter().chain(own).map(|&entry| (entry.key.as_str(), entry)).collect();
        let foreign = (self.sections.iter().flat_map(|section| &section.parameters))
            .filter(|entry| !definitions.contains_key(entry.key.as_str()))
            .map(|entry| (entry.key.clone(), Absence::Foreign(entry.key.clone())));
        let names = Names {
            scope: self.scope().with_tolerance(tolerance),
            constants: self.ranges.clone(),
            absent: foreign.collect(),
            whereabouts: match section.and_then(|section| section.entry) {
                Some(entry) => format!("in the subdomain `{}`", entry.key),
                None => "outside the subdomains".to_owned(),
            },
        };
        let absent: Vec<String> = names.absent.keys().cloned().collect();
        let known = definitions.keys().copied().chain(absent.iter().map(String::as_str)).collect();
        let mut resolver = Resolver { report, names, known, pending: definitions, chain: Vec::new() };
        while let Some((_, entry)) = resolver.pending.pop_first() {
            resolver.define(entry);
        }
        resolver.names
    }

    fn reader_with(&self, names: Names, section: Option<&Section<'_>>) -> Reader<'_> {
        let lives = section.map_or_else(|| vec![true; self.fields.len()], |section| self.lives[section.index].clone());
        let section_name = section.and_then(|section| section.entry).map_or(String::new(), |entry| entry.key.clone());
        Reader { report: self.report, file: self, names, section_name, lives }
    }
}

/// Defines parameters depth first, each after those that it uses.
struct Resolver<'a> {
    report: &'a Report,
    names: Names,
    /// The names of all the file's parameters.
    known: Vec<&'a str>,
    /// The parameters that are yet to be defined.
    pending: BTreeMap<&'a str, &'a Entry>,
    /// The parameters being defined, each waiting for the next.
    chain: Vec<&'a str>,
}

impl<'a> Resolver<'a> {
    fn define(&mut self, entry: &'a Entry) {
        self.chain.push(&entry.key);
        if let Err(absence) = self.try_define(entry) {
            self.names.absent.insert(entry.key.clone(), absence);
        }
        self.chain.pop();
    }

    fn try_define(&mut self, entry: &'a Entry) -> Result<(), Absence> {
        let Entry { key, place, node, .. } = entry;
        // A name that is refused keeps its old meaning, so its uses are read as usual.
        if self.report.formula(place, self.names.scope.check_name(key)).is_none() {
            return Ok(());
        }
        let text = &self.report.tensor_text(node).ok_or(Absence::Faulty)?;
        for used in self.names.scope.dependencies(text, &self.known) {
            if let Some(start) = self.chain.iter().position(|&name| name == used) {
                let cycle = self.chain[start..].join(" -> ");
                self.report.add(entry.error(format!("the parameters form a cycle: {cycle} -> {used}")));
                return Err(Absence::Faulty);
            }
            if let Some(dependency) = self.pending.remove(used) {
                self.define(dependency);
            }
            if let Some(absence) = self.names.absent.get(used) {
                return Err(absence.clone());
            }
        }
        let value = self.report.formula(&node.place, self.names.scope.define_text(key, text));
        let value = value.ok_or(Absence::Faulty)?;
        self.names.constants.extend(value.as_real().and_then(Expr::as_constant).map(|number| (key.clone(), number)));
        Ok(())
    }
}
