//! Lines and planes in space.

use crate::{Bounds, Point};

/// The sine of the angle below which two directions differ only by rounding.
pub(crate) const PARALLEL: f64 = 1e-12;

#[derive(Clone, Copy)]
pub(crate) struct Line {
    pub origin: Point,
    /// A unit vector.
    pub direction: Point,
}

#[derive(Clone, Copy)]
pub(crate) struct Plane {
    pub origin: Point,
    /// A unit vector.
    pub normal: Point,
}

impl Line {
    pub(crate) fn through([start, end]: [Point; 2]) -> Self {
        Self { origin: start, direction: (end - start).normalize() }
    }

    pub(crate) fn at(&self, position: f64) -> Point {
        self.origin + position * self.direction
    }

    /// The position of the point's projection.
    pub(crate) fn along(&self, point: &Point) -> f64 {
        self.direction.dot(&(point - self.origin))
    }

    /// Whether the stretch between two positions meets a box.
    pub(crate) fn meets(&self, [mut start, mut end]: [f64; 2], bounds: &Bounds) -> bool {
        (0..3).all(|axis| {
            let [lower, upper] = bounds.interval(axis).map(|side| side - self.origin[axis]);
            if self.direction[axis] == 0.0 {
                return lower <= 0.0 && 0.0 <= upper;
            }
            let (a, b) = (lower / self.direction[axis], upper / self.direction[axis]);
            (start, end) = (start.max(a.min(b)), end.min(a.max(b)));
            start <= end
        })
    }
}

impl Plane {
    /// The signed distance.
    pub(crate) fn across(&self, point: &Point) -> f64 {
        self.normal.dot(&(point - self.origin))
    }

    /// The position at which a line crosses, unless it is parallel.
    pub(crate) fn crossing(&self, line: &Line) -> Option<f64> {
        let slope = self.normal.dot(&line.direction);
        (slope.abs() > PARALLEL).then(|| -self.across(&line.origin) / slope)
    }
}
