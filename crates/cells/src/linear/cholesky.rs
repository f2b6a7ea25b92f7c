//! A multifrontal Cholesky factorisation of a matrix with a dense block for each cell and each pair of neighbours.
//!
//! Work is cut into pieces that depend on the matrix alone, so the bits do not depend on the number of threads.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::{Accum, Mat, MatMut, MatRef, Par};
use rayon::prelude::*;

use super::ordering::{Front, fronts};
use crate::budget::{Budget, Failure};
use crate::dense::{add_product, add_scaled, starts, view_mut};

/// The width of the panels into which a large front is cut.
const PANEL: usize = 192;

/// What is added to the diagonal at first, as a share of each block's largest entry. It is the size of rounding errors.
const FIRST_SHIFT: f64 = 4e-15;

/// A symmetric matrix, by blocks.
pub(super) struct Blocks {
    /// The lower triangle of the block of each cell.
    pub(super) diagonal: Vec<Mat<f64>>,
    /// Blocks with the rows of one cell and the columns of another. A pair may occur several times, and they add up.
    pub(super) couplings: Vec<([usize; 2], Mat<f64>)>,
}

/// The lower triangular factor of such a matrix, with a small shift.
pub(super) struct Cholesky {
    fronts: Vec<Front>,
    /// Where each cell's unknowns start.
    starts: Vec<usize>,
    /// By front, its columns of the factor.
    columns: Vec<Mat<f64>>,
}

impl Cholesky {
    /// The order of elimination for blocks of these sizes. Nothing is factorised yet.
    pub(super) fn plan(sizes: &[usize], edges: impl Iterator<Item = [usize; 2]>) -> Self {
        Self { fronts: fronts(sizes, edges), starts: starts(sizes.iter().copied()), columns: Vec::new() }
    }

    /// The numbers in the factor.
    pub(super) fn entries(&self) -> f64 {
        self.shapes().map(|[rows, pivots]| rows * pivots).sum()
    }

    /// The numbers that factorising holds at once: the factor, and the updates of the fronts of two heights.
    pub(super) fn peak_entries(&self) -> f64 {
        let mut by_height = vec![0.0; self.fronts.last().map_or(0, |front| front.height + 1)];
        for (front, [rows, pivots]) in self.fronts.iter().zip(self.shapes()) {
            by_height[front.height] += (rows - pivots).powi(2);
        }
        self.entries() + 2.0 * by_height.into_iter().fold(0.0, f64::max)
    }

    /// The work of factorising. Adding up a front is slow beside its products.
    pub(super) fn work(&self) -> f64 {
        self.shapes().map(|[rows, pivots]| (rows.powi(3) - (rows - pivots).powi(3)) / 3.0 + 40.0 * rows * rows).sum()
    }

    fn shapes(&self) -> impl Iterator<Item = [f64; 2]> {
        self.fronts
            .iter()
            .map(|front| [self.size(&front.cells), self.size(&front.cells[..front.pivots])].map(|n| n as f64))
    }

    fn size(&self, cells: &[usize]) -> usize {
        cells.iter().map(|&cell| self.starts[cell + 1] - self.starts[cell]).sum()
    }

    /// Factorises the matrix, with the least shift that keeps it positive definite.
    pub(super) fn factorise(&mut self, blocks: &Blocks, budget: &Budget) -> Result<(), Failure> {
        let mut couplings_of = vec![Vec::new(); blocks.diagonal.len()];
        for (number, (pair, _)) in blocks.couplings.iter().enumerate() {
            pair.iter().for_each(|&cell| couplings_of[cell].push(number));
        }
        for shift in [1.0, 1e2, 1e4, 1e6].map(|factor| factor * FIRST_SHIFT) {
            budget.spend(self.work())?;
            match self.factorise_shifted(blocks, &couplings_of, shift, budget) {
                Err(Failure::Diverged) => {}
                done => return done.map(|columns| self.columns = columns),
            }
        }
        Err(Failure::Diverged)
    }

    fn factorise_shifted(
        &self,
        blocks: &Blocks,
        couplings_of: &[Vec<usize>],
        shift: f64,
        budget: &Budget,
    ) -> Result<Vec<Mat<f64>>, Failure> {
        let mut columns = Vec::new();
        let mut updates: Vec<Mat<f64>> = Vec::new();
        for level in self.fronts.chunk_by(|a, b| a.height == b.height) {
            let eliminate = |front: &Front| {
                let mut dense = DenseFront::new(self, front);
                dense.add_blocks(blocks, couplings_of, shift);
                front.children.iter().for_each(|&child| dense.add_update(&self.fronts[child], &updates[child]));
                dense.eliminate(budget)
            };
            let done: Vec<_> = level.par_iter().map(eliminate).collect::<Result<_, _>>()?;
            level.iter().flat_map(|front| &front.children).for_each(|&child| updates[child] = Mat::new());
            for (own, update) in done {
                columns.push(own);
                updates.push(update);
            }
        }
        Ok(columns)
    }

    /// Replaces a vector by the inverse of the shifted matrix times it.
    pub(super) fn solve(&self, vector: &mut [f64]) {
        let range = |&cell: &usize| self.starts[cell]..self.starts[cell + 1];
        let mut local = Vec::new();
        let mut visit = |front: &Front, columns: &Mat<f64>, is_forward: bool| {
            local.clear();
            front.cells.iter().for_each(|cell| local.extend_from_slice(&vector[range(cell)]));
            let count = columns.ncols();
            let (own, later) = local.split_at_mut(count);
            let (triangle, below) = columns.split_at_row(count);
            if count == 0 {
                return;
            } else if is_forward {
                solve_lower_triangular_in_place(triangle, view_mut(own, count), Par::Seq);
                add_product(later, -1.0, below, own);
            } else {
                add_product(own, -1.0, below.transpose(), later);
                solve_upper_triangular_in_place(triangle.transpose(), view_mut(own, count), Par::Seq);
            }
            let mut rest = &local[..];
            for cell in &front.cells[..if is_forward { front.cells.len() } else { front.pivots }] {
                let (part, after) = rest.split_at(range(cell).len());
                vector[range(cell)].copy_from_slice(part);
                rest = after;
            }
        };
        self.fronts.iter().zip(&self.columns).for_each(|(front, columns)| visit(front, columns, true));
        self.fronts.iter().zip(&self.columns).rev().for_each(|(front, columns)| visit(front, columns, false));
    }
}

/// The lower triangle of one front, as the columns of its pivots and the rest.
struct DenseFront<'a> {
    front: &'a Front,
    /// Where each of its cells starts in it.
    starts: Vec<usize>,
    columns: Mat<f64>,
    update: Mat<f64>,
}

impl<'a> DenseFront<'a> {
    fn new(cholesky: &Cholesky, front: &'a Front) -> Self {
        let starts = starts(front.cells.iter().map(|&cell| cholesky.size(&[cell])));
        let [rows, pivots] = [starts[front.cells.len()], starts[front.pivots]];
        Self { front, starts, columns: Mat::zeros(rows, pivots), update: Mat::zeros(rows - pivots, rows - pivots) }
    }

    /// A column from a row down. Neither lies before the diagonal.
    fn column(&mut self, row: usize, column: usize) -> &mut [f64] {
        let pivots = self.columns.ncols();
        match column.checked_sub(pivots) {
            None => &mut self.columns.col_as_slice_mut(column)[row..],
            Some(column) => &mut self.update.col_as_slice_mut(column)[row - pivots..],
        }
    }

    fn add_blocks(&mut self, blocks: &Blocks, couplings_of: &[Vec<usize>], shift: f64) {
        let cells = &self.front.cells;
        for (position, &cell) in cells[..self.front.pivots].iter().enumerate() {
            let block = &blocks.diagonal[cell];
            let start = self.starts[position];
            // A cell that nothing constrains has no entries, but still needs a pivot.
            let largest = block.diagonal().column_vector().iter().copied().fold(1.0, f64::max);
            for column in 0..block.ncols() {
                let target = self.column(start + column, start + column);
                add_scaled(target, 1.0, &block.col_as_slice(column)[column..]);
                target[0] += shift * largest;
            }
            for &(pair, ref block) in couplings_of[cell].iter().map(|&number| &blocks.couplings[number]) {
                let (other, block) =
                    if pair[1] == cell { (pair[0], block.as_ref()) } else { (pair[1], block.transpose()) };
                if let Some(later) = cells[position..].iter().position(|&known| known == other) {
                    let mut target =
                        self.columns.submatrix_mut(self.starts[position + later], start, block.nrows(), block.ncols());
                    target += block;
                }
            }
        }
    }

    fn add_update(&mut self, child: &Front, update: &Mat<f64>) {
        // The child's cells come in the same order here, so its rows are a few runs of ours.
        let mut runs: Vec<[usize; 3]> = Vec::new();
        let mut position = 0;
        let mut source = 0;
        for cell in &child.cells[child.pivots..] {
            position += self.front.cells[position..]
                .iter()
                .position(|own| own == cell)
                .expect("a parent has its child's cells");
            let [target, end] = [self.starts[position], self.starts[position + 1]];
            match runs.last_mut() {
                Some([_, start, length]) if *start + *length == target => *length += end - target,
                _ => runs.push([source, target, end - target]),
            }
            source += end - target;
        }
        for (index, &[source, target, length]) in runs.iter().enumerate() {
            for offset in 0..length {
                let values = update.col_as_slice(source + offset);
                let top = target + offset;
                let column = self.column(top, top);
                add_scaled(column, 1.0, &values[source + offset..source + length]);
                for &[source, target, length] in &runs[index + 1..] {
                    add_scaled(&mut column[target - top..], 1.0, &values[source..source + length]);
                }
            }
        }
    }

    /// The columns of the factor, and the update for the parent.
    fn eliminate(mut self, budget: &Budget) -> Result<(Mat<f64>, Mat<f64>), Failure> {
        let pivots = self.columns.ncols();
        for start in (0..pivots).step_by(PANEL) {
            budget.check()?;
            let width = PANEL.min(pivots - start);
            let (mut corner, _, mut below, trailing) =
                self.columns.get_mut(start.., start..).split_at_mut(width, width);
            let mut buffer = MemBuffer::new(cholesky_in_place_scratch::<f64>(width, Par::Seq, Default::default()));
            cholesky_in_place(
                corner.as_mut(),
                Default::default(),
                Par::Seq,
                MemStack::new(&mut buffer),
                Default::default(),
            )
            .map_err(|_| Failure::Diverged)?;
            let solve = |panel: MatMut<f64>| solve_lower_triangular_in_place(corner.as_ref(), panel, Par::Seq);
            panels(below.as_mut().transpose_mut()).into_par_iter().for_each(solve);
            subtract_gram(trailing, below.as_ref());
        }
        subtract_gram(self.update.as_mut(), self.columns.get(pivots.., ..));
        Ok((self.columns, self.update))
    }
}

/// The matrix cut into panels of columns.
fn panels(mut matrix: MatMut<f64>) -> Vec<MatMut<f64>> {
    let mut panels = Vec::new();
    while matrix.ncols() > 0 {
        let width = PANEL.min(matrix.ncols());
        let (panel, rest) = matrix.split_at_col_mut(width);
        panels.push(panel);
        matrix = rest;
    }
    panels
}

/// Subtracts `factor * factorᵀ` from the lower triangle of `target`, which may lack its last columns.
fn subtract_gram(target: MatMut<f64>, factor: MatRef<f64>) {
    use BlockStructure::{Rectangular, TriangularLower};
    panels(target).into_par_iter().enumerate().for_each(|(number, panel)| {
        let width = panel.ncols();
        let (square, below) = panel.get_mut(number * PANEL.., ..).split_at_row_mut(width);
        let (own, later) = factor.get(number * PANEL.., ..).split_at_row(width);
        triangular::matmul(
            square,
            TriangularLower,
            Accum::Add,
            own,
            Rectangular,
            own.transpose(),
            Rectangular,
            -1.0,
            Par::Seq,
        );
        matmul(below, Accum::Add, later, own.transpose(), -1.0, Par::Seq);
    });
}
