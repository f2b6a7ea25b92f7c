//! Levenberg-Marquardt for sums of squares whose Jacobian is block-sparse.

mod problem;

pub use problem::{Block, Problem, Structure};
