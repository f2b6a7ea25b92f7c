#![doc = include_str!("../README.md")]

mod error;
mod gram;
mod kernels;
mod method;
mod rules;
mod surgeon;

pub use error::Error;
pub use gram::Gram;
pub use kernels::Scalar;
pub use method::Method;
pub use rules::Rule;
pub use surgeon::{MAX_ROWS, Surgeon};
