//! The time of an iteration of argmin without its objective. BFGS runs on ndarray, since it does not compile for
//! nalgebra's vectors and panics on faer's. L-BFGS runs on ndarray and on nalgebra, and the faster counts.
//!
//! The arguments, the objective and the repeats are those of `crates/quasi_newton/benches/iteration.rs`.

use std::cell::Cell;
use std::time::{Duration, Instant};

use argmin::core::{CostFunction, Error, Gradient, IterState, Problem, Solver, State};
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::{BFGS, LBFGS};
use nalgebra::DVector;
use ndarray::{Array1, Array2};

thread_local! {
    static IN_OBJECTIVE: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

/// Rosenbrock's function in a chain, over vectors that these two functions read and make.
struct Rosenbrock<V>(fn(&V) -> &[f64], fn(Vec<f64>) -> V);

fn off_the_clock<T>(work: impl FnOnce() -> T) -> Result<T, Error> {
    let start = Instant::now();
    let value = work();
    IN_OBJECTIVE.set(IN_OBJECTIVE.get() + start.elapsed());
    Ok(value)
}

impl<V> CostFunction for Rosenbrock<V> {
    type Param = V;
    type Output = f64;

    fn cost(&self, x: &V) -> Result<f64, Error> {
        let link = |x: &[f64]| 100.0 * (x[1] - x[0] * x[0]).powi(2) + (1.0 - x[0]).powi(2);
        off_the_clock(|| self.0(x).windows(2).map(link).sum())
    }
}

impl<V> Gradient for Rosenbrock<V> {
    type Param = V;
    type Gradient = V;

    fn gradient(&self, x: &V) -> Result<V, Error> {
        off_the_clock(|| {
            let mut gradient = vec![0.0; self.0(x).len()];
            for (i, x) in self.0(x).windows(2).enumerate() {
                gradient[i + 1] = 200.0 * (x[1] - x[0] * x[0]);
                gradient[i] -= 2.0 * (x[0] * gradient[i + 1] + 1.0 - x[0]);
            }
            self.1(gradient)
        })
    }
}

/// The mean seconds of a timed iteration in one run. It steps the solver itself, which spares it the executor's copies.
fn run<O, I: State>(objective: O, mut solver: impl Solver<O, I>, state: I, [skipped, timed]: [usize; 2]) -> f64 {
    let mut problem = Problem::new(objective);
    let (mut state, _) = solver.init(&mut problem, state).unwrap();
    let mut start = Instant::now();
    for iteration in 0..skipped + timed {
        if iteration == skipped {
            IN_OBJECTIVE.take();
            start = Instant::now();
        }
        (state, _) = solver.next_iter(&mut problem, state).unwrap();
        assert!(!state.terminated(), "{}", state.get_termination_status());
        state.increment_iter();
    }
    (start.elapsed() - IN_OBJECTIVE.get()).as_secs_f64() / timed as f64
}

/// The median of repeated measurements.
fn typical(mut measure: impl FnMut() -> f64) -> f64 {
    let (start, mut times) = (Instant::now(), Vec::new());
    while start.elapsed() < Duration::from_millis(300) {
        times.push(measure());
    }
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn main() {
    let numbers = Vec::from_iter(std::env::args().skip(1).filter_map(|argument| argument.parse().ok()));
    let [n, memory, skipped, timed] = numbers.try_into().expect("the arguments are PARAMETERS MEMORY SKIPPED TIMED");
    let start = || Vec::from_iter([-1.2, 1.0].into_iter().cycle().take(n));
    let on_ndarray = || Rosenbrock::<Array1<f64>>(|x| x.as_slice().unwrap(), Array1::from_vec);
    let on_nalgebra = || Rosenbrock(DVector::as_slice, DVector::from_vec);

    // A macro, since a function would have to repeat some twenty bounds on the vectors.
    macro_rules! lbfgs {
        ($objective:expr) => {
            typical(|| {
                let state = IterState::new().param($objective.1(start()));
                run($objective, LBFGS::new(MoreThuenteLineSearch::new(), memory), state, [skipped, timed])
            })
        };
    }
    let seconds = match memory {
        0 => typical(|| {
            let state = IterState::new().param(Array1::from_vec(start())).inv_hessian(Array2::<f64>::eye(n));
            run(on_ndarray(), BFGS::new(MoreThuenteLineSearch::new()), state, [skipped, timed])
        }),
        _ => f64::min(lbfgs!(on_ndarray()), lbfgs!(on_nalgebra())),
    };
    println!(r#"{{"seconds": {seconds:e}}}"#);
}
