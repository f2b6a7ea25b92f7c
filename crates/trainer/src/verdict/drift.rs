//! How the errors of early times grow into later ones.
//!
//! Small misfits do not make a chaotic or unstable solution right. So a small change to each slab's first state is
//! carried to its end, by one linear solve with the Jacobian, and then on into the next slab. Errors grow as it does.

use rand::RngExt;
use seamline_collocation::{self as collocation, Counts, Couplings, Site, Stream, state_site};
use seamline_engine::{Gradients, Points};
use seamline_model::{Check, Networks, Quantity, Term, Verdict};
use seamline_sampling::Cloud;

use super::judge::variations;
use crate::discretisation::Discretisation;
use crate::error::Error;
use crate::optimizers::GaussNewton;
use crate::scales::rms;

/// Past this many parameters a network's linear solve is too dear, and errors are taken to add up without growing.
const MOST_PARAMETERS: usize = 6000;

/// The largest change to a parameter, which is small enough to act linearly.
const NUDGE: f64 = 1e-6;

#[derive(Default)]
pub(crate) struct Drift {
    /// The estimated error at the end of the last slab, relative to that slab's variation.
    error: f64,
    /// The last slab's model with the change in it.
    twin: Option<Networks>,
    /// By subdomain and field, that variation.
    sizes: Vec<Vec<f64>>,
}

impl Drift {
    /// Adds the errors that `verdict` finds in the trainer's slab to those so far, and a check of the total.
    pub(crate) fn carry(
        &mut self,
        discretisation: &Discretisation,
        model: &Networks,
        verdict: &mut Verdict,
    ) -> Result<(), Error> {
        let Some([_, last]) = discretisation.slab.span.filter(|_| discretisation.problem().is_causal()) else {
            return Ok(());
        };
        let own = verdict.checks.first().map_or(0.0, |worst| worst.effect);
        let is_affordable =
            model.networks.iter().all(|network| network.parameters() <= MOST_PARAMETERS && network.module.is_none());
        let growth = if is_affordable && verdict.is_converged() { self.growth(discretisation, model)? } else { None };
        if growth.is_none() {
            self.twin = None;
        }
        let growth = growth.unwrap_or(1.0);
        self.error = (self.error * growth + own * growth.max(1.0).sqrt()).min(f64::MAX);
        if verdict.is_converged() {
            let worst_at =
                format!("{} = {last}", discretisation.problem().variables()[discretisation.slab.dimension()]);
            let (quantity, term) = (Quantity::Drift, "time".to_owned());
            verdict.checks.push(Check { quantity, term, relative_size: own, effect: self.error, worst_at });
        }
        Ok(())
    }

    /// The factor by which the change grows across the slab; `None` if there is none to follow.
    fn growth(&mut self, discretisation: &Discretisation, model: &Networks) -> Result<Option<f64>, Error> {
        let (slab, rng) = (&discretisation.slab, &mut discretisation.rng(Stream::Verdict));
        let count = |network: &seamline_nets::Network| 4 * network.parameters() / network.fields;
        let counts =
            Vec::from_iter(model.networks.iter().map(|network| Counts::scattered(slab.axes(), count(network))));
        let mut sites = collocation::draw(slab, &counts, Couplings::Training, rng)?;
        let (with, without) = match (&self.twin, &slab.past) {
            (Some(twin), Some(past)) => (twin.clone(), past),
            _ => (nudged(model, &Vec::from_iter(model.parameters.iter().map(|_| rng.random_range(-1.0..1.0)))), model),
        };
        let mut starts: Vec<Site> = Vec::new();
        for site in &mut sites {
            let Term::Initial(subdomain) = site.term else { continue };
            let points = Cloud::new(site.points.cloud().coordinates[..slab.axes()].to_vec());
            let change = difference(discretisation, subdomain, [&with, without], &points);
            *site = state_site(slab, subdomain, points, model);
            let Points::Scattered(cloud) = &mut site.points else { continue };
            // The solve is linear, so any size of change will do that stands clear of rounding.
            for (column, change) in cloud.coordinates[slab.axes()..].iter_mut().zip(change) {
                column.iter_mut().zip(change).for_each(|(value, change)| *value += change / NUDGE);
            }
            starts.push(site.clone());
        }
        if starts.iter().any(|site| site.misfits.is_empty()) || starts.len() < model.networks.len() {
            return Ok(None);
        }
        let pull = discretisation.loss(&starts, model);
        let (mut engine, own) =
            (discretisation.engine::<f64>(&pull, Gradients::Total)?, pull.share.own(&model.parameters));
        let mut step = [pull.share.whole(&engine.evaluate(&own)?.gradients.concat().concat())];
        if !GaussNewton::new(discretisation, &discretisation.loss(&sites, model), model, None)?
            .solve_normal(&mut step)?
        {
            return Ok(None);
        }
        let (twin, sizes) = (nudged(model, &step[0]), variations(discretisation, model, &sites));
        let before = if self.twin.is_some() { &self.sizes } else { &sizes };
        let [first, last] = slab.span.unwrap_or_default();
        let growth = norm(discretisation, [&twin, model], &starts, last, &sizes)
            / norm(discretisation, [&twin, model], &starts, first, before);
        (self.twin, self.sizes) = (Some(twin), sizes);
        Ok(Some(growth).filter(|growth| growth.is_finite()))
    }
}

fn nudged(model: &Networks, direction: &[f64]) -> Networks {
    let largest = direction.iter().fold(0.0, |largest: f64, x| largest.max(x.abs()));
    let parameters = model.parameters.iter().zip(direction).map(|(value, x)| value + NUDGE * x / largest).collect();
    Networks { parameters, ..model.clone() }
}

/// The first model's state less the second's, a column a quantity.
fn difference(
    discretisation: &Discretisation,
    subdomain: usize,
    models: [&Networks; 2],
    points: &Cloud,
) -> Vec<Vec<f64>> {
    let [first, second] =
        models.map(|model| model.sampler(&[subdomain], &discretisation.slab.state(subdomain)).at(points));
    first.iter().zip(second).map(|(a, b)| a.iter().zip(b).map(|(a, b)| a - b).collect()).collect()
}

/// The size of that difference at one time, with each field relative to `sizes` and each rate to the slab's.
fn norm(
    discretisation: &Discretisation,
    models: [&Networks; 2],
    starts: &[Site],
    time: f64,
    sizes: &[Vec<f64>],
) -> f64 {
    let axis = discretisation.slab.dimension();
    let parts = starts.iter().flat_map(|site| {
        let (subdomain, mut points) = (site.term.subdomains()[0], site.points.cloud().into_owned());
        points.coordinates[axis].fill(time);
        let rate = discretisation.scales.subdomains[subdomain].wavenumbers[axis];
        let quantities = discretisation.slab.state(subdomain).into_iter().flat_map(|quantity| quantity.fields());
        let units =
            quantities.map(move |field| sizes[subdomain][field.index] * rate.powi(field.partial.0[axis].into()));
        difference(discretisation, subdomain, models, &points)
            .into_iter()
            .zip(units)
            .map(|(column, unit)| rms(&column) / unit)
    });
    rms(&Vec::from_iter(parts))
}
