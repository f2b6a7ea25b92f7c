//! What a site's points miss of a source or a coefficient that is infinite in it, or just beside it.
//!
//! Of `x^-0.9`, an eighth lies within 1e-9 of the pole, and a few more Gauss points find next to none of that. The box
//! is halved towards the pole until its integral settles. Only the mean is kept, since the cells there end up tiny.

use seamline_expr::{Expr, MOST_BOXES_AT_POLES};

use super::patch::{Patch, Solution};
use crate::budget::{Budget, Failure};
use crate::dense::add_scaled;
use crate::sites::to_bounds;

/// A pole within this share of a box's width from it spoils its quadrature.
const NEAR: f64 = 0.125;

/// Halving ends when it changes the integral by this share of its change so far, or after so many rounds.
const SETTLED: f64 = 1e-3;
const MOST_ROUNDS: usize = 48;

/// Towards a pole that has an integral, each round changes it by less than this share of what the round before did.
const SHRINKING: f64 = 0.99;

/// What halving a box has found.
struct Found {
    /// By misfit, the change of its mean.
    means: Vec<f64>,
    /// Whether the changes stopped shrinking. The integral is then infinite, or the formula is lost in rounding.
    has_diverged: bool,
}

impl Patch<'_> {
    /// Whether a pole is in the box or beside it.
    pub(super) fn is_beside_a_pole(&self) -> bool {
        self.site.misfits.divisors.vanishing_in(&widened(&self.whole)).is_some()
    }

    /// By misfit, its true mean over the box less that at its Gauss points.
    pub(super) fn missed_at_poles(&self, solution: Solution, budget: &Budget) -> Result<Vec<f64>, Failure> {
        let plain = self.halve(solution, None, budget)?;
        let divisor = self.site.misfits.divisors_of_slopes.vanishing_in(&widened(&self.whole));
        if !plain.has_diverged || divisor.is_none() {
            return Ok(plain.means);
        }
        // A term such as `u_r/r` has no integral. It stands for a volume that shrinks with its divisor.
        let weighted = self.halve(solution, divisor, budget)?;
        Ok(if weighted.has_diverged { Vec::new() } else { weighted.means })
    }

    /// Halves the box towards its poles. The means are weighted by the magnitude of `weight`, if there is one.
    fn halve(&self, solution: Solution, weight: Option<&Expr>, budget: &Budget) -> Result<Found, Failure> {
        let divisors = &self.site.misfits.divisors;
        let over = |part: &[[f64; 2]]| self.integrals(part, self.rule_on(part), solution, weight, budget);
        let (first, whole_weight) = over(&self.whole)?;
        let mut found = Found { means: vec![0.0; first.len()], has_diverged: false };
        // By misfit, its last change, until it has settled.
        let mut last = vec![Some(f64::INFINITY); first.len()];
        let mut pending = vec![(self.whole.clone(), first)];
        for _ in 0..MOST_ROUNDS {
            let mut changes = vec![0.0; last.len()];
            let mut parts = Vec::new();
            for (parent, integrals) in &pending {
                let Some(halves) = divisors.halve(parent) else { continue };
                add_scaled(&mut changes, -1.0 / whole_weight, integrals);
                for part in halves {
                    let (integrals, _) = over(&part)?;
                    add_scaled(&mut changes, 1.0 / whole_weight, &integrals);
                    parts.extend(divisors.vanishing_in(&widened(&part)).map(|_| (part, integrals)));
                }
            }
            for ((mean, last), change) in found.means.iter_mut().zip(&mut last).zip(changes) {
                let Some(before) = last.take() else { continue };
                if change.abs() < SHRINKING * before {
                    *mean += change;
                    *last = Some(change.abs()).filter(|&change| change > SETTLED * mean.abs());
                } else {
                    found.has_diverged = true;
                }
            }
            if last.iter().all(Option::is_none) || parts.is_empty() || parts.len() > MOST_BOXES_AT_POLES {
                break;
            }
            pending = parts;
        }
        if !pending.iter().any(|(part, _)| self.is_in_subdomain(part)) {
            found.means.clear();
        }
        Ok(found)
    }

    /// A cut cell's box may have a pole that the subdomain lacks, as in the middle of a hole.
    fn is_in_subdomain(&self, part: &[[f64; 2]]) -> bool {
        let formulation = self.space.formulation;
        let region = &formulation.parts[&self.site.sides[0].cell.subdomain].region;
        let near = to_bounds(&part[..formulation.dimension]).grown(8.0 * formulation.geometry.tolerance());
        !self.site.is_in_cut_cell() || region.clip(&near).is_some()
    }
}

fn widened(intervals: &[[f64; 2]]) -> Vec<[f64; 2]> {
    intervals.iter().map(|&[lower, upper]| [lower - NEAR * (upper - lower), upper + NEAR * (upper - lower)]).collect()
}
