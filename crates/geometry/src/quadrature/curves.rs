//! Rules on curves in the plane, and their corners.

use std::sync::Arc;

use nalgebra::Vector4;

use super::bands::{self, MOST_REFINED, Node};
use super::thinning::{match_moments, thin_out};
use super::window::Window;
use super::wire::Wire;
use super::{CORNER_COSINE, Quadrature, gauss_on};
use crate::numerics::{intervals, look_up};
use crate::patch::Patch;
use crate::primitive::{Polar, Segment};
use crate::{Bounds, Point};

/// The most points on a curve with many pieces, as a multiple of those on one piece.
const MULTIPLE: usize = 4;

/// The rule on the part of an arc that lies in a box.
pub(super) fn arc_rule(curve: &Arc<Polar>, angles: [f64; 2], window: &Window, count: usize) -> Quadrature {
    let mut rule = Quadrature::default();
    if !curve.bounds.meets(&window.bounds.grown(window.tolerance)) {
        return rule;
    }
    // A polar curve can have straight stretches, and those can lie in a side of the box.
    let clip = |wire: Wire| {
        let bounds = Bounds::between(wire.ends[0], wire.ends[1], 2);
        let place = window.for_flat_piece(&bounds, &Point::z().cross(&wire.chord()))?;
        wire.clipped(&place)
    };
    let wires = Vec::from_iter(Wire::arc(curve, angles).into_iter().filter_map(clip));
    let mut ranges = bands::join(wires.iter().map(|wire| wire.range));
    ranges.retain(|&range| bands::width(range) * curve.speed(range[0]) > window.negligible());
    let Some(hull) = Bounds::hull(wires.iter().flat_map(|wire| wire.ends), 2) else { return rule };
    let probe = |angle| {
        let (point, normal) = curve.at(angle);
        let scaled = 2.0 * (point - hull.center()) / hull.diagonal();
        curve.speed(angle) * Vector4::new(1.0, scaled.x.powi(2), scaled.y.powi(2), scaled.x.powi(3) * normal.x)
    };
    let nodes = if ranges.len() <= MOST_REFINED {
        let size = Window { bounds: Bounds::around(hull.center(), hull.diagonal() / 2.0, 2), ..*window };
        bands::refine(&ranges, &[], count, size.accuracy(count), probe)
    } else {
        bands::spread(&ranges, &[], count, MULTIPLE)
    };
    for (angle, weight) in nodes {
        let (point, normal) = curve.at(angle);
        rule.push_with_normal(point, weight * curve.speed(angle), normal);
    }
    rule
}

/// The rule on slanted edges, which are in order along their chain.
pub(super) fn chain_rule(patches: &[&Patch], window: &Window, count: usize) -> Quadrature {
    let clip = |edge: &Segment| {
        let place = window.for_flat_piece(&edge.bounds(), &edge.normal)?;
        let [start, end] = Wire::straight([edge.start, edge.end]).clipped(&place)?.ends;
        Some(Segment { start, end, ..*edge }).filter(|part| part.length() > window.negligible())
    };
    let edges = Vec::from_iter(patches.iter().copied().filter_map(as_edge).filter_map(clip));
    let Some(hull) = edges.iter().map(Segment::bounds).reduce(Bounds::union) else { return Quadrature::default() };
    let lengths = bands::running_totals(edges.iter().map(Segment::length));
    let stretches = |least_cosine: f64| {
        let is_break = |&i: &usize| !continues(&edges[i - 1], &edges[i], least_cosine);
        let breaks = [0].into_iter().chain((1..edges.len()).filter(is_break)).chain([edges.len()]);
        Vec::from_iter(intervals(&Vec::from_iter(breaks.map(|i| lengths[i]))))
    };
    let rule_at = |nodes: Vec<Node>| {
        let mut rule = Quadrature::default();
        for (length, weight) in nodes {
            let (i, fraction) = look_up(&lengths, length);
            rule.push_with_normal(edges[i].at(fraction), weight, edges[i].normal);
        }
        rule
    };
    let straight = stretches(1.0 - 4.0 * f64::EPSILON);
    if straight.len() <= bands::most_bands(count, MULTIPLE) {
        return rule_at(bands::spread(&straight, &[], count, MULTIPLE));
    }
    let budget = MULTIPLE * count;
    let nodes_on = |stretch| {
        let share = bands::width(stretch) / lengths[edges.len()];
        gauss_on(stretch, ((share * budget as f64).ceil() as usize).min(count).max(2))
    };
    let exact = rule_at(straight.into_iter().flat_map(nodes_on).collect());
    let smooth = stretches(CORNER_COSINE);
    if smooth.len() > bands::most_bands(count, MULTIPLE) {
        return thin_out(&exact, &hull, budget);
    }
    let mut rule = rule_at(bands::spread_coarsely(&smooth, &[], count, MULTIPLE));
    match_moments(&mut rule, &exact, &hull);
    rule
}

/// The points that [`Surface::corners`](crate::Surface::corners) gives.
pub(super) fn corners(patch: &Patch, tolerance: f64) -> Vec<Point> {
    match patch {
        _ if patch.dimension() != 2 => Vec::new(),
        Patch::Aligned { bounds, .. } => vec![bounds.lower, bounds.upper],
        Patch::Arc { curve, angles } => {
            let is_closed = (std::f64::consts::TAU - bands::width(*angles)) * curve.speed(angles[0]) <= tolerance;
            if is_closed { Vec::new() } else { angles.map(|angle| curve.point(angle)).to_vec() }
        }
        _ => {
            let mut patches = Vec::new();
            patch.gather(&patch.bounds(), &mut patches);
            let edges = Vec::from_iter(patches.into_iter().filter_map(as_edge));
            let joints = edges.iter().zip(edges.iter().cycle().skip(1));
            let sharp = joints.filter(|(edge, next)| !continues(edge, next, CORNER_COSINE));
            let mut corners = Vec::from_iter(sharp.flat_map(|(edge, next)| [edge.end, next.start]));
            corners.dedup();
            corners
        }
    }
}

fn as_edge(patch: &Patch) -> Option<&Segment> {
    if let Patch::Slanted(edge) = patch { Some(edge) } else { None }
}

fn continues(edge: &Segment, next: &Segment, least_cosine: f64) -> bool {
    edge.end == next.start && edge.normal.dot(&next.normal) >= least_cosine
}
