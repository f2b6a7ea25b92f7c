//! Rules in one variable over bands: intervals in each of which the integrand is smooth.

use super::gauss::{MAX_GAUSS_NODES, gauss_on};
use crate::numerics::{lerp, look_up};

/// The fewest nodes that a band gets when it shares a budget with others.
const FEWEST_NODES: usize = 3;
/// This many bands are always kept apart, however small the budget.
const FEWEST_BANDS: usize = 8;
/// Refinement stops at this many bands.
pub(super) const MOST_REFINED: usize = 16;
/// A branch point further from a band than this fraction of its width slows Gauss's rule too little to matter.
const BRANCH_REACH: f64 = 0.5;

pub(super) type Band = [f64; 2];
/// A position and its weight.
pub(super) type Node = (f64, f64);

pub(super) fn width([start, end]: Band) -> f64 {
    end - start
}

/// A rule over ascending bands, with `count` nodes in each, or about `multiple * count` in all if that is fewer.
///
/// The integrand may behave like a square root, or its reciprocal, at the branch points.
pub(super) fn spread(bands: &[Band], branch_points: &[f64], count: usize, multiple: usize) -> Vec<Node> {
    if bands.len() <= multiple {
        return bands.iter().flat_map(|&band| band_rule(band, branch_points, count)).collect();
    }
    if bands.len() <= most_bands(count, multiple) {
        return share(bands, branch_points, multiple * count, count);
    }
    spread_coarsely(bands, branch_points, count, multiple)
}

/// A rule with about `multiple * count` nodes, for bands in which the integrand is only roughly smooth.
pub(super) fn spread_coarsely(bands: &[Band], branch_points: &[f64], count: usize, multiple: usize) -> Vec<Node> {
    let budget = (multiple * count).min(MAX_GAUSS_NODES);
    let is_few = |bands: &[Band]| bands.len() <= most_bands(count, multiple);
    let bands = if is_few(bands) { bands.to_vec() } else { join(bands.iter().copied()) };
    if is_few(&bands) { share(&bands, branch_points, budget, budget) } else { end_to_end(&bands, budget) }
}

/// The most bands that get nodes of their own. More are joined.
pub(super) fn most_bands(count: usize, multiple: usize) -> usize {
    (multiple * count / FEWEST_NODES).max(FEWEST_BANDS)
}

/// A rule in which the bands share a budget of nodes. Shares go by the root of the width, since a narrow band at the end of a box is where polynomials vary most.
fn share(bands: &[Band], branch_points: &[f64], budget: usize, most_nodes: usize) -> Vec<Node> {
    let total: f64 = bands.iter().map(|&band| width(band).sqrt()).sum();
    let nodes = |band| ((budget as f64 * width(band).sqrt() / total) as usize).max(FEWEST_NODES).min(most_nodes);
    bands.iter().flat_map(|&band| band_rule(band, branch_points, nodes(band))).collect()
}

/// Joins the ascending bands that touch.
pub(super) fn join(bands: impl IntoIterator<Item = Band>) -> Vec<Band> {
    let mut joined = Vec::<Band>::new();
    for band in bands {
        match joined.last_mut() {
            Some(last) if last[1] == band[0] => last[1] = band[1],
            _ => joined.push(band),
        }
    }
    joined
}

/// Zero, and then the sum of the widths up to each.
pub(super) fn running_totals(widths: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut totals = vec![0.0];
    widths.into_iter().for_each(|width| totals.push(totals[totals.len() - 1] + width));
    totals
}

/// One Gauss rule over all bands, as if there were no gaps between them.
fn end_to_end(bands: &[Band], count: usize) -> Vec<Node> {
    let totals = running_totals(bands.iter().copied().map(width));
    let place = |(position, weight)| {
        let (band, fraction) = look_up(&totals, position);
        (lerp(bands[band], fraction), weight)
    };
    gauss_on([0.0, totals[bands.len()]], count).map(place).collect()
}

/// Gauss's rule in a variable that makes square roots about the nearest branch point on either side smooth.
fn band_rule(band @ [start, end]: Band, branch_points: &[f64], count: usize) -> Vec<Node> {
    let reach = BRANCH_REACH * width(band);
    // Rounding can put a branch point just inside the band.
    let slack = 1e-6 * width(band);
    let within = |range: std::ops::Range<f64>| branch_points.iter().copied().filter(move |x| range.contains(x));
    let below = within(start - reach..start + slack).reduce(f64::max).map(|x| x.min(start));
    let above = within(end - slack..end + reach).reduce(f64::min).map(|x| x.max(end));
    match (below, above) {
        (None, None) => gauss_on(band, count).collect(),
        (Some(below), None) => {
            let roots = band.map(|x| (x - below).sqrt());
            gauss_on(roots, count).map(|(root, weight)| (below + root * root, 2.0 * root * weight)).collect()
        }
        (None, Some(above)) => {
            let roots = band.map(|x| -(above - x).sqrt());
            gauss_on(roots, count).map(|(root, weight)| (above - root * root, -2.0 * root * weight)).collect()
        }
        (Some(below), Some(above)) => {
            let angles = band.map(|x| (x - below).sqrt().atan2((above - x).sqrt()));
            let node = |(angle, weight): Node| {
                (lerp([below, above], angle.sin().powi(2)), (above - below) * (2.0 * angle).sin() * weight)
            };
            gauss_on(angles, count).map(node).collect()
        }
    }
}

/// A rule with `count` nodes in each band, after halving bands until it integrates `probe` to a relative `accuracy`.
///
/// The first component of `probe` must be positive, and at least as large as the others.
pub(super) fn refine(
    bands: &[Band],
    branch_points: &[f64],
    count: usize,
    accuracy: f64,
    probe: impl Fn(f64) -> nalgebra::Vector4<f64>,
) -> Vec<Node> {
    let integral = |band, count| -> nalgebra::Vector4<f64> {
        band_rule(band, branch_points, count).into_iter().map(|(x, weight)| weight * probe(x)).sum()
    };
    let assess = |band| {
        let better = integral(band, (count + count.div_ceil(2)).min(MAX_GAUSS_NODES));
        Assessed { band, size: better[0], error: (integral(band, count) - better).amax() }
    };
    let mut assessed = Vec::from_iter(bands.iter().copied().map(assess));
    let allowed = accuracy * assessed.iter().map(|band| band.size).sum::<f64>();
    while assessed.len() < MOST_REFINED {
        let worst = (0..assessed.len()).max_by(|&a, &b| assessed[a].error.total_cmp(&assessed[b].error));
        let Some(worst) = worst.filter(|&worst| assessed[worst].error > allowed) else { break };
        let [start, end] = assessed[worst].band;
        let middle = start.midpoint(end);
        assessed.splice(worst..=worst, [[start, middle], [middle, end]].map(assess));
    }
    assessed.iter().flat_map(|assessed| band_rule(assessed.band, branch_points, count)).collect()
}

/// A band, with the integral over it and the error of its rule.
struct Assessed {
    band: Band,
    size: f64,
    error: f64,
}
