//! The pairs of vectors that L-BFGS remembers, and the two passes over them.
//!
//! The vectors are cut into blocks of rows, and a block holds its rows of every pair. So a pass is one sequential
//! stream, during which the rows of the gradient or the direction stay in the nearest cache. Blocks depend on the
//! sizes alone and their sums are added in order, so no result depends on the number of threads.

use aligned_vec::{AVec, ConstAlign};
use fearless_simd::{Level, Simd, dispatch, f64x8, prelude::*};
use rayon::prelude::*;

use super::vector::set_scaled;

const BLOCK_ROWS: usize = 1024;
/// A pass over fewer entries (2 MB) is not worth waking a thread for.
const MIN_PARALLEL_ENTRIES: usize = 1 << 18;

/// The dot products of one pair with two vectors: `[[s'a, y'a], [s'b, y'b]]`.
pub(super) type Products = [[f64; 2]; 2];

pub(super) struct History {
    memory: usize,
    /// By block, then by slot, then `s` before `y`.
    entries: AVec<f64, ConstAlign<64>>,
    /// Each block's share of each slot's products.
    shares: Vec<Products>,
}

impl History {
    pub(super) fn new(memory: usize, n: usize) -> Self {
        let entries = AVec::from_iter(64, std::iter::repeat_n(0.0, 2 * memory * n));
        Self { memory, entries, shares: vec![Products::default(); memory * n.div_ceil(BLOCK_ROWS)] }
    }

    pub(super) fn entries(&self) -> &[f64] {
        &self.entries
    }

    pub(super) fn entries_mut(&mut self) -> &mut [f64] {
        &mut self.entries
    }

    pub(super) fn store(&mut self, slot: usize, s: &[f64], y: &[f64]) {
        let blocks = self.entries.chunks_mut(2 * self.memory * BLOCK_ROWS);
        for (block, (s, y)) in blocks.zip(s.chunks(BLOCK_ROWS).zip(y.chunks(BLOCK_ROWS))) {
            let (to_s, to_y) = block[2 * slot * s.len()..][..2 * s.len()].split_at_mut(s.len());
            to_s.copy_from_slice(s);
            to_y.copy_from_slice(y);
        }
    }

    /// Writes the products of the first slots with `a` and `b`, for as many as `out` is long.
    pub(super) fn multiply(&mut self, a: &[f64], b: &[f64], out: &mut [Products]) {
        let (memory, filled) = (self.memory, out.len());
        for_each_block(&self.entries, memory, &mut self.shares, memory, |block, shares| {
            let (a, b) = (block.rows_of(a), block.rows_of(b));
            dispatch!(Level::new(), simd => for (share, pair) in shares[..filled].iter_mut().zip(block.pairs()) {
                *share = products(simd, pair, a, b);
            });
        });
        out.fill(Products::default());
        for shares in self.shares.chunks(memory) {
            let sums = out.as_flattened_mut().as_flattened_mut();
            sums.iter_mut().zip(shares.as_flattened().as_flattened()).for_each(|(sum, share)| *sum += share);
        }
    }

    /// Sets `out` to `factor * vector`, plus these multiples of the `s` and the `y` of the first slots.
    pub(super) fn combine(&self, factor: f64, vector: &[f64], multiples: &[[f64; 2]], out: &mut [f64]) {
        for_each_block(&self.entries, self.memory, out, BLOCK_ROWS, |block, out| {
            set_scaled(out, factor, block.rows_of(vector));
            dispatch!(Level::new(), _ => for (&[of_s, of_y], (s, y)) in multiples.iter().zip(block.pairs()) {
                out.iter_mut().zip(s.iter().zip(y)).for_each(|(out, (s, y))| *out += of_s * s + of_y * y);
            });
        });
    }
}

/// The `entries` of a history of `n` rows, with each vector replaced by what `recut` makes of it.
pub(super) fn recut(entries: &[f64], n: usize, mut recut: impl FnMut(&[f64]) -> Vec<f64>) -> Vec<f64> {
    let count = entries.len() / n;
    let vector = |index: usize| {
        let blocks = entries.chunks(count * BLOCK_ROWS);
        Vec::from_iter(blocks.flat_map(|block| &block[index * block.len() / count..][..block.len() / count]).copied())
    };
    let vectors = Vec::from_iter((0..count).map(|index| recut(&vector(index))));
    let firsts = (0..vectors.first().map_or(0, Vec::len)).step_by(BLOCK_ROWS);
    firsts.flat_map(|first| vectors.iter().flat_map(move |v| v[first..].iter().take(BLOCK_ROWS))).copied().collect()
}

struct Block<'a> {
    first_row: usize,
    rows: usize,
    entries: &'a [f64],
}

impl Block<'_> {
    fn rows_of<'v>(&self, vector: &'v [f64]) -> &'v [f64] {
        &vector[self.first_row..][..self.rows]
    }

    fn pairs(&self) -> impl Iterator<Item = (&[f64], &[f64])> {
        self.entries.chunks_exact(2 * self.rows).map(|pair| pair.split_at(self.rows))
    }
}

/// Gives `work` each block with its part of `out`, which has `per_block` entries for a whole block.
fn for_each_block<T: Send>(
    entries: &[f64],
    memory: usize,
    out: &mut [T],
    per_block: usize,
    work: impl Fn(Block, &mut [T]) + Sync,
) {
    let n = entries.len() / (2 * memory);
    let task = |(index, out): (usize, &mut [T])| {
        let first_row = index * BLOCK_ROWS;
        let rows = BLOCK_ROWS.min(n - first_row);
        work(Block { first_row, rows, entries: &entries[2 * memory * first_row..][..2 * memory * rows] }, out);
    };
    if entries.len() < MIN_PARALLEL_ENTRIES {
        out.chunks_mut(per_block).enumerate().for_each(task);
    } else {
        out.par_chunks_mut(per_block).enumerate().for_each(task);
    }
}

#[inline(always)]
fn products<S: Simd>(simd: S, (s, y): (&[f64], &[f64]), a: &[f64], b: &[f64]) -> Products {
    let [mut sa, mut ya, mut sb, mut yb] = [f64x8::splat(simd, 0.0); 4];
    let [s, y, a, b] = [s, y, a, b].map(<[f64]>::as_chunks::<8>);
    for ((s, y), (a, b)) in s.0.iter().zip(y.0).zip(a.0.iter().zip(b.0)) {
        let (s, y) = (f64x8::from_slice(simd, s), f64x8::from_slice(simd, y));
        let (a, b) = (f64x8::from_slice(simd, a), f64x8::from_slice(simd, b));
        (sa, ya, sb, yb) = (s.mul_add(a, sa), y.mul_add(a, ya), s.mul_add(b, sb), y.mul_add(b, yb));
    }
    let (mut sa, mut ya, mut sb, mut yb) = (sa.reduce_sum(), ya.reduce_sum(), sb.reduce_sum(), yb.reduce_sum());
    for ((s, y), (a, b)) in s.1.iter().zip(y.1).zip(a.1.iter().zip(b.1)) {
        (sa, ya, sb, yb) = (sa + s * a, ya + y * a, sb + s * b, yb + y * b);
    }
    [[sa, ya], [sb, yb]]
}
