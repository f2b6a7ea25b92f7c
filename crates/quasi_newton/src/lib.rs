//! Optimizers over slices: Adam, the self-scaled Broyden family, L-BFGS.

mod adam;
mod error;
pub mod least_squares;

pub use adam::{Adam, Scalar};
pub use error::Error;
