//! The highest value of a function: every piece is sampled, and those that may hold it are zoomed in on.

use rayon::prelude::*;
use seamline_geometry::{Bounds, Point};
use seamline_sampling::Cloud;

use super::simplex;
use crate::pieces::Piece;

/// The points along each axis of a box that is zoomed in on.
const POINTS: usize = 6;
/// The factor by which each zoom narrows the box.
const ZOOM: f64 = 0.45;
/// The most candidates in the first zoom. Each later one takes half as many, down to [`FEWEST_CANDIDATES`].
const MOST_CANDIDATES: usize = 512;
const FEWEST_CANDIDATES: usize = 4;
/// A height that still gains this share of its size in the last [`POLE_ZOOMS`] zooms is that of a pole.
const POLE_GAIN: f64 = 0.01;
const POLE_ZOOMS: usize = 7;

/// Given a subdomain and points in it, a height for each.
pub(super) type Heights<'a> = &'a (dyn Fn(usize, &Cloud) -> Vec<f64> + Sync);

/// The highest value that was found.
pub(super) struct Peak<'a> {
    /// NaN if the function is not a number somewhere.
    pub(super) height: f64,
    /// How much higher the true peak may be. It is infinite at a pole.
    pub(super) error: f64,
    pub(super) piece: Piece<'a>,
}

/// The search in one piece.
struct Candidate<'a> {
    piece: Piece<'a>,
    /// The box that was sampled last.
    window: Bounds,
    point: Point,
    height: f64,
    /// The lowest value in the window.
    floor: f64,
    /// The height before each zoom.
    history: Vec<f64>,
    is_done: bool,
}

/// The highest value in any of the pieces, or `None` if they have no points.
pub(super) fn highest<'a>(pieces: &[Piece<'a>], heights: Heights) -> Option<Peak<'a>> {
    let mut candidates: Vec<_> = pieces.par_iter().filter_map(|piece| Candidate::new(piece, heights)).collect();
    if let Some(invalid) = candidates.iter().find(|candidate| candidate.height.is_nan()) {
        return Some(Peak { height: f64::NAN, error: f64::NAN, piece: invalid.piece });
    }
    let sizes = candidates.iter().flat_map(|candidate| [candidate.height.abs(), candidate.floor.abs()]);
    let size = sizes.filter(|size| size.is_finite()).fold(0.0, f64::max);
    let mut most_kept = MOST_CANDIDATES;
    while candidates.iter().any(|candidate| !candidate.is_done) {
        candidates.sort_by(|a, b| b.height.total_cmp(&a.height));
        let best = candidates[0].height;
        candidates.retain(|candidate| candidate.bound() >= best);
        candidates.truncate(most_kept);
        candidates.par_iter_mut().for_each(|candidate| candidate.zoom(heights));
        most_kept = (most_kept / 2).max(FEWEST_CANDIDATES);
    }
    let best = candidates.into_iter().max_by(|a, b| a.height.total_cmp(&b.height))?;
    Some(best.finish(heights, size))
}

impl<'a> Candidate<'a> {
    fn new(piece: &Piece<'a>, heights: Heights) -> Option<Self> {
        let mut candidate = Self {
            piece: *piece,
            window: piece.bounds,
            point: piece.bounds.center(),
            height: f64::NEG_INFINITY,
            floor: f64::INFINITY,
            history: Vec::new(),
            is_done: false,
        };
        // A polynomial's humps are about as wide as the gaps between its roots, so twice its degree sees each well.
        let count = piece.degree + if piece.support.axes() < 3 { piece.degree } else { 3 };
        candidate.sample(count.max(POINTS), heights);
        (!candidate.is_done).then_some(candidate)
    }

    /// A generous bound on the height in the window.
    fn bound(&self) -> f64 {
        if self.height.is_finite() { self.height + (self.height - self.floor).max(0.0) } else { self.height }
    }

    fn sample(&mut self, count: usize, heights: Heights) {
        let points = self.piece.narrowed(self.window).nodes(count).points;
        if points.is_empty() {
            self.is_done = true;
            return;
        }
        self.floor = f64::INFINITY;
        for (index, height) in heights(self.piece.support.subdomain, &points).into_iter().enumerate() {
            self.floor = self.floor.min(height);
            // A formula such as `x*log(x)` or `sqrt(u)` may fail at the very edge, which only a zoom comes near.
            if height > self.height || (height.is_nan() && self.history.is_empty()) {
                self.height = height;
                self.point = points.position(index, self.window.dimension);
            }
        }
    }

    fn zoom(&mut self, heights: Heights) {
        let least = 4.0 * self.piece.support.tolerance;
        self.is_done |= (0..self.window.dimension).all(|axis| self.window.extent(axis) <= 1.5 * least);
        if self.is_done {
            return;
        }
        for axis in 0..self.window.dimension {
            let [lower, upper] = self.piece.bounds.interval(axis);
            let width = (ZOOM * self.window.extent(axis)).max(least);
            let start = (self.point[axis] - width / 2.0).min(upper - width).max(lower);
            self.window = self.window.with_interval(axis, [start, (start + width).min(upper)]);
        }
        self.history.push(self.height);
        self.sample(POINTS, heights);
    }

    /// The peak that this search has found, with its error. `size` is the largest magnitude of the function.
    fn finish(self, heights: Heights, size: f64) -> Peak<'a> {
        let gain =
            |zooms: usize| self.history.iter().rev().take(zooms).map(|old| self.height - old).fold(0.0, f64::max);
        // A smooth peak is flat in the last window, and the height beside a jump has long stopped rising.
        let is_pole = gain(POLE_ZOOMS).min(self.height - self.floor) > POLE_GAIN * size.max(self.height.abs());
        let error = if is_pole { f64::INFINITY } else { gain(3) };
        let support = self.piece.support;
        if support.face.is_some() || support.axes() < 2 {
            return Peak { height: self.height, error, piece: self.piece };
        }
        // Zooming finds the crest of a ridge, but cannot follow it to its highest point.
        let height_at = |point: &Point| match support.region.contains(point) {
            true => heights(support.subdomain, &self.piece.cloud_at(point))[0].max(f64::NEG_INFINITY),
            false => f64::NEG_INFINITY,
        };
        let steps = (self.piece.bounds.upper - self.piece.bounds.lower) / 16.0;
        let climbed = simplex::climb(self.point, steps, support.axes(), height_at);
        Peak { height: self.height.max(climbed), error, piece: self.piece }
    }
}
