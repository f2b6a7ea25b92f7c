//! The conditions that a cell meets by itself, and the polynomials that they leave free.
//!
//! For Laplace's equation the free polynomials are the harmonic ones: 2p + 1 of (p + 1)(p + 2) / 2 in the plane.
//! Only those enter the global system. This is the embedded Trefftz method of Lehrenfeld and Stocker (2023).

use std::sync::Arc;

use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::{Mat, MatMut, MatRef, Par};
use rayon::prelude::*;

use super::kernel::Kernel;
use crate::budget::{Budget, Failure};
use crate::dense::{columns_mut, dot, norm, view_mut};
use crate::space::Space;

/// Cells share their factors if no entry of their conditions differs by more than this, which is what rounding leaves.
const ALIKE: f64 = 1e-13;

/// One cell's conditions, factorised.
pub(super) struct Local<'s> {
    basis: Basis<'s>,
    /// By condition, what it was divided by.
    lengths: Vec<f64>,
    kernel: Arc<Kernel>,
    /// The coefficients of orthonormal functions that change no condition.
    free: Mat<f64>,
}

/// Functions that are orthonormal on a cell, with each field divided by its scale.
struct Basis<'s> {
    scales: Vec<f64>,
    /// For a cut cell, the triangle that takes its coefficients to those of orthonormal polynomials.
    cut: Option<&'s Mat<f64>>,
}

/// One cell's conditions in its orthonormal basis, as columns of length one or zero.
struct Conditions<'s> {
    basis: Basis<'s>,
    columns: Mat<f64>,
    lengths: Vec<f64>,
    /// A weighted mean of the entries. Conditions that are alike have nearly the same.
    fingerprint: f64,
}

impl<'s> Local<'s> {
    /// Those of all cells, given for each a column of derivatives for each condition, and the scales of the fields.
    ///
    /// With constant coefficients, cells of the same shape have the same conditions. Those are factorised once.
    pub(super) fn all(
        space: &'s Space,
        derivatives: Vec<Mat<f64>>,
        scales: &[Vec<f64>],
        budget: &Budget,
    ) -> Result<Vec<Self>, Failure> {
        let normalise = |(cell, columns): (usize, Mat<f64>)| {
            Conditions::new(Basis { scales: scales[cell].clone(), cut: space.triangles[cell].as_ref() }, columns)
        };
        let conditions: Vec<_> = derivatives.into_par_iter().enumerate().map(normalise).collect();
        let (distinct, kinds) = sort_into_kinds(&conditions);
        budget.spend(distinct.iter().map(|&cell| Kernel::work(conditions[cell].columns.nrows())).sum())?;
        let factorise = |&cell: &usize| budget.check().map(|()| Arc::new(Kernel::new(&conditions[cell].columns)));
        let kernels: Vec<_> = distinct.par_iter().map(factorise).collect::<Result<_, _>>()?;
        let local = |(Conditions { basis, lengths, .. }, kind): (Conditions<'s>, usize)| {
            let mut free = kernels[kind].null_space().to_owned();
            basis.to_coefficients(free.as_mut());
            Self { basis, lengths, kernel: Arc::clone(&kernels[kind]), free }
        };
        Ok(conditions.into_par_iter().zip(kinds).map(local).collect())
    }

    /// The coefficients of the functions that change no condition.
    pub(super) fn free(&self) -> MatRef<'_, f64> {
        self.free.as_ref()
    }

    /// The smallest function that brings these residuals of the conditions to zero.
    pub(super) fn correction(&self, residuals: &[f64]) -> Vec<f64> {
        let mut correction = self.kernel.smallest_solution(|condition| -residuals[condition] / self.lengths[condition]);
        self.basis.to_coefficients(view_mut(&mut correction, self.free.nrows()));
        correction
    }
}

impl<'s> Conditions<'s> {
    fn new(basis: Basis<'s>, mut columns: Mat<f64>) -> Self {
        basis.derivatives_from_coefficients(columns.as_mut());
        let mut lengths = Vec::with_capacity(columns.ncols());
        let pattern = Vec::from_iter((0..columns.nrows()).map(|row| 1.0 / (1 + row % 7) as f64));
        let mut sum = 0.0;
        for (column, entries) in columns_mut(columns.as_mut()).enumerate() {
            let length = norm(entries);
            if length > 0.0 {
                let inverse = length.recip();
                entries.iter_mut().for_each(|entry| *entry *= inverse);
            }
            lengths.push(length);
            sum += (column as f64).cos() * dot(entries, &pattern);
        }
        let fingerprint = sum / (columns.nrows() * columns.ncols()).max(1) as f64;
        Self { basis, columns, lengths, fingerprint }
    }

    fn is_like(&self, other: &Self) -> bool {
        let is_same_column = |column: usize| {
            let pairs = self.columns.col_as_slice(column).iter().zip(other.columns.col_as_slice(column));
            pairs.fold(true, |is_same, (own, other)| is_same & ((own - other).abs() <= ALIKE))
        };
        self.columns.shape() == other.columns.shape() && (0..self.columns.ncols()).all(is_same_column)
    }
}

/// One cell of each kind, and for every cell the position of its kind among those.
fn sort_into_kinds(conditions: &[Conditions]) -> (Vec<usize>, Vec<usize>) {
    let mut order = Vec::from_iter(0..conditions.len());
    order.sort_by(|&a, &b| conditions[a].fingerprint.total_cmp(&conditions[b].fingerprint));
    let mut distinct: Vec<usize> = Vec::new();
    let mut kinds = vec![0; conditions.len()];
    for cell in order {
        let own = &conditions[cell];
        let known = (0..distinct.len()).rev().map(|kind| (kind, &conditions[distinct[kind]]));
        let mut near = known.take_while(|(_, other)| own.fingerprint - other.fingerprint <= ALIKE);
        kinds[cell] = near.find(|(_, other)| own.is_like(other)).map_or(distinct.len(), |(kind, _)| kind);
        if kinds[cell] == distinct.len() {
            distinct.push(cell);
        }
    }
    (distinct, kinds)
}

impl Basis<'_> {
    /// Turns columns of amounts of its functions into the cell's coefficients.
    fn to_coefficients(&self, mut columns: MatMut<f64>) {
        self.for_each_block(columns.as_mut(), |cut, block| solve_upper_triangular_in_place(cut, block, Par::Seq));
        self.scale(columns);
    }

    /// Turns columns of derivatives by the cell's coefficients into those by the amounts of its functions.
    fn derivatives_from_coefficients(&self, mut columns: MatMut<f64>) {
        self.scale(columns.as_mut());
        self.for_each_block(columns, |cut, block| solve_lower_triangular_in_place(cut.transpose(), block, Par::Seq));
    }

    /// Multiplies the rows of each field by its scale.
    fn scale(&self, columns: MatMut<f64>) {
        let size = columns.nrows() / self.scales.len();
        for column in columns_mut(columns) {
            for (of_field, scale) in column.chunks_mut(size).zip(&self.scales) {
                of_field.iter_mut().for_each(|entry| *entry *= scale);
            }
        }
    }

    /// Applies a cut cell's triangle to the rows of each field and degree in time.
    fn for_each_block(&self, mut columns: MatMut<f64>, apply: impl Fn(MatRef<f64>, MatMut<f64>)) {
        let Some(cut) = self.cut else { return };
        for start in (0..columns.nrows()).step_by(cut.nrows()) {
            apply(cut.as_ref(), columns.as_mut().subrows_mut(start, cut.nrows()));
        }
    }
}
