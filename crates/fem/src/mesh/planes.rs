//! The planes that a tensor grid has to contain.

use seamline_pde_zoo::Problem;
use seamline_pde_zoo::elliptic::Elliptic;

use super::{Wall, lines};

/// The lines across a face on which rules are compared, and the points on each.
const SCAN_LINES: usize = 32;
const SCAN_POINTS: usize = 128;

/// A coordinate at which cells have to end.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub at: f64,
    pub edge: Edge,
}

/// The worst kind of edge that a plane may hold.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Edge {
    Smooth,
    /// Faces meet, so the gradient may be singular.
    Corner,
    /// The condition changes, so the solution itself may jump.
    Change,
}

/// The marks along each axis, ascending.
pub(super) fn marks(problem: &Problem, elliptic: &Elliptic, walls: &[Wall<'_>]) -> Vec<Vec<Mark>> {
    let mut boxes = Vec::from_iter(walls.iter().map(|wall| (wall.surface.bounds(), Edge::Corner)));
    let outer =
        Vec::from_iter(walls.iter().filter_map(|wall| Some((wall.surface.bounds(), wall.conditions([0.5; 2])?))));
    for (index, face) in outer.iter().enumerate() {
        let unlike = outer[..index].iter().filter(|other| other.1 != face.1);
        let shared = unlike.filter_map(|other| face.0.intersection(other.0)).filter(|shared| shared.diagonal() > 0.0);
        boxes.extend(shared.map(|shared| (shared, Edge::Change)));
    }
    let overlaps = elliptic.material_interfaces(problem).filter_map(|interface| interface.overlap.as_ref());
    boxes.extend(overlaps.map(|overlap| (overlap.bounds(), Edge::Smooth)));

    let along = |axis: usize| {
        let outermost = [problem.geometry.bounds().lower[axis], problem.geometry.bounds().upper[axis]];
        let ends = boxes.iter().flat_map(|&(bounds, edge)| {
            // The outermost planes hold only convex corners, which need no grading.
            let is_convex = edge == Edge::Corner && outermost.contains(&bounds.lower[axis]);
            let edge = if bounds.is_flat(axis) && !is_convex { edge } else { Edge::Smooth };
            [bounds.lower, bounds.upper].map(|end| Mark { at: end[axis], edge })
        });
        let changes =
            walls.iter().flat_map(|wall| straight_changes(wall, axis)).map(|at| Mark { at, edge: Edge::Change });
        let mut marks = Vec::from_iter(ends.chain(changes));
        marks.sort_by(|a, b| a.at.total_cmp(&b.at));
        marks.dedup_by(|next, kept| {
            let same = next.at - kept.at <= 3.0 * problem.geometry.tolerance();
            if same {
                kept.edge = kept.edge.max(next.edge);
            }
            same
        });
        marks
    };
    (0..problem.coordinates.len()).map(along).collect()
}

/// The coordinates along an axis at which a face's rule changes, on two neighbouring scan lines or more.
fn straight_changes(wall: &Wall<'_>, axis: usize) -> Vec<f64> {
    let bounds = wall.surface.bounds();
    if bounds.is_flat(axis) {
        return Vec::new();
    }
    let is_first = (0..axis).all(|earlier| bounds.is_flat(earlier));
    let scan = |line: usize| {
        // Off centre, so that no two lines mirror each other in a round patch.
        let across = (line as f64 + 0.4) / SCAN_LINES as f64;
        lines::rule_changes(wall, SCAN_POINTS, |along| if is_first { [along, across] } else { [across, along] })
    };
    let scans = Vec::from_iter((0..SCAN_LINES).map(scan));
    let repeated = scans.windows(2).flat_map(|pair| pair[0].iter().filter(|change| pair[1].contains(change)));
    repeated.map(|&fraction| bounds.interpolate(axis, fraction)).collect()
}
