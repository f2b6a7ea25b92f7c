//! Small dense products on slices. All are sequential, so that their bits do not depend on the number of threads.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, MatRef, Par};

/// A slice as a matrix with `rows` rows, column after column.
pub(crate) fn view(values: &[f64], rows: usize) -> MatRef<'_, f64> {
    MatRef::from_column_major_slice(values, rows, values.len().checked_div(rows).unwrap_or(0))
}

/// The same, to write to.
pub(crate) fn view_mut(values: &mut [f64], rows: usize) -> MatMut<'_, f64> {
    let columns = values.len().checked_div(rows).unwrap_or(0);
    MatMut::from_column_major_slice_mut(values, rows, columns)
}

/// The columns of a matrix that is stored by columns, to write to.
pub(crate) fn columns_mut(matrix: MatMut<'_, f64>) -> impl Iterator<Item = &mut [f64]> {
    matrix.col_iter_mut().map(|column| column.try_as_col_major_mut().expect("it is stored by columns").as_slice_mut())
}

/// `left * right`.
pub(crate) fn product(left: MatRef<f64>, right: MatRef<f64>) -> Mat<f64> {
    let mut result = Mat::zeros(left.nrows(), right.ncols());
    matmul(result.as_mut(), Accum::Replace, left, right, 1.0, Par::Seq);
    result
}

/// `left * right`, column after column.
pub(crate) fn flat_product(left: MatRef<f64>, right: MatRef<f64>) -> Vec<f64> {
    let mut result = vec![0.0; left.nrows() * right.ncols()];
    let target = MatMut::from_column_major_slice_mut(&mut result, left.nrows(), right.ncols());
    matmul(target, Accum::Replace, left, right, 1.0, Par::Seq);
    result
}

/// `target += factor * matrix * vector`.
pub(crate) fn add_product(target: &mut [f64], factor: f64, matrix: MatRef<f64>, vector: &[f64]) {
    if !target.is_empty() && !vector.is_empty() {
        let rows = target.len();
        matmul(view_mut(target, rows), Accum::Add, matrix, view(vector, vector.len()), factor, Par::Seq);
    }
}

/// `target += factor * vector`.
pub(crate) fn add_scaled(target: &mut [f64], factor: f64, vector: &[f64]) {
    target.iter_mut().zip(vector).for_each(|(sum, value)| *sum += factor * value);
}

/// `base + factor * vector`.
pub(crate) fn moved(base: &[f64], factor: f64, vector: &[f64]) -> Vec<f64> {
    base.iter().zip(vector).map(|(base, value)| base + factor * value).collect()
}

/// The inner product, summed in four lanes so that it vectorises.
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let (a_chunks, a_rest) = a.as_chunks::<4>();
    let (b_chunks, b_rest) = b.as_chunks::<4>();
    let mut lanes = [0.0; 4];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        (0..4).for_each(|lane| lanes[lane] += a[lane] * b[lane]);
    }
    lanes.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// The Euclidean norm.
pub(crate) fn norm(vector: &[f64]) -> f64 {
    dot(vector, vector).sqrt()
}

/// The largest of some numbers, or zero. It is NaN if any is.
pub(crate) fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(0.0, |most, value| if value > most || value.is_nan() { value } else { most })
}

/// Where each of some consecutive pieces starts, and last where the final one ends.
pub(crate) fn starts(lengths: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut starts = vec![0];
    lengths.into_iter().for_each(|length| starts.push(starts[starts.len() - 1] + length));
    starts
}
