//! Gauss-Newton with Levenberg-Marquardt damping, on all networks at once.

use seamline_engine::LeastSquares;
use seamline_quasi_newton::State;
use seamline_quasi_newton::least_squares::{
    Algebra, Cholesky, ConjugateGradients, Effort, LevenbergMarquardt, Options, StopReason, Structure,
};

use super::{Stepper, Stop};
use crate::loss::Loss;
use crate::share::Share;
use crate::trainer::Trainer;
use crate::{Error, LinearSolver, Model};

pub(crate) struct GaussNewton {
    residuals: Box<LeastSquares>,
    solver: LevenbergMarquardt<dyn Algebra<LeastSquares> + Send>,
    share: Share,
    /// Those of the networks that this rank holds.
    parameters: Vec<f64>,
}

impl GaussNewton {
    /// `damping` carries on from an earlier solver.
    pub(crate) fn new(trainer: &Trainer, loss: &Loss, model: &Model, damping: Option<f64>) -> Result<Self, Error> {
        let residuals =
            trainer.options.backend.least_squares(&loss.objective).map_err(|e| loss.explain(trainer.problem, e))?;
        let options = damping.map_or_else(Options::default, |damping| Options { damping, ..Options::default() });
        let (structure, share) = (residuals.structure(), loss.share.clone());
        let algebra = algebra(trainer, loss, structure)?;
        let solver = LevenbergMarquardt::with_algebra(structure, options, algebra)?.among(&share.partition)?;
        Ok(Self { residuals, solver, parameters: share.held(&model.parameters), share })
    }

    /// Replaces each right side `b` by the solution of `JᵀJ x = b`, and says whether there is one.
    pub(crate) fn solve_normal(&mut self, right_sides: &mut [Vec<f64>]) -> Result<bool, Error> {
        let mut held = Vec::from_iter(right_sides.iter().map(|side| self.share.held(side)));
        let is_solved = self.solver.solve_normal(&self.parameters, self.residuals.as_mut(), &mut held)?.is_ok();
        right_sides.iter_mut().zip(held).for_each(|(side, held)| *side = self.share.whole(&held));
        Ok(is_solved)
    }

    pub(crate) fn damping(&self) -> f64 {
        self.solver.damping()
    }
}

fn algebra(
    trainer: &Trainer,
    loss: &Loss,
    structure: &Structure,
) -> Result<Box<dyn Algebra<LeastSquares> + Send>, Error> {
    if trainer.linear_solver == LinearSolver::Cheapest && trainer.ranks.is_alone() {
        if let Some(on_device) = trainer.options.backend.algebra(&loss.objective)? {
            return Ok(on_device);
        }
        if !ConjugateGradients::is_cheaper(structure) {
            return Ok(Box::new(Cholesky::new(structure)?));
        }
    }
    let iterative = ConjugateGradients::among(structure, &loss.share.partition)?;
    Ok(Box::new(if trainer.linear_solver == LinearSolver::OneLevel {
        iterative.without_coarse_level()
    } else {
        iterative
    }))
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
        self.share.whole(&self.parameters)
    }

    /// Its arrays are left out: they differ from rank to rank, and the next step finds them again from the parameters.
    fn state(&self) -> State<'_> {
        State { arrays: Default::default(), ..self.solver.state() }
    }

    fn restore(&mut self, parameters: &[f64], state: &State) -> Result<(), Error> {
        self.parameters = self.share.held(parameters);
        let mut state = State { arrays: self.solver.state().into_owned().arrays, ..state.clone() };
        state.scalars.insert("loss".to_owned(), f64::NAN.to_bits());
        Ok(self.solver.restore(&state)?)
    }

    fn operations(&self) -> Option<f64> {
        Some(self.share.ranks().total(self.solver.operations() as f64))
    }

    fn effort(&self) -> Option<Effort> {
        self.solver.algebra().effort()
    }
}
