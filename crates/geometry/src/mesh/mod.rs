//! Mesh files, and the shapes that they describe.

mod element;
mod error;
mod gmsh;
mod outline;
mod sides;
mod stl;
mod text;
mod winding;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

pub use error::MeshError;

use self::element::Element;
use crate::primitive::Primitive;
use crate::{Point, Shape};

/// Nodes closer than about this fraction of the largest coordinate are one.
const WELD: f64 = 1e-12;
/// Products of a few coordinates below this stay finite.
const LARGEST: f64 = 1e50;

/// The contents of an STL or a Gmsh file.
#[derive(Clone)]
pub struct Mesh {
    nodes: Vec<Point>,
    elements: Vec<Element>,
    /// The relative error in a coordinate.
    precision: f64,
    /// The physical groups that the file names, though none of its elements is in any group.
    lost_groups: Vec<String>,
    /// Whether the surface elements may be all that Gmsh saved of a solid.
    may_lack_volume: bool,
}

impl Mesh {
    /// Reads STL, binary or ASCII, or Gmsh's ASCII formats 2.2 and 4.1. The contents tell which it is.
    pub fn read(bytes: &[u8]) -> Result<Self, MeshError> {
        let mut mesh = if stl::is_binary(bytes) {
            stl::read_binary(bytes)?
        } else {
            let text = String::from_utf8_lossy(bytes);
            let text = text.trim_start_matches('\u{feff}');
            match text.trim_start().get(..5).map(str::to_ascii_lowercase).as_deref() {
                Some("solid") => stl::read_ascii(text)?,
                Some("$mesh" | "$comm") => gmsh::read(text)?,
                _ => return Err(MeshError::UnknownFormat),
            }
        };
        check_range(&mesh.nodes)?;
        mesh.weld();
        Ok(mesh)
    }

    fn empty(precision: f64) -> Self {
        Self { nodes: Vec::new(), elements: Vec::new(), precision, lost_groups: Vec::new(), may_lack_volume: false }
    }

    /// Fails if the file names this physical group, but was saved in a way that took all elements out of their groups.
    pub fn check_group_kept(&self, name: &str) -> Result<(), MeshError> {
        let is_lost = self.lost_groups.iter().any(|lost| lost == name);
        if is_lost { Err(MeshError::LostGroup { name: name.to_owned() }) } else { Ok(()) }
    }

    /// What the mesh fills or encloses in 2 or 3 dimensions, with its coordinates multiplied by `scale`.
    ///
    /// A `region` keeps one physical group of the mesh's own dimension. The groups of the boundary's dimension, and
    /// the solids of an ASCII STL file, become names of the shape's surfaces.
    pub fn shape(&self, dimension: usize, region: Option<&str>, scale: f64) -> Result<Shape, MeshError> {
        region.map_or(Ok(()), |name| self.check_group_kept(name))?;
        self.solid(dimension, region, scale).map_err(|error| match error {
            MeshError::Open { .. } | MeshError::NonManifold { .. } | MeshError::UnknownRegion { .. }
                if dimension == 3 && self.may_lack_volume =>
            {
                self.blame_missing_volume(error)
            }
            _ => error,
        })
    }

    /// Surfaces that do close are a solid without any volume elements, and then a wrong region is only misspelt.
    fn blame_missing_volume(&self, error: MeshError) -> MeshError {
        let is_misspelt = matches!(error, MeshError::UnknownRegion { .. }) && self.solid(3, None, 1.0).is_ok();
        if is_misspelt { error } else { MeshError::NoVolume { symptom: Box::new(error) } }
    }

    fn solid(&self, dimension: usize, region: Option<&str>, scale: f64) -> Result<Shape, MeshError> {
        if !(2..=3).contains(&dimension) {
            return Err(MeshError::Dimension { found: dimension });
        }
        let nodes = Vec::from_iter(self.nodes.iter().map(|node| scale * node));
        check_range(&nodes)?;
        let own = self.elements.iter().map(Element::dimension).max().filter(|&own| own >= 2);
        let own = own.ok_or(MeshError::Empty { dimension })?;
        let cells = self.cells(own, region)?;
        if dimension == 2 {
            outline::check_planar(&nodes, &cells)?;
        }
        let sides = if own == dimension { sides::outer(&nodes, &cells)? } else { sides::of_surface(&cells) };
        let sides = sides::named(sides, self.elements.iter().filter(|element| element.dimension() + 1 == dimension));
        Ok(Shape::primitive(match dimension {
            2 => Primitive::Polygon(Arc::new(outline::polygon(&nodes, &sides)?)),
            _ => Primitive::Polyhedron(Arc::new(winding::polyhedron(&nodes, &sides, own == 3, self.precision)?)),
        }))
    }

    /// The elements of one dimension in a region. Format 2.2 repeats an element for each of its groups.
    fn cells(&self, dimension: usize, region: Option<&str>) -> Result<Vec<&Element>, MeshError> {
        let all = self.elements.iter().filter(|element| element.dimension() == dimension);
        let is_wanted = |element: &&Element| region.is_none_or(|region| element.names.iter().any(|n| n == region));
        let mut seen = HashSet::new();
        let cells = Vec::from_iter(all.clone().filter(is_wanted).filter(|cell| seen.insert(cell.key())));
        match region {
            Some(name) if cells.is_empty() => {
                let known = BTreeSet::from_iter(all.flat_map(|element| element.names.iter()));
                Err(MeshError::UnknownRegion { name: name.to_owned(), known: known.into_iter().cloned().collect() })
            }
            _ => Ok(cells),
        }
    }

    /// Makes elements share the nodes that are at one place.
    fn weld(&mut self) {
        let step = WELD * self.nodes.iter().map(Point::amax).fold(f64::MIN_POSITIVE, f64::max);
        let mut first = HashMap::new();
        let place = |node: &Point| [node.x, node.y, node.z].map(|x| (x / step).round() as i64);
        let welded = Vec::from_iter(self.nodes.iter().zip(0..).map(|(node, i)| *first.entry(place(node)).or_insert(i)));
        for node in self.elements.iter_mut().flat_map(Element::nodes_mut) {
            *node = welded[*node as usize];
        }
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Mesh").field("elements", &self.elements.len()).finish_non_exhaustive()
    }
}

fn check_range(nodes: &[Point]) -> Result<(), MeshError> {
    match nodes.iter().find(|node| !node.iter().all(|x| x.abs() < LARGEST)) {
        Some(node) => Err(MeshError::OutOfRange { point: node.as_slice().to_vec() }),
        None => Ok(()),
    }
}
