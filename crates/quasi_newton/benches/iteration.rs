//! The time of an iteration without its objective, beside that of a bare stream over the bytes that it must touch.
//!
//! The arguments are `PARAMETERS MEMORY SKIPPED TIMED`: BFGS if the memory is 0 and L-BFGS otherwise, timed for `TIMED`
//! iterations after the first `SKIPPED`. `RAYON_NUM_THREADS` sets the threads.

use std::convert::Infallible;
use std::hint::black_box;
use std::time::{Duration, Instant};

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use seamline_quasi_newton::{Method, Minimizer, Options};

/// Each measurement is repeated for this long.
const PATIENCE: Duration = Duration::from_millis(300);
/// The entries that a thread streams at a time.
const CHUNK: usize = 1 << 17;

/// Rosenbrock's function in a chain, which takes several iterations for each parameter.
fn rosenbrock(x: &[f64], gradient: &mut [f64]) -> f64 {
    let mut loss = 0.0;
    for i in 1..x.len() {
        let (valley, offset) = (x[i] - x[i - 1] * x[i - 1], 1.0 - x[i - 1]);
        gradient[i - 1] -= 400.0 * x[i - 1] * valley + 2.0 * offset;
        gradient[i] = 200.0 * valley;
        loss += 100.0 * valley * valley + offset * offset;
    }
    loss
}

/// The mean seconds of a timed iteration in one run.
fn run(method: Method, n: usize, skipped: usize, timed: usize) -> f64 {
    let mut minimizer = Minimizer::new(method, n, Options::default()).unwrap();
    let mut x = Vec::from_iter([-1.2, 1.0].into_iter().cycle().take(n));
    let mut iterate = |count| {
        let (start, mut in_objective) = (Instant::now(), 0.0);
        for _ in 0..count {
            let stop = minimizer.step(&mut x, |x, gradient| {
                let mut loss = 0.0;
                in_objective += seconds(|| loss = rosenbrock(x, gradient));
                Ok::<_, Infallible>(loss)
            });
            assert_eq!(stop, Ok(None));
        }
        start.elapsed().as_secs_f64() - in_objective
    };
    iterate(skipped);
    iterate(timed) / timed as f64
}

/// The seconds of `pass` over `len` entries, on one thread or on all, whichever is faster.
fn stream(len: usize, pass: fn(&mut [f64])) -> f64 {
    let mut values = vec![1.0; len];
    // Enough passes at a time that reading the clock does not count.
    let passes = CHUNK.div_ceil(len);
    let serial = typical(|| seconds(|| (0..passes).for_each(|_| pass(black_box(&mut values)))));
    let parallel = typical(|| seconds(|| values.par_chunks_mut(CHUNK).for_each(pass)));
    parallel.min(serial / passes as f64)
}

fn rewrite(values: &mut [f64]) {
    let factor = black_box(1.0);
    dispatch!(Level::new(), _ => values.iter_mut().for_each(|value| *value *= factor));
}

fn read(values: &mut [f64]) {
    black_box(dispatch!(Level::new(), _ => values.iter().fold(0, |all, value| all ^ value.to_bits())));
}

fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

/// The median of repeated measurements.
fn typical(mut measure: impl FnMut() -> f64) -> f64 {
    let (start, mut times) = (Instant::now(), Vec::new());
    while start.elapsed() < PATIENCE {
        times.push(measure());
    }
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn main() {
    let numbers = Vec::from_iter(std::env::args().filter_map(|argument| argument.parse().ok()));
    let [n, memory, skipped, timed] = numbers.try_into().unwrap_or([8_000, 0, 2, 20]);
    // BFGS must rewrite one triangle. L-BFGS must read its history twice: for the coefficients, and to combine it.
    let (method, bound) = match memory {
        0 => (Method::Bfgs, stream(n * (n + 1) / 2, rewrite)),
        _ => (Method::Lbfgs { memory }, 2.0 * stream(2 * memory * n, read)),
    };
    let seconds = typical(|| run(method, n, skipped, timed));
    println!(r#"{{"seconds": {seconds:e}, "bound": {bound:e}}}"#);
}
