//! Endless sequences of points in the unit cube.

use rand::{Rng, RngExt};

/// How points are spread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sequence {
    /// Independent and uniform.
    Uniform,
    /// Without clumps or holes, and shifted at random so that two draws differ. On a curve, the
    /// points are evenly spaced by arc length.
    LowDiscrepancy,
}

/// The positive roots of `x^(d + 1) = x + 1` for d = 1, 2 and 3, which generalise the golden ratio.
const RATIOS: [f64; 3] = [1.618_033_988_749_895, 1.324_717_957_244_746, 1.220_744_084_605_759_6];

impl Sequence {
    /// Points of which the first `dimension` (1 to 3) coordinates fill the unit cube.
    ///
    /// The low-discrepancy ones are a Kronecker sequence: each is the last plus a fixed step,
    /// modulo one. Any run of it is even, so it stays so when points outside a region are dropped.
    pub(crate) fn points(self, dimension: usize, rng: &mut impl Rng) -> impl Iterator<Item = [f64; 3]> {
        let steps = [1, 2, 3].map(|power| RATIOS[dimension - 1].powi(-power));
        let mut point: [f64; 3] = rng.random();
        std::iter::repeat_with(move || {
            point = match self {
                Self::Uniform => rng.random(),
                Self::LowDiscrepancy => std::array::from_fn(|axis| wrap(point[axis] + steps[axis])),
            };
            point
        })
    }

    /// `count` numbers in the unit interval.
    pub(crate) fn fractions(self, count: usize, rng: &mut impl Rng) -> Vec<f64> {
        let shift: f64 = rng.random();
        let fraction = |i| match self {
            Self::Uniform => rng.random(),
            Self::LowDiscrepancy => (i as f64 + shift) / count as f64,
        };
        (0..count).map(fraction).collect()
    }
}

fn wrap(value: f64) -> f64 {
    if value < 1.0 { value } else { value - 1.0 }
}
