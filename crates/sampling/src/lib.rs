//! Scattered points and tensor grids on shapes.
