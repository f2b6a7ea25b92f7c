//! What can be wrong with a mesh.

use crate::error::coordinates;
use crate::{MAX_ELEMENTS, MAX_TRIANGLES, MAX_VERTICES};

/// Why a mesh was refused. Lines are counted from one.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant and fields")]
pub enum MeshError {
    #[error("expected an STL file or a Gmsh file, found neither")]
    UnknownFormat,
    #[error("expected {expected} bytes in a binary STL file of {triangles} triangles, found {found}")]
    Truncated { triangles: usize, expected: usize, found: usize },
    #[error("line {line}: expected {expected}, found {found}")]
    Syntax { line: usize, expected: &'static str, found: String },
    #[error("expected a Gmsh file in ASCII, found a binary one: save it with `Mesh.Binary = 0`")]
    BinaryGmsh,
    #[error("expected at most {MAX_ELEMENTS} nodes and as many elements, found {found}")]
    TooManyElements { found: usize },
    #[error("expected at most {MAX_TRIANGLES} triangles on the surface, found {found}")]
    TooManyTriangles { found: usize },
    #[error("expected at most {MAX_VERTICES} edges on the outline, found {found}")]
    TooManyEdges { found: usize },
    #[error("expected finite coordinates below 1e50, found a node at {}", coordinates(point))]
    OutOfRange { point: Vec<f64> },

    #[error("expected 2 or 3 coordinates for a mesh, found {found}")]
    Dimension { found: usize },
    #[error("expected a mesh in a plane of constant z for 2 coordinates, found a node at {}", coordinates(point))]
    NotPlanar { point: Vec<f64> },
    #[error(
        "expected elements that fill {dimension} dimensions, found none (Gmsh saves only the physical groups, if \
         there are any)"
    )]
    Empty { dimension: usize },
    #[error(
        "the mesh has physical surfaces but no volume elements: Gmsh saves only the physical groups, so add a \
         `Physical Volume` and mesh in 3D (as it is, {symptom})"
    )]
    NoVolume { symptom: Box<MeshError> },
    #[error(
        "the mesh names the group `{name}`, but none of its elements is in any group: in format 2.2, \
         `Mesh.SaveAll = 1` drops the groups, so save it with `Mesh.SaveAll = 0` or in format 4.1"
    )]
    LostGroup { name: String },
    #[error("the mesh has no region named `{name}`")]
    UnknownRegion { name: String, known: Vec<String> },
    #[error("the surface is open: only one triangle has the edge from {} to {}", coordinates(from), coordinates(to))]
    Open { from: Vec<f64>, to: Vec<f64> },
    #[error(
        "the surface is not a manifold: {triangles} triangles share the edge from {} to {}",
        coordinates(from),
        coordinates(to)
    )]
    NonManifold { triangles: usize, from: Vec<f64>, to: Vec<f64> },
    #[error(
        "the mesh crosses or lies against itself near {}: its bodies must be apart, or share their nodes",
        coordinates(point)
    )]
    Overlap { point: Vec<f64> },
}
