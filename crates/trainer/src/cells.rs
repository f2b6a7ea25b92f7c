//! The default method: adaptive cells, from `seamline-cells`. It runs in one process.

use std::borrow::Cow;

use seamline_cells::{Answer, Doubt, Judgement, Mode, Settings, Solver, State};
use seamline_model::{Model, Run, Stop};
use seamline_pde_zoo::Problem;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::machine::usable_memory;
use crate::options::Options;
use crate::step::{Event, IsHalted, Measurement};
use crate::verdict::with_subject;
use crate::warm;

/// What the history and the progress call this method.
const PHASE: &str = "cells";

/// A solve on cells, under way.
pub(crate) struct Refinement<'a> {
    problem: &'a Problem,
    settings: Settings,
    solver: Solver<'a>,
    stop: Option<Stop>,
}

/// Where a [`Refinement`] stands, as a checkpoint stores it.
#[derive(Serialize, Deserialize)]
pub(crate) struct RefinementState<'a>(Cow<'a, State>);

impl<'a> Refinement<'a> {
    /// With `from`, the first guesses are that run's fields and unknown constants.
    pub(crate) fn new(problem: &'a Problem, from: Option<&Run>, options: &Options) -> Result<Self, Error> {
        let settings = settings(problem, options);
        let solver = match from {
            None => Solver::new(problem, settings)?,
            Some(run) => {
                let starts = warm::starts(problem, run)?;
                let fields = warm::fields(problem, run)?;
                Solver::starting(problem, settings, Some(&fields), &starts)?
            }
        };
        Ok(Self { problem, settings, solver, stop: None })
    }

    /// A solve that goes on from a checkpoint.
    pub(crate) fn restore(problem: &'a Problem, state: RefinementState, options: &Options) -> Result<Self, Error> {
        let settings = settings(problem, options);
        Ok(Self { problem, settings, solver: Solver::resume(problem, settings, state.0.into_owned())?, stop: None })
    }

    pub(crate) fn state(&self) -> RefinementState<'_> {
        RefinementState(Cow::Borrowed(self.solver.state()))
    }

    /// Solves one level of refinement or one slab of time. If that is halted, the state stays as it was.
    pub(crate) fn step(&mut self, is_halted: IsHalted) -> Result<Event, Error> {
        let errors_before = self.errors().map(<[f64]>::to_vec);
        self.stop = match self.solver.step(is_halted) {
            None => None,
            Some(seamline_cells::Stop::Halted) => return Ok(Event::Prepared),
            Some(seamline_cells::Stop::Converged) => Some(Stop::Converged),
            Some(seamline_cells::Stop::Stalled) => Some(Stop::Stalled),
            Some(seamline_cells::Stop::Budget) => Some(Stop::Budget),
            Some(seamline_cells::Stop::Memory) => Some(Stop::Memory),
        };
        if self.stop == Some(Stop::Stalled) {
            self.refuse_if_never_finite()?;
        }
        let loss = self.errors().into_iter().flatten().copied().fold(f64::NAN, f64::max);
        let new_errors = self.errors().filter(|&errors| Some(errors) != errors_before.as_deref());
        let measurement = new_errors.map(|errors| Box::new(error_record(self.problem, PHASE, errors, self.model())));
        Ok(Event::Stepped { phase: PHASE, loss, measurement })
    }

    pub(crate) fn halt(&mut self, reason: Stop) {
        self.stop = Some(reason);
    }

    pub(crate) fn stop(&self) -> Option<Stop> {
        self.stop
    }

    /// The best solution so far, with its error.
    pub(crate) fn answer(&self) -> Answer {
        self.solver.answer()
    }

    /// The best modes so far, in an eigenvalue problem.
    pub(crate) fn modes(&self) -> &[Mode] {
        self.solver.modes()
    }

    pub(crate) fn model(&self) -> Model {
        let Answer { model, unknowns, .. } = self.answer();
        Model::Cells { cells: model, unknowns: unknowns.iter().map(|unknown| unknown.value).collect() }
    }

    /// The share that has been spent of the work which is allowed at the present error.
    pub(crate) fn fraction_done(&self) -> f64 {
        let Settings { good_enough, usual_work, most_work, .. } = self.settings;
        let is_good_enough = self.solver.best().is_some_and(|best| best.estimate.worst() <= good_enough);
        (self.solver.work() / if is_good_enough { usual_work } else { most_work }).min(1.0)
    }

    /// The work so far.
    pub(crate) fn work(&self) -> f64 {
        self.solver.work()
    }

    /// The largest error of the best solution so far. It is infinite if there is none, or a doubt.
    pub(crate) fn error(&self) -> f64 {
        self.solver.best().map_or(f64::INFINITY, |best| best.estimate.worst())
    }

    /// Whether the best solution so far has raised a doubt.
    pub(crate) fn has_doubts(&self) -> bool {
        self.solver.best().is_some_and(|best| !best.estimate.doubts.is_empty())
    }

    /// Measures the error of another model, with the best solution so far and at most this work.
    pub(crate) fn judge(&self, model: &Model, work: f64, is_halted: IsHalted) -> Judgement {
        with_subject(model, |subject| self.solver.judge(subject, work, is_halted))
    }

    /// The estimated error of each field in the best solution so far.
    fn errors(&self) -> Option<&[f64]> {
        self.solver.best()?.estimate.errors.as_deref()
    }

    /// A formula that was not finite before there was any solution is a fault of the problem.
    fn refuse_if_never_finite(&self) -> Result<(), Error> {
        let Answer { model, estimate, .. } = self.answer();
        let is_blank = model.coefficients.iter().all(|&coefficient| coefficient == 0.0);
        for doubt in estimate.doubts {
            if let (Doubt::NotFinite(what), true) = (doubt, is_blank) {
                return Err(Error::NeverFinite(what));
            }
        }
        Ok(())
    }
}

/// The record for the history of a whole model with these estimated errors.
pub(crate) fn error_record(problem: &Problem, phase: &'static str, errors: &[f64], model: Model) -> Measurement {
    Measurement {
        phase,
        terms: problem.fields.iter().map(|field| format!("error {field}")).collect(),
        losses: errors.to_vec(),
        conflicts: Vec::new(),
        model,
        span: problem.span(),
    }
}

/// What the cells aim at, and may spend without a time limit.
pub(crate) fn limits(problem: &Problem, options: &Options) -> Settings {
    let mut settings = Settings { memory: usable_memory(), ..Settings::default() };
    if let Some(tolerance) = options.tolerance_for(problem) {
        settings.tolerance = tolerance;
        settings.good_enough = tolerance;
    }
    settings
}

/// What the cells aim at and may spend. A time limit replaces the limits on work.
fn settings(problem: &Problem, options: &Options) -> Settings {
    let mut settings = limits(problem, options);
    if options.time_limit.is_some() {
        settings.usual_work = f64::INFINITY;
        settings.most_work = f64::INFINITY;
    }
    settings
}
