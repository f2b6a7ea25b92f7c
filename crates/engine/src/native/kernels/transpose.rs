//! Matrix transposes, by squares that are turned in registers.

use fearless_simd::prelude::*;

use super::{Vector, load, padded, splat, store, vectorised};
use crate::Real;

/// Writes the transpose of the `rows` by `columns` matrix `from` to `to`. The rows of both are padded to whole
/// lines, and `to`'s padding becomes zero.
pub(crate) fn transpose<T: Real>(from: &[T], rows: usize, columns: usize, to: &mut [T]) {
    vectorised!(simd => transpose_with(simd, from, rows, columns, to));
}

#[inline(always)]
pub(super) fn transpose_with<T: Real, S: Simd>(simd: S, from: &[T], rows: usize, columns: usize, to: &mut [T]) {
    let lanes = Vector::<T, S>::LEN;
    let (from_stride, to_stride) = (padded::<T>(columns), padded::<T>(rows));
    for row in (0..to_stride).step_by(lanes) {
        for column in (0..columns).step_by(lanes) {
            let mut square = [splat::<T, S>(simd, 0.0); 16];
            for (i, vector) in square[..lanes].iter_mut().enumerate() {
                if row + i < rows {
                    *vector = load(simd, from, (row + i) * from_stride + column);
                }
            }
            // A perfect shuffle rotates the bits of an element's index; this many swap its row and its column.
            for _ in 0..lanes.ilog2() {
                let before = square;
                for i in 0..lanes / 2 {
                    (square[2 * i], square[2 * i + 1]) = before[i].interleave(before[i + lanes / 2]);
                }
            }
            for (j, &vector) in square[..lanes].iter().enumerate() {
                if column + j < columns {
                    store::<T, S>(vector, to, (column + j) * to_stride + row);
                }
            }
        }
    }
}
