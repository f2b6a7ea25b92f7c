//! Measures the error of any model, whatever made it.
//!
//! The cells solve the problem from the model as their first guess, until their own error is well below their distance
//! from it. That distance is then the model's error.

use std::collections::BTreeMap;

use rayon::prelude::*;
use seamline_nets::Cell;
use seamline_problem::Problem;

use crate::TRUSTED;
use crate::answer::{Answer, Doubt, Estimate, Source};
use crate::dense::largest;
use crate::formulation::Formulation;
use crate::measure::position_of_largest;
use crate::mesh::Element;
use crate::norms::fading;
use crate::sites::{self, Site};
use crate::solver::{Error, Fields, Settings, Solver, Stop};
use crate::space::fields_of;
use crate::steady::fit::size_of;

/// The cells' own error is brought below this share of the model's.
const SHARPNESS: f64 = 0.25;

/// No model's error is measured more finely than this.
const FINEST: f64 = 1e-11;

/// What was found of a model.
#[derive(Clone, Debug)]
pub struct Judgement {
    /// The model's error. Its source is the place where the error is largest.
    pub estimate: Estimate,
    /// The solution by cells against which it was measured.
    pub against: Answer,
}

/// Measures the error of a model with these fields and unknown constants.
///
/// The tolerance of the settings is not read. If their work runs out, or `is_halted` says so, the cells' own error
/// makes the estimate larger, or there is none.
pub fn judge(
    problem: &Problem,
    fields: Fields,
    unknowns: &[f64],
    settings: Settings,
    is_halted: &(dyn Fn() -> bool + Sync),
) -> Result<Judgement, Error> {
    let settings = Settings { tolerance: SHARPNESS * TRUSTED, ..settings };
    let mut solver = Solver::starting(problem, settings, Some(fields), unknowns)?;
    loop {
        let stop = std::iter::repeat_with(|| solver.step(is_halted)).flatten().next();
        let against = solver.answer();
        let (estimate, distance) = compare(solver.formulation(), fields, unknowns, &against);
        let goal = (SHARPNESS * distance).max(FINEST);
        if stop != Some(Stop::Converged) || against.estimate.worst() <= goal || estimate.errors.is_none() {
            return Ok(Judgement { estimate, against });
        }
        // While the cells' own error is a large part of the distance, the model's may be far smaller.
        let own = against.estimate.worst();
        solver.aim_at(if own > distance { (0.01 * own).max(FINEST) } else { 0.7 * goal });
    }
}

/// The estimate for a model, and its largest relative distance from an answer.
fn compare(formulation: &Formulation, fields: Fields, unknowns: &[f64], against: &Answer) -> (Estimate, f64) {
    let mut estimate = against.estimate.clone();
    let Some(own_errors) = estimate.errors.take() else { return (estimate, 0.0) };
    let sample = |cell: &Cell| {
        let (site, _) = sites::interior(formulation, 0, &Element::of(formulation, cell));
        let points = site.points();
        let mut differences = fields(cell.subdomain, &points);
        for (own, richer) in differences.iter_mut().zip(fields_of(&against.richer)(cell.subdomain, &points)) {
            crate::dense::add_scaled(own, -1.0, &richer);
        }
        (site, differences)
    };
    let (sites, mut differences): (Vec<_>, Vec<_>) = against.richer.cells().par_iter().map(sample).unzip();
    formulation.floating.iter().for_each(|&field| remove_levels(&sites, &mut differences, field));
    let duration = |site: &Site| site.sides[0].cell.time.map_or(1.0, |[first, last]| last - first);
    let whole: f64 = sites.iter().map(|site| site.rule.measure * duration(site)).sum();
    let mut squares = vec![0.0; formulation.fields];
    let mut by_cell = Vec::new();
    for (site, differences) in sites.iter().zip(&differences) {
        let share =
            fading(site.rule.measure / formulation.volume, formulation.dimension) * site.rule.measure * duration(site)
                / whole;
        let own = differences.iter().zip(&estimate.scales).map(|(own, scale)| site.mean(own, |x| (x / scale).powi(2)));
        let own = Vec::from_iter(own);
        crate::dense::add_scaled(&mut squares, share, &own);
        by_cell.push(share * largest(own));
    }
    let worst = position_of_largest(&by_cell);
    let field = position_of_largest(&squares);
    let point = position_of_largest(&Vec::from_iter(differences[worst][field].iter().map(|x| x.abs())));
    let place = formulation.describe(&sites[worst].points().row(point));
    let misfit = format!("the value of {}", formulation.problem.fields[field]);
    estimate.source = Some(Source { misfit, subdomain: sites[worst].sides[0].cell.subdomain, place });

    for ((given, found), &value) in formulation.problem.unknowns.iter().zip(&against.unknowns).zip(unknowns) {
        let allowed = (TRUSTED * size_of(given, found.richer)).max(found.standard_error.unwrap_or(0.0));
        if (value - found.richer).abs() > allowed && estimate.doubts.is_empty() {
            estimate.doubts.push(Doubt::BetterFit(given.name.clone(), found.richer));
        }
    }
    // The richer solution is better than the one whose error is known, so half of that error is allowed for it.
    let errors = Vec::from_iter(squares.iter().zip(own_errors).map(|(square, own)| square.sqrt() + own / 2.0));
    estimate.errors = Some(errors).filter(|errors| errors.iter().all(|error| error.is_finite()));
    (estimate, largest(squares).sqrt())
}

/// Subtracts from the differences in a field their mean over space, at each time.
fn remove_levels(sites: &[Site], differences: &mut [Vec<Vec<f64>>], field: usize) {
    let mut sums = BTreeMap::<u64, [f64; 2]>::new();
    for (site, differences) in sites.iter().zip(&*differences) {
        for (time, now) in site.times.iter().zip(differences[field].chunks(site.rule.len)) {
            let [sum, volume] = sums.entry(time.to_bits()).or_default();
            *sum += site.rule.measure * crate::dense::dot(now, &site.rule.moments.weights);
            *volume += site.rule.measure;
        }
    }
    for (site, differences) in sites.iter().zip(differences) {
        for (time, now) in site.times.iter().zip(differences[field].chunks_mut(site.rule.len)) {
            let [sum, volume] = sums[&time.to_bits()];
            now.iter_mut().for_each(|difference| *difference -= sum / volume);
        }
    }
}
