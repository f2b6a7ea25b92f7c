use seamline_quasi_newton::{Method, Minimizer, Options, StopReason, minimize};

use crate::METHODS;
use crate::problems::{self, infallible, rosenbrock, rosenbrock_start};

#[test]
fn every_method_solves_every_problem_without_a_step_uphill() {
    for method in METHODS {
        for (name, objective, mut x) in problems::all() {
            let loss_at = |x: &[f64]| objective(x, &mut vec![0.0; x.len()]);
            let mut minimizer = Minimizer::new(method, x.len(), Options::default()).unwrap();
            let reason = loop {
                let before = loss_at(&x);
                let Ok(stop) = minimizer.step(&mut x, infallible(objective));
                assert_eq!(minimizer.loss(), loss_at(&x), "{method:?} on {name}");
                assert!(minimizer.loss() <= before, "{method:?} on {name}");
                if let Some(reason) = stop {
                    break reason;
                }
            };
            assert_eq!(reason, StopReason::GradientTolerance, "{method:?} on {name}");
            assert!(minimizer.loss() < 1e-10, "{method:?} on {name}: {minimizer:?}");
        }
    }
}

/// A separate implementation of SSBroyden took 39, 77 and 733 iterations, and SciPy's BFGS 34, 76 and 545. Line
/// searches differ, so these are ranges. From ten parameters up there is also a local minimum near 3.9866.
#[test]
fn rosenbrock_takes_about_as_long_as_elsewhere() {
    for (method, counts) in [(Method::SsBroyden, [39, 77, 733]), (Method::Bfgs, [34, 76, 545])] {
        for (n, count) in [2, 10, 100].into_iter().zip(counts) {
            let report = minimize(method, &mut rosenbrock_start(n), Options::default(), rosenbrock).unwrap();
            assert!(report.loss < 1e-14 || (report.loss - 3.9866).abs() < 1e-4, "{method:?}, n = {n}: {report:?}");
            assert!((count * 2 / 3..count * 3 / 2).contains(&report.iterations), "{method:?}, n = {n}: {report:?}");
        }
    }
}

#[test]
fn most_iterations_evaluate_once_and_no_point_is_evaluated_twice() {
    for method in METHODS {
        let mut points: Vec<Vec<f64>> = Vec::new();
        let report = minimize(method, &mut rosenbrock_start(20), Options::default(), |x, gradient| {
            assert!(!points.iter().any(|point| point == x));
            points.push(x.to_vec());
            rosenbrock(x, gradient)
        })
        .unwrap();
        assert_eq!(report.evaluations, points.len());
        assert!(report.evaluations < report.iterations * 4 / 3, "{method:?}: {report:?}");
    }
}

#[test]
fn the_size_of_the_loss_does_not_stall_a_method() {
    for method in METHODS {
        for scale in [1e-30, 1e-15, 1e15] {
            let options = Options { gradient_tolerance: 1e-8 * scale, ..Options::default() };
            let report = minimize(method, &mut rosenbrock_start(2), options, |x, gradient| {
                let loss = rosenbrock(x, gradient);
                gradient.iter_mut().for_each(|entry| *entry *= scale);
                loss * scale
            })
            .unwrap();
            assert!(report.loss < 1e-14 * scale && report.iterations < 200, "{method:?} at {scale:e}: {report:?}");
        }
    }
}
