//! Gauss-Newton with Levenberg-Marquardt damping, on all networks at once.

use seamline_engine::LeastSquares;
use seamline_quasi_newton::State;
use seamline_quasi_newton::least_squares::{Algebra, Cholesky, LevenbergMarquardt, Options, StopReason};

use super::{Stepper, Stop};
use crate::loss::Loss;
use crate::trainer::Trainer;
use crate::{Error, Model};

pub(crate) struct GaussNewton {
    residuals: Box<LeastSquares>,
    solver: LevenbergMarquardt<dyn Algebra<LeastSquares> + Send>,
    parameters: Vec<f64>,
}

impl GaussNewton {
    /// `damping` carries on from an earlier solver.
    pub(crate) fn new(trainer: &Trainer, loss: &Loss, model: &Model, damping: Option<f64>) -> Result<Self, Error> {
        let residuals =
            trainer.options.backend.least_squares(&loss.objective).map_err(|e| loss.explain(trainer.problem, e))?;
        let options = damping.map_or_else(Options::default, |damping| Options { damping, ..Options::default() });
        let algebra = match trainer.options.backend.algebra(&loss.objective)? {
            Some(on_device) => on_device,
            None => Box::new(Cholesky::new(residuals.structure())?),
        };
        let solver = LevenbergMarquardt::with_algebra(residuals.structure(), options, algebra)?;
        Ok(Self { residuals, solver, parameters: model.parameters.clone() })
    }

    /// Replaces each right side `b` by the solution of `JᵀJ x = b`, and says whether there is one.
    pub(crate) fn solve_normal(&mut self, right_sides: &mut [Vec<f64>]) -> Result<bool, Error> {
        Ok(self.solver.solve_normal(&self.parameters, self.residuals.as_mut(), right_sides)?.is_ok())
    }

    pub(crate) fn damping(&self) -> f64 {
        self.solver.damping()
    }
}

impl Stepper for GaussNewton {
    fn name(&self) -> &'static str {
        "gauss-newton"
    }

    fn step(&mut self) -> Result<Option<Stop>, Error> {
        Ok(self.solver.step(&mut self.parameters, self.residuals.as_mut())?.map(|reason| match reason {
            StopReason::ZeroLoss => Stop::Converged,
            StopReason::NonFinite => Stop::NotFinite,
            _ => Stop::Stalled,
        }))
    }

    fn loss(&self) -> f64 {
        self.solver.loss()
    }

    fn parameters(&self) -> Vec<f64> {
        self.parameters.clone()
    }

    fn state(&self) -> State<'_> {
        self.solver.state()
    }

    fn restore(&mut self, parameters: &[f64], state: &State) -> Result<(), Error> {
        self.parameters = parameters.to_vec();
        Ok(self.solver.restore(state)?)
    }

    fn operations(&self) -> Option<f64> {
        Some(self.solver.operations() as f64)
    }
}
