//! Cutting curves in the plane.

use std::f64::consts::TAU;
use std::sync::Arc;

use super::{Arrangement, Piece};
use crate::numerics::intervals;
use crate::patch::{PROBES, Patch};
use crate::primitive::{Location, Polar, Primitive, Segment};
use crate::{Bounds, Point};

impl Arrangement<'_> {
    pub(super) fn cut_edges(&self, id: usize, edges: &[Segment]) -> Vec<Piece> {
        let parts = edges.iter().flat_map(|edge| self.edge_parts(id, edge));
        parts.filter_map(|part| self.classify(Patch::straight(part))).collect()
    }

    /// The stretches of an edge that no other primitive meets, in order.
    pub(super) fn edge_parts(&self, id: usize, edge: &Segment) -> Vec<Segment> {
        intervals(&self.edge_vertices(id, edge)).map(|[start, end]| Segment { start, end, ..*edge }).collect()
    }

    pub(super) fn cut_polar(&self, id: usize, curve: &Arc<Polar>) -> Vec<Piece> {
        let mut contacts = Vec::new();
        for (_, other) in self.near(curve.bounds).into_iter().filter(|(other, _)| *other != id) {
            if let Primitive::Polar(other) = other {
                contacts.extend(self.polar_contacts(curve, other));
            }
            for edge in self.edges_near(other, curve.bounds) {
                contacts.extend(self.edge_contacts(curve, &edge));
            }
        }
        let mut cuts: Vec<_> = contacts.iter().map(|point| curve.angle_of(point)).collect();
        cuts.sort_by(f64::total_cmp);
        let close = |a, b| curve.length_to(b) - curve.length_to(a) <= self.scene.resolution();
        cuts.dedup_by(|next, kept| close(*kept, *next));
        let first = cuts.first().copied().unwrap_or(0.0);
        cuts.retain(|&cut| cut > first && !close(cut, first + TAU));
        let cuts = [&[first][..], &cuts, &[first + TAU]].concat();
        let arcs = intervals(&cuts).map(|angles| Patch::Arc { curve: curve.clone(), angles });
        arcs.filter_map(|arc| self.classify(arc)).collect()
    }

    /// The ends of an edge and the places where other primitives meet it, in order.
    fn edge_vertices(&self, id: usize, edge: &Segment) -> Vec<Point> {
        let mut contacts = Vec::new();
        for (_, other) in self.near(edge.bounds()).into_iter().filter(|(other, _)| *other != id) {
            if let Primitive::Polar(curve) = other {
                contacts.extend(self.edge_contacts(curve, edge));
            }
            for other in self.edges_near(other, edge.bounds()) {
                contacts.extend(edge.contacts(&other, self.scene.tolerance));
            }
        }
        let gap = self.scene.resolution();
        contacts.retain(|point| edge.along(point) > gap && edge.along(point) < edge.length() - gap);
        contacts.sort_by(|a, b| edge.along(a).total_cmp(&edge.along(b)));
        contacts.dedup_by(|next, kept| edge.along(next) - edge.along(kept) <= gap);
        let inner = contacts.into_iter().map(|point| self.scene.snap(point));
        [edge.start].into_iter().chain(inner).chain([edge.end]).collect()
    }

    fn edges_near(&self, primitive: &Primitive, place: Bounds) -> Vec<Segment> {
        let place = place.grown(self.scene.tolerance);
        match primitive {
            Primitive::Cuboid(bounds) => sides(bounds).into_iter().filter(|side| side.bounds().meets(&place)).collect(),
            Primitive::Polygon(polygon) => polygon.edges_near(place).copied().collect(),
            _ => Vec::new(),
        }
    }

    /// Where a curve crosses an edge, or passes through one of its ends.
    fn edge_contacts(&self, curve: &Polar, edge: &Segment) -> Vec<Point> {
        let tolerance = self.scene.tolerance;
        let mut contacts = curve.crossings(|point| edge.across(point), tolerance);
        contacts.retain(|point| edge.distance(point) <= self.scene.resolution());
        let ends = [edge.start, edge.end].into_iter();
        contacts.extend(ends.filter(|end| curve.distance(end).abs() <= tolerance));
        contacts
    }

    /// Scans the more finely sampled curve, so that a small one cannot slip between samples.
    fn polar_contacts(&self, a: &Polar, b: &Polar) -> Vec<Point> {
        let (fine, coarse) = if a.spacing() <= b.spacing() { (a, b) } else { (b, a) };
        fine.crossings(|point| coarse.distance(point), self.scene.tolerance)
    }

    /// Finds what lies on either side of a curve. It is on another's face only if all probes are.
    pub(super) fn classify(&self, patch: Patch) -> Option<Piece> {
        let [middle, second, third] = PROBES.map(|probe| patch.at([probe, 0.0]));
        let probes = [middle?, second?, third?];
        let locate = |primitive: &Primitive| {
            let mut locations = probes.iter().map(|(point, _)| primitive.locate(point, self.scene.tolerance));
            let clear = locations.clone().find(|location| !matches!(location, Location::On(_)));
            clear.or_else(|| locations.next())
        };
        let near = self.near(Bounds::around(probes[0].0, 0.0, 2));
        let names = near.iter().filter_map(|(_, other)| other.names_at(&probes[0].0, self.scene.tolerance)).collect();
        let locations = near.into_iter().filter_map(|(id, primitive)| Some((id, locate(primitive)?)));
        Some(Piece { names, ..Piece::new(patch, probes[0], locations) })
    }
}

/// The edges of a rectangle.
pub(super) fn sides(Bounds { lower, upper, .. }: &Bounds) -> Vec<Segment> {
    Segment::ring(&[*lower, Point::new(upper.x, lower.y, 0.0), *upper, Point::new(lower.x, upper.y, 0.0)])
}
