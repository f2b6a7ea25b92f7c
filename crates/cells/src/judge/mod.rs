//! Measures the error of any model, whatever made it.
//!
//! The cells first solve the problem roughly, from the model as their first guess. That shows whether the problem is
//! well posed, and the distance from their solution is the error of a poor model. A better model's error is solved for
//! by itself ([`correction`]), which needs one digit however small the error is. Where that fails, or the problem
//! is a fit, the cells go on until their own error is well below their distance from the model.

mod background;
mod correction;
mod distance;
mod sparse;
#[cfg(test)]
mod tests;

use seamline_expr::Partial;
use seamline_problem::Problem;
use seamline_sampling::Cloud;

pub(crate) use self::distance::Distance;
pub use self::sparse::{Sample, distance, sample};
use crate::TRUSTED;
use crate::answer::{Answer, Doubt, Estimate};
use crate::budget::Budget;
use crate::formulation::Formulation;
use crate::solver::{Error, Settings, Solver, Stop};
use crate::steady::fit::size_of;

/// The cells' own error is brought below this share of the model's.
const SHARPNESS: f64 = 0.25;

/// No model's error is measured more finely than this.
const FINEST: f64 = 1e-11;

/// The share of the work after which the rough solution is taken as it is.
const ROUGH_SHARE: f64 = 0.15;

/// The cells' true error is taken to be at most this many times their estimate.
const MOST_UNDERSTATEMENT: f64 = 3.0;

/// Given a subdomain, some derivatives of fields and some points, a column for each of those derivatives.
pub type Derivatives<'a> = &'a (dyn Fn(usize, &[(usize, Partial)], &Cloud) -> Vec<Vec<f64>> + Sync);

/// A model whose error is to be measured. Within a subdomain it is smooth, but for its cuts.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    /// Its fields and their derivatives.
    pub derivatives: Derivatives<'a>,
    /// Its values of the unknown constants.
    pub unknowns: &'a [f64],
    /// The times at which it may jump, ascending. Such a time belongs to the piece before it.
    pub cuts: &'a [f64],
    /// The work of one derivative at one point.
    pub work_per_value: f64,
}

/// What was found of a model.
#[derive(Clone, Debug)]
pub struct Judgement {
    /// The model's error. Its source is the place where the error is largest.
    pub estimate: Estimate,
    /// Whether the estimate is the error itself. If not it is a bound, which more work might lower.
    pub is_sharp: bool,
    /// A solution by cells, with the standard errors of any unknown constants. It may be less accurate than the model.
    pub against: Answer,
}

/// Measures the error of a model.
///
/// The tolerance of the settings is not read. If their work runs out, or `is_halted` says so, what is still uncertain
/// makes the estimate larger, or there is none. The cells' solution and the solve for the error may each take that work.
pub fn judge(
    problem: &Problem,
    subject: Subject,
    settings: Settings,
    is_halted: &(dyn Fn() -> bool + Sync),
) -> Result<Judgement, Error> {
    let settings = Settings { tolerance: SHARPNESS * TRUSTED, ..settings };
    let fields = subject.fields(problem.fields.len());
    let mut solver = Solver::starting(problem, settings, Some(&fields), subject.unknowns)?;
    let mut stop = None;
    while stop.is_none() && (solver.work() < ROUGH_SHARE * settings.most_work || solver.best().is_none()) {
        stop = solver.step(is_halted);
    }
    let mut best = solver.judge(subject, settings.most_work, is_halted);
    // An output's error is its change from the model to the cells' solution, so that must be as good as can be had.
    let mut needs_cells = !best.is_sharp || !problem.outputs.is_empty();
    while needs_cells {
        if stop.is_none() {
            stop = std::iter::repeat_with(|| solver.step(is_halted)).flatten().next();
        }
        let (direct, distance) = compare(solver.formulation(), subject, solver.answer());
        let own = direct.against.estimate.worst();
        needs_cells = stop == Some(Stop::Converged) && !direct.is_sharp && direct.estimate.errors.is_some();
        best = if direct.overrules(&best.estimate, best.is_sharp, distance) {
            direct
        } else {
            Judgement { against: direct.against, ..best }
        };
        if needs_cells {
            // While the cells' own error is a large part of the distance, the model's may be far smaller.
            solver.aim_at((if own > distance { 0.01 * own } else { 0.7 * SHARPNESS * distance }).max(0.7 * FINEST));
            stop = None;
        }
    }
    Ok(best)
}

impl Solver<'_> {
    /// Measures the error of another model of the same problem with the best answer so far, and at most this work.
    pub fn judge(&self, subject: Subject, work: f64, is_halted: &(dyn Fn() -> bool + Sync)) -> Judgement {
        let (direct, distance) = compare(self.formulation(), subject, self.answer());
        let is_a_fit = !subject.unknowns.is_empty() || self.formulation().problem.has_data();
        if direct.is_sharp || !direct.estimate.doubts.is_empty() || is_a_fit {
            return direct;
        }
        let budget = Budget::new(work, self.settings().memory, is_halted);
        let Some(found) = correction::measure(self.context(), subject, &budget) else { return direct };
        if direct.overrules(&found.estimate, found.is_sharp, distance) {
            return direct;
        }
        let estimate = Estimate { notes: direct.estimate.notes, ..found.estimate };
        Judgement { estimate, is_sharp: found.is_sharp, against: direct.against }
    }
}

impl Judgement {
    /// Whether this comparison with the cells' solution, at this distance from the model, is to replace another estimate.
    ///
    /// Misfits at quadrature points cannot show a step of the model that lies between those points, but its values do.
    fn overrules(&self, other: &Estimate, is_other_sharp: bool, distance: f64) -> bool {
        let least_error = distance - MOST_UNDERSTATEMENT * self.against.estimate.worst();
        let is_tighter = self.is_sharp || (!is_other_sharp && self.estimate.worst() <= other.worst());
        is_tighter || !self.estimate.doubts.is_empty() || least_error > other.worst()
    }
}

impl Subject<'_> {
    /// The values of its first `count` fields.
    fn fields(&self, count: usize) -> impl Fn(usize, &Cloud) -> Vec<Vec<f64>> + Sync {
        let wanted = Vec::from_iter((0..count).map(|field| (field, Partial::VALUE)));
        move |subdomain, points| (self.derivatives)(subdomain, &wanted, points)
    }
}

/// Judges a model by its distance from an answer, and also gives the largest relative distance of any field.
fn compare(formulation: &Formulation, subject: Subject, against: Answer) -> (Judgement, f64) {
    let mut estimate = against.estimate.clone();
    let Some(own_errors) = estimate.errors.take() else {
        return (Judgement { estimate, is_sharp: false, against }, 0.0);
    };
    let distance = Distance::from_answer(formulation, &subject.fields(formulation.fields), &against);
    for ((given, found), &value) in formulation.problem.unknowns.iter().zip(&against.unknowns).zip(subject.unknowns) {
        let allowed = (TRUSTED * size_of(given, found.richer)).max(found.standard_error.unwrap_or(0.0));
        if (value - found.richer).abs() > allowed && estimate.doubts.is_empty() {
            estimate.doubts.push(Doubt::BetterFit(given.name.clone(), found.richer));
        }
    }
    // The richer solution is better than the one whose error is known, so half of that error is allowed for it.
    let errors = Vec::from_iter(distance.by_field.iter().zip(own_errors).map(|(distance, own)| distance + own / 2.0));
    estimate.errors = Some(errors).filter(|errors| errors.iter().all(|error| error.is_finite()));
    let largest = distance.largest();
    estimate.source = Some(distance.source);
    let is_sharp = against.estimate.worst() <= (SHARPNESS * largest).max(FINEST);
    (Judgement { estimate, is_sharp, against }, largest)
}
