//! Where a dense method keeps its matrix: in memory as a triangle, or wherever the caller's [`Matrix`] has it.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::triangle::{self, RankTwo, Triangle};
use crate::Error;

/// A square matrix `H` that is kept elsewhere, such as on a GPU. A step passes it only vectors.
///
/// Its methods report a failure as [`Error::Matrix`].
pub trait Matrix: Send + Sync {
    /// Makes `H` the identity.
    fn set_identity(&mut self) -> Result<(), Error>;

    /// Replaces `H` by `scale H + a b' + c d'`, where `pairs` is `[[a, b], [c, d]]`, and then `vector` by `H vector`.
    fn update_and_multiply(&mut self, scale: f64, pairs: [[&[f64]; 2]; 2], vector: &mut [f64]) -> Result<(), Error>;

    /// Copies `H` out, row after row.
    fn read(&self, rows: &mut [f64]) -> Result<(), Error>;

    /// Copies `H` in, row after row.
    fn write(&mut self, rows: &[f64]) -> Result<(), Error>;
}

pub(super) enum Storage {
    Memory(Triangle),
    Elsewhere { matrix: Box<dyn Matrix>, product: Vec<f64>, failure: OnceLock<Error> },
}

impl Storage {
    /// The identity, in a `matrix` of `n` rows.
    pub(super) fn elsewhere(mut matrix: Box<dyn Matrix>, n: usize) -> Result<Self, Error> {
        matrix.set_identity()?;
        Ok(Self::Elsewhere { matrix, product: vec![0.0; n], failure: OnceLock::new() })
    }

    /// The first, after which the matrix means nothing.
    pub(super) fn failure(&self) -> Option<&Error> {
        if let Self::Elsewhere { failure, .. } = self { failure.get() } else { None }
    }

    pub(super) fn set_identity(&mut self) {
        match self {
            Self::Memory(triangle) => triangle.set_identity(),
            Self::Elsewhere { matrix, failure, .. } => record(matrix.set_identity(), failure),
        }
    }

    /// Applies `update`, and returns the updated matrix times `vector`. After a failure that is NaN.
    pub(super) fn update_and_multiply(&mut self, update: &RankTwo, vector: &[f64]) -> &[f64] {
        match self {
            Self::Memory(triangle) => triangle.update_and_multiply(update, vector),
            Self::Elsewhere { matrix, product, failure } => {
                let (s, v) = (&update.s[..vector.len()], &update.v[..vector.len()]);
                let (along_s, along_v): (Vec<_>, Vec<_>) = s.iter().zip(v).map(|(&s, &v)| update.mix(s, v)).unzip();
                product.copy_from_slice(vector);
                record(matrix.update_and_multiply(update.scale, [[&along_s, s], [&along_v, v]], product), failure);
                if failure.get().is_some() {
                    product.fill(f64::NAN);
                }
                product
            }
        }
    }

    /// What the latest pass returned.
    pub(super) fn product(&self) -> &[f64] {
        match self {
            Self::Memory(triangle) => triangle.product(),
            Self::Elsewhere { product, .. } => product,
        }
    }

    /// As a [`Triangle`] has them, so that a saved state fits either storage. After a failure there are none.
    pub(super) fn entries(&self) -> Cow<'_, [f64]> {
        match self {
            Self::Memory(triangle) => triangle.entries().into(),
            Self::Elsewhere { matrix, product, failure } => {
                let mut rows = vec![0.0; product.len().pow(2)];
                record(matrix.read(&mut rows), failure);
                if failure.get().is_some() { Cow::default() } else { triangle::from_rows(&rows, product.len()).into() }
            }
        }
    }

    pub(super) fn set_entries(&mut self, entries: &[f64]) -> Result<(), Error> {
        match self {
            Self::Memory(triangle) => triangle.entries_mut().copy_from_slice(entries),
            Self::Elsewhere { matrix, product, .. } => matrix.write(&triangle::to_rows(entries, product.len()))?,
        }
        Ok(())
    }
}

/// Keeps the first error.
fn record(outcome: Result<(), Error>, failure: &OnceLock<Error>) {
    if let Err(error) = outcome {
        failure.get_or_init(|| error);
    }
}
