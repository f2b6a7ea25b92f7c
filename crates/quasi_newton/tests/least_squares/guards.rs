//! Stop reasons, failing problems and refused input.

use seamline_quasi_newton::Error;
use seamline_quasi_newton::least_squares::{
    Block, LevenbergMarquardt, Options, Problem, Scaling, StopReason, Structure,
};

use crate::{Formula, dense, minimise};

fn stop(start: f64, residuals: fn(&[f64]) -> Vec<f64>) -> Option<StopReason> {
    minimise(&mut Formula::new(&[start], residuals), &mut [start], Options::default(), 0.0, 200).stop
}

#[test]
fn every_stop_has_its_reason() {
    assert_eq!(stop(1.0, |x| vec![x[0] - 3.0]), Some(StopReason::ZeroLoss));
    assert_eq!(stop(5.0, |x| vec![x[0] - 3.0, x[0]]), Some(StopReason::NoDecrease));
    assert_eq!(stop(1.0, |_| vec![1.0]), Some(StopReason::NoDecrease));
    assert_eq!(stop(-1.0, |x| vec![x[0].ln()]), Some(StopReason::NonFinite));
    // Here the loss is finite and the Jacobian is not.
    assert_eq!(stop(0.0, |x| vec![x[0].sqrt() - 1.0]), Some(StopReason::NonFinite));
}

#[test]
fn a_non_finite_trial_is_rejected() {
    // The undamped step lands at -1.5, and from the second start so far off that the probe is outside the domain too.
    for start in [4.0, 1e6] {
        for geodesic in [false, true] {
            let (mut x, options) = ([start], Options { damping: 1e-9, geodesic, ..Options::default() });
            minimise(&mut Formula::new(&x, |x| vec![x[0].ln()]), &mut x, options, 1e-24, 200);
            assert!((x[0] - 1.0).abs() < 1e-11);
        }
    }
}

#[test]
fn a_caller_may_move_x_between_steps() {
    let mut problem = Formula::new(&[0.0; 2], |x| vec![x[0] - 3.0, x[1] - 4.0]);
    let mut solver = LevenbergMarquardt::new(problem.structure(), Options::default()).unwrap();
    assert_eq!(solver.step(&mut [0.0; 2], &mut problem), Ok(None));
    assert_eq!(solver.step(&mut [3.0, 4.0], &mut problem), Ok(Some(StopReason::ZeroLoss)));
    assert_eq!((solver.loss(), solver.residuals()), (0.0, &[0.0; 2][..]));
}

/// The residual x - 1, until its evaluations run out.
struct Failing(Structure, usize);

impl Problem for Failing {
    type Error = ();

    fn structure(&self) -> &Structure {
        &self.0
    }

    fn residuals(&mut self, x: &[f64], out: &mut [f64]) -> Result<(), ()> {
        out[0] = x[0] - 1.0;
        self.1 = self.1.checked_sub(1).ok_or(())?;
        Ok(())
    }

    fn jacobian(&mut self, _: &[f64], blocks: &mut [&mut [f64]]) -> Result<(), ()> {
        blocks[0][0] = 1.0;
        Ok(())
    }
}

#[test]
fn an_error_leaves_x_alone_and_the_solver_usable() {
    for evaluations in 0..3 {
        let mut solver = LevenbergMarquardt::new(&dense(1, 1), Options::default()).unwrap();
        let mut x = [5.0];
        assert_eq!(solver.step(&mut x, &mut Failing(dense(1, 1), evaluations)), Err(()));
        assert_eq!(x, [5.0]);
        assert_eq!(solver.step(&mut x, &mut Failing(dense(1, 1), 3)), Ok(None));
        // A later step starts from the residuals that it has: it evaluates only the probe and the trial.
        assert_eq!(solver.step(&mut x, &mut Failing(dense(1, 1), 2)), Ok(None));
    }
}

#[test]
fn wrong_shapes_are_reported() {
    let mut solver = LevenbergMarquardt::new(&dense(1, 1), Options::default()).unwrap();
    assert_eq!(solver.step(&mut [0.0; 2], &mut Failing(dense(1, 1), 0)), Ok(Some(StopReason::WrongShape)));
    assert_eq!(solver.step(&mut [0.0], &mut Failing(dense(1, 2), 0)), Ok(Some(StopReason::WrongShape)));
}

#[test]
fn a_solve_that_cannot_be_done_says_why_and_leaves_the_right_sides() {
    let mut solver = LevenbergMarquardt::new(&dense(1, 1), Options::default()).unwrap();
    let mut message = |x: &[f64], residuals, side: Vec<f64>| {
        let mut sides = [side.clone()];
        let Ok(outcome) = solver.solve_normal(x, &mut Formula::new(x, residuals), &mut sides);
        assert_eq!(sides, [side]);
        outcome.unwrap_err().to_string()
    };
    assert_eq!(message(&[1.0; 2], |x| vec![x[0]], vec![1.0]), "expected 1 parameters, found 2");
    assert_eq!(message(&[1.0], |x| vec![x[0]], vec![]), "expected 1 entries in a right side, found 0");
    assert_eq!(message(&[1.0], |x| vec![x[0]; 2], vec![1.0]), Error::Structure.to_string());
    assert_eq!(message(&[1.0], |_| vec![1.0], vec![1.0]), "the trace of JᵀJ must be positive and finite, found 0");
    assert!(message(&[0.0], |x| vec![x[0].sqrt()], vec![1.0]).ends_with("found NaN"));
}

fn refusal(structure: &Structure, options: Options) -> String {
    LevenbergMarquardt::new(structure, options).err().expect("it is refused").to_string()
}

#[test]
fn bad_options_and_structures_are_refused() {
    let default = Options::default();
    for bad in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert!(refusal(&dense(1, 1), Options { damping: bad, ..default }).starts_with("damping must be"));
        assert!(
            refusal(&dense(1, 1), Options { scaling: Scaling::Marquardt { floor: bad }, ..default }).contains("floor")
        );
    }
    for groups in [vec![0, 2], vec![1, 1]] {
        let expected = format!("block 0 must name distinct groups below 2, found {groups:?}");
        let structure = Structure { groups: vec![1, 1], blocks: vec![Block { rows: 1, groups }] };
        assert_eq!(refusal(&structure, default), expected);
    }
    let many = Structure { groups: vec![1; Structure::MAX_GROUPS + 1], blocks: Vec::new() };
    assert!(refusal(&many, default).contains(&format!("at most {}", Structure::MAX_GROUPS)));
}

#[test]
fn what_would_not_fit_is_refused() {
    for size in [10_000_000, usize::MAX] {
        assert!(refusal(&dense(size, size), Options::default()).starts_with("the Jacobian needs"));
    }
    // No residual depends on the large group, so only the normal equations are large.
    let structure = Structure { groups: vec![1, 2_000_000], ..dense(1, 3_000_000) };
    assert!(refusal(&structure, Options::default()).starts_with("the Jacobian with its normal equations needs"));
}
