//! One field as a sum of products of polynomials, each along one axis.
//!
//! A term costs in proportion to the axes on which it has a degree, however many axes there are.

mod formulas;
mod turn;

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use seamline_expr::Partial;
use serde::{Deserialize, Serialize};

pub use self::formulas::SeriesFormulas;
use self::turn::Turn;

/// The points that are evaluated together.
const LANES: usize = 32;

type Lanes = [f64; LANES];

/// The polynomials along one axis, which are orthonormal for the density `(1 - s^2)^exponent` of `s` in `[-1, 1]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Family {
    /// The values of the coordinate at which `s` is -1 and 1.
    pub interval: [f64; 2],
    /// 0 for Legendre's polynomials. A coordinate of a uniform point in a ball of `d` axes has `(d - 1)/2`.
    pub exponent: f64,
}

impl Family {
    /// The number `b(n)` in the recurrence `s p(n) = b(n + 1) p(n + 1) + b(n) p(n - 1)`.
    fn recurrence(&self, degree: usize) -> f64 {
        let n = degree as f64;
        let middle = 2.0 * (n + self.exponent);
        if degree == 0 { 0.0 } else { (n * (n + 2.0 * self.exponent) / (middle * middle - 1.0)).sqrt() }
    }
}

/// One field as a sum of products of polynomials.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Series {
    /// One for each axis. The last is that of any time.
    pub families: Vec<Family>,
    /// For each axis, its coordinate as a combination of the problem's. Without them, the two are the same.
    pub directions: Vec<Vec<f64>>,
    /// The degree of each term along each axis.
    pub terms: Vec<Vec<u8>>,
    /// One for each term.
    pub coefficients: Vec<f64>,
}

impl Series {
    /// Whether all its parts have this many axes.
    pub fn is_consistent(&self, axes: usize) -> bool {
        let is_square =
            [0, axes].contains(&self.directions.len()) && self.directions.iter().all(|row| row.len() == axes);
        is_square && self.families.len() == axes && self.terms.iter().all(|term| term.len() == axes)
    }
}

/// Some derivatives of some terms of a [`Series`], ready to evaluate.
pub(crate) struct Products {
    turn: Option<Turn>,
    axes: Vec<Table>,
    partials: usize,
    /// For each term, the derivatives that are not zero.
    terms: Vec<Vec<Product>>,
}

/// Where the polynomials of one axis lie among the rows of all axes: by order of derivative, and then by degree.
struct Table {
    family: Family,
    first_row: usize,
    orders: usize,
    /// The [`Family::recurrence`] of each degree in use.
    recurrence: Vec<f64>,
}

/// One derivative of one term.
struct Product {
    /// Its position among the wanted derivatives.
    partial: usize,
    rows: Vec<u32>,
}

impl Table {
    fn row(&self, order: usize, degree: usize) -> usize {
        self.first_row + order * self.recurrence.len() + degree
    }

    #[inline(always)]
    fn fill(&self, coordinates: &Lanes, rows: &mut [Lanes]) {
        let [lower, upper] = self.family.interval;
        let slope = 2.0 / (upper - lower);
        for order in 0..self.orders {
            rows[self.row(order, 0)] = [f64::from(order == 0); LANES];
            for degree in 1..self.recurrence.len() {
                let last = rows[self.row(order, degree - 1)];
                let before = rows[self.row(order, degree.saturating_sub(2))];
                let lower_order = rows[self.row(order.saturating_sub(1), degree - 1)];
                let inverse = self.recurrence[degree].recip();
                let row = &mut rows[self.row(order, degree)];
                for lane in 0..LANES {
                    let s = (coordinates[lane] - lower) * slope - 1.0;
                    let raised = s * last[lane] + order as f64 * slope * lower_order[lane];
                    row[lane] = (raised - self.recurrence[degree - 1] * before[lane]) * inverse;
                }
            }
        }
    }
}

impl Product {
    #[inline(always)]
    fn add_to(&self, sum: &mut Lanes, mut factors: Lanes, rows: &[Lanes]) {
        for &row in &self.rows {
            let row = &rows[row as usize];
            for lane in 0..LANES {
                factors[lane] *= row[lane];
            }
        }
        for lane in 0..LANES {
            sum[lane] += factors[lane];
        }
    }
}

impl Products {
    /// Plans the derivatives `partials` of some of a series' terms.
    pub(crate) fn new(series: &Series, terms: Range<usize>, partials: &[Partial]) -> Self {
        let terms = &series.terms[terms];
        let turn = (!series.directions.is_empty()).then(|| Turn::new(&series.directions, partials));
        let partials = turn.as_ref().map_or(partials, |turn| &turn.partials);
        let mut axes: Vec<Table> = Vec::new();
        for (axis, &family) in series.families.iter().enumerate() {
            let degree = terms.iter().map(|term| usize::from(term[axis])).max().unwrap_or(0);
            let order = partials.iter().map(|partial| usize::from(partial.0[axis])).max().unwrap_or(0);
            let first_row = axes.last().map_or(0, |last| last.row(last.orders, 0));
            let recurrence = (0..=degree).map(|degree| family.recurrence(degree)).collect();
            axes.push(Table { family, first_row, orders: order + 1, recurrence });
        }
        let product = |term: &[u8], (index, partial): (usize, &Partial)| {
            let row = |axis: usize| axes[axis].row(partial.0[axis].into(), term[axis].into()) as u32;
            let rows = || (0..axes.len()).filter(|&axis| term[axis] > 0).map(row).collect();
            let survives = term.iter().zip(partial.0).all(|(&degree, order)| degree >= order);
            survives.then(|| Product { partial: index, rows: rows() })
        };
        let products = |term: &Vec<u8>| partials.iter().enumerate().filter_map(|own| product(term, own)).collect();
        Self { terms: terms.iter().map(products).collect(), partials: partials.len(), axes, turn }
    }

    /// A column for each derivative of the series that has these coefficients. `points` has a column for each axis.
    pub(crate) fn sum(&self, coefficients: &[f64], points: &[Vec<f64>]) -> Vec<Vec<f64>> {
        match &self.turn {
            Some(turn) => turn.wanted(&self.sum_along_axes(coefficients, &turn.points(points))),
            None => self.sum_along_axes(coefficients, points),
        }
    }

    fn sum_along_axes(&self, coefficients: &[f64], points: &[Vec<f64>]) -> Vec<Vec<f64>> {
        let count = points[0].len();
        let mut columns = vec![Vec::with_capacity(count); self.partials];
        let mut rows = vec![[0.0; LANES]; self.rows()];
        let mut sums = vec![[0.0; LANES]; self.partials];
        for start in (0..count).step_by(LANES) {
            dispatch!(Level::new(), _ => self.sum_lanes(coefficients, points, start, &mut rows, &mut sums));
            columns.iter_mut().zip(&sums).for_each(|(column, sum)| column.extend(&sum[..LANES.min(count - start)]));
        }
        columns
    }

    /// Applies a linear operator to each term. `weights` has a column for each derivative, and the result has one for
    /// each term, one after another.
    pub(crate) fn apply(&self, weights: &[Vec<f64>], points: &[Vec<f64>]) -> Vec<f64> {
        match &self.turn {
            Some(turn) => self.apply_along_axes(&turn.weights(weights), &turn.points(points)),
            None => self.apply_along_axes(weights, points),
        }
    }

    fn apply_along_axes(&self, weights: &[Vec<f64>], points: &[Vec<f64>]) -> Vec<f64> {
        let count = points[0].len();
        let mut columns = vec![0.0; count * self.terms.len()];
        let mut rows = vec![[0.0; LANES]; self.rows()];
        for start in (0..count).step_by(LANES) {
            let weights = Vec::from_iter(weights.iter().map(|column| lanes(column, start)));
            dispatch!(Level::new(), _ => self.apply_lanes(&weights, points, start, &mut rows, &mut columns));
        }
        columns
    }

    fn rows(&self) -> usize {
        self.axes.last().map_or(0, |last| last.row(last.orders, 0))
    }

    #[inline(always)]
    fn fill(&self, points: &[Vec<f64>], start: usize, rows: &mut [Lanes]) {
        for (table, column) in self.axes.iter().zip(points) {
            table.fill(&lanes(column, start), rows);
        }
    }

    #[inline(always)]
    fn sum_lanes(
        &self,
        coefficients: &[f64],
        points: &[Vec<f64>],
        start: usize,
        rows: &mut [Lanes],
        sums: &mut [Lanes],
    ) {
        self.fill(points, start, rows);
        sums.fill([0.0; LANES]);
        for (products, &coefficient) in self.terms.iter().zip(coefficients) {
            for product in products {
                product.add_to(&mut sums[product.partial], [coefficient; LANES], rows);
            }
        }
    }

    #[inline(always)]
    fn apply_lanes(
        &self,
        weights: &[Lanes],
        points: &[Vec<f64>],
        start: usize,
        rows: &mut [Lanes],
        columns: &mut [f64],
    ) {
        self.fill(points, start, rows);
        let count = points[0].len();
        for (products, column) in self.terms.iter().zip(columns.chunks_mut(count)) {
            let mut sum = [0.0; LANES];
            for product in products {
                product.add_to(&mut sum, weights[product.partial], rows);
            }
            match column[start..].first_chunk_mut() {
                Some(whole) => *whole = sum,
                None => column[start..].copy_from_slice(&sum[..count - start]),
            }
        }
    }
}

/// The values of a column from `start` on, padded with zeros.
#[inline(always)]
fn lanes(column: &[f64], start: usize) -> Lanes {
    let mut lanes = [0.0; LANES];
    let length = LANES.min(column.len() - start);
    lanes[..length].copy_from_slice(&column[start..start + length]);
    lanes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn products_are_those_of_legendre_and_chebyshev() {
        let families =
            [Family { interval: [0.0, 4.0], exponent: 0.0 }, Family { interval: [-1.0, 1.0], exponent: 0.5 }];
        let partials = [Partial::VALUE, Partial::along(0).then(0).then(1)];
        let terms = vec![vec![3, 2], vec![1, 0]];
        let series = Series { families: families.to_vec(), directions: Vec::new(), terms, coefficients: Vec::new() };
        let products = Products::new(&series, 0..2, &partials);
        let points = [vec![3.0], vec![0.3]];
        // The first term is sqrt(7) (5 s^3 - 3 s)/2 at s = 1/2, times 4 y^2 - 1.
        let root = 7f64.sqrt();
        let expected = [root * -0.4375 * -0.64 + 2.0 * 3f64.sqrt() / 2.0, root * 7.5 / 4.0 * 2.4];
        for (found, expected) in products.sum(&[1.0, 2.0], &points).iter().zip(expected) {
            assert!((found[0] - expected).abs() < 1e-13, "{found:?} for {expected}");
        }
        let applied = products.apply(&[vec![1.0], vec![10.0]], &points);
        assert!((applied[0] + 2.0 * applied[1] - expected[0] - 10.0 * expected[1]).abs() < 1e-12);
    }
}
