//! The elements of a mesh, with their nodes in Gmsh's order.

use crate::primitive::Names;

/// Fills the places of a list of nodes that are not in use.
pub(super) const NO_NODE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Point,
    Line,
    Triangle,
    Quadrangle,
    Tetrahedron,
    Pyramid,
    Prism,
    Hexahedron,
}

#[derive(Clone)]
pub(super) struct Element {
    kind: Kind,
    nodes: [u32; 8],
    /// The physical groups, or the STL solid, that it belongs to.
    pub names: Names,
}

impl Kind {
    pub(super) fn corners(self) -> usize {
        match self {
            Self::Point => 1,
            Self::Line => 2,
            Self::Triangle => 3,
            Self::Quadrangle | Self::Tetrahedron => 4,
            Self::Pyramid => 5,
            Self::Prism => 6,
            Self::Hexahedron => 8,
        }
    }

    pub(super) fn dimension(self) -> usize {
        match self {
            Self::Point => 0,
            Self::Line => 1,
            Self::Triangle | Self::Quadrangle => 2,
            _ => 3,
        }
    }

    /// The corners of each side of a cell. They all face outwards, or in a mirrored cell all inwards.
    fn sides(self) -> &'static [&'static [usize]] {
        match self {
            Self::Point | Self::Line => &[],
            Self::Triangle => &[&[0, 1], &[1, 2], &[2, 0]],
            Self::Quadrangle => &[&[0, 1], &[1, 2], &[2, 3], &[3, 0]],
            Self::Tetrahedron => &[&[0, 2, 1], &[0, 1, 3], &[0, 3, 2], &[1, 2, 3]],
            Self::Pyramid => &[&[0, 3, 2, 1], &[0, 1, 4], &[1, 2, 4], &[2, 3, 4], &[3, 0, 4]],
            Self::Prism => &[&[0, 2, 1], &[3, 4, 5], &[0, 1, 4, 3], &[1, 2, 5, 4], &[2, 0, 3, 5]],
            Self::Hexahedron => {
                &[&[0, 3, 2, 1], &[4, 5, 6, 7], &[0, 1, 5, 4], &[1, 2, 6, 5], &[2, 3, 7, 6], &[3, 0, 4, 7]]
            }
        }
    }
}

impl Element {
    pub(super) fn new(kind: Kind, corners: &[u32], names: Names) -> Self {
        Self { kind, nodes: padded(corners.iter().copied()), names }
    }

    pub(super) fn dimension(&self) -> usize {
        self.kind.dimension()
    }

    pub(super) fn nodes(&self) -> &[u32] {
        &self.nodes[..self.kind.corners()]
    }

    pub(super) fn nodes_mut(&mut self) -> &mut [u32] {
        &mut self.nodes[..self.kind.corners()]
    }

    /// The same for any two elements on the same nodes.
    pub(super) fn key(&self) -> [u32; 8] {
        sorted(self.nodes)
    }

    pub(super) fn sides(&self) -> impl Iterator<Item = [u32; 4]> {
        self.kind.sides().iter().map(|side| padded(side.iter().map(|&corner| self.nodes[corner])))
    }
}

pub(super) fn padded<const N: usize>(mut nodes: impl Iterator<Item = u32>) -> [u32; N] {
    std::array::from_fn(|_| nodes.next().unwrap_or(NO_NODE))
}

pub(super) fn sorted<const N: usize>(mut nodes: [u32; N]) -> [u32; N] {
    nodes.sort_unstable();
    nodes
}
