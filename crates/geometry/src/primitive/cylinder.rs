//! Right circular cylinders about any axis.

use super::{Line, Location, PARALLEL, Plane, half_chord};
use crate::{Bounds, Point};

#[derive(Clone, Copy)]
pub(crate) struct Cylinder {
    /// The centres of the caps.
    pub ends: [Point; 2],
    pub radius: f64,
    /// From the first end to the second.
    pub axis: Line,
    /// Two unit vectors across the axis. They lie along coordinate axes if it does.
    pub spokes: [Point; 2],
}

impl Cylinder {
    pub(crate) fn new(ends: [Point; 2], radius: f64) -> Self {
        let axis = Line::through(ends);
        let second = axis.direction.cross(&Point::ith(axis.direction.iamin(), 1.0)).normalize();
        Self { ends, radius, axis, spokes: [second.cross(&axis.direction), second] }
    }

    pub(crate) fn length(&self) -> f64 {
        self.axis.along(&self.ends[1])
    }

    pub(crate) fn bounds(&self) -> Bounds {
        self.bounds_between(self.ends)
    }

    /// The box around the stretch between two points of the axis.
    pub(crate) fn bounds_between(&self, [a, b]: [Point; 2]) -> Bounds {
        let reach = self.radius * self.spokes[0].zip_map(&self.spokes[1], f64::hypot);
        Bounds::between(a.inf(&b) - reach, a.sup(&b) + reach, 3)
    }

    /// The planes of the caps, facing outwards.
    pub(crate) fn caps(&self) -> [Plane; 2] {
        [(0, -1.0), (1, 1.0)].map(|(end, sign)| Plane { origin: self.ends[end], normal: sign * self.axis.direction })
    }

    /// The wall's normal at an angle about the axis.
    pub(crate) fn spoke(&self, angle: f64) -> Point {
        angle.cos() * self.spokes[0] + angle.sin() * self.spokes[1]
    }

    /// The distance from the wall, taken as endless; negative inside.
    pub(crate) fn wall_distance(&self, point: &Point) -> f64 {
        self.sideways(point - self.axis.origin).norm() - self.radius
    }

    /// Negative inside, and never further from zero than the distance from the faces.
    pub(crate) fn distance(&self, point: &Point) -> f64 {
        self.caps().iter().map(|cap| cap.across(point)).fold(self.wall_distance(point), f64::max)
    }

    pub(super) fn locate(&self, point: &Point, tolerance: f64) -> Location {
        let distance = self.distance(point);
        Location::from_distance(distance, tolerance, || {
            let cap = self.caps().into_iter().find(|cap| cap.across(point) == distance);
            cap.map_or_else(|| self.sideways(point - self.axis.origin).normalize(), |cap| cap.normal)
        })
    }

    /// The positions at which a line crosses the endless wall. None if it at most grazes.
    pub(crate) fn wall_crossings(&self, line: &Line, tolerance: f64) -> Option<[f64; 2]> {
        let (start, drift) = (self.sideways(line.origin - self.axis.origin), self.sideways(line.direction));
        let speed = Some(drift.norm()).filter(|&speed| speed > PARALLEL)?;
        let middle = -start.dot(&drift) / speed.powi(2);
        let half = half_chord(self.radius, (start + middle * drift).norm(), tolerance)? / speed;
        Some([middle - half, middle + half])
    }

    /// The part of a vector across the axis.
    pub(crate) fn sideways(&self, vector: Point) -> Point {
        vector - vector.dot(&self.axis.direction) * self.axis.direction
    }
}
