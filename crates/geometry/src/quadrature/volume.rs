//! Rules for the part of a region in a box, by rays.

use nalgebra::Vector4;

use super::bands::{self, Band, MOST_REFINED};
use super::cut::{Cut, PROBE};
use super::facet::{Facet, creases};
use super::sweep::{Layer, Sweep, occupied};
use super::wire::{Wire, loose_ends};
use super::{CORNER_COSINE, Quadrature};
use crate::Point;
use crate::numerics::{intervals, lerp, partition};
use crate::primitive::Line;

/// The most points on a ray, and the most rays in the plane, as multiples of those in one band.
const RAY_MULTIPLE: usize = 3;
const PLANE_MULTIPLE: usize = 4;
/// With more edges or facets than this, gentle bends between them are not worth a break.
const MOST_EXACT: usize = 24;
/// The sine of the angle within which edges or facets are in line but for rounding.
const STRAIGHT_SINE: f64 = 1e-9;

impl Cut<'_> {
    pub(super) fn quadrature(mut self, count: usize) -> Quadrature {
        if self.window.flat_axis().is_none() || self.is_uncut() {
            let Some(clip) = self.clip() else { return Quadrature::default() };
            if clip.is_full {
                return Quadrature::tensor(&clip.bounds, count);
            }
            self.window.bounds = clip.bounds;
        }
        let bounds = self.window.bounds;
        let mut rule = Quadrature::default();
        match (bounds.dimension, self.window.flat_axis()) {
            (1, Some(_)) => rule.push(bounds.lower, if self.holds(&bounds.lower) { 1.0 } else { 0.0 }),
            (1, None) => {
                let spans = self.spans(&bounds.lower, 0, self.wires.iter().map(|wire| wire.ends[0].x));
                add_ray(&mut rule, &bounds.lower, 0, &spans, 1.0, count);
            }
            (2, Some(flat)) => {
                let spans = self.plane_spans(&bounds.lower, flat, self.clearance);
                add_ray(&mut rule, &bounds.lower, 1 - flat, &spans, 1.0, count);
            }
            (2, None) => self.add_plane(&mut rule, count),
            _ => self.add_space(&mut rule, count),
        }
        rule
    }

    /// The stretches of a ray that the region holds, given at least all places where it crosses the outline.
    fn spans(&self, foot: &Point, axis: usize, crossings: impl Iterator<Item = f64>) -> Vec<Band> {
        // Thin spans count in a volume, where they make up cusps. In a section they are only contact.
        let gap = self.window.gap(axis) * if self.window.flat_axis().is_some() { 1.0 } else { 1e-3 };
        let cuts = partition(self.window.bounds.interval(axis), crossings, gap);
        let is_held = |&span: &Band| {
            let mut point = *foot;
            point[axis] = lerp(span, PROBE[0]);
            self.holds(&point)
        };
        bands::join(intervals(&cuts).filter(is_held))
    }

    fn plane_spans(&self, foot: &Point, outer: usize, slack: f64) -> Vec<Band> {
        let crossings = self.wires.iter().flat_map(|wire| wire.crossings(outer, foot[outer], slack));
        self.spans(foot, 1 - outer, crossings.map(|point| point[1 - outer]))
    }

    fn add_plane(&self, rule: &mut Quadrature, count: usize) {
        let is_rough = self.wires.iter().filter(|wire| wire.is_straight()).count() > MOST_EXACT;
        let [first, second] = [0, 1].map(|outer| self.plan(outer, is_rough));
        let Plan { outer, breaks, branch_points, .. } = if second.cost < first.cost { second } else { first };
        let inner = 1 - outer;
        let foot = |position| Point::ith(outer, position);
        let spans_at = |position| self.plane_spans(&foot(position), outer, 0.0);
        let bands = occupied(&breaks, |position| !spans_at(position).is_empty());
        // The integrals along a ray of 1 and of three quadratics or cubics.
        let moments = |position| {
            let x = self.window.scaled(outer, position);
            let primitive = |end| {
                let y = self.window.scaled(inner, end);
                Vector4::new(y, x * x * y, x * y * y / 2.0, y.powi(3) / 3.0)
            };
            spans_at(position).into_iter().map(|[start, end]| primitive(end) - primitive(start)).sum()
        };
        let nodes = if is_rough {
            bands::spread_coarsely(&bands, &branch_points, count, PLANE_MULTIPLE)
        } else if bands.len() <= MOST_REFINED && !self.wires.iter().all(Wire::is_straight) {
            bands::refine(&bands, &branch_points, count, self.window.accuracy(count), moments)
        } else {
            bands::spread(&bands, &branch_points, count, PLANE_MULTIPLE)
        };
        for (position, weight) in nodes {
            add_ray(rule, &foot(position), inner, &spans_at(position), weight, count);
        }
    }

    fn plan(&self, outer: usize, is_rough: bool) -> Plan {
        let gap = self.window.gap(outer);
        let range = self.window.bounds.interval(outer);
        let ends = loose_ends(&Vec::from_iter(&self.wires), outer, gap, greatest_sine(is_rough));
        let breaks = partition(range, ends, gap);
        let branch_points = Vec::from_iter(self.wires.iter().flat_map(|wire| wire.branch_points(outer)));
        // A wire that runs along the rays makes a steep integrand, which only counts if the wire bends.
        let steepness = |wire: &Wire| {
            let chord = wire.chord().abs();
            let bends = is_rough || !wire.is_straight();
            if bends { chord[1 - outer] / self.window.bounds.extent(1 - outer) } else { 0.0 }
        };
        let cost = breaks.len() as f64 + self.wires.iter().map(steepness).sum::<f64>();
        Plan { outer, breaks, branch_points, cost }
    }

    fn add_space(&self, rule: &mut Quadrature, count: usize) {
        let facet_tilts = self.facets.iter().map(|facet| facet.area() * facet.normal.abs());
        let face_tilts = self.faces.iter().map(|face| face.place.diagonal().powi(2) * face.tilt());
        let mut sweep = Sweep::new(self.window, facet_tilts.chain(face_tilts).sum());
        let is_rough = self.facets.len() > MOST_EXACT;
        sweep.greatest_sine = greatest_sine(is_rough);
        let inner = sweep.inner;
        let is_smooth = |a: &Point, b: &Point| {
            let is_silhouette = (a[inner] > 0.0) != (b[inner] > 0.0) || (a[inner] == 0.0) != (b[inner] == 0.0);
            let sine = a.cross(b).norm();
            sine <= STRAIGHT_SINE || (sine <= greatest_sine(is_rough) && a.dot(b) > 0.0 && !is_silhouette)
        };
        sweep.add_wires(creases(&self.facets, is_smooth));
        self.faces.iter().for_each(|face| sweep.add_face(face));

        let slack = self.window.flat_axis().map_or(0.0, |_| self.clearance / 2.0);
        let layer_at = |height| {
            let section = |facet: &Facet| facet.section(sweep.outer, height, slack);
            SolidLayer { cut: self, sweep: &sweep, segments: self.facets.iter().filter_map(section).collect() }
        };
        sweep.run(count, layer_at, |layer, foot, weight| add_ray(rule, foot, inner, &layer.spans(foot), weight, count));
    }
}

/// How the plane would be integrated with one of its axes as the outer one.
struct Plan {
    outer: usize,
    breaks: Vec<f64>,
    branch_points: Vec<f64>,
    cost: f64,
}

/// One layer of a box in space.
struct SolidLayer<'a> {
    cut: &'a Cut<'a>,
    sweep: &'a Sweep,
    /// The sections of the facets.
    segments: Vec<Wire>,
}

impl SolidLayer<'_> {
    fn spans(&self, foot: &Point) -> Vec<Band> {
        let Sweep { middle, inner, .. } = *self.sweep;
        let ray = Line { origin: *foot, direction: Point::ith(inner, 1.0) };
        let flat = self.segments.iter().flat_map(|segment| segment.crossings(middle, foot[middle], 0.0));
        let curved = self.cut.faces.iter().flat_map(|face| face.shell.crossings(&ray)).map(|length| ray.at(length));
        self.cut.spans(foot, inner, flat.chain(curved).map(|point| point[inner]))
    }
}

impl Layer for SolidLayer<'_> {
    fn is_occupied(&self, foot: &Point) -> bool {
        !self.spans(foot).is_empty()
    }
}

/// The sine of the greatest bend that gets no break.
fn greatest_sine(is_rough: bool) -> f64 {
    if is_rough { (1.0 - CORNER_COSINE.powi(2)).sqrt() } else { STRAIGHT_SINE }
}

fn add_ray(rule: &mut Quadrature, foot: &Point, axis: usize, spans: &[Band], weight: f64, count: usize) {
    let mut point = *foot;
    for (position, length) in bands::spread(spans, &[], count, RAY_MULTIPLE) {
        point[axis] = position;
        rule.push(point, weight * length);
    }
}
