//! Scattered points.

use seamline_geometry::Point;

/// Scattered points, stored as one column an axis.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cloud {
    /// `coordinates[axis][i]` is a coordinate of point `i`. Any time comes after the axes of space.
    pub coordinates: Vec<Vec<f64>>,
    /// Unit normals, laid out like the coordinates. Empty unless the points lie on a surface.
    pub normals: Vec<Vec<f64>>,
}

impl Cloud {
    /// Points from one column an axis.
    pub fn new(coordinates: Vec<Vec<f64>>) -> Self {
        Self { coordinates, normals: Vec::new() }
    }

    /// Collects the first `dimension` (at most three) coordinates of each point.
    pub fn from_points(dimension: usize, points: impl IntoIterator<Item = Point>) -> Self {
        Self::new(columns(dimension, points))
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        self.coordinates.first().map_or(0, Vec::len)
    }

    /// Whether there are no points.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The first three coordinates of point `i`, padded with zeros.
    pub fn point(&self, i: usize) -> Point {
        row(&self.coordinates, i)
    }

    /// Where point `i` lies in a space of `dimension` axes, whatever its time.
    pub fn position(&self, i: usize, dimension: usize) -> Point {
        row(&self.coordinates[..dimension], i)
    }

    /// All the coordinates of point `i`.
    pub fn row(&self, i: usize) -> Vec<f64> {
        self.coordinates.iter().map(|column| column[i]).collect()
    }

    /// The normal at point `i`, or zero if the cloud has no normals.
    pub fn normal(&self, i: usize) -> Point {
        row(&self.normals, i)
    }

    /// Adds the points of `other` at the end. Normals are kept only if all points have one.
    ///
    /// # Panics
    /// If both clouds have points, and differ in their number of axes.
    pub fn append(&mut self, other: Cloud) {
        if other.is_empty() && !self.coordinates.is_empty() {
            return;
        }
        if self.is_empty() {
            *self = other;
            return;
        }
        assert_eq!(self.coordinates.len(), other.coordinates.len(), "clouds must have the same axes");
        extend(&mut self.coordinates, other.coordinates);
        extend(&mut self.normals, other.normals);
    }

    /// The points' indices along a Morton curve through the first `axes` (at most four) coordinates.
    pub fn z_order(&self, axes: usize) -> Vec<usize> {
        let mut keys = vec![0u64; self.len()];
        for (axis, column) in self.coordinates[..axes].iter().enumerate() {
            let (low, high) =
                column.iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), &x| (low.min(x), high.max(x)));
            for (key, x) in keys.iter_mut().zip(column) {
                let cell = ((x - low) / (high - low) * 65535.0) as u64;
                (0..16).for_each(|bit| *key |= (cell >> bit & 1) << (4 * bit + axis));
            }
        }
        let mut order = Vec::from_iter(0..self.len());
        order.sort_by_key(|&point| keys[point]);
        order
    }

    /// The points at `indices`, in that order.
    pub fn select(&self, indices: &[usize]) -> Cloud {
        let pick = |column: &Vec<f64>| indices.iter().map(|&i| column[i]).collect();
        Cloud {
            coordinates: self.coordinates.iter().map(pick).collect(),
            normals: self.normals.iter().map(pick).collect(),
        }
    }
}

pub(crate) fn columns(dimension: usize, rows: impl IntoIterator<Item = Point>) -> Vec<Vec<f64>> {
    let mut columns = vec![Vec::new(); dimension];
    for row in rows {
        for (axis, column) in columns.iter_mut().enumerate() {
            column.push(row[axis]);
        }
    }
    columns
}

fn row(columns: &[Vec<f64>], i: usize) -> Point {
    Point::from_fn(|axis, _| columns.get(axis).map_or(0.0, |column| column[i]))
}

fn extend(columns: &mut Vec<Vec<f64>>, more: Vec<Vec<f64>>) {
    columns.truncate(more.len());
    for (column, more) in columns.iter_mut().zip(more) {
        column.extend(more);
    }
}
