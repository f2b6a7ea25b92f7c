//! A dense iteration's use of memory bandwidth, beside a bare read-modify-write stream over as many bytes.
//!
//! Whole SSBroyden iterations are timed, on an objective that costs almost nothing. Each byte of the triangle counts
//! twice, read and written. The two sides alternate, and each reports its best time, as STREAM does.
//! `RAYON_NUM_THREADS` sets the threads of both sides.

use std::convert::Infallible;
use std::hint::black_box;
use std::time::Instant;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use seamline_quasi_newton::{Method, Minimizer, Options};

const ROUNDS: usize = 100;

/// A quadratic that is too badly conditioned to be solved within the rounds.
fn objective(x: &[f64], gradient: &mut [f64]) -> Result<f64, Infallible> {
    let mut loss = 0.0;
    for (i, (x, slope)) in x.iter().zip(gradient).enumerate() {
        *slope = (i + 1) as f64 * x;
        loss += 0.5 * x * *slope;
    }
    Ok(loss)
}

fn stream(values: &mut [f64]) {
    let factor = black_box(1.000_000_1);
    values.par_chunks_mut(1 << 17).for_each(|chunk| {
        dispatch!(Level::new(), _ => for value in chunk {
            *value *= factor;
        });
    });
}

fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

fn main() {
    println!("{} threads, best of {ROUNDS}", rayon::current_num_threads());
    println!("{:>6} {:>8} {:>12} {:>12} {:>12} {:>6}", "n", "MB", "ms a step", "update GB/s", "stream GB/s", "ratio");
    for n in [3_392, 7_632, 8_000] {
        let mut minimizer = Minimizer::new(Method::SsBroyden, n, Options::default()).unwrap();
        let mut x = vec![1.0; n];
        let mut values = vec![1.0; n * (n + 1) / 2];
        let (mut update_time, mut stream_time) = (f64::INFINITY, f64::INFINITY);
        for _ in 0..ROUNDS {
            update_time = update_time.min(seconds(|| assert_eq!(minimizer.step(&mut x, objective), Ok(None))));
            stream_time = stream_time.min(seconds(|| stream(black_box(&mut values))));
        }

        let bytes = size_of_val(&values[..]) as f64;
        let rate = |time: f64| 2.0 * bytes / time / 1e9;
        println!(
            "{n:>6} {:>8.0} {:>12.2} {:>12.1} {:>12.1} {:>6.2}",
            bytes / 1e6,
            update_time * 1e3,
            rate(update_time),
            rate(stream_time),
            stream_time / update_time
        );
    }
}
