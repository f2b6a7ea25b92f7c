//! One operation on whole planes.

use fearless_simd::prelude::*;
use seamline_expr::{Binary, Unary};

use super::{Vector, load, math, splat, store, vectorised};
use crate::Real;

/// An operation and its operands.
pub(crate) enum Elementwise<'a, T> {
    Unary(Unary, &'a [T]),
    Binary(Binary, &'a [T], &'a [T]),
    /// The second where the first is not zero, else the third.
    Select(&'a [T], &'a [T], &'a [T]),
}

/// Fills `out`, which is whole lines long. Rare functions go lane by lane.
pub(crate) fn elementwise<T: Real>(operation: Elementwise<T>, out: &mut [T]) {
    vectorised!(simd => elementwise_with(simd, operation, out));
}

#[inline(always)]
pub(super) fn elementwise_with<T: Real, S: Simd>(simd: S, operation: Elementwise<T>, out: &mut [T]) {
    let lanes = Vector::<T, S>::LEN;
    macro_rules! map {
        ($($operand:ident),+ => $value:expr) => {{
            $(let $operand = &$operand[..out.len()];)+
            for (index, out) in out.chunks_exact_mut(lanes).enumerate() {
                $(let $operand = load(simd, $operand, index * lanes);)+
                store::<T, S>($value, out, 0);
            }
        }};
    }
    match operation {
        Elementwise::Unary(Unary::Neg, x) => map!(x => -x),
        Elementwise::Unary(Unary::Abs, x) => map!(x => x.abs()),
        Elementwise::Unary(Unary::Sqrt, x) => map!(x => x.sqrt()),
        Elementwise::Unary(Unary::Exp, x) => map!(x => math::exp::<T, S>(simd, x)),
        Elementwise::Unary(Unary::Tanh, x) => map!(x => math::tanh::<T, S>(simd, x)),
        Elementwise::Unary(Unary::Sin, x) => map!(x => math::sin_cos::<T, S>(simd, x).0),
        Elementwise::Unary(Unary::Cos, x) => map!(x => math::sin_cos::<T, S>(simd, x).1),
        Elementwise::Unary(rare, x) => out.iter_mut().zip(x).for_each(|(out, x)| *out = T::of(rare.apply(x.wide()))),
        Elementwise::Binary(Binary::Add, a, b) => map!(a, b => a + b),
        Elementwise::Binary(Binary::Sub, a, b) => map!(a, b => a - b),
        Elementwise::Binary(Binary::Mul, a, b) => map!(a, b => a * b),
        Elementwise::Binary(Binary::Div, a, b) => map!(a, b => a / b),
        Elementwise::Binary(rare, a, b) => {
            out.iter_mut().zip(a).zip(b).for_each(|((out, a), b)| *out = T::of(rare.apply(a.wide(), b.wide())));
        }
        Elementwise::Select(test, a, b) => map!(test, a, b => test.simd_eq(splat::<T, S>(simd, 0.0)).select(b, a)),
    }
}

/// The sum of a plane that is whole lines long.
pub(crate) fn sum<T: Real>(values: &[T]) -> f64 {
    vectorised!(simd => sum_with(simd, values))
}

#[inline(always)]
fn sum_with<T: Real, S: Simd>(simd: S, values: &[T]) -> f64 {
    let mut sum = splat::<T, S>(simd, 0.0);
    for vector in values.chunks_exact(Vector::<T, S>::LEN) {
        sum += load(simd, vector, 0);
    }
    sum.reduce_sum().wide()
}

/// `totals += values`, for any length.
pub(crate) fn add_to<T: Real>(totals: &mut [T], values: &[T]) {
    vectorised!(_simd => totals.iter_mut().zip(values).for_each(|(total, &value)| *total += value));
}

/// Adds each row of `rows` to the row of `totals` at its place. Rows are `width` long, which is whole lines.
pub(crate) fn scatter_add<T: Real>(rows: &[T], places: &[usize], width: usize, totals: &mut [T]) {
    vectorised!(simd => scatter_add_with(simd, rows, places, width, totals));
}

#[inline(always)]
fn scatter_add_with<T: Real, S: Simd>(simd: S, rows: &[T], places: &[usize], width: usize, totals: &mut [T]) {
    for (row, &place) in rows.chunks_exact(width).zip(places) {
        let total = &mut totals[place * width..][..width];
        for (total, row) in total.chunks_exact_mut(Vector::<T, S>::LEN).zip(row.chunks_exact(Vector::<T, S>::LEN)) {
            store::<T, S>(load(simd, total, 0) + load(simd, row, 0), total, 0);
        }
    }
}

/// `totals += a * b`, on whole lines.
#[inline(always)]
pub(crate) fn add_product<T: Real, S: Simd>(simd: S, totals: &mut [T], a: &[T], b: &[T]) {
    let lanes = Vector::<T, S>::LEN;
    for ((total, a), b) in totals.chunks_exact_mut(lanes).zip(a.chunks_exact(lanes)).zip(b.chunks_exact(lanes)) {
        store::<T, S>(load(simd, a, 0).mul_add(load(simd, b, 0), load(simd, total, 0)), total, 0);
    }
}

/// `values *= factors`, on whole lines.
#[inline(always)]
pub(crate) fn multiply<T: Real, S: Simd>(simd: S, values: &mut [T], factors: &[T]) {
    let lanes = Vector::<T, S>::LEN;
    for (value, factor) in values.chunks_exact_mut(lanes).zip(factors.chunks_exact(lanes)) {
        store::<T, S>(load(simd, value, 0) * load(simd, factor, 0), value, 0);
    }
}
