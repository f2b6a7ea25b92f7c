//! Tensor-product grids, which separable networks evaluate one axis at a time.

use rand::seq::SliceRandom;
use rand::{Rng, RngExt};
use seamline_geometry::Bounds;

use crate::Cloud;

/// Every combination of one coordinate from each axis.
///
/// The constructors take a count for each axis of the bounds, and put a single point on an axis
/// along which the bounds are flat.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    /// The coordinates along each axis.
    pub axes: Vec<Vec<f64>>,
}

impl Grid {
    /// Evenly spaced points that include both ends exactly. A count of one gives the middle.
    pub fn even(bounds: &Bounds, counts: &[usize]) -> Self {
        Self::from_fractions(bounds, counts, |axis, i| match counts[axis] {
            1 => 0.5,
            count => i as f64 / (count - 1) as f64,
        })
    }

    /// The centres of equal cells.
    pub fn centred(bounds: &Bounds, counts: &[usize]) -> Self {
        Self::shifted(bounds, counts, |_| 0.5)
    }

    /// The pool of grids that mSPINN cycles through, each with one point a cell.
    ///
    /// The shifts within the cell are a Latin hypercube: along each axis, the pool has exactly one
    /// point in each of `pool` equal slices of every cell.
    pub fn staggered(bounds: &Bounds, counts: &[usize], pool: usize, rng: &mut impl Rng) -> Vec<Self> {
        let shifts: Vec<_> = (0..bounds.dimension).map(|_| stratified(pool, rng)).collect();
        (0..pool).map(|member| Self::shifted(bounds, counts, |axis| shifts[axis][member])).collect()
    }

    /// The grid with the axes of this one, and then those of another.
    #[must_use]
    pub fn times(&self, other: &Self) -> Self {
        Self { axes: [&self.axes[..], &other.axes].concat() }
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        self.axes.iter().map(Vec::len).product()
    }

    /// Whether there are no points.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// All the points, with the last axis varying fastest.
    pub fn to_cloud(&self) -> Cloud {
        let column = |(axis, values): (usize, &Vec<f64>)| {
            let stride: usize = self.axes[axis + 1..].iter().map(Vec::len).product();
            (0..self.len()).map(|i| values[i / stride % values.len()]).collect()
        };
        Cloud::new(self.axes.iter().enumerate().map(column).collect())
    }

    fn shifted(bounds: &Bounds, counts: &[usize], shift: impl Fn(usize) -> f64) -> Self {
        Self::from_fractions(bounds, counts, |axis, i| (i as f64 + shift(axis)) / counts[axis] as f64)
    }

    /// Puts point `i` of an axis at `fraction(axis, i)` of the way across the bounds.
    fn from_fractions(bounds: &Bounds, counts: &[usize], fraction: impl Fn(usize, usize) -> f64) -> Self {
        let coordinates = |axis| {
            let count = if bounds.is_flat(axis) { 1 } else { counts[axis] };
            (0..count).map(|i| bounds.interpolate(axis, fraction(axis, i))).collect()
        };
        Self { axes: (0..bounds.dimension).map(coordinates).collect() }
    }
}

/// One number from each of `count` equal slices of the unit interval, in random order.
pub(crate) fn stratified(count: usize, rng: &mut impl Rng) -> Vec<f64> {
    let mut values: Vec<_> = (0..count).map(|slice| (slice as f64 + rng.random::<f64>()) / count as f64).collect();
    values.shuffle(rng);
    values
}
