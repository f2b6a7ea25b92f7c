//! When the search on a slab ends.

use seamline_model::Stop;
use serde::{Deserialize, Serialize};

use crate::step::Time;

/// Misfits, as the root of the scaled loss; errors are usually smaller. The first ends training at once: rounding in
/// the normal equations allows little better. The second ends it when progress slows.
const TARGET: f64 = 1e-7;
const GOOD_ENOUGH: f64 = 1e-5;

/// Above this misfit a plateau is endured for longer: it often ends when the networks have grown enough.
const ROUGH: f64 = 1e-2;

/// The operations that the search on one slab is allowed without a time limit.
pub(crate) const BUDGET: f64 = 4e12;

/// The operations before which slow progress is no reason to stop.
const PATIENCE: f64 = 4e11;

/// A slab that may be cut short is given up if its misfit is still above this when the search ends, or when a
/// candidate has had this many rounds.
const GIVING_UP_MISFIT: f64 = 3e-3;
const GIVING_UP_ROUNDS: usize = 14;

/// The search's standing after one round.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Milestone {
    /// The operations spent so far.
    pub(super) work: f64,
    /// The least misfit so far.
    pub(super) misfit: f64,
}

/// What the search on one slab may spend.
#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    /// The most operations.
    pub(super) budget: f64,
    /// The reading of the run's clock after which no round begins.
    deadline: Option<f64>,
    /// Whether a shorter slab can be tried if this one is too hard.
    may_give_up: bool,
}

impl Allowance {
    /// With a time limit, a `share` of the time that is left replaces the `budget`.
    pub(crate) fn new(time: Time, budget: f64, share: f64, may_give_up: bool) -> Self {
        let deadline = time.limit.map(|limit| time.seconds + share * (limit - time.seconds));
        Self { budget: if deadline.is_some() { f64::INFINITY } else { budget }, deadline, may_give_up }
    }

    /// The fraction of the allowance that has been spent.
    pub(super) fn fraction_spent(&self, work: f64, time: Time) -> f64 {
        (work / self.budget).max(self.deadline.map_or(0.0, |deadline| time.seconds / deadline)).min(1.0)
    }

    /// Why the search ends after the last round of `course`, if it does.
    pub(super) fn stop(&self, course: &[Milestone], time: Time, is_last_slab: bool) -> Option<Stop> {
        let &Milestone { work, misfit } = course.last()?;
        let has_slowed = |effort, gain| work >= PATIENCE.min(self.budget / 2.0) && has_slowed(course, effort, gain);
        // The last slab's deadline is the time limit. The driver enforces that, and so leaves a checkpoint.
        let is_late = !is_last_slab && self.deadline.is_some_and(|deadline| time.seconds >= deadline);
        if misfit <= TARGET || (misfit <= GOOD_ENOUGH && has_slowed(2.0, 2.0)) {
            Some(Stop::Converged)
        } else if work >= self.budget {
            Some(Stop::Budget)
        } else if is_late {
            Some(Stop::TimeLimit)
        } else if (misfit <= ROUGH || work >= BUDGET / 2.0) && has_slowed(5.0, 1.25) {
            Some(Stop::Stalled)
        } else {
            None
        }
    }

    /// Whether to give the slab up for a shorter one, given the most rounds that any candidate has had.
    pub(super) fn gives_up(&self, misfit: f64, rounds: usize, stop: Option<Stop>) -> bool {
        let has_had_its_chance = rounds >= GIVING_UP_ROUNDS || stop.is_some_and(|stop| stop != Stop::NotFinite);
        self.may_give_up && misfit > GIVING_UP_MISFIT && has_had_its_chance
    }
}

/// Whether the misfit has fallen by less than the factor `gain` while the work grew by the factor `effort`.
fn has_slowed(course: &[Milestone], effort: f64, gain: f64) -> bool {
    let latest = course[course.len() - 1];
    let earlier = course.iter().rfind(|earlier| earlier.work * effort <= latest.work);
    earlier.is_some_and(|earlier| latest.misfit * gain > earlier.misfit)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn course(work: f64, misfits: [f64; 4]) -> Vec<Milestone> {
        let milestone = |(share, misfit): (f64, f64)| Milestone { work: share * work, misfit };
        [0.1, 0.5, 0.9, 1.0].into_iter().zip(misfits).map(milestone).collect()
    }

    #[test]
    fn progress_is_judged_against_the_work_of_an_earlier_round() {
        assert!(has_slowed(&course(PATIENCE, [1.0, 0.1, 0.07, 0.06]), 2.0, 2.0));
        assert!(!has_slowed(&course(PATIENCE, [1.0, 0.1, 0.07, 0.04]), 2.0, 2.0));
        assert!(!has_slowed(&course(PATIENCE, [1.0, 0.1, 0.07, 0.06]), 5.0, 2.0));
    }

    #[test]
    fn a_plateau_ends_the_search_only_after_enough_work() {
        let time = Time { seconds: 0.0, limit: None };
        let stop = |work| Allowance::new(time, BUDGET, 1.0, false).stop(&course(work, [1e-3; 4]), time, true);
        assert_eq!(stop(0.5 * PATIENCE), None);
        assert_eq!(stop(PATIENCE), Some(Stop::Stalled));
    }
}
