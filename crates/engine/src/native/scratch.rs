//! Aligned memory that threads reuse from step to step.

use std::sync::Mutex;

use aligned_vec::{AVec, ConstAlign};

use crate::Real;

/// A vector that starts on a cache line.
pub(super) type Aligned<T> = AVec<T, ConstAlign<64>>;

pub(super) fn zeros<T: Real>(len: usize) -> Aligned<T> {
    AVec::from_iter(64, std::iter::repeat_n(T::ZERO, len))
}

/// Memory that grows to the largest size asked of it. What it holds between uses means nothing.
pub(super) struct Buffer<T>(Aligned<T>);

impl<T: Real> Default for Buffer<T> {
    fn default() -> Self {
        Self(zeros(0))
    }
}

impl<T: Real> Buffer<T> {
    /// Consecutive slices of these lengths.
    pub(super) fn split<const N: usize>(&mut self, lens: [usize; N]) -> [&mut [T]; N] {
        let total = lens.iter().sum();
        if self.0.len() < total {
            self.0 = zeros(total);
        }
        let mut rest = &mut self.0[..];
        lens.map(|len| rest.split_off_mut(..len).expect("the buffer holds the total"))
    }
}

/// One thread's working memory.
pub(super) struct Scratch<T> {
    pub(super) narrow: Buffer<T>,
    pub(super) wide: Buffer<f64>,
}

/// A [`Scratch`] for each thread of the current pool, so that each stays in one core's cache.
pub(super) struct Scratches<T>(Vec<Mutex<Scratch<T>>>);

impl<T: Real> Scratches<T> {
    pub(super) fn new() -> Self {
        let empty = |_| Mutex::new(Scratch { narrow: Buffer::default(), wide: Buffer::default() });
        Self((0..rayon::current_num_threads()).map(empty).collect())
    }

    pub(super) fn with<R>(&self, work: impl FnOnce(&mut Scratch<T>) -> R) -> R {
        let thread = rayon::current_thread_index().unwrap_or(0) % self.0.len();
        work(&mut self.0[thread].lock().unwrap_or_else(|poisoned| poisoned.into_inner()))
    }
}
