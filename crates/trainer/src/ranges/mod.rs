//! The method for a problem with ranges: ordinary solves at adaptively chosen values, interpolated. It runs in one
//! process.
//!
//! A step either adds a batch of members to the family, or measures its error against fresh solves. The result is the
//! family as it was when it was last measured.

mod checks;
mod member;
mod surpluses;
mod verdict;

use std::borrow::Cow;

use rayon::prelude::*;
use seamline_cells::{Settings, TRUSTED};
use seamline_model::{Model, Stop};
use seamline_pde_zoo::Problem;
use seamline_ranges::{Degrees, Family, Frontier};
use serde::{Deserialize, Serialize};

use self::checks::Round;
use self::member::{MemberSolver, Solved};
use self::surpluses::Surpluses;
use crate::cells::error_record;
use crate::error::Error;
use crate::machine::usable_memory;
use crate::options::Options;
use crate::step::{Event, IsHalted};

/// What the history and the progress call this method.
const PHASE: &str = "ranges";

/// With one range, the members aim this many times lower than the family does.
const MARGIN: f64 = 10.0;

/// Without a time limit, the family may take this many times the work of one solve.
const MORE_WORK: f64 = 3.0;

/// The error is measured at the latest when the family has grown by this factor.
const GROWTH: f64 = 1.6;

/// The fewest and the most members in a batch. Between those, a batch is a quarter of the family.
const BATCH: [usize; 2] = [4, 32];

/// One member in so many is the one of the lowest degree, whatever its forecast.
const EXPLORING: usize = 7;

/// The most members.
const MOST_MEMBERS: usize = 4000;

/// An interpolation over the ranges, under way.
pub(crate) struct Interpolation<'a> {
    solver: MemberSolver<'a>,
    /// What the family aims at, and may spend.
    settings: Settings,
    seed: u64,
    state: State,
    surpluses: Surpluses,
    /// The model of a run that is halted before it has a member.
    blank: Family,
    stop: Option<Stop>,
}

/// Where an [`Interpolation`] stands, as a checkpoint stores it.
#[derive(Serialize, Deserialize)]
pub(crate) struct InterpolationState<'a>(Cow<'a, State>);

#[derive(Clone, Serialize, Deserialize)]
struct State {
    family: Family,
    /// One for each member.
    remarks: Vec<Remarks>,
    /// The fresh solves that later rounds use again: the random ones, and the worst of each round.
    checks: Vec<Solved>,
    rounds: Vec<Round>,
    /// Why some solve is not to be trusted.
    doubts: Vec<String>,
    /// What the first solve had to say of its answer.
    notes: Vec<String>,
    work: f64,
}

/// What is known of a member beyond its solution.
#[derive(Clone, Serialize, Deserialize)]
struct Remarks {
    /// By field, its relative error.
    errors: Vec<f64>,
    /// By field, the size to which that is relative.
    sizes: Vec<f64>,
    output_errors: Vec<Option<f64>>,
}

impl<'a> Interpolation<'a> {
    pub(crate) fn new(problem: &'a Problem, options: &Options) -> Result<Self, Error> {
        let state = State {
            family: Family::new(&problem.ranges, problem.coordinates.len()),
            remarks: Vec::new(),
            checks: Vec::new(),
            rounds: Vec::new(),
            doubts: Vec::new(),
            notes: Vec::new(),
            work: 0.0,
        };
        Self::restore(problem, InterpolationState(Cow::Owned(state)), options)
    }

    /// An interpolation that goes on from a checkpoint.
    pub(crate) fn restore(problem: &'a Problem, state: InterpolationState, options: &Options) -> Result<Self, Error> {
        // Each thread may be solving a member.
        let mut own = Settings { memory: usable_memory() / rayon::current_num_threads() as f64, ..Settings::default() };
        let margin = margin(problem);
        let mut settings = Settings { tolerance: margin * own.tolerance, ..own };
        if let Some(tolerance) = options.tolerance_for(problem) {
            settings = Settings { tolerance, good_enough: tolerance, ..settings };
            own = Settings { tolerance: tolerance / margin, good_enough: tolerance / 3.0, ..own };
        }
        let more_work = if options.time_limit.is_some() { f64::INFINITY } else { MORE_WORK };
        settings.usual_work *= more_work;
        settings.most_work *= more_work;

        let solver = MemberSolver::new(problem, own);
        let state = state.0.into_owned();
        let blank = solver.blank()?;
        let mut surpluses = Surpluses::default();
        surpluses.follow(problem, &state.family)?;
        Ok(Self { solver, settings, seed: options.seed, state, surpluses, blank, stop: None })
    }

    pub(crate) fn state(&self) -> InterpolationState<'_> {
        InterpolationState(Cow::Borrowed(&self.state))
    }

    /// Adds a batch of members, or measures the error. If that is halted, the state stays as it was.
    pub(crate) fn step(&mut self, is_halted: IsHalted) -> Result<Event, Error> {
        let batch = self.next_batch();
        let rounds = self.state.rounds.len();
        let is_done = match batch.is_empty() || self.is_check_due() {
            true => self.check(is_halted)?,
            false => self.add(batch, is_halted)?,
        };
        if !is_done {
            return Ok(Event::Prepared);
        }
        let new_round = self.state.rounds.get(rounds);
        self.stop = match new_round {
            _ if !self.state.doubts.is_empty() => Some(Stop::Stalled),
            Some(round) => self.stop_after(round),
            None => None,
        };
        let record = |round: &Round| Box::new(error_record(self.solver.problem, PHASE, &round.errors, self.model()));
        let loss = self.measured().map_or(f64::NAN, |round| round.largest()[0]);
        Ok(Event::Stepped { phase: PHASE, loss, measurement: new_round.map(record) })
    }

    pub(crate) fn halt(&mut self, reason: Stop) {
        self.stop = Some(reason);
    }

    pub(crate) fn stop(&self) -> Option<Stop> {
        self.stop
    }

    pub(crate) fn model(&self) -> Model {
        let mut family = if self.state.remarks.is_empty() { self.blank.clone() } else { self.state.family.clone() };
        if let Some(round) = self.measured() {
            family.truncate(round.members);
            family.accuracy = Some(round.accuracy.clone());
        }
        Model::Family { family: family.into(), values: None }
    }

    /// The share that has been spent of the work which is allowed at the present error.
    pub(crate) fn fraction_done(&self) -> f64 {
        let is_good_enough = self.measured().is_some_and(|round| round.largest()[0] <= self.settings.good_enough);
        (self.state.work / if is_good_enough { self.settings.usual_work } else { self.settings.most_work }).min(1.0)
    }

    /// The last round, whose family is the result, unless a solve has raised a doubt.
    fn measured(&self) -> Option<&Round> {
        self.state.rounds.last().filter(|_| self.state.doubts.is_empty())
    }

    /// The frontier by the surpluses of the fields, and that by those of the outputs.
    fn frontiers(&self) -> [Frontier; 2] {
        let State { family, remarks, .. } = &self.state;
        let sizes = [self.surpluses.of_fields(remarks), self.surpluses.of_outputs(family, remarks)];
        sizes.map(|sizes| Frontier::new(family.grid(), &sizes))
    }

    /// The errors of the fields and of the outputs as the frontiers forecast them, corrected by the last measurement.
    fn forecasts(&self) -> [f64; 2] {
        let forecasts = self.frontiers().map(|frontier| frontier.error());
        let Some(last) = self.state.rounds.last() else { return forecasts };
        [0, 1].map(|kind| forecasts[kind] * last.largest()[kind] / last.forecasts[kind].max(f64::MIN_POSITIVE))
    }

    /// The tolerance, unless the members are too inexact for it.
    fn aim(&self) -> f64 {
        self.settings.tolerance.max(2.0 * self.error_of_members())
    }

    fn error_of_members(&self) -> f64 {
        self.state.remarks.iter().flat_map(|own| &own.errors).copied().fold(0.0, f64::max)
    }

    /// Whether the error of the fields (0) or of the outputs (1) has not halved while the family grew by `GROWTH` twice.
    fn has_stalled(&self, kind: usize) -> bool {
        let rounds = &self.state.rounds;
        let Some(last) = rounds.last() else { return false };
        let earlier = rounds.iter().rfind(|round| GROWTH * GROWTH * round.members as f64 <= last.members as f64);
        // Large errors may stay large until the degrees resolve a wave or a layer, and fall quickly from then on.
        let has_not_halved = |error: f64| error <= TRUSTED && last.largest()[kind] > error / 2.0;
        earlier.is_some_and(|round| has_not_halved(round.largest()[kind]))
    }

    /// Whether the fields, and the outputs, need more members at these errors.
    fn needs(&self, errors: [f64; 2]) -> [bool; 2] {
        [0, 1].map(|kind| errors[kind] > self.aim() && !self.has_stalled(kind))
    }

    fn is_check_due(&self) -> bool {
        let members = self.state.remarks.len();
        let axes = self.solver.problem.ranges.len();
        let checked = self.state.rounds.last().map_or(0, |round| round.members);
        let has_grown = members as f64 >= (GROWTH * checked as f64).max((8 * (1 + axes)) as f64);
        members > checked && (has_grown || self.fraction_done() >= 1.0 || self.needs(self.forecasts()) == [false; 2])
    }

    fn stop_after(&self, round: &Round) -> Option<Stop> {
        let is_within = round.largest()[0] <= self.settings.tolerance;
        if self.needs(round.largest()) == [false; 2] || self.next_batch().is_empty() {
            return Some(if is_within { Stop::Converged } else { Stop::Stalled });
        }
        (self.fraction_done() >= 1.0).then_some(Stop::Budget)
    }

    /// The nodes to solve at next. The first are the middle and the two ends of each range.
    fn next_batch(&self) -> Vec<Degrees> {
        let members = self.state.remarks.len();
        let axes = self.solver.problem.ranges.len();
        if members == 0 {
            let along = |axis: usize, degree: u8| (0..axes).map(|own| if own == axis { degree } else { 0 }).collect();
            let ends = (0..axes).flat_map(|axis| [along(axis, 1), along(axis, 2)]);
            return [vec![0; axes]].into_iter().chain(ends).collect();
        }
        let mut frontiers = self.frontiers();
        let needs = self.needs(self.forecasts());
        // The fields and the outputs take turns, so that an output with a kink cannot starve the fields.
        let pick = |turn: usize| {
            let frontier = &frontiers[usize::from(needs[1] && (turn % 2 == 1 || !needs[0]))];
            let degrees = if turn.is_multiple_of(EXPLORING) { frontier.lowest() } else { frontier.largest() }?;
            frontiers.iter_mut().for_each(|frontier| frontier.plan(&degrees));
            Some(degrees)
        };
        let count = (members / 4).clamp(BATCH[0], BATCH[1]);
        (members..MOST_MEMBERS.min(members + count)).map_while(pick).collect()
    }

    /// Solves at some positions side by side. `None` if that was halted.
    fn solve(
        &self,
        positions: &[Vec<f64>],
        earlier: Option<&Family>,
        is_halted: IsHalted,
    ) -> Result<Option<Vec<Solved>>, Error> {
        let solve = |position: &Vec<f64>| self.solver.solve(position, earlier, is_halted);
        // The results are collected first, so that the error which is reported does not depend on the threads.
        let all: Vec<_> = positions.par_iter().with_max_len(1).map(solve).collect();
        all.into_iter().collect()
    }

    /// Counts the work of some solves, and notes the doubts of the first that has any.
    fn account(&mut self, all: &[Solved]) {
        self.state.work += all.iter().map(|solved| solved.work).sum::<f64>();
        if let Some(doubted) = all.iter().find(|solved| !solved.doubts.is_empty()) {
            self.state.doubts.clone_from(&doubted.doubts);
        }
    }

    /// Adds members, and says whether that was done.
    fn add(&mut self, batch: Vec<Degrees>, is_halted: IsHalted) -> Result<bool, Error> {
        let positions = Vec::from_iter(batch.iter().map(|degrees| self.state.family.grid().position(degrees)));
        let Some(all) = self.solve(&positions, Some(&self.state.family), is_halted)? else { return Ok(false) };
        self.account(&all);
        if self.state.remarks.is_empty() {
            self.state.notes.clone_from(&all[0].answer.estimate.notes);
        }
        for (degrees, solved) in batch.into_iter().zip(all).take_while(|(_, solved)| solved.doubts.is_empty()) {
            let estimate = &solved.answer.estimate;
            self.state.remarks.push(Remarks {
                errors: estimate.errors.clone().expect("a solve without a doubt has measured its error"),
                sizes: estimate.scales.clone(),
                output_errors: solved.outputs.iter().map(|output| output.error).collect(),
            });
            let outputs = solved.outputs.iter().map(|output| Some(output.value).filter(|value| value.is_finite()));
            self.state.family.push(degrees, solved.answer.richer, outputs.collect(), solved.outline);
        }
        self.surpluses.follow(self.solver.problem, &self.state.family)?;
        Ok(true)
    }

    /// Measures the error, and says whether that was done.
    fn check(&mut self, is_halted: IsHalted) -> Result<bool, Error> {
        let [random, others] = self.check_positions();
        let Some(fresh) = self.solve(&[&random[..], &others].concat(), None, is_halted)? else { return Ok(false) };
        if fresh.iter().all(|solved| solved.doubts.is_empty()) {
            let checks = Vec::from_iter(fresh.iter().chain(&self.state.checks));
            let Some((round, worst)) = self.measure(&checks, is_halted)? else { return Ok(false) };
            self.state.rounds.push(round);
            let kept = fresh.iter().enumerate().filter(|&(number, _)| number < random.len() || number == worst);
            self.state.checks.extend(kept.map(|(_, solved)| solved.clone()));
        }
        self.account(&fresh);
        Ok(true)
    }
}

/// The most by which interpolation is taken to magnify the members' errors. The norm of their weights grows with
/// the number of ranges.
fn margin(problem: &Problem) -> f64 {
    MARGIN * problem.ranges.len() as f64
}
