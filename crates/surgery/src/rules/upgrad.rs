//! UPGrad (Quinton and Rey 2024, "Jacobian Descent for Multi-Objective Optimization"): the mean of
//! the gradients, after each is projected onto the cone of directions that conflict with none.

use super::Preferences;
use super::least_distance::LeastDistance;
use crate::{Gram, Rule};

pub(crate) struct UpGrad(pub(crate) Preferences);

impl Rule for UpGrad {
    fn weigh(&mut self, gram: &Gram, weights: &mut [f64]) {
        let mut solver = LeastDistance::new(gram);
        let mut gradient = vec![0.0; weights.len()];
        for (row, coefficient) in self.0.coefficients(gram).into_iter().enumerate() {
            gradient[row] = coefficient;
            solver.add_projection(&gradient, weights);
            gradient[row] = 0.0;
        }
        gram.divide_by_norms(weights);
    }
}
