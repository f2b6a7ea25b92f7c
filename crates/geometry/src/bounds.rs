//! Axis-aligned boxes.

use crate::Point;

/// An axis-aligned box, which may be flat along some axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The corner with the least coordinates.
    pub lower: Point,
    /// The corner with the greatest coordinates.
    pub upper: Point,
    /// The number of axes in use.
    pub dimension: usize,
}

impl Bounds {
    /// The box with one `[lower, upper]` interval for each of at most three axes.
    pub fn from_intervals(intervals: &[[f64; 2]]) -> Self {
        let corner = |end: usize| Point::from_fn(|i, _| intervals.get(i).map_or(0.0, |x| x[end]));
        Self { lower: corner(0), upper: corner(1), dimension: intervals.len() }
    }

    /// The middle of the box.
    pub fn center(&self) -> Point {
        (self.lower + self.upper) / 2.0
    }

    /// The width along an axis.
    pub fn extent(&self, axis: usize) -> f64 {
        self.upper[axis] - self.lower[axis]
    }

    /// The distance between opposite corners.
    pub fn diagonal(&self) -> f64 {
        (self.upper - self.lower).norm()
    }

    /// Whether the box has no width along an axis.
    pub fn is_flat(&self, axis: usize) -> bool {
        self.lower[axis] == self.upper[axis]
    }

    /// The coordinate at a fraction of the way along an axis: exact at 0 and 1, and never outside.
    pub fn interpolate(&self, axis: usize, fraction: f64) -> f64 {
        if fraction >= 1.0 {
            return self.upper[axis];
        }
        (self.lower[axis] + fraction * self.extent(axis)).min(self.upper[axis])
    }

    /// The length, area or volume over the axes that are not flat; 1 for a single point.
    pub fn measure(&self) -> f64 {
        self.open_axes().map(|axis| self.extent(axis)).product()
    }

    /// Whether the closed box holds the point.
    pub fn contains(&self, point: &Point) -> bool {
        (0..self.dimension).all(|i| self.lower[i] <= point[i] && point[i] <= self.upper[i])
    }

    /// Maps the unit cube onto the box, using one fraction for each axis that is not flat.
    pub fn at(&self, fractions: &[f64]) -> Point {
        let mut point = self.lower;
        for (axis, &fraction) in self.open_axes().zip(fractions) {
            point[axis] = self.interpolate(axis, fraction);
        }
        point
    }

    /// The smallest box that holds both.
    pub fn union(self, other: Self) -> Self {
        Self { lower: self.lower.inf(&other.lower), upper: self.upper.sup(&other.upper), ..self }
    }

    /// What the closed boxes have in common, if anything.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let (lower, upper) = (self.lower.sup(&other.lower), self.upper.inf(&other.upper));
        self.meets(&other).then_some(Self { lower, upper, ..self })
    }

    pub(crate) fn between(a: Point, b: Point, dimension: usize) -> Self {
        Self { lower: a.inf(&b), upper: a.sup(&b), dimension }
    }

    /// The smallest box that holds some points, if there are any.
    pub(crate) fn hull(points: impl IntoIterator<Item = Point>, dimension: usize) -> Option<Self> {
        points.into_iter().map(|point| Self { lower: point, upper: point, dimension }).reduce(Self::union)
    }

    pub(crate) fn around(center: Point, margin: f64, dimension: usize) -> Self {
        Self { lower: center, upper: center, dimension }.grown(margin)
    }

    /// The box with every side moved outwards by a margin.
    #[must_use]
    pub fn grown(self, margin: f64) -> Self {
        let margin = Point::from_fn(|axis, _| if axis < self.dimension { margin } else { 0.0 });
        Self { lower: self.lower - margin, upper: self.upper + margin, ..self }
    }

    /// Whether the closed boxes have a point in common.
    pub fn meets(&self, other: &Self) -> bool {
        (0..self.dimension).all(|i| self.lower[i] <= other.upper[i] && other.lower[i] <= self.upper[i])
    }

    /// The lower and the upper end along an axis.
    pub fn interval(&self, axis: usize) -> [f64; 2] {
        [self.lower[axis], self.upper[axis]]
    }

    /// The box with other ends along one axis.
    #[must_use]
    pub fn with_interval(mut self, axis: usize, interval: [f64; 2]) -> Self {
        [self.lower[axis], self.upper[axis]] = interval;
        self
    }

    pub(crate) fn open_axes(&self) -> impl Iterator<Item = usize> {
        (0..self.dimension).filter(|&axis| !self.is_flat(axis))
    }

    /// The greatest absolute coordinate, which sets the size of rounding errors.
    pub(crate) fn magnitude(&self) -> f64 {
        self.lower.amax().max(self.upper.amax())
    }
}
