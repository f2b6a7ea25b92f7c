//! From the outer edges of a plane mesh to a polygon with holes.

use std::collections::BTreeMap;

use super::element::Element;
use super::sides::Side;
use super::{MeshError, WELD};
use crate::primitive::{Names, Polygon, Segment};
use crate::{MAX_VERTICES, Point};

/// A vertex of a loop, with the names of the edge that leaves it.
type Vertex<'a> = (Point, &'a Names);

pub(super) fn check_planar(nodes: &[Point], cells: &[&Element]) -> Result<(), MeshError> {
    let mut used = cells.iter().flat_map(|cell| cell.nodes()).map(|&node| &nodes[node as usize]);
    let (level, noise) = (used.clone().next().map_or(0.0, |node| node.z), noise(nodes));
    match used.find(|node| (node.z - level).abs() > noise) {
        Some(node) => Err(MeshError::NotPlanar { point: node.as_slice().to_vec() }),
        None if cells.iter().any(|cell| cell.dimension() != 2) => Err(MeshError::Empty { dimension: 2 }),
        None => Ok(()),
    }
}

/// Edges that lie on one line and have the same names become one.
pub(super) fn polygon(nodes: &[Point], sides: &[(Side, Names)]) -> Result<Polygon, MeshError> {
    let (noise, mut edges) = (noise(nodes), Vec::new());
    for ring in loops(nodes, sides)? {
        let around = |i: usize| [i + ring.len() - 1, i, i + 1].map(|j| ring[j % ring.len()]);
        let corners = (0..ring.len()).map(around).filter(|&three| !is_straight(three, noise));
        let (vertices, names): (Vec<_>, Vec<_>) =
            corners.map(|[_, (vertex, names), _]| (vertex, names.clone())).unzip();
        edges.extend(Segment::ring(&vertices).into_iter().zip(names));
    }
    if edges.len() > MAX_VERTICES {
        return Err(MeshError::TooManyEdges { found: edges.len() });
    }
    let polygon = Polygon::named(edges).ok_or(MeshError::Empty { dimension: 2 })?;
    polygon.overlap(noise).map_or(Ok(polygon), |point| Err(overlap(point)))
}

fn loops<'a>(nodes: &[Point], sides: &'a [(Side, Names)]) -> Result<Vec<Vec<Vertex<'a>>>, MeshError> {
    let at = |node: u32| nodes[node as usize].xy().push(0.0);
    let mut leaving = BTreeMap::from_iter(sides.iter().map(|([from, to, ..], names)| ((*from, *to), names)));
    let mut loops = Vec::new();
    while let Some(((start, mut node), names)) = leaving.pop_first() {
        let mut ring = vec![(at(start), names)];
        while node != start {
            // Only cells that fold over each other leave a dead end.
            let (&edge, &names) = leaving.range((node, 0)..(node + 1, 0)).next().ok_or_else(|| overlap(at(node)))?;
            leaving.remove(&edge);
            ring.push((at(node), names));
            node = edge.1;
        }
        loops.push(ring);
    }
    Ok(loops)
}

fn is_straight([(before, incoming), (vertex, outgoing), (after, _)]: [Vertex<'_>; 3], noise: f64) -> bool {
    incoming == outgoing && Segment::new(before, after).distance(&vertex) <= noise
}

fn noise(nodes: &[Point]) -> f64 {
    WELD * nodes.iter().map(Point::amax).fold(0.0, f64::max)
}

fn overlap(point: Point) -> MeshError {
    MeshError::Overlap { point: vec![point.x, point.y] }
}
