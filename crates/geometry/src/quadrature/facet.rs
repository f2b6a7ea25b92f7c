//! Flat convex faces in space, clipped exactly to a box.

use super::wire::Wire;
use crate::patch::Patch;
use crate::{Bounds, Point};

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
    edges.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    let shared = edges.chunk_by(|a, b| a.0 == b.0);
    let creases = shared.filter(|shared| !matches!(shared, [a, b] if is_smooth(a.1, b.1)));
    creases.map(|shared| Wire::straight(shared[0].0.map(|end| Point::from(end.map(f64::from_bits))))).collect()
}
