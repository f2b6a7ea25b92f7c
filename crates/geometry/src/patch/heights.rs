//! The critical heights of a face: those at which a cut starts, turns or meets an edge.
//!
//! Among boxes and balls they have closed forms. Otherwise some are where edges pierce the face, and the rest are
//! found by bisection between slices that differ.

use std::f64::consts::TAU;

use super::slices::radical_plane;
use super::{Carrier, Hold, Slicer};
use crate::numerics::{divide, intervals, lerp, partition};
use crate::primitive::{Ball, Line, Primitive, Triangle, half_chord};
use crate::{Bounds, Point};

/// Evenly spaced slices that the search starts from, besides those near each cutter.
const SCAN: usize = 48;
/// A fine mesh pierces a face at more heights than this, and those are thinned out evenly.
const MOST_KNOWN: usize = 512;
/// The points on each rim of a cylinder, and on its axis, near which the search looks.
const LANDMARKS: usize = 16;

/// What holds a slice, from one end to the other.
type Pattern = Vec<Vec<(usize, Hold)>>;

impl Slicer {
    /// Whether only boxes and balls are involved.
    pub(super) fn is_simple(&self) -> bool {
        matches!(self.carrier, Carrier::Rectangle { .. } | Carrier::Sphere(_))
            && self.cutters.iter().all(|(_, cutter)| matches!(cutter, Primitive::Cuboid(_) | Primitive::Ball(_)))
    }

    /// Ascending, and with both ends. Between them, slices vary smoothly unless two curved cuts meet.
    pub(super) fn critical_heights(&self) -> Vec<f64> {
        let known = self.cutters.iter().flat_map(|(_, cutter)| match (&self.carrier, cutter) {
            (Carrier::Rectangle { bounds, axis }, Primitive::Ball(ball)) => {
                self.box_heights(ball, bounds, (axis + 2) % 3)
            }
            (Carrier::Sphere(ball), Primitive::Cuboid(bounds)) => self.box_heights(ball, bounds, 2),
            (Carrier::Sphere(ball), Primitive::Ball(other)) => lens_heights(ball, other),
            // Along the common normal of the axes, where the walls are nearest to touching.
            (Carrier::Wall(own), Primitive::Cylinder(other)) => {
                let normal = own.radius * own.axis.direction.cross(&other.axis.direction);
                [normal, -normal].map(|side| self.carrier.height_of(&(own.ends[0] + side))).to_vec()
            }
            _ => self.edge_heights(cutter),
        });
        let known = partition(self.carrier.heights(), known, self.tolerance);
        if self.is_simple() || self.cutters.is_empty() {
            return known;
        }
        let [bottom, top] = self.carrier.heights();
        let gap = if known.len() > MOST_KNOWN { (top - bottom) / MOST_KNOWN as f64 } else { self.tolerance };
        let known = partition([bottom, top], known, gap);
        let found = self.search(&known);
        partition([bottom, top], known.into_iter().chain(found), 4.0 * self.tolerance)
    }

    /// Where a sphere meets the planes and edges of a box, at the extremes along `axis`.
    fn box_heights(&self, ball: &Ball, bounds: &Bounds, axis: usize) -> Vec<f64> {
        let [first, second] = [1, 2].map(|shift| {
            let other = (axis + shift) % 3;
            let [lower, upper] = bounds.interval(other).map(|end| end - ball.center[other]);
            [lower, 0.0_f64.clamp(lower, upper), upper]
        });
        let offsets = first.into_iter().flat_map(|a| second.map(|b| a.hypot(b)));
        let rises = offsets.filter_map(|offset| half_chord(ball.radius, offset, self.tolerance));
        let heights = rises.flat_map(|rise| [ball.center[axis] - rise, ball.center[axis] + rise]);
        heights.chain(bounds.interval(axis)).collect()
    }

    /// Where the straight edges of a cutter pierce the face or its continuation.
    fn edge_heights(&self, cutter: &Primitive) -> Vec<f64> {
        let place = self.carrier.bounds().grown(self.tolerance);
        let piercings = |triangle: Triangle| match self.carrier.plane() {
            Some(plane) => triangle.section(&plane, self.tolerance).map_or(Vec::new(), Vec::from),
            None => triangle.edges().into_iter().flat_map(|edge| self.piercings(edge)).collect(),
        };
        let points = cutter.triangles(|bounds| bounds.meets(&place)).into_iter().flat_map(piercings);
        points.map(|point| self.carrier.height_of(&point)).collect()
    }

    /// Where a segment crosses the face or its continuation.
    fn piercings(&self, ends: [Point; 2]) -> Vec<Point> {
        let line = Line::through(ends);
        let positions = match &self.carrier {
            Carrier::Sphere(ball) => ball.crossings(&line, self.tolerance).map(Vec::from),
            Carrier::Wall(cylinder) => cylinder.wall_crossings(&line, self.tolerance).map(Vec::from),
            flat => flat.plane().and_then(|plane| plane.crossing(&line)).map(|position| vec![position]),
        };
        let range = -self.tolerance..=line.along(&ends[1]) + self.tolerance;
        positions.into_iter().flatten().filter(|position| range.contains(position)).map(|p| line.at(p)).collect()
    }

    /// Points near which a curved cutter may leave a mark too small for an even scan.
    fn landmarks(&self, cutter: &Primitive) -> Vec<Point> {
        match cutter {
            Primitive::Ball(ball) => vec![ball.center],
            Primitive::Cylinder(cylinder) => {
                let mut points = self.piercings(cylinder.ends);
                for [fraction, _] in divide([0.0, 1.0], LANDMARKS) {
                    points.push(cylinder.axis.at(fraction * cylinder.length()));
                    points.extend(cylinder.ends.map(|end| end + cylinder.radius * cylinder.spoke(TAU * fraction)));
                }
                points
            }
            _ => Vec::new(),
        }
    }

    /// The heights at which the pattern changes.
    fn search(&self, known: &[f64]) -> Vec<f64> {
        let range = self.carrier.heights();
        let landmarks = self.cutters.iter().flat_map(|(_, cutter)| self.landmarks(cutter));
        let middles = intervals(known).chain(divide(range, SCAN)).map(|band| lerp(band, 0.5));
        let starts = middles.chain(landmarks.map(|point| self.carrier.height_of(&point)));
        let starts = partition([1e-6, 1.0 - 1e-6].map(|fraction| lerp(range, fraction)), starts, self.tolerance);
        let slices = Vec::from_iter(starts.into_iter().map(|height| (height, self.pattern(height))));
        let mut found = Vec::new();
        slices.windows(2).for_each(|pair| self.bisect(&pair[0], &pair[1], &mut found));
        found
    }

    fn bisect(&self, low: &(f64, Pattern), high: &(f64, Pattern), found: &mut Vec<f64>) {
        let height = low.0.midpoint(high.0);
        if low.1 != high.1 && high.0 - low.0 > self.tolerance {
            let middle = (height, self.pattern(height));
            self.bisect(low, &middle, found);
            self.bisect(&middle, high, found);
        } else if low.1 != high.1 {
            found.push(height);
        }
    }

    fn pattern(&self, height: f64) -> Pattern {
        let mut pattern = Vec::from_iter(self.spans(&self.carrier.slice(height)).into_iter().map(|span| span.holders));
        pattern.dedup();
        pattern
    }
}

/// The top and bottom of the circle in which two spheres meet.
fn lens_heights(ball: &Ball, other: &Ball) -> Vec<f64> {
    let Some((normal, offset)) = radical_plane(ball, other) else { return Vec::new() };
    let Some(radius) = half_chord(ball.radius, offset, 0.0) else { return Vec::new() };
    let (middle, rise) = (ball.center.z + offset * normal.z, radius * normal.xy().norm());
    vec![middle - rise, middle + rise]
}
