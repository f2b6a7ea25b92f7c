//! The plain sum, which is the gradient of the whole loss.

use crate::{Gram, Rule};

pub(crate) struct Sum;

impl Rule for Sum {
    fn weigh(&mut self, gram: &Gram, weights: &mut [f64]) {
        for (weight, &norm) in weights.iter_mut().zip(gram.norms()) {
            *weight = if norm > 0.0 { 1.0 } else { 0.0 };
        }
    }
}
