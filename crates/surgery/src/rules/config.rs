//! ConFIG (Liu, Chu and Thuerey 2025, "ConFIG: Towards Conflict-free Training of Physics Informed
//! Neural Networks"): `(d'Cz / z'Cz) (z . u)` with `z = pinv(C) p`, for direction weights `p`.

use super::Preferences;
use super::equal_angles::equal_angles;
use crate::{Gram, Rule};

pub(crate) struct ConFig(pub(crate) Preferences);

impl Rule for ConFig {
    fn weigh(&mut self, gram: &Gram, weights: &mut [f64]) {
        let Some(length) = equal_angles(gram, self.0.relative(), weights) else { return };
        weights.iter_mut().for_each(|z| *z /= length);
        let norms = gram.norms().iter().enumerate();
        let projections: f64 = norms.map(|(row, norm)| norm * gram.component(row, weights)).sum();
        weights.iter_mut().for_each(|z| *z *= projections);
        gram.divide_by_norms(weights);
    }
}
