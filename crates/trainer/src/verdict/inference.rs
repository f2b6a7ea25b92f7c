//! The unknown constants that a model has found, and how well the observations determine them.

use seamline_collocation::{self as collocation, Counts, Couplings, Role, Stream};
use seamline_engine::Gradients;
use seamline_model::{Estimate, Networks, Term, UnknownScale, Verdict};
use seamline_nets::Network;

use crate::discretisation::Discretisation;
use crate::error::Error;
use crate::loss::Loss;
use crate::optimizers::GaussNewton;

/// The weight of the observations beside the equations. It is small, so that the equations act as constraints.
const DATA_WEIGHT: f64 = 2e-3;

/// An unknown counts as undetermined if a relative change in the observations moves it this many times as much.
const MOST_AMPLIFICATION: f64 = 1e3;

/// Past this many parameters in a network, the linear solve is too dear.
const MOST_PARAMETERS: usize = 10_000;

/// The estimates. Whatever is doubtful about them goes into `verdict`.
pub(crate) fn estimates(
    discretisation: &Discretisation,
    model: &Networks,
    verdict: &mut Verdict,
) -> Result<Vec<Estimate>, Error> {
    let unknowns = discretisation.problem().unknowns.iter().zip(model.inferred());
    let mut estimates = Vec::from_iter(unknowns.map(|(unknown, value)| Estimate {
        name: unknown.name.clone(),
        value,
        standard_error: None,
    }));
    if estimates.is_empty()
        || model.networks.iter().any(|network| network.parameters() > MOST_PARAMETERS || network.module.is_some())
    {
        return Ok(estimates);
    }
    let (loss, noise) = constrained_loss(discretisation, model)?;
    let unit_vector = |index| Vec::from_iter((0..model.parameters.len()).map(|other| f64::from(other == index)));
    let mut columns = Vec::from_iter(model.unknowns_range().map(unit_vector));
    if !GaussNewton::new(discretisation, &loss, model, None)?.solve_normal(&mut columns)? {
        return Ok(estimates);
    }
    for (order, (index, estimate)) in model.unknowns_range().zip(&mut estimates).enumerate() {
        let (parameter, given) =
            (model.parameters[index], UnknownScale::from(&discretisation.problem().unknowns[order]));
        let slope = model.unknowns[order].slope(parameter);
        // How far a unit of residual in the observations moves it.
        let spread = slope * columns[order][index].max(0.0).sqrt();
        // One without bounds may well be zero, so it is measured against its first guess too.
        let size =
            estimate.value.abs().max(slope).max(if given.min.or(given.max).is_none() { given.slope(0.0) } else { 0.0 });
        let name = &estimate.name;
        if let Some(bound) = bound_reached(given, estimate.value, parameter) {
            verdict.doubts.push(format!("{name} ended at its bound {bound}, so the best fit may lie beyond it"));
        } else if spread * DATA_WEIGHT.sqrt() > MOST_AMPLIFICATION * size {
            verdict.doubts.push(format!("the conditions and data do not determine {name}: other values fit as well"));
        } else {
            estimate.standard_error = noise.map(|variance| spread * variance.sqrt());
        }
    }
    Ok(estimates)
}

/// Being near zero is not being at it, since a constant may be many orders of magnitude below its first guess. There the
/// parameter must have run away too.
fn bound_reached(given: UnknownScale, value: f64, parameter: f64) -> Option<f64> {
    let is_near = |bound: &f64| (value - bound).abs() < 1e-6 * (given.start - bound).abs();
    [given.min, given.max].into_iter().flatten().find(is_near).filter(|&bound| bound != 0.0 || parameter.abs() > 25.0)
}

/// A loss on fresh points with weak observations, and the variance of one of their residuals in it.
fn constrained_loss(discretisation: &Discretisation, model: &Networks) -> Result<(Loss, Option<f64>), Error> {
    let count =
        |network: &Network| Counts::scattered(discretisation.slab.axes(), 4 * network.parameters() / network.fields);
    let counts = Vec::from_iter(model.networks.iter().map(count));
    let sites = collocation::draw(
        &discretisation.slab,
        &counts,
        Couplings::Training,
        &mut discretisation.rng(Stream::Verdict),
    )?;
    let weights = seamline_pde_zoo::Weights { data: Some(DATA_WEIGHT), ..Default::default() };
    let loss = Loss::new(&sites, model, Some(&discretisation.scales), &weights, discretisation.share(&sites, model));
    let observed = sites.iter().flat_map(|site| site.misfits.iter().map(move |misfit| (site, misfit.role)));
    let count: usize =
        observed.filter(|(_, role)| *role == Role::Observation).map(|(site, _)| site.points.count()).sum();
    let mut engine = discretisation.engine::<f64>(&loss, Gradients::Total)?;
    let losses = loss.terms.iter().zip(&engine.evaluate(&loss.share.own(&model.parameters))?.losses);
    let squares: f64 = losses.filter(|(term, _)| matches!(term, Term::Data(_))).map(|(_, loss)| loss).sum();
    let freedom = count.saturating_sub(model.unknowns.len());
    let variance = (freedom > 0).then(|| loss.share.total(squares) / freedom as f64);
    Ok((loss, variance))
}
