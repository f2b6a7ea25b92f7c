//! The walls of a plane domain, as curves that meet only at their ends.

use rustc_hash::FxHashMap;
use seamline_geometry::Point;

use super::{Wall, lines};

/// The points of a wall that are searched for a change of rule, or for the nearest to a corner.
const SCAN_POINTS: usize = 512;
/// The step of finite differences along a wall, as a fraction of it.
const STEP: f64 = 1e-4;
/// Curves that meet at a smaller angle, in radians, count as one smooth curve.
const GENTLE_TURN: f64 = 0.2;

/// A stretch of a wall.
#[derive(Clone, Copy)]
pub(super) struct Curve<'a> {
    pub wall: Wall<'a>,
    /// Where on the wall it starts and ends.
    fractions: [f64; 2],
    /// The vertices there.
    pub ends: [usize; 2],
}

/// Curves, none of them twice, and their shared vertices.
pub(super) struct Outline<'a> {
    pub vertices: Vec<Point>,
    pub curves: Vec<Curve<'a>>,
    /// Points closer than this are the same vertex.
    resolution: f64,
}

impl Curve<'_> {
    /// A fraction of the curve as fractions of the wall.
    pub(super) fn on_wall(&self, fraction: f64) -> [f64; 2] {
        [self.fractions[0] + fraction * (self.fractions[1] - self.fractions[0]), 0.0]
    }

    pub(super) fn at(&self, fraction: f64) -> Point {
        self.wall.at(self.on_wall(fraction)).0
    }

    pub(super) fn length(&self) -> f64 {
        (self.fractions[1] - self.fractions[0]) * self.wall.surface.measure()
    }

    pub(super) fn curvature(&self, fraction: f64) -> f64 {
        let [before, after] = around(self.on_wall(fraction)[0]);
        let turn = self.wall.at([after, 0.0]).1 - self.wall.at([before, 0.0]).1;
        turn.norm() / ((after - before) * self.wall.surface.measure())
    }
}

impl<'a> Outline<'a> {
    /// Cuts the walls where their rule changes, and where another ends on them.
    pub(super) fn new(walls: &[Wall<'a>], tolerance: f64) -> Self {
        let mut outline = Self { vertices: Vec::new(), curves: Vec::new(), resolution: 8.0 * tolerance };
        let own_cuts = |wall: &Wall<'_>| {
            let fractions = [vec![0.0, 1.0], lines::rule_changes(wall, SCAN_POINTS, |along| [along, 0.0])].concat();
            Vec::from_iter(fractions.into_iter().map(|at| (at, outline.vertex(wall.at([at, 0.0]).0))))
        };
        let cuts = Vec::from_iter(walls.iter().map(own_cuts));
        // Overlapping subdomains each have a copy of the boundary that they share.
        let mut middles = FxHashMap::<_, Vec<Point>>::default();
        for (&wall, mut cuts) in walls.iter().zip(cuts) {
            cuts.extend(outline.vertices_on(&wall, &cuts));
            cuts.sort_by(|a, b| a.0.total_cmp(&b.0));
            for pair in cuts.windows(2) {
                let curve = Curve { wall, fractions: [pair[0].0, pair[1].0], ends: [pair[0].1, pair[1].1] };
                let ([a, b], middle) = (curve.ends, curve.at(0.5));
                let twins = middles.entry([a.min(b), a.max(b)]).or_default();
                let is_new = twins.iter().all(|other| (other - middle).norm() > 1e-4 * curve.length());
                if is_new && (a != b || curve.length() > 4.0 * outline.resolution) {
                    twins.push(middle);
                    outline.curves.push(curve);
                }
            }
        }
        outline
    }

    /// The vertices at which a solution may be singular: all but those where one curve runs
    /// smoothly on into another with the same condition.
    pub(super) fn corners(&self) -> Vec<Point> {
        let mut meeting = vec![Vec::new(); self.vertices.len()];
        for curve in &self.curves {
            for (vertex, [end, within]) in curve.ends.into_iter().zip([[0.0, STEP], [1.0, 1.0 - STEP]]) {
                let direction = (curve.at(within) - curve.at(end)).normalize();
                meeting[vertex].push((direction, curve.wall.conditions(curve.on_wall(0.5))));
            }
        }
        let is_smooth = |ends: &[(Point, _)]| matches!(ends, [a, b] if (a.0 + b.0).norm() < GENTLE_TURN && a.1 == b.1);
        self.vertices.iter().zip(&meeting).filter(|(_, ends)| !is_smooth(ends)).map(|(vertex, _)| *vertex).collect()
    }

    /// Replaces each curve by its stretches between the fractions that `cuts` gives, from 0 to 1.
    pub(super) fn subdivide(&mut self, cuts: impl Fn(usize, &Curve<'_>) -> Vec<f64>) {
        for (index, curve) in std::mem::take(&mut self.curves).into_iter().enumerate() {
            let mut start = curve.ends[0];
            for pair in cuts(index, &curve).windows(2) {
                let end = if pair[1] == 1.0 { curve.ends[1] } else { self.add_vertex(curve.at(pair[1])) };
                let fractions = [pair[0], pair[1]].map(|fraction| curve.on_wall(fraction)[0]);
                self.curves.push(Curve { wall: curve.wall, fractions, ends: [start, end] });
                start = end;
            }
        }
    }

    fn add_vertex(&mut self, point: Point) -> usize {
        self.vertices.push(point);
        self.vertices.len() - 1
    }

    fn vertex(&mut self, point: Point) -> usize {
        let known = self.vertices.iter().position(|vertex| (vertex - point).norm_squared() <= self.resolution.powi(2));
        known.unwrap_or_else(|| self.add_vertex(point))
    }

    /// The vertices that lie on a wall and are not among its cuts, each after its fraction.
    fn vertices_on(&self, wall: &Wall<'_>, cuts: &[(f64, usize)]) -> Vec<(f64, usize)> {
        let bounds = wall.surface.bounds();
        let is_near = |point: &Point| (point.sup(&bounds.lower).inf(&bounds.upper) - point).amax() <= self.resolution;
        let others = self.vertices.iter().enumerate().filter(|(_, point)| is_near(point));
        let others = others.filter(|(vertex, _)| cuts.iter().all(|cut| cut.1 != *vertex));
        let mut scan = None;
        let on_wall = |(vertex, point): (usize, &Point)| {
            let scan = scan.get_or_insert_with(|| {
                let fractions = (0..SCAN_POINTS).map(|index| (index as f64 + 0.5) / SCAN_POINTS as f64);
                Vec::from_iter(fractions.map(|fraction| (fraction, wall.at([fraction, 0.0]).0)))
            });
            let distance = |probe: &(f64, Point)| (probe.1 - point).norm_squared();
            let fraction = project(wall, point, scan.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))?.0);
            ((wall.at([fraction, 0.0]).0 - point).norm() <= self.resolution).then_some((fraction, vertex))
        };
        others.filter_map(on_wall).collect()
    }
}

/// Newton's method for the fraction of a wall at which a point lies.
fn project(wall: &Wall<'_>, point: &Point, guess: f64) -> f64 {
    let at = |fraction| wall.at([fraction, 0.0]).0;
    (0..6).fold(guess, |fraction, _| {
        let [before, after] = around(fraction);
        let velocity = (at(after) - at(before)) / (after - before);
        (fraction + (point - at(fraction)).dot(&velocity) / velocity.norm_squared()).clamp(0.0, 1.0)
    })
}

fn around(fraction: f64) -> [f64; 2] {
    [(fraction - STEP).max(0.0), (fraction + STEP).min(1.0)]
}
