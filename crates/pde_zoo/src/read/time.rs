//! The `time` key, and whether the `initial` conditions are enough.

use seamline_expr::{Equation, Field, Scope, Var};

use super::values::Map;
use super::{File, Reader};
use crate::diagnostics::{Diagnostic, Report};
use crate::problem::{Problem, Subdomain, Time};
use crate::yaml::Entry;

/// `Some(None)` for a steady problem.
pub(super) fn entry<'a>(root: &Map<'a>, coordinates: &[String], report: &Report) -> Option<Option<&'a Entry>> {
    let Some(node) = root.get("time") else { return Some(None) };
    let [entry] = node.entries() else {
        return report.refuse(node.expected("one name with an interval, such as `{t: [0, 1]}`"));
    };
    if coordinates.contains(&entry.key) {
        let error = entry.error(format!("`{}` is already a coordinate", entry.key));
        return report.refuse(error.with_help("`coordinates` lists those of space alone"));
    }
    report.formula(&entry.place, Scope::new(coordinates, &[]).check_name(&entry.key)).map(|()| Some(entry))
}

impl Reader<'_> {
    /// `counts` are those of `split`.
    pub(super) fn time(&self, entry: &Entry, counts: Option<&[usize]>) -> Option<Time> {
        let ends = self.report.list(&entry.node, "ends", 2..=2, |end| self.number(end))?;
        let (first, last) = (ends[0], ends[1]);
        if !(last - first).is_normal() || last - first < 1e-9 * first.abs().max(last.abs()) {
            return self
                .report
                .refuse(entry.node.error(format!("expected an end clearly after {first}, found {last}")));
        }
        let is_split = self.file.root.get("split").is_some_and(|split| split.get(&entry.key).is_some());
        let slabs = counts.and_then(<[usize]>::last).copied().filter(|_| is_split);
        Some(Time { name: entry.key.clone(), span: [first, last], slabs })
    }
}

impl File<'_> {
    pub(super) fn check_time(&self, problem: &Problem) {
        let initial = self.root.node.entry("initial");
        let (Some(time), Some(entry)) = (&problem.time, self.time) else {
            if let Some(initial) = initial {
                let error = initial.error("`initial` needs a `time`");
                self.report.add(error.with_help("add one, such as `time: {t: [0, 1]}`"));
            }
            return;
        };
        let slabs = self.root.get("split").and_then(|split| split.entry(&time.name));
        if let Some(slabs) = slabs.filter(|_| time.slabs > Some(1) && !problem.is_causal()) {
            let help = "`data`, `unknowns`, a period in time and conditions at an instant tie all times together";
            self.report.add(slabs.error("this problem cannot be solved slab after slab").with_help(help));
        }
        let axis = self.coordinates.len();
        if problem.has_data() || problem.periodic.contains(&axis) {
            return;
        }
        for (field, order) in problem.subdomains.iter().filter_map(|subdomain| self.first_unset(subdomain)) {
            let suffix = if order == 0 { String::new() } else { format!("_{}", time.name.repeat(order)) };
            let name = format!("{}{suffix}", self.fields[field]);
            let error = Diagnostic::new(format!("an initial condition for `{name}` is missing"));
            let help =
                format!("a field needs as many as its order in time; add one to `initial`, such as `{name} = 0`");
            self.report.add_once_here(error.at(initial.unwrap_or(entry).place.clone()).with_help(help));
        }
    }

    /// A field and an order of derivative in time that no condition sets, if there are too few conditions.
    fn first_unset(&self, subdomain: &Subdomain) -> Option<(usize, usize)> {
        let axis = self.coordinates.len();
        let orders = |equation: &Equation| {
            let as_pair = |var| match var {
                Var::Field(Field { index, partial, .. }) => Some((index, usize::from(partial.0[axis]))),
                _ => None,
            };
            Vec::from_iter(equation.residual().vars().into_iter().filter_map(as_pair))
        };
        let below_order = |field| (0..subdomain.order(field, axis)).map(move |order| (field, order));
        let wanted = Vec::from_iter((0..self.fields.len()).flat_map(below_order));
        // A constraint between fields, which is an equation without a rate, leaves fewer of them free.
        let highest = |equation| orders(equation).into_iter().map(|(_, order)| order).max().unwrap_or(0);
        let needed = wanted.len().min(subdomain.equations.iter().map(highest).sum());
        let instants = subdomain.points.iter().filter(|point| axis == 0 && point.instant.is_some());
        let given = Vec::from_iter(subdomain.initial.iter().chain(instants.flat_map(|point| &point.conditions)));
        let set = Vec::from_iter(given.iter().flat_map(|condition| orders(condition)));
        let unset = wanted.iter().find(|pair| !set.contains(pair)).or(wanted.last());
        unset.copied().filter(|_| given.len() < needed)
    }
}
