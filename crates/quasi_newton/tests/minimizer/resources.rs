//! Memory and threads.

use rayon::ThreadPoolBuilder;
use seamline_quasi_newton::{Error, Method, Minimizer, Options, minimize};

use crate::METHODS;
use crate::problems::{infallible, rosenbrock, rosenbrock_start};

/// Large enough for the matrix, or a history of 110 pairs, to be split among threads.
const LARGE: usize = 1_301;

fn on_threads<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
    ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

#[test]
fn the_number_of_threads_does_not_change_a_bit() {
    for method in [Method::SsBroyden, Method::Lbfgs { memory: 110 }] {
        let run = || {
            let (mut x, options) = (rosenbrock_start(LARGE), Options { max_iterations: 20, ..Options::default() });
            assert_eq!(minimize(method, &mut x, options, rosenbrock).unwrap().iterations, 20);
            x.into_iter().map(f64::to_bits).collect::<Vec<_>>()
        };
        let expected = on_threads(1, run);
        for threads in [2, 3, 7] {
            assert!(on_threads(threads, run) == expected, "{method:?} on {threads} threads");
        }
    }
}

/// The counter sees one thread, so that thread is given all the work.
#[test]
fn a_step_does_not_allocate() {
    for method in METHODS {
        for n in [10, LARGE] {
            let (mut minimizer, mut x) = (Minimizer::new(method, n, Options::default()).unwrap(), rosenbrock_start(n));
            let steps = || (0..15).for_each(|_| assert_eq!(minimizer.step(&mut x, infallible(rosenbrock)), Ok(None)));
            assert_eq!(on_threads(1, || allocation_counter::measure(steps).count_total), 0, "{method:?}, n = {n}");
        }
    }
}

#[test]
fn a_matrix_over_the_limit_is_refused_with_both_sizes_and_a_way_out() {
    let options = Options { memory_limit: Some(100_000_000), ..Options::default() };
    assert_eq!(
        Minimizer::new(Method::SsBroyden, 8_000, options).unwrap_err().to_string(),
        "the dense inverse Hessian needs 256.3 MB of memory, but 100.0 MB is available; use L-BFGS, or fewer parameters"
    );
    assert!(Minimizer::new(Method::Lbfgs { memory: 10 }, 8_000, options).is_ok());
}

#[test]
fn what_no_machine_holds_is_refused_before_it_is_allocated() {
    let (dense, long) = (Method::SsBroyden, Method::Lbfgs { memory: usize::MAX });
    for (method, n) in [(dense, 50_000_000), (dense, usize::MAX), (long, 1), (long, usize::MAX)] {
        let attempt = || assert!(matches!(Minimizer::new(method, n, Options::default()), Err(Error::Memory { .. })));
        assert!(allocation_counter::measure(attempt).bytes_total < 1_000_000);
    }
}
