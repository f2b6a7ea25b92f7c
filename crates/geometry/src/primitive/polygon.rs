//! Simple polygons, and the outlines of plane meshes.

use super::{Location, Names, Segment};
use crate::index::Index;
use crate::{Bounds, Error, MAX_VERTICES, Point};

pub(crate) struct Polygon {
    /// Loop after loop, and directed so that their normals point outwards.
    pub edges: Vec<Segment>,
    /// For each edge of a mesh. Empty for a simple polygon.
    pub names: Vec<Names>,
    pub bounds: Bounds,
    index: Index,
}

impl Polygon {
    pub(crate) fn new(vertices: impl Iterator<Item = Point>) -> Result<Self, Error> {
        let mut vertices: Vec<_> = vertices.collect();
        let bounds = vertices.iter().map(|&v| Bounds::around(v, 0.0, 2)).reduce(Bounds::union);
        let bounds = bounds.ok_or(Error::VertexCount { found: 0 })?;
        let rounding = 16.0 * f64::EPSILON * bounds.magnitude();
        let same = |a: &Point, b: &Point| (a - b).amax() <= rounding;
        vertices.dedup_by(|a, b| same(a, b));
        if vertices.len() > 1 && same(&vertices[0], &vertices[vertices.len() - 1]) {
            vertices.pop();
        }
        if !(3..=MAX_VERTICES).contains(&vertices.len()) {
            return Err(Error::VertexCount { found: vertices.len() });
        }
        let line = Segment::new(vertices[0], vertices[1]);
        if vertices.iter().all(|vertex| line.across(vertex).abs() <= rounding) {
            return Err(Error::DegeneratePolygon);
        }
        if is_clockwise(&vertices) {
            vertices.reverse();
        }
        let edges = Segment::ring(&vertices);
        let polygon = Self { index: Index::new(edges.iter().map(Segment::bounds)), edges, names: Vec::new(), bounds };
        match polygon.self_intersection(rounding) {
            Some(point) => Err(Error::SelfIntersection { point: vec![point.x, point.y] }),
            None => Ok(polygon),
        }
    }

    /// The outline of a mesh, less any edges of no length. `None` if that leaves none.
    pub(crate) fn named(edges: impl IntoIterator<Item = (Segment, Names)>) -> Option<Self> {
        let (edges, names): (Vec<_>, _) = edges.into_iter().filter(|(edge, _)| edge.length() > 0.0).unzip();
        let boxes = edges.iter().map(Segment::bounds);
        Some(Self { bounds: boxes.clone().reduce(Bounds::union)?, index: Index::new(boxes), edges, names })
    }

    pub(crate) fn is_mesh(&self) -> bool {
        !self.names.is_empty()
    }

    pub(super) fn names_at(&self, point: &Point, tolerance: f64) -> Option<&Names> {
        let mut near = self.index.near(Bounds::around(*point, tolerance, 2));
        self.names.get(near.find(|&i| self.edges[i].distance(point) <= tolerance)?)
    }

    /// A place where an outline crosses itself or has the inside on both sides. Loops may share vertices.
    pub(crate) fn overlap(&self, tolerance: f64) -> Option<Point> {
        self.edges.iter().find_map(|edge| {
            let near = self.edges_near(edge.bounds().grown(tolerance));
            let mut contacts = near.flat_map(|other| edge.contacts(other, tolerance));
            let is_covered = self.locate(&(edge.at(0.5) + 4.0 * tolerance * edge.normal), 0.0) == Location::Inside;
            contacts.find(|&point| point != edge.start && point != edge.end).or(is_covered.then(|| edge.at(0.5)))
        })
    }

    pub(crate) fn edges_near(&self, place: Bounds) -> impl Iterator<Item = &Segment> {
        self.index.near(place).map(|i| &self.edges[i])
    }

    /// Counts the edges that a ray towards positive x crosses.
    pub(super) fn locate(&self, point: &Point, tolerance: f64) -> Location {
        let place = Bounds::around(*point, tolerance, 2);
        let mut inside = false;
        for edge in self.edges_near(place.with_interval(0, [place.lower.x, f64::INFINITY])) {
            let across = edge.across(point);
            if across.abs() <= tolerance && edge.distance(point) <= tolerance {
                return Location::On(edge.normal);
            }
            let spans = (edge.start.y > point.y) != (edge.end.y > point.y);
            inside ^= spans && across * edge.normal.x < 0.0;
        }
        if inside { Location::Inside } else { Location::Outside }
    }

    /// A place where two edges meet, other than the vertex that neighbours share.
    fn self_intersection(&self, tolerance: f64) -> Option<Point> {
        let count = self.edges.len();
        self.edges.iter().enumerate().find_map(|(i, edge)| {
            let mut others = self.index.near(edge.bounds().grown(tolerance)).filter(|&j| j != i);
            others.find_map(|j| {
                edge.contacts(&self.edges[j], tolerance).find(|&point| {
                    let follows = j == (i + 1) % count && point == edge.end;
                    let precedes = i == (j + 1) % count && point == edge.start;
                    !follows && !precedes
                })
            })
        })
    }
}

fn is_clockwise(vertices: &[Point]) -> bool {
    let fan = vertices.windows(2).map(|v| (v[0] - vertices[0]).cross(&(v[1] - vertices[0])).z);
    fan.sum::<f64>() < 0.0
}
