//! Training by the phases that a problem names, each one optimizer on fixed points.

mod adam;
mod gauss_newton;
mod quasi_newton;

use std::fmt;
use std::time::Instant;

pub(crate) use gauss_newton::GaussNewton;
use seamline_engine::Gradients;
use seamline_pde_zoo::{Optimizer, Phase, Precision};
use seamline_quasi_newton::State;
use seamline_surgery::Method;
use serde::{Deserialize, Serialize};

use crate::checkpoint::{PhasePlace, Place};
use crate::loss::Loss;
use crate::trainer::Trainer;
use crate::{Error, Model, Timing, configured};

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

/// An optimizer at work on one loss.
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
}

fn steps_of(phase: &Phase) -> usize {
    phase.steps.unwrap_or(match phase.optimizer {
        Optimizer::Adam(_) => 20_000,
        Optimizer::GaussNewton => 200,
        _ => 2_000,
    })
}

fn stepper(trainer: &Trainer, phase: &Phase, loss: &Loss, model: &Model) -> Result<Box<dyn Stepper>, Error> {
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

pub(crate) fn bench(trainer: &mut Trainer, index: Option<usize>, steps: Option<usize>) -> Result<Timing, Error> {
    let phases = trainer.problem.training.phases.as_deref();
    let count = phases.map_or(1, <[Phase]>::len);
    let index = index.unwrap_or(count - 1);
    let (phase, (model, loss)) = match phases {
        _ if index >= count => return Err(Error::NoSuchPhase { asked: index, phases: count }),
        Some(phases) => (phases[index], configured::start(trainer)?),
        None => (Phase { steps: None, optimizer: Optimizer::GaussNewton }, crate::auto::first_round(trainer)?),
    };
    let mut stepper = stepper(trainer, &phase, &loss, &model)?;
    let (mut taken, mut paces) = (0, Vec::new());
    // The first stretch warms the caches and is not counted.
    let mut stretch = |steps: Option<usize>| {
        let (began, mut done) = (Instant::now(), 0);
        while steps.map_or(began.elapsed().as_secs_f64() < 0.2, |steps| done < steps) && stepper.step()?.is_none() {
            done += 1;
        }
        taken += done;
        Ok::<_, Error>((done, 1e3 * began.elapsed().as_secs_f64() / done.max(1) as f64))
    };
    let warm_up = stretch(steps.map(|steps| steps.div_ceil(10)))?;
    for index in 0..10 {
        let (done, pace) = stretch(steps.map(|steps| steps / 10 + usize::from(index < steps % 10)))?;
        paces.extend((done > 0).then_some(pace));
    }
    paces.sort_by(f64::total_cmp);
    Ok(Timing {
        ms_per_step: paces.get(paces.len() / 2).copied().unwrap_or(warm_up.1),
        parameters: model.parameters.len(),
        steps: taken - warm_up.0,
        gflop_per_step: stepper.operations().map(|operations| operations / 1e9 / taken.max(1) as f64),
    })
}
