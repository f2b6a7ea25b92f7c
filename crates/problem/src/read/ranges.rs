//! The `ranges` key.
//!
//! A problem with ranges is compiled at their middles, and is checked at their ends. Only the scopes of its
//! subdomains, in which formulas are read later, keep the ranges as variables.

use std::collections::BTreeSet;

use seamline_expr::names_in;

use super::{File, Reader, at_values, validity};
use crate::diagnostics::{Diagnostic, Diagnostics, Report, all};
use crate::limits;
use crate::problem::{Partition, Problem};
use crate::range::Range;
use crate::specification::{self as spec, RangeScale, Resources};
use crate::yaml::{Entry, Node};

/// Compiles a tree that has `ranges`.
pub(super) fn problem(root: &Node, resources: &Resources, is_saved: bool) -> Result<Problem, Diagnostics> {
    let report = Report::default();
    let variable = File::new(root, resources, is_saved, &report).and_then(File::with_variable_ranges);
    let read = variable.and_then(|file| Some((file.read_ranges()?, file)));
    let Some((ranges, variable)) = read.filter(|_| report.is_empty()) else { return report.finish(None) };

    let at = |positions: &[f64]| {
        let values = Range::values(&ranges, positions);
        let problem = at_values(root, resources, is_saved, &ranges, &values);
        problem.map_err(|faults| faults.prefixed(&format!("with {}", Range::describe(&ranges, &values))))
    };
    // A table of observations would be read with columns for the ranges.
    if root.get("data").is_some_and(|data| !data.is_empty()) {
        return Err(unsupported(root, "`data`").into());
    }
    let middle = vec![0.0; ranges.len()];
    let mut problem = at(&middle)?;
    if !is_saved {
        refuse_unsupported(root, &problem, &ranges)?;
        validity::check_shapes(root, resources, &ranges, &problem.geometry)?;
        for (index, end) in (0..ranges.len()).flat_map(|index| [(index, -1.0), (index, 1.0)]) {
            let mut positions = middle.clone();
            positions[index] = end;
            check_times(root, &problem, &at(&positions)?, &ranges[index])?;
        }
    }
    let tolerance = problem.geometry.tolerance();
    let section = |index: usize| &variable.sections[if problem.partition == Partition::Named { index } else { 0 }];
    let scope = |index| variable.silent_reader(Some(section(index)), tolerance).names.scope;
    let scopes = Vec::from_iter((0..problem.subdomains.len()).map(scope));
    problem.set_scopes(scopes);
    problem.parts.ranges = ranges;
    Ok(problem)
}

/// The entry of a range in the file.
pub(super) fn entry<'a>(root: &'a Node, range: &Range) -> &'a Entry {
    root.get("ranges").and_then(|ranges| ranges.entry(&range.name)).expect("a range has been read from its entry")
}

fn refuse_unsupported(root: &Node, problem: &Problem, ranges: &[Range]) -> Result<(), Diagnostic> {
    let has_overlaps = problem.geometry.interfaces().iter().any(|interface| interface.overlap.is_some());
    let others = [
        (problem.eigenvalue.is_some(), "an `eigenvalue`"),
        (!problem.unknowns.is_empty(), "`unknowns`"),
        (problem.trains_networks(), "a `net` or `phases`"),
        (problem.coordinates.len() > 3, "more than three coordinates"),
        (has_overlaps && ranges.iter().any(|range| range.moves_shapes), "subdomains that both move and overlap"),
    ];
    others.into_iter().find(|&(is_there, _)| is_there).map_or(Ok(()), |(_, other)| Err(unsupported(root, other)))
}

fn unsupported(root: &Node, other: &str) -> Diagnostic {
    let error = root.entry("ranges").expect("the file has ranges").error(format!("`ranges` cannot go with {other}"));
    error.with_help("`seamline sweep` solves any problem for a list of values")
}

/// Refuses a range that moves the ends of the time, or the instants of an output's curve.
fn check_times(root: &Node, middle: &Problem, end: &Problem, range: &Range) -> Result<(), Diagnostic> {
    let names = |problem: &Problem| Vec::from_iter(problem.outputs.iter().map(|output| output.name.clone()));
    if middle.span() == end.span() && names(middle) == names(end) {
        return Ok(());
    }
    let error = entry(root, range).error("a range cannot be used in `time`, or in the `times` of an output");
    Err(error.with_help("solve for the longest time that you need"))
}

impl<'a> File<'a> {
    /// The file with its ranges as variables, whose names must be free.
    fn with_variable_ranges(self) -> Option<Self> {
        let node = self.root.get("ranges")?;
        if !node.is_map() {
            return self.report.refuse(node.expected("names with intervals, such as `{h: [10, 100]}`"));
        }
        let entries = self.report.named(node, "ranges", limits::RANGES)?;
        let parameters = self.parameters.iter().chain(self.sections.iter().flat_map(|section| &section.parameters));
        for parameter in parameters.filter(|parameter| entries.iter().any(|range| range.key == parameter.key)) {
            let error = parameter.error(format!("`{}` is both a parameter and a range", parameter.key));
            self.report.add(error.with_help("remove one of them; with `--set`, give it the value `null`"));
        }
        let names = Vec::from_iter(entries.iter().map(|entry| entry.key.clone()));
        let mut file = self.completed()?;
        let scope = file.reader_without_parameters().names.scope;
        all(entries.iter().map(|entry| file.report.formula(&entry.place, scope.check_name(&entry.key))))?;
        file.declared = file.declared.with_ranges(&names);
        Some(file)
    }

    /// The file with a value for each range.
    pub(super) fn with_ranges_at(self, ranges: &[Range], values: &[f64]) -> Self {
        Self { ranges: ranges.iter().map(|range| range.name.clone()).zip(values.iter().copied()).collect(), ..self }
    }

    fn read_ranges(&self) -> Option<Vec<Range>> {
        let top = self.silent_reader(None, 0.0);
        let in_shapes = self.names_in_shapes();
        let entries = self.root.get("ranges")?.entries().iter().filter(|entry| !entry.node.is_null());
        let ranges = all(entries.map(|entry| top.range(entry, in_shapes.contains(entry.key.as_str()))));
        if ranges.is_none() && self.report.is_empty() {
            // An end needs a parameter that is faulty, and this reader says why.
            self.reader(None, 0.0);
        }
        ranges
    }

    /// The names that the shapes use, directly or through parameters.
    fn names_in_shapes(&self) -> BTreeSet<&'a str> {
        let shapes = self.sections.iter().filter_map(|section| section.get("shape")).chain(self.root.get("domain"));
        let own = self.sections.iter().flat_map(|section| &section.parameters);
        let parameters = Vec::from_iter(self.parameters.iter().chain(own));
        let mut names = BTreeSet::new();
        let mut pending = Vec::from_iter(shapes);
        while let Some(node) = pending.pop() {
            let Some(text) = node.as_text() else {
                let entries = node.entries().iter().filter(|entry| !["name", "file"].contains(&entry.key.as_str()));
                pending.extend(entries.map(|entry| &entry.node));
                pending.extend(if node.is_list() { node.items() } else { &[] });
                continue;
            };
            for name in names_in(text).into_iter().filter(|&name| names.insert(name)) {
                pending.extend(parameters.iter().filter(|entry| entry.key == name).map(|entry| &entry.node));
            }
        }
        names
    }
}

impl Reader<'_> {
    fn range(&self, Entry { key, node, .. }: &Entry, moves_shapes: bool) -> Option<Range> {
        let (span, scale) = if node.is_map() {
            let map = self.report.record(node, spec::ScaledRange::RECORD)?;
            let [from, to] = ["from", "to"].map(|key| self.number(map.require(key)?));
            let scale = map.get("scale").map(|scale| self.report.word(scale, RangeScale::WORDS));
            ([from?, to?], scale.unwrap_or(Some(RangeScale::Linear))?)
        } else {
            let ends = self.report.list(node, "ends", 2..=2, |end| self.number(end))?;
            ([ends[0], ends[1]], RangeScale::Linear)
        };
        let [from, to] = span;
        if !(to - from).is_normal() || to - from < 1e-9 * from.abs().max(to.abs()) {
            return self.report.refuse(node.error(format!("expected an end clearly above {from:?}, found {to:?}")));
        }
        if scale == RangeScale::Log && !(from > 0.0 && (to / from).is_finite()) {
            return self.report.refuse(node.error(format!("a `log` scale needs ends above 0, found {from:?}")));
        }
        Some(Range::new(key, span, scale, moves_shapes))
    }
}
