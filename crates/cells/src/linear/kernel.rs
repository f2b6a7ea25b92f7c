//! The null space of a few linear conditions, and their smallest solution.
//!
//! With a column for each condition, elimination gives `P A = L U`. Pivoting keeps `L` well conditioned, and `L` alone
//! decides the null space (Peters and Wilkinson, 1970). That takes a third of the work of a QR factorisation.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::lu::partial_pivoting::factor::{PartialPivLuParams, lu_in_place, lu_in_place_scratch};
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_unit_upper_triangular_in_place};
use faer::{Auto, Mat, MatRef, Par};

use crate::dense::{add_product, view_mut};

/// A condition whose pivot is smaller than this says nothing new, and is dropped.
const SMALLEST_PIVOT: f64 = 1e-11;

/// Linear conditions, factorised.
pub(super) struct Kernel {
    /// The conditions that are independent of those before them.
    kept: Vec<usize>,
    /// `L` below the diagonal, and `U` from it up.
    factors: Mat<f64>,
    /// For each row of the factors, its unknown.
    pivots: Vec<usize>,
    /// An orthonormal basis of the null space.
    null_space: Mat<f64>,
}

impl Kernel {
    /// The work of [`Self::new`] with this many unknowns.
    pub(super) fn work(unknowns: usize) -> f64 {
        let unknowns = unknowns as f64;
        1.2 * unknowns.powi(3) + 120.0 * unknowns.powi(2)
    }

    /// `conditions` has a column for each, of length one or zero.
    pub(super) fn new(conditions: &Mat<f64>) -> Self {
        let size = conditions.nrows();
        let is_empty = |condition: usize| conditions.col_as_slice(condition).iter().all(|&entry| entry == 0.0);
        let mut kept = Vec::from_iter((0..conditions.ncols()).filter(|&condition| !is_empty(condition)));
        loop {
            let count = kept.len().min(size);
            let (factors, pivots) = eliminate(conditions, &kept[..count]);
            // Past the first repeat, the diagonal says nothing of a column.
            match (0..count).find(|&column| factors[(column, column)].abs() <= SMALLEST_PIVOT) {
                Some(repeat) => _ = kept.remove(repeat),
                None => {
                    kept.truncate(count);
                    return Self { kept, null_space: null_space(&factors, &pivots), factors, pivots };
                }
            }
        }
    }

    pub(super) fn null_space(&self) -> MatRef<'_, f64> {
        self.null_space.as_ref()
    }

    /// The smallest vector for which each condition has its target.
    pub(super) fn smallest_solution(&self, target: impl Fn(usize) -> f64) -> Vec<f64> {
        let count = self.kept.len();
        let mut amounts = Vec::from_iter(self.kept.iter().map(|&condition| target(condition)));
        let mut solution = vec![0.0; self.pivots.len()];
        if count > 0 {
            let transposed = self.factors.get(..count, ..).transpose();
            solve_lower_triangular_in_place(transposed, view_mut(&mut amounts, count), Par::Seq);
            solve_unit_upper_triangular_in_place(transposed, view_mut(&mut amounts, count), Par::Seq);
        }
        self.pivots.iter().zip(amounts).for_each(|(&unknown, amount)| solution[unknown] = amount);
        let mut shared = vec![0.0; self.null_space.ncols()];
        add_product(&mut shared, 1.0, self.null_space.transpose(), &solution);
        add_product(&mut solution, -1.0, self.null_space.as_ref(), &shared);
        solution
    }
}

/// The LU factors of some columns, and the order of their rows.
fn eliminate(conditions: &Mat<f64>, columns: &[usize]) -> (Mat<f64>, Vec<usize>) {
    let size = conditions.nrows();
    let mut factors = Mat::zeros(size, columns.len());
    for (position, &column) in columns.iter().enumerate() {
        factors.col_as_slice_mut(position).copy_from_slice(conditions.col_as_slice(column));
    }
    let mut pivots = vec![0; size];
    let mut inverse = vec![0; size];
    let parameters = PartialPivLuParams { recursion_threshold: 4, ..Auto::<f64>::auto() }.into();
    let mut buffer = MemBuffer::new(lu_in_place_scratch::<usize, f64>(size, columns.len(), Par::Seq, parameters));
    lu_in_place(factors.as_mut(), &mut pivots, &mut inverse, Par::Seq, MemStack::new(&mut buffer), parameters);
    (factors, pivots)
}

/// Sets each unknown without a pivot to one in turn, solves for the others, and makes the results orthonormal.
fn null_space(factors: &Mat<f64>, pivots: &[usize]) -> Mat<f64> {
    let (size, count) = factors.shape();
    let (top, bottom) = factors.split_at_row(count);
    let mut vectors = Mat::zeros(size, size - count);
    let (mut fixed, free) = vectors.split_at_row_mut(count);
    fixed.copy_from(bottom.transpose());
    solve_unit_upper_triangular_in_place(top.transpose(), fixed, Par::Seq);
    free.diagonal_mut().fill(-1.0);
    let orthonormal = if count < size { vectors.qr().compute_thin_Q() } else { vectors };
    let mut in_order = Mat::zeros(size, size - count);
    for column in 0..size - count {
        let target = in_order.col_as_slice_mut(column);
        pivots.iter().zip(orthonormal.col_as_slice(column)).for_each(|(&unknown, &entry)| target[unknown] = entry);
    }
    in_order
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeated_condition_is_dropped_and_the_solution_is_the_smallest() {
        let half = 0.5f64.sqrt();
        let columns = [[half, half, 0.0], [0.0; 3], [-half, -half, 0.0], [0.0, 0.0, 1.0]];
        let kernel = Kernel::new(&Mat::from_fn(3, 4, |row, column| columns[column][row]));
        let solution = kernel.smallest_solution(|condition| [2.0 * half, 0.0, -2.0 * half, 3.0][condition]);
        assert!(solution.iter().zip([1.0, 1.0, 3.0]).all(|(found, expected)| (found - expected).abs() < 1e-15));
        let free = kernel.null_space();
        assert_eq!(free.ncols(), 1);
        assert!((free[(0, 0)] * free[(1, 0)] + 0.5).abs() < 1e-15 && free[(2, 0)].abs() < 1e-15);
    }
}
