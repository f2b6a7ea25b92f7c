//! Cutting the triangles of a mesh, and gathering those that have the same solids around them.

use std::collections::BTreeMap;

use super::{Arrangement, Piece};
use crate::Point;
use crate::patch::{Carrier, Hold, Patch, Slicer, Trimmed};
use crate::primitive::{Location, Names, Polyhedron, Primitive, Triangle};

/// All that tells one piece of a mesh from another.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Surroundings {
    holders: Vec<(usize, Hold)>,
    /// From each mesh that has a face here.
    names: Vec<Names>,
}

/// A part of a triangle, with a point of it and the normal.
type Fragment = (Patch, (Point, Point), Surroundings);

impl Arrangement<'_> {
    pub(super) fn cut_polyhedron(&self, id: usize, solid: &Polyhedron) -> Vec<Piece> {
        let mut groups = BTreeMap::new();
        for facet in &solid.facets {
            let own = Surroundings { holders: vec![(id, Hold::Behind)], names: vec![facet.names.clone()] };
            let mut others = self.near(facet.triangle.bounds());
            others.retain(|(other, _)| *other != id);
            for triangle in self.split(facet.triangle, &others) {
                for (patch, sample, around) in self.fragments(triangle, &others, own.clone()).unwrap_or_default() {
                    groups.entry(around).or_insert((sample, Vec::new())).1.push(patch);
                }
            }
        }
        let piece = |(around, (sample, patches)): (Surroundings, ((Point, Point), _))| {
            let locations = around.holders.iter().map(|&(id, hold)| (id, hold.location(sample.1)));
            Piece { names: around.names, ..Piece::new(Patch::sheet(patches), sample, locations) }
        };
        groups.into_iter().map(piece).collect()
    }

    /// Splits a triangle until no face of a box or a mesh cuts any part.
    fn split(&self, whole: Triangle, others: &[(usize, &Primitive)]) -> Vec<Triangle> {
        let tolerance = self.scene.tolerance;
        let place = whole.bounds().grown(tolerance);
        let near = others.iter().flat_map(|(_, other)| other.triangles(|bounds| bounds.meets(&place)));
        let (mut pending, mut parts) = (vec![(whole, Vec::from_iter(near))], Vec::new());
        while let Some((triangle, mut cutters)) = pending.pop() {
            cutters.retain(|cutter| triangle.is_cut_by(cutter, tolerance));
            if cutters.is_empty() {
                parts.push(triangle);
                continue;
            }
            // They are in order in space, so the middle one leaves about half for each side.
            let plane = cutters.remove(cutters.len() / 2).plane();
            pending.extend(triangle.split(&plane, tolerance).into_iter().map(|part| (part, cutters.clone())));
        }
        parts
    }

    /// What balls and cylinders make of a triangle that no flat face cuts. `None` for a sliver along such a face.
    fn fragments(
        &self,
        triangle: Triangle,
        others: &[(usize, &Primitive)],
        mut around: Surroundings,
    ) -> Option<Vec<Fragment>> {
        let (tolerance, centroid) = (self.scene.tolerance, triangle.centroid());
        let mut cutters = Vec::new();
        for &(id, other) in others {
            if may_curve_through(other, &triangle, tolerance) {
                cutters.push((id, other.clone()));
                continue;
            }
            match other.locate(&centroid, tolerance) {
                Location::Outside => {}
                Location::Inside => around.holders.push((id, Hold::Inside)),
                Location::On(outward) => {
                    around.holders.push((id, Hold::along(&outward, &triangle.normal)?));
                    around.names.extend(other.names_at(&centroid, tolerance));
                }
            }
        }
        if cutters.is_empty() {
            around.holders.sort_unstable();
            return Some(vec![(Patch::Triangle(triangle), (centroid, triangle.normal), around)]);
        }
        let fragment = |cell: Trimmed| {
            let (mut around, (sample, holders)) = (around.clone(), cell.sample());
            around.holders.extend(holders);
            around.holders.sort_unstable();
            (cell.into_patch(), sample, around)
        };
        let slicer = Slicer { carrier: Carrier::Triangle(triangle), cutters, tolerance };
        Some(Trimmed::cells(slicer).into_iter().map(fragment).collect())
    }
}

/// Whether a ball or a cylinder may hold just a part of a triangle.
fn may_curve_through(primitive: &Primitive, triangle: &Triangle, tolerance: f64) -> bool {
    let distance = |point: &Point| match primitive {
        Primitive::Ball(ball) => ball.distance(point),
        Primitive::Cylinder(cylinder) => cylinder.distance(point),
        _ => f64::INFINITY,
    };
    let centroid = triangle.centroid();
    let clearance = distance(&centroid);
    // Both are convex, so they hold all of a triangle if they hold its corners.
    triangle.corners.iter().any(|corner| (corner - centroid).norm() + tolerance > clearance)
        && triangle.corners.iter().any(|corner| distance(corner) > tolerance)
}
