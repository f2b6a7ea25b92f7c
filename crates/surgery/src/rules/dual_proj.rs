//! DualProj (Lopez-Paz and Ranzato 2017, "Gradient Episodic Memory for Continual Learning"): the
//! mean gradient, projected onto the cone of directions that conflict with no gradient.

use super::Preferences;
use super::least_distance::LeastDistance;
use crate::{Gram, Rule};

pub(crate) struct DualProj(pub(crate) Preferences);

impl Rule for DualProj {
    fn weigh(&mut self, gram: &Gram, weights: &mut [f64]) {
        LeastDistance::new(gram).add_projection(&self.0.coefficients(gram), weights);
        gram.divide_by_norms(weights);
    }
}
