//! Whether a solution of one equation of second order would last, if the equation were the steady state of a diffusion.
//!
//! It would if and only if a source that is positive everywhere raises it everywhere (Berestycki, Nirenberg and Varadhan,
//! 1994). That takes one solve with the factorisation at hand.

use seamline_expr::Partial;

use crate::budget::{Budget, Failure};
use crate::dense::largest;
use crate::formulation::Formulation;
use crate::misfits::Values;
use crate::newton::Root;
use crate::sites::{Kind, Site};

/// The response to the source may be below zero by this share of its peak, since the mesh was not made for it.
const UNDERSHOOT: f64 = 0.1;

/// Whether [`is_stable`] applies to a problem.
pub(crate) fn has_maximum_principle(formulation: &Formulation) -> bool {
    let problem = formulation.problem;
    let has_points = formulation.parts.values().any(|part| !part.points.is_empty());
    let has_other_conditions = has_points || !problem.constraints.is_empty() || problem.has_data();
    formulation.fields == 1
        && formulation.space_order == 2
        && problem.time.is_none()
        && problem.unknowns.is_empty()
        && !has_other_conditions
}

pub(crate) fn is_stable(root: &Root, budget: &Budget) -> Result<bool, Failure> {
    let space = root.linearised.space;
    let totals = space.totals(&root.function, &[]);
    let source = |site: &Site| match site.kind {
        Kind::Equation => orientation(site, &totals.given_to(site, space.values_at(site, &root.function, &[]))),
        _ => vec![0.0; site.len() * site.misfits.list.len()],
    };
    let response = root.linearised.solve(&space.sites.iter().map(source).collect(), 1e-3, budget)?.function;
    let response = space.model(response);
    let in_cell = |site: &Site| {
        response.evaluate(site.sides[0].cell.subdomain, &[(0, Partial::VALUE)], &site.points().coordinates).concat()
    };
    let values = Vec::from_iter(space.sites[..space.mesh.len()].iter().flat_map(in_cell));
    let [rise, fall] = [1.0, -1.0].map(|sign| largest(values.iter().map(|value| sign * value)));
    Ok(fall <= UNDERSHOOT * rise)
}

/// At each point of a cell, 1 if its equation is written like `lap(u) + f = 0`, and -1 if like `-lap(u) - f = 0`.
pub(crate) fn orientation(site: &Site, values: &Values) -> Vec<f64> {
    let slopes = site.misfits.slopes(values);
    let terms = site.misfits.terms.iter().zip(&slopes);
    let pure = Vec::from_iter(terms.filter(|(term, _)| term.input.partial.0.contains(&2)).map(|(_, slopes)| slopes));
    (0..site.len()).map(|point| pure.iter().map(|slopes| slopes[point]).sum::<f64>().signum()).collect()
}
