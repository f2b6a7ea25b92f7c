//! All the primitives of a decomposition, numbered, and snapped so that they touch exactly.

use std::sync::Arc;

use crate::error::check_finite;
use crate::primitive::{Polygon, Primitive, Segment};
use crate::set::Set;
use crate::shape::{Kind, Operation};
use crate::{Bounds, Error, Point, Shape};

/// The tolerance, as a fraction of the domain's diagonal.
pub(crate) const RELATIVE_TOLERANCE: f64 = 1e-9;
/// The rounding error allowed for in a coordinate, relative to its size.
pub(crate) const ROUNDING: f64 = 32.0 * f64::EPSILON;

pub(crate) struct Scene {
    /// Holds the domain.
    pub bounds: Bounds,
    pub tolerance: f64,
    pub primitives: Vec<Primitive>,
    /// For each primitive, the named shapes that it is part of.
    pub names: Vec<Vec<(String, Arc<Set>)>>,
    /// For each axis, the coordinates of all corners so far, ascending.
    corners: [Vec<f64>; 3],
}

impl Scene {
    /// An empty scene with a tolerance that suits these shapes, in a domain within `bounds`.
    pub(crate) fn new<'a>(bounds: Bounds, shapes: impl Iterator<Item = &'a Shape>) -> Result<Self, Error> {
        check_finite("the size of the domain", &[bounds.diagonal()])?;
        let rounding = shapes.map(Shape::rounding).fold(ROUNDING * bounds.magnitude(), f64::max);
        let tolerance = RELATIVE_TOLERANCE * bounds.diagonal() + rounding;
        Ok(Self { bounds, tolerance, primitives: vec![], names: vec![], corners: Default::default() })
    }

    /// The least distance between distinct corners or cuts. It leaves the middle of the shortest
    /// piece clear of the faces at its ends.
    pub(crate) fn resolution(&self) -> f64 {
        4.0 * self.tolerance
    }

    pub(crate) fn coordinates(&self, point: &Point) -> Vec<f64> {
        point.as_slice()[..self.bounds.dimension].to_vec()
    }

    /// Adds a shape's primitives. Their corners move onto those of earlier shapes within reach.
    pub(crate) fn add(&mut self, shape: &Shape) -> Result<Arc<Set>, Error> {
        let first = self.primitives.len();
        let set = match &shape.kind {
            Kind::Primitive(primitive) => {
                let primitive = self.fit(primitive)?;
                self.primitives.push(primitive.clone());
                self.names.push(Vec::new());
                Set::primitive(first, primitive)
            }
            Kind::Operation(operation, operands) => {
                let sets = operands.iter().map(|shape| self.add(shape)).collect::<Result<_, _>>()?;
                match operation {
                    Operation::Union => Set::union(sets),
                    Operation::Intersection => Set::intersection(sets),
                    Operation::Difference => Set::difference(sets),
                }
            }
        };
        for names in &mut self.names[first..] {
            names.extend(shape.names.iter().map(|name| (name.clone(), set.clone())));
        }
        Ok(set)
    }

    /// Moves each coordinate onto that of a corner, if one is within the resolution.
    pub(crate) fn snap(&self, point: Point) -> Point {
        Point::from_fn(|axis, _| match self.find_corner(axis, point[axis]) {
            Ok(i) => self.corners[axis][i],
            Err(_) => point[axis],
        })
    }

    fn fit(&mut self, primitive: &Primitive) -> Result<Primitive, Error> {
        let bounds = primitive.bounds();
        let too_thin = Error::TooThin { point: self.coordinates(&bounds.center()), least: 2.0 * self.resolution() };
        let width = match primitive {
            Primitive::Cylinder(cylinder) => cylinder.length().min(2.0 * cylinder.radius),
            _ => (0..bounds.dimension).map(|axis| bounds.extent(axis)).fold(f64::INFINITY, f64::min),
        };
        if width <= 2.0 * self.resolution() {
            return Err(too_thin);
        }
        Ok(match primitive {
            Primitive::Cuboid(_) => {
                let Bounds { lower, upper, dimension } = self.cropped(bounds);
                let (lower, upper) = (self.add_corner(lower), self.add_corner(upper));
                Primitive::Cuboid(Bounds { lower, upper, dimension })
            }
            Primitive::Polygon(outline) if outline.is_mesh() => {
                let snapped = |edge: &Segment| Segment::new(self.add_corner(edge.start), self.add_corner(edge.end));
                let edges = outline.edges.iter().map(snapped).zip(outline.names.iter().cloned());
                Primitive::Polygon(Arc::new(Polygon::named(edges).ok_or(too_thin)?))
            }
            Primitive::Polygon(polygon) => {
                let vertices = polygon.edges.iter().map(|edge| self.add_corner(edge.start));
                Primitive::Polygon(Arc::new(Polygon::new(vertices)?))
            }
            _ => primitive.clone(),
        })
    }

    /// Cuts a box down to the domain's surroundings, so that a huge one that stands for a
    /// half-space costs no precision.
    fn cropped(&self, cuboid: Bounds) -> Bounds {
        let surroundings = self.bounds.grown(self.bounds.diagonal());
        let matters = cuboid.meets(&self.bounds.grown(self.resolution()));
        cuboid.intersection(surroundings).filter(|_| matters).unwrap_or(cuboid)
    }

    fn add_corner(&mut self, point: Point) -> Point {
        for axis in 0..self.bounds.dimension {
            if let Err(i) = self.find_corner(axis, point[axis]) {
                // Adding zero turns -0 into 0, so that equal coordinates have equal bits.
                self.corners[axis].insert(i, point[axis] + 0.0);
            }
        }
        self.snap(point)
    }

    /// The index of a corner coordinate within the resolution, or else where to insert one.
    fn find_corner(&self, axis: usize, value: f64) -> Result<usize, usize> {
        let corners = &self.corners[axis];
        let i = corners.partition_point(|&corner| corner < value - self.resolution());
        let found = corners.get(i).is_some_and(|&corner| corner <= value + self.resolution());
        if found { Ok(i) } else { Err(i) }
    }
}
