//! Whether the `initial` conditions are enough to start from.

use std::collections::{BTreeMap, BTreeSet};

use seamline_expr::{Equation, Expr, Var};

use super::File;
use super::conditions::written_conditions;
use crate::diagnostics::Diagnostic;
use crate::problem::Problem;
use crate::subdomain::Subdomain;
use crate::yaml::Node;

/// A field, and an order of derivative in time.
pub(super) type Rate = (usize, usize);

impl File<'_> {
    /// Refuses initial conditions that are too few, repeat each other or belong to a steady problem.
    pub(super) fn check_initial(&self, problem: &Problem) {
        let initial = self.root.node.entry("initial");
        let Some(time) = &self.time else {
            if let Some(initial) = initial.filter(|initial| !initial.node.is_empty()) {
                let error = initial.error("`initial` needs a `time`");
                self.report
                    .add(error.with_help("add `time: {t: [0, 1]}`, and keep `coordinates` and shapes for space"));
            }
            return;
        };
        if initial.is_some_and(|initial| {
            problem.subdomains.iter().any(|own| self.refuse_repeats(&initial.node, &own.initial))
        }) {
            return;
        }
        let axis = self.coordinates.len();
        if problem.has_data() || problem.periodic.contains(&axis) {
            return;
        }
        for rate in problem.subdomains.iter().filter_map(|subdomain| first_unset(subdomain, axis)) {
            let name = name_of(problem, rate);
            let error = Diagnostic::new(format!("an initial condition for `{name}` is missing"));
            let help =
                format!("a field needs as many as its order in time; add one to `initial`, such as `{name} = 0`");
            self.report.add_once_here(error.at(initial.unwrap_or(time).place.clone()).with_help(help));
        }
    }

    /// Refuses each condition that gives a value to what an earlier one did, and says if there was one.
    fn refuse_repeats(&self, list: &Node, conditions: &[Equation]) -> bool {
        let mut given = BTreeSet::new();
        let mut found = false;
        let written = written_conditions(list);
        for Equation { left, right, item, .. } in conditions {
            let alone = left.fields().find(|&field| *left == Expr::var(Var::Field(field)) && !right.has_fields());
            if alone.is_some_and(|field| !given.insert(field)) {
                let error = written[*item].node.error("an earlier initial condition gives this a value already");
                self.report.add(error.with_help("a rate is written like `u_t`, and a value in pieces with `if`"));
                found = true;
            }
        }
        found
    }
}

/// A rate as a formula writes it, such as `u_tt`.
pub(super) fn name_of(problem: &Problem, (field, order): Rate) -> String {
    let suffix = problem.time.iter().filter(|_| order > 0).map(|time| format!("_{}", time.name.repeat(order)));
    let name = &problem.fields[field];
    // The suffix goes inside the brackets of `real(psi)`.
    let (stem, bracket) = name.split_at(name.trim_end_matches(')').len());
    format!("{stem}{}{bracket}", String::from_iter(suffix))
}

/// The rates that an equation has. `axis` is that of time.
pub(super) fn rates(equation: &Equation, axis: usize) -> BTreeSet<Rate> {
    equation.residual().fields().map(|field| (field.index, field.partial.0[axis].into())).collect()
}

/// The state from which a subdomain evolves: the rates below each field's order in time, and how many of them are free.
pub(super) fn state(subdomain: &Subdomain, axis: usize) -> (BTreeSet<Rate>, usize) {
    let equations = Vec::from_iter(subdomain.equations.iter().map(|equation| rates(equation, axis)));
    let below = |&(field, order): &Rate| (0..order).map(move |lower| (field, lower));
    let state = BTreeSet::from_iter(equations.iter().flatten().flat_map(below));
    // A constraint between fields, which is an equation without a rate, leaves fewer of them free.
    let highest = equations.iter().filter_map(|rates| rates.iter().map(|&(_, order)| order).max());
    let free = state.len().min(highest.sum());
    (state, free)
}

/// A rate that no condition sets, if there are too few independent conditions.
fn first_unset(subdomain: &Subdomain, axis: usize) -> Option<Rate> {
    let mut by_instant = BTreeMap::from([(None, Vec::from_iter(&subdomain.initial))]);
    // Without space, a condition at any instant does as well as an initial one.
    for point in subdomain.points.iter().filter(|_| axis == 0) {
        by_instant.entry(point.instant.map(f64::to_bits)).or_default().extend(&point.conditions);
    }
    let set = Vec::from_iter(by_instant.values().flat_map(|conditions| {
        let candidates = Vec::from_iter(conditions.iter().map(|condition| rates(condition, axis)));
        let mut setters = BTreeMap::new();
        for condition in 0..candidates.len() {
            assign(condition, &candidates, &mut setters, &mut BTreeSet::new());
        }
        setters.into_keys()
    }));
    let (state, free) = state(subdomain, axis);
    state.iter().find(|rate| !set.contains(rate)).copied().filter(|_| set.len() < free)
}

/// Finds a condition a rate of its own to set, moving others if it must: a step of Kuhn's bipartite matching.
fn assign(
    condition: usize,
    candidates: &[BTreeSet<Rate>],
    setters: &mut BTreeMap<Rate, usize>,
    tried: &mut BTreeSet<Rate>,
) -> bool {
    let is_available = |rate: &&Rate| {
        tried.insert(**rate) && setters.get(rate).copied().is_none_or(|other| assign(other, candidates, setters, tried))
    };
    let found = candidates[condition].iter().find(is_available);
    found.map(|&rate| setters.insert(rate, condition)).is_some()
}
