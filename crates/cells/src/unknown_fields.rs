//! The fields that no equation determines, such as a conductivity that is to be found from observations.

use seamline_expr::{Equation, Expr, Field, Partial, Var};
use seamline_problem::Problem;

use crate::misfits::space_order;
use crate::observations::measured;

/// The unknown fields of a problem, ascending.
///
/// Where equations are lacking, they are the fields that are not observed and have the fewest derivatives. A field that is
/// only said to be constant in time, and has no initial condition, is unknown too.
pub(crate) fn find(problem: &Problem) -> Vec<usize> {
    let subdomains = &problem.subdomains;
    if !problem.has_data() {
        return Vec::new();
    }
    let inputs = |equations: &[Equation]| {
        Vec::from_iter(equations.iter().map(|equation| Vec::from_iter(equation.residual().fields())))
    };
    let equations = Vec::from_iter(subdomains.iter().flat_map(|subdomain| inputs(&subdomain.equations)));
    let has_start = |field| inputs(&subdomains[0].initial).iter().flatten().any(|input| input.index == field);
    let is_constant = |field| {
        let alone = Field { side: 0, index: field, partial: Partial::along(problem.coordinates.len()) };
        !problem.coordinates.is_empty() && equations.iter().any(|inputs| inputs[..] == [alone]) && !has_start(field)
    };
    let (mut unknown, mut others): (Vec<_>, Vec<_>) = (0..problem.fields.len()).partition(|&field| is_constant(field));
    let is_observed =
        |field: usize| measured(problem).any(|own| own.formula.fields().any(|input| input.index == field));
    let highest = |field| {
        let own = equations.iter().flatten().filter(|input| input.index == field);
        own.map(|input| input.partial.order() * 2 - space_order(input.partial, problem.coordinates.len())).max()
    };
    others.sort_by_key(|&field| (highest(field), is_observed(field), std::cmp::Reverse(field)));
    let lacking = subdomains.iter().map(|subdomain| problem.fields.len() - subdomain.equations.len()).max();
    unknown.extend(others.into_iter().take(lacking.unwrap_or(0)));
    unknown.sort_unstable();
    unknown
}

/// The first and second derivatives of a field along the axes of space and time, each axis scaled to a length of one.
pub(crate) fn roughness(problem: &Problem, field: usize) -> Vec<(String, Expr)> {
    let bounds = problem.geometry.bounds();
    let lengths =
        (0..bounds.dimension).map(|axis| bounds.extent(axis)).chain(problem.span().map(|[first, last]| last - first));
    let lengths = Vec::from_iter(lengths);
    let along = |formula: &Expr, axis: usize| formula.diff(axis) * lengths[axis];
    let mut derivatives = Vec::new();
    for axis in 0..lengths.len() {
        let first = along(&value(field, 0), axis);
        derivatives.extend((axis..lengths.len()).map(|other| along(&first, other)));
        derivatives.push(first);
    }
    derivatives.into_iter().map(|formula| (format!("the roughness of {}", problem.fields[field]), formula)).collect()
}

/// The jumps in a field and in its slope across a face, which that roughness would not see.
pub(crate) fn jumps(problem: &Problem, field: usize) -> [(String, Expr); 2] {
    let jump = value(field, 0) - value(field, 1);
    let slope = (0..problem.coordinates.len()).map(|axis| jump.diff(axis) * Expr::var(Var::Normal(axis))).sum();
    [jump, slope].map(|formula| (format!("the smoothness of {}", problem.fields[field]), formula))
}

fn value(index: usize, side: usize) -> Expr {
    Var::Field(Field { side, index, partial: Partial::VALUE }).into()
}
