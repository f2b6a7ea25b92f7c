//! A symmetric matrix stored as one triangle, and the one pass that updates it and multiplies by it.
//!
//! The lower triangle is cut into square tiles, stored row of tiles after row of tiles, so that the pass is one
//! sequential stream and each load of a vector serves a whole tile. The matrix is `T + T'`, where `T` is what is
//! stored: a tile on the diagonal holds half of its entries' values. So it needs no code of its own, and rounding cannot
//! make the matrix asymmetric.

use std::ops::Range;

use aligned_vec::{AVec, ConstAlign};
use fearless_simd::{Level, Simd, dispatch, prelude::*};

use super::vector::add_scaled;

/// Rows and columns in a tile.
const SIDE: usize = 8;
/// A band of fewer tiles (1 MB) is not worth waking a thread for.
const MIN_BAND_TILES: usize = 2048;
/// Enough threads to saturate memory. Each band costs a vector of partial sums.
const MAX_BANDS: usize = 32;

/// The map `H -> scale H + ss s s' + sv (s v' + v s') + vv v v'`. The vectors are padded with zeros to whole tiles.
pub(super) struct RankTwo {
    pub scale: f64,
    pub ss: f64,
    pub sv: f64,
    pub vv: f64,
    pub s: Vec<f64>,
    pub v: Vec<f64>,
}

impl RankTwo {
    /// The map that changes nothing.
    pub(super) fn none(n: usize) -> Self {
        let zeros = vec![0.0; n.next_multiple_of(SIDE)];
        Self { scale: 1.0, ss: 0.0, sv: 0.0, vv: 0.0, s: zeros.clone(), v: zeros }
    }

    pub(super) fn clear(&mut self) {
        (self.scale, self.ss, self.sv, self.vv) = (1.0, 0.0, 0.0, 0.0);
    }

    /// The multiples of `s` and of `v` that the rank-two part makes of a vector with these dot products with them.
    #[inline(always)]
    pub(super) fn mix(&self, with_s: f64, with_v: f64) -> (f64, f64) {
        (self.ss * with_s + self.sv * with_v, self.sv * with_s + self.vv * with_v)
    }
}

/// As many consecutive entries of a vector as a tile has columns.
type Span = [f64; SIDE];
type Tile = [Span; SIDE];

fn tiles_of(entries: &mut [f64]) -> &mut [Tile] {
    entries.as_chunks_mut().0.as_chunks_mut().0
}

/// Asks for the tile 8 kB further on. The hardware's own prefetching leaves about a tenth of the bandwidth unused.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn prefetch_ahead(tile: &Tile) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    for row in tile {
        let address = row.as_ptr().wrapping_byte_add(16 * size_of::<Tile>());
        #[allow(unsafe_code)]
        // SAFETY: every x86-64 CPU has the instruction, and it is a hint that faults at no address.
        unsafe {
            _mm_prefetch::<_MM_HINT_T0>(address.cast());
        }
    }
}

/// Consecutive rows of tiles: one thread's work at a time. The bands depend on the size of the matrix alone, and their
/// products are added in order, so the result does not depend on the number of threads.
struct Band {
    tile_rows: Range<usize>,
    /// This band's share of the product.
    product: Vec<f64>,
}

pub(super) struct Triangle {
    n: usize,
    entries: AVec<f64, ConstAlign<64>>,
    bands: Vec<Band>,
    /// The vector to multiply by, padded with zeros.
    operand: Vec<f64>,
    product: Vec<f64>,
}

/// The number of tiles in the first `tile_rows` rows of tiles.
fn tiles_in(tile_rows: usize) -> usize {
    tile_rows * (tile_rows + 1) / 2
}

impl Triangle {
    /// The size of the tiles for `n` rows. It saturates.
    pub(super) fn bytes(n: usize) -> u64 {
        let tile_rows = n.div_ceil(SIDE) as u64;
        tile_rows.saturating_mul(tile_rows + 1).saturating_mul(size_of::<Tile>() as u64 / 2)
    }

    pub(super) fn identity(n: usize) -> Self {
        let tile_rows = n.div_ceil(SIDE);
        let count = (tiles_in(tile_rows) / MIN_BAND_TILES).clamp(1, MAX_BANDS);
        // The area above a row grows as its square.
        let edge = |band: usize| (tile_rows * tile_rows * band / count).isqrt();
        let bands = (0..count).map(|band| Band::new(edge(band)..edge(band + 1))).collect();
        let entries = AVec::from_iter(64, std::iter::repeat_n(0.0, tiles_in(tile_rows) * SIDE * SIDE));
        let mut triangle = Self { n, entries, bands, operand: vec![0.0; tile_rows * SIDE], product: vec![0.0; n] };
        triangle.set_diagonal();
        triangle
    }

    pub(super) fn set_identity(&mut self) {
        self.entries.fill(0.0);
        self.set_diagonal();
    }

    fn set_diagonal(&mut self) {
        let tiles = tiles_of(&mut self.entries);
        for row in 0..self.n {
            tiles[tiles_in(row / SIDE + 1) - 1][row % SIDE][row % SIDE] = 0.5;
        }
    }

    /// The tiles, one after another.
    pub(super) fn entries(&self) -> &[f64] {
        &self.entries
    }

    pub(super) fn entries_mut(&mut self) -> &mut [f64] {
        &mut self.entries
    }

    /// Applies `update`, and returns the updated matrix times `vector`.
    pub(super) fn update_and_multiply(&mut self, update: &RankTwo, vector: &[f64]) -> &[f64] {
        self.operand[..self.n].copy_from_slice(vector);
        pass_bands(&mut self.bands, tiles_of(&mut self.entries), update, &self.operand);
        self.product.fill(0.0);
        for band in &self.bands {
            add_scaled(&mut self.product, 1.0, &band.product);
        }
        &self.product
    }

    /// What the latest pass returned.
    pub(super) fn product(&self) -> &[f64] {
        &self.product
    }
}

/// Where the entry of a row and a column is stored, if it is.
fn place(row: usize, column: usize) -> Option<usize> {
    let tile = (column / SIDE <= row / SIDE).then(|| tiles_in(row / SIDE) + column / SIDE)?;
    Some((tile * SIDE + row % SIDE) * SIDE + column % SIDE)
}

/// The tiles of the symmetric part of a whole matrix of `n` rows.
pub(super) fn from_rows(rows: &[f64], n: usize) -> Vec<f64> {
    let mut entries = vec![0.0; tiles_in(n.div_ceil(SIDE)) * SIDE * SIDE];
    for (index, value) in rows.iter().enumerate() {
        let (row, column) = (index / n, index % n);
        entries[place(row, column).or(place(column, row)).expect("one of the two is stored")] += 0.5 * value;
    }
    entries
}

/// The whole matrix of `n` rows that these tiles stand for.
pub(super) fn to_rows(entries: &[f64], n: usize) -> Vec<f64> {
    let stored = |row, column| place(row, column).map_or(0.0, |place| entries[place]);
    (0..n * n).map(|index| stored(index / n, index % n) + stored(index % n, index / n)).collect()
}

/// `tiles` are those of `bands`. A single band stays on the caller's thread.
fn pass_bands(bands: &mut [Band], tiles: &mut [Tile], update: &RankTwo, operand: &[f64]) {
    if let [band] = bands {
        return dispatch!(Level::new(), simd => band.pass(simd, tiles, update, operand));
    }
    let (upper, lower) = bands.split_at_mut(bands.len() / 2);
    let (above, below) = tiles.split_at_mut(tiles_in(lower[0].tile_rows.start) - tiles_in(upper[0].tile_rows.start));
    rayon::join(|| pass_bands(upper, above, update, operand), || pass_bands(lower, below, update, operand));
}

impl Band {
    fn new(tile_rows: Range<usize>) -> Self {
        Self { product: vec![0.0; tile_rows.end * SIDE], tile_rows }
    }

    #[inline(always)]
    fn pass<S: Simd>(&mut self, simd: S, mut tiles: &mut [Tile], update: &RankTwo, operand: &[f64]) {
        self.product.fill(0.0);
        let (s, v, x) = (update.s.as_chunks().0, update.v.as_chunks().0, operand.as_chunks().0);
        let product = self.product.as_chunks_mut().0;

        for row in self.tile_rows.clone() {
            let (left, rest) = tiles.split_at_mut(row);
            let mut rows = Rows::new(simd, update, &s[row], &v[row], &x[row]);
            for ((tile, (s, v)), (x, product)) in left.iter_mut().zip(s.iter().zip(v)).zip(x.iter().zip(&mut *product))
            {
                rows.pass(tile, s, v, x, product);
            }
            rows.halve_update();
            rows.pass(&mut rest[0], &s[row], &v[row], &x[row], &mut product[row]);
            for (entry, sum) in product[row].iter_mut().zip(rows.sums) {
                *entry += sum.reduce_sum();
            }
            tiles = &mut rest[1..];
        }
    }
}

/// What stays fixed, or accumulates, along one row of tiles.
struct Rows<S: Simd> {
    simd: S,
    scale: f64,
    /// Entry `(i, j)` gains `along_s[i] s[j] + along_v[i] v[j]`.
    along_s: Span,
    along_v: Span,
    operand: Span,
    /// Each row's dot product with the operand so far, still spread over lanes.
    sums: [S::f64s; SIDE],
}

impl<S: Simd> Rows<S> {
    #[inline(always)]
    fn new(simd: S, update: &RankTwo, s: &Span, v: &Span, operand: &Span) -> Self {
        let (mut along_s, mut along_v) = ([0.0; SIDE], [0.0; SIDE]);
        for i in 0..SIDE {
            (along_s[i], along_v[i]) = update.mix(s[i], v[i]);
        }
        let sums = [S::f64s::splat(simd, 0.0); SIDE];
        Self { simd, scale: update.scale, along_s, along_v, operand: *operand, sums }
    }

    #[inline(always)]
    fn halve_update(&mut self) {
        for i in 0..SIDE {
            self.along_s[i] *= 0.5;
            self.along_v[i] *= 0.5;
        }
    }

    /// Updates a tile, adds its product to `sums`, and adds that of its transpose to `product`. The spans are those of
    /// the tile's columns.
    #[inline(always)]
    fn pass(&mut self, tile: &mut Tile, s: &Span, v: &Span, operand: &Span, product: &mut Span) {
        #[cfg(target_arch = "x86_64")]
        prefetch_ahead(tile);
        for vector in 0..SIDE / S::f64s::LEN {
            let lanes = vector * S::f64s::LEN..(vector + 1) * S::f64s::LEN;
            let s = S::f64s::from_slice(self.simd, &s[lanes.clone()]);
            let v = S::f64s::from_slice(self.simd, &v[lanes.clone()]);
            let operand = S::f64s::from_slice(self.simd, &operand[lanes.clone()]);
            let mut transposed = S::f64s::from_slice(self.simd, &product[lanes.clone()]);
            for (i, row) in tile.iter_mut().enumerate() {
                let slot = &mut row[lanes.clone()];
                let old = S::f64s::from_slice(self.simd, slot);
                let new = old.mul_add(self.scale, s.mul_add(self.along_s[i], v * self.along_v[i]));
                new.store_slice(slot);
                self.sums[i] = new.mul_add(operand, self.sums[i]);
                transposed = new.mul_add(self.operand[i], transposed);
            }
            transposed.store_slice(&mut product[lanes]);
        }
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::{DMatrix, DVector};

    use super::*;

    #[test]
    fn passes_match_whole_matrices() {
        for (n, bands) in [(1, 1), (8, 1), (9, 1), (100, 1), (901, 3)] {
            let (mut triangle, mut matrix) = (Triangle::identity(n), DMatrix::<f64>::identity(n, n));
            assert_eq!(triangle.bands.len(), bands);
            assert_eq!(size_of_val(triangle.entries()) as u64, Triangle::bytes(n));
            for phase in [1.0, 2.0] {
                let [s, v, x] = [0.7, 1.3, 2.9].map(|rate| DVector::from_fn(n, |i, _| (rate * i as f64 + phase).sin()));
                let mut update = RankTwo { scale: 1.5, ss: 0.3, sv: -0.7, vv: 0.2, ..RankTwo::none(n) };
                update.s[..n].copy_from_slice(s.as_slice());
                update.v[..n].copy_from_slice(v.as_slice());
                matrix = matrix * 1.5 + &s * (&s * 0.3 - &v * 0.7).transpose() + &v * (&v * 0.2 - &s * 0.7).transpose();

                let found = DVector::from_row_slice(triangle.update_and_multiply(&update, x.as_slice()));
                assert!((found - &matrix * x).amax() < 1e-12, "n = {n}");
            }
        }
    }
}
