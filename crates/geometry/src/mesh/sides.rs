//! The edges or faces that bound a set of cells.

use std::collections::{BTreeSet, HashMap};

use super::MeshError;
use super::element::{Element, NO_NODE, padded, sorted};
use crate::Point;
use crate::primitive::Names;

/// Two, three or four nodes in order, and then [`NO_NODE`].
pub(super) type Side = [u32; 4];

/// The sides that only one cell has, facing outwards.
pub(super) fn outer(nodes: &[Point], cells: &[&Element]) -> Result<Vec<Side>, MeshError> {
    let mut all = Vec::new();
    for cell in cells {
        let is_mirrored = signed_measure(nodes, cell) < 0.0;
        all.extend(cell.sides().map(|side| (sorted(side), if is_mirrored { reversed(side) } else { side })));
    }
    all.sort_unstable();
    let mut outer = Vec::new();
    for twins in all.chunk_by(|a, b| a.0 == b.0) {
        match twins {
            [(_, side)] => outer.push(*side),
            [_, _] => {}
            _ => {
                let point = nodes[twins[0].0[0] as usize].as_slice()[..cells[0].dimension()].to_vec();
                return Err(MeshError::Overlap { point });
            }
        }
    }
    Ok(outer)
}

/// The cells of a surface mesh, as the sides of what it encloses.
pub(super) fn of_surface(cells: &[&Element]) -> Vec<Side> {
    cells.iter().map(|cell| as_side(cell)).collect()
}

/// Gives each side the names of the elements that lie on it.
pub(super) fn named<'a>(sides: Vec<Side>, elements: impl Iterator<Item = &'a Element>) -> Vec<(Side, Names)> {
    let mut names = HashMap::<Side, Names>::new();
    for element in elements.filter(|element| !element.names.is_empty()) {
        let unite = |known: &mut Names| {
            *known = BTreeSet::from_iter(known.iter().chain(&*element.names).cloned()).into_iter().collect();
        };
        names.entry(sorted(as_side(element))).and_modify(unite).or_insert_with(|| element.names.clone());
    }
    let nameless = Names::default();
    sides.into_iter().map(|side| (side, names.get(&sorted(side)).unwrap_or(&nameless).clone())).collect()
}

/// A face as triangles. The cells on both sides of a quadrangle choose the same diagonal.
pub(super) fn triangles(side: Side) -> impl Iterator<Item = [u32; 3]> {
    let [a, b, c, d] = side;
    let halves = if d == NO_NODE || a.min(c) < b.min(d) { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] };
    halves.into_iter().filter(|&[a, b, c]| c != NO_NODE && a != b && b != c && c != a)
}

fn as_side(element: &Element) -> Side {
    padded(element.nodes().iter().copied())
}

fn reversed(side: Side) -> Side {
    padded(side.into_iter().rev().filter(|&node| node != NO_NODE))
}

/// A multiple of the area or the volume, by the divergence theorem.
fn signed_measure(nodes: &[Point], cell: &Element) -> f64 {
    let at = |node: u32| nodes[node as usize] - nodes[cell.nodes()[0] as usize];
    match cell.dimension() {
        2 => cell.sides().map(|[a, b, ..]| at(a).cross(&at(b)).z).sum(),
        _ => cell.sides().flat_map(triangles).map(|[a, b, c]| at(a).cross(&at(b)).dot(&at(c))).sum(),
    }
}
