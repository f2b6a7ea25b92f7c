//! A box or a ball with any number of axes.

use std::f64::consts::TAU;

use crate::Error;
use crate::error::check_finite;
use crate::scene::{RELATIVE_TOLERANCE, ROUNDING};

/// A box or a ball with any number of axes. It is the domain of a problem with more than three coordinates.
///
/// A ball has one face. A box has two on each axis: face `2*axis` is the lower, and the next is the upper.
#[derive(Clone, Debug, PartialEq)]
pub struct Convex {
    intervals: Vec<[f64; 2]>,
    is_ball: bool,
    tolerance: f64,
    /// A name for its boundary.
    pub name: Option<String>,
}

impl Convex {
    /// A box, from an interval for each axis.
    pub fn cuboid(intervals: &[[f64; 2]]) -> Result<Self, Error> {
        check_finite("the side of a box", intervals.as_flattened())?;
        if let Some(axis) = intervals.iter().position(|[lower, upper]| lower >= upper) {
            let [lower, upper] = intervals[axis];
            return Err(Error::EmptyInterval { axis, lower, upper });
        }
        let diagonal = intervals.iter().fold(0.0, |sum: f64, [lower, upper]| sum.hypot(upper - lower));
        check_finite("the size of the domain", &[diagonal * diagonal])?;
        let magnitude = intervals.as_flattened().iter().fold(0.0, |most: f64, end| most.max(end.abs()));
        let tolerance = RELATIVE_TOLERANCE * diagonal + ROUNDING * magnitude;
        let least = 100.0 * tolerance;
        if intervals.iter().any(|[lower, upper]| upper - lower < least) {
            return Err(Error::TooThin { point: intervals.iter().map(|[lower, _]| *lower).collect(), least });
        }
        Ok(Self { intervals: intervals.to_vec(), is_ball: false, tolerance, name: None })
    }

    /// A ball, with as many axes as its centre has coordinates.
    pub fn ball(center: &[f64], radius: f64) -> Result<Self, Error> {
        if !(radius > 0.0 && radius.is_finite()) {
            return Err(Error::Radius { found: radius });
        }
        let intervals = Vec::from_iter(center.iter().map(|x| [x - radius, x + radius]));
        Ok(Self { is_ball: true, ..Self::cuboid(&intervals)? })
    }

    /// The number of axes.
    #[inline]
    pub fn dimension(&self) -> usize {
        self.intervals.len()
    }

    /// The least and the greatest value of each coordinate.
    #[inline]
    pub fn intervals(&self) -> &[[f64; 2]] {
        &self.intervals
    }

    /// Whether it is a ball.
    #[inline]
    pub fn is_ball(&self) -> bool {
        self.is_ball
    }

    /// The distance below which two places count as the same.
    pub fn tolerance(&self) -> f64 {
        self.tolerance
    }

    /// The width along an axis.
    #[inline]
    pub fn extent(&self, axis: usize) -> f64 {
        self.intervals[axis][1] - self.intervals[axis][0]
    }

    /// The number of faces.
    #[inline]
    pub fn faces(&self) -> usize {
        if self.is_ball { 1 } else { 2 * self.dimension() }
    }

    /// The area of a face, or with `None` the volume.
    pub fn measure(&self, face: Option<usize>) -> f64 {
        let dimension = self.dimension();
        if !self.is_ball {
            return (0..dimension)
                .filter(|&axis| face.is_none_or(|face| face / 2 != axis))
                .map(|axis| self.extent(axis))
                .product();
        }
        // The volume in n dimensions is 2 pi r^2 / n times that in n - 2.
        let radius = self.radius();
        let least = if dimension.is_multiple_of(2) { 1.0 } else { 2.0 * radius };
        let volume =
            (2..=dimension).rev().step_by(2).fold(least, |volume, n| volume * TAU * radius * radius / n as f64);
        face.map_or(volume, |_| volume * dimension as f64 / radius)
    }

    /// How far a point lies inside a face. It is negative beyond it.
    #[inline]
    pub fn depth(&self, face: usize, point: &[f64]) -> f64 {
        match (self.is_ball, face % 2) {
            (true, _) => self.radius() - self.distance_from_center(point),
            (false, 0) => point[face / 2] - self.intervals[face / 2][0],
            (false, _) => self.intervals[face / 2][1] - point[face / 2],
        }
    }

    /// Whether it holds a point, within the tolerance.
    pub fn contains(&self, point: &[f64]) -> bool {
        (0..self.faces()).all(|face| self.depth(face, point) >= -self.tolerance)
    }

    /// Writes the outward normal of a face, where that is nearest to a point.
    #[inline]
    pub fn normal(&self, face: usize, point: &[f64], normal: &mut [f64]) {
        if self.is_ball {
            let distance = self.distance_from_center(point);
            (0..self.dimension()).for_each(|axis| normal[axis] = (point[axis] - self.center(axis)) / distance);
        } else {
            normal.fill(0.0);
            normal[face / 2] = [-1.0, 1.0][face % 2];
        }
    }

    /// Moves a point to the nearest one on a face, or with `None` in the volume. Any further coordinates stay.
    #[inline]
    pub fn project(&self, face: Option<usize>, point: &mut [f64]) {
        if !self.is_ball {
            point.iter_mut().zip(&self.intervals).for_each(|(x, &[lower, upper])| *x = x.clamp(lower, upper));
            if let Some(face) = face {
                point[face / 2] = self.intervals[face / 2][face % 2];
            }
            return;
        }
        if face.is_some() && self.distance_from_center(point) == 0.0 {
            point[0] = self.intervals[0][1];
        }
        let factor = self.radius() / self.distance_from_center(point);
        if face.is_some() || factor < 1.0 {
            (0..self.dimension())
                .for_each(|axis| point[axis] = self.center(axis) + factor * (point[axis] - self.center(axis)));
        }
    }

    /// How many fractions [`at`](Self::at) takes.
    pub fn fractions(&self) -> usize {
        if self.is_ball { 1 + self.dimension().next_multiple_of(2) } else { self.dimension() }
    }

    /// Maps the unit cube onto a face, or with `None` the volume, so that uniform points stay uniform.
    pub fn at(&self, face: Option<usize>, fractions: &[f64], point: &mut [f64]) {
        let dimension = self.dimension();
        if !self.is_ball {
            (0..dimension).for_each(|axis| point[axis] = self.intervals[axis][0] + fractions[axis] * self.extent(axis));
            return self.project(face, point);
        }
        // Box and Muller's normal deviates point in every direction alike.
        for axis in 0..dimension {
            let pair = &fractions[1 + axis / 2 * 2..];
            let length = (-2.0 * pair[0].clamp(f64::MIN_POSITIVE, 1.0 - f64::EPSILON).ln()).sqrt();
            point[axis] = length * (TAU * (pair[1] - (axis % 2) as f64 / 4.0)).cos();
        }
        let length = point[..dimension].iter().map(|x| x * x).sum::<f64>().sqrt();
        let distance = self.radius() * face.map_or(fractions[0].powf(1.0 / dimension as f64), |_| 1.0);
        (0..dimension).for_each(|axis| point[axis] = self.center(axis) + distance / length * point[axis]);
    }

    #[inline]
    fn center(&self, axis: usize) -> f64 {
        (self.intervals[axis][0] + self.intervals[axis][1]) / 2.0
    }

    #[inline]
    fn radius(&self) -> f64 {
        self.extent(0) / 2.0
    }

    #[inline]
    fn distance_from_center(&self, point: &[f64]) -> f64 {
        (0..self.dimension()).map(|axis| (point[axis] - self.center(axis)).powi(2)).sum::<f64>().sqrt()
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::*;

    #[test]
    fn balls_have_their_known_measures() {
        let ball = |dimension| Convex::ball(&vec![1.0; dimension], 2.0).unwrap();
        assert!((ball(4).measure(None) - PI * PI / 2.0 * 16.0).abs() < 1e-12);
        assert!((ball(5).measure(None) - 8.0 * PI * PI / 15.0 * 32.0).abs() < 1e-12);
        assert!((ball(4).measure(Some(0)) - 2.0 * PI * PI * 8.0).abs() < 1e-12);
    }
}
