//! Triangles in space.

use super::{Line, Plane};
use crate::{Bounds, Point};

#[derive(Clone, Copy)]
pub(crate) struct Triangle {
    /// Anticlockwise about the normal.
    pub corners: [Point; 3],
    /// A piece of a triangle keeps the normal of the whole, however small it is.
    pub normal: Point,
}

impl Triangle {
    /// `None` if it has no area.
    pub(crate) fn new(corners @ [a, b, c]: [Point; 3]) -> Option<Self> {
        Some(Self { corners, normal: (b - a).cross(&(c - a)).try_normalize(0.0)? })
    }

    pub(crate) fn flip(&mut self) {
        self.corners.reverse();
        self.normal = -self.normal;
    }

    pub(crate) fn plane(&self) -> Plane {
        Plane { origin: self.corners[0], normal: self.normal }
    }

    pub(crate) fn bounds(&self) -> Bounds {
        let [a, b, c] = self.corners;
        Bounds { lower: a.inf(&b).inf(&c), upper: a.sup(&b).sup(&c), dimension: 3 }
    }

    pub(crate) fn area(&self) -> f64 {
        let [a, b, c] = self.corners;
        (b - a).cross(&(c - a)).norm() / 2.0
    }

    /// The least altitude.
    pub(crate) fn width(&self) -> f64 {
        2.0 * self.area() / self.edges().map(|[a, b]| (b - a).norm()).into_iter().fold(0.0, f64::max)
    }

    pub(crate) fn centroid(&self) -> Point {
        let [a, b, c] = self.corners;
        a + ((b - a) + (c - a)) / 3.0
    }

    pub(crate) fn edges(&self) -> [[Point; 2]; 3] {
        let [a, b, c] = self.corners;
        [[a, b], [b, c], [c, a]]
    }

    /// Maps the unit square evenly. The first fraction runs along the shortest edge, so that a row of slivers is
    /// covered as one rectangle would be.
    pub(crate) fn at(&self, [first, second]: [f64; 2]) -> Point {
        let edges = self.edges();
        let shortest = Point::from(edges.map(|[a, b]| (b - a).norm_squared())).imin();
        let ([a, b], apex) = (edges[shortest], self.corners[(shortest + 2) % 3]);
        apex + second.sqrt() * (a - apex + first * (b - a))
    }

    pub(crate) fn touches(&self, point: &Point, tolerance: f64) -> bool {
        let is_near = |edge @ [a, b]: [Point; 2]| {
            let line = Line::through(edge);
            (line.at(line.along(point).max(0.0).min((b - a).norm())) - point).norm() <= tolerance
        };
        self.plane().across(point).abs() <= tolerance
            && (self.depths(point).iter().all(|&depth| depth >= 0.0) || self.edges().into_iter().any(is_near))
    }

    /// Whether a ray from the point towards positive x crosses the triangle.
    ///
    /// An edge is tested by the same arithmetic in both of its triangles, so no ray slips between them.
    pub(crate) fn blocks(&self, point: &Point) -> bool {
        let is_beside = |&[a, b]: &[Point; 2]| {
            let [low, high] = if a.z < b.z { [a, b] } else { [b, a] };
            let spans = low.z <= point.z && point.z < high.z;
            spans && (high.y - low.y) * (point.z - low.z) > (point.y - low.y) * (high.z - low.z)
        };
        if self.edges().iter().filter(|edge| is_beside(edge)).count() != 1 {
            return false;
        }
        let [least, most] = self.bounds().interval(0);
        point.x < (point.x - self.plane().across(point) / self.normal.x).max(least).min(most)
    }

    /// The segment in which the triangle crosses or touches a plane, unless it lies in the plane.
    pub(crate) fn section(&self, plane: &Plane, tolerance: f64) -> Option<[Point; 2]> {
        let mut points = self.outline_across(plane, tolerance).filter(|(_, height)| *height == 0.0);
        let ends = [points.next()?.0, points.next()?.0];
        points.next().is_none().then_some(ends)
    }

    /// Whether the triangle has corners on both sides of a plane.
    pub(crate) fn straddles(&self, plane: &Plane, tolerance: f64) -> bool {
        let heights = Point::from(self.corners.map(|corner| plane.across(&corner)));
        heights.min() < -tolerance && heights.max() > tolerance
    }

    /// Whether another triangle crosses or stands on this one, other than along an edge or at a corner.
    pub(crate) fn is_cut_by(&self, other: &Self, tolerance: f64) -> bool {
        let section = self.straddles(&other.plane(), tolerance).then(|| other.section(&self.plane(), tolerance));
        let Some([from, to]) = section.flatten() else { return false };
        let (mut start, mut end) = (0.0_f64, 1.0_f64);
        for (first, last) in self.depths(&from).into_iter().zip(self.depths(&to)) {
            match (first < 0.0, last < 0.0) {
                (true, true) => return false,
                (true, false) => start = start.max(first / (first - last)),
                (false, true) => end = end.min(first / (first - last)),
                (false, false) => {}
            }
        }
        let middle = from.lerp(&to, start.midpoint(end));
        start <= end && self.corners.iter().all(|corner| (corner - middle).norm() > tolerance)
    }

    /// Two or three triangles, each on one side of a plane that this one straddles.
    pub(crate) fn split(&self, plane: &Plane, tolerance: f64) -> Vec<Self> {
        let mut parts = Vec::new();
        for side in [-1.0, 1.0] {
            let outline = self.outline_across(plane, tolerance).filter(|(_, height)| side * height >= 0.0);
            let outline = Vec::from_iter(outline.map(|(point, _)| point));
            let fan = outline[1..].windows(2).map(|pair| [outline[0], pair[0], pair[1]]);
            parts.extend(fan.map(|corners| Self { corners, ..*self }));
        }
        parts
    }

    /// The corners and the points where edges cross a plane, in order, with heights above it that are zero on it.
    fn outline_across(&self, plane: &Plane, tolerance: f64) -> impl Iterator<Item = (Point, f64)> {
        self.edges().into_iter().flat_map(move |edge @ [a, b]| {
            let [from, to] = edge.map(|end| plane.across(&end)).map(|h| if h.abs() <= tolerance { 0.0 } else { h });
            let crossing = (from * to < 0.0).then(|| (a + from / (from - to) * (b - a), 0.0));
            std::iter::once((a, from)).chain(crossing)
        })
    }

    /// How far inside each edge a point lies, times that edge's length.
    fn depths(&self, point: &Point) -> [f64; 3] {
        self.edges().map(|[a, b]| (b - a).cross(&(point - a)).dot(&self.normal))
    }
}
