//! Cuts up a domain that holds more waves than one network learns well.

use std::f64::consts::TAU;

use seamline_collocation::Slab;
use seamline_pde_zoo::{InteriorSampling, Partition, Problem};

use crate::scales::Scales;

/// The most wavelengths along an axis of one subdomain.
const WAVELENGTHS: f64 = 8.0;

const MOST_SUBDOMAINS: usize = 16;

/// The problem with a `split` that suits its data, if it leaves both the decomposition and the training to the solver
/// and needs one. Otherwise the problem as it is.
pub fn with_default_split(problem: Problem) -> Problem {
    let [subdomain] = &problem.subdomains[..] else { return problem };
    let has_grid = matches!(subdomain.sampling.interior, Some(InteriorSampling::Grid(_)));
    if problem.partition != Partition::Whole || has_grid || problem.training.phases.is_some() {
        return problem;
    }
    let Ok(scales) = Scales::estimate(&Slab::whole(&problem)) else { return problem };
    let waves = |axis: usize| scales.subdomains[0].oscillations[axis] * problem.geometry.bounds().extent(axis) / TAU;
    let parts = |axis| ((waves(axis) / WAVELENGTHS).ceil() as usize).clamp(1, MOST_SUBDOMAINS);
    let mut counts = Vec::from_iter((0..problem.coordinates.len()).map(parts));
    while counts.iter().product::<usize>() > MOST_SUBDOMAINS {
        counts.iter_mut().max().into_iter().for_each(|largest| *largest -= 1);
    }
    if counts.iter().all(|&count| count == 1) {
        return problem;
    }
    let cuts = problem.coordinates.iter().cloned().zip(counts.into_iter().map(Into::into));
    // A cut that the geometry refuses, for leaving a sliver, is not worth failing for.
    problem.edit(|specification| specification.split.extend(cuts)).unwrap_or(problem)
}
