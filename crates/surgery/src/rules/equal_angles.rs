//! The direction that ConFIG and IMTL-G share.

use nalgebra::DMatrix;

use crate::Gram;

/// Adds `z = pinv(C) 1` to `coefficients` and returns the length of `z . u`, which is at an equal
/// angle to every nonzero gradient, or as near to that as least squares gets.
///
/// Returns `None` and zeros if the gradients leave no such direction, as two opposite ones do.
pub(super) fn equal_angles(gram: &Gram, coefficients: &mut [f64]) -> Option<f64> {
    let count = coefficients.len();
    let eigen = DMatrix::from_fn(count, count, |i, j| gram.cosines(i)[j]).symmetric_eigen();
    let cutoff = gram.noise() * count as f64;

    // The squared length of the part of 1 that lies in the range of C.
    let mut reachable = 0.0;
    let mut squared_length = 0.0;
    for (vector, &value) in eigen.eigenvectors.column_iter().zip(&eigen.eigenvalues) {
        if value > cutoff {
            let share = vector.sum();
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
