//! Which of a nonlinear problem's solutions has been found.
//!
//! The error is measured from the nearest solution, and says nothing of others. Newton's method ends at any of them. It
//! leaps over a [pole](poles) or a [barrier](barriers), and it is drawn to an [unstable](stability) solution as much as to
//! a stable one.

mod barriers;
mod drive;
mod poles;
mod stability;

use seamline_nets::Cells;
use serde::{Deserialize, Serialize};

use self::barriers::Barrier;
pub(crate) use self::drive::drives;
use self::stability::is_stable;
use super::Steady;
use super::continuation::Continuation;
use crate::TRUSTED;
use crate::answer::{Answer, Doubt};
use crate::budget::{Budget, Failure};
use crate::formulation::Formulation;
use crate::guess::Start;
use crate::judge::Distance;
use crate::newton::Root;
use crate::solver::Context;
use crate::space::{Space, fields_of};

/// The most levels that the search for another solution takes from one start.
const MOST_LEVELS: usize = 80;

/// A distance is real if it is this many times the estimated error.
const DISTINCT: f64 = 5.0;

/// A solution that is this small beside the problem's guess is zero but for rounding.
const VANISHED: f64 = 1e-12;

/// What is known of the solution that is meant.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Branch {
    /// Each field's least and greatest value in the first guess.
    origin: Vec<[f64; 2]>,
    /// The barriers that earlier roots have crossed.
    barriers: Vec<Barrier>,
    /// Whether it has been decided if a stable solution rivals this one, and the doubt if one does.
    is_decided: bool,
    rival: Option<Doubt>,
}

/// What a root shows before its error is known.
#[derive(Default)]
pub(super) struct Signs {
    crossed: Vec<Barrier>,
    is_unstable: bool,
}

impl Branch {
    /// Takes in the first guess, unless that has been done.
    pub(super) fn set_out(&mut self, space: &Space, continuation: &Continuation) {
        if self.origin.is_empty() && !space.is_linear() && may_diffuse(space.formulation) {
            let guess = continuation.guess(space);
            let range = |field: usize| {
                let values = drive::in_cells(space, &guess, field).concat();
                [f64::min, f64::max].map(|pick| values.iter().copied().fold(f64::NAN, pick))
            };
            self.origin = (0..space.formulation.fields).map(range).collect();
        }
    }

    /// Whether a root may be the one to which a path from `start` leads.
    pub(super) fn admits(&self, root: &Root, start: &Start, unknowns: &[f64]) -> bool {
        let space = root.linearised.space;
        let has_leapt = || {
            poles::is_beyond_a_pole(space, &start.function(space), &root.function, unknowns)
                || self.barriers.iter().any(|barrier| barrier.rules_out(root))
        };
        space.is_linear() || !has_leapt()
    }

    /// Looks at a root of the whole problem, while its factorisation is at hand.
    pub(super) fn examine(&self, root: &Root, budget: &Budget) -> Result<Signs, Failure> {
        let mut signs = Signs::default();
        if self.origin.is_empty() {
            return Ok(signs);
        }
        let crossed = Barrier::all_crossed(root, &self.origin).into_iter();
        for barrier in crossed.filter(|barrier| barrier.excess > TRUSTED / 10.0) {
            // A wave crosses barriers too. But its sources drive it away from them, and as a diffusion it is unstable.
            if barrier.is_approached || is_stable(root, barrier.field, budget)? {
                signs.crossed.push(barrier);
            }
        }
        let formulation = root.linearised.space.formulation;
        let may_have_rival = !self.is_decided && has_maximum_principle(formulation) && !formulation.problem.has_guess();
        signs.is_unstable = may_have_rival && !is_stable(root, 0, budget)?;
        Ok(signs)
    }

    /// Whether an answer is beyond a barrier by more than its error. Later roots must then keep to that barrier.
    pub(super) fn rejects(&mut self, signs: &Signs, answer: &Answer) -> bool {
        let is_real = |barrier: &&Barrier| barrier.excess > DISTINCT * answer.estimate.worst();
        let known = self.barriers.len();
        self.barriers.extend(signs.crossed.iter().filter(is_real).cloned());
        self.barriers.len() > known
    }

    /// Decides whether a stable solution rivals an accurate answer, unless that has been done.
    pub(super) fn decide(
        &mut self,
        context: &Context,
        (space, start): (&Space, &Start),
        (signs, answer): (&Signs, &Answer),
        budget: &Budget,
    ) -> Result<(), Failure> {
        let constants = if signs.is_unstable { start.stable_constants(space) } else { Vec::new() };
        for constant in constants {
            let Some(other) = self.solve_from(context, constant, start, budget)? else { continue };
            let distance = Distance::from_answer(&context.formulation, &fields_of(&answer.richer), &other);
            if distance.by_field[0] > DISTINCT * TRUSTED {
                let field = context.formulation.problem.fields[0].clone();
                self.rival = Some(Doubt::Unstable { field, own: start.constants[0], other: constant });
                break;
            }
        }
        self.is_decided = true;
        Ok(())
    }

    /// The solution at the end of the path from a constant, if there is one.
    fn solve_from(
        &self,
        context: &Context,
        constant: f64,
        origin: &Start,
        budget: &Budget,
    ) -> Result<Option<Answer>, Failure> {
        let mut other = Steady {
            continuation: Continuation::only_from(Start::constant(vec![constant]), origin.clone()),
            branch: Self { is_decided: true, ..self.clone() },
            ..Steady::new(context, TRUSTED, Vec::new(), None)
        };
        for _ in 0..MOST_LEVELS {
            match other.step(context, TRUSTED, budget) {
                Ok(None) => {}
                Ok(Some(_)) | Err(Failure::Diverged | Failure::NotFinite(_)) => break,
                Err(failure) => return Err(failure),
            }
        }
        Ok(other.best.filter(|other| other.estimate.worst() <= TRUSTED))
    }

    /// The doubt that a model is not the solution that is meant.
    pub(super) fn doubt(&self, space: &Space, model: &Cells) -> Option<Doubt> {
        self.rival.clone().or_else(|| has_vanished(space, model).then_some(Doubt::OnlyZero))
    }
}

/// Whether a problem could be the steady state of a diffusion.
fn may_diffuse(formulation: &Formulation) -> bool {
    let problem = formulation.problem;
    let has_other_conditions = !problem.constraints.is_empty() || problem.has_data();
    formulation.space_order == 2 && problem.time.is_none() && problem.unknowns.is_empty() && !has_other_conditions
}

/// Whether one solve tells if a problem's solution is stable.
pub(crate) fn has_maximum_principle(formulation: &Formulation) -> bool {
    may_diffuse(formulation) && formulation.fields == 1 && formulation.parts.values().all(|part| part.points.is_empty())
}

/// Whether the fields with a guess have all ended at zero. If the guess is zero itself, all fields count.
fn has_vanished(space: &Space, model: &Cells) -> bool {
    if !space.formulation.problem.has_guess() {
        return false;
    }
    let guessed = space.norms(&Start::default().with_guess(space));
    let is_zero_guess = guessed.iter().all(|&size| size == 0.0);
    let sizes = space.norms(&model.coefficients).into_iter().zip(guessed);
    let mut counted = sizes.filter(|&(_, guessed)| guessed > 0.0 || is_zero_guess);
    counted.all(|(found, guessed)| found <= VANISHED * guessed)
}
