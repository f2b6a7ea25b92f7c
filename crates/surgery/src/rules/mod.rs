//! One file a method, and the steps that they share.
//!
//! The comments write `d` for the norms, `u` for the unit gradients and `C` for their cosines.

mod aligned_mtl;
mod cagrad;
mod config;
mod damped_pcgrad;
mod dual_proj;
mod equal_angles;
mod imtl_g;
mod least_distance;
mod mgda;
mod norm_pcgrad;
mod pcgrad;
mod preferences;
mod projector;
mod sum;
mod upgrad;

pub(crate) use aligned_mtl::AlignedMtl;
pub(crate) use cagrad::CaGrad;
pub(crate) use config::ConFig;
pub(crate) use damped_pcgrad::DampedPcGrad;
pub(crate) use dual_proj::DualProj;
pub(crate) use imtl_g::ImtlG;
pub(crate) use mgda::Mgda;
pub(crate) use norm_pcgrad::NormPcGrad;
pub(crate) use pcgrad::PcGrad;
pub(crate) use preferences::Preferences;
pub(crate) use projector::{Order, Projector};
pub(crate) use sum::Sum;
pub(crate) use upgrad::UpGrad;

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

    /// Takes the terms' values from [`Surgeon::set_losses`](crate::Surgeon::set_losses), for the next call.
    fn set_losses(&mut self, _losses: &[f64]) {}

    /// What the rule remembers from one call to the next, for a checkpoint. [`f64::to_bits`] turns
    /// a number into a word without loss.
    fn state(&self) -> Vec<u64> {
        Vec::new()
    }

    /// Takes up a [`state`](Self::state), which has as many words as the rule's own.
    fn restore(&mut self, _state: &[u64]) {}
}
