//! The direction that ConFIG and IMTL-G share.

use nalgebra::DMatrix;

use crate::Gram;

/// Adds `z = pinv(C) p` to `coefficients` and returns the length of `z . u`, whose cosines with the
/// nonzero gradients are in the proportions of `p`, or as near to that as least squares gets. The
/// largest entry of `p` is one, and by default so is every other.
///
/// Returns `None` and zeros if the gradients leave no such direction, as two opposite ones do.
pub(super) fn equal_angles(gram: &Gram, p: impl Fn(usize) -> f64, coefficients: &mut [f64]) -> Option<f64> {
    let count = coefficients.len();
    let eigen = DMatrix::from_fn(count, count, |i, j| gram.cosines(i)[j]).symmetric_eigen();
    let cutoff = gram.noise() * count as f64;

    // The squared length of the part of p that lies in the range of C.
    let mut reachable = 0.0;
    let mut squared_length = 0.0;
    for (vector, &value) in eigen.eigenvectors.column_iter().zip(&eigen.eigenvalues) {
        if value > cutoff {
            let share = vector.iter().enumerate().fold(0.0, |sum, (row, entry)| sum + entry * p(row));
            reachable += share * share;
            squared_length += share * share / value;
            for (z, entry) in coefficients.iter_mut().zip(&vector) {
                *z += share / value * entry;
            }
        }
    }
    if reachable <= cutoff {
        coefficients.fill(0.0);
        return None;
    }
    Some(squared_length.sqrt())
}
