//! A lift's function and its derivatives.

use fearless_simd::prelude::*;
use seamline_nets::Function;

use super::{Vector, load, math, splat, store, vectorised};
use crate::Real;

/// The value and five derivatives: the adjoint of a fourth derivative needs the fifth.
const MOST: usize = 6;

/// Writes `f(x)` to `value`, and `f'(x)`, `f''(x)` and so on to as many planes of `x`'s length as `planes` holds.
pub(crate) fn slopes<T: Real>(function: Function, x: &[T], value: &mut [T], planes: &mut [T]) {
    vectorised!(simd => match planes.len() / x.len() {
        ..=1 => slopes_with::<T, _, 2>(simd, function, x, value, planes),
        2..=3 => slopes_with::<T, _, 4>(simd, function, x, value, planes),
        _ => slopes_with::<T, _, MOST>(simd, function, x, value, planes),
    });
}

#[inline(always)]
fn slopes_with<T: Real, S: Simd, const N: usize>(
    simd: S,
    function: Function,
    x: &[T],
    value: &mut [T],
    planes: &mut [T],
) {
    let count = planes.len() / x.len();
    // The loop is repeated in each arm so that the choice of function is made once.
    macro_rules! fill {
        ($x:ident => $series:expr) => {
            for at in (0..x.len()).step_by(Vector::<T, S>::LEN) {
                let $x = load(simd, x, at);
                let series: [Vector<T, S>; N] = $series;
                store::<T, S>(series[0], value, at);
                for (plane, &slope) in series[1..].iter().enumerate() {
                    if plane < count {
                        store::<T, S>(slope, planes, plane * x.len() + at);
                    }
                }
            }
        };
    }
    match function {
        Function::Linear(slope) => fill!(x => linear::<T, S, N>(simd, slope, x)),
        Function::Tanh => fill!(x => tanh::<T, S, N>(simd, x)),
        Function::Sine(frequency) => fill!(x => wave::<T, S, N>(simd, frequency, 0, x)),
        Function::Cosine(frequency) => fill!(x => wave::<T, S, N>(simd, frequency, 1, x)),
        Function::Chebyshev(degree) => fill!(x => chebyshev::<T, S, N>(simd, degree, x)),
        Function::Gaussian(center) => fill!(x => gaussian::<T, S, N>(simd, center, x)),
    }
}

#[inline(always)]
fn linear<T: Real, S: Simd, const N: usize>(simd: S, slope: f64, x: Vector<T, S>) -> [Vector<T, S>; N] {
    let mut series = [splat::<T, S>(simd, 0.0); N];
    series[1] = splat::<T, S>(simd, slope);
    series[0] = series[1] * x;
    series
}

/// Differentiates `t' = 1 - t^2` again and again.
#[inline(always)]
fn tanh<T: Real, S: Simd, const N: usize>(simd: S, x: Vector<T, S>) -> [Vector<T, S>; N] {
    let t = math::tanh::<T, S>(simd, x);
    let minus_two = splat::<T, S>(simd, -2.0);
    let t1 = (-t).mul_add(t, splat::<T, S>(simd, 1.0));
    let t2 = minus_two * t * t1;
    let t3 = minus_two * t.mul_add(t2, t1 * t1);
    let t4 = minus_two * t.mul_add(t3, t1 * t2 * T::of(3.0));
    let t5 = minus_two * t.mul_add(t4, t1 * t3 * T::of(4.0) + t2 * t2 * T::of(3.0));
    let all = [t, t1, t2, t3, t4, t5];
    std::array::from_fn(|order| all[order])
}

/// `sin(frequency x)`, advanced by whole quarter-turns. Each derivative advances it by one more.
#[inline(always)]
fn wave<T: Real, S: Simd, const N: usize>(simd: S, frequency: f64, turns: usize, x: Vector<T, S>) -> [Vector<T, S>; N] {
    let (sin, cos) = math::sin_cos::<T, S>(simd, x * T::of(frequency));
    let (mut series, mut factor) = ([sin; N], 1.0);
    for (order, term) in series.iter_mut().enumerate() {
        *term = [sin, cos, -sin, -cos][(turns + order) % 4] * T::of(factor);
        factor *= frequency;
    }
    series
}

/// `T[m+1] = 2 x T[m] - T[m-1]`, and its derivatives by Leibniz's rule.
#[inline(always)]
fn chebyshev<T: Real, S: Simd, const N: usize>(simd: S, degree: usize, x: Vector<T, S>) -> [Vector<T, S>; N] {
    let (mut low, mut high) = ([splat::<T, S>(simd, 0.0); N], linear::<T, S, N>(simd, 1.0, x));
    low[0] = splat::<T, S>(simd, 1.0);
    for _ in 1..degree {
        low[0] = (x + x).mul_sub(high[0], low[0]);
        for order in 1..N {
            low[order] = (x + x).mul_sub(high[order], low[order]) + high[order - 1] * T::of(2.0 * order as f64);
        }
        (low, high) = (high, low);
    }
    if degree == 0 { low } else { high }
}

/// Hermite's recurrence `g[k+1] = -d g[k] - k g[k-1]`, with `d = x - center`.
#[inline(always)]
fn gaussian<T: Real, S: Simd, const N: usize>(simd: S, center: f64, x: Vector<T, S>) -> [Vector<T, S>; N] {
    let minus_d = splat::<T, S>(simd, center) - x;
    let mut series = [math::exp::<T, S>(simd, minus_d * minus_d * T::of(-0.5)); N];
    series[1] = minus_d * series[0];
    for order in 2..N {
        series[order] = minus_d.mul_sub(series[order - 1], series[order - 2] * T::of((order - 1) as f64));
    }
    series
}
