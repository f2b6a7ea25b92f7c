//! The `mesh` shape.

use std::cell::RefCell;
use std::collections::HashMap;

use seamline_geometry::{Mesh, MeshError, Shape};

use super::Reader;
use crate::specification as spec;
use crate::yaml::Node;

/// The meshes read so far, by the address of their attachment. Many subdomains may be regions of one.
#[derive(Default)]
pub(super) struct Meshes(RefCell<HashMap<*const u8, Result<Mesh, MeshError>>>);

impl Meshes {
    /// Why a physical group that some mesh names is not there, if that is the case.
    pub(super) fn lost_group(&self, name: &str) -> Option<MeshError> {
        self.0.borrow().values().flatten().find_map(|mesh| mesh.check_group_kept(name).err())
    }
}

impl Reader<'_> {
    /// A mesh's shape from a path, or from a map with the path as `file`.
    pub(super) fn mesh(&self, node: &Node) -> Option<Shape> {
        let file = if node.is_map() { self.report.record(node, spec::Mesh::RECORD)?.require("file")? } else { node };
        let region = node.get("region");
        let name = region.map_or(Some(None), |region| self.report.text(region, "a region's name").map(Some));
        let scale = node.get("scale").map_or(Some(1.0), |scale| self.positive(scale));
        let bytes = self.file.attach(file)?;
        let name = name?;
        let scale = scale?;

        let mut meshes = self.file.files.meshes.0.borrow_mut();
        let mesh = meshes.entry(bytes.as_ptr()).or_insert_with(|| Mesh::read(&bytes));
        let dimension = self.file.coordinates.len();
        let error = match mesh.as_ref().map_err(MeshError::clone).and_then(|mesh| mesh.shape(dimension, name, scale)) {
            Ok(shape) => return Some(shape),
            Err(error) => error,
        };
        self.report.refuse(match &error {
            MeshError::UnknownRegion { name, known } => {
                let error = region?.error(error.to_string()).with_help("a region is a physical group of a Gmsh file");
                error.suggesting(name, &Vec::from_iter(known.iter().map(String::as_str)))
            }
            _ => file.error(format!("`{}`: {error}", file.as_text()?)),
        })
    }
}
