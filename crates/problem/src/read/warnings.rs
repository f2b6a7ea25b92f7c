//! Signs that a valid problem is not the one that was meant. They come from counting conditions, which a degenerate
//! equation can defy, so none is a reason to refuse.

use std::collections::BTreeSet;

use seamline_expr::{Equation, Expr, Var, names_in};

use super::File;
use super::formulas::order_in_space;
use super::initial::{name_of, rates, state};
use crate::diagnostics::quoted;
use crate::problem::Problem;
use crate::subdomain::Subdomain;
use crate::yaml::Node;

impl File<'_> {
    pub(super) fn warnings(&self, problem: &Problem) -> Vec<String> {
        let mut warnings = Vec::from_iter(self.time_as_space());
        if !problem.has_data() {
            warnings.extend(too_few_at_the_ends(problem));
            warnings.extend(too_few_on_a_wall(problem));
            warnings.extend(nothing_to_infer_from(problem));
        }
        warnings.extend(spread_sources(problem));
        warnings.extend(too_many_at_first(problem));
        warnings.extend(jump_outside_a_derivative(problem));
        warnings
    }

    /// A coordinate `t` that an operator of space would differentiate along.
    fn time_as_space(&self) -> Option<String> {
        let equations = self.sections.iter().filter_map(|section| self.equations(section)).flat_map(Node::items);
        let mut names = equations.filter_map(Node::as_text).flat_map(names_in);
        let has_t = self.coordinates.iter().any(|name| name == "t");
        let operator = names.find(|name| has_t && ["lap", "div", "grad"].contains(name))?;
        Some(format!("`t` is in `coordinates`, so `{operator}` differentiates along it too; a time belongs in `time`"))
    }
}

impl Problem {
    /// The [warnings](crate::ProblemParts::warnings) that leave the solution open for certain. A system on a wall is not
    /// among them, since its equations may supply a condition, as continuity does at an outlet.
    pub fn missing_conditions(&self) -> Vec<String> {
        let on_walls = too_few_on_a_wall(self).filter(|_| self.fields.len() == 1);
        too_few_at_the_ends(self).into_iter().chain(on_walls).filter(|_| !self.has_data()).collect()
    }
}

/// The conditions that each wall needs: one for every two orders that a field has along all axes of space.
fn conditions_per_wall(problem: &Problem, subdomain: &Subdomain) -> usize {
    let dimension = problem.coordinates.len();
    let of_field = |field| (0..dimension).map(|axis| subdomain.order(field, axis) / 2).min().unwrap_or(0);
    let of_equation = |equation: &Equation| {
        let orders = equation.residual().fields().map(|field| order_in_space(&field, problem));
        orders.max().unwrap_or(0) / 2
    };
    let by_fields: usize = (0..problem.fields.len()).map(of_field).sum();
    by_fields.min(subdomain.equations.iter().map(of_equation).sum())
}

/// The conditions that one rule puts on one wall.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct WallCount {
    /// The position of the rule in the file.
    rule: usize,
    given: usize,
    /// How many the order of the equations calls for.
    needed: usize,
}

/// A count for each wall and each rule that applies to it.
fn wall_counts(problem: &Problem) -> impl Iterator<Item = WallCount> {
    problem.subdomains.iter().flat_map(|subdomain| {
        let needed = conditions_per_wall(problem, subdomain);
        let rules = subdomain.shares.iter().flat_map(|shares| shares.keys());
        let rules = rules.map(|&rule| &subdomain.boundary[rule]);
        rules.filter_map(move |rule| Some(WallCount { rule: rule.item?, given: rule.conditions.len(), needed }))
    })
}

/// The conditions at points, and the constraints.
fn single_conditions(problem: &Problem) -> usize {
    let points = problem.subdomains.iter().flat_map(|subdomain| &subdomain.points);
    points.map(|point| point.conditions.len()).sum::<usize>() + problem.constraints.len()
}

/// On a line, it is the total that counts: a condition may be at either end, or between them.
fn too_few_at_the_ends(problem: &Problem) -> Option<String> {
    let ends = (problem.coordinates.len() == 1).then(|| Vec::from_iter(wall_counts(problem)))?;
    let given = ends.iter().map(|end| end.given).sum::<usize>() + single_conditions(problem);
    let needed: usize = ends.iter().map(|end| end.needed).sum();
    // An end that is left free is so on purpose.
    (given < needed && ends.iter().all(|end| end.given > 0)).then(|| {
        format!(
            "equations of this order need {needed} conditions at the ends or at points, and there are {given}, so the \
             solution is unlikely to be unique; `condition` takes a list, such as `[u = 0, u_x = 0]`"
        )
    })
}

/// In 2D and 3D, each rule must have enough conditions of its own.
fn too_few_on_a_wall(problem: &Problem) -> impl Iterator<Item = String> {
    let is_short = |count: &WallCount| problem.coordinates.len() > 1 && (1..count.needed).contains(&count.given);
    BTreeSet::from_iter(wall_counts(problem).filter(is_short)).into_iter().map(|WallCount { rule, given, needed }| {
        format!(
            "equations of this order need {needed} conditions on each part of the boundary, and `boundary.{rule}` has \
             {given}, so the solution is unlikely to be unique; no condition is implied, not even a zero flux"
        )
    })
}

/// Unknowns in a problem that has no condition to spare for them.
fn nothing_to_infer_from(problem: &Problem) -> Option<String> {
    let free_at_first = |subdomain| problem.time.as_ref().map_or(0, |_| state(subdomain, problem.coordinates.len()).1);
    let has_spare = single_conditions(problem) > 0
        || wall_counts(problem).any(|count| count.given > count.needed)
        || problem.subdomains.iter().any(|subdomain| subdomain.initial.len() > free_at_first(subdomain))
        || problem.interfaces.couplings.is_some();
    let names = Vec::from_iter(problem.unknowns.iter().map(|unknown| &unknown.name));
    (!names.is_empty() && !has_spare && problem.eigenvalue.is_none()).then(|| {
        format!("nothing seems to determine {}: add `data`, or one more condition for each unknown", quoted(&names))
    })
}

/// Materials that are told apart by a test in one formula, as in `if(x < 1, 1, 10)*lap(u)`.
fn jump_outside_a_derivative(problem: &Problem) -> Option<String> {
    let jumps_in_space = |coefficient: &Expr| {
        let is_of_space = |var| matches!(var, Var::Coordinate(axis) if axis < problem.coordinates.len());
        coefficient.may_jump() && coefficient.vars().into_iter().any(is_of_space)
    };
    let mut equations = problem.subdomains.iter().flat_map(|subdomain| &subdomain.equations);
    let equation = equations.find(|equation| {
        equation.derivatives.iter().any(|term| term.is_bare && term.order > 0 && jumps_in_space(&term.coefficient))
    })?;
    Some(format!(
        "in `{}`, a coefficient that may jump stands outside a second derivative, so the slope stays continuous and the \
         flux does not; for materials, give each a subdomain and write `div(k*grad(u))`",
        equation.text
    ))
}

/// An initial condition on a rate that the equations give, as on `u_t` for the heat equation.
fn too_many_at_first(problem: &Problem) -> Option<String> {
    let axis = problem.coordinates.len();
    let first = &problem.subdomains[0];
    let is_forward = problem.time.is_some() && problem.unknowns.is_empty();
    let has_spare = |subdomain: &Subdomain| {
        subdomain.equations.len() == problem.fields.len() && subdomain.initial.len() > state(subdomain, axis).1
    };
    if !is_forward || !problem.subdomains.iter().all(has_spare) {
        return None;
    }
    let is_implied =
        |&(field, order): &_| order > 0 && problem.subdomains.iter().all(|q| order >= q.order(field, axis));
    let rate = first.initial.iter().flat_map(|condition| rates(condition, axis)).find(is_implied)?;
    let name = name_of(problem, rate);
    Some(format!(
        "the equations already decide `{name}` at the first time; if `initial` disagrees, there is no solution"
    ))
}

/// Says how far from a point source the solution is that of the narrow peak which stands for it.
fn spread_sources(problem: &Problem) -> Option<String> {
    let sources = problem.subdomains.iter().flat_map(|subdomain| &subdomain.point_sources);
    let reach = sources.map(|source| source.reach()).reduce(f64::max)?;
    Some(format!(
        "a point source is spread over a radius of {reach:.1e}; nearer than that, the solution is not that of a point"
    ))
}
