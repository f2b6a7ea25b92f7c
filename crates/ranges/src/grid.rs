//! Polynomial interpolation on a sparse grid in the cube `[-1, 1]^d` (Chkifa, Cohen and Schwab, 2014).
//!
//! Each node has a degree along each axis. It lies at the Leja points of those degrees, and its basis function is the
//! product of the Newton polynomials that are 1 there and 0 at all earlier Leja points. So a new node changes no
//! earlier coefficient. Its own coefficient, the *surplus*, is the error that the interpolant had there before.

use std::collections::HashMap;
use std::f64::consts::PI;
use std::sync::{LazyLock, OnceLock};

use serde::{Deserialize, Serialize};

/// The highest degree along one axis.
pub const MAX_DEGREE: usize = 64;

/// A node's degree along each axis.
pub type Degrees = Vec<u8>;

/// The Leja points: 0, 1, -1, and then each where the product of its distances from the earlier ones is greatest.
static LEJA: LazyLock<Vec<f64>> = LazyLock::new(|| {
    const TRIED: usize = 4000;
    let tried = Vec::from_iter((0..=TRIED).map(|index| (PI * index as f64 / TRIED as f64).cos()));
    let mut products = vec![1.0; tried.len()];
    let mut points = vec![0.0];
    while points.len() <= MAX_DEGREE {
        let last = points[points.len() - 1];
        products.iter_mut().zip(&tried).for_each(|(product, x)| *product *= (x - last).abs());
        // The margin settles a tie for the earlier one, however the products are rounded.
        let is_larger = |index: usize, best: usize| products[index] > products[best] * (1.0 + 1e-9);
        points.push(tried[(0..tried.len()).fold(0, |best, index| if is_larger(index, best) { index } else { best })]);
    }
    points
});

/// The nodes of an interpolant. With each node, it has all those of lower degrees.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Grid {
    axes: usize,
    /// The point of each degree. They are stored, so that a saved grid does not depend on how they are found.
    points: Vec<f64>,
    degrees: Vec<Degrees>,
    #[serde(skip)]
    tables: OnceLock<Tables>,
}

/// What follows from the list of nodes.
#[derive(Clone, Debug)]
struct Tables {
    numbers: HashMap<Degrees, usize>,
    /// By degree `n`, the factor `c` in `h[n] = c * h[n - 1] * (x - points[n - 1])`.
    factors: Vec<f64>,
    /// The highest degree along each axis.
    highest: Vec<usize>,
    /// For each node, the earlier nodes whose basis functions are not zero there, with those values.
    lower: Vec<Vec<(usize, f64)>>,
}

impl PartialEq for Grid {
    fn eq(&self, other: &Self) -> bool {
        self.points == other.points && self.degrees == other.degrees
    }
}

impl Grid {
    /// A grid without nodes.
    pub fn new(axes: usize) -> Self {
        Self { axes, points: LEJA.clone(), degrees: Vec::new(), tables: OnceLock::new() }
    }

    /// The number of axes.
    pub fn axes(&self) -> usize {
        self.axes
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        self.degrees.len()
    }

    /// Whether there are no nodes.
    pub fn is_empty(&self) -> bool {
        self.degrees.is_empty()
    }

    /// The degrees of each node.
    pub fn degrees(&self) -> &[Degrees] {
        &self.degrees
    }

    /// Adds a node. All those of lower degrees must be there already.
    pub fn push(&mut self, degrees: Degrees) {
        self.degrees.push(degrees);
        self.tables = OnceLock::new();
    }

    /// Keeps the first nodes.
    pub fn truncate(&mut self, len: usize) {
        self.degrees.truncate(len);
        self.tables = OnceLock::new();
    }

    /// Where a node lies.
    pub fn node(&self, number: usize) -> Vec<f64> {
        self.position(&self.degrees[number])
    }

    /// Where the node of these degrees lies, or would lie.
    pub fn position(&self, degrees: &[u8]) -> Vec<f64> {
        degrees.iter().map(|&degree| self.points[usize::from(degree)]).collect()
    }

    /// Whether it can be the grid of an interpolant. One that was read from a file may not be.
    pub fn is_consistent(&self) -> bool {
        let fits = |degrees: &Degrees| {
            degrees.len() == self.axes && degrees.iter().all(|&degree| usize::from(degree) <= MAX_DEGREE)
        };
        let follows_parents = |(number, degrees): (usize, &Degrees)| {
            let numbers = &self.tables().numbers;
            numbers[degrees] == number && parents(degrees).all(|own| numbers.get(&own).is_some_and(|&at| at < number))
        };
        self.points.len() == MAX_DEGREE + 1
            && self.degrees.iter().all(fits)
            && self.degrees.iter().enumerate().all(follows_parents)
    }

    /// Each node's basis function at a point, or its derivative along an axis.
    pub fn basis(&self, point: &[f64], along: Option<usize>) -> Vec<f64> {
        self.products(&self.degrees, &self.tables().highest, point, along)
    }

    /// The basis functions of any degrees, up to `highest` along each axis.
    pub(crate) fn products(&self, all: &[Degrees], highest: &[usize], point: &[f64], along: Option<usize>) -> Vec<f64> {
        let mut products = vec![1.0; all.len()];
        for axis in 0..self.axes {
            let polynomials = newton(&self.points, &self.tables().factors, highest[axis], point[axis]);
            let order = usize::from(along == Some(axis));
            for (product, degrees) in products.iter_mut().zip(all) {
                *product *= polynomials[usize::from(degrees[axis])][order];
            }
        }
        products
    }

    /// Turns the factors of the surpluses, such as [`basis`](Self::basis) gives, into those of the values at the nodes.
    pub fn weights(&self, mut factors: Vec<f64>) -> Vec<f64> {
        for (node, lower) in self.tables().lower.iter().enumerate().rev() {
            let weight = factors[node];
            lower.iter().for_each(|&(earlier, value)| factors[earlier] -= weight * value);
        }
        factors
    }

    /// The surpluses at the next node, from the values there and the surpluses at all nodes before it.
    pub fn surplus(&self, earlier: &[Vec<f64>], mut values: Vec<f64>) -> Vec<f64> {
        for &(node, factor) in &self.tables().lower[earlier.len()] {
            values.iter_mut().zip(&earlier[node]).for_each(|(value, surplus)| *value -= factor * surplus);
        }
        values
    }

    fn tables(&self) -> &Tables {
        self.tables.get_or_init(|| {
            let points = &self.points;
            let product = |degree: usize| points[..degree].iter().map(|other| points[degree] - other).product::<f64>();
            let factors = Vec::from_iter((0..points.len()).map(|n| product(n.saturating_sub(1)) / product(n)));
            let at_points = Vec::from_iter(points.iter().map(|&x| newton(points, &factors, MAX_DEGREE, x)));
            let lower = |(node, own): (usize, &Degrees)| {
                let value = |(&at, &degree): (&u8, &u8)| at_points[usize::from(at)][usize::from(degree)][0];
                let is_lower = |(_, other): &(usize, &Degrees)| other.iter().zip(own).all(|(other, own)| other <= own);
                let earlier = self.degrees[..node].iter().enumerate().filter(is_lower);
                earlier.map(|(number, other)| (number, own.iter().zip(other).map(value).product())).collect()
            };
            Tables {
                numbers: self.degrees.iter().cloned().zip(0..).collect(),
                highest: highest(&self.degrees, self.axes),
                lower: self.degrees.iter().enumerate().map(lower).collect(),
                factors,
            }
        })
    }
}

/// The highest degree along each axis.
pub(crate) fn highest(all: &[Degrees], axes: usize) -> Vec<usize> {
    (0..axes).map(|axis| all.iter().map(|degrees| usize::from(degrees[axis])).max().unwrap_or(0)).collect()
}

/// The degrees that are lower by one along one axis.
pub(crate) fn parents(degrees: &[u8]) -> impl Iterator<Item = Degrees> {
    (0..degrees.len()).filter(|&axis| degrees[axis] > 0).map(|axis| {
        let mut parent = degrees.to_vec();
        parent[axis] -= 1;
        parent
    })
}

/// The value and the slope of each Newton polynomial up to a degree.
fn newton(points: &[f64], factors: &[f64], degree: usize, x: f64) -> Vec<[f64; 2]> {
    let mut polynomials = Vec::with_capacity(degree + 1);
    polynomials.push([1.0, 0.0]);
    for n in 1..=degree {
        let [value, slope] = polynomials[n - 1];
        let distance = x - points[n - 1];
        polynomials.push([factors[n] * value * distance, factors[n] * (slope * distance + value)]);
    }
    polynomials
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_smooth_function_and_its_slope_converge() {
        let mut grid = Grid::new(2);
        (0..=22).flat_map(|total| (0..=total).map(move |first| vec![first, total - first])).for_each(|n| grid.push(n));
        assert!(grid.is_consistent());
        let f = |at: &[f64]| (at[0] - 0.5 * at[1]).exp() * (2.0 * at[1]).cos();
        let values = Vec::from_iter((0..grid.len()).map(|node| f(&grid.node(node))));
        let at = [0.83, -0.41];
        for along in [None, Some(0)] {
            let found: f64 = grid.weights(grid.basis(&at, along)).iter().zip(&values).map(|(w, f)| w * f).sum();
            assert!((found - f(&at)).abs() < 1e-11, "{found}");
        }
        let mut surpluses = Vec::new();
        values.iter().for_each(|&value| surpluses.push(grid.surplus(&surpluses, vec![value])));
        let found: f64 = grid.basis(&at, None).iter().zip(&surpluses).map(|(h, surplus)| h * surplus[0]).sum();
        assert!((found - f(&at)).abs() < 1e-11, "{found}");
    }

    #[test]
    fn a_node_without_its_parents_is_inconsistent() {
        let mut grid = Grid::new(1);
        [0, 2].into_iter().for_each(|degree| grid.push(vec![degree]));
        assert!(!grid.is_consistent());
    }
}
