//! Straight edges in the plane.

use crate::{Bounds, Point};

#[derive(Clone, Copy)]
pub(crate) struct Segment {
    pub start: Point,
    pub end: Point,
    /// Points to the right. A piece of an edge keeps the normal of the whole, however short it is.
    pub normal: Point,
}

impl Segment {
    pub(crate) fn new(start: Point, end: Point) -> Self {
        let normal = Point::new(end.y - start.y, start.x - end.x, 0.0).normalize();
        Self { start, end, normal }
    }

    /// The edges of a closed chain of vertices.
    pub(crate) fn ring(vertices: &[Point]) -> Vec<Self> {
        let next = vertices.iter().cycle().skip(1);
        vertices.iter().zip(next).map(|(&start, &end)| Self::new(start, end)).collect()
    }

    pub(crate) fn bounds(&self) -> Bounds {
        Bounds::between(self.start, self.end, 2)
    }

    pub(crate) fn length(&self) -> f64 {
        (self.end - self.start).norm()
    }

    pub(crate) fn at(&self, fraction: f64) -> Point {
        self.start + fraction * (self.end - self.start)
    }

    /// How far from the start the point's projection on the line lies.
    pub(crate) fn along(&self, point: &Point) -> f64 {
        self.normal.cross(&(point - self.start)).z
    }

    /// The signed distance from the whole line.
    pub(crate) fn across(&self, point: &Point) -> f64 {
        self.normal.dot(&(point - self.start))
    }

    pub(crate) fn distance(&self, point: &Point) -> f64 {
        let along = self.along(point);
        let beyond = (-along).max(along - self.length()).max(0.0);
        (beyond.powi(2) + self.across(point).powi(2)).sqrt()
    }

    /// Where `other` crosses this segment, or has an end on it.
    pub(crate) fn contacts(&self, other: &Self, tolerance: f64) -> impl Iterator<Item = Point> {
        let [from, to] = [other.start, other.end].map(|end| self.across(&end));
        let crosses = from.min(to) < -tolerance && from.max(to) > tolerance;
        let crossing = crosses.then(|| other.at(from / (from - to)));
        let candidates = [other.start, other.end].into_iter().chain(crossing);
        candidates.filter(move |point| self.distance(point) <= tolerance)
    }
}
