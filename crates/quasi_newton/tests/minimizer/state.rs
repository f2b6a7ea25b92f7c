//! Stopping between two steps, and continuing with another optimizer.

use seamline_quasi_newton::{Adam, Method, Minimizer, Options, Scalar, State};

use crate::METHODS;
use crate::problems::{Objective, infallible, rosenbrock, rosenbrock_start};

/// Through JSON if the feature is on.
fn stored<T: Scalar>(state: State<T>) -> State<'static, T> {
    #[cfg(feature = "serde")]
    let state: State<T> = serde_json::from_str(&serde_json::to_string(&state).unwrap()).unwrap();
    state.into_owned()
}

fn new(method: Method, n: usize) -> Minimizer {
    Minimizer::new(method, n, Options::default()).unwrap()
}

/// The run passes through a start that is not finite, a failed search and a change of objective.
#[test]
fn a_restore_before_every_step_changes_no_bit() {
    for method in METHODS {
        let (mut x, mut expected) = (rosenbrock_start(11), rosenbrock_start(11));
        let (mut resumed, mut undisturbed) = (new(method, 11), new(method, 11));
        for step in 0..60 {
            if step == 40 {
                resumed.objective_changed();
                undisturbed.objective_changed();
            }
            let state = stored(resumed.state());
            resumed = new(method, 11);
            resumed.restore(&state).unwrap();
            assert_eq!(resumed.loss().to_bits(), undisturbed.loss().to_bits());

            let broken: Objective = |_, gradient| {
                gradient.fill(f64::NAN);
                f64::INFINITY
            };
            let objective = infallible(if step % 25 == 0 { broken } else { rosenbrock });
            assert_eq!(resumed.step(&mut x, objective), undisturbed.step(&mut expected, objective));
            assert!(x.iter().zip(&expected).all(|(x, y)| x.to_bits() == y.to_bits()), "{method:?}, step {step}");
            assert_eq!(resumed.state().scalars, undisturbed.state().scalars);
        }
        assert_eq!(resumed.iterations(), 59);
    }
}

#[test]
fn a_restore_of_adam_before_every_step_changes_no_bit() {
    let (mut x, mut expected) = ([3.0_f32, -2.0], [3.0_f32, -2.0]);
    let (mut resumed, mut undisturbed) = (Adam::new(2, 0.1), Adam::new(2, 0.1));
    for _ in 0..50 {
        let state = stored(resumed.state());
        resumed = Adam::new(2, 7.0);
        resumed.restore(&state).unwrap();
        let gradient = expected.map(f32::sinh);
        resumed.step(&mut x, &gradient).unwrap();
        undisturbed.step(&mut expected, &gradient).unwrap();
        assert_eq!(x.map(f32::to_bits), expected.map(f32::to_bits));
    }
}

#[test]
fn a_state_that_does_not_fit_is_refused_and_changes_nothing() {
    let method = Method::Lbfgs { memory: 3 };
    let mut minimizer = new(method, 2);
    minimizer.step(&mut rosenbrock_start(2), infallible(rosenbrock)).unwrap();
    let before = minimizer.state().into_owned();
    let mut message = |from: Minimizer, damage: fn(&mut State)| {
        let mut state = from.state();
        damage(&mut state);
        let message = minimizer.restore(&state).unwrap_err().to_string();
        assert_eq!(minimizer.state(), before);
        message
    };
    assert_eq!(message(new(Method::Bfgs, 2), |_| ()), "the optimizer in the saved state must be lbfgs, found bfgs");
    assert_eq!(message(new(method, 5), |_| ()), "the length of `direction` in the saved state must be 2, found 5");
    assert!(message(new(Method::Lbfgs { memory: 4 }, 2), |_| ()).starts_with("the length of"));
    assert!(message(new(method, 2), |state| state.arrays.clear()).starts_with("the arrays in"));
    assert!(message(new(method, 2), |state| state.scalars.clear()).ends_with("found []"));
    let overflow = |state: &mut State| _ = state.scalars.insert("updates".into(), u64::MAX);
    assert!(message(new(method, 2), overflow).starts_with("`updates` in the saved state must be below 2^63"));
}

#[cfg(feature = "serde")]
#[test]
fn one_precision_is_not_read_as_the_other() {
    let text = serde_json::to_string(&Adam::<f32>::new(2, 0.1).state()).unwrap();
    let message = serde_json::from_str::<State<f64>>(&text).unwrap_err().to_string();
    assert!(message.starts_with("expected arrays of f64, found f32"), "{message}");
}
