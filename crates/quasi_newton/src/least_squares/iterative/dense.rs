//! Small dense algebra on one thread.

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, ColMut, ColRef, Mat, MatMut, MatRef, Par};

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// `out += factor * left * right`.
pub(super) fn add_product(out: MatMut<f64>, factor: f64, left: MatRef<f64>, right: MatRef<f64>) {
    matmul(out, Accum::Add, left, right, factor, Par::Seq);
}

pub(super) fn product(left: MatRef<f64>, right: MatRef<f64>) -> Mat<f64> {
    let mut out = Mat::zeros(left.nrows(), right.ncols());
    add_product(out.as_mut(), 1.0, left, right);
    out
}

/// `out += factor * matrix * x`.
pub(super) fn add_image(out: &mut [f64], factor: f64, matrix: MatRef<f64>, x: &[f64]) {
    matmul(ColMut::from_slice_mut(out), Accum::Add, matrix, ColRef::from_slice(x), factor, Par::Seq);
}

/// Adds `matrixᵀ matrix` to the lower triangle of `out`.
pub(super) fn add_gram(out: MatMut<f64>, matrix: MatRef<f64>) {
    use BlockStructure::{Rectangular, TriangularLower};
    let left = matrix.transpose();
    triangular::matmul(out, TriangularLower, Accum::Add, left, Rectangular, matrix, Rectangular, 1.0, Par::Seq);
}

/// The eigenvalues of `matrixᵀ matrix` down to about `least`, from the largest, and their eigenvectors.
///
/// The product is first cut down to its rank, since an eigendecomposition is many times dearer than that.
pub(super) fn principal_axes(matrix: MatRef<f64>, least: f64) -> Option<(Vec<f64>, Mat<f64>)> {
    let mut gram = Mat::zeros(matrix.ncols(), matrix.ncols());
    add_gram(gram.as_mut(), matrix);
    let root = low_rank_root(gram.as_ref(), least);
    let rank = root.ncols();
    let (mut small, mut values, mut vectors) = (Mat::zeros(rank, rank), Diag::zeros(rank), Mat::zeros(rank, rank));
    add_gram(small.as_mut(), root.as_ref());
    if rank > 0 {
        let scratch = self_adjoint_evd_scratch::<f64>(rank, ComputeEigenvectors::Yes, Par::Seq, Default::default());
        let (mut scratch, vectors) = (MemBuffer::new(scratch), Some(vectors.as_mut()));
        let stack = MemStack::new(&mut scratch);
        self_adjoint_evd(small.as_ref(), values.as_mut(), vectors, Par::Seq, stack, Default::default()).ok()?;
    }
    let values = Vec::from_iter(values.column_vector().iter().rev().copied().take_while(|&value| value > least));
    let scaled = Mat::from_fn(rank, values.len(), |row, axis| vectors[(row, rank - 1 - axis)] / values[axis].sqrt());
    Some((values, product(root.as_ref(), scaled.as_ref())))
}

/// An F with few columns, such that no entry of `lower - F Fᵀ` exceeds `least`: Cholesky with diagonal pivoting.
fn low_rank_root(lower: MatRef<f64>, least: f64) -> Mat<f64> {
    let size = lower.nrows();
    let (mut left, mut root) = (Vec::from_iter(lower.diagonal().column_vector().iter().copied()), Vec::new());
    let mut rank = 0;
    while let Some(pivot) = (0..size).filter(|&row| left[row] > least).max_by(|&a, &b| left[a].total_cmp(&left[b])) {
        let mut column = Vec::from_iter((0..size).map(|row| lower[(row.max(pivot), row.min(pivot))]));
        let earlier = MatRef::from_column_major_slice(&root, size, rank);
        add_image(&mut column, -1.0, earlier, &Vec::from_iter(earlier.row(pivot).iter().copied()));
        let scale = left[pivot].sqrt().recip();
        for (entry, left) in column.iter_mut().zip(&mut left) {
            *entry *= scale;
            *left -= *entry * *entry;
        }
        left[pivot] = 0.0;
        root.extend(column);
        rank += 1;
    }
    MatRef::from_column_major_slice(&root, size, rank).to_owned()
}
