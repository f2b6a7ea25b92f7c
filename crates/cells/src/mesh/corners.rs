//! The points, and in three dimensions the edges, at which a solution may be singular.
//!
//! They are where two pieces of a boundary or an interface meet, and where a boundary condition changes.

use seamline_nets::cells::BoxTree;

use super::{Element, Focus};

/// A point or an edge: a box in space that is flat along at least two axes.
pub(super) type Corner = Vec<[f64; 2]>;

/// All such places of a problem.
pub(crate) struct Corners {
    list: Vec<Corner>,
    tree: BoxTree,
    tolerance: f64,
}

impl Corners {
    pub(super) fn new(mut list: Vec<Corner>, tolerance: f64) -> Self {
        list.retain(|corner| flat_axes(corner).count() >= 2);
        list.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
        list.dedup();
        // The tree tells boxes apart by their widths, so none may be flat.
        let grown = Vec::from_iter(list.iter().map(|corner| grown(corner, tolerance)));
        Self { tree: BoxTree::new(grown.iter().map(Vec::as_slice).enumerate()), list, tolerance }
    }

    /// Whether a cell touches a corner: an edge must run along it, and not just end at it.
    pub(super) fn touches(&self, element: &Element, corner: &Corner) -> bool {
        corner.iter().zip(&element.cell.space).all(|(&[lower, upper], own)| {
            let margin = if lower == upper { -self.tolerance } else { self.tolerance };
            own[0] + margin <= upper && lower <= own[1] - margin
        })
    }

    /// The corners of a cell, each with how near the centre of its misfits is to it: 1 on it, and -1 opposite.
    pub(super) fn of(&self, element: &Element, focus: &Focus) -> Vec<(&Corner, f64)> {
        let nearness = |corner: &Corner| {
            let along =
                |axis: usize| 2.0 * (corner[axis][0] - element.middle(axis)) / element.width(axis) * focus[axis];
            flat_axes(corner).map(along).sum::<f64>() / flat_axes(corner).count() as f64
        };
        let near = self.tree.meeting(&element.cell.space).into_iter().map(|index| &self.list[index]);
        near.filter(|corner| self.touches(element, corner)).map(|corner| (corner, nearness(corner))).collect()
    }
}

/// The axes across a corner.
pub(super) fn flat_axes(corner: &Corner) -> impl Iterator<Item = usize> {
    (0..corner.len()).filter(|&axis| corner[axis][0] == corner[axis][1])
}

fn grown(corner: &Corner, margin: f64) -> Corner {
    corner.iter().map(|[lower, upper]| [lower - margin, upper + margin]).collect()
}
