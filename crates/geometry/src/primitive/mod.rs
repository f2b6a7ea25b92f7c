//! The solids that shapes are built from, and where a point lies relative to each.

mod polar;
mod polygon;
mod segment;

use std::sync::Arc;

pub(crate) use polar::Polar;
pub(crate) use polygon::Polygon;
pub(crate) use segment::Segment;

use crate::{Bounds, Point};

#[derive(Clone)]
pub(crate) enum Primitive {
    Cuboid(Bounds),
    Polygon(Arc<Polygon>),
    /// Includes discs.
    Polar(Arc<Polar>),
    /// Only in three dimensions.
    Ball(Ball),
}

#[derive(Clone, Copy)]
pub(crate) struct Ball {
    pub center: Point,
    pub radius: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Location {
    Inside,
    Outside,
    /// Within the tolerance of a face, which has this outward normal.
    On(Point),
}

impl Location {
    fn from_distance(distance: f64, tolerance: f64, normal: impl FnOnce() -> Point) -> Self {
        if distance < -tolerance {
            Self::Inside
        } else if distance <= tolerance {
            Self::On(normal())
        } else {
            Self::Outside
        }
    }
}

impl Primitive {
    pub(crate) fn bounds(&self) -> Bounds {
        match self {
            Self::Cuboid(bounds) => *bounds,
            Self::Polygon(polygon) => polygon.bounds,
            Self::Polar(polar) => polar.bounds,
            Self::Ball(ball) => ball.bounds(),
        }
    }

    pub(crate) fn locate(&self, point: &Point, tolerance: f64) -> Location {
        match self {
            Self::Cuboid(bounds) => {
                let beyond = (bounds.lower - point).sup(&(point - bounds.upper));
                let (axis, distance) = beyond.rows(0, bounds.dimension).argmax();
                Location::from_distance(distance, tolerance, || {
                    Point::ith(axis, (point[axis] - bounds.center()[axis]).signum())
                })
            }
            Self::Polygon(polygon) => polygon.locate(point, tolerance),
            Self::Polar(polar) => {
                Location::from_distance(polar.distance(point), tolerance, || polar.at(polar.angle_of(point)).1)
            }
            Self::Ball(ball) => {
                Location::from_distance(ball.distance(point), tolerance, || (point - ball.center).normalize())
            }
        }
    }
}

impl Ball {
    pub(crate) fn bounds(&self) -> Bounds {
        Bounds::around(self.center, self.radius, 3)
    }

    /// The distance from the sphere, negative inside.
    pub(crate) fn distance(&self, point: &Point) -> f64 {
        (point - self.center).norm() - self.radius
    }

    /// Half the chord of a line that passes `offset` from the centre. None if it at most grazes.
    pub(crate) fn half_chord(&self, offset: f64, tolerance: f64) -> Option<f64> {
        let depth = self.radius - offset.abs();
        (depth > tolerance).then(|| (depth * (self.radius + offset.abs())).sqrt())
    }
}
