//! One file a method, and the two steps that pairs of them share.
//!
//! The comments write `d` for the norms, `u` for the unit gradients and `C` for their cosines.

mod config;
mod equal_angles;
mod imtl_g;
mod norm_pcgrad;
mod pcgrad;
mod projector;
mod sum;

pub(crate) use config::ConFig;
pub(crate) use imtl_g::ImtlG;
pub(crate) use norm_pcgrad::NormPcGrad;
pub(crate) use pcgrad::PcGrad;
pub(crate) use projector::{Order, Projector};
pub(crate) use sum::Sum;

use crate::Gram;

/// A method of gradient surgery: a map from the Gram matrix to one weight a gradient.
///
/// ```
/// use seamline_surgery::{Gram, Rule, Surgeon};
///
/// struct SumOfUnitGradients;
///
/// impl Rule for SumOfUnitGradients {
///     fn weigh(&mut self, gram: &Gram, weights: &mut [f64]) {
///         weights.fill(1.0);
///         gram.divide_by_norms(weights);
///     }
/// }
///
/// let mut update = [0.0; 2];
/// Surgeon::with_rule(SumOfUnitGradients).combine(&[[8.0, 0.0], [0.0, -0.5]], &mut update)?;
/// assert_eq!(update, [1.0, -1.0]);
/// # Ok::<(), seamline_surgery::Error>(())
/// ```
pub trait Rule: Send + Sync {
    /// Sets the weight of each gradient. `weights` starts as zeros; the gradients are finite, but
    /// may be zero or linearly dependent.
    fn weigh(&mut self, gram: &Gram, weights: &mut [f64]);

    /// What the rule remembers from one call to the next, for a checkpoint. [`f64::to_bits`] turns
    /// a number into a word without loss.
    fn state(&self) -> Vec<u64> {
        Vec::new()
    }

    /// Takes up a [`state`](Self::state), which has as many words as the rule's own.
    fn restore(&mut self, _state: &[u64]) {}
}
