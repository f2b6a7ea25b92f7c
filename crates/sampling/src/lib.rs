//! Scattered points and tensor grids on shapes.

mod cloud;
mod grid;

pub use cloud::Cloud;
pub use grid::Grid;
