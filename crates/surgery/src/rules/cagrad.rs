//! CAGrad (Liu et al. 2021, "Conflict-Averse Gradient Descent for Multi-task Learning"): of the
//! vectors within `c |m|` of the mean gradient `m`, the one whose least dot product with a gradient
//! is greatest.

use super::Preferences;
use super::least_distance::LeastDistance;
use crate::{Gram, Rule};

pub(crate) struct CaGrad {
    /// `c`.
    pub(crate) radius: f64,
}

impl Rule for CaGrad {
    /// Seeks the highest level that every dot product can reach by a step from `m` within the ball.
    fn weigh(&mut self, gram: &Gram, weights: &mut [f64]) {
        let mean = Preferences::default().coefficients(gram);
        weights.copy_from_slice(&mean);
        let radius = self.radius * gram.length(&mean).unwrap_or(0.0);
        if radius > 0.0 {
            // Lengths are in radii, and dot products in radii times the shortest norm.
            let shortest = gram.shortest_norm();
            let at_mean = Vec::from_iter((0..mean.len()).map(|row| gram.component(row, &mean) / radius));
            let bound = |level: f64, row: usize| {
                // Within the ball, a bound below -1 always holds, and one above 1 never does.
                (level * (shortest / gram.norms()[row].max(shortest)) - at_mean[row]).clamp(-2.0, 2.0)
            };
            let mut solver = LeastDistance::new(gram);
            let level = highest(|level| solver.solve(|row| bound(level, row)).1 <= 0.5);
            let (multipliers, reach) = solver.solve(|row| bound(level, row));
            for (weight, y) in weights.iter_mut().zip(multipliers) {
                *weight += radius * y / (1.0 - reach);
            }
        }
        gram.divide_by_norms(weights);
    }
}

/// The highest number that passes a test which all lower ones pass too. Halving the count of the
/// numbers in between, not their range, finds it in 64 steps at any scale.
fn highest(mut passes: impl FnMut(f64) -> bool) -> f64 {
    let number = |rank: i64| f64::from_bits(rank.unsigned_abs()).copysign(rank as f64);
    let mut high = f64::MAX.to_bits() as i64;
    let mut low = -high;
    while low + 1 < high {
        let middle = low.midpoint(high);
        if passes(number(middle)) { low = middle } else { high = middle }
    }
    number(low)
}
