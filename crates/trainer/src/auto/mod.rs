//! The default solver: Gauss-Newton in rounds, each on fresh points, for a few families of networks that compete for
//! the work and grow when they stop improving.
//!
//! Every choice rests on the loss at fresh points and on counted operations, never on a reference or on the clock,
//! so a seed gives the same model on any number of threads.

mod contender;
mod family;
mod outlook;
mod points;
mod split;

use std::borrow::Cow;

use contender::Contender;
use family::Pedigree;
use outlook::Outlook;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};
pub use split::with_default_split;

use crate::checkpoint::Place;
use crate::loss::Loss;
use crate::trainer::{Stream, Trainer};
use crate::{Error, Model, Stop};

/// Misfits, as the root of the scaled loss; errors are usually smaller. The first ends training at once: rounding in
/// the normal equations allows little better. The second ends it when progress slows.
const TARGET: f64 = 1e-7;
const GOOD_ENOUGH: f64 = 1e-5;

/// Above this misfit a plateau is endured for longer: it often ends when the networks have grown enough.
const ROUGH: f64 = 1e-2;

/// The operations allowed without a time limit: most of a minute on two cores.
pub(crate) const BUDGET: f64 = 4e12;

/// With more subdomains than this, the operations allowed grow in proportion, and each face gets fewer points.
pub(crate) const FEW_SUBDOMAINS: usize = 16;

/// The operations before which slow progress is no reason to stop.
const PATIENCE: f64 = 4e11;

/// The rounds that every family gets before any is judged.
const TRIAL_ROUNDS: usize = 3;

/// A slab that may be cut short is given up if its best network has had this many rounds and is still this far off.
const GIVING_UP: (usize, f64) = (14, 3e-3);

/// When to stop, short of convergence.
pub(crate) struct Goal {
    /// The most operations.
    budget: f64,
    /// The reading of the trainer's clock after which no round begins.
    deadline: Option<f64>,
    may_give_up: bool,
}

impl Goal {
    /// With a time limit, a `share` of the time that is left replaces the `budget`.
    pub(crate) fn new(trainer: &Trainer, budget: f64, share: f64, may_give_up: bool) -> Self {
        let now = trainer.seconds();
        let deadline = trainer.options.time_limit.map(|limit| now + share * (limit.as_secs_f64() - now));
        Self { budget: if deadline.is_some() { f64::INFINITY } else { budget }, deadline, may_give_up }
    }
}

/// The best model of a race.
pub(crate) struct Outcome {
    pub(crate) model: Model,
    pub(crate) misfit: f64,
    /// The rounds that it had.
    pub(crate) rounds: usize,
    /// The operations spent on all models.
    pub(crate) work: f64,
    pub(crate) stop: Stop,
    /// Whether a shorter slab should be tried.
    pub(crate) has_given_up: bool,
}

/// All that the default solver carries from one round to the next.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Race {
    outlook: Outlook,
    contenders: Vec<Contender>,
    /// A copy of a contender after the round that gave the least misfit so far.
    best: Contender,
    /// The work done and that least misfit, after each round.
    course: Vec<(f64, f64)>,
    /// How far the generator has come.
    draws: u64,
}

/// The model and the loss that training starts with.
pub(crate) fn first_round(trainer: &Trainer) -> Result<(Model, Loss), Error> {
    let mut first = Contender::all(trainer, &mut trainer.rng(Stream::Points))?.swap_remove(0);
    Ok((first.model.clone(), first.loss(trainer)?.clone()))
}

pub(crate) fn train(trainer: &mut Trainer, goal: &Goal) -> Result<Outcome, Error> {
    let rng = &mut trainer.rng(Stream::Points);
    let mut race = match trainer.resumed_place() {
        Some(Place::Race(race)) => {
            race.outlook.apply(trainer)?;
            rng.set_word_pos(race.draws.into());
            race.into_owned()
        }
        _ => Race::new(trainer, rng)?,
    };
    loop {
        race.draws = rng.get_word_pos() as u64;
        trainer.checkpoint_if_due(|| Place::Race(Cow::Borrowed(&race)))?;
        let stop = if race.run_round(trainer, goal, rng)? { race.stop(trainer, goal) } else { Some(Stop::NotFinite) };
        let (work, Contender { rounds, misfit, .. }) = (race.work(), &race.best);
        let leader = race.contenders.iter().map(|contender| contender.rounds).max().unwrap_or(0);
        let has_given_up = goal.may_give_up
            && *misfit > GIVING_UP.1
            && !trainer.has_halted
            && (leader >= GIVING_UP.0 || stop.is_some_and(|stop| stop != Stop::NotFinite));
        if has_given_up || stop.is_some() {
            let (misfit, rounds, stop) = (*misfit, *rounds, stop.unwrap_or(Stop::Stalled));
            if stop == Stop::NotFinite {
                let loss = race.contenders[0].loss(trainer)?.clone();
                trainer.fault = Some(crate::fault::trace(trainer.problem, &loss, &race.contenders[0].model));
            }
            return Ok(Outcome { model: race.best.model, misfit, rounds, work, stop, has_given_up });
        }
    }
}

impl Race {
    fn new(trainer: &Trainer, rng: &mut ChaCha8Rng) -> Result<Self, Error> {
        let mut contenders = Contender::all(trainer, rng)?;
        if let Some(model) = crate::warm::start(trainer) {
            let pedigree = Pedigree::of(trainer, &model);
            contenders.insert(0, Contender::new(trainer, model, pedigree, rng)?);
        }
        let best = contenders[0].unscored();
        Ok(Self { outlook: Outlook::new(trainer), contenders, best, course: Vec::new(), draws: 0 })
    }

    fn work(&self) -> f64 {
        self.course.last().map_or(0.0, |&(work, _)| work)
    }

    /// Says whether any contender was left whose loss is finite.
    fn run_round(&mut self, trainer: &mut Trainer, goal: &Goal, rng: &mut ChaCha8Rng) -> Result<bool, Error> {
        let (Some(index), spent, steps) = (most_deserving(&self.contenders), self.work(), trainer.steps) else {
            return Ok(false);
        };
        let round = self.contenders[index].train(trainer)?;
        if trainer.halt().is_some() {
            // A round that is cut short is not on the path that a run takes when left alone.
            let taken = std::mem::replace(&mut trainer.steps, steps);
            trainer.checkpoint_to_halt(Place::Race(Cow::Borrowed(self)))?;
            trainer.steps = taken;
        }
        let (contender, work) = (&mut self.contenders[index], spent + round.work);
        contender.absorb(trainer, round, goal.budget - spent, rng)?;
        if contender.misfit < self.best.misfit {
            self.best = contender.without_loss();
            let loss = contender.loss(trainer)?.clone();
            trainer.record_once(&loss, &self.best.model)?;
        }
        self.course.push((work, self.best.misfit));
        if let Some(contenders) = self.outlook.revise(trainer, &mut self.contenders[index], &self.best, rng)? {
            // Misfits in the old units say nothing of those in the new.
            self.best = self.best.unscored();
            self.course = vec![(work, self.best.misfit)];
            self.contenders = contenders;
        }
        let share = (work / goal.budget).max(goal.deadline.map_or(0.0, |deadline| trainer.seconds() / deadline));
        trainer.slab_share = share.min(1.0);
        Ok(true)
    }

    fn stop(&self, trainer: &Trainer, goal: &Goal) -> Option<Stop> {
        let (least, work) = (self.best.misfit, self.work());
        let has_slowed =
            |effort, gain| work >= PATIENCE.min(goal.budget / 2.0) && has_slowed(&self.course, effort, gain);
        match () {
            () if trainer.has_halted => trainer.halt(),
            () if least <= TARGET || (least <= GOOD_ENOUGH && has_slowed(2.0, 2.0)) => Some(Stop::Converged),
            () if work >= goal.budget => Some(Stop::Budget),
            // The last slab's deadline is the time limit, which halts the next round and so leaves a checkpoint.
            () if !trainer.stage.is_last() && goal.deadline.is_some_and(|deadline| trainer.seconds() >= deadline) => {
                Some(Stop::TimeLimit)
            }
            () if (least <= ROUGH || work >= BUDGET / 2.0) && has_slowed(5.0, 1.25) => Some(Stop::Stalled),
            () => None,
        }
    }
}

/// Who gets the next round. The leader gets most of the work, and each other a share that shrinks with its distance,
/// but not to nothing: a network can stay far behind for many rounds and then find the solution.
/// `None` if every loss has stopped being finite.
fn most_deserving(contenders: &[Contender]) -> Option<usize> {
    let least = contenders.iter().map(|contender| contender.misfit).fold(f64::INFINITY, f64::min);
    let claim = |contender: &Contender| match contender.rounds {
        rounds @ ..TRIAL_ROUNDS => rounds as f64,
        _ if contender.misfit == least => contender.work,
        _ => contender.work * (4.0 * (contender.misfit / least).sqrt()).min(16.0),
    };
    let alive = (0..contenders.len()).filter(|&index| contenders[index].is_finite());
    alive.min_by(|&a, &b| claim(&contenders[a]).total_cmp(&claim(&contenders[b])))
}

/// Whether `effort` times the work has failed to lower the misfit by the factor `gain`.
fn has_slowed(course: &[(f64, f64)], effort: f64, gain: f64) -> bool {
    let (work, misfit) = course[course.len() - 1];
    let earlier = course.iter().rfind(|&&(earlier, _)| earlier * effort <= work);
    earlier.is_some_and(|&(_, earlier)| misfit * gain > earlier)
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
    }
}
