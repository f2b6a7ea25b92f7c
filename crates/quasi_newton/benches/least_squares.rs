//! Prints the rates of the parts of a Levenberg-Marquardt step, beside that of one large matrix product by faer.

// A step has no public seam between forming JᵀJ and factorising it, so its parts are compiled in here.
#![allow(dead_code, unreachable_pub)]

#[path = "../src/least_squares/jacobian.rs"]
mod jacobian;
#[path = "../src/least_squares/problem.rs"]
mod problem;
#[path = "../src/least_squares/system.rs"]
mod system;
#[path = "../src/least_squares/tiled.rs"]
mod tiled;
#[path = "../src/least_squares/tiling.rs"]
mod tiling;

use std::convert::Infallible;
use std::time::Instant;

use faer::{Accum, Mat, Par};
use jacobian::Jacobian;
use problem::{Block, Problem, Structure};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

struct Noise(Structure, ChaCha8Rng);

impl Problem for Noise {
    type Error = Infallible;

    fn structure(&self) -> &Structure {
        &self.0
    }

    fn residuals(&mut self, _: &[f64], out: &mut [f64]) -> Result<(), Infallible> {
        out.fill_with(|| self.1.random_range(-1.0..1.0));
        Ok(())
    }

    fn jacobian(&mut self, x: &[f64], blocks: &mut [&mut [f64]]) -> Result<(), Infallible> {
        blocks.iter_mut().try_for_each(|block| self.residuals(x, block))
    }
}

/// A square grid of groups, with `ratio` residuals a parameter inside each and 128 on each interface.
fn grid(side: usize, size: usize, ratio: f64) -> Structure {
    let mut blocks = Vec::new();
    for group in 0..side * side {
        blocks.extend(vec![Block { rows: 384, groups: vec![group] }; (ratio * size as f64 / 384.0).ceil() as usize]);
        blocks.extend((group % side > 0).then(|| Block { rows: 128, groups: vec![group - 1, group] }));
        blocks.extend((group >= side).then(|| Block { rows: 128, groups: vec![group - side, group] }));
    }
    Structure { groups: vec![size; side * side], blocks }
}

/// The fastest of several runs of `work`, which adds its operations to its argument.
fn rate<T>(mut work: impl FnMut(&mut u64) -> T) -> String {
    let mut time = || {
        let (start, mut operations) = (Instant::now(), 0);
        work(&mut operations);
        (start.elapsed(), operations)
    };
    let (elapsed, operations) = (0..7).map(|_| time()).min().expect("there are several runs");
    let seconds = elapsed.as_secs_f64();
    format!("{:7.2} ms {:4.0} GFLOP/s", 1e3 * seconds, 1e-9 * operations as f64 / seconds)
}

fn main() {
    let (factor, mut product) = (Mat::from_fn(1536, 1536, |i, j| (i + j) as f64), Mat::zeros(1536, 1536));
    let reference = rate(|operations| {
        faer::linalg::matmul::matmul(&mut product, Accum::Replace, &factor, &factor, 1.0, Par::Seq);
        *operations += 2 * 1536u64.pow(3);
    });
    println!("faer on one thread: {reference}; the rest on {} threads", rayon::current_num_threads());

    for (side, size, ratio) in
        [(1, 300, 6.0), (1, 1000, 6.0), (1, 2000, 6.0), (2, 1000, 4.0), (4, 300, 6.0), (1, 4000, 0.5)]
    {
        let mut problem = Noise(grid(side, size, ratio), ChaCha8Rng::seed_from_u64(0));
        let (residuals, mut x) = (vec![1.0; problem.0.residuals()], vec![0.0; problem.0.parameters()]);
        let (mut jacobian, mut system) = (Jacobian::new(&problem.0), system::Plan::new(&problem.0).allocate());
        let Ok(()) = jacobian.evaluate(&x, &mut problem);
        let gram = rate(|operations| system.assemble(&jacobian, operations));
        let cholesky = rate(|operations| assert!(system.factorise(1.0, operations)));
        let solve = rate(|operations| system.solve(&jacobian, &residuals, &mut x, operations));
        let (groups, rows) = (side * side, residuals.len());
        println!("{groups:2} x {size:4}, {rows:5} rows | Gram {gram} | Cholesky {cholesky} | solve {solve}");
    }
}
