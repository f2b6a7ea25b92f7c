//! Preconditioned Krylov methods. Algorithm numbers are those of Saad, Iterative Methods for Sparse
//! Linear Systems, second edition.

use std::ops::Range;

use nalgebra::DVector;

use super::Matrix;

type Vector = DVector<f64>;

const MAX_ITERATIONS: usize = 3000;
/// The factor by which the preconditioned residual is to fall. Unlike the plain residual, that
/// weighs the rows of tiny and of large cells alike.
const REDUCTION: f64 = 1e-9;

/// A matrix with its incomplete LU factors, which have its pattern.
struct Preconditioned<'a> {
    matrix: &'a Matrix,
    factors: Vec<f64>,
    /// Where each diagonal entry is stored.
    diagonals: Vec<usize>,
}

/// Conjugate gradients for a symmetric matrix, and otherwise BiCGSTAB; `None` if that does not converge.
pub(super) fn solve(matrix: &Matrix, load: &[f64], symmetric: bool) -> Option<Vec<f64>> {
    let (system, load) = (Preconditioned::new(matrix)?, Vector::from_column_slice(load));
    let goal = REDUCTION * system.precondition(load.clone()).norm();
    let solution = if symmetric { system.conjugate_gradients(&load, goal) } else { system.bicgstab(&load, goal) };
    // The residual that the recurrences carry can drift from the true one.
    let residual = system.precondition(load - system.multiply(&solution));
    (residual.norm() <= 100.0 * goal).then(|| solution.data.into())
}

impl<'a> Preconditioned<'a> {
    /// Algorithm 10.4, ILU(0). It is exact along each line of nodes, so flat cells do little harm.
    fn new(matrix: &'a Matrix) -> Option<Self> {
        let diagonals = (0..matrix.size()).map(|row| matrix.position(row, row)).collect::<Option<Vec<_>>>()?;
        let mut factors = matrix.entries.clone();
        // Where the row at hand stores each column, if it does.
        let mut positions = vec![None; matrix.size()];
        for row in 0..matrix.size() {
            matrix.span(row).for_each(|position| positions[matrix.columns[position] as usize] = Some(position));
            for lower in matrix.span(row).start..diagonals[row] {
                let pivot = matrix.columns[lower] as usize;
                factors[lower] /= factors[diagonals[pivot]];
                for upper in diagonals[pivot] + 1..matrix.span(pivot).end {
                    if let Some(target) = positions[matrix.columns[upper] as usize] {
                        factors[target] -= factors[lower] * factors[upper];
                    }
                }
            }
            matrix.span(row).for_each(|position| positions[matrix.columns[position] as usize] = None);
        }
        Some(Self { matrix, factors, diagonals })
    }

    /// Algorithm 9.1. It also serves a matrix that is mildly indefinite.
    fn conjugate_gradients(&self, load: &Vector, goal: f64) -> Vector {
        let (mut solution, mut direction) = (Vector::zeros(load.len()), Vector::zeros(load.len()));
        let (mut residual, mut previous) = (load.clone(), 1.0);
        for _ in 0..MAX_ITERATIONS {
            let correction = self.precondition(residual.clone());
            if is_over(&correction, goal) {
                break;
            }
            let product = residual.dot(&correction);
            direction.axpy(1.0, &correction, product / previous);
            let image = self.multiply(&direction);
            let step = product / direction.dot(&image);
            solution.axpy(step, &direction, 1.0);
            residual.axpy(-step, &image, 1.0);
            previous = product;
        }
        solution
    }

    /// Algorithm 7.7, preconditioned from the left.
    fn bicgstab(&self, load: &Vector, goal: f64) -> Vector {
        let apply = |vector: &Vector| self.precondition(self.multiply(vector));
        let shadow = self.precondition(load.clone());
        let (mut solution, mut residual, mut direction) = (Vector::zeros(load.len()), shadow.clone(), shadow.clone());
        for _ in 0..MAX_ITERATIONS {
            if is_over(&residual, goal) {
                break;
            }
            let (product, image) = (residual.dot(&shadow), apply(&direction));
            let step = product / image.dot(&shadow);
            solution.axpy(step, &direction, 1.0);
            residual.axpy(-step, &image, 1.0);
            if is_over(&residual, goal) {
                break;
            }
            let smoothed = apply(&residual);
            let relaxation = smoothed.dot(&residual) / smoothed.norm_squared();
            solution.axpy(relaxation, &residual, 1.0);
            residual.axpy(-relaxation, &smoothed, 1.0);
            direction.axpy(-relaxation, &image, 1.0);
            direction.axpy(1.0, &residual, residual.dot(&shadow) / product * step / relaxation);
        }
        solution
    }

    fn multiply(&self, vector: &Vector) -> Vector {
        let row = |row| self.dot(&self.matrix.entries, self.matrix.span(row), vector.as_slice());
        Vector::from_iterator(vector.len(), (0..vector.len()).map(row))
    }

    fn precondition(&self, mut vector: Vector) -> Vector {
        let values = vector.as_mut_slice();
        for (row, &diagonal) in self.diagonals.iter().enumerate() {
            values[row] -= self.dot(&self.factors, self.matrix.span(row).start..diagonal, values);
        }
        for (row, &diagonal) in self.diagonals.iter().enumerate().rev() {
            let known = self.dot(&self.factors, diagonal + 1..self.matrix.span(row).end, values);
            values[row] = (values[row] - known) / self.factors[diagonal];
        }
        vector
    }

    /// A stretch of a row times a vector.
    fn dot(&self, entries: &[f64], span: Range<usize>, vector: &[f64]) -> f64 {
        let terms = entries[span.clone()].iter().zip(&self.matrix.columns[span]);
        terms.map(|(entry, &column)| entry * vector[column as usize]).sum()
    }
}

/// Whether an iteration has converged, or broken down.
fn is_over(residual: &Vector, goal: f64) -> bool {
    let norm = residual.norm();
    norm <= goal || !norm.is_finite()
}
