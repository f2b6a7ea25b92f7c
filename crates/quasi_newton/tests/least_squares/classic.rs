//! Problems, starts and minima from Moré, Garbow and Hillstrom, "Testing unconstrained optimization software" (1981).

use std::f64::consts::TAU;

use seamline_quasi_newton::least_squares::{Options, Scaling};

use crate::{Formula, minimise};

fn reaches(minimum: f64, start: &[f64], residuals: fn(&[f64]) -> Vec<f64>) {
    for geodesic in [false, true] {
        for scaling in [Scaling::Identity, Scaling::Marquardt { floor: 1e-12 }] {
            let options = Options { geodesic, scaling, ..Options::default() };
            let run = minimise(&mut Formula::new(start, residuals), &mut start.to_vec(), options, 1e-24, 500);
            let loss = run.solver.loss();
            assert!(run.steps < 500, "{options:?} did not finish");
            // The published minima have six digits.
            assert!((loss - minimum).abs() < 1e-5 * minimum + 1e-20, "{options:?} ended at {loss:e}");
        }
    }
}

#[test]
fn rosenbrock() {
    reaches(0.0, &[-1.2, 1.0], |x| vec![10.0 * (x[1] - x[0] * x[0]), 1.0 - x[0]]);
}

#[test]
fn freudenstein_and_roth_to_its_local_minimum() {
    reaches(48.9842, &[0.5, -2.0], |x| {
        vec![x[0] - 13.0 + ((5.0 - x[1]) * x[1] - 2.0) * x[1], x[0] - 29.0 + ((x[1] + 1.0) * x[1] - 14.0) * x[1]]
    });
}

#[test]
fn powell_badly_scaled() {
    reaches(0.0, &[0.0, 1.0], |x| vec![1e4 * x[0] * x[1] - 1.0, (-x[0]).exp() + (-x[1]).exp() - 1.0001]);
}

#[test]
fn brown_badly_scaled() {
    reaches(0.0, &[1.0, 1.0], |x| vec![x[0] - 1e6, x[1] - 2e-6, x[0] * x[1] - 2.0]);
}

#[test]
fn jennrich_and_sampson() {
    reaches(124.362, &[0.3, 0.4], |x| {
        (1..=10).map(f64::from).map(|i| 2.0 + 2.0 * i - (i * x[0]).exp() - (i * x[1]).exp()).collect()
    });
}

#[test]
fn helical_valley() {
    reaches(0.0, &[-1.0, 0.0, 0.0], |x| {
        let turns = (x[1] / x[0]).atan() / TAU + if x[0] < 0.0 { 0.5 } else { 0.0 };
        vec![10.0 * (x[2] - 10.0 * turns), 10.0 * (x[0].hypot(x[1]) - 1.0), x[2]]
    });
}

#[test]
fn powell_singular() {
    reaches(0.0, &[3.0, -1.0, 0.0, 1.0], |x| {
        let squares = [(x[1] - 2.0 * x[2]).powi(2), 10f64.sqrt() * (x[0] - x[3]).powi(2)];
        vec![x[0] + 10.0 * x[1], 5f64.sqrt() * (x[2] - x[3]), squares[0], squares[1]]
    });
}
