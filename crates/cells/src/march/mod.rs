//! Slab after slab through time, for a problem in which each time follows from those before it.
//!
//! A slab is one layer of cells. Two solutions are marched side by side, the model and a richer one, each from its own
//! past. So their difference holds the errors of all earlier slabs, with whatever growth the problem gives them. If it is
//! too large at the end, the pass is repeated with a tighter tolerance for each slab.

mod fans;
mod frozen;
mod growth;
mod inflow;
mod initial;
mod pass;
mod slab;
mod totals;

use pass::Pass;
use seamline_expr::Onset;
use serde::{Deserialize, Serialize};

use crate::TRUSTED;
use crate::answer::{Answer, Doubt};
use crate::budget::{Budget, Failure};
use crate::dense::largest;
use crate::formulation::Formulation;
use crate::judge::Distance;
use crate::solver::{Context, Stop};
use crate::space::fields_of;

/// The error that the first pass aims at. It is cheap, and shows what a tighter one will cost.
const FIRST_GOAL: f64 = 1e-3;

/// Passes have stalled when their tolerance has fallen by this factor without a gain. A slab across a jump errs by chance,
/// so less shows nothing.
const STALL_FACTOR: f64 = 10.0;

/// Two passes disagree if their distance is this many times the sum of their errors.
const DISAGREEMENT: f64 = 3.0;

/// The tolerance of a slab below which rounding errors take over.
const TIGHTEST: f64 = 1e-13;

/// The state between two slabs.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct March {
    pass: Pass,
    pub(crate) best: Option<Answer>,
    /// The tolerance of the last pass that lowered the error.
    #[serde(default)]
    last_gain_at: Option<f64>,
}

impl March {
    pub(crate) fn new(context: &Context, tolerance: f64) -> Self {
        Self { pass: Pass::new(context, tolerance.max(FIRST_GOAL) / 2.0), best: None, last_gain_at: None }
    }

    /// The share of the time that the pass in hand has covered.
    pub(crate) fn progress(&self, context: &Context) -> f64 {
        let [first, last] = span(&context.formulation);
        (self.pass.now - first) / (last - first)
    }

    /// Tries one slab. A failure leaves the state as it was.
    ///
    /// `work_left` gives the work that may still be spent on an answer with some error.
    pub(crate) fn step(
        &mut self,
        context: &Context,
        tolerance: f64,
        work_left: &dyn Fn(f64) -> f64,
        budget: &Budget,
    ) -> Result<Option<Stop>, Failure> {
        let formulation = &context.formulation;
        let obstacle = self.pass.step(context, budget)?;
        self.pass.work += budget.spent();
        if obstacle.is_none() && self.pass.now < span(formulation)[1] {
            // A first pass that spends its work ahead of its time gets rougher, since a rough answer beats half of one.
            let allowance = (0.3 + 0.6 * self.progress(context)) * (self.pass.work + work_left(1.0));
            if self.best.is_none() && self.pass.work > allowance {
                self.pass.tolerance = (1.3 * self.pass.tolerance).min(TRUSTED).max(self.pass.tolerance);
            }
            return Ok(None);
        }
        let mut answer = self.pass.answer(formulation);
        if obstacle.is_none() && answer.estimate.doubts.is_empty() {
            let missing = inflow::missing_condition(formulation, &answer);
            let doubt = missing.or_else(|| fans::standing_jump(formulation, &context.stops, &answer));
            answer.estimate.doubts.extend(doubt);
        }
        answer.estimate.doubts.extend(obstacle);
        if let Some(best) = self.best.as_mut().filter(|_| has_switches(formulation)) {
            hold_together(formulation, [best, &mut answer]);
        }
        let error = answer.estimate.errors.as_deref().map_or(1.0, |errors| largest(errors.iter().copied()));
        let last_error = self.best.as_ref().map_or(f64::INFINITY, |best| best.estimate.worst());
        let has_gained = last_error >= TRUSTED || error <= last_error / 1.5;
        if has_gained {
            self.last_gain_at = Some(self.pass.tolerance);
        }
        let is_far_tighter = self.last_gain_at.is_none_or(|earlier| STALL_FACTOR * self.pass.tolerance <= earlier);
        let has_stalled = !answer.estimate.doubts.is_empty() || (!has_gained && is_far_tighter);
        // The work grows with a root of the accuracy, and the faster the more axes there are.
        let exponent = 0.15 + 0.125 * formulation.dimension as f64;
        let affordable = (work_left(error.min(last_error)) / (1.3 * self.pass.work)).max(0.0).powf(1.0 / exponent);
        let tighter = (self.pass.tolerance / (2.0 * error / tolerance).min(affordable).min(1e5)).max(TIGHTEST);
        let stop = if answer.estimate.worst() <= tolerance {
            Some(Stop::Converged)
        } else if has_stalled || self.pass.tolerance < 2.0 * TIGHTEST {
            Some(Stop::Stalled)
        } else {
            (tighter > self.pass.tolerance / 2.0).then_some(Stop::Budget)
        };
        if stop == Some(Stop::Stalled) && answer.estimate.doubts.is_empty() && error.min(last_error) > TRUSTED {
            let time = self.pass.totals.lost_at.unwrap_or(self.pass.now);
            answer.estimate.doubts.push(Doubt::Sensitive(when(formulation, time)));
        }
        if answer.estimate.worst() <= last_error || last_error > TRUSTED {
            self.best = Some(answer);
        }
        if stop.is_none() {
            self.pass = Pass::new(context, tighter);
        }
        Ok(stop)
    }

    /// Starts another pass after one has reached its tolerance.
    pub(crate) fn aim_at(&mut self, context: &Context, tolerance: f64) {
        let error = self.best.as_ref().map_or(1.0, |best| best.estimate.worst());
        self.pass = Pass::new(context, (self.pass.tolerance * tolerance / (2.0 * error)).max(TIGHTEST));
    }

    /// The slabs so far, for when no pass has reached the end.
    pub(crate) fn unfinished(&self, context: &Context) -> Answer {
        self.pass.answer(&context.formulation)
    }
}

fn span(formulation: &Formulation) -> [f64; 2] {
    formulation.problem.span().expect("only a problem in time is marched")
}

/// A time with its name, such as `t = 0.5`.
fn when(formulation: &Formulation, time: f64) -> String {
    seamline_problem::describe(&formulation.problem.variables()[formulation.dimension..], &[time])
}

/// Whether some equation jumps or kinks as a function of the fields.
fn has_switches(formulation: &Formulation) -> bool {
    formulation.parts.values().flat_map(|part| &part.equations.watches).any(|watch| watch.onset == Onset::Switch)
}

/// Raises the errors of two passes to their distance, where they disagree.
///
/// Across a jump, the two solutions of one pass may err alike by chance. It is not known in which pass they did.
fn hold_together(formulation: &Formulation, [earlier, later]: [&mut Answer; 2]) {
    let distances = Distance::from_answer(formulation, &fields_of(&earlier.model), later).by_field;
    let (Some(earlier), Some(later)) = (&mut earlier.estimate.errors, &mut later.estimate.errors) else { return };
    for ((earlier, later), distance) in earlier.iter_mut().zip(later).zip(distances) {
        if distance > DISAGREEMENT * (*earlier + *later) {
            (*earlier, *later) = (distance, distance);
        }
    }
}
