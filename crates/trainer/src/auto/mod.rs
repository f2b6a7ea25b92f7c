//! The default solver: Gauss-Newton in rounds, each on fresh points, for a few families of networks that compete for
//! the work and grow when they stop improving.
//!
//! Every choice rests on the loss at fresh points and on counted operations, never on a reference or on the clock,
//! so a seed gives the same model on any number of threads.

mod contender;
mod family;
mod points;
mod split;

use contender::Contender;
pub use split::with_default_split;

use crate::loss::Loss;
use crate::scales::mean_and_deviation;
use crate::trainer::{Stream, Trainer};
use crate::{Error, Model, Stop};

/// Misfits, as the root of the scaled loss; errors are usually smaller. The first ends training at once: rounding in
/// the normal equations allows little better. The second ends it when progress slows.
const TARGET: f64 = 1e-7;
const GOOD_ENOUGH: f64 = 1e-5;

/// Above this misfit a plateau is endured for longer: it often ends when the networks have grown enough.
const ROUGH: f64 = 1e-2;

/// The operations allowed without a time limit: most of a minute on two cores.
const BUDGET: f64 = 4e12;

/// The operations before which slow progress is no reason to stop.
const PATIENCE: f64 = 4e11;

/// The rounds that every family gets before any is judged.
const TRIAL_ROUNDS: usize = 3;

const MOST_RESTARTS: usize = 3;

/// The model and the loss that training starts with.
pub(crate) fn first_round(trainer: &Trainer) -> Result<(Model, Loss), Error> {
    let first = Contender::all(trainer, &mut trainer.rng(Stream::Points))?.swap_remove(0);
    Ok((first.model, first.loss))
}

pub(crate) fn train(trainer: &mut Trainer) -> Result<(Model, Stop), Error> {
    let rng = &mut trainer.rng(Stream::Points);
    let (mut contenders, mut restarts) = (Contender::all(trainer, rng)?, 0);
    let budget = if trainer.options.time_limit.is_some() { f64::INFINITY } else { BUDGET };
    let (mut best, mut least) = (contenders[0].model.clone(), f64::INFINITY);
    // The work done and the least misfit, after each round.
    let mut course: Vec<(f64, f64)> = Vec::new();
    loop {
        let spent = course.last().map_or(0.0, |&(work, _)| work);
        let Some(contender) = most_deserving(&mut contenders) else { return Ok((best, Stop::NotFinite)) };
        let work = spent + contender.run_round(trainer, budget - spent, rng)?;
        if contender.misfit < least {
            (best, least) = (contender.model.clone(), contender.misfit);
            trainer.record_once(&contender.loss, &best)?;
            if contender.rounds >= TRIAL_ROUNDS && restarts < MOST_RESTARTS && recentre(trainer, &best, &contender.loss)
            {
                (contenders, restarts) = (Contender::all(trainer, rng)?, restarts + 1);
            }
        }
        course.push((work, least));
        let stop = match () {
            () if least <= TARGET || (least <= GOOD_ENOUGH && has_slowed(&course, 2.0, 2.0)) => Stop::Converged,
            () if trainer.is_out_of_time() => Stop::TimeLimit,
            () if work >= budget => Stop::Budget,
            () if (least <= ROUGH || work >= BUDGET / 2.0) && has_slowed(&course, 5.0, 1.25) => Stop::Stalled,
            () => continue,
        };
        return Ok((best, stop));
    }
}

/// Moves the offset of each field that has settled far from it, and says whether any had. That happens where a body is
/// only weakly tied to its surroundings. A network that has strained to reach such a level is best begun again.
fn recentre(trainer: &mut Trainer, model: &Model, loss: &Loss) -> bool {
    let values = model.fields(0).at(&loss.objective.patches[0].points.cloud());
    let mut has_moved = false;
    for (scale, values) in trainer.scales.fields.iter_mut().zip(values) {
        let (mean, deviation) = mean_and_deviation(&values);
        if (mean - scale.offset).abs() > 20.0 * scale.size.max(deviation) {
            (scale.offset, has_moved) = (mean, true);
        }
    }
    has_moved
}

/// Who gets the next round. The leader gets most of the work, and each other a share that shrinks with its distance,
/// but not to nothing: a network can stay far behind for many rounds and then find the solution.
/// `None` if every loss has stopped being finite.
fn most_deserving(contenders: &mut [Contender]) -> Option<&mut Contender> {
    let least = contenders.iter().map(|contender| contender.misfit).fold(f64::INFINITY, f64::min);
    let claim = |contender: &Contender| match contender.rounds {
        rounds @ ..TRIAL_ROUNDS => rounds as f64,
        _ if contender.misfit == least => contender.work,
        _ => contender.work * (4.0 * (contender.misfit / least).sqrt()).min(16.0),
    };
    contenders.iter_mut().filter(|contender| contender.misfit.is_finite()).min_by(|a, b| claim(a).total_cmp(&claim(b)))
}

/// Whether `effort` times the work has failed to lower the misfit by the factor `gain`.
fn has_slowed(course: &[(f64, f64)], effort: f64, gain: f64) -> bool {
    let (work, misfit) = course[course.len() - 1];
    let earlier = course.iter().rfind(|&&(earlier, _)| earlier * effort <= work);
    work >= PATIENCE && earlier.is_some_and(|&(_, earlier)| misfit * gain > earlier)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn progress_is_judged_against_the_work_of_an_earlier_round() {
        let course = |work: f64, last: f64| [(0.1 * work, 1.0), (0.5 * work, 0.1), (0.9 * work, 0.07), (work, last)];
        assert!(has_slowed(&course(PATIENCE, 0.06), 2.0, 2.0));
        assert!(!has_slowed(&course(PATIENCE, 0.04), 2.0, 2.0));
        assert!(!has_slowed(&course(PATIENCE, 0.06), 5.0, 2.0));
        assert!(!has_slowed(&course(0.5 * PATIENCE, 0.06), 2.0, 2.0));
    }
}
