//! The optimizers, each at work on one loss with fixed points.

mod adam;
mod gauss_newton;
mod quasi_newton;

pub(crate) use gauss_newton::GaussNewton;
use seamline_model::{Networks, Stop};
use seamline_pde_zoo::{Optimizer, Phase, Precision};
use seamline_quasi_newton::State;
use seamline_quasi_newton::least_squares::Effort;
use seamline_surgery::{Method, Surgeon};

use crate::discretisation::Discretisation;
use crate::error::Error;
use crate::loss::Loss;

/// An optimizer at work on one loss. All ranks must make the same calls, and get the same answers, except that only
/// the leader gets the whole state.
pub(crate) trait Stepper {
    /// The optimizer's name in a problem file.
    fn name(&self) -> &'static str;

    /// Takes a step, or says why there is none to take.
    fn step(&mut self) -> Result<Option<Stop>, Error>;

    /// The sum of the terms, as the last step saw it.
    fn loss(&self) -> f64;

    /// All the model's parameters as they stand.
    fn parameters(&self) -> Vec<f64>;

    /// All else that the optimizer carries from one step to the next.
    fn state(&self) -> State<'_>;

    /// Goes on from the parameters and the state of one that was made in the same way.
    fn restore(&mut self, parameters: &[f64], state: &State) -> Result<(), Error>;

    /// A surgeon that combines the gradients of this rank's network numbered `own` as the optimizer would now, for
    /// measuring them. The terms have these `losses`.
    fn surgeon(&self, _own: usize, _losses: &[f64]) -> Result<Surgeon, Error> {
        Ok(Surgeon::with_fixed_order(Method::Sum))
    }

    /// The operations in the matrix products of all its steps, where they are counted.
    fn operations(&self) -> Option<f64>;

    /// The work of its linear solves, where they iterate.
    fn effort(&self) -> Option<Effort> {
        None
    }
}

/// The steps that a phase takes unless it stops early.
pub(crate) fn steps_of(phase: &Phase) -> usize {
    phase.steps.unwrap_or(match phase.optimizer {
        Optimizer::Adam(_) => 20_000,
        Optimizer::GaussNewton => 200,
        _ => 2_000,
    })
}

/// The optimizer of a phase, about to take its first step from `model`.
pub(crate) fn stepper(
    discretisation: &Discretisation,
    phase: &Phase,
    loss: &Loss,
    model: &Networks,
) -> Result<Box<dyn Stepper>, Error> {
    Ok(match phase.optimizer {
        Optimizer::Adam(settings) if settings.precision == Some(Precision::F64) => {
            Box::new(adam::Adam::<f64>::new(discretisation, &settings, steps_of(phase), loss, model)?)
        }
        Optimizer::Adam(settings) => {
            Box::new(adam::Adam::<f32>::new(discretisation, &settings, steps_of(phase), loss, model)?)
        }
        Optimizer::GaussNewton => Box::new(GaussNewton::new(discretisation, loss, model, None)?),
        optimizer => Box::new(quasi_newton::QuasiNewton::new(discretisation, optimizer, loss, model)?),
    })
}
