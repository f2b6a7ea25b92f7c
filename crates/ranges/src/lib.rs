#![doc = include_str!("../README.md")]

mod family;
mod fields;
mod frontier;
mod grid;
mod morph;
mod outline;

pub use family::{Accuracy, Family, Member, OutputError};
pub use fields::Wanted;
pub use frontier::Frontier;
pub use grid::{Degrees, Grid, MAX_DEGREE};
pub use morph::Morph;
pub use outline::{Landmarks, Outline};
