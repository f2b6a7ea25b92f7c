//! IMTL-G (Liu et al. 2021, "Towards Impartial Multi-task Learning"): weights `z / d` with
//! `z = pinv(C) 1`, divided by the magnitude of their sum.
//!
//! The authors divide by the signed sum. When that is negative, their update ascends every loss.

use super::equal_angles::equal_angles;
use crate::{Gram, Rule};

pub(crate) struct ImtlG;

impl Rule for ImtlG {
    fn weigh(&mut self, gram: &Gram, weights: &mut [f64]) {
        if equal_angles(gram, |_| 1.0, weights).is_none() {
            return;
        }
        gram.divide_by_norms(weights);
        let sum = weights.iter().sum::<f64>().abs();
        let total: f64 = weights.iter().map(|weight| weight.abs()).sum();
        // No multiple of weights that cancel sums to one, so their magnitudes are made to.
        let divisor = if sum > gram.noise() * total { sum } else { total };
        weights.iter_mut().for_each(|weight| *weight /= divisor);
    }
}
