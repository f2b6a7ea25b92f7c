//! Joining the edges of a plane mesh into chains that run from corner to corner.

use super::{Arrangement, Piece};
use crate::numerics::intervals;
use crate::patch::Patch;
use crate::primitive::Segment;

/// The cosine of the turn, 25 degrees, from which a vertex is a corner and not a step along a curve.
const CORNER: f64 = 0.906;
/// An outline with more corners than this is merely rough, and its chains run through them.
const MOST_CORNERS: usize = 128;

/// Consecutive edges with the same surroundings.
struct Chain {
    edges: Vec<Segment>,
    /// That of the first edge.
    piece: Piece,
}

impl Arrangement<'_> {
    /// `edges` run around one loop after another.
    pub(super) fn cut_outline(&self, id: usize, edges: &[Segment]) -> Vec<Piece> {
        let corners = intervals(edges).filter(|[a, b]| a.end == b.start && a.normal.dot(&b.normal) < CORNER);
        let least_cosine = if corners.count() > MOST_CORNERS { f64::NEG_INFINITY } else { CORNER };
        let link = |edge| Some(Chain { edges: vec![edge], piece: self.classify(Patch::Slanted(edge))? });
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
        let piece = |Chain { edges, piece }| match edges[..] {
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
            && last.normal.dot(&first.normal) >= least_cosine
            && (&self.piece.sides, &self.piece.names) == (&next.piece.sides, &next.piece.names)
    }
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
