//! The solids that shapes are built from, and where a point lies relative to each.

mod cylinder;
mod flat;
mod polar;
mod polygon;
mod polyhedron;
mod segment;
mod triangle;

use std::sync::Arc;

pub(crate) use cylinder::Cylinder;
pub(crate) use flat::{Line, PARALLEL, Plane};
pub(crate) use polar::Polar;
pub(crate) use polygon::Polygon;
pub(crate) use polyhedron::{Facet, Polyhedron};
pub(crate) use segment::Segment;
pub(crate) use triangle::Triangle;

use crate::{Bounds, Point};

/// The names that a mesh file gives to one of its elements.
pub(crate) type Names = Arc<[String]>;

#[derive(Clone)]
pub(crate) enum Primitive {
    Cuboid(Bounds),
    /// Includes plane meshes.
    Polygon(Arc<Polygon>),
    /// Includes discs.
    Polar(Arc<Polar>),
    /// Only in three dimensions.
    Ball(Ball),
    Cylinder(Arc<Cylinder>),
    /// A mesh in three dimensions.
    Polyhedron(Arc<Polyhedron>),
}

#[derive(Clone, Copy)]
pub(crate) struct Ball {
    pub center: Point,
    pub radius: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Location {
    Inside,
    Outside,
    /// Within the tolerance of a face, which has this outward normal.
    On(Point),
}

impl Location {
    fn from_distance(distance: f64, tolerance: f64, normal: impl FnOnce() -> Point) -> Self {
        if distance < -tolerance {
            Self::Inside
        } else if distance <= tolerance {
            Self::On(normal())
        } else {
            Self::Outside
        }
    }
}

impl Primitive {
    pub(crate) fn bounds(&self) -> Bounds {
        match self {
            Self::Cuboid(bounds) => *bounds,
            Self::Polygon(polygon) => polygon.bounds,
            Self::Polar(polar) => polar.bounds,
            Self::Ball(ball) => ball.bounds(),
            Self::Cylinder(cylinder) => cylinder.bounds(),
            Self::Polyhedron(solid) => solid.bounds,
        }
    }

    pub(crate) fn locate(&self, point: &Point, tolerance: f64) -> Location {
        match self {
            Self::Cuboid(bounds) => {
                let beyond = (bounds.lower - point).sup(&(point - bounds.upper));
                let (axis, distance) = beyond.rows(0, bounds.dimension).argmax();
                Location::from_distance(distance, tolerance, || {
                    Point::ith(axis, (point[axis] - bounds.center()[axis]).signum())
                })
            }
            Self::Polygon(polygon) => polygon.locate(point, tolerance),
            Self::Polar(polar) => {
                Location::from_distance(polar.distance(point), tolerance, || polar.at(polar.angle_of(point)).1)
            }
            Self::Ball(ball) => {
                Location::from_distance(ball.distance(point), tolerance, || (point - ball.center).normalize())
            }
            Self::Cylinder(cylinder) => cylinder.locate(point, tolerance),
            Self::Polyhedron(solid) => solid.locate(point, tolerance),
        }
    }

    /// In space, the sum of the principal curvatures of the face that has this normal.
    pub(crate) fn curvature(&self, normal: &Point) -> f64 {
        match self {
            Self::Ball(ball) => 2.0 / ball.radius,
            Self::Cylinder(cylinder) if normal.dot(&cylinder.axis.direction).abs() < 0.5 => 1.0 / cylinder.radius,
            _ => 0.0,
        }
    }

    /// The faces of a box or a mesh in space, as far as their bounds pass a test that any larger box passes too.
    pub(crate) fn triangles(&self, test: impl Fn(&Bounds) -> bool) -> Vec<Triangle> {
        match self {
            Self::Cuboid(bounds) => {
                let sides = |axis| bounds.interval(axis).map(|end| bounds.with_interval(axis, [end; 2]));
                let halves = |side: Bounds| {
                    [[1.0, 0.0], [0.0, 1.0]].map(|corner| Triangle::new([side.lower, side.at(&corner), side.upper]))
                };
                (0..3).flat_map(sides).filter(test).flat_map(halves).flatten().collect()
            }
            Self::Polyhedron(solid) => solid.facets_where(test).map(|facet| facet.triangle).collect(),
            _ => Vec::new(),
        }
    }

    /// All the names that a mesh gives to its faces, with repeats.
    pub(crate) fn names(&self) -> Vec<&Names> {
        match self {
            Self::Polygon(polygon) => polygon.names.iter().collect(),
            Self::Polyhedron(solid) => solid.facets.iter().map(|facet| &facet.names).collect(),
            _ => Vec::new(),
        }
    }

    /// The names that a mesh gives to its face at a point.
    pub(crate) fn names_at(&self, point: &Point, tolerance: f64) -> Option<Names> {
        match self {
            Self::Polygon(polygon) => polygon.names_at(point, tolerance).cloned(),
            Self::Polyhedron(solid) => solid.facet_at(point, tolerance).map(|facet| facet.names.clone()),
            _ => None,
        }
    }
}

impl Ball {
    pub(crate) fn bounds(&self) -> Bounds {
        Bounds::around(self.center, self.radius, 3)
    }

    /// The distance from the sphere, negative inside.
    pub(crate) fn distance(&self, point: &Point) -> f64 {
        (point - self.center).norm() - self.radius
    }

    /// The positions at which a line crosses the sphere. None if it at most grazes.
    pub(crate) fn crossings(&self, line: &Line, tolerance: f64) -> Option<[f64; 2]> {
        let middle = line.along(&self.center);
        let half = half_chord(self.radius, (line.at(middle) - self.center).norm(), tolerance)?;
        Some([middle - half, middle + half])
    }
}

/// Half the chord of a line that passes `offset` from the centre of a circle. None if it at most grazes.
pub(crate) fn half_chord(radius: f64, offset: f64, tolerance: f64) -> Option<f64> {
    let depth = radius - offset.abs();
    (depth > tolerance).then(|| (depth * (radius + offset.abs())).sqrt())
}
