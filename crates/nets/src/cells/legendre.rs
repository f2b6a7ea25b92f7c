//! The frozen layer of a cell: products of Legendre polynomials, orthonormal in the mean over the cell's box.

use std::sync::OnceLock;

use seamline_expr::Partial;

/// The highest degree of a cell, in space or in time.
pub const MAX_DEGREE: usize = 32;

/// The degree of one product along each axis of space.
pub type Mode = [u8; 3];

/// The products of total degree at most `degree` in `dimension` axes, by rising total degree.
///
/// The list for a lower degree is the start of the list for a higher one.
pub fn modes(dimension: usize, degree: usize) -> &'static [Mode] {
    static LISTS: [OnceLock<Vec<Mode>>; 4] = [const { OnceLock::new() }; 4];
    let list = LISTS[dimension].get_or_init(|| {
        let top = |axis: usize| if axis < dimension { MAX_DEGREE as u8 } else { 0 };
        let mut list = Vec::new();
        for k in 0..=top(2) {
            for j in 0..=top(1) {
                list.extend((0..=top(0)).map(|i| [i, j, k]).filter(|mode| total_degree(mode) <= MAX_DEGREE));
            }
        }
        list.sort_by_key(total_degree);
        list
    });
    let count = (1..=dimension).fold(1, |count, axis| count * (degree + axis) / axis);
    &list[..count]
}

/// The sum of a product's degrees.
pub fn total_degree(mode: &Mode) -> usize {
    mode.iter().map(|&degree| usize::from(degree)).sum()
}

/// The Legendre polynomials of one interval and their derivatives, at some points.
#[derive(Clone, Debug)]
pub struct Legendre {
    points: usize,
    degree: usize,
    /// By order of derivative, then by degree, then by point.
    values: Vec<f64>,
}

impl Legendre {
    /// The polynomials up to `degree`, each with a mean square of one, and their derivatives up to `order`.
    pub fn new(interval: [f64; 2], degree: usize, order: usize, at: &[f64]) -> Self {
        let points = at.len();
        let stretch = 2.0 / (interval[1] - interval[0]);
        let local = Vec::from_iter(at.iter().map(|x| (x - interval[0]) * stretch - 1.0));
        let mut values = vec![0.0; (order + 1) * (degree + 1) * points];
        values[..points].fill(1.0);
        // s p(n-1) = b(n) p(n) + b(n-1) p(n-2), with b(n) = n / sqrt(4 n^2 - 1), differentiated k times.
        let b = |n: usize| if n == 0 { 0.0 } else { n as f64 / ((4 * n * n - 1) as f64).sqrt() };
        for k in 0..=order {
            for n in k.max(1)..=degree {
                let (before, rest) = values.split_at_mut((k * (degree + 1) + n) * points);
                let row = |k: usize, n: usize| &before[(k * (degree + 1) + n) * points..][..points];
                let previous = row(k, n - 1);
                let second_previous = row(k, n.saturating_sub(2));
                let lower_order = row(k.saturating_sub(1), n - 1);
                let [scale, fall, chain] = [1.0 / b(n), b(n - 1), k as f64 * stretch];
                for (i, value) in rest[..points].iter_mut().enumerate() {
                    *value = scale * (local[i] * previous[i] + chain * lower_order[i] - fall * second_previous[i]);
                }
            }
        }
        Self { points, degree, values }
    }

    /// One derivative of all the polynomials: a column of points for each degree.
    pub fn columns(&self, order: usize) -> &[f64] {
        let size = (self.degree + 1) * self.points;
        &self.values[order * size..][..size]
    }

    /// One derivative of one polynomial, at each point.
    pub fn column(&self, order: usize, degree: usize) -> &[f64] {
        &self.columns(order)[degree * self.points..][..self.points]
    }
}

/// The products of Legendre polynomials of a box in space, at some points.
#[derive(Clone, Debug)]
pub struct Products {
    points: usize,
    modes: &'static [Mode],
    axes: Vec<Legendre>,
}

impl Products {
    /// `coordinates` has a column of `points` values for each interval of `bounds`.
    pub fn new(bounds: &[[f64; 2]], degree: usize, order: usize, points: usize, coordinates: &[Vec<f64>]) -> Self {
        let axis = |(&interval, column): (_, &Vec<f64>)| Legendre::new(interval, degree, order, &column[..points]);
        Self { points, modes: modes(bounds.len(), degree), axes: bounds.iter().zip(coordinates).map(axis).collect() }
    }

    /// One derivative of all the products: a column of points for each mode. Only the orders in space are read.
    pub fn columns(&self, partial: Partial) -> Vec<f64> {
        let mut values = Vec::with_capacity(self.modes.len() * self.points);
        for mode in self.modes {
            let factor = |axis: usize| self.axes[axis].column(partial.0[axis].into(), mode[axis].into()).iter();
            match self.axes.len() {
                0 => values.extend(std::iter::repeat_n(1.0, self.points)),
                1 => values.extend(factor(0)),
                2 => values.extend(factor(0).zip(factor(1)).map(|(a, b)| a * b)),
                _ => values.extend(factor(0).zip(factor(1)).zip(factor(2)).map(|((a, b), c)| a * b * c)),
            }
        }
        values
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cubic_and_its_derivatives_are_those_of_the_textbook() {
        let table = Legendre::new([1.0, 5.0], 4, 4, &[4.0]);
        let s: f64 = 0.5;
        let expected = [2.5 * s.powi(3) - 1.5 * s, (7.5 * s * s - 1.5) / 2.0, 15.0 * s / 4.0, 15.0 / 8.0, 0.0];
        for (order, value) in expected.into_iter().enumerate() {
            assert!((table.column(order, 3)[0] - 7f64.sqrt() * value).abs() < 1e-13, "derivative {order}");
        }
    }

    #[test]
    fn modes_rise_in_total_degree() {
        assert_eq!([0, 1, 2, 3].map(|dimension| modes(dimension, 4).len()), [1, 5, 15, 35]);
        assert_eq!(modes(2, 2), [[0, 0, 0], [1, 0, 0], [0, 1, 0], [2, 0, 0], [1, 1, 0], [0, 2, 0]]);
    }
}
