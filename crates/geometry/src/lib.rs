#![doc = include_str!("../README.md")]

mod arrangement;
mod bounds;
mod convex;
mod decomposition;
mod error;
mod index;
mod mesh;
mod numerics;
mod patch;
mod primitive;
mod quadrature;
mod region;
mod scene;
mod set;
mod shape;
mod surface;

pub use bounds::Bounds;
pub use convex::Convex;
pub use decomposition::{Decomposition, Interface, Part};
pub use error::Error;
pub use mesh::{Mesh, MeshError};
pub use numerics::bisect;
pub use quadrature::{Clip, MAX_GAUSS_NODES, Quadrature, gauss_legendre};
pub use region::Region;
pub use shape::Shape;
pub use surface::Surface;

/// A position or a direction. Components past the dimension in use are zero.
pub type Point = nalgebra::Vector3<f64>;

/// The most parts in a decomposition.
pub const MAX_PARTS: usize = 4096;
/// The most parts that may overlap in one place.
pub const MAX_OVERLAPPING: usize = 64;
/// The most boxes, balls, meshes and other primitives in one shape.
pub const MAX_PRIMITIVES: usize = 4096;
/// The most levels of set operations in one shape.
pub const MAX_DEPTH: usize = 128;
/// The most triangles on the surface of a mesh.
pub const MAX_TRIANGLES: usize = 1_000_000;
/// The most nodes in a Gmsh file, and the most elements.
pub const MAX_ELEMENTS: usize = 4_000_000;
/// The most vertices of a polygon, or of the outline of a plane mesh.
pub const MAX_VERTICES: usize = 10_000;
