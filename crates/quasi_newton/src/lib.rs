#![doc = include_str!("../README.md")]

mod adam;
mod error;
pub mod least_squares;
mod memory;
mod minimizer;
mod state;

pub use adam::{Adam, Scalar};
pub use error::Error;
pub use minimizer::{Method, Minimizer, Options, Report, StopReason, minimize};
pub use state::State;
