//! The Broyden family and L-BFGS, on the sum of all terms and all networks at once.

use std::borrow::Cow;

use seamline_engine::{Engine, Gradients};
use seamline_model::{Networks, Stop};
use seamline_pde_zoo::Optimizer;
use seamline_quasi_newton::{Method, Minimizer, Options, State, StopReason};

use super::Stepper;
use crate::discretisation::Discretisation;
use crate::error::Error;
use crate::loss::Loss;
use crate::machine::Machine;
use crate::share::Share;

/// The pairs that L-BFGS remembers.
const MEMORY: usize = 50;

pub(super) struct QuasiNewton {
    name: &'static str,
    engine: Box<dyn Engine<f64>>,
    minimizer: Minimizer,
    share: Share,
    /// The parameters of this rank's own networks.
    parameters: Vec<f64>,
}

impl QuasiNewton {
    pub(super) fn new(
        discretisation: &Discretisation,
        optimizer: Optimizer,
        loss: &Loss,
        model: &Networks,
    ) -> Result<Self, Error> {
        let (name, method) = match optimizer {
            Optimizer::SsBroyden => ("ssbroyden", Method::SsBroyden),
            Optimizer::SsBfgs => ("ssbfgs", Method::SsBfgs),
            Optimizer::Bfgs => ("bfgs", Method::Bfgs),
            _ => ("lbfgs", Method::Lbfgs { memory: MEMORY }),
        };
        // A loss has no natural scale, so no size of the gradient counts as small; the phase counts the steps.
        let options = Options { gradient_tolerance: 0.0, max_iterations: usize::MAX, ..Options::default() };
        let parameters = loss.share.own(&model.parameters);
        let count = parameters.len();
        let Machine { backend, ranks, .. } = &discretisation.machine;
        let minimizer = match method {
            Method::Lbfgs { .. } => Minimizer::among(ranks, method, count, options)?,
            _ if ranks.is_alone() => Minimizer::with_matrix(method, count, options, backend.matrix(count)?)?,
            _ => return Err(Error::DenseOnRanks(name)),
        };
        Ok(Self {
            name,
            engine: discretisation.engine(loss, Gradients::Total)?,
            minimizer,
            share: loss.share.clone(),
            parameters,
        })
    }
}

impl Stepper for QuasiNewton {
    fn name(&self) -> &'static str {
        self.name
    }

    fn step(&mut self) -> Result<Option<Stop>, Error> {
        let objective = |parameters: &[f64], gradient: &mut [f64]| {
            let evaluation = self.engine.evaluate(parameters)?;
            gradient.iter_mut().zip(evaluation.gradients.iter().flatten().flatten()).for_each(|(to, from)| *to = *from);
            Ok::<_, Error>(self.share.total(evaluation.losses.iter().sum()))
        };
        let reason = self.minimizer.step(&mut self.parameters, objective)?;
        self.minimizer.check_matrix()?;
        Ok(reason.map(|reason| match reason {
            StopReason::GradientTolerance => Stop::Converged,
            StopReason::NonFiniteStart => Stop::NotFinite,
            _ => Stop::Stalled,
        }))
    }

    fn loss(&self) -> f64 {
        self.minimizer.loss()
    }

    fn parameters(&self) -> Vec<f64> {
        self.share.whole(&self.parameters)
    }

    fn state(&self) -> State<'_> {
        let mut state = self.minimizer.state();
        if !self.share.is_whole() {
            Minimizer::recut(&mut state, self.parameters.len(), self.share.collector()).expect("the state is its own");
        }
        state
    }

    fn restore(&mut self, parameters: &[f64], state: &State) -> Result<(), Error> {
        self.parameters = self.share.own(parameters);
        let mut state = Cow::Borrowed(state);
        if !self.share.is_whole() {
            Minimizer::recut(state.to_mut(), parameters.len(), |whole| self.share.own(whole))?;
        }
        Ok(self.minimizer.restore(&state)?)
    }

    fn operations(&self) -> Option<f64> {
        self.engine.operations().map(|each| self.share.total(each) * self.minimizer.evaluations() as f64)
    }
}
