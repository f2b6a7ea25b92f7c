//! Exact slices through a rectangle or a sphere that solids cut.
//!
//! A point on the face has a height, and a position along the slice at that height: a coordinate
//! on a rectangle, or an angle about the z axis on a sphere. In both cases the area element is
//! constant (for the sphere, by Archimedes' hat-box theorem).

use std::f64::consts::TAU;

use super::PROBES;
use crate::numerics::{intervals, lerp, partition};
use crate::primitive::{Ball, Location, Primitive};
use crate::{Bounds, Point};

#[derive(Clone, Copy)]
pub(crate) enum Carrier {
    /// Flat along `axis`. The next axis runs along the slices, and the one after is the height.
    Rectangle {
        bounds: Bounds,
        axis: usize,
    },
    Sphere(Ball),
}

pub(crate) struct Slicer {
    pub carrier: Carrier,
    /// Numbered primitives: balls, and for a sphere also boxes.
    pub cutters: Vec<(usize, Primitive)>,
    pub tolerance: f64,
}

/// A stretch of a slice between two crossings.
pub(super) struct Span {
    pub positions: [f64; 2],
    /// The cutters that hold it.
    pub inside: Vec<usize>,
}

impl Carrier {
    pub(super) fn bounds(&self) -> Bounds {
        match self {
            Self::Rectangle { bounds, .. } => *bounds,
            Self::Sphere(ball) => ball.bounds(),
        }
    }

    pub(super) fn height_axis(&self) -> usize {
        match self {
            Self::Rectangle { axis, .. } => (axis + 2) % 3,
            Self::Sphere(_) => 2,
        }
    }

    /// Length for each unit of position, at the equator. It is also the area element.
    pub(super) fn scale(&self) -> f64 {
        match self {
            Self::Rectangle { .. } => 1.0,
            Self::Sphere(ball) => ball.radius,
        }
    }

    /// A point and its normal.
    pub(super) fn at(&self, height: f64, position: f64) -> (Point, Point) {
        match *self {
            Self::Rectangle { bounds, axis } => {
                let mut point = bounds.lower;
                (point[(axis + 1) % 3], point[self.height_axis()]) = (position, height);
                (point, Point::ith(axis, 1.0))
            }
            Self::Sphere(ball) => {
                let (ring, rise) = (ring_radius(&ball, height), height - ball.center.z);
                let offset = Point::new(ring * position.cos(), ring * position.sin(), rise);
                (ball.center + offset, offset.normalize())
            }
        }
    }

    /// The integral of the normal over a span, for each unit of height.
    pub(super) fn vector_area(&self, height: f64, [start, end]: [f64; 2]) -> Point {
        match self {
            Self::Rectangle { axis, .. } => Point::ith(*axis, end - start),
            Self::Sphere(ball) => {
                let (ring, rise) = (ring_radius(ball, height), height - ball.center.z);
                let (x, y) = (end.sin() - start.sin(), start.cos() - end.cos());
                Point::new(ring * x, ring * y, rise * (end - start))
            }
        }
    }

    pub(super) fn touches(&self, point: &Point, tolerance: f64) -> bool {
        match self {
            Self::Rectangle { bounds, .. } => bounds.grown(tolerance).contains(point),
            Self::Sphere(ball) => ball.distance(point).abs() <= tolerance,
        }
    }

    fn positions(&self) -> [f64; 2] {
        match self {
            Self::Rectangle { bounds, axis } => bounds.interval((axis + 1) % 3),
            Self::Sphere(_) => [0.0, TAU],
        }
    }
}

impl Slicer {
    /// The heights at which a cut starts, turns or meets an edge, ascending and with both ends.
    /// Between them, slices vary smoothly unless two curved cuts meet.
    pub(super) fn critical_heights(&self) -> Vec<f64> {
        let heights = self.cutters.iter().flat_map(|(_, cutter)| match (&self.carrier, cutter) {
            (Carrier::Rectangle { bounds, axis }, Primitive::Ball(ball)) => {
                self.box_heights(ball, bounds, (axis + 2) % 3)
            }
            (Carrier::Sphere(ball), Primitive::Cuboid(bounds)) => self.box_heights(ball, bounds, 2),
            (Carrier::Sphere(ball), Primitive::Ball(other)) => self.lens_heights(ball, other),
            _ => Vec::new(),
        });
        let range = self.carrier.bounds().interval(self.carrier.height_axis());
        partition(range, heights, self.tolerance)
    }

    /// Where a sphere meets the planes and edges of a box, at the extremes along `axis`.
    fn box_heights(&self, ball: &Ball, bounds: &Bounds, axis: usize) -> Vec<f64> {
        let [first, second] = [1, 2].map(|shift| {
            let other = (axis + shift) % 3;
            let [lower, upper] = bounds.interval(other).map(|end| end - ball.center[other]);
            [lower, 0.0_f64.clamp(lower, upper), upper]
        });
        let offsets = first.into_iter().flat_map(|a| second.map(|b| a.hypot(b)));
        let rises = offsets.filter_map(|offset| ball.half_chord(offset, self.tolerance));
        let heights = rises.flat_map(|rise| [ball.center[axis] - rise, ball.center[axis] + rise]);
        heights.chain(bounds.interval(axis)).collect()
    }

    /// The top and bottom of the circle in which two spheres meet.
    fn lens_heights(&self, ball: &Ball, other: &Ball) -> Vec<f64> {
        let Some((normal, offset)) = radical_plane(ball, other) else { return Vec::new() };
        let Some(radius) = ball.half_chord(offset, 0.0) else { return Vec::new() };
        let (middle, rise) = (ball.center.z + offset * normal.z, radius * normal.xy().norm());
        vec![middle - rise, middle + rise]
    }

    /// Cuts the slice at a height. Spans that only graze a cutter's face are left out.
    pub(super) fn spans(&self, height: f64) -> Vec<Span> {
        let axis = self.carrier.height_axis();
        let slab = self.carrier.bounds().with_interval(axis, [height; 2]);
        let near: Vec<_> = self.cutters.iter().filter(|(_, c)| c.bounds().meets(&slab)).collect();
        let crossings = near.iter().flat_map(|(_, cutter)| self.crossings(height, cutter));
        let gap = self.tolerance / self.carrier.scale();
        let span = |positions| {
            let probes = PROBES.map(|probe| self.carrier.at(height, lerp(positions, probe)).0);
            let mut inside = Vec::new();
            for (id, cutter) in &near {
                let mut locations = probes.iter().map(|probe| cutter.locate(probe, self.tolerance));
                if locations.find(|at| !matches!(at, Location::On(_)))? == Location::Inside {
                    inside.push(*id);
                }
            }
            Some(Span { positions, inside })
        };
        intervals(&partition(self.carrier.positions(), crossings, gap)).filter_map(span).collect()
    }

    /// Positions that include all those at which a slice crosses a cutter's faces.
    fn crossings(&self, height: f64, cutter: &Primitive) -> Vec<f64> {
        match (&self.carrier, cutter) {
            (Carrier::Rectangle { axis, .. }, Primitive::Ball(ball)) => {
                let middle = ball.center[(axis + 1) % 3];
                let offset = (self.carrier.at(height, middle).0 - ball.center).norm();
                let half = ball.half_chord(offset, self.tolerance);
                half.map_or(Vec::new(), |half| vec![middle - half, middle + half])
            }
            (Carrier::Sphere(ball), Primitive::Cuboid(bounds)) => {
                let planes = [0, 1]
                    .into_iter()
                    .flat_map(|axis| bounds.interval(axis).map(|end| (Point::ith(axis, 1.0), end - ball.center[axis])));
                planes.flat_map(|plane| self.ring_crossings(ball, height, plane)).collect()
            }
            (Carrier::Sphere(ball), Primitive::Ball(other)) => {
                radical_plane(ball, other).map_or(Vec::new(), |plane| self.ring_crossings(ball, height, plane))
            }
            _ => Vec::new(),
        }
    }

    /// The angles at which a sphere's slice crosses the plane `normal · (x - center) = offset`.
    fn ring_crossings(&self, ball: &Ball, height: f64, (normal, offset): (Point, f64)) -> Vec<f64> {
        let amplitude = ring_radius(ball, height) * normal.xy().norm();
        let level = offset - normal.z * (height - ball.center.z);
        if amplitude - level.abs() <= self.tolerance {
            return Vec::new();
        }
        let (middle, half) = (normal.y.atan2(normal.x), (level / amplitude).acos());
        vec![(middle - half).rem_euclid(TAU), (middle + half).rem_euclid(TAU)]
    }
}

fn ring_radius(ball: &Ball, height: f64) -> f64 {
    ball.half_chord(height - ball.center.z, 0.0).unwrap_or(0.0)
}

/// The plane in which two spheres meet, as its normal and its offset from the first centre.
fn radical_plane(ball: &Ball, other: &Ball) -> Option<(Point, f64)> {
    let between = other.center - ball.center;
    let distance = between.norm();
    let excess = (ball.radius - other.radius) * (ball.radius + other.radius);
    (distance > 0.0).then(|| (between / distance, (distance + excess / distance) / 2.0))
}
