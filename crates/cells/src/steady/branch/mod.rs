//! Which of a nonlinear problem's solutions has been found.
//!
//! The error is measured from the nearest solution, and says nothing of others. Newton's method ends at any of them: it
//! leaps over a [pole](poles), and it is drawn to an [unstable](stability) solution as much as to a stable one.

mod poles;
mod stability;

use seamline_nets::Cells;

pub(super) use self::poles::is_beyond_a_pole;
pub(super) use self::stability::is_stable;
pub(crate) use self::stability::{has_maximum_principle, orientation};
use super::Steady;
use super::continuation::Continuation;
use crate::TRUSTED;
use crate::answer::{Answer, Doubt};
use crate::budget::{Budget, Failure};
use crate::guess::Start;
use crate::judge::Distance;
use crate::solver::Context;
use crate::space::{Space, fields_of};

/// The most levels that the search for another solution takes from one start.
const MOST_LEVELS: usize = 80;

/// Two solutions differ if their distance is this many times their errors.
const DISTINCT: f64 = 5.0;

/// A solution that is this small beside the problem's guess is zero but for rounding.
const VANISHED: f64 = 1e-12;

/// The doubt that there is another solution than that of an answer, if a path from some stable constant leads to one.
pub(super) fn rival(
    context: &Context,
    space: &Space,
    start: &Start,
    answer: &Answer,
    budget: &Budget,
) -> Result<Option<Doubt>, Failure> {
    for constant in start.stable_constants(space) {
        let continuation = Continuation::only_from(Start::constant(vec![constant]), start.clone());
        let mut other =
            Steady { continuation, is_branch_checked: true, ..Steady::new(context, TRUSTED, Vec::new(), None) };
        for _ in 0..MOST_LEVELS {
            match other.step(context, TRUSTED, budget) {
                Ok(None) => {}
                Ok(Some(_)) | Err(Failure::Diverged | Failure::NotFinite(_)) => break,
                Err(failure) => return Err(failure),
            }
        }
        let Some(other) = other.best.filter(|other| other.estimate.worst() <= TRUSTED) else { continue };
        let distance = Distance::from_answer(&context.formulation, &fields_of(&answer.richer), &other);
        if distance.by_field[0] > DISTINCT * other.estimate.worst().max(TRUSTED) {
            let field = context.formulation.problem.fields[0].clone();
            return Ok(Some(Doubt::Unstable { field, own: start.constants[0], other: constant }));
        }
    }
    Ok(None)
}

/// The doubt that the problem's guess has led to fields of zero.
pub(super) fn vanished(space: &Space, model: &Cells) -> Option<Doubt> {
    space.formulation.problem.has_guess().then_some(())?;
    let guessed = space.norms(&Start::default().with_guess(space));
    let is_zero = |(found, guessed): (&f64, &f64)| *guessed == 0.0 || *found <= VANISHED * guessed;
    let found = space.norms(&model.coefficients);
    let has_any = found.iter().zip(&guessed).any(|(found, guessed)| *found == 0.0 || *guessed > 0.0);
    (has_any && found.iter().zip(&guessed).all(is_zero)).then_some(Doubt::OnlyZero)
}
