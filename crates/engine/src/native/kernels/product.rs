//! Matrix products small enough to live in cache. They read their operands in place: packing would cost as much as
//! the product.

use fearless_simd::prelude::*;

use super::{Vector, is_roomy, line, read, vectorised, write};
use crate::Real;

/// A left operand with any strides, so that a transpose is free.
#[derive(Clone, Copy)]
pub(crate) struct Strided<'a, T> {
    values: &'a [T],
    rows: usize,
    columns: usize,
    row_stride: usize,
    column_stride: usize,
}

impl<'a, T> Strided<'a, T> {
    /// A matrix whose rows start `stride` apart.
    pub(crate) fn new(values: &'a [T], rows: usize, columns: usize, stride: usize) -> Self {
        assert!(rows > 0 && columns > 0 && (rows - 1) * stride + columns <= values.len());
        Self { values, rows, columns, row_stride: stride, column_stride: 1 }
    }

    pub(crate) fn transposed(self) -> Self {
        let Self { values, rows, columns, row_stride, column_stride } = self;
        Self { values, rows: columns, columns: rows, row_stride: column_stride, column_stride: row_stride }
    }
}

/// What a product is added to.
#[derive(Clone, Copy)]
pub(crate) enum Start<'a, T> {
    Zero,
    /// What the output already holds.
    Output,
    /// One number a row.
    Bias(&'a [T]),
}

/// `out = start + left * right`, where the rows of `right` and `out` are contiguous and `width` long.
pub(crate) fn product<T: Real>(left: Strided<T>, right: &[T], width: usize, start: Start<T>, out: &mut [T]) {
    vectorised!(simd => product_with(simd, left, right, width, start, out));
}

#[inline(always)]
pub(super) fn product_with<T: Real, S: Simd>(
    simd: S,
    left: Strided<T>,
    right: &[T],
    width: usize,
    start: Start<T>,
    out: &mut [T],
) {
    assert!(width.is_multiple_of(line::<T>()) && left.columns * width <= right.len() && left.rows * width <= out.len());
    let mut panel = Panel { simd, left, right, width, start, out, column: 0 };
    while panel.column < width {
        match ((width - panel.column) / Vector::<T, S>::LEN, is_roomy::<S>()) {
            (4.., true) => panel.run::<6, 4>(),
            (3, true) => panel.run::<8, 3>(),
            (2, true) => panel.run::<8, 2>(),
            (1, true) => panel.run::<8, 1>(),
            // A line is at least two of the narrower vectors.
            _ => panel.run::<6, 2>(),
        }
    }
}

/// A product in progress. Its sizes have been checked against its slices.
struct Panel<'a, T, S> {
    simd: S,
    left: Strided<'a, T>,
    right: &'a [T],
    width: usize,
    start: Start<'a, T>,
    out: &'a mut [T],
    column: usize,
}

impl<T: Real, S: Simd> Panel<'_, T, S> {
    /// Finishes the next `VECTORS` vectors of every row.
    #[inline(always)]
    fn run<const ROWS: usize, const VECTORS: usize>(&mut self) {
        let mut row = 0;
        while row < self.left.rows {
            row += match self.left.rows - row {
                8 if ROWS == 6 => self.block::<4, VECTORS>(row),
                left if left >= ROWS => self.block::<ROWS, VECTORS>(row),
                4.. => self.block::<4, VECTORS>(row),
                2.. => self.block::<2, VECTORS>(row),
                _ => self.block::<1, VECTORS>(row),
            };
        }
        self.column += VECTORS * Vector::<T, S>::LEN;
    }

    /// Computes a block in registers, and gives its height.
    #[inline(always)]
    fn block<const ROWS: usize, const VECTORS: usize>(&mut self, row: usize) -> usize {
        let (simd, lanes, width, left) = (self.simd, Vector::<T, S>::LEN, self.width, self.left);
        debug_assert!(row + ROWS <= left.rows && self.column + VECTORS * lanes <= width);
        let mut sums = [[Vector::<T, S>::splat(simd, T::ZERO); VECTORS]; ROWS];
        // SAFETY: the block lies within the rows and the width, and `Strided::new` and `product_with` have checked
        // that the slices hold that many.
        unsafe {
            let out = self.out.as_mut_ptr().add(row * width + self.column);
            match self.start {
                Start::Zero => {}
                Start::Bias(bias) => {
                    for (sums, &bias) in sums.iter_mut().zip(&bias[row..row + ROWS]) {
                        *sums = [Vector::<T, S>::splat(simd, bias); VECTORS];
                    }
                }
                Start::Output => {
                    for (i, sums) in sums.iter_mut().enumerate() {
                        for (j, sum) in sums.iter_mut().enumerate() {
                            *sum = read(simd, out.add(i * width + j * lanes));
                        }
                    }
                }
            }
            let mut a = left.values.as_ptr().add(row * left.row_stride);
            let mut b = self.right.as_ptr().add(self.column);
            for _ in 0..left.columns {
                let mut vectors = [Vector::<T, S>::splat(simd, T::ZERO); VECTORS];
                for (j, vector) in vectors.iter_mut().enumerate() {
                    *vector = read(simd, b.add(j * lanes));
                }
                for (i, sums) in sums.iter_mut().enumerate() {
                    let factor = Vector::<T, S>::splat(simd, *a.add(i * left.row_stride));
                    for (sum, &vector) in sums.iter_mut().zip(&vectors) {
                        *sum = factor.mul_add(vector, *sum);
                    }
                }
                (a, b) = (a.wrapping_add(left.column_stride), b.wrapping_add(width));
            }
            for (i, sums) in sums.iter().enumerate() {
                for (j, &sum) in sums.iter().enumerate() {
                    write::<T, S>(sum, out.add(i * width + j * lanes));
                }
            }
        }
        ROWS
    }
}
