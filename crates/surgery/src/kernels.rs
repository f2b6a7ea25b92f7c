//! The two passes over the entries of the gradients, which widen them to `f64` in registers.
//!
//! Each is entered through a function that is not generic, so it is compiled with this crate's
//! optimisation level, not its caller's. What that calls must be inlined to get its instructions.

use std::array;

use fearless_simd::{Level, Simd, dispatch, prelude::*};

/// Rows that are read at once. Memory is slower to deliver from many places.
const BAND: usize = 4;
/// Columns that one band crosses before the next takes its turn.
const PANEL: usize = 4096;
/// Columns whose dot products are summed in registers.
const BLOCK: usize = 512;
/// Columns whose weighted sums are held in registers.
const STRIP: usize = 32;
/// Bytes that the first pass is likely to leave in cache, which serves more rows at once, and sooner.
const CACHE: usize = 8 << 20;

pub(crate) use sealed::Kernels;

/// Consecutive entries of one row.
pub(crate) type Block<T = f64> = [T; BLOCK];

/// So that no vector straddles two cache lines.
#[repr(align(64))]
struct Aligned<T>(T);

/// The type of a gradient's entries: `f32` or `f64`.
pub trait Scalar: Kernels {}

mod sealed {
    pub trait Kernels: Copy + Send + Sync {
        /// The squared length, relative to its parts, below which a combination of rows is noise.
        const NOISE: f64;

        fn widened(self) -> f64;
        fn narrowed(value: f64) -> Self;
        /// Adds the dot products of the rows, each times its factor, to the lower triangle of a
        /// row-major square matrix.
        fn add_dot_products(rows: &[&[Self]], factors: &[f64], copies: &mut Vec<super::Block>, products: &mut [f64]);
        /// `update = sum of weight * row`, rounded once: large weights cancel when rows nearly oppose.
        /// It covers the columns from `first` on, as many as `update` has.
        fn weighted_sum(rows: &[&[Self]], weights: &[f64], first: usize, update: &mut [Self]);
        fn are_finite(entries: &[Self]) -> bool;
    }
}

macro_rules! impl_scalar {
    ($scalar:ty, noise = $noise:expr) => {
        impl Scalar for $scalar {}

        impl Kernels for $scalar {
            const NOISE: f64 = $noise;

            #[inline(always)]
            fn widened(self) -> f64 {
                self.into()
            }

            #[inline(always)]
            fn narrowed(value: f64) -> Self {
                value as Self
            }

            fn add_dot_products(rows: &[&[Self]], factors: &[f64], copies: &mut Vec<Block>, products: &mut [f64]) {
                dispatch!(Level::new(), simd => add_dot_products(simd, rows, factors, copies, products));
            }

            fn weighted_sum(rows: &[&[Self]], weights: &[f64], first: usize, update: &mut [Self]) {
                dispatch!(Level::new(), _ => weighted_sum(rows, weights, first, update));
            }

            fn are_finite(entries: &[Self]) -> bool {
                // Without an early exit, the loop is vectorised.
                dispatch!(Level::new(), _ => entries.iter().fold(true, |all, entry| all & (entry.abs() <= Self::MAX)))
            }
        }
    };
}

impl_scalar!(f32, noise = 1e-8);
impl_scalar!(f64, noise = 1e-12);

#[inline(always)]
fn weighted_sum<T: Scalar>(rows: &[&[T]], weights: &[f64], first: usize, update: &mut [T]) {
    let whole = update.len() / STRIP * STRIP;
    let (strips, rest) = update.split_at_mut(whole);
    let partial = &mut Aligned([0.0; PANEL]).0;
    for (index, panel) in strips.chunks_mut(PANEL).enumerate() {
        sum_panel::<T, STRIP>(rows, weights, first + index * PANEL, partial, panel);
    }
    sum_panel::<T, 1>(rows, weights, first + whole, partial, rest);
}

/// Sets `update` to the weighted sums of the columns from `first` on, `WIDTH` at a time.
#[inline(always)]
fn sum_panel<T: Scalar, const WIDTH: usize>(
    rows: &[&[T]],
    weights: &[f64],
    first: usize,
    partial: &mut [f64],
    update: &mut [T],
) {
    let cached = rows.len() * size_of_val(rows[0]) <= CACHE;
    let (height, distance) = if cached { (2 * BAND, 4 * STRIP) } else { (BAND, BLOCK) };
    for top in (0..rows.len()).step_by(height) {
        let band = top..rows.len().min(top + height);
        let strips = update.as_chunks_mut::<WIDTH>().0.iter_mut().zip(partial.as_chunks_mut::<WIDTH>().0);
        for (index, (strip, partial)) in strips.enumerate() {
            // Adding to minus zero changes no number, not even the sign of a zero.
            let mut sums = if top == 0 { [-0.0; WIDTH] } else { *partial };
            for (row, weight) in rows[band.clone()].iter().zip(&weights[band.clone()]) {
                let entries = &row[first + index * WIDTH..][..WIDTH];
                prefetch(entries, distance);
                for (sum, entry) in sums.iter_mut().zip(entries) {
                    *sum += weight * entry.widened();
                }
            }
            if band.end < rows.len() {
                *partial = sums;
            } else {
                for (entry, sum) in strip.iter_mut().zip(sums) {
                    *entry = T::narrowed(sum);
                }
            }
        }
    }
}

#[inline(always)]
fn add_dot_products<S: Simd, T: Scalar>(
    simd: S,
    rows: &[&[T]],
    factors: &[f64],
    copies: &mut Vec<Block>,
    products: &mut [f64],
) {
    let (count, len) = (rows.len(), rows[0].len());
    let in_place = if factors.iter().all(|&factor| factor == 1.0) { len / BLOCK * BLOCK } else { 0 };
    for start in (0..in_place).step_by(PANEL) {
        let blocks = |row: usize| rows[row][start..in_place.min(start + PANEL)].as_chunks().0;
        add_panel(simd, count, blocks, products);
    }
    // Rows that need a factor, and the ends that need padding, are copied first.
    copies.resize(count, [0.0; BLOCK]);
    for start in (in_place..len).step_by(BLOCK) {
        for ((copy, row), factor) in copies.iter_mut().zip(rows).zip(factors) {
            for (slot, entry) in copy.iter_mut().zip(&row[start..]) {
                *slot = factor * entry.widened();
            }
            copy[BLOCK.min(len - start)..].fill(0.0);
        }
        add_panel(simd, count, |row| &copies[row..=row], products);
    }
}

#[inline(always)]
fn add_panel<'a, S: Simd, T: Scalar + 'a>(
    simd: S,
    count: usize,
    blocks: impl Fn(usize) -> &'a [Block<T>],
    products: &mut [f64],
) {
    for top in (0..count).step_by(BAND) {
        for index in 0..blocks(top).len() {
            let block = |row| &blocks(row)[index];
            match count - top {
                1 => add_band::<S, T, 1>(simd, count, top, block, products),
                2 => add_band::<S, T, 2>(simd, count, top, block, products),
                3 => add_band::<S, T, 3>(simd, count, top, block, products),
                _ => add_band::<S, T, BAND>(simd, count, top, block, products),
            }
        }
    }
}

/// Adds the products of `HEIGHT` rows from `top` on, with each other and with the rows above.
#[inline(always)]
fn add_band<'a, S: Simd, T: Scalar + 'a, const HEIGHT: usize>(
    simd: S,
    count: usize,
    top: usize,
    block: impl Fn(usize) -> &'a Block<T>,
    products: &mut [f64],
) {
    let rows = array::from_fn(|i| block(top + i));
    let products = &mut products[top * count..];
    add_tile::<S, T, HEIGHT, HEIGHT, true>(simd, rows, rows, &mut products[top..], count);
    // Only AVX-512 is sure to have registers for sixteen sums and their operands.
    let wide = S::f64s::LEN == 8;
    for left in (0..top).step_by(if wide { BAND } else { 2 }) {
        let (column, products) = (|j| block(left + j), &mut products[left..]);
        if wide {
            add_tile::<S, T, HEIGHT, BAND, false>(simd, rows, array::from_fn(column), products, count);
        } else {
            add_tile::<S, T, HEIGHT, 2, false>(simd, rows, array::from_fn(column), products, count);
        }
    }
}

/// On the `DIAGONAL`, the rows are the columns, and only the lower triangle is added.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "the loops unroll, and the arrays become registers")]
fn add_tile<S: Simd, T: Scalar, const HEIGHT: usize, const WIDTH: usize, const DIAGONAL: bool>(
    simd: S,
    rows: [&Block<T>; HEIGHT],
    columns: [&Block<T>; WIDTH],
    products: &mut [f64],
    stride: usize,
) {
    let width = |i: usize| if DIAGONAL { i + 1 } else { WIDTH };
    let zero = S::f64s::splat(simd, 0.0);
    let mut sums = [[zero; WIDTH]; HEIGHT];
    for vector in 0..BLOCK / S::f64s::LEN {
        let mut loaded = [zero; WIDTH];
        for j in 0..WIDTH {
            loaded[j] = load(simd, columns[j], vector);
            if DIAGONAL {
                prefetch(&columns[j][vector * S::f64s::LEN..][..1], BLOCK);
            }
        }
        for i in 0..HEIGHT {
            let row = if DIAGONAL { loaded[i] } else { load(simd, rows[i], vector) };
            for j in 0..width(i) {
                sums[i][j] = row.mul_add(loaded[j], sums[i][j]);
            }
        }
    }
    for i in 0..HEIGHT {
        for j in 0..width(i) {
            products[i * stride + j] += sums[i][j].reduce_sum();
        }
    }
}

#[inline(always)]
fn load<S: Simd, T: Scalar>(simd: S, block: &Block<T>, vector: usize) -> S::f64s {
    let entries = &block[vector * S::f64s::LEN..][..S::f64s::LEN];
    S::f64s::from_fn(simd, |lane| entries[lane].widened())
}

/// Asks for the memory that lies `distance` entries beyond `entries`, which the hardware alone does too late.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
fn prefetch<T>(entries: &[T], distance: usize) {
    #[cfg(target_arch = "x86_64")]
    for line in entries.chunks(64 / size_of::<T>()) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        #[allow(unsafe_code)]
        // SAFETY: every x86-64 CPU has the instruction, and it is a hint that faults at no address.
        unsafe {
            _mm_prefetch::<_MM_HINT_T0>(line.as_ptr().wrapping_add(distance).cast());
        }
    }
}
