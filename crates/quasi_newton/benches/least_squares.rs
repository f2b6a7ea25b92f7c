//! Prints the rates of the parts of a Levenberg-Marquardt step, beside that of one large matrix product by faer.

use std::convert::Infallible;
use std::time::Instant;

use faer::{Accum, Mat, Par};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use seamline_quasi_newton::least_squares::{Algebra, Block, Cholesky, Problem, Space, Structure};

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
        let (rows, x) = (problem.0.residuals(), vec![0.0; problem.0.parameters()]);
        let system: &mut dyn Algebra<Noise> = &mut Cholesky::new(&problem.0).expect("the matrices fit");
        let Ok(()) = system.evaluate(&x, &mut problem);
        let gram = rate(|operations| system.assemble(operations));
        let cholesky = rate(|operations| assert_eq!(system.factorise(1.0, operations), Ok(true)));
        let unknowns = if system.space() == Space::Parameters { x.len() } else { rows };
        let solve = rate(|operations| system.divide(&mut vec![1.0; unknowns], operations));
        let groups = side * side;
        println!("{groups:2} x {size:4}, {rows:5} rows | Gram {gram} | Cholesky {cholesky} | solve {solve}");
    }
}
