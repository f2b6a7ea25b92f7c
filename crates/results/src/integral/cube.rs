//! Integrals over a part of the unit cube, one axis inside another.
//!
//! The part is known only by a test of points. Each innermost line is scanned for where it enters and leaves the part,
//! and the axis around it for where the lines change their pattern. Between such breaks the integrand is smooth.

use rayon::prelude::*;

use super::kronrod::{self, Effort, Totals};
use crate::part::{bisect, subdivide};

/// How closely a break is located.
const SHARPNESS: f64 = 1e-10;
/// About how much of the cube lies so near a break that the tolerance of the geometry decides its class.
const BLUR: f64 = 4e-9;
/// How far from a mark a scan begins. The very edge of a face belongs to its neighbours too.
const MARGIN: f64 = 1e-7;
/// By the number of axes.
const EFFORTS: [Effort; 3] = [
    Effort { tolerance: 1e-11, halvings: 400 },
    Effort { tolerance: 1e-9, halvings: 40 },
    Effort { tolerance: 1e-6, halvings: 4 },
];

/// A place in the cube. Fractions past its axes are zero.
pub(super) type Fractions = [f64; 3];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    Outside,
    /// In the shape, but not selected, or counted with another subdomain.
    Skipped,
    Counted,
}

pub(super) struct Cube<'a> {
    /// For each axis, ascending from 0 to 1: where the shape is known to change.
    pub(super) marks: Vec<Vec<f64>>,
    /// The step of a scan; `None` if every point is counted.
    pub(super) step: Option<f64>,
    pub(super) classify: &'a (dyn Fn(Fractions) -> Class + Sync),
    pub(super) integrand: &'a (dyn Fn(&[Fractions]) -> Vec<f64> + Sync),
}

fn with(mut fractions: Fractions, axis: usize, fraction: f64) -> Fractions {
    fractions[axis] = fraction;
    fractions
}

fn intervals(breaks: &[f64]) -> impl Iterator<Item = [f64; 2]> {
    breaks.windows(2).map(|pair| [pair[0], pair[1]])
}

impl Cube<'_> {
    pub(super) fn integrate(&self) -> Totals {
        match self.marks.len() {
            0 if (self.classify)([0.0; 3]) == Class::Counted => self.values(&[[0.0; 3]])[0],
            0 => Totals { whole: 1.0, ..Totals::default() },
            _ => {
                let totals = self.along(0, [0.0; 3]);
                let blur =
                    if self.step.is_some() && totals.measure > 0.0 { BLUR * totals.size / totals.measure } else { 0.0 };
                Totals { error: totals.error + blur, ..totals }
            }
        }
    }

    fn values(&self, places: &[Fractions]) -> Vec<Totals> {
        let totals = |value: f64| Totals { value, size: value.abs(), measure: 1.0, whole: 1.0, error: 0.0 };
        (self.integrand)(places).into_iter().map(totals).collect()
    }

    /// The integral over this axis and those after it, with the earlier ones fixed.
    fn along(&self, axis: usize, fixed: Fractions) -> Totals {
        let mut breaks = self.marks[axis].clone();
        match self.marks.len() - axis {
            1 => return self.line(axis, fixed),
            2 => breaks.extend(self.changes(axis, |at| self.pattern(axis + 1, with(fixed, axis, at)))),
            _ => {}
        }
        breaks.sort_by(f64::total_cmp);
        breaks.dedup_by(|next, kept| *next - *kept < MARGIN);
        // A slice grows like a square root from where it touches a curved face. Slowing down at the breaks mends that.
        let slice = |&node: &f64| {
            let piece = node as usize;
            let s = node.fract();
            let length = breaks[piece + 1] - breaks[piece];
            let at = breaks[piece] + length * s * s * (3.0 - 2.0 * s);
            self.along(axis + 1, with(fixed, axis, at)) * (6.0 * length * s * (1.0 - s))
        };
        let pieces = Vec::from_iter((1..breaks.len()).map(|end| [end as f64 - 1.0, end as f64]));
        kronrod::integrate(&pieces, self.effort(), |nodes| nodes.par_iter().map(slice).collect())
    }

    fn line(&self, axis: usize, fixed: Fractions) -> Totals {
        let classify = |at| (self.classify)(with(fixed, axis, at));
        let breaks = [vec![0.0], self.changes(axis, classify), vec![1.0]].concat();
        let of_class = |class| intervals(&breaks).filter(move |&[start, end]| classify(start.midpoint(end)) == class);
        let halves = |[start, end]: [f64; 2]| [[start, start.midpoint(end)], [start.midpoint(end), end]];
        let counted = Vec::from_iter(of_class(Class::Counted).flat_map(halves));
        let integrand = |nodes: &[f64]| self.values(&Vec::from_iter(nodes.iter().map(|&at| with(fixed, axis, at))));
        let skipped =
            Totals { whole: of_class(Class::Skipped).map(|[start, end]| end - start).sum(), ..Totals::default() };
        if counted.is_empty() { skipped } else { skipped + kronrod::integrate(&counted, self.effort(), integrand) }
    }

    fn effort(&self) -> Effort {
        EFFORTS[self.marks.len() - 1]
    }

    /// Evenly spaced places, and the middle between each two marks, so that no small hole is stepped over.
    fn scan(&self, axis: usize) -> Vec<f64> {
        let Some(step) = self.step else { return Vec::new() };
        let middles = intervals(&self.marks[axis]).map(|[start, end]| start.midpoint(end));
        let mut places = subdivide(&[vec![MARGIN], middles.collect(), vec![1.0 - MARGIN]].concat(), step);
        places.sort_by(f64::total_cmp);
        places
    }

    /// The classes that a line passes through, in order.
    fn pattern(&self, axis: usize, fixed: Fractions) -> Vec<Class> {
        let mut classes = Vec::from_iter(self.scan(axis).into_iter().map(|at| (self.classify)(with(fixed, axis, at))));
        classes.dedup();
        classes
    }

    /// Where a property changes along an axis, ascending.
    fn changes<T: PartialEq>(&self, axis: usize, property: impl Fn(f64) -> T) -> Vec<f64> {
        let scanned = Vec::from_iter(self.scan(axis).into_iter().map(|at| (at, property(at))));
        let mut changes = Vec::new();
        for pair in scanned.windows(2).filter(|pair| pair[0].1 != pair[1].1) {
            let [_, first] = bisect([pair[0].0, pair[1].0], SHARPNESS, |at| property(at) == pair[0].1);
            changes.push(first);
            if property(first) != pair[1].1 {
                changes.push(bisect([pair[1].0, first], SHARPNESS, |at| property(at) == pair[1].1)[0]);
            }
        }
        changes
    }
}
