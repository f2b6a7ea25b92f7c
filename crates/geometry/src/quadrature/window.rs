//! A box, with the tolerances that suit its size.

use crate::scene::ROUNDING;
use crate::{Bounds, Point};

/// The tolerance is cut to this fraction of a box's width, so that a tiny box keeps an inside.
const LARGEST_MARGIN: f64 = 0.125;
/// The gap between breaks is cut to this fraction of a box's width.
const LARGEST_GAP: f64 = 1e-6;
/// A length is negligible below this fraction of a box's width, if it is also within the tolerance.
const NEGLIGIBLE: f64 = 1e-4;

/// The box to integrate in, with the geometry's tolerance.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub bounds: Bounds,
    pub tolerance: f64,
}

impl Window {
    /// The distance from a side within which a face only touches the box.
    pub(super) fn margin(&self, axis: usize) -> f64 {
        if self.bounds.is_flat(axis) {
            return self.least_margin();
        }
        self.tolerance.min(LARGEST_MARGIN * self.bounds.extent(axis))
    }

    pub(super) fn least_margin(&self) -> f64 {
        self.bounds.open_axes().map(|axis| self.margin(axis)).fold(self.tolerance, f64::min)
    }

    /// A length too short to matter even in a tiny box, but clear of rounding.
    pub(super) fn negligible(&self) -> f64 {
        (NEGLIGIBLE * self.narrowest()).max(16.0 * ROUNDING * self.bounds.magnitude()).min(self.least_margin())
    }

    fn narrowest(&self) -> f64 {
        self.bounds.open_axes().map(|axis| self.bounds.extent(axis)).fold(f64::INFINITY, f64::min)
    }

    /// The distance within which two breaks count as one.
    pub(super) fn gap(&self, axis: usize) -> f64 {
        self.tolerance.min(LARGEST_GAP * self.bounds.extent(axis)).max(ROUNDING * self.bounds.magnitude())
    }

    /// The box with both sides along an axis moved outwards by the margin.
    pub(super) fn widened(&self, axis: usize) -> Bounds {
        let [lower, upper] = self.bounds.interval(axis);
        self.bounds.with_interval(axis, [lower - self.margin(axis), upper + self.margin(axis)])
    }

    /// The box less its margins. A face must reach this to cut the box.
    pub(super) fn core(&self) -> Bounds {
        let margins = Point::from_fn(|axis, _| if self.bounds.is_flat(axis) { 0.0 } else { self.margin(axis) });
        Bounds { lower: self.bounds.lower + margins, upper: self.bounds.upper - margins, ..self.bounds }
    }

    pub(super) fn flat_axis(&self) -> Option<usize> {
        (0..self.bounds.dimension).find(|&axis| self.bounds.is_flat(axis))
    }

    /// The box to clip a flat piece to. It is widened if the piece is parallel to a side, and so may lie in it.
    ///
    /// `None` if the box is flat, and the piece is not parallel to it.
    pub(super) fn for_flat_piece(&self, piece: &Bounds, normal: &Point) -> Option<Bounds> {
        let axis = normal.iamax();
        let is_parallel = piece.extent(axis) <= self.tolerance;
        match self.flat_axis() {
            Some(flat) if !is_parallel || flat != axis => None,
            _ => Some(if is_parallel { self.widened(axis) } else { self.bounds }),
        }
    }

    /// The relative error to aim for with `count` nodes: a digit for each, as far as rounding allows.
    pub(super) fn accuracy(&self, count: usize) -> f64 {
        let rounding = ROUNDING * self.bounds.magnitude() / self.narrowest();
        0.1_f64.powi(count.min(12) as i32).max(rounding)
    }

    /// A point's coordinate on a scale that runs from -1 to 1 across the box.
    pub(super) fn scaled(&self, axis: usize, coordinate: f64) -> f64 {
        2.0 * (coordinate - self.bounds.center()[axis]) / self.bounds.extent(axis)
    }
}
