//! The length of each slab, and the work that it may take.
//!
//! Unless the problem fixes the slabs, the search is given a long one. It is cut short if it stays far from solved,
//! and the next is lengthened if it was easy.

use seamline_model::Stop;
use seamline_pde_zoo::Problem;
use serde::{Deserialize, Serialize};

use crate::auto::{Allowance, BUDGET};
use crate::discretisation::Discretisation;
use crate::outcome::SearchEffort;
use crate::step::Time;

/// The first slab is at most this many times as long as the fields take to change: eight periods of a wave.
const FIRST_LENGTH: f64 = 50.0;

/// The least share of the whole time for the first slab, and for any.
const LEAST_FIRST_SHARE: f64 = 1e-4;
const LEAST_SHARE: f64 = 1e-9;

/// How many times shorter a slab is when it is tried again.
const CUT: f64 = 4.0;

/// The operations for all slabs together, and the least for one.
const TOTAL_BUDGET: f64 = 2.0 * BUDGET;
const LEAST_BUDGET: f64 = 1e11;

/// After this many operations, one last slab takes the rest of the time.
const MOST_WORK: f64 = 3.0 * TOTAL_BUDGET;

/// The slab in hand, and what the slabs before say of the length of the next.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct SlabPlan {
    /// The first and last time of the slab in hand; `None` in a steady problem.
    pub(super) span: Option<[f64; 2]>,
    /// The operations so far, those of slabs that were given up included.
    pub(super) work: f64,
    /// The misfit of a longer slab from the same start that was given up.
    given_up: Option<f64>,
    /// Whether a shorter slab has proved no easier, so that the difficulty lies in space.
    is_cutting_futile: bool,
}

impl SlabPlan {
    /// The plan for the first slab, from the discretisation of the whole time.
    pub(super) fn new(whole: &Discretisation) -> Self {
        let first_span = |[first, last]: [f64; 2]| {
            let time_axis = whole.slab.dimension();
            let rate = whole.scales.subdomains.iter().map(|local| local.wavenumbers[time_axis]).fold(0.0, f64::max);
            let by_rate = (rate * (last - first) / FIRST_LENGTH).min(1.0 / LEAST_FIRST_SHARE);
            first_part([first, last], fixed_slabs(whole.problem()).map_or(by_rate, |slabs| slabs as f64))
        };
        Self { span: whole.slab.span.map(first_span), ..Self::default() }
    }

    /// The share of the work and the time that are left which the search may spend on the slab in hand.
    pub(super) fn allowance(&self, problem: &Problem, slabs_done: usize, time: Time) -> Allowance {
        let Some(([first, last], [start, end])) = self.span.zip(problem.span()) else {
            return Allowance::new(time, BUDGET, 1.0, false);
        };
        let is_free = fixed_slabs(problem).is_none();
        // Early slabs get more than their length's worth: they may be short because they are hard, and their errors last.
        let least_share = if is_free { 1.0 / (5 + slabs_done) as f64 } else { 0.0 };
        let share = ((last - first) / (end - first)).max(least_share);
        let budget = (share * (TOTAL_BUDGET - self.work)).clamp(LEAST_BUDGET, BUDGET);
        let is_long = last - first > LEAST_SHARE * (end - start) + 1e-6 * first.abs();
        Allowance::new(time, budget, share, is_free && is_long && !self.is_cutting_futile && self.work < MOST_WORK)
    }

    /// Plans another try from the same start, after the search gave the slab up.
    pub(super) fn retry(&mut self, problem: &Problem, SearchEffort { misfit, work, .. }: SearchEffort) {
        let has_space = !problem.coordinates.is_empty();
        self.is_cutting_futile = has_space && self.given_up.is_some_and(|longer| misfit > longer / 1.5);
        self.work += work;
        self.given_up = Some(misfit);
        self.span = self.span.zip(problem.span()).map(|([first, last], [_, end])| match self.is_cutting_futile {
            true => first_part([first, end], (end - first) / (CUT * (last - first))),
            false => first_part([first, last], CUT),
        });
    }

    /// Plans the slab after one that was kept, and is not the last.
    pub(super) fn advance(&mut self, problem: &Problem, stop: Stop, effort: Option<SearchEffort>, time: Time) {
        let was_cut = self.given_up.take().is_some();
        let growth = effort.filter(|_| !was_cut).map_or(1.0, |effort| growth(stop, effort.rounds));
        self.work += effort.map_or(0.0, |effort| effort.work);
        let is_spent = time.limit.is_none() && self.work > MOST_WORK;
        self.span = self.span.zip(problem.span()).map(|([first, last], [_, end])| {
            let count = match fixed_slabs(problem) {
                _ if stop == Stop::NotFinite => 1.0,
                Some(_) => (end - last) / (last - first),
                None if is_spent => 1.0,
                None => (end - last) / (last - first) / growth,
            };
            first_part([last, end], count)
        });
    }
}

/// The number of slabs, unless the search chooses them.
fn fixed_slabs(problem: &Problem) -> Option<usize> {
    let is_free = problem.is_causal() && problem.training.phases.is_none();
    problem.time.as_ref().and_then(|time| time.slabs).or((!is_free).then_some(1))
}

/// The first of about `count` equal parts of an interval.
fn first_part([first, last]: [f64; 2], count: f64) -> [f64; 2] {
    let count = (count - 0.25).ceil();
    [first, if count > 1.0 { first + (last - first) / count } else { last }]
}

/// The factor by which the next slab is longer than the last, given how that ended and the rounds of its best network.
fn growth(stop: Stop, rounds: usize) -> f64 {
    match (stop, rounds) {
        (Stop::Converged, ..=8) => 4.0,
        (Stop::Converged, ..=20) => 2.0,
        (Stop::Converged, _) => 1.5,
        // Slabs that do not converge use up their budgets, so there must not be many.
        _ => 2.0,
    }
}
