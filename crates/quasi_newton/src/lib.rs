#![doc = include_str!("../README.md")]
#![cfg_attr(docsrs, feature(doc_cfg))]

mod adam;
mod error;
pub mod least_squares;
pub mod memory;
mod minimizer;
mod state;

pub use adam::{Adam, Scalar};
pub use error::Error;
pub use minimizer::{Matrix, Method, Minimizer, Options, Report, StopReason, minimize};
#[cfg(feature = "tch")]
pub use minimizer::{VarStoreError, minimize_var_store};
pub use state::State;
