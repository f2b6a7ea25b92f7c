use std::ops::RangeInclusive;

use crate::kernels::{Block, Kernels};
use crate::{Error, Scalar};

/// Squared norms in this range have lost nothing to overflow or underflow.
const SAFE_SQUARES: RangeInclusive<f64> = 1e-270..=1e270;

/// [`Kernels::NOISE`] for types of 16 bits or fewer.
pub(crate) const HALF_NOISE: f64 = 1e-4;

/// One or more gradients of equal length, wherever they are kept.
pub(crate) trait Rows {
    fn count(&self) -> usize;
    /// The relative size of a square below which their precision says nothing.
    fn noise(&self) -> f64;
    /// Adds the dot products of the rows, each times its factor, to at least the lower triangle of
    /// a row-major matrix.
    fn add_dot_products(&self, factors: &[f64], scratch: &mut Vec<Block>, products: &mut [f64]) -> Result<(), Error>;
    /// The greatest magnitude in a row, provided that it is finite.
    fn largest_entry(&self, row: usize) -> Result<f64, Error>;
}

impl<T: Scalar> Rows for &[&[T]] {
    fn count(&self) -> usize {
        self.len()
    }

    fn noise(&self) -> f64 {
        T::NOISE
    }

    fn add_dot_products(&self, factors: &[f64], scratch: &mut Vec<Block>, products: &mut [f64]) -> Result<(), Error> {
        T::add_dot_products(self, factors, scratch, products);
        Ok(())
    }

    fn largest_entry(&self, row: usize) -> Result<f64, Error> {
        largest_entry(row, self[row])
    }
}

/// Gradients of which only the dot products are known.
pub(crate) struct DotProducts<'a> {
    pub(crate) count: usize,
    /// Row-major.
    pub(crate) products: &'a [f64],
    /// The size of the gradients' floating-point type.
    pub(crate) bits: usize,
}

impl Rows for DotProducts<'_> {
    fn count(&self) -> usize {
        self.count
    }

    fn noise(&self) -> f64 {
        match self.bits {
            64.. => f64::NOISE,
            32.. => f32::NOISE,
            _ => HALF_NOISE,
        }
    }

    /// The factors are all 1, since `largest_entry` never asks for rescaling.
    fn add_dot_products(&self, _: &[f64], _: &mut Vec<Block>, products: &mut [f64]) -> Result<(), Error> {
        products.copy_from_slice(self.products);
        Ok(())
    }

    /// It is asked only of a row with a suspect square, which cannot be read again here.
    fn largest_entry(&self, row: usize) -> Result<f64, Error> {
        let square = self.products[row * self.count + row];
        Error::check_setting("a squared norm", "0, or between 1e-270 and 1e270", square, |square| square == 0.0)?;
        Ok(0.0)
    }
}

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

    /// The gradients that are not zero.
    pub(crate) fn nonzero(&self) -> impl Iterator<Item = usize> {
        (0..self.norms.len()).filter(|&row| self.norms[row] > 0.0)
    }

    /// The least norm that is not zero.
    pub(crate) fn shortest_norm(&self) -> f64 {
        self.nonzero().map(|row| self.norms[row]).fold(f64::MAX, f64::min)
    }

    /// Becomes the Gram matrix of `rows`.
    pub(crate) fn measure(&mut self, rows: &impl Rows) -> Result<(), Error> {
        let count = rows.count();
        self.noise = rows.noise();
        self.factors.clear();
        self.factors.resize(count, 1.0);
        self.accumulate(rows)?;

        // Only a row with a suspect square is read again: it is zero, not finite, huge or tiny.
        for row in 0..count {
            if !SAFE_SQUARES.contains(&self.cosines[row * count + row]) {
                let largest = rows.largest_entry(row)?;
                self.factors[row] = if largest > 0.0 { largest.max(f64::MIN_POSITIVE).recip() } else { 1.0 };
            }
        }
        if self.factors.iter().any(|&factor| factor != 1.0) {
            self.accumulate(rows)?;
        }
        self.split_off_norms();
        Error::check_overflow(&self.norms)
    }

    fn accumulate(&mut self, rows: &impl Rows) -> Result<(), Error> {
        self.cosines.clear();
        self.cosines.resize(rows.count() * rows.count(), 0.0);
        rows.add_dot_products(&self.factors, &mut self.blocks, &mut self.cosines)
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

/// The greatest magnitude among the `entries` of gradient `row`, provided that all are finite.
pub(crate) fn largest_entry<T: Scalar>(row: usize, entries: &[T]) -> Result<f64, Error> {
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
    Ok(largest)
}
