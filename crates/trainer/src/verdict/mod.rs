//! Whether a model can be trusted, judged on fresh points and with no reference.

mod buildup;
mod coarsen;
mod doubts;
mod drift;
mod inference;
mod judge;
mod observations;

pub use doubts::doubts_before_training;
use seamline_collocation::Slab;
use seamline_model::{Estimate, Model, Verdict};
use seamline_pde_zoo::Problem;

use self::drift::Drift;
use crate::deviations::Deviations;
use crate::discretisation::Discretisation;
use crate::error::Error;
use crate::machine::Machine;
use crate::options::Options;

/// What can be said of a model from the problem alone.
pub(crate) struct Assessment {
    pub(crate) verdict: Verdict,
    /// The unknown constants, with their standard errors.
    pub(crate) unknowns: Vec<Estimate>,
    /// Each field's name and its estimated relative L2 error.
    pub(crate) estimated_error: Vec<(String, Option<f64>)>,
}

/// Judges a model, however it was made. Collective.
pub(crate) fn assess(
    problem: &Problem,
    model: &Model,
    options: &Options,
    machine: Machine,
) -> Result<Assessment, Error> {
    let model = model.as_networks().expect("every method gives networks");
    let mut discretisation =
        Discretisation::new(problem, model.unknowns.clone(), options.seed, machine)?.with_corners()?;
    let mut verdict = Verdict::default();
    let mut drift = Drift::default();
    let mut deviations = Deviations::default();
    let mut past = None;
    for index in 0..model.slabs() {
        let slab_model = if model.slabs() == 1 { model.clone() } else { model.slab(index, Vec::new()) };
        if let Some([start, end]) = problem.span().filter(|_| model.slabs() > 1) {
            let first = if index == 0 { start } else { model.cuts[index - 1] };
            let span = Some([first, model.cuts.get(index).copied().unwrap_or(end)]);
            discretisation =
                discretisation.on(Slab { span, past, sizes: deviations.sizes(), ..Slab::whole(problem) })?;
            deviations.update(&discretisation, &slab_model)?;
        }
        // Misfits are judged in the units that the inferred constants and the trained offsets give them.
        discretisation.scales.guesses = slab_model.inferred();
        if discretisation.slab.is_scaled() && model.slabs() == 1 {
            let scales = discretisation.scales.fields.iter_mut().zip(&model.scales);
            scales.for_each(|(expected, trained)| expected.offset = trained.offset);
        }
        let mut of_slab = judge::judge(&discretisation, &slab_model)?;
        drift.carry(&discretisation, &slab_model, &mut of_slab)?;
        verdict.merge(of_slab);
        past = Some(slab_model);
    }
    let unknowns = inference::estimates(&discretisation, model, &mut verdict)?;
    let effect = verdict.checks.first().map_or(0.0, |worst| worst.effect);
    if let Some(tolerance) = options.tolerance_for(problem).filter(|&tolerance| effect > tolerance) {
        verdict.doubts.push(format!("the error may be {effect:.1e}, which is over the tolerance of {tolerance:e}"));
    }
    // The checks bound the error of all fields together, and say nothing of any one.
    let estimated_error = problem.fields.iter().map(|name| (name.clone(), None)).collect();
    Ok(Assessment { verdict, unknowns, estimated_error })
}
