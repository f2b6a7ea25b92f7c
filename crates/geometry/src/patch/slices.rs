//! Exact slices through a face that solids cut.

use std::f64::consts::TAU;

use super::PROBES;
use super::carrier::{Carrier, Path, Ring, Slice};
use crate::numerics::{intervals, lerp, partition, sign_changes};
use crate::primitive::{Ball, Line, Location, PARALLEL, Plane, Primitive, Triangle};
use crate::{Bounds, Point};

/// The cosine of the angle within which two faces that touch run along each other.
const TANGENT: f64 = 0.999;
/// The samples from which a ring's crossings of a cylinder, at most four, are found.
const RING_SAMPLES: usize = 64;

pub(crate) struct Slicer {
    pub carrier: Carrier,
    /// Numbered primitives, ascending.
    pub cutters: Vec<(usize, Primitive)>,
    pub tolerance: f64,
}

/// How a solid holds a part of a face.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Hold {
    Inside,
    /// The solid has the same face, and lies behind it.
    Behind,
    /// The solid has the same face, and lies ahead of it.
    Ahead,
}

/// A stretch of a slice between two crossings.
pub(super) struct Span {
    pub positions: [f64; 2],
    /// The cutters that hold it.
    pub holders: Vec<(usize, Hold)>,
}

impl Hold {
    /// For a solid with an `outward` normal, on a face with `normal`. `None` if the two faces cross there.
    pub(crate) fn along(outward: &Point, normal: &Point) -> Option<Self> {
        let cosine = outward.dot(normal);
        (cosine.abs() > TANGENT).then_some(if cosine > 0.0 { Self::Behind } else { Self::Ahead })
    }

    pub(crate) fn location(self, normal: Point) -> Location {
        match self {
            Self::Inside => Location::Inside,
            Self::Behind => Location::On(normal),
            Self::Ahead => Location::On(-normal),
        }
    }
}

impl Slicer {
    /// Cuts a slice. Spans that run where a cutter's face crosses the carrier are left out.
    pub(super) fn spans(&self, slice: &Slice) -> Vec<Span> {
        let place = slice.bounds().grown(self.tolerance);
        let near: Vec<_> = self.cutters.iter().filter(|(_, cutter)| cutter.bounds().meets(&place)).collect();
        let crossings = near.iter().flat_map(|(_, cutter)| match &slice.path {
            Path::Straight { line, .. } => self.line_crossings(line, slice.positions, cutter),
            Path::Ring(ring) => self.ring_crossings(ring, cutter),
        });
        let span = |positions| {
            let probes = PROBES.map(|probe| slice.at(lerp(positions, probe)));
            let mut holders = Vec::new();
            for (id, cutter) in &near {
                holders.extend(self.hold(cutter, &probes)?.map(|hold| (*id, hold)));
            }
            Some(Span { positions, holders })
        };
        let gap = self.tolerance / self.carrier.scale();
        intervals(&partition(slice.positions, crossings, gap)).filter_map(span).collect()
    }

    /// How a cutter holds a span, if at all. `None` if that cannot be told.
    fn hold(&self, cutter: &Primitive, probes: &[(Point, Point)]) -> Option<Option<Hold>> {
        let mut touch = None;
        for (point, normal) in probes {
            match cutter.locate(point, self.tolerance) {
                Location::Inside => return Some(Some(Hold::Inside)),
                Location::Outside => return Some(None),
                Location::On(outward) => touch = touch.or(Some((outward, normal))),
            }
        }
        let (outward, normal) = touch?;
        let hold = Hold::along(&outward, normal)?;
        if self.coincides(cutter, &outward, normal) {
            return Some(Some(hold));
        }
        // Of two convex faces that graze, the more curved one lies inside the other's solid.
        let excess = self.carrier.curvature() - cutter.curvature(&outward);
        match hold {
            _ if self.carrier.plane().is_some() && excess == 0.0 => None,
            Hold::Behind if excess > 0.0 => Some(Some(Hold::Inside)),
            _ => Some(None),
        }
    }

    /// Whether the carrier, where it runs along a cutter's face, is a part of that face.
    pub(super) fn coincides(&self, cutter: &Primitive, outward: &Point, normal: &Point) -> bool {
        let is_flat = cutter.curvature(outward) == 0.0;
        match (&self.carrier, cutter) {
            (Carrier::Wall(own), Primitive::Cylinder(other)) => {
                let is_coaxial = |end| (other.wall_distance(end) + other.radius).abs() <= self.tolerance;
                !is_flat && own.ends.iter().all(is_coaxial)
            }
            (Carrier::Wall(_) | Carrier::Sphere(_), _) => false,
            // Rounding tilts small triangles.
            (_, Primitive::Polyhedron(_)) => true,
            _ => is_flat && outward.cross(normal).norm() * self.carrier.bounds().diagonal() <= self.tolerance,
        }
    }

    /// Positions that include all those at which a stretch of a line crosses a cutter's faces.
    fn line_crossings(&self, line: &Line, positions: [f64; 2], cutter: &Primitive) -> Vec<f64> {
        match cutter {
            Primitive::Ball(ball) => ball.crossings(line, self.tolerance).into_iter().flatten().collect(),
            Primitive::Cylinder(cylinder) => {
                let caps = cylinder.caps().into_iter().filter_map(|cap| cap.crossing(line));
                caps.chain(cylinder.wall_crossings(line, self.tolerance).into_iter().flatten()).collect()
            }
            _ => {
                let crossing = |triangle: Triangle| {
                    let slope = triangle.normal.dot(&line.direction).abs().max(PARALLEL.sqrt());
                    let reach = 2.0 * self.tolerance / slope;
                    triangle.plane().crossing(line).filter(|&position| triangle.touches(&line.at(position), reach))
                };
                let is_near = |bounds: &Bounds| line.meets(positions, &bounds.grown(self.tolerance));
                cutter.triangles(is_near).into_iter().filter_map(crossing).collect()
            }
        }
    }

    /// Angles that include all those at which a ring crosses a cutter's faces.
    fn ring_crossings(&self, ring: &Ring, cutter: &Primitive) -> Vec<f64> {
        let through = |plane: Plane| self.ring_through(ring, (plane.normal, -plane.across(&ring.ball.center)));
        match cutter {
            Primitive::Cuboid(bounds) => {
                let sides =
                    |axis| [bounds.lower, bounds.upper].map(|origin| Plane { origin, normal: Point::ith(axis, 1.0) });
                [0, 1].into_iter().flat_map(sides).flat_map(through).collect()
            }
            Primitive::Ball(other) => {
                radical_plane(&ring.ball, other).map_or(Vec::new(), |plane| self.ring_through(ring, plane))
            }
            Primitive::Cylinder(cylinder) => {
                let distance = |angle| cylinder.wall_distance(&ring.at(angle));
                let samples = Vec::from_iter((0..RING_SAMPLES).map(|i| distance(TAU * i as f64 / RING_SAMPLES as f64)));
                let wall = sign_changes(&samples, self.tolerance, distance);
                cylinder.caps().into_iter().flat_map(through).chain(wall).collect()
            }
            _ => {
                let place = ring.bounds().grown(self.tolerance);
                let crossings = |triangle: Triangle| {
                    let angles = through(triangle.plane()).into_iter();
                    angles.filter(move |&angle| triangle.touches(&ring.at(angle), self.tolerance))
                };
                cutter.triangles(|bounds| bounds.meets(&place)).into_iter().flat_map(crossings).collect()
            }
        }
    }

    /// The angles at which a ring crosses the plane `normal · (x - center) = offset`.
    fn ring_through(&self, ring: &Ring, (normal, offset): (Point, f64)) -> Vec<f64> {
        let amplitude = ring.radius * normal.xy().norm();
        let level = offset - normal.z * ring.rise;
        if amplitude - level.abs() <= self.tolerance {
            return Vec::new();
        }
        let (middle, half) = (normal.y.atan2(normal.x), (level / amplitude).acos());
        vec![(middle - half).rem_euclid(TAU), (middle + half).rem_euclid(TAU)]
    }
}

/// The plane in which two spheres meet, as its normal and its offset from the first centre.
pub(crate) fn radical_plane(ball: &Ball, other: &Ball) -> Option<(Point, f64)> {
    let between = other.center - ball.center;
    let distance = between.norm();
    let excess = (ball.radius - other.radius) * (ball.radius + other.radius);
    (distance > 0.0).then(|| (between / distance, (distance + excess / distance) / 2.0))
}
