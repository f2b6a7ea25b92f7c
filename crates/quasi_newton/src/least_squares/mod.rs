//! Levenberg-Marquardt for sums of squares whose Jacobian is block-sparse.
//!
//! A step forms JᵀJ for the pairs of parameter groups that share a [`Block`], or JJᵀ when there are fewer residuals
//! than parameters, and factorises it by a tiled sparse Cholesky. The work runs on rayon's current pool and gives the
//! same bits on any number of threads. Another [`Algebra`] can take the place of that [`Cholesky`], as
//! [`ConjugateGradients`] does for many groups and for several ranks.
//!
//! ```
//! use seamline_quasi_newton::least_squares::{Block, LevenbergMarquardt, Options, Problem, Structure};
//!
//! struct Rosenbrock(Structure);
//!
//! impl Problem for Rosenbrock {
//!     type Error = std::convert::Infallible;
//!
//!     fn structure(&self) -> &Structure {
//!         &self.0
//!     }
//!
//!     fn residuals(&mut self, x: &[f64], out: &mut [f64]) -> Result<(), Self::Error> {
//!         out.copy_from_slice(&[10.0 * (x[1] - x[0] * x[0]), 1.0 - x[0]]);
//!         Ok(())
//!     }
//!
//!     fn jacobian(&mut self, x: &[f64], blocks: &mut [&mut [f64]]) -> Result<(), Self::Error> {
//!         blocks[0].copy_from_slice(&[-20.0 * x[0], -1.0, 10.0, 0.0]);
//!         Ok(())
//!     }
//! }
//!
//! let mut problem = Rosenbrock(Structure { groups: vec![2], blocks: vec![Block { rows: 2, groups: vec![0] }] });
//! let mut solver = LevenbergMarquardt::new(problem.structure(), Options::default())?;
//! let mut x = [-1.2, 1.0];
//! while solver.step(&mut x, &mut problem)?.is_none() {}
//! assert!((x[0] - 1.0).abs() < 1e-12 && (x[1] - 1.0).abs() < 1e-12);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod algebra;
mod checks;
mod cholesky;
mod damping;
mod iterative;
mod jacobian;
mod normal;
mod options;
mod problem;
mod scales;
mod solver;
mod tally;
mod tiled;
mod tiling;

pub use algebra::{Algebra, Space};
pub use cholesky::{Cholesky, Work};
pub use iterative::{ConjugateGradients, Effort};
pub use normal::NormalEquations;
pub use options::{Options, Scaling};
pub use problem::{Block, Problem, Structure};
pub use solver::{LevenbergMarquardt, StopReason};
