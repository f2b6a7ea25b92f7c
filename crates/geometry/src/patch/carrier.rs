//! Whole faces, as stacks of slices.
//!
//! A point on a face has a height, and a position along the slice at that height. The slices of a sphere are rings
//! about the z axis, and all others are straight. The area element is constant (for the sphere, by Archimedes'
//! hat-box theorem).

use std::f64::consts::TAU;

use crate::numerics::lerp;
use crate::primitive::{Ball, Cylinder, Line, Plane, Triangle, half_chord};
use crate::{Bounds, Point};

#[derive(Clone, Copy)]
pub(crate) enum Carrier {
    /// Flat along `axis`. The next axis runs along the slices, and the one after is the height.
    Rectangle {
        bounds: Bounds,
        axis: usize,
    },
    Sphere(Ball),
    /// Sliced along the axis, so that the height is a length around it.
    Wall(Cylinder),
    /// The first or the second.
    Cap(Cylinder, usize),
    /// Sliced along its first edge.
    Triangle(Triangle),
}

/// A face at one height.
pub(super) struct Slice {
    pub path: Path,
    /// The positions of its ends.
    pub positions: [f64; 2],
}

pub(super) enum Path {
    /// A position is a length. The face has one normal all along.
    Straight { line: Line, normal: Point },
    /// A position is an angle.
    Ring(Ring),
}

pub(super) struct Ring {
    pub ball: Ball,
    pub radius: f64,
    /// The height above the ball's centre.
    pub rise: f64,
}

impl Carrier {
    pub(crate) fn bounds(&self) -> Bounds {
        match self {
            Self::Rectangle { bounds, .. } => *bounds,
            Self::Sphere(ball) => ball.bounds(),
            Self::Wall(cylinder) => cylinder.bounds(),
            Self::Cap(cylinder, end) => cylinder.bounds_between([cylinder.ends[*end]; 2]),
            Self::Triangle(triangle) => triangle.bounds(),
        }
    }

    /// A box around the slices in a range of heights.
    pub(super) fn bounds_between(&self, heights: [f64; 2]) -> Bounds {
        match self {
            Self::Rectangle { bounds, axis } => bounds.with_interval((axis + 2) % 3, heights),
            Self::Sphere(ball) => ball.bounds().with_interval(2, heights),
            _ => self.bounds(),
        }
    }

    /// The plane of a flat face.
    pub(crate) fn plane(&self) -> Option<Plane> {
        match self {
            Self::Rectangle { bounds, axis } => Some(Plane { origin: bounds.lower, normal: Point::ith(*axis, 1.0) }),
            Self::Cap(cylinder, end) => Some(cylinder.caps()[*end]),
            Self::Triangle(triangle) => Some(triangle.plane()),
            Self::Sphere(_) | Self::Wall(_) => None,
        }
    }

    /// The sum of the principal curvatures.
    pub(super) fn curvature(&self) -> f64 {
        match self {
            Self::Sphere(ball) => 2.0 / ball.radius,
            Self::Wall(cylinder) => 1.0 / cylinder.radius,
            _ => 0.0,
        }
    }

    /// Length for each unit of position, at the equator. It is also the area element.
    pub(super) fn scale(&self) -> f64 {
        if let Self::Sphere(ball) = self { ball.radius } else { 1.0 }
    }

    pub(super) fn heights(&self) -> [f64; 2] {
        match self {
            Self::Rectangle { bounds, axis } => bounds.interval((axis + 2) % 3),
            Self::Sphere(ball) => ball.bounds().interval(2),
            Self::Wall(cylinder) => [0.0, TAU * cylinder.radius],
            Self::Cap(cylinder, _) => [-cylinder.radius, cylinder.radius],
            Self::Triangle(triangle) => [0.0, self.height_of(&triangle.corners[2])],
        }
    }

    /// The height of the nearest point of the face, or of its continuation.
    pub(super) fn height_of(&self, point: &Point) -> f64 {
        match self {
            Self::Rectangle { axis, .. } => point[(axis + 2) % 3],
            Self::Sphere(ball) => ball.center.z + ball.radius * (point - ball.center).normalize().z,
            Self::Wall(cylinder) => {
                let [x, y] = cylinder.spokes.map(|spoke| spoke.dot(&(point - cylinder.ends[0])));
                cylinder.radius * y.atan2(x).rem_euclid(TAU)
            }
            Self::Cap(cylinder, end) => cylinder.spokes[1].dot(&(point - cylinder.ends[*end])),
            Self::Triangle(Triangle { corners: [a, b, _], normal }) => {
                normal.cross(&(b - a).normalize()).dot(&(point - a))
            }
        }
    }

    pub(super) fn slice(&self, height: f64) -> Slice {
        let straight = |origin, direction, normal, positions| Slice {
            path: Path::Straight { line: Line { origin, direction }, normal },
            positions,
        };
        match *self {
            Self::Rectangle { bounds, axis } => {
                let (mut origin, along) = (bounds.lower, (axis + 1) % 3);
                (origin[along], origin[(axis + 2) % 3]) = (0.0, height);
                straight(origin, Point::ith(along, 1.0), Point::ith(axis, 1.0), bounds.interval(along))
            }
            Self::Sphere(ball) => {
                let rise = height - ball.center.z;
                let radius = half_chord(ball.radius, rise, 0.0).unwrap_or(0.0);
                Slice { path: Path::Ring(Ring { ball, radius, rise }), positions: [0.0, TAU] }
            }
            Self::Wall(cylinder @ Cylinder { ends, radius, axis, .. }) => {
                let normal = cylinder.spoke(height / radius);
                straight(ends[0] + radius * normal, axis.direction, normal, [0.0, cylinder.length()])
            }
            Self::Cap(cylinder @ Cylinder { ends, radius, spokes, .. }, end) => {
                let half = half_chord(radius, height, 0.0).unwrap_or(0.0);
                straight(ends[end] + height * spokes[1], spokes[0], cylinder.caps()[end].normal, [-half, half])
            }
            Self::Triangle(Triangle { corners: [a, b, c], normal }) => {
                let (fraction, length) = (height / self.heights()[1], (b - a).norm());
                straight(a + fraction * (c - a), (b - a) / length, normal, [0.0, lerp([length, 0.0], fraction)])
            }
        }
    }

    /// The integral of `(x - origin) · n` over a part of the face, from its area and its integral of `n`.
    pub(super) fn flux(&self, origin: &Point, area: f64, vector_area: &Point) -> f64 {
        let (center, radius) = match self {
            Self::Rectangle { bounds, .. } => (bounds.lower, 0.0),
            Self::Sphere(ball) => (ball.center, ball.radius),
            Self::Wall(cylinder) => (cylinder.ends[0], cylinder.radius),
            Self::Cap(cylinder, end) => (cylinder.ends[*end], 0.0),
            Self::Triangle(triangle) => (triangle.corners[0], 0.0),
        };
        radius * area + (center - origin).dot(vector_area)
    }

    pub(super) fn touches(&self, point: &Point, tolerance: f64) -> bool {
        let is_on = |cylinder: &Cylinder, distance: f64| distance.abs().max(cylinder.distance(point)) <= tolerance;
        match self {
            Self::Rectangle { bounds, .. } => bounds.grown(tolerance).contains(point),
            Self::Sphere(ball) => ball.distance(point).abs() <= tolerance,
            Self::Wall(cylinder) => is_on(cylinder, cylinder.wall_distance(point)),
            Self::Cap(cylinder, end) => is_on(cylinder, cylinder.caps()[*end].across(point)),
            Self::Triangle(triangle) => triangle.touches(point, tolerance),
        }
    }
}

impl Slice {
    /// A point and its normal.
    pub(super) fn at(&self, position: f64) -> (Point, Point) {
        match &self.path {
            Path::Straight { line, normal } => (line.at(position), *normal),
            Path::Ring(ring) => (ring.at(position), ring.offset(position).normalize()),
        }
    }

    pub(super) fn bounds(&self) -> Bounds {
        match &self.path {
            Path::Straight { line, .. } => Bounds::between(line.at(self.positions[0]), line.at(self.positions[1]), 3),
            Path::Ring(ring) => ring.bounds(),
        }
    }

    /// The integral of the normal between two positions, for each unit of height.
    pub(super) fn vector_area(&self, [start, end]: [f64; 2]) -> Point {
        match &self.path {
            Path::Straight { normal, .. } => (end - start) * normal,
            Path::Ring(Ring { radius, rise, .. }) => {
                let (x, y) = (end.sin() - start.sin(), start.cos() - end.cos());
                Point::new(radius * x, radius * y, rise * (end - start))
            }
        }
    }
}

impl Ring {
    pub(super) fn at(&self, angle: f64) -> Point {
        self.ball.center + self.offset(angle)
    }

    pub(super) fn bounds(&self) -> Bounds {
        let corner = |side: f64| self.ball.center + Point::new(side * self.radius, side * self.radius, self.rise);
        Bounds::between(corner(-1.0), corner(1.0), 3)
    }

    fn offset(&self, angle: f64) -> Point {
        Point::new(self.radius * angle.cos(), self.radius * angle.sin(), self.rise)
    }
}
