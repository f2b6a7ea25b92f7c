//! The `unknowns` key.

use std::collections::BTreeSet;

use seamline_expr::{Equation, Expr, Scope, Var};

use super::{File, Reader};
use crate::diagnostics::{Report, all, optional};
use crate::problem::{Problem, Unknown};
use crate::settings::Coupling;
use crate::subdomain::Subdomain;
use crate::yaml::{Entry, Node};
use crate::{limits, specification as spec};

/// The entries of `unknowns`, whose names must be free in `scope`.
pub(super) fn entries<'a>(root: &'a Node, scope: &Scope, report: &Report) -> Option<Vec<&'a Entry>> {
    let Some(node) = root.get("unknowns").filter(|node| !node.is_empty()) else { return Some(Vec::new()) };
    if !node.is_map() {
        return report.refuse(node.expected("names with first guesses, such as `{C: {start: 2, min: 0}}`"));
    }
    let entries = report.named(node, "unknowns", limits::UNKNOWNS)?;
    all(entries.iter().map(|entry| report.formula(&entry.place, scope.check_name(&entry.key))))?;
    Some(entries)
}

impl Reader<'_> {
    pub(super) fn unknowns(&self) -> Option<Vec<Unknown>> {
        all(self.file.unknowns.iter().map(|entry| self.unknown(entry)))
    }

    fn unknown(&self, Entry { key, node, .. }: &Entry) -> Option<Unknown> {
        if node.as_text().is_some() {
            return Some(Unknown { name: key.clone(), start: self.number(node)?, min: None, max: None });
        }
        let map = self.report.record(node, spec::Unknown::RECORD)?;
        let start = optional(map.get("start").map(|start| self.number(start)));
        // An infinite bound is the same as none.
        let bound = |key, infinity| {
            let node = map.get(key).filter(|node| node.as_text() != Some(infinity));
            optional(node.map(|node| self.number(node)))
        };
        let min = bound("min", "-inf");
        let max = bound("max", "inf")?;
        let min = min?;
        let start = start?.or(min.zip(max).map(|(min, max)| middle(min, max))).or_else(|| map.lacks("`start`"))?;
        if min.is_some_and(|min| start <= min) || max.is_some_and(|max| start >= max) {
            let error = map.get("start").unwrap_or(node).error("expected `min` < `start` < `max`");
            return self.report.refuse(error.with_help("start inside the bounds, at about the size that you expect"));
        }
        Some(Unknown { name: key.clone(), start, min, max })
    }
}

/// The mean of two bounds: geometric if both are positive, as then only the order of magnitude may be known.
fn middle(min: f64, max: f64) -> f64 {
    if min > 0.0 && max > 0.0 { min.sqrt() * max.sqrt() } else { min.midpoint(max) }
}

impl File<'_> {
    /// Refuses an unknown that no formula has, since nothing could move it from its start.
    pub(super) fn check_unknowns(&self, problem: &Problem) {
        if self.unknowns.is_empty() {
            return;
        }
        let equations = problem.subdomains.iter().flat_map(Subdomain::stated_equations).chain(&problem.constraints);
        let integrands = problem.integrals.iter().flat_map(|integral| integral.integrands.iter().flatten());
        let tables = problem.subdomains.iter().flat_map(|subdomain| &subdomain.data);
        let observed = tables.flat_map(|table| &table.derived).map(|(_, formula)| formula);
        let others = formulas_on_interfaces(problem).chain(integrands).chain(observed).cloned();
        let formulas: Vec<Expr> = equations.map(Equation::residual).chain(others).collect();
        let used = BTreeSet::from_iter(formulas.iter().flat_map(Expr::vars));
        for (entry, _) in self.unknowns.iter().zip(0..).filter(|&(_, index)| !used.contains(&Var::Unknown(index))) {
            self.report.add(entry.error(format!("no equation or condition depends on `{}`", entry.key)));
        }
    }
}

/// The formulas that the file gives for its interfaces: the jumps, what is to match, the loads on planes, and the
/// conditions where fields end.
pub(super) fn formulas_on_interfaces(problem: &Problem) -> impl Iterator<Item = &Expr> {
    let jumps = problem.interfaces.jumps.iter().flat_map(|jump| jump.values.iter().chain(&jump.fluxes).flatten());
    let matched = problem.interfaces.couplings.iter().flatten().flat_map(|coupling| match coupling {
        Coupling::Formula(sides) => &sides[..],
        _ => &[],
    });
    let loads = problem.subdomains.iter().flat_map(|subdomain| &subdomain.loads).map(|load| &load.strength);
    let ends = problem.subdomains.iter().flat_map(|subdomain| &subdomain.ends).map(|end| &end.formula);
    jumps.chain(matched).chain(loads).chain(ends)
}
