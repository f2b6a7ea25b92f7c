//! Fitting a tanh network, whose Jacobian is numerically rank-deficient.

use std::convert::Infallible;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use seamline_quasi_newton::least_squares::{Block, Options, Problem, Structure};

use crate::{Run, minimise};

const WIDTH: usize = 12;
const ROWS: usize = 200;
const BLOCKS: usize = 4;
/// Each neuron of the two hidden layers has its weights and then its bias. The output weights come last.
const LAYERS: [usize; 3] = [2 * WIDTH, (WIDTH + 1) * WIDTH, WIDTH];

struct Fit(Structure);

fn input(row: usize) -> f64 {
    2.0 * row as f64 / (ROWS * BLOCKS - 1) as f64 - 1.0
}

fn target(t: f64) -> f64 {
    (4.0 * t).sin() * (-t * t).exp() + 0.3 * t
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn split(x: &[f64]) -> [&[f64]; 3] {
    [&x[..LAYERS[0]], &x[LAYERS[0]..][..LAYERS[1]], &x[LAYERS[0] + LAYERS[1]..]]
}

/// The activations of both layers, the first followed by a 1 for the biases of the second.
fn hidden(x: &[f64], t: f64) -> ([f64; WIDTH + 1], [f64; WIDTH]) {
    let [first, second, _] = split(x);
    let a: [f64; WIDTH + 1] =
        std::array::from_fn(|i| if i < WIDTH { dot(&first[2 * i..], &[t, 1.0]).tanh() } else { 1.0 });
    (a, std::array::from_fn(|i| dot(&second[(WIDTH + 1) * i..], &a).tanh()))
}

fn gradient(x: &[f64], t: f64) -> impl Iterator<Item = f64> {
    let ([_, second, output], (a, b)) = (split(x), hidden(x, t));
    let by_second: [f64; WIDTH] = std::array::from_fn(|i| output[i] * (1.0 - b[i] * b[i]));
    let by_first: [f64; WIDTH] = std::array::from_fn(|j| {
        (1.0 - a[j] * a[j]) * (0..WIDTH).map(|i| by_second[i] * second[(WIDTH + 1) * i + j]).sum::<f64>()
    });
    let first = by_first.into_iter().flat_map(move |slope| [slope * t, slope]);
    first.chain(by_second.into_iter().flat_map(move |slope| a.map(|a| slope * a))).chain(b)
}

impl Problem for Fit {
    type Error = Infallible;

    fn structure(&self) -> &Structure {
        &self.0
    }

    fn residuals(&mut self, x: &[f64], out: &mut [f64]) -> Result<(), Infallible> {
        for (row, residual) in out.iter_mut().enumerate() {
            *residual = dot(split(x)[2], &hidden(x, input(row)).1) - target(input(row));
        }
        Ok(())
    }

    fn jacobian(&mut self, x: &[f64], blocks: &mut [&mut [f64]]) -> Result<(), Infallible> {
        for row in 0..ROWS * BLOCKS {
            let entries = blocks[row / ROWS][row % ROWS..].iter_mut().step_by(ROWS);
            entries.zip(gradient(x, input(row))).for_each(|(entry, slope)| *entry = slope);
        }
        Ok(())
    }
}

/// Trains until the root-mean-square error is below `error`.
fn fit(seed: u64, options: Options, error: f64, limit: usize) -> (Vec<f64>, Run) {
    let parameters = LAYERS.iter().sum();
    let blocks = vec![Block { rows: ROWS, groups: vec![0] }; BLOCKS];
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut x: Vec<_> =
        (0..parameters).map(|i| rng.random_range(-1.0..1.0) * if i < LAYERS[0] { 2.0 } else { 0.5 }).collect();
    let goal = error * error * (ROWS * BLOCKS) as f64;
    let run = minimise(&mut Fit(Structure { groups: vec![parameters], blocks }), &mut x, options, goal, limit);
    (x, run)
}

fn error(run: &Run) -> f64 {
    (run.solver.loss() / (ROWS * BLOCKS) as f64).sqrt()
}

#[test]
fn fits_to_seven_digits_and_sooner_with_acceleration_and_corrections() {
    let [plain, accelerated, corrected] = [(false, 0), (true, 0), (true, 8)].map(|(geodesic, corrections)| {
        let (_, run) = fit(0, Options { geodesic, corrections, ..Options::default() }, 1e-7, 3000);
        assert!(error(&run) < 1e-7);
        run.steps
    });
    println!("steps: {plain} plain, {accelerated} with acceleration, {corrected} with corrections too");
    assert!(3 * accelerated < plain && corrected < accelerated);
}

#[test]
fn a_failed_factorisation_raises_the_damping() {
    let (_, run) = fit(0, Options { damping: 1e-30, ..Options::default() }, 0.0, 1);
    assert_eq!(run.stop, None);
    assert!(run.solver.damping() > 1e-18);
}

#[test]
fn bits_at_rounding_level_do_not_depend_on_the_number_of_threads() {
    let [one, two] = [1, 2].map(|threads| crate::on_threads(threads, || fit(1, Options::default(), 0.0, 200)));
    assert!(error(&one.1) < 1e-8);
    assert_eq!(one.0, two.0);
    assert_eq!(one.1.solver.operations(), two.1.solver.operations());
}
