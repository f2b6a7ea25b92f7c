//! Joining the edges of a plane mesh, or of a large polygon, into chains that run from corner to corner.

use super::{Arrangement, Piece};
use crate::numerics::intervals;
use crate::patch::Patch;
use crate::primitive::{Polygon, Segment};

/// The cosine of the turn, 25 degrees, from which a vertex is a corner and not a step along a curve.
const CORNER: f64 = 0.906;
/// An outline with more corners than this is merely rough, and its chains run through them.
const MOST_CORNERS: usize = 128;
/// The fraction of a polygon's diagonal from which an edge is long.
const SHORTEST_SIDE: f64 = 0.05;

/// Consecutive edges with the same surroundings.
struct Chain {
    edges: Vec<Segment>,
    /// That of the first edge.
    piece: Piece,
    /// Whether it is one edge that stays alone, so that it can be periodic or be picked by its coordinate.
    is_side: bool,
}

impl Arrangement<'_> {
    pub(super) fn cut_outline(&self, id: usize, outline: &Polygon) -> Vec<Piece> {
        let edges = &outline.edges;
        let corners = intervals(edges).filter(|[a, b]| a.end == b.start && a.normal.dot(&b.normal) < CORNER);
        let least_cosine = if corners.count() > MOST_CORNERS { f64::NEG_INFINITY } else { CORNER };
        let link = |edge: Segment| {
            let is_side = !outline.is_mesh() && is_side(&edge, outline);
            Some(Chain { edges: vec![edge], piece: self.classify(Patch::Slanted(edge))?, is_side })
        };
        let (mut chains, mut ring) = (Vec::new(), Vec::<Chain>::new());
        for mut next in edges.iter().flat_map(|edge| self.edge_parts(id, edge)).filter_map(link) {
            let end = next.edges[0].end;
            match ring.last_mut() {
                Some(last) if last.leads_to(&next, least_cosine) => last.edges.append(&mut next.edges),
                _ => ring.push(next),
            }
            if end == ring[0].edges[0].start {
                close(&mut ring, least_cosine);
                chains.append(&mut ring);
            }
        }
        let piece = |Chain { edges, piece, .. }| match edges[..] {
            [edge] => self.classify(Patch::straight(edge)),
            _ => Some(Piece { patch: Patch::sheet(edges.into_iter().map(Patch::Slanted).collect()), ..piece }),
        };
        chains.into_iter().chain(ring).filter_map(piece).collect()
    }
}

impl Chain {
    fn leads_to(&self, next: &Self, least_cosine: f64) -> bool {
        let (last, first) = (self.edges[self.edges.len() - 1], next.edges[0]);
        last.end == first.start
            && !(self.is_side || next.is_side)
            && last.normal.dot(&first.normal) >= least_cosine
            && (&self.piece.sides, &self.piece.names) == (&next.piece.sides, &next.piece.names)
    }
}

/// Whether an edge is parallel to an axis, and either long or in a side of the outline's bounds.
fn is_side(edge: &Segment, outline: &Polygon) -> bool {
    let bounds = edge.bounds();
    let is_long = edge.length() > SHORTEST_SIDE * outline.bounds.diagonal();
    (0..2).any(|axis| bounds.is_flat(axis) && (is_long || outline.bounds.interval(axis).contains(&bounds.lower[axis])))
}

/// Hides the vertex at which a loop happens to start, which would pass for a corner.
fn close(ring: &mut Vec<Chain>, least_cosine: f64) {
    let last = ring.len() - 1;
    if !ring[last].leads_to(&ring[0], least_cosine) {
        return;
    }
    if last > 0 {
        let first = ring.remove(0);
        ring[last - 1].edges.extend(first.edges);
    } else {
        let edges = &mut ring[0].edges;
        let middle = edges[0].at(0.5);
        edges.push(Segment { end: middle, ..edges[0] });
        edges[0].start = middle;
    }
}
