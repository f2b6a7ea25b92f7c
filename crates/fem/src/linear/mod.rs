//! Sparse linear systems.

mod krylov;
mod matrix;

use faer::linalg::solvers::Solve;
use faer::{ColRef, Side};

pub(crate) use self::matrix::{Matrix, Rows};

/// The largest 3D system to factorise when iteration fails. Its factors take gigabytes.
const MAX_DIRECT_IN_3D: usize = 50_000;

/// Factorises in 1D and 2D. In 3D the factors fill in too much, so iteration comes first.
pub(crate) fn solve(matrix: &Matrix, load: &[f64], dimension: usize) -> Option<Vec<f64>> {
    if load.is_empty() {
        return Some(Vec::new());
    }
    let symmetric = matrix.is_symmetric();
    if dimension < 3 {
        return factorise(matrix, load, symmetric);
    }
    let direct = || if load.len() <= MAX_DIRECT_IN_3D { factorise(matrix, load, symmetric) } else { None };
    krylov::solve(matrix, load, symmetric).or_else(direct)
}

/// Cholesky's method if the matrix is symmetric and positive definite, and otherwise LU.
fn factorise(matrix: &Matrix, load: &[f64], symmetric: bool) -> Option<Vec<f64>> {
    let (matrix, load) = (matrix.view(), ColRef::from_slice(load));
    let solution = match symmetric.then(|| matrix.transpose().sp_cholesky(Side::Lower)) {
        Some(Ok(cholesky)) => cholesky.solve(load),
        _ => matrix.sp_lu().ok()?.solve(load),
    };
    solution.iter().map(|&value| value.is_finite().then_some(value)).collect()
}
