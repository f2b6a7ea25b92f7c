#![doc = include_str!("../README.md")]

mod cloud;
mod convex;
mod grid;
mod scatter;
mod sequence;

pub use cloud::Cloud;
pub use convex::Stratum;
pub use grid::Grid;
pub use scatter::{Error, MAX_POINTS, Spread, interior, surface, surfaces};
pub use sequence::Sequence;
