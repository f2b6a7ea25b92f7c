//! PCGrad (Yu et al. 2020, "Gradient Surgery for Multi-Task Learning", Algorithm 1): the sum of the
//! projections, each at the scale of the gradient that it came from.

use super::Projector;
use crate::{Gram, Rule};

pub(crate) struct PcGrad(pub(crate) Projector);

impl Rule for PcGrad {
    fn weigh(&mut self, gram: &Gram, weights: &mut [f64]) {
        self.0.sum_projections(gram, weights, |row, _| gram.norms()[row]);
    }

    fn state(&self) -> Vec<u64> {
        self.0.order.state()
    }

    fn restore(&mut self, state: &[u64]) {
        self.0.order.restore(state);
    }
}
