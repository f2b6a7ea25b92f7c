//! The polynomials of a cell at the points of a site.

use seamline_expr::Partial;
use seamline_nets::Cell;
use seamline_nets::cells::{Legendre, Products};

use super::rule::gauss_points;
use super::{Side, Site, without_time};
use crate::dense::{flat_product, view};

/// Evaluates the fields of one cell at the points of a site.
pub(super) struct Evaluator<'a> {
    cell: &'a Cell,
    in_space: InSpace,
    in_time: Legendre,
    times: usize,
}

enum InSpace {
    /// On a grid, the polynomials along each axis are enough.
    ByAxis(Vec<Legendre>),
    ByPoint(Tables),
}

/// The products of a cell's polynomials in space, at each point of a site.
pub(super) struct Tables {
    dimension: usize,
    products: Products,
    /// The derivatives of the products that have been asked for.
    known: Vec<(Partial, Vec<f64>)>,
}

impl<'a> Evaluator<'a> {
    pub(super) fn new(site: &Site, side: &'a Side) -> Self {
        let cell = &side.cell;
        let order = site.misfits.order();
        let in_space = match &site.rule.grid {
            Some(grid) => {
                let along =
                    |(&own, &of_grid)| Legendre::new(own, cell.degree, order, &gauss_points(of_grid, grid.count));
                InSpace::ByAxis(cell.space.iter().zip(&grid.bounds).map(along).collect())
            }
            None => InSpace::ByPoint(Tables::new(site, side)),
        };
        Self { cell, in_space, in_time: cell.in_time(order, &site.times), times: site.times.len() }
    }

    /// A derivative of the field with these coefficients, at all points.
    pub(super) fn field(&mut self, coefficients: &[f64], partial: Partial) -> Vec<f64> {
        let modes = self.cell.modes();
        let in_time = view(self.in_time.columns(partial.0[self.cell.space.len()].into()), self.times);
        match &mut self.in_space {
            InSpace::ByPoint(tables) => {
                let at_times = flat_product(view(coefficients, modes.len()), in_time.transpose());
                let columns = tables.columns(partial);
                flat_product(view(columns, columns.len() / modes.len()), view(&at_times, modes.len()))
            }
            // Sum factorisation: each product sums over the first axis of the tensor, and appends that axis' points.
            InSpace::ByAxis(axes) => {
                let width = self.cell.degree + 1;
                let size = width.pow(axes.len() as u32);
                let mut tensor = vec![0.0; size * in_time.ncols()];
                for (target, source) in tensor.chunks_mut(size).zip(coefficients.chunks(modes.len())) {
                    for (mode, &coefficient) in modes.iter().zip(source) {
                        let [i, j, k] = mode.map(usize::from);
                        target[i + width * (j + width * k)] = coefficient;
                    }
                }
                for (along, order) in axes.iter().zip(partial.0) {
                    let columns = along.columns(order.into());
                    let columns = view(columns, columns.len() / width);
                    tensor = flat_product(view(&tensor, width).transpose(), columns.transpose());
                }
                match self.cell.time {
                    Some(_) => flat_product(view(&tensor, in_time.ncols()).transpose(), in_time.transpose()),
                    None => tensor,
                }
            }
        }
    }
}

impl Tables {
    pub(super) fn new(site: &Site, side: &Side) -> Self {
        let Cell { space, degree, .. } = &side.cell;
        let points = &site.rule.points.coordinates;
        let products = Products::new(space, *degree, site.misfits.order(), site.rule.len, points);
        Self { dimension: space.len(), products, known: Vec::new() }
    }

    /// A derivative of the products: a column of points for each mode.
    pub(super) fn columns(&mut self, partial: Partial) -> &[f64] {
        let partial = without_time(partial, self.dimension);
        let position = self.known.iter().position(|(known, _)| *known == partial).unwrap_or_else(|| {
            self.known.push((partial, self.products.columns(partial)));
            self.known.len() - 1
        });
        &self.known[position].1
    }
}
