//! Endless planes, spheres and tubes, and the curves in which they meet.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use super::wire::{Ellipse, Path, Wire};
use crate::numerics::{bisect, divide, find_root, intervals, lerp, minimise, partition};
use crate::patch::radical_plane;
use crate::primitive::{Ball, Cylinder, Line, Plane, half_chord};
use crate::{Bounds, Point};

/// The sine of the angle below which two shells are taken to be parallel. It balances the error of doing so
/// against the rounding error in a crossing that lies far away.
const PARALLEL: f64 = 1e-8;
/// The steps in which a junction is scanned for its ends and turns.
const JUNCTION_STEPS: usize = 48;
/// The steps in which a curved wire is scanned for crossings with a shell.
const WIRE_STEPS: usize = 12;

/// The whole plane, sphere or tube that a face is a part of.
#[derive(Clone, Copy)]
pub(super) enum Shell {
    Plane(Plane),
    Sphere(Ball),
    /// The wall of a cylinder, continued past its caps.
    Tube(Cylinder),
}

impl Shell {
    /// Negative behind a plane, and inside a sphere or a tube.
    pub(super) fn distance(&self, point: &Point) -> f64 {
        match self {
            Self::Plane(plane) => plane.across(point),
            Self::Sphere(ball) => ball.distance(point),
            Self::Tube(tube) => tube.wall_distance(point),
        }
    }

    pub(super) fn normal(&self, point: &Point) -> Point {
        match self {
            Self::Plane(plane) => plane.normal,
            Self::Sphere(ball) => (point - ball.center).normalize(),
            Self::Tube(tube) => tube.sideways(point - tube.axis.origin).normalize(),
        }
    }

    /// Whether the shell may pass through a box.
    pub(super) fn is_near(&self, place: &Bounds) -> bool {
        self.distance(&place.center()).abs() <= place.diagonal() / 2.0
    }

    /// The positions at which a line crosses.
    pub(super) fn crossings(&self, line: &Line) -> impl Iterator<Item = f64> + use<> {
        let positions = match self {
            Self::Plane(plane) => [plane.crossing(line), None],
            Self::Sphere(ball) => ball.crossings(line, 0.0).map_or([None; 2], |both| both.map(Some)),
            Self::Tube(tube) => tube.wall_crossings(line, 0.0).map_or([None; 2], |both| both.map(Some)),
        };
        positions.into_iter().flatten()
    }

    /// The parameters at which a wire crosses. None if it runs within `tolerance` of the shell all along.
    pub(super) fn cuts(&self, wire: &Wire, tolerance: f64) -> Vec<f64> {
        let distance = |parameter| self.distance(&wire.at(parameter));
        if wire.is_straight() {
            let length = wire.chord().norm();
            return self.crossings(&Line::through(wire.ends)).map(|position| position / length).collect();
        }
        let steps = (0..=WIRE_STEPS).map(|step| lerp(wire.range, step as f64 / WIRE_STEPS as f64));
        let samples = Vec::from_iter(steps.map(|parameter| (parameter, distance(parameter))));
        if samples.iter().all(|sample| sample.1.abs() <= tolerance) {
            return Vec::new();
        }
        let changes = intervals(&samples).filter(|[a, b]| (a.1 < 0.0) != (b.1 < 0.0));
        changes.map(|[a, b]| find_root([a.0, b.0], [a.1, b.1], distance)).collect()
    }

    /// The curves along which lines parallel to an axis graze the shell, at least as far as they are near a place.
    pub(super) fn silhouette(&self, axis: usize, place: &Bounds) -> Vec<Wire> {
        let view = Point::ith(axis, 1.0);
        let plane = match self {
            Self::Plane(_) => None,
            Self::Sphere(ball) => Some(Plane { origin: ball.center, normal: view }),
            Self::Tube(tube) => {
                tube.sideways(view).try_normalize(PARALLEL).map(|normal| Plane { origin: tube.axis.origin, normal })
            }
        };
        plane.map_or(Vec::new(), |plane| self.section(&plane, place))
    }

    /// The curves in which two shells cross, at least as far as they are near a place.
    pub(super) fn meet(&self, other: &Self, place: &Bounds) -> Vec<Wire> {
        match (self, other) {
            (shell, Self::Plane(plane)) | (Self::Plane(plane), shell) => shell.section(plane, place),
            (Self::Sphere(a), Self::Sphere(b)) => self.radical_section(a, b, place),
            (Self::Tube(a), Self::Tube(b)) if a.sideways(b.axis.direction).norm() <= PARALLEL => {
                let [a, b] = [a, b].map(|tube| {
                    let center = tube.axis.at(tube.axis.along(&place.center()));
                    Ball { center, radius: tube.radius }
                });
                self.radical_section(&a, &b, place)
            }
            // A thin tube could slip between the scanned lines of a thick one.
            (Self::Tube(a), Self::Tube(b)) if b.radius < a.radius => Junction::wires(b, self, place),
            (Self::Tube(tube), shell) | (shell, Self::Tube(tube)) => Junction::wires(tube, shell, place),
        }
    }

    /// The section by the plane in which two spheres meet.
    fn radical_section(&self, a: &Ball, b: &Ball, place: &Bounds) -> Vec<Wire> {
        let Some((normal, offset)) = radical_plane(a, b) else { return Vec::new() };
        self.section(&Plane { origin: a.center + offset * normal, normal }, place)
    }

    fn section(&self, plane: &Plane, place: &Bounds) -> Vec<Wire> {
        let stretch = |line: Line| {
            let middle = line.along(&place.center());
            Wire::straight([-1.0, 1.0].map(|side| line.at(middle + side * place.diagonal())))
        };
        match self {
            Self::Plane(own) => {
                let Some(direction) = own.normal.cross(&plane.normal).try_normalize(PARALLEL) else { return vec![] };
                let origin = place.center() - plane.across(&place.center()) * plane.normal;
                let across = Line { origin, direction: plane.normal.cross(&direction) };
                let line = |position| Line { origin: across.at(position), direction };
                own.crossing(&across).map(line).map(stretch).into_iter().collect()
            }
            Self::Sphere(ball) => {
                let offset = plane.across(&ball.center);
                let Some(radius) = half_chord(ball.radius, offset, 0.0) else { return Vec::new() };
                let first = plane.normal.cross(&Point::ith(plane.normal.iamin(), 1.0)).normalize();
                let axes = [radius * first, radius * plane.normal.cross(&first)];
                Ellipse { center: ball.center - offset * plane.normal, axes }.wires()
            }
            Self::Tube(tube) => {
                let direction = tube.axis.direction;
                let slope = plane.normal.dot(&direction);
                if slope.abs() > PARALLEL {
                    let center = tube.axis.at(-plane.across(&tube.axis.origin) / slope);
                    let in_plane = |spoke: Point| tube.radius * (spoke - plane.normal.dot(&spoke) / slope * direction);
                    return Ellipse { center, axes: tube.spokes.map(in_plane) }.wires();
                }
                let center = tube.axis.at(tube.axis.along(&place.center()));
                let offset = plane.across(&center);
                let Some(half) = half_chord(tube.radius, offset, 0.0) else { return Vec::new() };
                let origin = |side: f64| center - offset * plane.normal + side * direction.cross(&plane.normal);
                [-half, half].map(|side| stretch(Line { origin: origin(side), direction })).to_vec()
            }
        }
    }
}

/// A branch of the curve in which a tube meets a sphere or another tube. Its parameter is the angle about the tube.
pub(super) struct Junction {
    tube: Cylinder,
    other: Shell,
    /// -1 where the tube's lines enter the other shell, and 1 where they leave it.
    side: f64,
    /// For each axis, the coordinates at which the curve turns back.
    pub turns: [Vec<f64>; 3],
}

impl Junction {
    pub(super) fn at(&self, angle: f64) -> Point {
        let (line, half_squared) = self.chord(angle);
        line.at(self.side * half_squared.max(0.0).sqrt())
    }

    /// The tube's line at an angle, starting from the middle of its chord through the other shell, and the square
    /// of half that chord, which is negative if the line misses.
    fn chord(&self, angle: f64) -> (Line, f64) {
        let direction = self.tube.axis.direction;
        let origin = self.tube.axis.origin + self.tube.radius * self.tube.spoke(angle);
        let (start, drift, radius) = match &self.other {
            Shell::Sphere(ball) => (origin - ball.center, direction, ball.radius),
            Shell::Tube(tube) => (tube.sideways(origin - tube.axis.origin), tube.sideways(direction), tube.radius),
            Shell::Plane(_) => unreachable!("a plane meets a tube in an ellipse or in lines"),
        };
        let middle = -start.dot(&drift) / drift.norm_squared();
        let offset = (start + middle * drift).norm();
        let half_squared = (radius - offset) * (radius + offset) / drift.norm_squared();
        (Line { origin: origin + middle * direction, direction }, half_squared)
    }

    fn wires(tube: &Cylinder, other: &Shell, place: &Bounds) -> Vec<Wire> {
        let branch = |side| Self { tube: *tube, other: *other, side, turns: Default::default() };
        let ranges = branch(1.0).ranges(angles_facing(tube, place));
        let mut wires = Vec::new();
        for mut junction in [-1.0, 1.0].map(branch) {
            let cuts = Vec::from_iter(ranges.iter().map(|&range| junction.find_turns(range)));
            let junction = Arc::new(junction);
            wires.extend(cuts.iter().flat_map(|cuts| intervals(cuts)).map(|range| Wire {
                path: Path::Junction(junction.clone()),
                range,
                ends: range.map(|angle| junction.at(angle)),
            }));
        }
        wires
    }

    /// The ranges of angle in which the tube's lines hit the other shell.
    fn ranges(&self, angles: [f64; 2]) -> Vec<[f64; 2]> {
        let hits = |angle| self.chord(angle).1 >= 0.0;
        // The chord is continuous, so a narrow hit or miss shows as one of its extremes.
        let stops = partition(angles, extremes(angles, 0.0, |angle| self.chord(angle).1), 0.0);
        let hit_part = |[start, end]: [f64; 2]| match (hits(start), hits(end)) {
            (true, true) => Some([start, end]),
            (true, false) => Some([start, bisect(start, end, hits)]),
            (false, true) => Some([bisect(end, start, hits), end]),
            (false, false) => None,
        };
        intervals(&stops).filter_map(hit_part).collect()
    }

    /// Records where the curve turns in a range of angles, and returns those angles with the ends of the range.
    fn find_turns(&mut self, range: [f64; 2]) -> Vec<f64> {
        let mut angles = Vec::new();
        for axis in 0..3 {
            let found = extremes(range, 1e-12 * self.tube.radius, |angle| self.at(angle)[axis]);
            let coordinates = Vec::from_iter(found.iter().map(|&angle| self.at(angle)[axis]));
            self.turns[axis].extend(coordinates);
            angles.extend(found);
        }
        partition(range, angles, 1e-7 * (range[1] - range[0]))
    }
}

/// The angles about a tube within which a box lies.
fn angles_facing(tube: &Cylinder, place: &Bounds) -> [f64; 2] {
    let [x, y] = tube.spokes.map(|spoke| spoke.dot(&(place.center() - tube.axis.origin)));
    let sine = place.diagonal() / 2.0 / x.hypot(y);
    let half = if sine < 1.0 { sine.asin() } else { PI };
    let middle = y.atan2(x).rem_euclid(TAU);
    [middle - half, middle + half]
}

/// The places inside a range at which a smooth function has a peak or a valley deeper than `noise`.
fn extremes(range: [f64; 2], noise: f64, f: impl Fn(f64) -> f64) -> Vec<f64> {
    // The steps crowd towards the ends, where a junction moves like a square root.
    let crowded = |fraction: f64| lerp(range, (PI / 2.0 * fraction).sin().powi(2));
    let places = divide([0.0, 1.0], JUNCTION_STEPS).map(|[start, _]| crowded(start)).chain([range[1]]);
    let samples = Vec::from_iter(places.map(|place| (place, f(place))));
    let extreme = |three: &[(f64, f64)]| {
        let before = three[1].1 - three[0].1;
        let after = three[2].1 - three[1].1;
        let turns = (before < 0.0) != (after < 0.0) && (after - before).abs() > noise;
        turns.then(|| minimise([three[0].0, three[2].0], |place| (after - before).signum() * f(place)))
    };
    samples.windows(3).filter_map(extreme).collect()
}
