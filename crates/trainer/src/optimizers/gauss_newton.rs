//! Gauss-Newton with Levenberg-Marquardt damping, on all networks at once.

use seamline_engine::LeastSquares;
use seamline_model::{Networks, Stop};
use seamline_quasi_newton::State;
use seamline_quasi_newton::least_squares::{
    Algebra, Cholesky, ConjugateGradients, Effort, LevenbergMarquardt, Options, StopReason, Structure,
};

use super::Stepper;
use crate::discretisation::Discretisation;
use crate::error::Error;
use crate::loss::Loss;
use crate::machine::LinearSolver;
use crate::share::Share;

pub(crate) struct GaussNewton {
    residuals: Box<LeastSquares>,
    solver: LevenbergMarquardt<dyn Algebra<LeastSquares> + Send>,
    share: Share,
    /// The parameters of the networks that this rank holds.
    parameters: Vec<f64>,
}

impl GaussNewton {
    /// An optimizer about to step from `model`. Any `damping` is the one with which an earlier optimizer ended.
    pub(crate) fn new(
        discretisation: &Discretisation,
        loss: &Loss,
        model: &Networks,
        damping: Option<f64>,
    ) -> Result<Self, Error> {
        let residuals = discretisation
            .machine
            .backend
            .least_squares(&loss.objective)
            .map_err(|e| loss.explain(discretisation.problem(), e))?;
        let options = damping.map_or_else(Options::default, |damping| Options { damping, ..Options::default() });
        let structure = residuals.structure();
        let share = loss.share.clone();
        let algebra = algebra(discretisation, loss, structure)?;
        let solver = LevenbergMarquardt::with_algebra(structure, options, algebra)?.among(&share.partition)?;
        Ok(Self { residuals, solver, parameters: share.held(&model.parameters), share })
    }

    pub(crate) fn damping(&self) -> f64 {
        self.solver.damping()
    }
}

/// How the normal equations are solved: on a device, by a Cholesky factor or by conjugate gradients.
fn algebra(
    discretisation: &Discretisation,
    loss: &Loss,
    structure: &Structure,
) -> Result<Box<dyn Algebra<LeastSquares> + Send>, Error> {
    // The choice between factorising and iterating is the same on every engine, and so is the work counted.
    let may_factorise = discretisation.machine.linear_solver == LinearSolver::Cheapest && loss.share.is_whole();
    if may_factorise && !ConjugateGradients::is_cheaper(structure) {
        if let Some(on_device) = discretisation.machine.backend.algebra(&loss.objective)? {
            return Ok(on_device);
        }
        return Ok(Box::new(Cholesky::new(structure)?));
    }
    let iterative = ConjugateGradients::among(structure, &loss.share.partition)?;
    Ok(Box::new(if discretisation.machine.linear_solver == LinearSolver::OneLevel {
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

    /// The solver's arrays are left out: they differ from rank to rank, and the next step finds them again from the parameters.
    fn state(&self) -> State<'_> {
        State { arrays: Default::default(), ..self.solver.state() }
    }

    fn restore(&mut self, parameters: &[f64], state: &State) -> Result<(), Error> {
        self.parameters = self.share.held(parameters);
        let mut state = State { arrays: self.solver.state().into_owned().arrays, ..state.clone() };
        // A loss that is not a number makes the solver evaluate the residuals afresh.
        state.scalars.insert("loss".to_owned(), f64::NAN.to_bits());
        Ok(self.solver.restore(&state)?)
    }

    fn operations(&self) -> Option<f64> {
        Some(self.share.total(self.solver.operations() as f64))
    }

    fn effort(&self) -> Option<Effort> {
        self.solver.algebra().effort()
    }
}
