//! Damped PCGrad: Norm-PCGrad for terms that may be unable to reach zero. It is this project's own.
//!
//! A term `L = |r|²` has the gradient `g = 2 J'r`. So its slope `|g| / sqrt(L)` is twice the gain of
//! the Jacobian `J` along the residual `r`, whatever the residual's size. The slope stays up while
//! the term can be lowered, and falls to zero at a minimum above zero, where `J'r = 0`. It is the
//! quantity in MINPACK's test `gtol`, with the largest slope so far in place of the Jacobian's norm.
//!
//! Each of PCGrad's projections gets the length `slope / largest slope so far`, in place of
//! Norm-PCGrad's 1. A term at its floor then stops taking a share of the step.

use super::Projector;
use crate::{Gram, Rule};

pub(crate) struct DampedPcGrad {
    projector: Projector,
    losses: Vec<f64>,
    /// The largest slope of each term so far.
    peaks: Vec<f64>,
}

impl DampedPcGrad {
    pub(crate) fn new(projector: Projector) -> Self {
        Self { projector, losses: Vec::new(), peaks: Vec::new() }
    }
}

impl Rule for DampedPcGrad {
    fn weigh(&mut self, gram: &Gram, weights: &mut [f64]) {
        // A loss that has underflowed beside its gradient tells nothing of the slope.
        let slope = |row: usize| Some(gram.norms()[row] / self.losses[row].sqrt()).filter(|slope| slope.is_normal());
        self.peaks.resize(weights.len(), 0.0);
        for (row, peak) in self.peaks.iter_mut().enumerate() {
            *peak = peak.max(slope(row).unwrap_or(0.0));
        }
        self.projector.sum_projections(gram, weights, |row, projection| {
            let wanted = slope(row).map_or(0.0, |slope| slope / self.peaks[row]);
            gram.length(projection).map_or(0.0, |length| wanted / length)
        });
    }

    fn set_losses(&mut self, losses: &[f64]) {
        losses.clone_into(&mut self.losses);
    }

    /// The words of the order, and then the peaks.
    fn state(&self) -> Vec<u64> {
        let mut state = self.projector.order.state();
        state.extend(self.peaks.iter().map(|peak| peak.to_bits()));
        state
    }

    fn restore(&mut self, state: &[u64]) {
        let (order, peaks) = state.split_at(self.projector.order.state().len());
        self.projector.order.restore(order);
        self.peaks = peaks.iter().copied().map(f64::from_bits).collect();
    }
}
