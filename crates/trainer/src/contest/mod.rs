//! The default method with three or more axes: cells, and a trial of networks where cells will miss the tolerance.
//!
//! Networks beat cells on solutions that are smooth or of low rank, and nothing but a trial shows which those are. The
//! search for networks gets a share of the work that the cells are expected to take, and more only while its measured
//! error leads and falls. Every choice rests on counted work and measured errors.

mod forecast;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use seamline_cells::{Answer, Estimate, Settings};
use seamline_model::{Model, Networks, Run, Stop};
use seamline_pde_zoo::Problem;
use serde::{Deserialize, Serialize};

use self::forecast::Forecast;
use crate::cells::{Refinement, RefinementState, error_record, limits};
use crate::error::Error;
use crate::machine::Machine;
use crate::march::{March, MarchState};
use crate::options::Options;
use crate::step::{Event, IsHalted, Time};
use crate::warm::WarmStart;

/// The cells first work alone for this share of their usual work.
const HEAD_START: f64 = 0.25;

/// Networks that do not lead may train for this share of the work that the cells are expected to take.
const TRIAL_SHARE: f64 = 0.15;

/// The cells are not expected to take more than this many times their work so far, since a forecast may be far off.
const FORESIGHT: f64 = 4.0;

/// Networks that have trained for this many times the cells' usual work without leading are given up.
const LONGEST_TRIAL: f64 = 2.0;

/// Each turn of the networks multiplies their work by at least this factor, which keeps judging them a small part of it.
const TURN_GROWTH: f64 = 2.5;

/// Networks lead when their error is this many times less than both the cells' error and their own best so far.
const CLEAR_LEAD: f64 = 2.0;

/// The error of networks is seldom this many times less than their misfit. Those that cannot lead are not judged.
const MOST_MISFIT_PER_ERROR: f64 = 20.0;

/// The error of networks is taken to fall with their misfit, and they aim at this share of the tolerance.
const AIM: f64 = 0.35;

/// No networks with a larger misfit are judged.
const MOST_MISFIT: f64 = 0.03;

/// Cells and networks on one problem, under way.
pub(crate) struct Contest<'a> {
    problem: &'a Problem,
    options: Options,
    machine: Machine,
    /// What the cells may spend without a time limit. The shares of the networks are taken from it even with one.
    limits: Settings,
    cells: Refinement<'a>,
    /// `None` before the networks' first turn, and after their last.
    networks: Option<March<'a>>,
    standing: Standing,
    stop: Option<Stop>,
}

/// What a contest knows beyond the states of its two methods.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Standing {
    turn: Turn,
    forecast: Forecast,
    warm_start: WarmStart,
    cells_stop: Option<Stop>,
    /// Why the networks get no further turn.
    networks_stop: Option<Stop>,
    /// The work of training networks, up to the end of their last turn.
    training_work: f64,
    /// The networks with the least measured error.
    best: Option<Judged>,
    /// The misfit at which networks that lead should meet the tolerance, and so end their turn.
    #[serde(default)]
    enough_misfit: f64,
}

/// What is done next.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Turn {
    #[default]
    Cells,
    /// The networks train until their work is this much.
    Networks(f64),
    /// The error of these networks is measured.
    Judging(Networks),
}

/// Networks with their measured error.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Judged {
    networks: Networks,
    pub(crate) estimate: Estimate,
    /// Whether the estimate is the error itself, rather than a bound on it.
    pub(crate) is_sharp: bool,
}

/// Where a [`Contest`] stands, as a checkpoint stores it.
#[derive(Serialize, Deserialize)]
pub(crate) struct ContestState<'a> {
    cells: RefinementState<'a>,
    networks: Option<MarchState<'a>>,
    standing: Cow<'a, Standing>,
}

impl<'a> Contest<'a> {
    /// Whether networks may get a trial. A fit to observations is measured no better than cells can solve it, and a run
    /// that starts from cells is to stay near their solution.
    pub(crate) fn suits(problem: &Problem, from: Option<&Run>) -> bool {
        let is_a_fit = !problem.unknowns.is_empty() || problem.has_data();
        let suits_networks = problem.variables().len() >= 3 && !is_a_fit && !problem.needs_cells();
        suits_networks && from.is_none_or(|run| run.solution.model.as_networks().is_some())
    }

    pub(crate) fn new(
        problem: &'a Problem,
        from: Option<&Run>,
        options: &Options,
        machine: Machine,
    ) -> Result<Self, Error> {
        let cells = Refinement::new(problem, from, options)?;
        let mut standing = Standing::default();
        match from.map(|run| WarmStart::from_run(problem, run, options.seed, &machine)).transpose() {
            Ok(warm_start) => standing.warm_start = warm_start.unwrap_or_default(),
            // Networks that cannot start from that run might find another solution than the one near it.
            Err(_) => standing.networks_stop = Some(Stop::Stalled),
        }
        let limits = limits(problem, options);
        Ok(Self { problem, options: *options, machine, limits, cells, networks: None, standing, stop: None })
    }

    /// A contest that goes on from a checkpoint.
    pub(crate) fn restore(
        problem: &'a Problem,
        state: ContestState,
        options: &Options,
        machine: Machine,
        time: Time,
    ) -> Result<Self, Error> {
        let restore = |state| March::restore(problem, state, options.seed, machine.clone(), time);
        Ok(Self {
            problem,
            options: *options,
            limits: limits(problem, options),
            cells: Refinement::restore(problem, state.cells, options)?,
            networks: state.networks.map(restore).transpose()?,
            machine,
            standing: state.standing.into_owned(),
            stop: None,
        })
    }

    pub(crate) fn state(&self) -> ContestState<'_> {
        ContestState {
            cells: self.cells.state(),
            networks: self.networks.as_ref().map(March::state),
            standing: Cow::Borrowed(&self.standing),
        }
    }

    /// The latest steps that are not in the [state](Self::state).
    pub(crate) fn unsaved_steps(&self) -> usize {
        self.networks.as_ref().map_or(0, March::unsaved_steps)
    }

    /// Does one piece of the work whose turn it is.
    pub(crate) fn step(&mut self, time: Time, is_halted: IsHalted) -> Result<Event, Error> {
        Ok(match self.standing.turn.clone() {
            Turn::Cells => self.step_cells(is_halted)?,
            Turn::Networks(until) => self.step_networks(until, time).unwrap_or_else(|_| {
                // Nobody asked for networks, so a problem that they cannot take is left to the cells.
                self.retire_networks(Stop::Stalled);
                self.choose_turn();
                Event::Prepared
            }),
            Turn::Judging(networks) => self.judge(networks, is_halted),
        })
    }

    pub(crate) fn halt(&mut self, reason: Stop) {
        self.stop = Some(reason);
    }

    pub(crate) fn stop(&self) -> Option<Stop> {
        self.stop
    }

    /// The networks, if their measured error is less than that of the cells.
    /// A doubt that the cells have is one about the problem, and networks do not dispel it.
    pub(crate) fn winner(&self) -> Option<&Judged> {
        self.standing
            .best
            .as_ref()
            .filter(|best| !self.cells.has_doubts() && best.estimate.worst() < self.cells.error())
    }

    /// The cells' best solution so far, with its error.
    pub(crate) fn answer_of_cells(&self) -> Answer {
        self.cells.answer()
    }

    /// The model with the least measured error.
    pub(crate) fn model(&self) -> Model {
        self.winner().map_or_else(|| self.cells.model(), |best| Model::Networks(best.networks.clone()))
    }

    /// A sentence for the verdict, if networks have won.
    pub(crate) fn note(&self) -> Option<String> {
        self.winner().map(|_| {
            format!(
                "the model is made of trained networks, which did better in a trial than the {:.1e} that cells had reached",
                self.cells.error()
            )
        })
    }

    pub(crate) fn fraction_done(&self) -> f64 {
        self.cells.fraction_done().max(self.networks.as_ref().map_or(0.0, March::fraction_done))
    }

    fn step_cells(&mut self, is_halted: IsHalted) -> Result<Event, Error> {
        let event = self.cells.step(is_halted)?;
        if matches!(event, Event::Stepped { .. }) {
            self.standing.cells_stop = self.cells.stop();
            self.standing.forecast.add(self.cells.work(), self.cells.error());
            self.choose_turn();
        }
        Ok(event)
    }

    fn step_networks(&mut self, until: f64, time: Time) -> Result<Event, Error> {
        let Some(networks) = &mut self.networks else {
            let warm_start = self.standing.warm_start.clone();
            self.networks = Some(March::new(self.problem, warm_start, self.options.seed, self.machine.clone())?);
            return Ok(Event::Prepared);
        };
        let event = networks.step(time)?;
        let stop = networks.stop();
        let is_enough = networks.last_misfit().is_some_and(|misfit| misfit < self.standing.enough_misfit);
        if stop.is_some() || is_enough || networks.all_work() >= until {
            self.standing.training_work = networks.all_work();
            let most_misfit = (MOST_MISFIT_PER_ERROR * self.cells.error() / CLEAR_LEAD).min(MOST_MISFIT);
            if stop.is_some() || networks.last_misfit().is_some_and(|misfit| misfit <= most_misfit) {
                self.standing.turn = Turn::Judging(networks.model());
            } else {
                self.choose_turn();
            }
            stop.into_iter().for_each(|stop| self.retire_networks(stop));
        }
        // The history holds measured errors, and the terms of a loss do not belong among them.
        Ok(if matches!(event, Event::Measured(_)) { Event::Prepared } else { event })
    }

    /// Measures the error of networks, and gives them another turn at once if they lead.
    fn judge(&mut self, networks: Networks, is_halted: IsHalted) -> Event {
        let model = Model::Networks(networks.clone());
        let has_led = self.winner().is_some();
        // An error is measured at least as finely as it was a turn before, which takes no less work.
        let work = if has_led { 2.0 } else { 1.0 } * self.standing.training_work.max(self.trial_work());
        let judgement = self.cells.judge(&model, work, is_halted);
        if is_halted() {
            return Event::Prepared;
        }
        let error = judgement.estimate.worst();
        let error_before = self.networks_error();
        let is_best = error < error_before.min(self.cells.error());
        let errors = judgement.estimate.errors.as_deref().filter(|_| is_best);
        let record = errors.map(|errors| error_record(self.problem, "networks", errors, model));
        if is_best {
            self.standing.best = Some(Judged { networks, estimate: judgement.estimate, is_sharp: judgement.is_sharp });
        }
        let leads = CLEAR_LEAD * error <= error_before.min(self.cells.error());
        if leads && error > self.limits.tolerance && self.standing.networks_stop.is_none() {
            self.standing.turn = Turn::Networks(TURN_GROWTH * self.standing.training_work);
            let misfit = self.networks.as_ref().and_then(March::last_misfit).unwrap_or(0.0);
            self.standing.enough_misfit = misfit * AIM * self.limits.tolerance / error;
        } else {
            if has_led {
                self.retire_networks(Stop::Stalled);
            }
            self.choose_turn();
        }
        record.into()
    }

    fn retire_networks(&mut self, reason: Stop) {
        self.networks = None;
        self.standing.networks_stop.get_or_insert(reason);
    }

    /// Decides who goes on while the networks do not lead, or ends the contest.
    fn choose_turn(&mut self) {
        self.standing.turn = Turn::Cells;
        if self.winner().is_some_and(|best| best.estimate.worst() <= self.limits.tolerance) {
            self.stop = Some(Stop::Converged);
        } else if self.is_trial_due() {
            self.standing.turn = Turn::Networks(self.trial_work());
        } else if self.standing.cells_stop.is_some() {
            self.stop = self.standing.cells_stop;
        } else if self.winner().is_some() && self.options.time_limit.is_none() && !self.may_cells_catch_up() {
            self.stop = Some(Stop::Budget);
        }
    }

    fn is_trial_due(&self) -> bool {
        let Standing { forecast, cells_stop, networks_stop, training_work, .. } = &self.standing;
        let will_miss = match cells_stop {
            Some(stop) => *stop != Stop::Converged,
            None => forecast.work_for(self.limits.tolerance) > self.expected_work(),
        };
        let has_had_head_start = self.cells.work() >= HEAD_START * self.limits.usual_work;
        let is_worth_a_turn = networks_stop.is_none() && self.trial_work() >= TURN_GROWTH * training_work;
        will_miss && has_had_head_start && is_worth_a_turn && self.cells.error().is_finite()
    }

    /// The work that the cells are expected to take in all, if nothing else ends them.
    fn expected_work(&self) -> f64 {
        let Settings { good_enough, usual_work, most_work, .. } = self.limits;
        let foretold = self.standing.forecast.work_for(good_enough).min(FORESIGHT * self.cells.work());
        let foretold = foretold.clamp(usual_work, most_work);
        if self.standing.cells_stop.is_some() { self.cells.work() } else { foretold.max(self.cells.work()) }
    }

    /// The work of training, in all, that networks are allowed without leading.
    fn trial_work(&self) -> f64 {
        (TRIAL_SHARE * self.expected_work()).min(LONGEST_TRIAL * self.limits.usual_work)
    }

    /// Whether the cells may pass the networks with the work that a run with the networks' error is allowed.
    fn may_cells_catch_up(&self) -> bool {
        let Settings { good_enough, usual_work, most_work, .. } = self.limits;
        let work = if self.networks_error() <= good_enough { usual_work } else { most_work };
        self.standing.forecast.error_after(work) < self.networks_error()
    }

    fn networks_error(&self) -> f64 {
        self.standing.best.as_ref().map_or(f64::INFINITY, |best| best.estimate.worst())
    }
}
