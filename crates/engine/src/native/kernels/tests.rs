//! The kernels against plain loops and `std`, with every instruction set that the processor has.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use seamline_expr::Unary;

use super::elementwise::elementwise_with;
use super::product::product_with;
use super::reduce::add_weight_gradient_with;
use super::transpose::transpose_with;
use super::{Elementwise, Jets, Start, Strided, padded};
use crate::Real;

fn levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let narrower = [best.as_avx2().map(Simd::level), best.as_sse4_2().map(Simd::level)];
    #[cfg(not(target_arch = "x86_64"))]
    let narrower: [Option<Level>; 0] = [];
    narrower.into_iter().flatten().chain([best]).collect()
}

/// Small whole numbers, whose sums of products are exact in any order.
fn integers<T: Real>(len: usize, salt: usize) -> Vec<T> {
    (0..len).map(|i| T::of(((i * i * 31 + i * salt) % 13) as f64 - 6.0)).collect()
}

fn products_are_exact<T: Real>(level: Level) {
    for (rows, depth, width) in [(1, 1, 1), (7, 3, 20), (8, 16, 33), (13, 5, 50), (32, 9, 64), (21, 2, 100)] {
        let width = padded::<T>(width);
        let (a, b, bias) = (integers::<T>(rows * depth, 1), integers::<T>(depth * width, 2), integers::<T>(rows, 3));
        let mut out = vec![T::ZERO; rows * width];
        dispatch!(level, simd => product_with(simd, Strided::new(&a, rows, depth, depth), &b, width, Start::Bias(&bias), &mut out));
        let transposed = Strided::new(&a, depth, rows, rows).transposed();
        dispatch!(level, simd => product_with(simd, transposed, &b, width, Start::Output, &mut out));
        for (at, &found) in out.iter().enumerate() {
            let (i, j) = (at / width, at % width);
            assert_eq!(
                found,
                bias[i] + (0..depth).map(|k| (a[i * depth + k] + a[k * rows + i]) * b[k * width + j]).sum::<T>()
            );
        }
    }
}

fn weight_gradients_are_exact<T: Real>(level: Level) {
    for (outputs, inputs, channels, points) in [(1, 9, 2, 16), (11, 1, 1, 32), (7, 13, 3, 48), (6, 2, 4, 64)] {
        let (adjoint, input) =
            (integers::<T>(channels * outputs * points, 4), integers::<T>(channels * inputs * points, 5));
        let mut out = vec![T::of(1.0); (inputs + 1) * outputs];
        let jets = (Jets::new(&adjoint, channels, outputs, points), Jets::new(&input, channels, inputs, points));
        dispatch!(level, simd => add_weight_gradient_with(simd, jets.0, jets.1, &mut out));
        for (o, i) in (0..outputs).flat_map(|o| (0..inputs).map(move |i| (o, i))) {
            let term =
                |c: usize, p: usize| adjoint[(c * outputs + o) * points + p] * input[(c * inputs + i) * points + p];
            let expected: T = (0..channels * points).map(|at| term(at / points, at % points)).sum();
            assert_eq!(out[o * inputs + i], expected + T::of(1.0));
            assert_eq!(out[outputs * inputs + o], adjoint[o * points..][..points].iter().sum::<T>() + T::of(1.0));
        }
    }
}

fn transposes_are_padded_with_zeros<T: Real>(level: Level) {
    for (rows, columns) in [(1, 1), (10, 32), (33, 7), (16, 16)] {
        let (from, stride) = (integers::<T>(rows * padded::<T>(columns), 6), padded::<T>(rows));
        let mut to = vec![T::of(9.0); columns * stride];
        dispatch!(level, simd => transpose_with(simd, &from, rows, columns, &mut to));
        for (at, &found) in to.iter().enumerate() {
            let (column, row) = (at / stride, at % stride);
            assert_eq!(found, if row < rows { from[row * padded::<T>(columns) + column] } else { T::ZERO });
        }
    }
}

/// Errors are relative for `exp` and `tanh`, and absolute for the waves, in units of `epsilon`.
fn functions_match_std<T: Real>(level: Level, epsilon: f64) {
    let spread = |reach: f64| (0..4096).map(move |i| T::of(reach * (f64::from(i) / 2047.5 - 1.0).powi(5)));
    for (function, reach, floor) in
        [(Unary::Exp, 80.0, 0.0), (Unary::Tanh, 30.0, 0.0), (Unary::Sin, 5000.0, 1.0), (Unary::Cos, 5000.0, 1.0)]
    {
        let (mut x, mut y) = (Vec::from_iter(spread(reach)), vec![T::ZERO; 4096]);
        x[0] = T::of(f64::NAN);
        dispatch!(level, simd => elementwise_with(simd, Elementwise::Unary(function, &x), &mut y));
        assert!(y[0].wide().is_nan(), "{function:?} hides a NaN");
        for (x, y) in x.iter().zip(&y).skip(1) {
            let expected = function.apply(x.wide());
            assert!(
                (y.wide() - expected).abs() <= 3.0 * epsilon * expected.abs().max(floor),
                "{function:?}({x}) = {y}"
            );
        }
    }
}

macro_rules! in_both_precisions {
    ($($check:ident),+) => {
        mod on_every_level {$(
            #[test]
            fn $check() {
                for level in super::levels() {
                    super::$check::<f32>(level);
                    super::$check::<f64>(level);
                }
            }
        )+}
    };
}

in_both_precisions!(products_are_exact, weight_gradients_are_exact, transposes_are_padded_with_zeros);

#[test]
fn elementary_functions_are_within_three_roundings() {
    for level in levels() {
        functions_match_std::<f32>(level, f32::EPSILON.into());
        functions_match_std::<f64>(level, f64::EPSILON);
    }
}
