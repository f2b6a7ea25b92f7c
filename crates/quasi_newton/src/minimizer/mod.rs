//! Quasi-Newton methods: one driver and one line search, with an update rule that varies.

mod broyden;
mod dense;
mod driver;
mod history;
mod inverse_hessian;
mod lbfgs;
mod line_search;
mod options;
mod storage;
mod triangle;
#[cfg(feature = "tch")]
mod var_store;
mod vector;

pub use driver::Minimizer;
pub use options::{Method, Options, StopReason};
pub use storage::Matrix;
#[cfg(feature = "tch")]
pub use var_store::{VarStoreError, minimize_var_store};

use crate::Error;

/// How a call of [`minimize`] ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Report {
    /// Why it stopped.
    pub reason: StopReason,
    /// The value of the objective at the final point.
    pub loss: f64,
    /// The number of line searches.
    pub iterations: usize,
    /// The number of calls of the objective.
    pub evaluations: usize,
}

/// Steps a [`Minimizer`] from `x` until it stops. `objective(x, gradient)` fills the gradient and returns the value.
///
/// # Errors
/// Those of [`Minimizer::new`].
pub fn minimize(
    method: Method,
    x: &mut [f64],
    options: Options,
    mut objective: impl FnMut(&[f64], &mut [f64]) -> f64,
) -> Result<Report, Error> {
    let mut objective = |x: &[f64], gradient: &mut [f64]| Ok(objective(x, gradient));
    Minimizer::new(method, x.len(), options)?.finish(|minimizer| minimizer.step(x, &mut objective))
}

impl Minimizer {
    /// Repeats `step` until it gives a reason to stop.
    fn finish<E>(mut self, mut step: impl FnMut(&mut Self) -> Result<Option<StopReason>, E>) -> Result<Report, E> {
        loop {
            if let Some(reason) = step(&mut self)? {
                let (iterations, evaluations) = (self.iterations(), self.evaluations());
                return Ok(Report { reason, loss: self.loss(), iterations, evaluations });
            }
        }
    }
}
