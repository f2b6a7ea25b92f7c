//! Stops, errors, and objectives that misbehave.

use std::convert::Infallible;

use seamline_quasi_newton::{Error, Matrix, Method, Minimizer, Options, Report, StopReason, minimize};

use crate::METHODS;
use crate::problems::{barrier, infallible, quadratic, rosenbrock, rosenbrock_start};

fn run(method: Method, x: &mut [f64], objective: impl FnMut(&[f64], &mut [f64]) -> f64) -> Report {
    minimize(method, x, Options::default(), objective).unwrap()
}

/// A minimizer five iterations into Rosenbrock's function, and its point.
fn under_way(method: Method) -> (Minimizer, Vec<f64>) {
    let (mut minimizer, mut x) = (Minimizer::new(method, 2, Options::default()).unwrap(), rosenbrock_start(2));
    for _ in 0..5 {
        assert_eq!(minimizer.step(&mut x, infallible(rosenbrock)), Ok(None));
    }
    (minimizer, x)
}

#[test]
fn a_start_at_the_minimum_costs_one_evaluation() {
    for method in METHODS {
        let expected = Report { reason: StopReason::GradientTolerance, loss: 0.0, iterations: 0, evaluations: 1 };
        assert_eq!(run(method, &mut [1.0, 1.0], rosenbrock), expected);
    }
}

#[test]
fn the_iteration_cap_is_exact() {
    for method in METHODS {
        for max_iterations in [0, 1, 7] {
            let options = Options { max_iterations, ..Options::default() };
            let report = minimize(method, &mut rosenbrock_start(2), options, rosenbrock).unwrap();
            assert_eq!((report.reason, report.iterations), (StopReason::IterationCap, max_iterations));
        }
    }
}

#[test]
fn a_start_that_is_not_finite_stops_at_once() {
    for method in METHODS {
        for (start, loss, slope) in [(1.0, f64::NAN, 1.0), (1.0, 1.0, f64::INFINITY), (f64::INFINITY, 1.0, 1.0)] {
            let mut x = [start];
            let report = run(method, &mut x, |_, gradient| {
                gradient[0] = slope;
                loss
            });
            assert_eq!((report.reason, report.evaluations, x), (StopReason::NonFiniteStart, 1, [start]));
        }
    }
}

#[test]
fn a_trial_that_is_not_finite_shortens_the_step() {
    for method in METHODS {
        for (loss, slope) in [(f64::NAN, 0.0), (f64::INFINITY, 0.0), (f64::NEG_INFINITY, 0.0), (-1.0, f64::NAN)] {
            let (mut x, mut outside) = ([0.3], 0);
            let report = run(method, &mut x, |x, gradient| {
                if x[0] > 0.0 {
                    return barrier(x, gradient);
                }
                outside += 1;
                gradient[0] = slope;
                loss
            });
            assert!(outside > 0 && (x[0] - 0.01).abs() < 1e-10, "{method:?}: {report:?}");
        }
    }
}

#[test]
fn a_wrong_gradient_leaves_x_alone() {
    for method in METHODS {
        let mut x = [1.0, 2.0];
        let report = run(method, &mut x, |x, gradient| -quadratic(x, gradient));
        assert_eq!((report.reason, report.iterations, x), (StopReason::LineSearchFailed, 1, [1.0, 2.0]));
    }
}

#[test]
fn a_failed_search_is_retried_once_along_the_gradient() {
    for method in METHODS {
        let (mut minimizer, mut x) = under_way(method);
        let (start, mut gradient) = (x.clone(), [0.0; 2]);
        rosenbrock(&x, &mut gradient);
        assert_eq!(minimizer.step(&mut x, infallible(|_, _| f64::NAN)), Ok(None));
        let stop = minimizer.step(&mut x, |trial, _| {
            assert!(((trial[0] - start[0]) * gradient[1] - (trial[1] - start[1]) * gradient[0]).abs() < 1e-12);
            Ok::<_, Infallible>(f64::NAN)
        });
        assert_eq!((stop, &x), (Ok(Some(StopReason::LineSearchFailed)), &start));
    }
}

#[test]
fn a_failed_search_keeps_the_ground_that_it_gained() {
    for method in METHODS {
        let mut x = [0.0];
        let report = run(method, &mut x, |x, gradient| {
            gradient[0] = -1.0;
            if x[0] < 3.0 { -x[0] } else { f64::NAN }
        });
        assert_eq!((report.reason, report.loss), (StopReason::LineSearchFailed, -x[0]));
        assert!((2.99..3.0).contains(&x[0]));
    }
}

#[test]
fn an_error_of_the_objective_passes_through_and_changes_nothing() {
    for method in METHODS {
        let ((mut interrupted, mut x), (mut undisturbed, mut expected)) = (under_way(method), under_way(method));
        assert_eq!(interrupted.step(&mut x, |_, _| Err("device lost")), Err("device lost"));
        assert_eq!(x, expected);
        assert_eq!(interrupted.step(&mut x, infallible(rosenbrock)), Ok(None));
        assert_eq!(undisturbed.step(&mut expected, infallible(rosenbrock)), Ok(None));
        assert_eq!(x, expected);
    }
}

#[test]
fn a_moved_point_or_a_changed_objective_is_evaluated_again() {
    let converged = Ok(Some(StopReason::GradientTolerance));
    for method in METHODS {
        assert_eq!(under_way(method).0.step(&mut [1.0, 1.0], infallible(rosenbrock)), converged);

        let (mut minimizer, mut x) = under_way(method);
        minimizer.objective_changed();
        assert_eq!(minimizer.step(&mut x, infallible(|_, _| 42.0)), converged);
        assert_eq!(minimizer.loss(), 42.0);
    }
}

#[test]
fn bad_settings_are_named() {
    let message = |method, n, options| Minimizer::new(method, n, options).unwrap_err().to_string();
    let options = Options::default();
    assert_eq!(message(Method::Bfgs, 0, options), "the number of parameters must be at least 1, found 0");
    assert_eq!(message(Method::Lbfgs { memory: 0 }, 2, options), "the memory of L-BFGS must be at least 1, found 0");
    let options = Options { gradient_tolerance: f64::NAN, ..options };
    assert_eq!(message(Method::Bfgs, 2, options), "the gradient tolerance must be 0 or more, found NaN");
    let stop = under_way(Method::Bfgs).0.step(&mut [0.0; 3], infallible(rosenbrock));
    assert_eq!(stop, Ok(Some(StopReason::WrongLength)));
}

/// Works until it is first asked to multiply.
struct Lost;

impl Matrix for Lost {
    fn set_identity(&mut self) -> Result<(), Error> {
        Ok(())
    }

    fn update_and_multiply(&mut self, _: f64, _: [[&[f64]; 2]; 2], _: &mut [f64]) -> Result<(), Error> {
        Err(Error::Matrix("the device is gone".into()))
    }

    fn read(&self, _: &mut [f64]) -> Result<(), Error> {
        Ok(())
    }

    fn write(&mut self, _: &[f64]) -> Result<(), Error> {
        Ok(())
    }
}

#[test]
fn a_failed_matrix_is_reported_and_spoils_neither_the_point_nor_a_restore() {
    let mut minimizer = Minimizer::with_matrix(Method::Bfgs, 2, Options::default(), Some(Box::new(Lost))).unwrap();
    assert_eq!(minimizer.check_matrix(), Ok(()));
    let mut x = rosenbrock_start(2);
    minimizer.step(&mut x, infallible(rosenbrock)).unwrap();
    assert_eq!(minimizer.check_matrix().unwrap_err().to_string(), "the dense inverse Hessian: the device is gone");
    assert_eq!(x, rosenbrock_start(2));
    assert!(Minimizer::new(Method::Bfgs, 2, Options::default()).unwrap().restore(&minimizer.state()).is_err());
}
