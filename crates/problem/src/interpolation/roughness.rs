//! Where a table has something narrow, which a solver's points could miss.
//!
//! A row's *bend* is how far its value lies from the straight line or plane through its neighbours. Where large bends fill
//! a good part of a box, any sample of the box sees them. Where they fill little of it, the box is halved.

use seamline_expr::MAX_AXES;

/// Bends below this share of the range of the values are ignored.
pub(super) const SIGNIFICANT: f64 = 1e-4;
/// A bend is large if it is at least this share of the largest in its box.
const LARGE: f64 = 0.1;
/// Samples see what fills this share of a box.
const VISIBLE: f64 = 0.25;
/// The most halvings of one box along an axis.
const DEEPEST: i32 = 24;

/// A row whose value bends.
pub(super) struct RoughPoint {
    pub(super) position: [f64; MAX_AXES],
    /// The length, area or volume that the row stands for.
    pub(super) volume: f64,
    /// The axis along which it bends; `None` for all.
    axis: Option<u8>,
    /// As a share of the range of the values.
    bend: f32,
}

impl RoughPoint {
    /// A point at the origin with a volume of 1, unless its bend is too small to matter.
    pub(super) fn new(axis: Option<usize>, bend: f64) -> Option<Self> {
        let axis = axis.map(|axis| axis as u8);
        (bend > LARGE * SIGNIFICANT).then_some(Self { position: [0.0; MAX_AXES], volume: 1.0, axis, bend: bend as f32 })
    }
}

/// Boxes within `ranges`, each of which is small enough for samples to see what bends in it.
pub(super) fn spots(points: Vec<RoughPoint>, ranges: &[[f64; 2]]) -> Vec<Vec<[f64; 2]>> {
    let mut spots = Vec::new();
    let mut pending = vec![(ranges.to_vec(), points)];
    while let Some((bounds, points)) = pending.pop() {
        if points.iter().all(|point| f64::from(point.bend) <= SIGNIFICANT) {
            continue;
        }
        let share = |axis: &usize| (bounds[*axis][1] - bounds[*axis][0]) / (ranges[*axis][1] - ranges[*axis][0]);
        let hidden =
            (0..ranges.len()).filter(|axis| share(axis) > 0.5_f64.powi(DEEPEST) && hides(&bounds, &points, *axis));
        let Some(axis) = hidden.max_by(|a, b| share(a).total_cmp(&share(b))) else {
            spots.extend((bounds != ranges).then_some(bounds));
            continue;
        };
        let middle = bounds[axis][0].midpoint(bounds[axis][1]);
        let (lower, upper) = points.into_iter().partition(|point| point.position[axis] < middle);
        for (end, points) in [(1, lower), (0, upper)] {
            let mut half = bounds.clone();
            half[axis][end] = middle;
            pending.push((half, points));
        }
    }
    spots
}

/// Whether the large bends along an axis fill too little of a box.
fn hides(bounds: &[[f64; 2]], points: &[RoughPoint], axis: usize) -> bool {
    let along = || points.iter().filter(|point| point.axis.is_none_or(|own| usize::from(own) == axis));
    let largest = along().map(|point| f64::from(point.bend)).fold(0.0, f64::max);
    let filled: f64 = along().filter(|point| f64::from(point.bend) >= LARGE * largest).map(|point| point.volume).sum();
    largest > SIGNIFICANT && filled < VISIBLE * bounds.iter().map(|[low, high]| high - low).product::<f64>()
}
