use nalgebra::DVector;
use proptest::test_runner::{Config, RngSeed};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use seamline_surgery::{Method, Surgeon};

pub(crate) type Vector = DVector<f64>;

pub(crate) fn config() -> Config {
    Config { rng_seed: RngSeed::Fixed(12), failure_persistence: None, ..Config::default() }
}

/// Rows in random directions, with norms spread over four decades.
pub(crate) fn random_rows(count: usize, len: usize, seed: u64) -> Vec<Vector> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut row = || {
        let scale = 10_f64.powf(rng.random_range(-2.0..2.0));
        Vector::from_fn(len, |_, _| scale * rng.random_range(-1.0..1.0))
    };
    (0..count).map(|_| row()).collect()
}

/// Two unit vectors at `angle` to each other, in a random plane.
pub(crate) fn unit_pair(len: usize, angle: f64, seed: u64) -> [Vector; 2] {
    let rows = random_rows(2, len, seed);
    let first = rows[0].normalize();
    let across = (&rows[1] - &first * first.dot(&rows[1])).normalize();
    let second = &first * angle.cos() + across * angle.sin();
    [first, second]
}

pub(crate) fn combine_with(surgeon: &mut Surgeon, rows: &[Vector]) -> Vector {
    let slices: Vec<&[f64]> = rows.iter().map(Vector::as_slice).collect();
    let mut update = Vector::repeat(rows[0].len(), f64::NAN);
    surgeon.combine(&slices, update.as_mut_slice()).unwrap();
    update
}

pub(crate) fn combine(method: Method, rows: &[Vector]) -> Vector {
    combine_with(&mut Surgeon::with_fixed_order(method), rows)
}

#[track_caller]
pub(crate) fn assert_close(found: &Vector, expected: &Vector, tolerance: f64) {
    let (error, size) = ((found - expected).amax(), expected.amax());
    let finite = found.iter().all(|entry| entry.is_finite());
    assert!(finite && error <= tolerance * size, "off by {error:e} in a vector of size {size:e}");
}
