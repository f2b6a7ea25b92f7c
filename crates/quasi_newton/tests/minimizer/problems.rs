//! Test functions whose minimum is 0. The named ones are from Moré, Garbow and Hillstrom (1981).
//!
//! Each adds to the gradient, and so relies on getting it as zeros.

use std::convert::Infallible;

pub(crate) type Objective = fn(&[f64], &mut [f64]) -> f64;

pub(crate) fn infallible(objective: Objective) -> impl Fn(&[f64], &mut [f64]) -> Result<f64, Infallible> + Copy {
    move |x, gradient| Ok(objective(x, gradient))
}

pub(crate) fn all() -> [(&'static str, Objective, Vec<f64>); 7] {
    [
        ("one parameter", quadratic, vec![7.0]),
        ("quadratic", quadratic, vec![1.0; 50]),
        ("Rosenbrock", rosenbrock, rosenbrock_start(2)),
        ("Beale", beale, vec![1.0, 1.0]),
        ("Powell singular", powell_singular, vec![3.0, -1.0, 0.0, 1.0]),
        ("Brown badly scaled", brown_badly_scaled, vec![1.0, 1.0]),
        ("barrier", barrier, vec![0.3, 0.001, 0.05]),
    ]
}

pub(crate) fn quadratic(x: &[f64], gradient: &mut [f64]) -> f64 {
    (0..x.len()).map(|i| square((i + 1) as f64 * x[i], &[(i, (i + 1) as f64)], gradient)).sum()
}

pub(crate) fn rosenbrock(x: &[f64], gradient: &mut [f64]) -> f64 {
    let term = |i: usize| {
        square(10.0 * (x[i + 1] - x[i] * x[i]), &[(i, -20.0 * x[i]), (i + 1, 10.0)], gradient)
            + square(1.0 - x[i], &[(i, -1.0)], gradient)
    };
    (0..x.len() - 1).map(term).sum()
}

pub(crate) fn rosenbrock_start(n: usize) -> Vec<f64> {
    [-1.2, 1.0].into_iter().cycle().take(n).collect()
}

fn beale(x: &[f64], gradient: &mut [f64]) -> f64 {
    let term = |(power, target): (i32, f64)| {
        let factor = x[1].powi(power) - 1.0;
        square(target + x[0] * factor, &[(0, factor), (1, x[0] * f64::from(power) * x[1].powi(power - 1))], gradient)
    };
    (1..).zip([1.5, 2.25, 2.625]).map(term).sum()
}

fn powell_singular(x: &[f64], gradient: &mut [f64]) -> f64 {
    let (a, b, root5, root10) = (x[1] - 2.0 * x[2], x[0] - x[3], 5_f64.sqrt(), 10_f64.sqrt());
    square(x[0] + 10.0 * x[1], &[(0, 1.0), (1, 10.0)], gradient)
        + square(root5 * (x[2] - x[3]), &[(2, root5), (3, -root5)], gradient)
        + square(a * a, &[(1, 2.0 * a), (2, -4.0 * a)], gradient)
        + square(root10 * b * b, &[(0, 2.0 * root10 * b), (3, -2.0 * root10 * b)], gradient)
}

fn brown_badly_scaled(x: &[f64], gradient: &mut [f64]) -> f64 {
    square(x[0] - 1e6, &[(0, 1.0)], gradient)
        + square(x[1] - 2e-6, &[(1, 1.0)], gradient)
        + square(x[0] * x[1] - 2.0, &[(0, x[1]), (1, x[0])], gradient)
}

/// NaN where a parameter is negative, and least at 0.01.
pub(crate) fn barrier(x: &[f64], gradient: &mut [f64]) -> f64 {
    (0..x.len()).map(|i| square((100.0 * x[i]).ln(), &[(i, x[i].recip())], gradient)).sum()
}

/// Returns the square of a residual with these partial derivatives, and adds its gradient.
fn square(residual: f64, partials: &[(usize, f64)], gradient: &mut [f64]) -> f64 {
    for &(index, partial) in partials {
        gradient[index] += 2.0 * residual * partial;
    }
    residual * residual
}
