//! Endless sequences of points in the unit cube.

use rand::seq::SliceRandom;
use rand::{Rng, RngExt};

use crate::grid::stratified;

/// A point of the unit cube, with room for three axes of space and one of time.
pub(crate) type Fractions = [f64; 4];

/// How points are spread. Each is randomised, so that two draws differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sequence {
    /// Independent and uniform.
    Uniform,
    /// A Kronecker sequence, without clumps or holes. On a curve, the points are evenly spaced by arc length.
    LowDiscrepancy,
    /// Sobol's sequence, with a random digital shift.
    Sobol,
    /// One point in each of as many equal slices of every axis as there are points.
    LatinHypercube,
    /// A regular lattice, shifted within its cells.
    Grid,
}

/// The positive roots of `x^(d + 1) = x + 1` for d = 1 to 4, which generalise the golden ratio.
const RATIOS: [f64; 4] =
    [1.618_033_988_749_895, 1.324_717_957_244_746, 1.220_744_084_605_759_6, 1.167_303_978_261_418_7];

/// The most points of a Latin hypercube or a lattice that are held at once. A longer draw is several such sets.
const MOST_A_SET: usize = 1 << 22;

impl Sequence {
    /// Points of which the first `dimension` (1 to 4) coordinates fill the unit cube. The first `expected` are one
    /// Latin hypercube or lattice, in random order.
    pub(crate) fn points<'a>(
        self,
        dimension: usize,
        expected: usize,
        rng: &'a mut impl Rng,
    ) -> Box<dyn Iterator<Item = Fractions> + 'a> {
        let (start, count) = (random(dimension, rng), expected.clamp(1, MOST_A_SET));
        match self {
            Self::Uniform => Box::new(std::iter::repeat_with(move || random(dimension, rng))),
            Self::LowDiscrepancy => Box::new(kronecker(dimension, start)),
            Self::Sobol => Box::new(sobol(rng.random())),
            Self::LatinHypercube => Box::new(std::iter::repeat_with(move || hypercube(count, rng)).flatten()),
            Self::Grid => Box::new(std::iter::repeat_with(move || lattice(dimension, count, rng)).flatten()),
        }
    }

    /// `count` numbers in the unit interval.
    pub(crate) fn fractions(self, count: usize, rng: &mut impl Rng) -> Vec<f64> {
        let shift: f64 = rng.random();
        match self {
            Self::Uniform => (0..count).map(|_| rng.random()).collect(),
            Self::LowDiscrepancy | Self::Grid => (0..count).map(|i| (i as f64 + shift) / count as f64).collect(),
            Self::Sobol | Self::LatinHypercube => self.points(1, count, rng).take(count).map(|[u, ..]| u).collect(),
        }
    }
}

fn random(dimension: usize, rng: &mut impl Rng) -> Fractions {
    let [x, y, z] = rng.random();
    [x, y, z, if dimension > 3 { rng.random() } else { 0.0 }]
}

/// Each point is the last plus a fixed step, modulo one. Any run of them is even, so it stays so when points outside a
/// region are dropped.
fn kronecker(dimension: usize, start: Fractions) -> impl Iterator<Item = Fractions> {
    let steps = [1, 2, 3, 4].map(|power| RATIOS[dimension - 1].powi(-power));
    let next = move |point: &Fractions| Some(std::array::from_fn(|axis| (point[axis] + steps[axis]).fract()));
    std::iter::successors(Some(start), next).skip(1)
}

/// In Gray code order, with the direction numbers of Joe and Kuo (2008).
fn sobol(shift: [u64; 4]) -> impl Iterator<Item = Fractions> {
    let mut directions = [[0u64; 64]; 4];
    directions[0] = std::array::from_fn(|bit| 1 << (63 - bit));
    // Each polynomial's first numbers, and the lags of its inner terms.
    let polynomials: [(&[u64], &[usize]); 3] = [(&[1], &[]), (&[1, 3], &[1]), (&[1, 3, 1], &[2])];
    for (numbers, (first, lags)) in directions[1..].iter_mut().zip(polynomials) {
        for bit in 0..64 {
            numbers[bit] = match bit.checked_sub(first.len()).map(|earlier| numbers[earlier]) {
                None => first[bit] << (63 - bit),
                Some(oldest) => lags.iter().fold(oldest ^ oldest >> first.len(), |sum, lag| sum ^ numbers[bit - lag]),
            };
        }
    }
    (0u64..).scan(shift, move |state, index| {
        let point = state.map(|bits| (bits >> 11) as f64 / (1u64 << 53) as f64);
        state.iter_mut().zip(&directions).for_each(|(bits, numbers)| *bits ^= numbers[index.trailing_ones() as usize]);
        Some(point)
    })
}

fn hypercube(count: usize, rng: &mut impl Rng) -> Vec<Fractions> {
    let columns = [(); 4].map(|()| stratified(count, rng));
    (0..count).map(|i| columns.each_ref().map(|column| column[i])).collect()
}

/// The smallest lattice with equal sides and at least `count` points.
fn lattice(dimension: usize, count: usize, rng: &mut impl Rng) -> Vec<Fractions> {
    let (side, shift) = (((count as f64).powf(1.0 / dimension as f64) - 1e-9).ceil() as usize, random(dimension, rng));
    let along =
        |i: usize, axis: usize| ((i / side.pow(axis.min(dimension) as u32) % side) as f64 + shift[axis]) / side as f64;
    let mut points =
        Vec::from_iter((0..side.pow(dimension as u32)).map(|i| std::array::from_fn(|axis| along(i, axis))));
    points.shuffle(rng);
    points
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;

    use super::*;

    /// The points are those of SciPy's `qmc.Sobol(4, scramble=False)`.
    #[test]
    fn sobol_starts_as_published() {
        let expected =
            [[0, 0, 0, 0], [4, 4, 4, 4], [6, 2, 2, 2], [2, 6, 6, 6], [3, 3, 5, 7], [7, 7, 1, 3], [5, 1, 7, 5]];
        assert_eq!(
            Vec::from_iter(sobol([0; 4]).take(7)),
            expected.map(|row| row.map(|eighths| f64::from(eighths) / 8.0))
        );
    }

    #[test]
    fn stratified_sequences_put_a_point_in_every_slice() {
        for (sequence, slices) in [(Sequence::Sobol, 256), (Sequence::LatinHypercube, 256), (Sequence::Grid, 4)] {
            let points = Vec::from_iter(sequence.points(4, 256, &mut ChaCha8Rng::seed_from_u64(3)).take(256));
            for axis in 0..4 {
                let hit = BTreeSet::from_iter(points.iter().map(|point| (point[axis] * slices as f64) as usize));
                assert_eq!(hit.len(), slices, "{sequence:?}");
            }
            assert_eq!(BTreeSet::from_iter(points.iter().map(|point| point.map(f64::to_bits))).len(), 256);
        }
    }
}
