//! The simplex method of Nelder and Mead, which needs no derivatives and allows a barrier at the domain's edge.

use seamline_geometry::Point;

const MOST_STEPS: usize = 400;
/// The search ends when the simplex has shrunk by this factor.
const SMALLEST: f64 = 1e-8;

/// The greatest height found from a start, with first `steps` along each of `axes` axes.
pub(super) fn climb(start: Point, steps: Point, axes: usize, height: impl Fn(&Point) -> f64) -> f64 {
    let vertex = |point: Point| (point, height(&point));
    let others = (0..axes).map(|axis| start + Point::ith(axis, steps[axis]));
    let mut simplex = Vec::from_iter(others.chain([start]).map(vertex));
    for _ in 0..MOST_STEPS {
        simplex.sort_by(|a, b| b.1.total_cmp(&a.1));
        let best = simplex[0];
        let worst = simplex[axes];
        if simplex.iter().all(|(point, _)| (point - best.0).norm() <= SMALLEST * steps.norm()) {
            break;
        }
        let centre = simplex[..axes].iter().map(|(point, _)| point).sum::<Point>() / axes as f64;
        let beyond = |factor: f64| vertex(centre + factor * (centre - worst.0));
        let reflected = beyond(1.0);
        let next = if reflected.1 > best.1 {
            Some(beyond(2.0)).filter(|expanded| expanded.1 > reflected.1).unwrap_or(reflected)
        } else if reflected.1 > simplex[axes - 1].1 {
            reflected
        } else {
            beyond(if reflected.1 > worst.1 { 0.5 } else { -0.5 })
        };
        if next.1 > worst.1 {
            simplex[axes] = next;
        } else {
            simplex[1..].iter_mut().for_each(|other| *other = vertex((other.0 + best.0) / 2.0));
        }
    }
    simplex.iter().map(|&(_, height)| height).fold(f64::NEG_INFINITY, f64::max)
}
