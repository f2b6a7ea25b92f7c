//! The SIMD loops. Each public function here picks the processor's best instructions at run time.
//!
//! Rows are padded to whole [lines](line), so no loop has a scalar tail. Functions that take a `Simd` token must be
//! inlined into the dispatch to be compiled with its instructions, which is why they say `inline(always)`.
#![allow(unsafe_code, reason = "the inner loops skip bounds checks that are made once, on entry")]

mod elementwise;
mod math;
mod product;
mod reduce;
mod slopes;
mod sums;
mod transpose;

pub(super) use elementwise::{Elementwise, add_product, add_to, elementwise, multiply, scatter_add, sum};
use fearless_simd::prelude::*;
pub(super) use product::{Start, Strided, product};
pub(super) use reduce::{Jets, add_weight_gradient, weight_jacobian};
pub(super) use slopes::slopes;
pub(super) use sums::Sums;
pub(super) use transpose::transpose;

use crate::Real;

/// The processor's widest vector of `T`.
pub(super) type Vector<T, S> = <T as fearless_simd::SimdFloatElement>::Native<S>;

/// The values of `T` in a cache line, which is also the widest vector.
pub(super) const fn line<T>() -> usize {
    64 / size_of::<T>()
}

/// `len` rounded up to whole lines.
pub(super) const fn padded<T>(len: usize) -> usize {
    len.next_multiple_of(line::<T>())
}

/// Runs an expression with the best `Simd` token that the processor has.
macro_rules! vectorised {
    ($simd:ident => $body:expr) => {
        fearless_simd::dispatch!(fearless_simd::Level::new(), $simd => $body)
    };
}
pub(super) use vectorised;

/// Whether the level has 32 vector registers. The others have 16, and take smaller blocks.
#[inline(always)]
fn is_roomy<S: Simd>() -> bool {
    S::f32s::LEN == 16 || cfg!(target_arch = "aarch64")
}

/// The vector at `values[at]`.
#[inline(always)]
pub(super) fn load<T: Real, S: Simd>(simd: S, values: &[T], at: usize) -> Vector<T, S> {
    Vector::<T, S>::from_slice(simd, &values[at..at + Vector::<T, S>::LEN])
}

/// Writes a vector at `values[at]`.
#[inline(always)]
pub(super) fn store<T: Real, S: Simd>(vector: Vector<T, S>, values: &mut [T], at: usize) {
    vector.store_slice(&mut values[at..at + Vector::<T, S>::LEN]);
}

/// `x` in every lane.
#[inline(always)]
pub(super) fn splat<T: Real, S: Simd>(simd: S, x: f64) -> Vector<T, S> {
    Vector::<T, S>::splat(simd, T::of(x))
}

/// # Safety
/// A whole vector must be readable at `at`.
#[inline(always)]
unsafe fn read<T: Real, S: Simd>(simd: S, at: *const T) -> Vector<T, S> {
    // SAFETY: the caller's promise.
    Vector::<T, S>::from_slice(simd, unsafe { std::slice::from_raw_parts(at, Vector::<T, S>::LEN) })
}

/// # Safety
/// A whole vector must be writable at `at`, and not borrowed.
#[inline(always)]
unsafe fn write<T: Real, S: Simd>(vector: Vector<T, S>, at: *mut T) {
    // SAFETY: the caller's promise.
    vector.store_slice(unsafe { std::slice::from_raw_parts_mut(at, Vector::<T, S>::LEN) });
}

#[cfg(test)]
mod tests;
