//! Gauss-Newton's matrices on the device: the Jacobian in blocks, and a dense normal matrix with its Cholesky factor.

use seamline_quasi_newton::least_squares::{Algebra, Problem, Space, Work};
use tch::{TchError, Tensor};

use super::place::{Place, download};
use super::residuals::{Residuals, jacobian_of};
use crate::{Device, Error, Objective};

/// The most entries of a dense matrix: JᵀJ, or the J from which JJᵀ is formed. They take 2.1 GB.
const MOST_ENTRIES: usize = 1 << 28;
/// The most entries of the blocks' own normal matrices that are formed at once, unless one block has more.
const CHUNK_ENTRIES: i64 = 1 << 25;

/// The blocks of one batch.
struct Part {
    /// `[block][row][column]`.
    jacobian: Tensor,
    /// The parameter of each column, as `[block][column]`.
    parameters: Tensor,
}

/// It evaluates the Jacobian itself, so the problem that it is given must be of the same objective and device.
pub(crate) struct DenseAlgebra {
    residuals: Residuals,
    place: Place,
    space: Space,
    /// What the host would count. The dense matrices take more, which must not cut a run short.
    work: Work,
    parameters: i64,
    parts: Vec<Part>,
    /// Its diagonal holds the latest damping too.
    normal: Tensor,
    diagonal: Tensor,
    factor: Tensor,
}

impl DenseAlgebra {
    /// `None` if a dense matrix would be too large.
    pub(crate) fn new(objective: &Objective, device: Device) -> Result<Option<Self>, Error> {
        let residuals = Residuals::new(objective, device)?;
        let (structure, place) = (&residuals.structure, residuals.batches.place);
        let (rows, parameters) = (structure.residuals(), structure.parameters());
        if rows.min(parameters).saturating_mul(parameters) > MOST_ENTRIES {
            return Ok(None);
        }
        let mut parts = Vec::new();
        for patches in residuals.batches.list.iter().map(|batch| &batch.patches) {
            let columns = patches.iter().flat_map(|&patch| structure.columns(&structure.blocks[patch]));
            let parameters = place.upload_indices(columns)?.f_view([patches.len() as i64, -1])?;
            parts.push(Part { jacobian: Tensor::new(), parameters });
        }
        let space = if rows < parameters { Space::Residuals } else { Space::Parameters };
        let [normal, diagonal, factor] = [(); 3].map(|()| Tensor::new());
        let work = Work::new(structure);
        Ok(Some(Self { residuals, place, space, work, parameters: parameters as i64, parts, normal, diagonal, factor }))
    }

    /// Downloads the sum over the blocks of a value for each of their columns.
    fn sum_by_parameter(
        &self,
        out: &mut [f64],
        mut values: impl FnMut(&Tensor) -> Result<Tensor, TchError>,
    ) -> Result<(), Error> {
        let mut sum = self.place.zeros(&[self.parameters])?;
        for Part { jacobian, parameters } in &self.parts {
            sum = sum.f_index_add_(0, &parameters.f_view([-1])?, &values(jacobian)?.f_reshape([-1])?)?;
        }
        Ok(download(&sum, out)?)
    }

    /// JᵀJ.
    fn parameter_gram(&self) -> Result<Tensor, TchError> {
        let mut gram = self.place.zeros(&[self.parameters; 2])?;
        for Part { jacobian, parameters } in &self.parts {
            let width = jacobian.size3()?.2;
            let chunk = (CHUNK_ENTRIES / width.pow(2)).max(1);
            for (blocks, parameters) in jacobian.f_split(chunk, 0)?.iter().zip(parameters.f_split(chunk, 0)?) {
                let places = [Some(parameters.f_unsqueeze(2)?), Some(parameters.f_unsqueeze(1)?)];
                gram = gram.f_index_put_(&places, &blocks.f_transpose(1, 2)?.f_bmm(blocks)?, true)?;
            }
        }
        Ok(gram)
    }

    /// JJᵀ.
    fn residual_gram(&self) -> Result<Tensor, TchError> {
        let mut rows = Vec::new();
        for Part { jacobian, parameters } in &self.parts {
            let ((blocks, height, _), places) = (jacobian.size3()?, parameters.f_unsqueeze(1)?.f_expand_as(jacobian)?);
            let mut wide = self.place.zeros(&[blocks, height, self.parameters])?;
            rows.push(wide.f_scatter_add_(2, &places, jacobian)?.f_flatten(0, 1)?);
        }
        let whole = self.residuals.unpadded(&rows)?;
        whole.f_mm(&whole.f_transpose(0, 1)?)
    }
}

impl<P: Problem<Error = Error> + ?Sized> Algebra<P> for DenseAlgebra {
    fn space(&self) -> Space {
        self.space
    }

    fn evaluate(&mut self, x: &[f64], _: &mut P) -> Result<(), Error> {
        let pass = self.residuals.batches.begin(x)?;
        for (part, batch) in self.parts.iter_mut().zip(&self.residuals.batches.list) {
            part.jacobian = jacobian_of(batch, &pass)?;
        }
        Ok(())
    }

    fn column_squares(&mut self, out: &mut [f64]) -> Result<(), Error> {
        self.sum_by_parameter(out, |jacobian| jacobian.f_square()?.f_sum_dim_intlist(1, false, None))
    }

    fn scale_columns(&mut self, scales: &[f64]) -> Result<(), Error> {
        let scales = self.place.upload(scales)?;
        for Part { jacobian, parameters } in &mut self.parts {
            *jacobian = jacobian.f_mul_(&scales.f_take(parameters)?.f_unsqueeze(1)?)?;
        }
        Ok(())
    }

    fn assemble(&mut self, operations: &mut u64) -> Result<f64, Error> {
        // Freed first, so that the new matrices can take their place.
        (self.normal, self.factor) = (Tensor::new(), Tensor::new());
        self.normal = match self.space {
            Space::Parameters => self.parameter_gram()?,
            Space::Residuals => self.residual_gram()?,
        };
        *operations += self.work.assemble;
        self.diagonal = self.normal.f_diagonal_copy(0, 0, 1)?;
        Ok(self.diagonal.f_sum(None)?.f_double_value(&[])?)
    }

    fn factorise(&mut self, lambda: f64, operations: &mut u64) -> Result<bool, Error> {
        self.normal.f_diagonal(0, 0, 1)?.f_copy_(&self.diagonal.f_add_scalar(lambda)?)?;
        self.factor = Tensor::new();
        let (factor, failed_pivot) = self.normal.f_linalg_cholesky_ex(false, false)?;
        self.factor = factor;
        *operations += self.work.factorise;
        Ok(failed_pivot.f_int64_value(&[])? == 0)
    }

    fn divide(&mut self, b: &mut [f64], operations: &mut u64) -> Result<(), Error> {
        let half = self.factor.f_linalg_solve_triangular(&self.place.upload(b)?.f_unsqueeze(1)?, false, true, false)?;
        *operations += self.work.divide;
        Ok(download(&self.factor.f_transpose(0, 1)?.f_linalg_solve_triangular(&half, true, true, false)?, b)?)
    }

    fn apply(&mut self, v: &[f64], out: &mut [f64], operations: &mut u64) -> Result<(), Error> {
        let (v, mut rows) = (self.place.upload(v)?, Vec::new());
        for Part { jacobian, parameters } in &self.parts {
            rows.push(jacobian.f_bmm(&v.f_take(parameters)?.f_unsqueeze(2)?)?.f_view([-1])?);
        }
        *operations += self.work.apply;
        Ok(download(&self.residuals.unpadded(&rows)?, out)?)
    }

    fn apply_transposed(&mut self, r: &[f64], out: &mut [f64], operations: &mut u64) -> Result<(), Error> {
        let (r, mut end) = (self.residuals.upload_padded(r)?, 0);
        *operations += self.work.apply;
        self.sum_by_parameter(out, |jacobian| {
            let ((blocks, height, _), start) = (jacobian.size3()?, end);
            end += blocks * height;
            r.f_slice(0, start, end, 1)?.f_view([blocks, 1, height])?.f_bmm(jacobian)
        })
    }
}
