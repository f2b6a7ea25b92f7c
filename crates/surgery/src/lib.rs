#![doc = include_str!("../README.md")]

mod conflict;
mod error;
mod gram;
mod kernels;
mod method;
mod momentum;
#[cfg(feature = "rayon")]
mod parallel;
mod rules;
mod surgeon;
#[cfg(feature = "tch")]
mod torch;

pub use conflict::Conflict;
pub use error::Error;
pub use gram::Gram;
pub use kernels::Scalar;
pub use method::Method;
pub use momentum::Momentum;
pub use rules::Rule;
pub use surgeon::{MAX_ROWS, Surgeon};
