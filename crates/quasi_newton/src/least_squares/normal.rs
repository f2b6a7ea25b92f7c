//! Dense normal equations that are built from a few rows at a time, for a Jacobian that is too large to keep.

use std::collections::BTreeSet;
use std::ops::Range;

use faer::MatRef;
use rayon::prelude::*;

use super::tiled::Tiled;
use super::tiling::Strip;

/// The matrix `JᵀJ`, and then its Cholesky factor. No result depends on the number of threads.
pub struct NormalEquations {
    strips: Vec<Strip>,
    matrix: Tiled,
}

impl NormalEquations {
    /// Zeros, for unknowns that are cut into these consecutive strips. A few hundred to a strip are best.
    pub fn new(strips: impl IntoIterator<Item = Range<usize>>) -> Self {
        let strips = Vec::from_iter(strips.into_iter().map(|range| Strip { node: 0, offset: range.start, range }));
        Self { matrix: Tiled::new(&strips, &[BTreeSet::from([0])]), strips }
    }

    /// Adds some rows of `J`. Each strip has its part of them, column after column.
    pub fn add_rows(&mut self, parts: &[Vec<f64>]) {
        let transposed = |strip: usize| {
            let unknowns = self.strips[strip].range.len();
            MatRef::from_row_major_slice(&parts[strip], unknowns, parts[strip].len() / unknowns)
        };
        self.matrix.tiles_mut().for_each(|tile| {
            tile.add_product(1.0, transposed(tile.row), transposed(tile.column));
        });
    }

    /// Raises each diagonal entry by the share `damping` of itself and of their mean, and factorises the matrix. It
    /// returns false if that is not numerically positive definite, or once `is_halted` says so.
    pub fn factorise(&mut self, damping: f64, is_halted: &dyn Fn() -> bool) -> bool {
        let mean = self.matrix.diagonal().sum::<f64>() / self.matrix.diagonal().count() as f64;
        self.matrix.tiles_mut().filter(|tile| tile.row == tile.column).for_each(|tile| {
            tile.values
                .diagonal_mut()
                .column_vector_mut()
                .iter_mut()
                .for_each(|entry| *entry += damping * (*entry + mean));
        });
        self.matrix.factorise_until(&mut 0, is_halted)
    }

    /// Once the matrix is factorised, replaces `x` by `(JᵀJ)⁻¹x`.
    pub fn solve(&self, x: &mut [f64]) {
        self.matrix.solve(&self.strips, x);
    }
}
