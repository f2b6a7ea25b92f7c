//! Fresh points for each round. A large pool scores the model, and is then thinned to where the misfits are.

use rand::{Rng, RngExt};
use rayon::prelude::*;
use seamline_collocation::{self as collocation, Counts, Couplings};
use seamline_engine::{Patch, Points};
use seamline_model::{Networks, Term};
use seamline_nets::Network;
use seamline_pde_zoo::Subdomain;

use crate::discretisation::{Discretisation, FEW_SUBDOMAINS};
use crate::error::Error;
use crate::loss::Loss;

/// How many times larger the pool is than the set that is trained on.
const POOL: usize = 8;

/// Where the settings ask for so many points that a subdomain's pool would have more than this, the pool is smaller in
/// proportion, down to the points themselves.
const MOST_IN_A_POOL: usize = 1 << 20;

/// A patch with no more points than this keeps them all.
const FEW: usize = 16;

/// The loss for a round, with about `density` interior residuals a parameter, and each term's value on the pool.
pub(super) fn draw(
    discretisation: &Discretisation,
    model: &Networks,
    density: f64,
    rng: &mut impl Rng,
) -> Result<(Loss, Vec<f64>), Error> {
    let problem = discretisation.problem();
    let counts = |(network, subdomain): (&Network, &Subdomain)| {
        let interior = (density * network.parameters() as f64) as usize / problem.fields.len();
        let counts = Counts::scattered(discretisation.slab.axes(), interior);
        // Among many subdomains a boundary or an interface is one face, and interfaces would take most of the work.
        let is_many = problem.subdomains.len() > FEW_SUBDOMAINS;
        let counts = if is_many { counts.for_single_faces(discretisation.slab.axes()) } else { counts };
        counts.overridden_by(&subdomain.sampling)
    };
    let counts = Vec::from_iter(model.networks.iter().zip(&problem.subdomains).map(counts));
    let most_inside = counts.iter().map(Counts::scattered_inside).max().unwrap_or(0);
    let pool = (MOST_IN_A_POOL / most_inside.max(1)).clamp(1, POOL);
    let counts = Vec::from_iter(counts.into_iter().map(|counts| counts.times(pool)));
    let mut sites = collocation::draw(&discretisation.slab, &counts, Couplings::Training, rng)?;
    // Every observation is used.
    for site in sites.iter_mut().filter(|site| !matches!(site.term, Term::Data(_))) {
        if let Points::Scattered(cloud) = &mut site.points {
            let order =
                collocation::order(site.misfits.iter().map(|misfit| &misfit.formula), None, problem.coordinates.len());
            let taper = discretisation.corners.crowd(&discretisation.slab, site.term, cloud, order, rng);
            site.points = Points::Weighted(std::mem::take(cloud), taper.iter().map(|factor| factor * factor).collect());
        }
    }
    let mut loss = discretisation.loss(&sites, model);
    // Each rank draws for every site, so that two thin their interface alike.
    let mut starts = Vec::new();
    for site in &sites {
        let start = if let Points::Weighted(..) = site.points { rng.random() } else { 0.0 };
        if loss.share.holds(site.term) {
            starts.push(start);
        }
    }
    let mut patches = std::mem::take(&mut loss.objective.patches);
    let mut terms = vec![0.0; loss.terms.len()];
    let values: Vec<_> =
        patches.par_iter_mut().zip(starts).map(|(patch, start)| thin(patch, &loss, model, pool, start)).collect();
    for (patch, value) in patches.iter().zip(values).filter(|(patch, _)| loss.share.counts(loss.terms[patch.term])) {
        terms[patch.term] += value;
    }
    loss.share.add_up(&mut terms);
    loss.objective.patches = patches;
    Ok((loss, terms))
}

/// Gives a patch's value on the pool, and keeps about one point in `pool`, by systematic sampling from a random `start` below one.
/// The weights make up for the uneven choice, so the loss that is left estimates the same integral.
fn thin(patch: &mut Patch, loss: &Loss, model: &Networks, pool: usize, start: f64) -> f64 {
    let squares = squares(patch, loss, model);
    let value = patch.weight * squares.iter().sum::<f64>() / squares.len() as f64;
    // A grid that the problem asks for is used whole, and so scores itself.
    let Points::Weighted(cloud, weights) = &patch.points else { return value };
    if pool == 1 {
        return value;
    }
    let chances = chances(&squares, (cloud.len() / pool).max(FEW));
    // Systematic sampling along a space-filling curve spreads the choice evenly.
    let mut chosen = cloud.z_order(model.networks[0].frames.len());
    let mut running_chance = start;
    chosen.retain(|&point| {
        running_chance += chances[point];
        let is_chosen = running_chance >= 1.0;
        running_chance -= f64::from(is_chosen);
        is_chosen
    });
    let share = chosen.len() as f64 / cloud.len() as f64;
    let weights = chosen.iter().map(|&point| weights[point] * share / chances[point]).collect();
    patch.points = Points::Weighted(cloud.select(&chosen), weights);
    value
}

/// Each point's weighted sum of squared residuals.
fn squares(patch: &Patch, loss: &Loss, model: &Networks) -> Vec<f64> {
    let residuals = loss.probe(patch, &patch.residuals, model);
    let weight = |point: usize| if let Points::Weighted(_, weights) = &patch.points { weights[point] } else { 1.0 };
    (0..patch.points.count())
        .map(|point| weight(point) * residuals.iter().map(|r| r[point] * r[point]).sum::<f64>())
        .collect()
}

/// The chance of each point to be among about `count`: half even, half in proportion to its misfit.
fn chances(squares: &[f64], count: usize) -> Vec<f64> {
    if count >= squares.len() {
        return vec![1.0; squares.len()];
    }
    let even = 1.0 / squares.len() as f64;
    let total: f64 = squares.iter().map(|square| square.sqrt()).sum();
    let share = |square: &f64| if total.is_normal() { (even + square.sqrt() / total) / 2.0 } else { even };
    squares.iter().map(|square| (count as f64 * share(square)).min(1.0)).collect()
}
