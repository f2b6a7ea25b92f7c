//! Whether a root lies beyond a pole of a formula of the fields.
//!
//! An uptake `u/(K + u)` is nearly constant on both sides of `u = -K`. Newton's method sees nothing between, and finds a
//! root with a negative concentration. No path of solutions leads there from the start, so it is not the one that is meant.

use rayon::prelude::*;
use seamline_expr::Onset;

use crate::dense::largest;
use crate::misfits::{Misfits, Values};
use crate::sites::Site;
use crate::space::Space;

/// A divisor's zero is found by so many halvings.
const HALVINGS: usize = 50;

/// The misfits are compared at these shares of the way from a divisor's zero.
const APPROACH: [f64; 2] = [1e-8, 1e-11];

/// Whether some misfit becomes infinite, at some point, on the straight way from `start` to `root`.
///
/// A divisor that has both signs at the start is meant to pass through zero, as at a sonic point. Then nothing counts.
pub(super) fn is_beyond_a_pole(space: &Space, start: &[f64], root: &[f64], unknowns: &[f64]) -> bool {
    let totals = [start, root].map(|function| space.totals(function, unknowns));
    let at_site = |site: &Site| {
        let watches = &site.misfits.watches;
        let poles = Vec::from_iter((0..watches.len()).filter(|&watch| watches[watch].onset == Onset::Pole));
        if poles.is_empty() {
            return [false; 2];
        }
        let ends = [(start, &totals[0]), (root, &totals[1])]
            .map(|(function, totals)| totals.given_to(site, space.values_at(site, function, unknowns)));
        let [before, after] = ends.each_ref().map(|values| site.misfits.operands(values));
        let has_both_signs = |&watch: &usize| before[watch].windows(2).any(|pair| pair[0] * pair[1] < 0.0);
        let is_passed = |&watch: &usize| {
            let crossing = (0..site.len()).find(|&point| before[watch][point] * after[watch][point] < 0.0);
            crossing.is_some_and(|point| Way { misfits: site.misfits, ends: &ends, point }.has_pole(watch))
        };
        [poles.iter().any(has_both_signs), poles.iter().any(is_passed)]
    };
    let found: Vec<_> = space.sites.par_iter().map(at_site).collect();
    found.iter().any(|&[_, is_passed]| is_passed) && !found.iter().any(|&[is_meant, _]| is_meant)
}

/// The straight way between two sets of values, at one point.
struct Way<'a> {
    misfits: &'a Misfits,
    ends: &'a [Values<'a>; 2],
    point: usize,
}

impl Way<'_> {
    /// Whether a misfit grows without bound where a watched divisor changes its sign. In `x/(1 - exp(-x))` none does.
    fn has_pole(&self, watch: usize) -> bool {
        let divisor = |share: f64| self.at(share, Misfits::operands)[watch][0];
        let sign = divisor(0.0).signum();
        let mut bracket = [0.0_f64, 1.0];
        for _ in 0..HALVINGS {
            let middle = bracket[0].midpoint(bracket[1]);
            bracket[usize::from(divisor(middle).signum() != sign)] = middle;
        }
        let [far, near] = APPROACH.map(|gap| self.at(bracket[0] - gap, Misfits::residuals));
        let [first, last] = [0.0, 1.0].map(|share| self.at(share, Misfits::residuals));
        let grows = |misfit: usize| {
            near[misfit][0].abs() > 10.0 * largest([&far, &first, &last].map(|own| own[misfit][0].abs()))
        };
        (0..self.misfits.list.len()).any(grows)
    }

    fn at(&self, share: f64, evaluate: fn(&Misfits, &Values) -> Vec<Vec<f64>>) -> Vec<Vec<f64>> {
        let [start, end] = self.ends;
        let mixed = |from: &[Vec<f64>], to: &[Vec<f64>]| {
            let column = |(from, to): (&Vec<f64>, &Vec<f64>)| {
                vec![from[self.point] + share * (to[self.point] - from[self.point])]
            };
            Vec::from_iter(from.iter().zip(to).map(column))
        };
        let values = Values {
            points: 1,
            inputs: mixed(&start.inputs, &end.inputs),
            integrals: mixed(&start.integrals, &end.integrals),
            data: &mixed(start.data, end.data),
            unknowns: start.unknowns,
        };
        evaluate(self.misfits, &values)
    }
}
