//! Solves for many sets of residuals at once.
//!
//! One solve reads every matrix from memory to use each number once. A block uses it once for each column, and so takes a
//! fraction of the time. These are the corrected seminormal equations (Björck, 1987).

use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::{Accum, Mat, MatMut, MatRef, Par};
use rayon::prelude::*;

use super::Linearised;
use super::factor::Factor;
use crate::budget::{Budget, Failure};
use crate::dense::largest;
use crate::space::AtSites;

/// A factor that has not reached the accuracy in so many steps is too poor to do without conjugate gradients.
const MOST_STEPS: usize = 5;

/// The work of a column in a block, as a share of that of a solve by itself.
const SHARE_OF_WORK: f64 = 0.25;

impl Linearised<'_> {
    /// The function of the [correction](Self::solve) for each set of residuals, with the constraints left at their finite weight.
    pub(crate) fn solve_all(&self, all: &[AtSites], accuracy: f64, budget: &Budget) -> Result<Vec<Vec<f64>>, Failure> {
        let suits_block = all.len() > 2 && self.reflections.is_none() && self.border.is_none();
        if suits_block && let Some(functions) = self.solve_block(all, accuracy, budget)? {
            return Ok(functions);
        }
        all.iter().map(|residuals| Ok(self.solve(residuals, accuracy, budget)?.function)).collect()
    }

    fn solve_block(&self, all: &[AtSites], accuracy: f64, budget: &Budget) -> Result<Option<Vec<Vec<f64>>>, Failure> {
        let space = self.space;
        let work = self.sweep_work * (1.0 + SHARE_OF_WORK * all.len() as f64);
        budget.spend(2.0 * work)?;
        let moments = |site: usize| {
            let each = all.iter().map(|residuals| self.rows[site].moments(&space.sites[site], &residuals[site]));
            let (local, other): (Vec<_>, Vec<_>) = each.unzip();
            (local, from_columns(&other))
        };
        let (conditions, mut left): (Vec<_>, Vec<_>) = (0..space.sites.len()).into_par_iter().map(moments).unzip();
        let in_cell = |cell: usize| {
            let correction = |column: usize| {
                let own = space.sites_of[cell].iter().flat_map(|&(site, _)| &conditions[site][column]);
                self.locals[cell].correction(&Vec::from_iter(own.copied()))
            };
            from_columns(&Vec::from_iter((0..all.len()).map(correction)))
        };
        let mut functions: Vec<_> = (0..space.mesh.len()).into_par_iter().map(in_cell).collect();
        space.sites.par_iter().zip(&self.rows).zip(&mut left).for_each(|((site, rows), left)| {
            for (side, matrix) in site.sides.iter().zip(&rows.by_coefficient) {
                add(left.as_mut(), 1.0, matrix.transpose(), functions[side.index].as_ref());
            }
        });

        let mut unknowns = Mat::<f64>::zeros(self.starts[self.locals.len()], all.len());
        for _ in 0..MOST_STEPS {
            budget.spend(work)?;
            let mut step = self.gradients(&left);
            self.factor.solve_block(&mut step);
            unknowns -= &step;
            // Each step is smaller than the last by about the same factor, so the next would be the square of this share.
            let share =
                |column: usize| step.col(column).norm_l2() / unknowns.col(column).norm_l2().max(f64::MIN_POSITIVE);
            if largest((0..all.len()).map(share)).powi(2) <= accuracy {
                functions.par_iter_mut().enumerate().for_each(|(cell, function)| {
                    add(function.as_mut(), 1.0, self.locals[cell].free(), unknowns.get(self.factor.range(cell), ..));
                });
                let function =
                    |column: usize| functions.iter().flat_map(|own| own.col_as_slice(column)).copied().collect();
                return Ok(Some((0..all.len()).map(function).collect()));
            }
            space.sites.par_iter().zip(&self.rows).zip(&mut left).for_each(|((site, rows), left)| {
                for (side, matrix) in site.sides.iter().zip(&rows.by_unknown) {
                    add(left.as_mut(), -1.0, matrix.as_ref(), step.get(self.factor.range(side.index), ..));
                }
            });
        }
        Ok(None)
    }

    /// The transpose of the rows times some columns of numbers for each.
    fn gradients(&self, values: &[Mat<f64>]) -> Mat<f64> {
        let columns = values[0].ncols();
        let in_cell = |cell: usize| {
            let mut own = Mat::zeros(self.factor.range(cell).len(), columns);
            for &(site, side) in &self.space.sites_of[cell] {
                add(own.as_mut(), 1.0, self.rows[site].by_unknown[side].transpose(), values[site].as_ref());
            }
            own
        };
        let mut gradients = Mat::zeros(self.starts[self.locals.len()], columns);
        let by_cell: Vec<_> = (0..self.locals.len()).into_par_iter().map(in_cell).collect();
        by_cell
            .iter()
            .enumerate()
            .for_each(|(cell, own)| gradients.get_mut(self.factor.range(cell), ..).copy_from(own));
        gradients
    }
}

impl Factor {
    /// As [`Self::solve`], for each column.
    fn solve_block(&self, block: &mut Mat<f64>) {
        let fronts = || self.fronts.iter().zip(&self.columns).filter(|(_, columns)| columns.ncols() > 0);
        let forwards = fronts().map(|front| (front, true));
        for ((front, columns), is_forwards) in forwards.chain(fronts().rev().map(|front| (front, false))) {
            let rows = Vec::from_iter(front.cells.iter().flat_map(|&cell| self.range(cell)));
            let mut local = Mat::from_fn(rows.len(), block.ncols(), |row, column| block[(rows[row], column)]);
            let (mut own, later) = local.as_mut().split_at_row_mut(columns.ncols());
            let (triangle, below) = columns.split_at_row(columns.ncols());
            if is_forwards {
                solve_lower_triangular_in_place(triangle, own.as_mut(), Par::Seq);
                add(later, -1.0, below, own.as_ref());
            } else {
                add(own.as_mut(), -1.0, below.transpose(), later.as_ref());
                solve_upper_triangular_in_place(triangle.transpose(), own, Par::Seq);
            }
            for column in 0..block.ncols() {
                let target = block.col_as_slice_mut(column);
                rows.iter().zip(local.col_as_slice(column)).for_each(|(&row, &value)| target[row] = value);
            }
        }
    }
}

/// `target += factor * left * right`.
fn add(target: MatMut<f64>, factor: f64, left: MatRef<f64>, right: MatRef<f64>) {
    matmul(target, Accum::Add, left, right, factor, Par::Seq);
}

fn from_columns(columns: &[Vec<f64>]) -> Mat<f64> {
    Mat::from_fn(columns[0].len(), columns.len(), |row, column| columns[column][row])
}
