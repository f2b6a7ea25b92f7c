//! Gmsh's ASCII formats 2.2 and 4.1, as in the "MSH file format" sections of its reference manual.
//!
//! Nothing is allocated for a declared count, so memory follows the size of the file.

use std::collections::HashMap;

use super::element::{Element, Kind};
use super::text::Text;
use super::{Mesh, MeshError};
use crate::MAX_ELEMENTS;
use crate::primitive::Names;

/// Gmsh writes sixteen digits, but places nodes on curves less exactly than that.
const PRECISION: f64 = 1e-12;
/// The most physical groups that one entity may be in.
const MOST_GROUPS: usize = 256;
/// Twice what Gmsh allows.
const NAME_BYTES: usize = 256;

/// The dimension and the tag of a physical group or of an entity.
type Id = (usize, i64);

#[derive(Clone, Copy, PartialEq)]
enum Version {
    Two,
    Four,
}

struct Reader<'a> {
    text: Text<'a>,
    mesh: Mesh,
    /// From a node's tag to its index.
    indices: HashMap<u64, u32>,
    group_names: HashMap<Id, &'a str>,
    /// The names of each entity in format 4.1, and of each physical group in format 2.2.
    names: HashMap<Id, Names>,
}

pub(super) fn read(text: &str) -> Result<Mesh, MeshError> {
    let mut reader = Reader {
        text: Text::new(text),
        mesh: Mesh::empty(PRECISION),
        indices: HashMap::new(),
        group_names: HashMap::new(),
        names: HashMap::new(),
    };
    let mut version = None;
    while let Some(word) = reader.text.word() {
        let section = word.strip_prefix('$').ok_or_else(|| reader.text.unexpected("a section", Some(word)))?;
        let is_end = |word: &str| word.strip_prefix("$End") == Some(section);
        match (section, version) {
            ("MeshFormat", _) => version = Some(reader.format()?),
            ("PhysicalNames", _) => reader.physical_names()?,
            ("Entities", Some(Version::Four)) => reader.entities()?,
            ("Nodes", Some(Version::Two)) => reader.listed_nodes(false)?,
            ("ParametricNodes", Some(Version::Two)) => reader.listed_nodes(true)?,
            ("Nodes", Some(Version::Four)) => reader.node_blocks()?,
            ("Elements", Some(Version::Two)) => reader.listed_elements()?,
            ("Elements", Some(Version::Four)) => reader.element_blocks()?,
            ("PartitionedEntities", _) => return Err(reader.text.unexpected("a mesh with no partitions", Some(word))),
            _ => {
                while !reader.text.take("the end of the section", |word| Some(is_end(word)))? {}
                continue;
            }
        }
        reader.text.take("the end of the section", |word| is_end(word).then_some(()))?;
    }
    Ok(reader.finish(version))
}

impl Reader<'_> {
    /// Notes what Gmsh may have left out when it saved the file.
    fn finish(mut self, version: Option<Version>) -> Mesh {
        let Mesh { nodes, elements, .. } = &self.mesh;
        let is_grouped = |element: &Element| !element.names.is_empty();
        let has_volume = elements.iter().any(|element| element.dimension() == 3);
        let has_physical_surface = elements.iter().any(|element| element.dimension() == 2 && is_grouped(element));
        // Format 2.2 does not list the entities, so there only a mesh in a plane of constant z is surely no solid's.
        let may_be_solid = match version {
            Some(Version::Four) => self.names.keys().any(|(dimension, _)| *dimension == 3),
            _ => nodes.iter().any(|node| node.z != nodes[0].z),
        };
        if version == Some(Version::Two) && !elements.iter().any(is_grouped) {
            self.mesh.lost_groups = self.group_names.into_values().map(str::to_owned).collect();
        }
        self.mesh.may_lack_volume = may_be_solid && has_physical_surface && !has_volume;
        self.mesh
    }

    fn format(&mut self) -> Result<Version, MeshError> {
        let version = self.text.take("format 2.2 or 4.1", |word| match word {
            "2" | "2.0" | "2.1" | "2.2" => Some(Version::Two),
            "4.1" => Some(Version::Four),
            _ => None,
        })?;
        if self.text.number::<u8>("0 for ASCII")? != 0 {
            return Err(MeshError::BinaryGmsh);
        }
        self.text.rest_of_line();
        Ok(version)
    }

    fn physical_names(&mut self) -> Result<(), MeshError> {
        for _ in 0..self.count(self.group_names.len())? {
            let id = self.id()?;
            let name = self.text.rest_of_line().trim_matches('"');
            if name.len() > NAME_BYTES {
                return Err(self.text.unexpected("a name of at most 256 bytes", Some(name)));
            }
            self.group_names.insert(id, name);
        }
        Ok(())
    }

    fn entities(&mut self) -> Result<(), MeshError> {
        let counts = [self.count(0)?, self.count(0)?, self.count(0)?, self.count(0)?];
        for (dimension, count) in counts.into_iter().enumerate() {
            for _ in 0..count {
                let tag = self.text.number("an entity's tag")?;
                // A point has its place here, and the others their bounds.
                for _ in 0..if dimension == 0 { 3 } else { 6 } {
                    self.text.number::<f64>("a coordinate")?;
                }
                let is_few = |word: &str| word.parse().ok().filter(|&count| count <= MOST_GROUPS);
                let groups = 0..self.text.take("a count of at most 256 physical groups", is_few)?;
                let names = groups.map(|_| self.text.number("a group's tag").map(|tag| self.name((dimension, tag))));
                let names = names.collect::<Result<_, _>>()?;
                self.names.insert((dimension, tag), names);
                self.text.rest_of_line();
            }
        }
        Ok(())
    }

    fn listed_nodes(&mut self, is_parametric: bool) -> Result<(), MeshError> {
        for _ in 0..self.count(self.mesh.nodes.len())? {
            self.indices.insert(self.text.number("a node's tag")?, self.mesh.nodes.len() as u32);
            self.mesh.nodes.push(self.text.point()?);
            if is_parametric {
                // The node's entity follows, and its coordinates on that.
                self.text.rest_of_line();
            }
        }
        Ok(())
    }

    fn node_blocks(&mut self) -> Result<(), MeshError> {
        for _ in 0..self.blocks()? {
            self.id()?;
            self.text.number::<u8>("0 or 1")?;
            let first = self.mesh.nodes.len();
            let indices = first..first + self.count(first)?;
            for index in indices.clone() {
                self.indices.insert(self.text.number("a node's tag")?, index as u32);
            }
            for _ in indices {
                self.mesh.nodes.push(self.text.point()?);
                // Parametric coordinates may follow.
                self.text.rest_of_line();
            }
        }
        Ok(())
    }

    fn listed_elements(&mut self) -> Result<(), MeshError> {
        for _ in 0..self.count(self.mesh.elements.len())? {
            self.text.number::<u64>("an element's tag")?;
            let kind = self.kind()?;
            let tags = (0..self.text.number::<u8>("a count of tags")?).map(|_| self.text.number("a tag"));
            // The first is the physical group, or zero for none.
            let group = (kind.dimension(), tags.collect::<Result<Vec<i64>, _>>()?.first().copied().unwrap_or(0));
            if !self.names.contains_key(&group) {
                self.names.insert(group, Names::from_iter((group.1 != 0).then(|| self.name(group))));
            }
            self.element(kind, self.names[&group].clone())?;
        }
        Ok(())
    }

    fn element_blocks(&mut self) -> Result<(), MeshError> {
        for _ in 0..self.blocks()? {
            let (entity, kind) = (self.id()?, self.kind()?);
            let names = self.names.get(&entity).cloned().unwrap_or_default();
            for _ in 0..self.count(self.mesh.elements.len())? {
                self.text.number::<u64>("an element's tag")?;
                self.element(kind, names.clone())?;
            }
        }
        Ok(())
    }

    /// Reads an element's corners, and skips the nodes that a curved one has after them.
    fn element(&mut self, kind: Kind, names: Names) -> Result<(), MeshError> {
        let mut corners = [0; 8];
        for corner in &mut corners[..kind.corners()] {
            *corner =
                self.text.take("the tag of a listed node", |word| self.indices.get(&word.parse().ok()?).copied())?;
        }
        self.text.rest_of_line();
        self.mesh.elements.push(Element::new(kind, &corners[..kind.corners()], names));
        Ok(())
    }

    fn kind(&mut self) -> Result<Kind, MeshError> {
        self.text.take("the type of an element of first or second order", |word| match word.parse().ok()? {
            15 => Some(Kind::Point),
            1 | 8 => Some(Kind::Line),
            2 | 9 => Some(Kind::Triangle),
            3 | 10 | 16 => Some(Kind::Quadrangle),
            4 | 11 => Some(Kind::Tetrahedron),
            5 | 12 | 17 => Some(Kind::Hexahedron),
            6 | 13 | 18 => Some(Kind::Prism),
            7 | 14 | 19 => Some(Kind::Pyramid),
            _ => None,
        })
    }

    /// The count of blocks, from the line that also has the total and the range of tags.
    fn blocks(&mut self) -> Result<usize, MeshError> {
        let (blocks, _total) = (self.count(0)?, self.count(0)?);
        self.text.rest_of_line();
        Ok(blocks)
    }

    /// A count of items to add to those `so_far`.
    fn count(&mut self, so_far: usize) -> Result<usize, MeshError> {
        let count: usize = self.text.number("a count")?;
        let found = count.saturating_add(so_far);
        if found > MAX_ELEMENTS { Err(MeshError::TooManyElements { found }) } else { Ok(count) }
    }

    fn id(&mut self) -> Result<Id, MeshError> {
        Ok((self.text.number("a dimension")?, self.text.number("a tag")?))
    }

    /// A group with no name goes by its number. A negative tag only reverses the entity.
    fn name(&self, (dimension, tag): Id) -> String {
        let tag = tag.saturating_abs();
        self.group_names.get(&(dimension, tag)).map_or_else(|| tag.to_string(), |name| (*name).to_owned())
    }
}
