//! Quasi-Newton methods: one driver and one line search, with an update rule that varies.

mod broyden;
mod dense;
mod driver;
mod history;
mod inverse_hessian;
mod lbfgs;
mod line_search;
mod options;
mod triangle;
mod vector;

use std::convert::Infallible;

pub use driver::Minimizer;
pub use options::{Method, Options, StopReason};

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
    let mut minimizer = Minimizer::new(method, x.len(), options)?;
    loop {
        if let Ok(Some(reason)) = minimizer.step(x, |x, gradient| Ok::<_, Infallible>(objective(x, gradient))) {
            let (iterations, evaluations) = (minimizer.iterations(), minimizer.evaluations());
            return Ok(Report { reason, loss: minimizer.loss(), iterations, evaluations });
        }
    }
}
