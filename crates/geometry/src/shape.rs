//! Shapes as the user writes them: primitives under set operations, with names.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use crate::error::check_finite;
use crate::primitive::{Ball, Cylinder, Polar, Polygon, Primitive};
use crate::scene::ROUNDING;
use crate::{Bounds, Error, MAX_DEPTH, MAX_PRIMITIVES, Point};

/// A solid in one, two or three dimensions. Cloning is cheap.
#[derive(Clone)]
pub struct Shape {
    pub(crate) kind: Kind,
    pub(crate) names: Vec<String>,
    bounds: Bounds,
    depth: usize,
    primitives: usize,
}

#[derive(Clone)]
pub(crate) enum Kind {
    Primitive(Primitive),
    Operation(Operation, Arc<[Shape]>),
}

#[derive(Clone, Copy)]
pub(crate) enum Operation {
    Union,
    Intersection,
    Difference,
}

impl Shape {
    /// An axis-aligned box, from one `[lower, upper]` interval an axis.
    pub fn cuboid(intervals: &[[f64; 2]]) -> Result<Self, Error> {
        check_dimension(intervals.len())?;
        check_finite("the side of a box", intervals.as_flattened())?;
        if let Some(axis) = intervals.iter().position(|[lower, upper]| lower >= upper) {
            let [lower, upper] = intervals[axis];
            return Err(Error::EmptyInterval { axis, lower, upper });
        }
        Ok(Self::primitive(Primitive::Cuboid(Bounds::from_intervals(intervals))))
    }

    /// An interval, a disc or a ball, by the number of coordinates of its centre.
    pub fn ball(center: &[f64], radius: f64) -> Result<Self, Error> {
        check_dimension(center.len())?;
        check_finite("the center", center)?;
        check_radius(radius)?;
        let position = Point::from_fn(|axis, _| center.get(axis).copied().unwrap_or(0.0));
        Ok(Self::primitive(match center.len() {
            1 => Primitive::Cuboid(Bounds::around(position, radius, 1)),
            2 => Primitive::Polar(Arc::new(Polar::circle(position, radius))),
            _ => Primitive::Ball(Ball { center: position, radius }),
        }))
    }

    /// A right circular cylinder in three dimensions, between the centres of its two caps.
    pub fn cylinder(from: [f64; 3], to: [f64; 3], radius: f64) -> Result<Self, Error> {
        check_finite("the end of a cylinder", [from, to].as_flattened())?;
        check_radius(radius)?;
        let ends = [from, to].map(Point::from);
        let length = (ends[1] - ends[0]).norm();
        check_finite("the length of a cylinder", &[length])?;
        if length == 0.0 {
            return Err(Error::FlatCylinder { point: from.to_vec() });
        }
        Ok(Self::primitive(Primitive::Cylinder(Arc::new(Cylinder::new(ends, radius)))))
    }

    /// A simple polygon of either winding. The first vertex may be repeated at the end.
    pub fn polygon(vertices: &[[f64; 2]]) -> Result<Self, Error> {
        check_finite("a vertex", vertices.as_flattened())?;
        let polygon = Polygon::new(vertices.iter().map(|&[x, y]| Point::new(x, y, 0.0)))?;
        Ok(Self::primitive(Primitive::Polygon(Arc::new(polygon))))
    }

    /// A star-shaped plane region. `radius` maps an angle in `[0, 2π]` to `[r, dr/dθ]`.
    pub fn polar(center: [f64; 2], radius: impl Fn(f64) -> [f64; 2] + Send + Sync + 'static) -> Result<Self, Error> {
        check_finite("the center", &center)?;
        let polar = Polar::new(Point::new(center[0], center[1], 0.0), Box::new(radius))?;
        Ok(Self::primitive(Primitive::Polar(Arc::new(polar))))
    }

    /// What lies in any of the shapes.
    pub fn union(shapes: Vec<Shape>) -> Result<Self, Error> {
        Self::combine(Operation::Union, shapes)
    }

    /// What lies in all of the shapes.
    pub fn intersection(shapes: Vec<Shape>) -> Result<Self, Error> {
        Self::combine(Operation::Intersection, shapes)
    }

    /// The first shape minus the others.
    pub fn difference(shapes: Vec<Shape>) -> Result<Self, Error> {
        Self::combine(Operation::Difference, shapes)
    }

    /// Adds a name, which every surface on this shape's boundary then has.
    #[must_use]
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.names.push(name.into());
        self
    }

    /// A box that holds the shape. It can be loose after an intersection or a difference.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// The number of axes.
    pub fn dimension(&self) -> usize {
        self.bounds.dimension
    }

    /// The names of this shape and of all shapes and faces of meshes within it, sorted and without repeats.
    pub fn names(&self) -> Vec<&str> {
        let mut names = BTreeSet::from_iter(self.names.iter().map(String::as_str));
        match &self.kind {
            Kind::Primitive(primitive) => {
                names.extend(primitive.names().into_iter().flat_map(|names| names.iter().map(String::as_str)));
            }
            Kind::Operation(_, operands) => names.extend(operands.iter().flat_map(Self::names)),
        }
        names.into_iter().collect()
    }

    /// The rounding error in this shape's curved and slanted faces.
    pub(crate) fn rounding(&self) -> f64 {
        match &self.kind {
            Kind::Primitive(Primitive::Cuboid(_)) => 0.0,
            Kind::Primitive(Primitive::Polyhedron(solid)) => solid.rounding,
            Kind::Primitive(_) => ROUNDING * self.bounds.magnitude(),
            Kind::Operation(_, operands) => operands.iter().map(Self::rounding).fold(0.0, f64::max),
        }
    }

    pub(crate) fn primitive(primitive: Primitive) -> Self {
        let bounds = primitive.bounds();
        Self { kind: Kind::Primitive(primitive), names: vec![], bounds, depth: 0, primitives: 1 }
    }

    fn combine(operation: Operation, shapes: Vec<Shape>) -> Result<Self, Error> {
        let first = shapes.first().ok_or(Error::NoOperands { operation: operation.name() })?;
        check_same_dimension(first.dimension(), &shapes)?;
        let depth = 1 + shapes.iter().map(|shape| shape.depth).fold(0, usize::max);
        if depth > MAX_DEPTH {
            return Err(Error::TooDeep);
        }
        let primitives = shapes.iter().map(|shape| shape.primitives).sum();
        if primitives > MAX_PRIMITIVES {
            return Err(Error::TooManyPrimitives { found: primitives });
        }
        let mut boxes = shapes.iter().map(Self::bounds);
        let bounds = match operation {
            Operation::Union => boxes.fold(first.bounds, Bounds::union),
            Operation::Intersection => {
                boxes.try_fold(first.bounds, Bounds::intersection).ok_or(Error::EmptyIntersection)?
            }
            Operation::Difference => first.bounds,
        };
        let kind = Kind::Operation(operation, shapes.into());
        Ok(Self { kind, names: vec![], bounds, depth, primitives })
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shape = formatter.debug_struct("Shape");
        shape.field("bounds", &self.bounds).field("names", &self.names()).finish_non_exhaustive()
    }
}

impl Operation {
    fn name(self) -> &'static str {
        match self {
            Self::Union => "union",
            Self::Intersection => "intersection",
            Self::Difference => "difference",
        }
    }
}

fn check_radius(radius: f64) -> Result<(), Error> {
    check_finite("the radius", &[radius])?;
    if radius > 0.0 { Ok(()) } else { Err(Error::Radius { found: radius }) }
}

fn check_dimension(found: usize) -> Result<(), Error> {
    if (1..=3).contains(&found) { Ok(()) } else { Err(Error::Dimension { found }) }
}

pub(crate) fn check_same_dimension<'a>(
    expected: usize,
    shapes: impl IntoIterator<Item = &'a Shape>,
) -> Result<(), Error> {
    match shapes.into_iter().map(Shape::dimension).find(|&found| found != expected) {
        Some(found) => Err(Error::MixedDimensions { expected, found }),
        None => Ok(()),
    }
}
