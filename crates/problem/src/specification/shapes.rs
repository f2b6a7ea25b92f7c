//! The keys of shapes.

use std::path::Path;

use indexmap::IndexMap;

use super::part::{alternatives, record};
use super::values::Formula;

record! {
    /// A shape as it is stated, with formulas for its sizes. Exactly one of the fields before `name` is given.
    ///
    /// Compiling evaluates it to a [`seamline_geometry::Shape`].
    #[must_use]
    pub struct Form as "shape" {
        /// An interval for each coordinate: `{x: [0, 1], y: [0, 2]}`.
        pub cuboid as "box": Option<Intervals>,
        /// An interval, a disc or a ball.
        pub ball: Option<Ball>,
        /// An ellipse in 2D.
        pub ellipse: Option<Ellipse>,
        /// A cylinder in 3D, between two points or about a centre.
        pub cylinder: Option<Cylinder>,
        /// Vertices in 2D, in either winding.
        pub polygon: Option<Vec<Vec<Formula>>>,
        /// A star-shaped region in 2D.
        pub polar: Option<Polar>,
        /// The path of an STL solid or a Gmsh mesh.
        pub mesh: Option<Mesh>,
        /// What any of these shapes holds.
        pub union: Vec<Form>,
        /// What all of these shapes hold.
        pub intersection: Vec<Form>,
        /// The first shape less the others.
        pub difference: Vec<Form>,
        /// A name for `where` to use.
        pub name: Option<String>,
    }
}

alternatives! {
    /// What a subdomain takes of the domain.
    #[allow(clippy::large_enum_variant, reason = "at most one subdomain is the rest")]
    pub enum Region {
        words "shape" {
            /// What the other subdomains leave of the domain.
            Rest = "rest",
        }
        forms {
            /// What lies in this shape.
            Shape(Form),
        }
    }
}

alternatives! {
    /// The two ends of a box along each coordinate.
    pub enum Intervals {
        forms {
            /// By the coordinates' names.
            ByName(IndexMap<String, Vec<Formula>>),
            /// In the order of the coordinates.
            InOrder(Vec<Vec<Formula>>),
        }
    }
}

record! {
    /// An interval, a disc or a ball.
    pub struct Ball as "ball" {
        /// A number for each coordinate.
        pub center: Vec<Formula>,
        /// A number above 0.
        pub radius: Option<Formula>,
    }
}

record! {
    /// An ellipse in 2D.
    pub struct Ellipse as "ellipse" {
        /// A number for each coordinate.
        pub center: Vec<Formula>,
        /// The two semi-axes, which lie along the coordinates unless there is an `angle`.
        pub radii: Vec<Formula>,
        /// By how much it is turned from the first coordinate towards the second, in radians.
        pub angle: Option<Formula>,
    }
}

record! {
    /// A cylinder in 3D.
    pub struct Cylinder as "cylinder" {
        /// The centre of one cap.
        pub from: Vec<Formula>,
        /// The centre of the other cap.
        pub to: Vec<Formula>,
        /// The middle of its axis, in place of `from` and `to`.
        pub center: Vec<Formula>,
        /// With `center`: a coordinate's name, or a direction.
        pub axis: Vec<Formula>,
        /// With `center`: the distance between the caps.
        pub height: Option<Formula>,
        /// A number above 0.
        pub radius: Option<Formula>,
    }
}

record! {
    /// A region in 2D whose edge lies at a distance from the centre that depends on the angle.
    pub struct Polar as "polar" {
        /// A number for each coordinate.
        pub center: Vec<Formula>,
        /// A positive and periodic formula of `theta`.
        pub radius: Option<Formula>,
    }
}

record! {
    /// A shape from a file.
    pub struct Mesh as "mesh" or file {
        /// The path of an STL solid or a Gmsh mesh.
        pub file: Option<String>,
        /// One physical group of a Gmsh mesh, in place of all of it.
        pub region: Option<String>,
        /// A factor on every coordinate, such as 0.001 for a file in millimetres.
        pub scale: Option<Formula>,
    }
}

impl Form {
    /// An axis-aligned box, from an interval for each coordinate.
    pub fn cuboid(intervals: &[[f64; 2]]) -> Self {
        Self { cuboid: Some(Intervals::InOrder(pairs(intervals))), ..Self::default() }
    }

    /// An interval, a disc or a ball.
    pub fn ball(center: &[f64], radius: f64) -> Self {
        Self { ball: Some(Ball { center: Formula::list(center), radius: Some(radius.into()) }), ..Self::default() }
    }

    /// An ellipse whose semi-axes lie along the coordinates.
    pub fn ellipse(center: [f64; 2], radii: [f64; 2]) -> Self {
        let ellipse = Ellipse { center: Formula::list(&center), radii: Formula::list(&radii), angle: None };
        Self { ellipse: Some(ellipse), ..Self::default() }
    }

    /// A cylinder between the centres of its ends.
    pub fn cylinder(from: [f64; 3], to: [f64; 3], radius: f64) -> Self {
        let [from, to] = [from, to].map(|end| Formula::list(&end));
        let cylinder = Cylinder { from, to, radius: Some(radius.into()), ..Cylinder::default() };
        Self { cylinder: Some(cylinder), ..Self::default() }
    }

    /// A simple polygon.
    pub fn polygon(vertices: &[[f64; 2]]) -> Self {
        Self { polygon: Some(pairs(vertices)), ..Self::default() }
    }

    /// An STL or Gmsh file.
    pub fn mesh(path: impl AsRef<Path>) -> Self {
        let file = Some(path.as_ref().to_string_lossy().into_owned());
        Self { mesh: Some(Mesh { file, ..Mesh::default() }), ..Self::default() }
    }

    /// What lies in this shape or the other.
    pub fn union(self, other: Self) -> Self {
        self.combine(|form| &mut form.union, other)
    }

    /// What lies in both.
    pub fn intersection(self, other: Self) -> Self {
        self.combine(|form| &mut form.intersection, other)
    }

    /// What lies in this shape and not in the other.
    pub fn minus(self, other: Self) -> Self {
        self.combine(|form| &mut form.difference, other)
    }

    /// With a name for a boundary rule to use.
    pub fn named(self, name: &str) -> Self {
        Self { name: Some(name.to_owned()), ..self }
    }

    /// Applies the set operation that has these `operands`.
    ///
    /// A chain of one operation is one list, so that its length is not limited as nesting is.
    fn combine(mut self, operands: fn(&mut Self) -> &mut Vec<Self>, other: Self) -> Self {
        if operands(&mut self).is_empty() || self.name.is_some() {
            let first = std::mem::take(&mut self);
            operands(&mut self).push(first);
        }
        operands(&mut self).push(other);
        self
    }
}

fn pairs(numbers: &[[f64; 2]]) -> Vec<Vec<Formula>> {
    numbers.iter().map(|pair| Formula::list(pair)).collect()
}
