//! Aligned-MTL (Senushkin et al. 2023, "Independent Component Alignment for Multi-Task Learning"):
//! the mean of the gradients, after every singular value of their matrix is lowered to the least
//! that is not zero.

use nalgebra::{DMatrix, DVector};

use super::Preferences;
use crate::{Gram, Rule};

/// For each gradient, the share of the largest eigenvalue below which another is rounding noise.
const NEGLIGIBLE: f64 = 1e-14;

pub(crate) struct AlignedMtl(pub(crate) Preferences);

impl Rule for AlignedMtl {
    fn weigh(&mut self, gram: &Gram, weights: &mut [f64]) {
        // With the long gradients first, the eigensolver keeps more digits of the small eigenvalues.
        let mut rows = Vec::from_iter(gram.nonzero());
        rows.sort_by(|&a, &b| gram.norms()[b].total_cmp(&gram.norms()[a]));
        let Some(&longest) = rows.first() else { return };
        let norm = |row: usize| gram.norms()[row] / gram.norms()[longest];
        let product = |a: usize, b: usize| norm(a) * gram.cosines(a)[b] * norm(b);
        let eigen = DMatrix::from_fn(rows.len(), rows.len(), |i, j| product(rows[i], rows[j])).symmetric_eigen();

        let cutoff = NEGLIGIBLE * rows.len() as f64 * eigen.eigenvalues.max();
        let least = eigen.eigenvalues.iter().copied().filter(|&value| value > cutoff).fold(f64::INFINITY, f64::min);
        let shrink = eigen.eigenvalues.map(|value| if value > cutoff { (least / value).sqrt() } else { 0.0 });
        let preferred = self.0.weights(gram);
        let preferred = DVector::from_fn(rows.len(), |i, _| preferred[rows[i]]);
        let aligned = &eigen.eigenvectors * eigen.eigenvectors.tr_mul(&preferred).component_mul(&shrink);
        for (&row, &weight) in rows.iter().zip(&aligned) {
            weights[row] = weight;
        }
    }
}
