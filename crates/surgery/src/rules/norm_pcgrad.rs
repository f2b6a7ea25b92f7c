//! Norm-PCGrad: the sum of PCGrad's projections, each at unit length. Gradients that do not
//! conflict are not projected, but are still normalised.

use super::Projector;
use crate::{Gram, Rule};

pub(crate) struct NormPcGrad(pub(crate) Projector);

impl Rule for NormPcGrad {
    fn weigh(&mut self, gram: &Gram, weights: &mut [f64]) {
        // A projection that is rounding noise is dropped: normalised, it would be a random step.
        self.0.sum_projections(gram, weights, |_, projection| gram.length(projection).map_or(0.0, f64::recip));
    }

    fn state(&self) -> Vec<u64> {
        self.0.order.state()
    }

    fn restore(&mut self, state: &[u64]) {
        self.0.order.restore(state);
    }
}
