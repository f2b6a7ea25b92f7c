//! The one loop that steps every method. It owns the clock, the observer, the history and the checkpoints.

mod checkpoints;
mod conclusion;
mod ranks;
mod recorder;
mod score;

use std::sync::atomic::Ordering;
use std::time::Instant;

use seamline_communicator::Ranks;
use seamline_model::{History, Model, Run, Solution, Stop};
use seamline_pde_zoo::Problem;

pub(crate) use self::checkpoints::CheckpointWriter;
pub(crate) use self::ranks::{check_alike, check_ranks, solve_on_leader};
use self::recorder::Recorder;
use crate::checkpoint::{Checkpoint, Pace};
use crate::error::Error;
use crate::machine::Machine;
use crate::method::Method;
use crate::options::{Observer, Options, Progress};
use crate::step::{Event, Measurement, Time};

/// A solve that is under way. [`step`](Self::step) it as far as you like, look at its [`model`](Self::model), and go on.
///
/// A solve that is stepped to its end gives the same bits as [`solve`](crate::solve). Its clock runs from
/// [`new`](Self::new), between steps too.
pub struct Solver<'a> {
    problem: &'a Problem,
    options: Options,
    ranks: Ranks,
    method: Method<'a>,
    clock: Clock,
    recorder: Recorder<'a>,
    /// The steps so far, in all phases.
    steps: usize,
    pace: Pace,
    /// The loss at the latest step.
    loss: f64,
    /// `None` without a run folder, and on every rank but the leader.
    checkpoints: Option<CheckpointWriter<'a>>,
    /// Whether a time limit or an interruption ended the run, so that it can be resumed.
    has_halted: bool,
}

/// The time that this process has spent on a run, added to that of any process before it.
struct Clock {
    started: Instant,
    seconds_before: f64,
}

impl Clock {
    fn starting_at(seconds_before: f64) -> Self {
        Self { started: Instant::now(), seconds_before }
    }

    fn seconds(&self) -> f64 {
        self.seconds_before + self.started.elapsed().as_secs_f64()
    }

    /// A test, for any thread, of whether the clock has passed a limit or the observer's flag is set.
    fn halting(&self, limit: Option<f64>, observer: &dyn Observer) -> impl Fn() -> bool + Sync {
        let flag = observer.interruption_flag();
        move || {
            flag.is_some_and(|flag| flag.load(Ordering::Relaxed)) || limit.is_some_and(|limit| self.seconds() >= limit)
        }
    }
}

/// What all ranks agree on before each piece of work.
struct Signals {
    time: Time,
    is_interrupted: bool,
    is_checkpoint_due: bool,
}

impl<'a> Solver<'a> {
    /// Sets up a solve, and takes no step yet.
    pub fn new(problem: &'a Problem, options: &Options) -> Result<Self, Error> {
        Self::start(problem, None, options, &Ranks::default())
    }

    /// The same as [`new`](Self::new), but it starts from the fields and unknowns of an earlier run.
    pub fn starting_from(problem: &'a Problem, earlier: &Run, options: &Options) -> Result<Self, Error> {
        Self::start(problem, Some(earlier), options, &Ranks::default())
    }

    /// A solve on several ranks. With `from`, it starts from what that run found.
    pub(crate) fn start(
        problem: &'a Problem,
        from: Option<&Run>,
        options: &Options,
        ranks: &Ranks,
    ) -> Result<Self, Error> {
        let method = |machine| Method::new(problem, from, options, machine);
        Self::set_up(problem, options, ranks, 0.0, History::default(), method)
    }

    /// A solve that goes on from a checkpoint.
    pub(crate) fn restore(
        problem: &'a Problem,
        checkpoint: Checkpoint,
        options: &Options,
        ranks: &Ranks,
    ) -> Result<Self, Error> {
        let Checkpoint { seconds, steps, pace, history, method, .. } = checkpoint;
        let history = History::from_csv(history.as_bytes()).map_err(|cause| Error::Checkpoint(cause.to_string()))?;
        let time = Time { seconds, limit: options.time_limit.map(|limit| limit.as_secs_f64()) };
        let method = |machine| Method::restore(problem, method, options, machine, time);
        Ok(Self { steps, pace, ..Self::set_up(problem, options, ranks, seconds, history, method)? })
    }

    fn set_up(
        problem: &'a Problem,
        options: &Options,
        ranks: &Ranks,
        seconds_before: f64,
        history: History,
        method: impl FnOnce(Machine) -> Result<Method<'a>, Error>,
    ) -> Result<Self, Error> {
        if let Some(tolerance) = options.tolerance.filter(|tolerance| !(*tolerance > 0.0 && *tolerance < 1.0)) {
            return Err(Error::Tolerance(tolerance));
        }
        check_ranks(problem, options, ranks)?;
        let clock = Clock::starting_at(seconds_before);
        let method = method(Machine::new(options.backend, ranks))?;
        // Preparing a reference is no part of solving, so the clock does not count it.
        let seconds = clock.seconds();
        let recorder = Recorder::new(problem, history)?;
        Ok(Self {
            problem,
            options: *options,
            ranks: ranks.clone(),
            method,
            clock: Clock::starting_at(seconds),
            recorder,
            steps: 0,
            pace: Pace::default(),
            loss: f64::NAN,
            checkpoints: None,
            has_halted: false,
        })
    }

    pub(crate) fn with_checkpoints(self, checkpoints: Option<CheckpointWriter<'a>>) -> Self {
        Self { checkpoints, ..self }
    }

    /// Takes one step and gives `None`, or else says why the solve has ended.
    pub fn step(&mut self) -> Result<Option<Stop>, Error> {
        self.step_observed(&mut ())
    }

    /// Where the solve stands.
    pub fn progress(&self) -> Progress<'_> {
        Progress {
            phase: &self.pace.phase,
            step: self.steps,
            steps: self.method.planned_steps(),
            done: self.method.fraction_done(),
            loss: self.loss,
            history: &self.recorder.history,
        }
    }

    /// A copy of the model as it stands. It has not been judged, and means nothing at times that the solve has yet to
    /// reach. Where the solver tries several models, this is the best so far.
    pub fn model(&self) -> Model {
        self.method.model()
    }

    /// Takes all the steps that are left, and judges the model.
    pub fn run(self, observer: &mut dyn Observer) -> Result<Solution, Error> {
        self.run_to_end(observer).map(|(solution, _)| solution)
    }

    /// Judges the model as it stands. A solve that had steps left ends as [`Stop::Interrupted`].
    pub fn finish(mut self) -> Result<Solution, Error> {
        if self.method.stop().is_none() {
            self.halt(Stop::Interrupted)?;
        }
        self.solution(&())
    }

    /// The same as [`run`](Self::run), and also says whether the run was halted, so that its checkpoint must stay.
    pub(crate) fn run_to_end(mut self, observer: &mut dyn Observer) -> Result<(Solution, bool), Error> {
        let mut steps_and_verdict = || {
            while self.step_observed(observer)?.is_none() {}
            self.solution(observer)
        };
        let solution = steps_and_verdict();
        if let (Err(_), Some(checkpoints)) = (&solution, &self.checkpoints) {
            checkpoints.discard_if_unstarted();
        }
        Ok((solution?, self.has_halted))
    }

    /// Lets the method work until it has taken a step or stopped.
    fn step_observed(&mut self, observer: &mut dyn Observer) -> Result<Option<Stop>, Error> {
        while self.method.stop().is_none() {
            let Signals { time, is_interrupted, is_checkpoint_due } = self.signals(observer);
            if is_interrupted || time.limit.is_some_and(|limit| time.seconds >= limit) {
                self.write_checkpoint(CheckpointWriter::write)?;
                self.halt(if is_interrupted { Stop::Interrupted } else { Stop::TimeLimit })?;
                break;
            }
            if is_checkpoint_due {
                self.write_checkpoint(CheckpointWriter::write_if_affordable)?;
            }
            let began = Instant::now();
            let event = self.method.step(time, &self.clock.halting(time.limit, observer))?;
            match event {
                Event::Stepped { phase, loss, measurement } => {
                    self.count_step(phase, loss, began.elapsed().as_secs_f64());
                    self.record(measurement.map(|measurement| *measurement))?;
                    observer.progress(self.progress());
                    return Ok(None);
                }
                Event::Measured(measurement) => self.record(Some(*measurement))?,
                Event::Prepared => {}
            }
        }
        Ok(self.method.stop())
    }

    /// The leader's clock and schedule, and whether any rank was interrupted, by one sum over the ranks.
    fn signals(&self, observer: &dyn Observer) -> Signals {
        let own_seconds = if self.ranks.is_leader() { self.clock.seconds() } else { 0.0 };
        let is_due = self.checkpoints.as_ref().is_some_and(|checkpoints| checkpoints.is_due(self.saved_steps()));
        let is_interrupted = observer.is_interrupted() || self.clock.halting(None, observer)();
        let [seconds, interrupted, due] = self.ranks.totals([own_seconds, is_interrupted.into(), is_due.into()]);
        Signals {
            time: Time { seconds, limit: self.options.time_limit.map(|limit| limit.as_secs_f64()) },
            is_interrupted: interrupted > 0.0,
            is_checkpoint_due: due > 0.0,
        }
    }

    fn count_step(&mut self, phase: &str, loss: f64, seconds: f64) {
        if self.pace.phase != phase {
            self.pace = Pace { phase: phase.to_owned(), ..Pace::default() };
        }
        self.pace.steps += 1;
        self.pace.seconds += seconds;
        self.steps += 1;
        self.loss = loss;
    }

    /// The steps that a run resumed from the method's state would have behind it.
    fn saved_steps(&self) -> usize {
        self.steps - self.method.unsaved_steps()
    }

    /// Collects the method's state from all ranks, and hands it to the leader's writer. Collective.
    fn write_checkpoint(
        &mut self,
        write: fn(&mut CheckpointWriter<'a>, &Problem, Checkpoint) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if self.ranks.is_alone() && self.checkpoints.is_none() {
            return Ok(());
        }
        let steps = self.saved_steps();
        let method = self.method.state();
        let Some(checkpoints) = &mut self.checkpoints else { return Ok(()) };
        let checkpoint = Checkpoint {
            problem: self.problem.text.clone(),
            seed: self.options.seed,
            time_limit: self.options.time_limit.map(|limit| limit.as_secs_f64()),
            tolerance: self.options.tolerance,
            seconds: self.clock.seconds(),
            steps,
            pace: self.pace.clone(),
            history: self.recorder.history.to_csv(self.problem),
            method,
        };
        write(checkpoints, self.problem, checkpoint)
    }

    fn halt(&mut self, reason: Stop) -> Result<(), Error> {
        self.has_halted = true;
        let measurement = self.method.halt(reason)?;
        self.record(measurement)
    }

    fn record(&mut self, measurement: Option<Measurement>) -> Result<(), Error> {
        let Some(measurement) = measurement else { return Ok(()) };
        self.recorder.record(measurement, self.steps, self.clock.seconds(), &self.ranks)
    }
}
