//! Training by the phases that a problem names, each one optimizer on fixed points.

mod adam;
mod gauss_newton;
mod quasi_newton;

use std::fmt;
use std::time::Instant;

pub(crate) use gauss_newton::GaussNewton;
use seamline_pde_zoo::{Optimizer, Phase, Precision};
use seamline_surgery::Method;
use serde::{Deserialize, Serialize};

use crate::loss::Loss;
use crate::trainer::Trainer;
use crate::{Error, Model, Timing, configured};

/// About how many records a phase leaves in the history.
const RECORDS: usize = 200;

/// Why training ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stop {
    /// The phase took all its steps.
    Steps,
    /// The time limit passed.
    TimeLimit,
    /// The loss, or its gradient, is as small as the solver aims for.
    Converged,
    /// More work no longer lowered the loss by enough to be worth it.
    Stalled,
    /// The default solver did all the work that it allows itself without a time limit.
    Budget,
    /// A loss or a gradient became infinite or not a number.
    NotFinite,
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
    // A later phase that cannot run, for want of memory, is refused before the earlier ones take their time.
    for phase in &phases[1..] {
        stepper(trainer, phase, &loss, &model)?;
    }
    trainer.planned_steps = Some(phases.iter().map(steps_of).fold(0, usize::saturating_add));
    let mut stop = Stop::Steps;
    for phase in phases {
        // A record costs about as much as a few steps of Adam.
        let interval = (steps_of(phase) / RECORDS).max(match phase.optimizer {
            Optimizer::Adam(_) => 100,
            _ => 5,
        });
        let mut stepper = stepper(trainer, phase, &loss, &model)?;
        stop = trainer.drive(stepper.as_mut(), &loss, &mut model, steps_of(phase), interval)?;
        if matches!(stop, Stop::TimeLimit | Stop::NotFinite) {
            break;
        }
    }
    Ok((model, stop))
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
