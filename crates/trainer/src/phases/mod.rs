//! Training by the phases that a problem names, each one optimizer on fixed points.

mod adam;
mod gauss_newton;
mod quasi_newton;

use std::fmt;

pub(crate) use gauss_newton::GaussNewton;
use seamline_engine::Gradients;
use seamline_pde_zoo::{Optimizer, Phase, Precision};
use seamline_quasi_newton::State;
use seamline_quasi_newton::least_squares::Effort;
use seamline_surgery::Method;
use serde::{Deserialize, Serialize};

use crate::checkpoint::{PhasePlace, Place};
use crate::loss::Loss;
use crate::trainer::Trainer;
use crate::{Error, Model, configured};

/// About how many records a phase leaves in the history.
const RECORDS: usize = 200;

/// Why training ended, from the best way to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stop {
    /// The loss, or its gradient, is as small as the solver aims for.
    Converged,
    /// The phase took all its steps.
    Steps,
    /// More work no longer lowered the loss by enough to be worth it.
    Stalled,
    /// The default solver did all the work that it allows itself without a time limit.
    Budget,
    /// The time limit passed.
    TimeLimit,
    /// A loss or a gradient became infinite or not a number.
    NotFinite,
    /// The observer asked for it.
    Interrupted,
}

impl fmt::Display for Stop {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Steps => "all steps were taken",
            Self::TimeLimit => "the time limit passed",
            Self::Converged => "the loss is small enough",
            Self::Stalled => "the loss stopped falling",
            Self::Budget => "the default budget was spent; a time limit would replace it",
            Self::NotFinite => "the loss stopped being finite",
            Self::Interrupted => "it was interrupted",
        })
    }
}

/// An optimizer at work on one loss. All ranks must make the same calls, and get the same answers, except that only
/// the leader gets the whole state.
pub(crate) trait Stepper {
    fn name(&self) -> &'static str;

    /// Takes a step, or says why there is none to take.
    fn step(&mut self) -> Result<Option<Stop>, Error>;

    /// The sum of the terms, as the last step saw it.
    fn loss(&self) -> f64;

    fn parameters(&self) -> Vec<f64>;

    /// All else that it carries from one step to the next.
    fn state(&self) -> State<'_>;

    /// Goes on from the parameters and the state of one that was made in the same way.
    fn restore(&mut self, parameters: &[f64], state: &State) -> Result<(), Error>;

    /// How it combines the gradients of the terms.
    fn surgery(&self) -> Method {
        Method::Sum
    }

    /// The operations in the matrix products of all its steps, where they are counted.
    fn operations(&self) -> Option<f64>;

    /// The work of its linear solves, where they iterate.
    fn effort(&self) -> Option<Effort> {
        None
    }
}

fn steps_of(phase: &Phase) -> usize {
    phase.steps.unwrap_or(match phase.optimizer {
        Optimizer::Adam(_) => 20_000,
        Optimizer::GaussNewton => 200,
        _ => 2_000,
    })
}

pub(crate) fn stepper(trainer: &Trainer, phase: &Phase, loss: &Loss, model: &Model) -> Result<Box<dyn Stepper>, Error> {
    Ok(match phase.optimizer {
        Optimizer::Adam(settings) if settings.precision == Some(Precision::F64) => {
            Box::new(adam::Adam::<f64>::new(trainer, &settings, steps_of(phase), loss, model)?)
        }
        Optimizer::Adam(settings) => {
            Box::new(adam::Adam::<f32>::new(trainer, &settings, steps_of(phase), loss, model)?)
        }
        Optimizer::GaussNewton => Box::new(GaussNewton::new(trainer, loss, model, None)?),
        optimizer => Box::new(quasi_newton::QuasiNewton::new(trainer, optimizer, loss, model)?),
    })
}

pub(crate) fn train(trainer: &mut Trainer, phases: &[Phase]) -> Result<(Model, Stop), Error> {
    let (mut model, loss) = configured::start(trainer)?;
    let mut resumed = if let Some(Place::Phase(place)) = trainer.resumed_place() { Some(place) } else { None };
    if trainer.steps == 0 {
        // A later phase that cannot run, for want of memory, is refused before the earlier ones take their time.
        phases[1..].iter().try_for_each(|phase| stepper(trainer, phase, &loss, &model).map(drop))?;
    }
    let slabs = trainer.problem.time.as_ref().and_then(|time| time.slabs).unwrap_or(1);
    trainer.planned_steps = Some(phases.iter().map(steps_of).fold(0, usize::saturating_add).saturating_mul(slabs));
    let mut stop = Stop::Steps;
    for (index, phase) in phases.iter().enumerate().skip(resumed.as_ref().map_or(0, |place| place.phase)) {
        let (mut stepper, mut done) = (stepper(trainer, phase, &loss, &model)?, 0);
        if let Some(PhasePlace { steps, parameters, recorded, state, .. }) = resumed.take() {
            if [parameters.len(), recorded.len()] != [model.parameters.len(); 2] {
                return Err(Error::Checkpoint("its parameters are not those of the problem's networks".to_owned()));
            }
            stepper.restore(&parameters, &state)?;
            (model.parameters, done) = (recorded, steps);
        }
        stop = drive(trainer, stepper.as_mut(), (index, phase), done, &loss, &mut model)?;
        if stop >= Stop::TimeLimit {
            break;
        }
    }
    Ok((model, stop))
}

/// Takes a phase's steps after the first `done`, with records at intervals and after the last, and leaves the result in
/// `model`. If the loss stops being finite, that is the model of the last good record.
fn drive(
    trainer: &mut Trainer,
    stepper: &mut dyn Stepper,
    (index, phase): (usize, &Phase),
    mut done: usize,
    loss: &Loss,
    model: &mut Model,
) -> Result<Stop, Error> {
    // A record costs about as much as a few steps of Adam.
    let (steps, stride) = (steps_of(phase), if matches!(phase.optimizer, Optimizer::Adam(_)) { 100 } else { 5 });
    let (interval, mut monitor) = ((steps / RECORDS).max(stride), trainer.engine::<f64>(loss, Gradients::PerTerm)?);
    while done < steps {
        trainer.checkpoint_if_due(|| PhasePlace::of(index, done, stepper, model))?;
        let (before, next_record) = (trainer.steps, steps.min((done / interval + 1) * interval));
        let stop = trainer.advance(stepper, stride.min(next_record - done))?;
        done += trainer.steps - before;
        if matches!(stop, Some(Stop::TimeLimit | Stop::Interrupted)) {
            trainer.checkpoint_to_halt(PhasePlace::of(index, done, stepper, model))?;
        } else if stop.is_none() && done < next_record {
            continue;
        }
        let good = std::mem::replace(&mut model.parameters, stepper.parameters());
        if stop == Some(Stop::NotFinite) || !trainer.record(monitor.as_mut(), loss, model, stepper.surgery())? {
            trainer.fault = Some(crate::fault::trace(trainer.problem, loss, model));
            model.parameters = good;
            return Ok(Stop::NotFinite);
        }
        if let Some(stop) = stop {
            return Ok(stop);
        }
    }
    Ok(Stop::Steps)
}
