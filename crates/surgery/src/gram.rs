use std::ops::RangeInclusive;

use crate::kernels::{self, Block};
use crate::{Error, Scalar};

/// Squared norms in this range have lost nothing to overflow or underflow.
const SAFE_SQUARES: RangeInclusive<f64> = 1e-270..=1e270;

/// The Gram matrix of some gradients, split into their norms `d` and their cosines `C`.
///
/// Gradient `i` is `d[i] * u[i]`, where `u[i]` has unit length. A zero gradient has cosine 0 with
/// every gradient, itself included.
#[derive(Clone, Debug, Default)]
pub struct Gram {
    norms: Vec<f64>,
    /// Row-major. Holds the dot products while they are accumulated.
    cosines: Vec<f64>,
    noise: f64,
    /// What each row is multiplied by before it is squared.
    factors: Vec<f64>,
    blocks: Vec<Block>,
}

impl Gram {
    /// The Euclidean norm of each gradient.
    pub fn norms(&self) -> &[f64] {
        &self.norms
    }

    /// The cosine of gradient `row` with each gradient.
    ///
    /// # Panics
    /// If there is no such gradient.
    pub fn cosines(&self, row: usize) -> &[f64] {
        let count = self.norms.len();
        assert!(row < count, "asked for gradient {row} of {count}");
        &self.cosines[row * count..][..count]
    }

    /// The dot product of `u[row]` with the sum of `coefficients[j] * u[j]`.
    ///
    /// # Panics
    /// If there is no such gradient.
    pub fn component(&self, row: usize, coefficients: &[f64]) -> f64 {
        self.cosines(row).iter().zip(coefficients).map(|(cosine, w)| cosine * w).sum()
    }

    /// The length of the sum of `coefficients[j] * u[j]`, or `None` if the terms cancel so nearly
    /// that its direction is rounding noise.
    pub fn length(&self, coefficients: &[f64]) -> Option<f64> {
        let total: f64 = coefficients.iter().map(|w| w.abs()).sum();
        let terms = coefficients.iter().take(self.norms.len()).enumerate();
        let relative_square: f64 =
            terms.map(|(row, w)| (w / total) * (self.component(row, coefficients) / total)).sum();
        (relative_square > self.noise).then(|| total * relative_square.sqrt())
    }

    /// Turns coefficients of the unit gradients `u` into weights of the gradients themselves.
    pub fn divide_by_norms(&self, coefficients: &mut [f64]) {
        for (w, &norm) in coefficients.iter_mut().zip(&self.norms) {
            *w = if norm > 0.0 { *w / norm } else { 0.0 };
        }
    }

    /// The relative size of a square below which the precision of the rows says nothing.
    pub(crate) fn noise(&self) -> f64 {
        self.noise
    }

    /// Becomes the Gram matrix of one or more rows of equal length.
    pub(crate) fn measure<T: Scalar>(&mut self, rows: &[impl AsRef<[T]>]) -> Result<(), Error> {
        let count = rows.len();
        self.noise = T::NOISE;
        self.factors.clear();
        self.factors.resize(count, 1.0);
        self.accumulate(rows);

        // Only a row with a suspect square is read again: it is zero, not finite, huge or tiny.
        for (row, entries) in rows.iter().enumerate() {
            if !SAFE_SQUARES.contains(&self.cosines[row * count + row]) {
                self.factors[row] = safe_factor(row, entries.as_ref())?;
            }
        }
        if self.factors.iter().any(|&factor| factor != 1.0) {
            self.accumulate(rows);
        }
        self.split_off_norms();
        Error::check_overflow(&self.norms)
    }

    fn accumulate<T: Scalar>(&mut self, rows: &[impl AsRef<[T]>]) {
        self.blocks.resize(rows.len(), Block::ZERO);
        self.cosines.clear();
        self.cosines.resize(rows.len() * rows.len(), 0.0);
        for columns in Block::ranges(rows[0].as_ref().len()) {
            for ((block, row), &factor) in self.blocks.iter_mut().zip(rows).zip(&self.factors) {
                T::load_block(block, factor, &row.as_ref()[columns.clone()]);
            }
            kernels::add_dot_products(&self.blocks, &mut self.cosines);
        }
    }

    fn split_off_norms(&mut self) {
        let count = self.factors.len();
        self.norms.clear();
        self.norms.extend((0..count).map(|i| self.cosines[i * count + i].sqrt()));
        for i in 0..count {
            for j in 0..i {
                let lengths = self.norms[i] * self.norms[j];
                let dot = self.cosines[i * count + j];
                let cosine = if lengths > 0.0 { (dot / lengths).clamp(-1.0, 1.0) } else { 0.0 };
                self.cosines[i * count + j] = cosine;
                self.cosines[j * count + i] = cosine;
            }
            self.cosines[i * count + i] = if self.norms[i] > 0.0 { 1.0 } else { 0.0 };
        }
        for (norm, factor) in self.norms.iter_mut().zip(&self.factors) {
            *norm /= factor;
        }
    }
}

/// A factor that brings the largest entry of a row near one, and is 1 for a zero row.
fn safe_factor<T: Scalar>(row: usize, entries: &[T]) -> Result<f64, Error> {
    let mut largest = 0.0_f64;
    for (index, entry) in entries.iter().enumerate() {
        let value = entry.widened();
        if !value.is_finite() {
            return Err(Error::NonFinite { row, index, value });
        }
        if value.abs() > largest {
            largest = value.abs();
        }
    }
    Ok(if largest > 0.0 { largest.max(f64::MIN_POSITIVE).recip() } else { 1.0 })
}
