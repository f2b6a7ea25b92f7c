//! The conditions that a cell meets by itself, and the polynomials that they leave free.
//!
//! For Laplace's equation the free polynomials are the harmonic ones: 2p + 1 of (p + 1)(p + 2) / 2 in the plane.
//! Only those enter the global system. This is the embedded Trefftz method of Lehrenfeld and Stocker (2023).

use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::{Mat, MatMut, MatRef, Par};

use crate::dense::{add_product, norm, view_mut};

/// A condition with less than this share outside the span of the others says nothing new, and is dropped.
const SMALLEST_NEW_PART: f64 = 1e-11;

/// One cell's conditions, factorised.
pub(super) struct Local {
    /// The conditions that are independent of those before them.
    kept: Vec<usize>,
    /// The upper triangle of the QR factorisation of their transpose.
    triangle: Mat<f64>,
    /// Coefficients of orthonormal functions: first those that the conditions fix, and then the free ones.
    basis: Mat<f64>,
}

impl Local {
    /// `conditions` has a column for each condition and a row for each coefficient.
    ///
    /// The basis is orthonormal for the fields divided by their `scales`, on the part of the box that `cut` describes.
    pub(super) fn new(mut conditions: Mat<f64>, scales: &[f64], cut: Option<&Mat<f64>>) -> Self {
        let size = conditions.nrows();
        scale_rows(conditions.as_mut(), scales);
        for_each_block(conditions.as_mut(), cut, |cut, block| {
            solve_lower_triangular_in_place(cut.transpose(), block, Par::Seq)
        });
        let lengths = Vec::from_iter((0..conditions.ncols()).map(|column| norm(conditions.col_as_slice(column))));
        let mut kept = Vec::from_iter((0..lengths.len()).filter(|&column| lengths[column] > 0.0));
        let factors = loop {
            let count = kept.len().min(size);
            let factors = Mat::from_fn(size, count, |row, column| conditions[(row, kept[column])]).qr();
            let is_new =
                |column: usize| factors.thin_R()[(column, column)].abs() > SMALLEST_NEW_PART * lengths[kept[column]];
            // Past the first repeat, the diagonal says nothing of a column.
            let Some(repeat) = (0..count).find(|&column| !is_new(column)) else {
                kept.truncate(count);
                break factors;
            };
            kept.remove(repeat);
        };
        let mut basis = if kept.is_empty() { Mat::identity(size, size) } else { factors.compute_Q() };
        for_each_block(basis.as_mut(), cut, |cut, block| solve_upper_triangular_in_place(cut, block, Par::Seq));
        scale_rows(basis.as_mut(), scales);
        Self { kept, triangle: factors.thin_R().to_owned(), basis }
    }

    /// The coefficients of the functions that change no condition.
    pub(super) fn free(&self) -> MatRef<'_, f64> {
        self.basis.get(.., self.kept.len()..)
    }

    /// The smallest function that brings these residuals of the conditions to zero.
    pub(super) fn correction(&self, residuals: &[f64]) -> Vec<f64> {
        let mut amounts = Vec::from_iter(self.kept.iter().map(|&condition| residuals[condition]));
        let mut correction = vec![0.0; self.basis.nrows()];
        if !amounts.is_empty() {
            solve_lower_triangular_in_place(
                self.triangle.transpose(),
                view_mut(&mut amounts, self.kept.len()),
                Par::Seq,
            );
            add_product(&mut correction, -1.0, self.basis.get(.., ..self.kept.len()), &amounts);
        }
        correction
    }
}

/// Multiplies the rows of each field by its scale.
fn scale_rows(mut matrix: MatMut<f64>, scales: &[f64]) {
    let size = matrix.nrows() / scales.len();
    for column in matrix.as_mut().col_iter_mut() {
        let column = column.try_as_col_major_mut().expect("a matrix is stored by columns").as_slice_mut();
        column.chunks_mut(size).zip(scales).for_each(|(own, scale)| own.iter_mut().for_each(|entry| *entry *= scale));
    }
}

/// Applies a cut cell's triangle to the rows of each field and degree in time.
fn for_each_block(mut matrix: MatMut<f64>, cut: Option<&Mat<f64>>, apply: impl Fn(MatRef<f64>, MatMut<f64>)) {
    let Some(cut) = cut else { return };
    for start in (0..matrix.nrows()).step_by(cut.nrows()) {
        apply(cut.as_ref(), matrix.as_mut().subrows_mut(start, cut.nrows()));
    }
}
