//! A sparse triangular factor `L` of the normal equations, with `L Lᵀ = AᵀA` but for a small shift.
//!
//! It is found front by front, by [Cholesky's method](super::cholesky) or by [reflections](super::qr). Work is cut into
//! pieces that depend on the matrix alone, so the bits do not depend on the number of threads.

use std::ops::Range;

use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::{Mat, MatMut, Par};
use rayon::prelude::*;

use super::ordering::{Front, fronts};
use crate::budget::Failure;
use crate::dense::{add_product, starts, view_mut};

/// The width of the panels into which a large front is cut.
pub(super) const PANEL: usize = 192;

/// The factor of a matrix with a dense block for each cell and each pair of neighbours.
pub(super) struct Factor {
    pub(super) fronts: Vec<Front>,
    /// Where each cell's unknowns start.
    starts: Vec<usize>,
    /// By front, its columns of the factor.
    pub(super) columns: Vec<Mat<f64>>,
}

impl Factor {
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

    /// The work of Cholesky's method. Adding up a front is slow beside its products.
    pub(super) fn work(&self) -> f64 {
        self.shapes().map(|[rows, pivots]| (rows.powi(3) - (rows - pivots).powi(3)) / 3.0 + 40.0 * rows * rows).sum()
    }

    fn shapes(&self) -> impl Iterator<Item = [f64; 2]> {
        self.fronts
            .iter()
            .map(|front| [self.size(&front.cells), self.size(&front.cells[..front.pivots])].map(|n| n as f64))
    }

    pub(super) fn size(&self, cells: &[usize]) -> usize {
        cells.iter().map(|&cell| self.starts[cell + 1] - self.starts[cell]).sum()
    }

    /// Where the unknowns of a cell lie.
    pub(super) fn range(&self, cell: usize) -> Range<usize> {
        self.starts[cell]..self.starts[cell + 1]
    }

    /// Where each cell of a front starts in it.
    pub(super) fn starts_in(&self, front: &Front) -> Vec<usize> {
        starts(front.cells.iter().map(|&cell| self.range(cell).len()))
    }

    /// What `eliminate` keeps of each front. It also gives an update for the front's parent, and reads those of its children.
    pub(super) fn eliminate_all<T: Send>(
        &self,
        eliminate: impl Fn(&Front, &[Mat<f64>]) -> Result<(T, Mat<f64>), Failure> + Sync,
    ) -> Result<Vec<T>, Failure> {
        let mut kept = Vec::new();
        let mut updates: Vec<Mat<f64>> = Vec::new();
        for level in self.fronts.chunk_by(|a, b| a.height == b.height) {
            let done: Vec<_> = level.par_iter().map(|front| eliminate(front, &updates)).collect::<Result<_, _>>()?;
            level.iter().flat_map(|front| &front.children).for_each(|&child| updates[child] = Mat::new());
            for (own, update) in done {
                kept.push(own);
                updates.push(update);
            }
        }
        Ok(kept)
    }

    /// Replaces a vector by the inverse of `L Lᵀ` times it.
    pub(super) fn solve(&self, vector: &mut [f64]) {
        let mut local = Vec::new();
        for (front, columns) in self.fronts.iter().zip(&self.columns).filter(|(_, columns)| columns.ncols() > 0) {
            self.gather(&front.cells, vector, &mut local);
            let (own, later) = local.split_at_mut(columns.ncols());
            let (triangle, below) = columns.split_at_row(own.len());
            solve_lower_triangular_in_place(triangle, view_mut(own, columns.ncols()), Par::Seq);
            add_product(later, -1.0, below, own);
            self.scatter(&front.cells, &local, vector);
        }
        self.solve_backwards(vector);
    }

    /// Replaces a vector by the inverse of `Lᵀ` times it.
    pub(super) fn solve_backwards(&self, vector: &mut [f64]) {
        let mut local = Vec::new();
        for (front, columns) in self.fronts.iter().zip(&self.columns).rev().filter(|(_, columns)| columns.ncols() > 0) {
            self.gather(&front.cells, vector, &mut local);
            let (own, later) = local.split_at_mut(columns.ncols());
            let (triangle, below) = columns.split_at_row(own.len());
            add_product(own, -1.0, below.transpose(), later);
            solve_upper_triangular_in_place(triangle.transpose(), view_mut(own, columns.ncols()), Par::Seq);
            self.scatter(&front.cells[..front.pivots], &local, vector);
        }
    }

    fn gather(&self, cells: &[usize], vector: &[f64], local: &mut Vec<f64>) {
        local.clear();
        cells.iter().for_each(|&cell| local.extend_from_slice(&vector[self.range(cell)]));
    }

    /// Writes the first entries of `local` to the unknowns of some cells, in turn.
    pub(super) fn scatter(&self, cells: &[usize], mut local: &[f64], vector: &mut [f64]) {
        for &cell in cells {
            let (own, rest) = local.split_at(self.range(cell).len());
            vector[self.range(cell)].copy_from_slice(own);
            local = rest;
        }
    }
}

/// The matrix cut into panels of columns.
pub(super) fn panels(mut matrix: MatMut<f64>) -> Vec<MatMut<f64>> {
    let mut panels = Vec::new();
    while matrix.ncols() > 0 {
        let width = PANEL.min(matrix.ncols());
        let (panel, rest) = matrix.split_at_col_mut(width);
        panels.push(panel);
        matrix = rest;
    }
    panels
}
