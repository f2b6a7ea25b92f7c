//! Wires: stretches of a curve along which no coordinate turns back.
//!
//! A wire lies in the box between its ends and crosses a coordinate plane at most once, so it is clipped reliably
//! however small the box is. Wires make up an outline in 2D, and the edges and silhouettes of faces in 3D.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use super::shell::Junction;
use crate::numerics::{find_root, intervals, lerp, partition};
use crate::primitive::Polar;
use crate::{Bounds, Point};

#[derive(Clone)]
pub(super) struct Wire {
    pub path: Path,
    /// The ascending parameters of the ends.
    pub range: [f64; 2],
    pub ends: [Point; 2],
}

#[derive(Clone)]
pub(super) enum Path {
    Straight,
    Polar(Arc<Polar>),
    Ellipse(Ellipse),
    Junction(Arc<Junction>),
}

/// The curve `center + cos(angle) * axes[0] + sin(angle) * axes[1]`.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Ellipse {
    pub center: Point,
    pub axes: [Point; 2],
}

impl Ellipse {
    fn at(&self, angle: f64) -> Point {
        let (sin, cos) = angle.sin_cos();
        self.center + cos * self.axes[0] + sin * self.axes[1]
    }

    pub(super) fn wires(self) -> Vec<Wire> {
        let turn = |axis: usize| self.axes[1][axis].atan2(self.axes[0][axis]).rem_euclid(PI);
        let cuts = partition([0.0, TAU], (0..3).map(turn).flat_map(|angle| [angle, angle + PI]), 1e-12);
        let wire = |range: [f64; 2]| Wire { path: Path::Ellipse(self), range, ends: range.map(|end| self.at(end)) };
        intervals(&cuts).map(wire).collect()
    }
}

impl Wire {
    pub(super) fn straight(ends: [Point; 2]) -> Self {
        Self { path: Path::Straight, range: [0.0, 1.0], ends }
    }

    /// The wires of an arc, in order.
    pub(super) fn arc(curve: &Arc<Polar>, angles: [f64; 2]) -> Vec<Self> {
        let [start, end] = angles.map(|angle| (angle, curve.point(angle)));
        let turns = curve.turns_between(angles).map(|turn| (turn.angle, turn.point));
        let stops = Vec::from_iter([start].into_iter().chain(turns).chain([end]));
        let wire = |stops: [(f64, Point); 2]| Self {
            path: Path::Polar(curve.clone()),
            range: stops.map(|(angle, _)| angle),
            ends: stops.map(|(_, point)| point),
        };
        intervals(&stops).map(wire).collect()
    }

    pub(super) fn is_straight(&self) -> bool {
        matches!(self.path, Path::Straight)
    }

    pub(super) fn chord(&self) -> Point {
        self.ends[1] - self.ends[0]
    }

    pub(super) fn at(&self, parameter: f64) -> Point {
        match &self.path {
            Path::Straight => self.ends[0] + parameter * self.chord(),
            Path::Polar(curve) => curve.point(parameter),
            Path::Ellipse(ellipse) => ellipse.at(parameter),
            Path::Junction(junction) => junction.at(parameter),
        }
    }

    pub(super) fn middle(&self) -> Point {
        self.at(lerp(self.range, 0.5))
    }

    /// The stretch between two parameters.
    pub(super) fn between(&self, range: [f64; 2]) -> Self {
        let end = |i: usize| if range[i] == self.range[i] { self.ends[i] } else { self.at(range[i]) };
        let ends = [0, 1].map(end);
        if self.is_straight() { Self::straight(ends) } else { Self { path: self.path.clone(), range, ends } }
    }

    /// Puts the ends exactly in a coordinate plane that the wire lies in but for rounding.
    pub(super) fn flatten(&mut self, axis: usize, value: f64) {
        self.ends.iter_mut().for_each(|end| end[axis] = value);
        if let Path::Ellipse(ellipse) = &mut self.path {
            ellipse.center[axis] = value;
            ellipse.axes.iter_mut().for_each(|vector| vector[axis] = 0.0);
        }
    }

    /// The least and the greatest coordinate along an axis.
    pub(super) fn interval(&self, axis: usize) -> [f64; 2] {
        let [first, last] = self.ends.map(|end| end[axis]);
        [first.min(last), first.max(last)]
    }

    /// The parameter and the point at which a coordinate takes a value that lies between those at the ends.
    fn reach(&self, axis: usize, value: f64) -> (f64, Point) {
        let heights = self.ends.map(|end| end[axis] - value);
        let parameter = match self.path {
            Path::Straight => heights[0] / (heights[0] - heights[1]),
            _ => find_root(self.range, heights, |parameter| self.at(parameter)[axis] - value),
        };
        let mut point = self.at(parameter);
        point[axis] = value;
        (parameter, point)
    }

    /// Where the wire crosses a coordinate plane, or else the ends that are within `slack` of the plane.
    pub(super) fn crossings(&self, axis: usize, value: f64, slack: f64) -> impl Iterator<Item = Point> {
        let [least, most] = self.interval(axis);
        let crossing = (least < value && value < most).then(|| self.reach(axis, value).1);
        let is_near = move |end: &Point| crossing.is_none() && (end[axis] - value).abs() <= slack;
        crossing.into_iter().chain(self.ends.into_iter().filter(is_near))
    }

    /// The part in a closed box.
    pub(super) fn clipped(mut self, bounds: &Bounds) -> Option<Self> {
        if !Bounds::between(self.ends[0], self.ends[1], bounds.dimension).meets(bounds) {
            return None;
        }
        for axis in 0..bounds.dimension {
            let [lower, upper] = bounds.interval(axis);
            let [least, most] = self.interval(axis);
            if most < lower || upper < least {
                return None;
            }
            for end in 0..2 {
                let side = self.ends[end][axis].clamp(lower, upper);
                if side != self.ends[end][axis] {
                    let (parameter, point) = self.reach(axis, side);
                    self.ends[end] = point;
                    if !self.is_straight() {
                        self.range[end] = parameter;
                    }
                }
            }
        }
        Some(self)
    }

    /// The coordinates at which the curve next turns back along an axis, if it is followed past the wire's ends.
    pub(super) fn branch_points(&self, axis: usize) -> Vec<f64> {
        match &self.path {
            Path::Straight => Vec::new(),
            Path::Polar(curve) => curve.turns_around(lerp(self.range, 0.5), axis).map(|point| point[axis]).collect(),
            Path::Ellipse(Ellipse { center, axes }) => {
                let reach = axes[0][axis].hypot(axes[1][axis]);
                vec![center[axis] - reach, center[axis] + reach]
            }
            Path::Junction(junction) => junction.turns[axis].clone(),
        }
    }

    /// Whether both are parts of one smooth curve, given that they meet. Straight ones must be within an angle.
    fn continues(&self, other: &Self, greatest_sine: f64) -> bool {
        match (&self.path, &other.path) {
            (Path::Straight, Path::Straight) => {
                self.chord().normalize().cross(&other.chord().normalize()).norm() <= greatest_sine
            }
            (Path::Polar(a), Path::Polar(b)) => Arc::ptr_eq(a, b),
            (Path::Ellipse(a), Path::Ellipse(b)) => a == b,
            (Path::Junction(a), Path::Junction(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}

/// The coordinates along an axis at which a wire ends and no other carries it on smoothly.
pub(super) fn loose_ends(wires: &[&Wire], axis: usize, gap: f64, greatest_sine: f64) -> Vec<f64> {
    /// So many ends at one coordinate are taken for a break without comparing them all.
    const CROWD: usize = 32;
    let mut ends = Vec::from_iter(wires.iter().flat_map(|&wire| [(wire, 0), (wire, 1)]));
    let position = |&(wire, end): &(&Wire, usize)| wire.ends[end][axis];
    ends.sort_by(|a, b| position(a).total_cmp(&position(b)));
    let advance = |&(wire, end): &(&Wire, usize)| wire.ends[1 - end][axis] - wire.ends[end][axis];
    let is_joint = |a: &(&Wire, usize), b: &(&Wire, usize)| {
        advance(a) * advance(b) < 0.0
            && (a.0.ends[a.1] - b.0.ends[b.1]).amax() <= gap
            && a.0.continues(b.0, greatest_sine)
    };
    let levels = ends.chunk_by(|a, b| position(b) - position(a) <= gap);
    let is_loose = |level: &&[_]| level.len() > CROWD || !level.iter().all(|a| level.iter().any(|b| is_joint(a, b)));
    levels.filter(is_loose).map(|level| position(&level[0])).collect()
}
