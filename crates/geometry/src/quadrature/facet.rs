//! Flat convex faces in space, clipped exactly to a box.

use super::CORNER_COSINE;
use super::wire::Wire;
use crate::patch::Patch;
use crate::scene::ROUNDING;
use crate::{Bounds, Point};

/// Facets in more planes than this make up a curved surface, and are not merged.
const MOST_PLANES: usize = 16;
/// Relative differences in direction or area below this are rounding.
const FLATNESS: f64 = 1e-10;

#[derive(Clone)]
pub(super) struct Facet {
    /// In order around the facet.
    pub corners: Vec<Point>,
    pub normal: Point,
}

impl Facet {
    /// `None` unless the patch is a rectangle or a triangle.
    pub(super) fn new(patch: &Patch) -> Option<Self> {
        match patch {
            Patch::Aligned { bounds, axis } => {
                let corners = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(|corner| bounds.at(&corner));
                Some(Self { corners: corners.to_vec(), normal: Point::ith(*axis, 1.0) })
            }
            Patch::Triangle(triangle) => Some(Self { corners: triangle.corners.to_vec(), normal: triangle.normal }),
            _ => None,
        }
    }

    pub(super) fn edges(&self) -> impl Iterator<Item = [Point; 2]> {
        self.corners.iter().zip(self.corners.iter().cycle().skip(1)).map(|(&start, &end)| [start, end])
    }

    pub(super) fn area(&self) -> f64 {
        let first = self.corners[0];
        self.edges().map(|[a, b]| (a - first).cross(&(b - first))).sum::<Point>().norm() / 2.0
    }

    pub(super) fn bounds(&self) -> Bounds {
        let first = Bounds::around(self.corners[0], 0.0, 3);
        Bounds::hull(self.corners.iter().copied(), 3).unwrap_or(first)
    }

    /// A fan of quadrangles that covers the facet, each with the normal. The last may have a corner twice.
    pub(super) fn quadrangles(&self) -> impl Iterator<Item = ([Point; 4], Point)> {
        let last = self.corners.len() - 1;
        (1..last).step_by(2).map(move |i| ([0, i, i + 1, last.min(i + 2)].map(|i| self.corners[i]), self.normal))
    }

    /// The part in a closed box, by the method of Sutherland and Hodgman.
    pub(super) fn clipped(mut self, bounds: &Bounds) -> Option<Self> {
        for axis in 0..3 {
            for (side, outwards) in [(bounds.lower[axis], -1.0), (bounds.upper[axis], 1.0)] {
                let is_kept = |corner: &Point| outwards * (corner[axis] - side) <= 0.0;
                if !self.corners.iter().all(is_kept) {
                    let kept =
                        |edge: [Point; 2]| Some(edge[0]).filter(is_kept).into_iter().chain(crossing(edge, axis, side));
                    self.corners = self.edges().flat_map(kept).collect();
                }
            }
        }
        (self.corners.len() >= 3).then_some(self)
    }

    /// The segment in which the facet crosses a coordinate plane, or comes within `slack` of it.
    pub(super) fn section(&self, axis: usize, value: f64, slack: f64) -> Option<Wire> {
        let is_near = |corner: &Point| (corner[axis] - value).abs() <= slack;
        let point = |edge: [Point; 2]| match edge.each_ref().map(is_near) {
            [true, _] => Some(edge[0]),
            [false, true] => None,
            [false, false] => crossing(edge, axis, value),
        };
        let mut points = self.edges().filter_map(point);
        let mut ends = [points.next()?, points.next()?];
        for point in points {
            let candidates = [ends, [ends[0], point], [ends[1], point]];
            ends = candidates[Point::from(candidates.map(|[a, b]| (b - a).norm())).imax()];
        }
        Some(Wire::straight(ends))
    }
}

/// Where an edge strictly crosses a coordinate plane. Both facets that share the edge get the same bits.
fn crossing([a, b]: [Point; 2], axis: usize, value: f64) -> Option<Point> {
    let [low, high] = if a[axis] < b[axis] { [a, b] } else { [b, a] };
    (low[axis] < value && value < high[axis]).then(|| {
        let mut point = low + (value - low[axis]) / (high[axis] - low[axis]) * (high - low);
        point[axis] = value;
        point
    })
}

/// The edges of facets, but for those that two facets share whose normals pass `is_smooth`.
pub(super) fn creases(facets: &[Facet], is_smooth: impl Fn(&Point, &Point) -> bool) -> Vec<Wire> {
    let bits = |point: Point| [0, 1, 2].map(|axis| (point[axis] + 0.0).to_bits());
    let mut edges = Vec::new();
    for facet in facets {
        for [a, b] in facet.edges().filter(|[a, b]| a != b).map(|edge| edge.map(bits)) {
            edges.push(([a.min(b), a.max(b)], &facet.normal));
        }
    }
    edges.sort_unstable_by_key(|edge| edge.0);
    let shared = edges.chunk_by(|a, b| a.0 == b.0);
    let creases = shared.filter(|shared| !matches!(shared, [a, b] if is_smooth(a.1, b.1)));
    creases.map(|shared| Wire::straight(shared[0].0.map(|end| Point::from(end.map(f64::from_bits))))).collect()
}

/// Replaces the facets in each plane by one, where together they are convex, as on the flat side of a mesh.
pub(super) fn merge_coplanar(facets: Vec<Facet>) -> Vec<Facet> {
    let Some(hull) = facets.iter().map(Facet::bounds).reduce(Bounds::union) else { return facets };
    let thickness = FLATNESS * hull.diagonal() + ROUNDING * hull.magnitude();
    let mut planes = Vec::<Vec<&Facet>>::new();
    for facet in &facets {
        let holds_facet = |plane: &Vec<&Facet>| {
            let Facet { corners, normal } = plane[0];
            let is_level = |corner: &Point| normal.dot(&(corner - corners[0])).abs() <= thickness;
            normal.dot(&facet.normal) > CORNER_COSINE && facet.corners.iter().all(is_level)
        };
        match planes.iter().position(holds_facet) {
            Some(plane) => planes[plane].push(facet),
            None if planes.len() < MOST_PLANES => planes.push(vec![facet]),
            None => return facets,
        }
    }
    let merge = |plane: Vec<&Facet>| {
        let hull = convex_hull(&plane, thickness);
        let area: f64 = plane.iter().map(|facet| facet.area()).sum();
        let is_filled = hull.corners.len() >= 3 && (hull.area() - area).abs() <= FLATNESS * area;
        if is_filled { vec![hull] } else { plane.into_iter().cloned().collect() }
    };
    planes.into_iter().flat_map(merge).collect()
}

/// The convex hull of facets in one plane, by Andrew's monotone chain, less corners within `thickness` of an edge.
fn convex_hull(facets: &[&Facet], thickness: f64) -> Facet {
    let normal = facets[0].normal;
    let [first, second] = [1, 2].map(|shift| (normal.iamax() + shift) % 3);
    let mut points = Vec::from_iter(facets.iter().flat_map(|facet| facet.corners.iter().copied()));
    points.sort_unstable_by(|a, b| a[first].total_cmp(&b[first]).then(a[second].total_cmp(&b[second])));
    let bulge = |[a, b, c]: [Point; 3]| (b - a).cross(&(c - a)).dot(&normal);
    let mut outline = Vec::new();
    for _ in 0..2 {
        let mut chain = Vec::<Point>::new();
        for &point in &points {
            while matches!(chain[..], [.., a, b] if bulge([a, b, point]) <= 0.0) {
                chain.pop();
            }
            chain.push(point);
        }
        chain.pop();
        outline.append(&mut chain);
        points.reverse();
    }
    let mut corners = Vec::<Point>::new();
    for (i, &point) in outline.iter().enumerate() {
        let before = corners.last().copied().unwrap_or(outline[outline.len() - 1]);
        let after = outline[(i + 1) % outline.len()];
        if bulge([before, point, after]) > thickness * (after - before).norm() {
            corners.push(point);
        }
    }
    Facet { corners, normal }
}
