//! Stopping between two steps, and continuing with another solver.

use seamline_quasi_newton::least_squares::{LevenbergMarquardt, Options, Scaling};

use crate::{Formula, dense};

#[test]
fn a_restore_before_every_step_changes_no_bit() {
    for scaling in [Scaling::Identity, Scaling::Marquardt { floor: 1e-6 }] {
        let (mut x, mut expected) = ([-1.2, 1.0], [-1.2, 1.0]);
        let mut problem = Formula::new(&x, |x| vec![100.0 * (x[1] - x[0] * x[0]), 1.0 - x[0], 0.1 * x[1]]);
        let new = || LevenbergMarquardt::new(&dense(2, 3), Options { scaling, ..Options::default() }).unwrap();
        let (mut resumed, mut undisturbed) = (new(), new());
        for _ in 0..40 {
            let state = resumed.state().into_owned();
            resumed = new();
            resumed.restore(&state).unwrap();
            resumed.solve_normal(&[0.3, 0.4], &mut problem, &mut []).unwrap().unwrap();
            assert_eq!(resumed.step(&mut x, &mut problem), undisturbed.step(&mut expected, &mut problem));
            assert_eq!((x.map(f64::to_bits), resumed.state()), (expected.map(f64::to_bits), undisturbed.state()));
        }
        assert!(x[0] > 0.9);
    }
}

#[test]
fn a_damping_that_no_search_could_raise_is_refused() {
    let mut solver = LevenbergMarquardt::new(&dense(1, 1), Options::default()).unwrap();
    for bad in [0.0, f64::NAN] {
        let mut state = solver.state().into_owned();
        state.scalars.insert("damping".into(), bad.to_bits());
        let expected = format!("`damping` in the saved state must be from 1e-30 to 1e20, found {bad}");
        assert_eq!(solver.restore(&state).unwrap_err().to_string(), expected);
    }
}
