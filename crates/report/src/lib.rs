#![doc = include_str!("../README.md")]

mod document;
mod plane;
mod problem;

pub use document::{Document, SaveError};
pub use plane::Plane;
pub use problem::{draw_problem, points_panel};
