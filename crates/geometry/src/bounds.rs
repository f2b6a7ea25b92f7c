//! Axis-aligned boxes.

use crate::Point;

/// An axis-aligned box, which may be flat along some axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The corner with the least coordinates.
    pub lower: Point,
    /// The corner with the greatest coordinates.
    pub upper: Point,
    /// The number of axes in use.
    pub dimension: usize,
}

impl Bounds {
    /// The box with one `[lower, upper]` interval for each of at most three axes.
    pub fn from_intervals(intervals: &[[f64; 2]]) -> Self {
        let corner = |end: usize| Point::from_fn(|i, _| intervals.get(i).map_or(0.0, |x| x[end]));
        Self {
            lower: corner(0),
            upper: corner(1),
            dimension: intervals.len(),
        }
    }

    /// The middle of the box.
    pub fn center(&self) -> Point {
        (self.lower + self.upper) / 2.0
    }

    /// The width along an axis.
    pub fn extent(&self, axis: usize) -> f64 {
        self.upper[axis] - self.lower[axis]
    }

    /// The distance between opposite corners.
    pub fn diagonal(&self) -> f64 {
        (self.upper - self.lower).norm()
    }

    /// Whether the box has no width along an axis.
    pub fn is_flat(&self, axis: usize) -> bool {
        self.lower[axis] == self.upper[axis]
    }

    /// The coordinate at a fraction of the way along an axis: exact at 0 and 1, and never outside.
    pub fn interpolate(&self, axis: usize, fraction: f64) -> f64 {
        if fraction >= 1.0 {
            return self.upper[axis];
        }
        (self.lower[axis] + fraction * self.extent(axis)).min(self.upper[axis])
    }
}
