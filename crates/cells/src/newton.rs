//! Newton's method in one space, damped by Deuflhard's natural monotonicity test.
//!
//! A step is judged by the size of the next correction, found with the same factorisation. That does not depend on how
//! the misfits are scaled. While corrections shrink quickly, the factorisation is kept.

use crate::budget::{Budget, Failure};
use crate::dense::{largest, moved};
use crate::linear::{About, Correction, Linearised};
use crate::measure::NEGLIGIBLE;
use crate::space::{Loads, Space};

/// A factorisation is kept while each correction is at most this share of the one before.
const QUICK_CONTRACTION: f64 = 0.25;

/// Steps are not cut shorter than this. Continuation or a shorter slab is then the cheaper way on.
const SHORTEST_STEP: f64 = 0.03;

/// How Newton's method is run.
#[derive(Clone, Copy)]
pub(crate) struct Newton<'a> {
    pub(crate) budget: &'a Budget<'a>,
    /// It ends when a correction is this small beside the fields.
    pub(crate) tolerance: f64,
    /// It also ends when a correction is this small beside the first one.
    pub(crate) reduction: f64,
    pub(crate) most_factorisations: usize,
    /// By field, a scale that is known from elsewhere, or zero.
    pub(crate) scales: &'a [f64],
    /// See [`About::enrichment`].
    pub(crate) enrichment: usize,
}

/// A solution in one space, with the last factorisation that led to it.
pub(crate) struct Root<'s> {
    pub(crate) function: Vec<f64>,
    pub(crate) linearised: Linearised<'s>,
    /// The last correction, which is part of the function.
    pub(crate) last: Correction,
}

impl Root<'_> {
    /// The relative error that rounding leaves in an ill-conditioned solve, or else zero.
    pub(crate) fn noise(&self) -> f64 {
        if self.linearised.is_ill_conditioned() { self.linearised.norm(&self.last.function) } else { 0.0 }
    }
}

impl Newton<'_> {
    /// The problem linearised about a function.
    pub(crate) fn linearise<'s>(
        &self,
        space: &'s Space,
        function: &[f64],
        loads: &Loads,
    ) -> Result<Linearised<'s>, Failure> {
        let least = space.spreads(function).into_iter().zip(self.scales).map(|(spread, &known)| {
            // A field that is constant but for rounding has only its level for a scale.
            let level = spread.mean_square.sqrt();
            let variation = spread.variation().max(known);
            if variation > 1e-12 * level { variation } else { level }
        });
        let mut least = Vec::from_iter(least);
        // A component that is next to zero takes the scale of its whole field, and not that of its own rounding.
        for field in &space.formulation.problem.declared_fields {
            let components = &mut least[field.components.clone()];
            let whole = largest(components.iter().copied());
            components.iter_mut().filter(|own| **own < NEGLIGIBLE * whole).for_each(|own| *own = whole);
        }
        let least_scales = &least;
        let mut linearised = Linearised::new(
            space,
            About { function, unknowns: &loads.unknowns, least_scales, enrichment: self.enrichment },
            self.budget,
        )?;
        linearised.allowed_violation = 10.0 * self.tolerance;
        Ok(linearised)
    }

    /// The correction of a function by a factorisation.
    pub(crate) fn correct(
        &self,
        linearised: &Linearised,
        function: &[f64],
        loads: &Loads,
    ) -> Result<Correction, Failure> {
        let space = linearised.space;
        linearised.solve(&space.residuals(function, loads, self.budget)?, self.accuracy(space), self.budget)
    }

    /// The relative accuracy that a correction needs. A nonlinear problem takes several, so theirs can be rough.
    pub(crate) fn accuracy(&self, space: &Space) -> f64 {
        if space.is_linear() { (1e-2 * self.tolerance).max(self.reduction).max(1e-13) } else { 1e-3 }
    }

    /// Solves from a guess.
    pub(crate) fn solve<'s>(&self, space: &'s Space, guess: Vec<f64>, loads: &Loads) -> Result<Root<'s>, Failure> {
        let linearised = self.linearise(space, &guess, loads)?;
        let first = self.correct(&linearised, &guess, loads)?;
        self.go_on(linearised, guess, first, loads)
    }

    /// Solves from a guess whose factorisation and correction are known.
    pub(crate) fn go_on<'s>(
        &self,
        mut linearised: Linearised<'s>,
        mut function: Vec<f64>,
        mut correction: Correction,
        loads: &Loads,
    ) -> Result<Root<'s>, Failure> {
        let space = linearised.space;
        let enough = self.reduction * linearised.norm(&correction.function);
        // Observations leave misfits that do not vanish, so an old factorisation would lead to another fit than the best.
        let is_a_fit = !space.formulation.unknown_fields.is_empty();
        let most_factorisations = self.most_factorisations * if is_a_fit { 4 } else { 1 };
        let mut factorisations = 1;
        let mut is_fresh = true;
        let mut length = 1.0;
        loop {
            let size = linearised.norm(&correction.function);
            let next = moved(&function, length, &correction.function);
            if !size.is_finite() {
                return Err(Failure::Diverged);
            }
            // Scales that were guessed may be far too large, and the function's own norm then shows it.
            let goal = enough.max(self.tolerance * linearised.norm(&next).min(1.0));
            // A linear problem takes one step, unless rounding spoils it. Further steps then mend that, or show its size.
            if size <= goal || (space.is_linear() && !linearised.is_ill_conditioned()) {
                return Ok(Root { function: next, linearised, last: correction });
            }
            let following = match self.correct(&linearised, &next, loads) {
                Err(Failure::NotFinite(_)) => None,
                other => Some(other?),
            };
            let contraction = following.as_ref().map_or(f64::INFINITY, |next| linearised.norm(&next.function) / size);
            match following {
                Some(following) if space.is_linear() && contraction > QUICK_CONTRACTION => {
                    return Ok(Root { function: moved(&next, 1.0, &following.function), linearised, last: following });
                }
                Some(following) if contraction <= 1.0 - length / 4.0 => {
                    function = next;
                    correction = following;
                    let is_quick = contraction <= QUICK_CONTRACTION || contraction * size <= goal;
                    if length == 1.0 && is_quick && (!is_a_fit || space.is_linear()) {
                        is_fresh = false;
                        continue;
                    }
                    length = (2.0 * length).min(1.0);
                }
                // Corrections that are this small and do not shrink are rounding errors.
                _ if size < 1e-11 * linearised.norm(&next) => {
                    return Ok(Root { function: next, linearised, last: correction });
                }
                _ if is_fresh => {
                    // The contraction is at most 1 - t + h t^2 / 2 for a step of length t, which is least at t = 1 / h.
                    let best = length * length / (2.0 * (contraction - 1.0 + length));
                    length = if best.is_finite() { best.clamp(length / 8.0, length / 2.0) } else { length / 4.0 };
                    if length < SHORTEST_STEP {
                        return Err(Failure::Diverged);
                    }
                    continue;
                }
                _ => {}
            }
            if factorisations == most_factorisations {
                return Err(Failure::Diverged);
            }
            drop(linearised);
            linearised = self.linearise(space, &function, loads)?;
            correction = self.correct(&linearised, &function, loads)?;
            factorisations += 1;
            is_fresh = true;
        }
    }
}
