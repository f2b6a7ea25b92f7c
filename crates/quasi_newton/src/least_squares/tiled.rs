//! A sparse lower triangle of dense tiles, and its Cholesky factorisation.
//!
//! Each tile is written by one task at a time, in a fixed order of updates, so no result depends on scheduling.

use std::collections::BTreeSet;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::{Accum, ColMut, ColRef, Mat, MatMut, MatRef, Par};
use rayon::prelude::*;

use super::tiling::Strip;

/// The entries of one pair of strips. On the diagonal only the lower triangle has meaning.
pub(super) struct Tile {
    pub(super) row: usize,
    pub(super) column: usize,
    pub(super) values: Mat<f64>,
}

impl Tile {
    pub(super) fn clear(&mut self) {
        self.values.as_mut().fill(0.0);
    }

    /// Adds `factor * left * rightᵀ`, and returns the operations that it took.
    pub(super) fn add_product(&mut self, factor: f64, left: MatRef<f64>, right: MatRef<f64>) -> u64 {
        use BlockStructure::{Rectangular, TriangularLower};
        let (values, right) = (self.values.as_mut(), right.transpose());
        let volume = (left.nrows() * left.ncols() * right.ncols()) as u64;
        if self.row == self.column {
            triangular::matmul(
                values,
                TriangularLower,
                Accum::Add,
                left,
                Rectangular,
                right,
                Rectangular,
                factor,
                Par::Seq,
            );
            volume
        } else {
            matmul(values, Accum::Add, left, right, factor, Par::Seq);
            2 * volume
        }
    }
}

/// Columns of tiles, each sorted by row and so starting on the diagonal.
pub(super) struct Tiled {
    columns: Vec<Vec<Tile>>,
}

impl Tiled {
    /// Zeros, stored for the pairs of nodes that are `present`.
    pub(super) fn new(strips: &[Strip], present: &[BTreeSet<usize>]) -> Self {
        let mut of_node = vec![Vec::new(); present.len()];
        strips.iter().enumerate().for_each(|(index, strip)| of_node[strip.node].push(index));
        let column = |(column, strip): (usize, &Strip)| {
            let tile =
                |row: usize| Tile { row, column, values: Mat::zeros(strips[row].range.len(), strip.range.len()) };
            let rows = present[strip.node].iter().flat_map(|&node| &of_node[node]).filter(|&&row| row >= column);
            BTreeSet::from_iter(rows.copied()).into_iter().map(tile).collect()
        };
        Self { columns: strips.par_iter().enumerate().map(column).collect() }
    }

    pub(super) fn tiles_mut(&mut self) -> impl ParallelIterator<Item = &mut Tile> {
        tiles_mut(&mut self.columns)
    }

    pub(super) fn diagonal(&self) -> impl Iterator<Item = f64> {
        self.columns.iter().flat_map(|column| column[0].values.diagonal().column_vector().iter().copied())
    }

    /// Becomes the Cholesky factor of `matrix + shift * I`, or returns false if that is not numerically positive
    /// definite. Either way the work done is added to `operations`.
    pub(super) fn factorise(&mut self, matrix: &Self, shift: f64, operations: &mut u64) -> bool {
        self.copy_shifted(matrix, shift);
        self.factorise_in_place(operations)
    }

    /// The same for the matrix that it holds.
    pub(super) fn factorise_in_place(&mut self, operations: &mut u64) -> bool {
        self.factorise_until(operations, &|| false)
    }

    /// The same, but it also returns false once `is_halted` says so.
    pub(super) fn factorise_until(&mut self, operations: &mut u64, is_halted: &dyn Fn() -> bool) -> bool {
        let mut finished: &[Tile] = &[];
        let mut rest = self.columns.as_mut_slice();
        while let Some((next, trailing)) = rest.split_first_mut() {
            // Right-looking, one column ahead: the serial work on a diagonal tile overlaps the trailing updates.
            let ((updating, factoring), trailing_updates) = rayon::join(
                || (eliminate(finished, std::slice::from_mut(next)), factorise_column(next)),
                || eliminate(finished, trailing),
            );
            *operations += updating + factoring.unwrap_or(0) + trailing_updates;
            if factoring.is_none() || is_halted() {
                return false;
            }
            (finished, rest) = (next, trailing);
        }
        true
    }

    fn copy_shifted(&mut self, matrix: &Self, shift: f64) {
        self.tiles_mut().for_each(|tile| {
            match find(&matrix.columns[tile.column], tile.row) {
                Some(source) => tile.values.as_mut().copy_from(source),
                None => tile.clear(),
            }
            if tile.row == tile.column {
                tile.values.diagonal_mut().column_vector_mut().iter_mut().for_each(|entry| *entry += shift);
            }
        });
    }

    /// With `self` a factor L, replaces `x` by (LLᵀ)⁻¹x and returns the operations that it took.
    pub(super) fn solve(&self, strips: &[Strip], x: &mut [f64]) -> u64 {
        let mut operations = 0;
        for tile in self.columns.iter().flatten() {
            let (rows, columns) = (&strips[tile.row], &strips[tile.column]);
            if tile.row == tile.column {
                solve_lower_triangular_in_place(tile.values.as_ref(), part(x, rows).as_mat_mut(), Par::Seq);
                operations += 2 * rows.range.len().pow(2);
            } else {
                subtract_product(x, rows, tile.values.as_ref(), columns);
                operations += 4 * rows.range.len() * columns.range.len();
            }
        }
        for tile in self.columns.iter().flatten().rev() {
            let (rows, columns) = (&strips[tile.row], &strips[tile.column]);
            if tile.row == tile.column {
                solve_upper_triangular_in_place(tile.values.transpose(), part(x, rows).as_mat_mut(), Par::Seq);
            } else {
                subtract_product(x, columns, tile.values.transpose(), rows);
            }
        }
        operations as u64
    }
}

/// One task a tile: tiles are few and unequal, so batching them would leave threads idle.
fn tiles_mut(columns: &mut [Vec<Tile>]) -> impl ParallelIterator<Item = &mut Tile> {
    columns.par_iter_mut().with_max_len(1).flat_map(|column| column.par_iter_mut().with_max_len(1))
}

fn find(column: &[Tile], row: usize) -> Option<MatRef<'_, f64>> {
    column.binary_search_by_key(&row, |tile| tile.row).ok().map(|index| column[index].values.as_ref())
}

/// Subtracts the outer product of a finished column of the factor from later columns. Returns the operations.
fn eliminate(finished: &[Tile], later: &mut [Vec<Tile>]) -> u64 {
    let update =
        |tile: &mut Tile| Some(tile.add_product(-1.0, find(finished, tile.row)?, find(finished, tile.column)?));
    let Some(first) = later.first().map(|column| column[0].column) else { return 0 };
    let rows = finished.iter().filter_map(|tile| tile.row.checked_sub(first));
    let (mut columns, mut next) = (later.iter_mut(), 0);
    let touched = Vec::from_iter(rows.map_while(|row| columns.nth(row - std::mem::replace(&mut next, row + 1))));
    let columns = touched.into_par_iter().with_max_len(1);
    columns.flat_map(|column| column.par_iter_mut().with_max_len(1).filter_map(update)).sum()
}

/// Finishes a column that has had all its updates. Returns the operations, or nothing if a pivot is not positive.
fn factorise_column(column: &mut [Tile]) -> Option<u64> {
    let (diagonal, below) = column.split_first_mut()?;
    let width = diagonal.values.ncols();
    factorise_dense(diagonal.values.as_mut())?;
    below.par_iter_mut().with_max_len(1).for_each(|tile| {
        solve_lower_triangular_in_place(diagonal.values.as_ref(), tile.values.as_mut().transpose_mut(), Par::Seq);
    });
    let rows: usize = below.iter().map(|tile| tile.values.nrows()).sum();
    Some((width.pow(3) / 3 + rows * width.pow(2)) as u64)
}

/// Replaces a lower triangle by its Cholesky factor, unless a pivot is not positive.
pub(super) fn factorise_dense(matrix: MatMut<f64>) -> Option<()> {
    let mut scratch = MemBuffer::new(cholesky_in_place_scratch::<f64>(matrix.ncols(), Par::Seq, Default::default()));
    cholesky_in_place(matrix, Default::default(), Par::Seq, MemStack::new(&mut scratch), Default::default())
        .ok()
        .map(drop)
}

fn part<'a>(x: &'a mut [f64], strip: &Strip) -> ColMut<'a, f64> {
    ColMut::from_slice_mut(&mut x[strip.range.clone()])
}

/// `x[target] -= matrix * x[source]`.
fn subtract_product(x: &mut [f64], target: &Strip, matrix: MatRef<f64>, source: &Strip) {
    let [target, source] =
        x.get_disjoint_mut([target.range.clone(), source.range.clone()]).expect("strips are disjoint");
    matmul(ColMut::from_slice_mut(target), Accum::Add, matrix, ColRef::from_slice(source), -1.0, Par::Seq);
}
