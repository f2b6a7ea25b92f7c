//! The loops over gradient entries. They work on `f64` copies of a few hundred columns, which stay
//! in cache.
//!
//! No kernel is generic, so each is compiled with this crate's optimisation level, not its caller's.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch, prelude::*};

/// Columns in a [`Block`].
const BLOCK: usize = 512;
/// Rows on each side of a tile of dot products. Nine sums and their operands fit 16 registers.
const TILE: usize = 3;

pub(crate) use sealed::Block;

/// The type of a gradient's entries: `f32` or `f64`.
pub trait Scalar: sealed::Kernels {}

mod sealed {
    /// Consecutive entries of one row, aligned so that no vector load straddles two cache lines.
    #[derive(Clone, Debug)]
    #[repr(align(64))]
    pub struct Block(pub(super) [f64; super::BLOCK]);

    pub trait Kernels: Copy {
        /// The squared length, relative to its parts, below which a combination of rows is noise.
        const NOISE: f64;

        fn widened(self) -> f64;
        /// `block = factor * entries`, padded with zeros.
        fn load_block(block: &mut Block, factor: f64, entries: &[Self]);
        /// `block += factor * entries`.
        fn add_to_block(block: &mut Block, factor: f64, entries: &[Self]);
        /// `entries = block`, rounded.
        fn store_block(block: &Block, entries: &mut [Self]);
    }
}

macro_rules! impl_scalar {
    ($scalar:ty, noise = $noise:expr) => {
        impl Scalar for $scalar {}

        impl sealed::Kernels for $scalar {
            const NOISE: f64 = $noise;

            fn widened(self) -> f64 {
                self.into()
            }

            fn load_block(block: &mut Block, factor: f64, entries: &[Self]) {
                dispatch!(Level::new(), _ => for (slot, &entry) in block.0.iter_mut().zip(entries) {
                    *slot = factor * f64::from(entry);
                });
                block.0[entries.len()..].fill(0.0);
            }

            fn add_to_block(block: &mut Block, factor: f64, entries: &[Self]) {
                dispatch!(Level::new(), _ => for (slot, &entry) in block.0.iter_mut().zip(entries) {
                    *slot += factor * f64::from(entry);
                });
            }

            fn store_block(block: &Block, entries: &mut [Self]) {
                dispatch!(Level::new(), _ => for (entry, &slot) in entries.iter_mut().zip(&block.0) {
                    *entry = slot as Self;
                });
            }
        }
    };
}

impl_scalar!(f32, noise = 1e-8);
impl_scalar!(f64, noise = 1e-12);

impl Block {
    pub(crate) const ZERO: Self = Self([0.0; BLOCK]);

    /// The columns of each block of a row of `len` entries.
    pub(crate) fn ranges(len: usize) -> impl Iterator<Item = Range<usize>> {
        (0..len).step_by(BLOCK).map(move |start| start..len.min(start + BLOCK))
    }
}

/// `update = sum of weight * row`, rounded once: large weights cancel when rows nearly oppose.
pub(crate) fn weighted_sum<T: Scalar>(rows: &[impl AsRef<[T]>], weights: &[f64], update: &mut [T]) {
    let mut sum = Block::ZERO;
    for columns in Block::ranges(update.len()) {
        T::load_block(&mut sum, weights[0], &rows[0].as_ref()[columns.clone()]);
        for (row, &weight) in rows.iter().zip(weights).skip(1) {
            T::add_to_block(&mut sum, weight, &row.as_ref()[columns.clone()]);
        }
        T::store_block(&sum, &mut update[columns]);
    }
}

/// Adds the dot products of all pairs of blocks to the lower triangle of a row-major square matrix.
pub(crate) fn add_dot_products(blocks: &[Block], products: &mut [f64]) {
    let count = blocks.len();
    // A tile that hangs over the edge repeats the last row, and those sums are not used.
    let side = |first: usize| std::array::from_fn(|k| &blocks[(first + k).min(count - 1)]);
    for top in (0..count).step_by(TILE) {
        for left in (0..=top).step_by(TILE) {
            let (rows, columns) = (side(top), side(left));
            let tile = dispatch!(Level::new(), simd => dot_tile(simd, rows, columns));
            for (i, sums) in (top..count).zip(tile) {
                for (j, sum) in (left..=i).zip(sums) {
                    products[i * count + j] += sum;
                }
            }
        }
    }
}

#[inline(always)]
fn dot_tile<S: Simd>(simd: S, rows: [&Block; TILE], columns: [&Block; TILE]) -> [[f64; TILE]; TILE] {
    let mut sums = [[S::f64s::splat(simd, 0.0); TILE]; TILE];
    for vector in 0..BLOCK / S::f64s::LEN {
        let lanes = vector * S::f64s::LEN..(vector + 1) * S::f64s::LEN;
        for (sums, row) in sums.iter_mut().zip(rows) {
            let row = S::f64s::from_slice(simd, &row.0[lanes.clone()]);
            for (sum, column) in sums.iter_mut().zip(columns) {
                *sum = row.mul_add(S::f64s::from_slice(simd, &column.0[lanes.clone()]), *sum);
            }
        }
    }
    let mut totals = [[0.0; TILE]; TILE];
    for (total, sum) in totals.as_flattened_mut().iter_mut().zip(sums.as_flattened()) {
        *total = sum.reduce_sum();
    }
    totals
}
