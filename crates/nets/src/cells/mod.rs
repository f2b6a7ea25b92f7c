//! A model of many small cells. Each is a one-layer network whose first layer is frozen: Legendre polynomials on a box.

mod legendre;
mod tree;

use std::collections::BTreeMap;
use std::sync::OnceLock;

pub use legendre::{Legendre, MAX_DEGREE, Mode, Products, modes, total_degree};
use seamline_expr::{MAX_AXES, Partial};
use serde::{Deserialize, Serialize};
pub use tree::BoxTree;

/// The points of one cell that are evaluated at a time, so that their tables stay in cache.
const TILE: usize = 64;

/// A box of one subdomain, on which each field is a polynomial.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    /// The subdomain. The cell stands for the part of its box that lies there.
    pub subdomain: usize,
    /// An interval for each coordinate of space.
    pub space: Vec<[f64; 2]>,
    /// The total degree in space.
    pub degree: usize,
    /// The interval of time, if there is time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time: Option<[f64; 2]>,
    /// The degree in time, which is zero if there is none.
    #[serde(default)]
    pub time_degree: usize,
}

impl Cell {
    /// The intervals of space, and then that of any time.
    pub fn bounds(&self) -> Vec<[f64; 2]> {
        self.space.iter().copied().chain(self.time).collect()
    }

    /// The products of polynomials in space.
    pub fn modes(&self) -> &'static [Mode] {
        modes(self.space.len(), self.degree)
    }

    /// Whether it is of this subdomain, and has a point inside its box and not on a side.
    fn surrounds(&self, subdomain: usize, point: &[f64]) -> bool {
        let mut intervals = self.space.iter().chain(&self.time).zip(point);
        self.subdomain == subdomain && intervals.all(|([lower, upper], x)| lower < x && x < upper)
    }

    /// The number of coefficients of one field.
    pub fn size(&self) -> usize {
        self.modes().len() * (self.time_degree + 1)
    }

    /// Its polynomials in time, and their derivatives up to `order`. Without time, the one polynomial is the constant.
    pub fn in_time(&self, order: usize, times: &[f64]) -> Legendre {
        Legendre::new(self.time.unwrap_or([-1.0, 1.0]), self.time_degree, order, times)
    }
}

/// Fields that are polynomials cell by cell, over all subdomains and all of the time.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cells {
    fields: usize,
    cells: Vec<Cell>,
    /// By cell, then by field, then by degree in time, then by [mode](Cell::modes) in space.
    /// They are left out of the serialised form if empty, so that they can be stored as a tensor.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub coefficients: Vec<f64>,
    #[serde(skip)]
    index: OnceLock<Index>,
}

/// What follows from the list of cells.
#[derive(Clone, Debug)]
struct Index {
    /// Where the coefficients of each cell start.
    starts: Vec<usize>,
    trees: BTreeMap<usize, BoxTree>,
}

impl PartialEq for Cells {
    fn eq(&self, other: &Self) -> bool {
        self.fields == other.fields && self.cells == other.cells && self.coefficients == other.coefficients
    }
}

impl Cells {
    /// A model with these coefficients.
    pub fn new(fields: usize, cells: Vec<Cell>, coefficients: Vec<f64>) -> Self {
        Self { fields, cells, coefficients, index: OnceLock::new() }
    }

    /// The number of fields.
    pub fn fields(&self) -> usize {
        self.fields
    }

    /// The cells, slab after slab.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    /// The number of coefficients that the cells call for.
    pub fn parameters(&self) -> usize {
        self.fields * self.cells.iter().map(Cell::size).sum::<usize>()
    }

    /// The times at which one cell ends and another begins, ascending.
    pub fn cuts(&self) -> Vec<f64> {
        let mut starts = Vec::from_iter(self.cells.iter().filter_map(|cell| Some(cell.time?[0])));
        starts.sort_by(f64::total_cmp);
        starts.dedup();
        starts.into_iter().skip(1).collect()
    }

    /// Adds the cells of a later slab.
    pub fn append(&mut self, slab: &Self) {
        self.cells.extend_from_slice(&slab.cells);
        self.coefficients.extend_from_slice(&slab.coefficients);
        self.index = OnceLock::new();
    }

    /// Whether the cells can be those of a problem with this many coordinates of space and subdomains.
    /// Those that a solver made always can; those read from a file may not. The coefficients are not looked at.
    pub fn is_consistent(&self, dimension: usize, has_time: bool, subdomains: usize) -> bool {
        let fits = |cell: &Cell| {
            cell.subdomain < subdomains
                && cell.space.len() == dimension
                && cell.time.is_some() == has_time
                && cell.degree.max(cell.time_degree) <= MAX_DEGREE
                && cell.bounds().iter().all(|[lower, upper]| lower < upper)
        };
        dimension < MAX_AXES && !self.cells.is_empty() && self.cells.iter().all(fits)
    }

    /// A column for each wanted field and derivative, at points given as a column for each coordinate and any time.
    ///
    /// A point takes the subdomain's cell whose box holds it. Where subdomains overlap, only the first has cells, so a
    /// point in no such box takes the nearest cell of any subdomain.
    pub fn evaluate(&self, subdomain: usize, wanted: &[(usize, Partial)], coordinates: &[Vec<f64>]) -> Vec<Vec<f64>> {
        self.evaluate_by(subdomain, wanted, coordinates, |point| self.locate(subdomain, point))
    }

    /// The same as [`evaluate`](Self::evaluate), but a point beside the subdomain takes the nearest of its own cells.
    pub fn extend(&self, subdomain: usize, wanted: &[(usize, Partial)], coordinates: &[Vec<f64>]) -> Vec<Vec<f64>> {
        let nearest = |point: &[f64]| Some(self.index().trees.get(&subdomain)?.nearest(point)?.0);
        self.evaluate_by(subdomain, wanted, coordinates, nearest)
    }

    fn evaluate_by(
        &self,
        subdomain: usize,
        wanted: &[(usize, Partial)],
        coordinates: &[Vec<f64>],
        locate: impl Fn(&[f64]) -> Option<usize>,
    ) -> Vec<Vec<f64>> {
        let count = coordinates.first().map_or(0, Vec::len);
        let mut last = None;
        let mut owners = Vec::from_iter((0..count).map(|point| {
            let position: [f64; MAX_AXES] = std::array::from_fn(|axis| coordinates.get(axis).map_or(0.0, |x| x[point]));
            // Points often follow each other within one cell, which saves the search.
            last = last
                .filter(|&cell: &usize| self.cells[cell].surrounds(subdomain, &position))
                .or_else(|| locate(&position));
            (last, point)
        }));
        owners.sort_unstable();
        let mut columns = vec![vec![f64::NAN; count]; wanted.len()];
        for tile in owners.chunk_by(|a, b| a.0 == b.0).flat_map(|group| group.chunks(TILE)) {
            let Some(cell) = tile[0].0 else { continue };
            let gather = |column: &Vec<f64>| Vec::from_iter(tile.iter().map(|&(_, point)| column[point]));
            let values = self.in_cell(cell, wanted, &Vec::from_iter(coordinates.iter().map(gather)));
            for (column, values) in columns.iter_mut().zip(values) {
                tile.iter().zip(values).for_each(|(&(_, point), value)| column[point] = value);
            }
        }
        columns
    }

    fn locate(&self, subdomain: usize, point: &[f64]) -> Option<usize> {
        /// A point this near to a box, as a share of the subdomain's extent, is on its side but for rounding.
        const ROUNDING: f64 = 1e-6;
        let trees = &self.index().trees;
        let own = trees.get(&subdomain).and_then(|tree| tree.nearest(point));
        let nearest = own.filter(|&(_, distance)| distance <= ROUNDING).or_else(|| {
            own.into_iter()
                .chain(trees.values().filter_map(|tree| tree.nearest(point)))
                .min_by(|a, b| a.1.total_cmp(&b.1))
        });
        nearest.map(|(cell, _)| cell)
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let mut starts = vec![0];
            let mut boxes = BTreeMap::<usize, Vec<_>>::new();
            for (number, cell) in self.cells.iter().enumerate() {
                starts.push(starts[number] + self.fields * cell.size());
                boxes.entry(cell.subdomain).or_default().push((number, cell.bounds()));
            }
            let tree =
                |boxes: &[(usize, Vec<[f64; 2]>)]| BoxTree::new(boxes.iter().map(|(n, bounds)| (*n, &bounds[..])));
            Index { starts, trees: boxes.iter().map(|(&subdomain, boxes)| (subdomain, tree(boxes))).collect() }
        })
    }

    fn in_cell(&self, number: usize, wanted: &[(usize, Partial)], coordinates: &[Vec<f64>]) -> Vec<Vec<f64>> {
        let cell = &self.cells[number];
        let dimension = cell.space.len();
        let count = coordinates[0].len();
        let order = wanted.iter().map(|(_, partial)| partial.order()).max().unwrap_or(0);
        let in_space = Products::new(&cell.space, cell.degree, order, count, coordinates);
        let in_time = cell.in_time(order, coordinates.get(dimension).unwrap_or(&coordinates[0]));
        let column = |&(field, partial): &(usize, Partial)| {
            let products = in_space.columns(partial);
            let own = &self.coefficients[self.index().starts[number] + field * cell.size()..][..cell.size()];
            let mut values = vec![0.0; count];
            let mut sums = vec![0.0; count];
            for (time_degree, coefficients) in own.chunks(cell.modes().len()).enumerate() {
                sums.fill(0.0);
                for (coefficient, product) in coefficients.iter().zip(products.chunks(count)) {
                    sums.iter_mut().zip(product).for_each(|(sum, product)| *sum += coefficient * product);
                }
                let factors = in_time.column(partial.0[dimension].into(), time_degree);
                values.iter_mut().zip(&sums).zip(factors).for_each(|((value, sum), factor)| *value += sum * factor);
            }
            values
        };
        wanted.iter().map(column).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_point_takes_the_polynomial_of_its_cell() {
        let cell = |x| Cell { subdomain: 0, space: vec![x], degree: 1, time: Some([0.0, 2.0]), time_degree: 1 };
        // The first cell holds 5, and the second (x - 2) (t - 1).
        let coefficients = vec![5.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0 / 3.0];
        let model = Cells::new(1, vec![cell([0.0, 1.0]), cell([1.0, 3.0])], coefficients);
        let wanted = [(0, Partial::VALUE), (0, Partial::along(1))];
        let found = model.evaluate(0, &wanted, &[vec![2.5, 0.5, 3.0 + 1e-12], vec![1.5, 1.0, 2.0]]);
        for (found, expected) in found.concat().into_iter().zip([0.25, 5.0, 1.0, 0.5, 0.0, 1.0]) {
            assert!((found - expected).abs() < 1e-11, "{found} is not {expected}");
        }
    }
}
