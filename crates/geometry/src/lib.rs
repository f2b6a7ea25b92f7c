//! Shapes, set operations, named faces and the interfaces between subdomains.

mod bounds;

pub use bounds::Bounds;

/// A position or a direction. Components past the dimension in use are zero.
pub type Point = nalgebra::Vector3<f64>;
