//! `exp`, `tanh`, `sin` and `cos` on vectors, to a few units in the last place.

use std::f64::consts::{FRAC_1_PI, LOG2_E};

use fearless_simd::prelude::*;

use super::{Vector, splat};
use crate::Real;

/// `1 / n!`.
const TAYLOR: [f64; 22] = {
    let mut terms = [1.0; 22];
    let mut n = 1;
    while n < terms.len() {
        terms[n] = terms[n - 1] / n as f64;
        n += 1;
    }
    terms
};

/// What the range reductions need to know of a precision.
struct Format {
    mantissa_bits: u32,
    exponent_bias: f64,
    /// `exp` is normal and finite between these.
    exp_range: [f64; 2],
    exp_degree: usize,
    sine_degree: usize,
    /// Constants in parts whose products with a whole number of periods are exact.
    ln_2: [f64; 2],
    pi: [f64; 3],
}

const SINGLE: Format = Format {
    mantissa_bits: 23,
    exponent_bias: 127.0,
    exp_range: [-87.0, 88.0],
    exp_degree: 7,
    sine_degree: 13,
    ln_2: [0.693_359_375, -2.121_944_400_546_905_8e-4],
    pi: [3.140_625, 9.675_025_939_941_406e-4, 1.509_957_990_978_376_5e-7],
};

const DOUBLE: Format = Format {
    mantissa_bits: 52,
    exponent_bias: 1023.0,
    exp_range: [-708.0, 709.0],
    exp_degree: 13,
    sine_degree: 21,
    ln_2: [0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10],
    pi: [3.141_592_653_468_251_2, 1.215_420_101_260_793_2e-10, 4.044_532_497_591_901e-21],
};

#[inline(always)]
const fn format<T>() -> &'static Format {
    if size_of::<T>() == 4 { &SINGLE } else { &DOUBLE }
}

/// Adding this rounds a small number to a whole one, and leaves that in the lowest bits.
#[inline(always)]
fn rounder<T>() -> f64 {
    1.5 * (1u64 << format::<T>().mantissa_bits) as f64
}

/// `(p, s)` with `exp(x) = s (1 + p)`, for `x` within the format's range.
#[inline(always)]
fn exp_parts<T: Real, S: Simd>(simd: S, x: Vector<T, S>) -> (Vector<T, S>, Vector<T, S>) {
    let format = format::<T>();
    let shift = splat::<T, S>(simd, rounder::<T>() + format.exponent_bias);
    let biased = x.mul_add(splat::<T, S>(simd, LOG2_E), shift);
    let n = biased - shift;
    let r = n.mul_add(splat::<T, S>(simd, -format.ln_2[0]), x);
    let r = n.mul_add(splat::<T, S>(simd, -format.ln_2[1]), r);
    let mut series = splat::<T, S>(simd, TAYLOR[format.exp_degree]);
    for degree in (2..format.exp_degree).rev() {
        series = series.mul_add(r, splat::<T, S>(simd, TAYLOR[degree]));
    }
    (series.mul_add(r * r, r), Vector::<T, S>::from_bits(biased.to_bits() << format.mantissa_bits))
}

#[inline(always)]
pub(super) fn exp<T: Real, S: Simd>(simd: S, x: Vector<T, S>) -> Vector<T, S> {
    let [lowest, highest] = format::<T>().exp_range;
    let (p, s) = exp_parts::<T, S>(simd, x);
    let finite = x.simd_lt(splat::<T, S>(simd, lowest)).select(splat::<T, S>(simd, 0.0), s.mul_add(p, s));
    x.simd_gt(splat::<T, S>(simd, highest)).select(splat::<T, S>(simd, f64::INFINITY), finite)
}

/// `e / (e + 2)` with `e = exp(2 |x|) - 1`, which keeps its relative accuracy near zero.
#[inline(always)]
pub(super) fn tanh<T: Real, S: Simd>(simd: S, x: Vector<T, S>) -> Vector<T, S> {
    let (twice, saturated) = (x.abs() + x.abs(), splat::<T, S>(simd, 40.0));
    let (p, s) = exp_parts::<T, S>(simd, twice.simd_gt(saturated).select(saturated, twice));
    let e = s.mul_add(p, s - splat::<T, S>(simd, 1.0));
    (e / (e + splat::<T, S>(simd, 2.0))).copysign(x)
}

/// Reduces by whole half-turns, each of which flips both signs.
#[inline(always)]
pub(super) fn sin_cos<T: Real, S: Simd>(simd: S, x: Vector<T, S>) -> (Vector<T, S>, Vector<T, S>) {
    let format = format::<T>();
    let shift = splat::<T, S>(simd, rounder::<T>());
    let shifted = x.mul_add(splat::<T, S>(simd, FRAC_1_PI), shift);
    let (n, sign) = (shifted - shift, shifted.to_bits() << (8 * size_of::<T>() as u32 - 1));
    let mut r = x;
    for part in format.pi {
        r = n.mul_add(splat::<T, S>(simd, -part), r);
    }
    let square = -(r * r);
    let mut sin = splat::<T, S>(simd, TAYLOR[format.sine_degree]);
    let mut cos = splat::<T, S>(simd, TAYLOR[format.sine_degree - 1]);
    for half_degree in (0..format.sine_degree / 2).rev() {
        sin = sin.mul_add(square, splat::<T, S>(simd, TAYLOR[2 * half_degree + 1]));
        cos = cos.mul_add(square, splat::<T, S>(simd, TAYLOR[2 * half_degree]));
    }
    (Vector::<T, S>::from_bits((sin * r).to_bits() ^ sign), Vector::<T, S>::from_bits(cos.to_bits() ^ sign))
}
