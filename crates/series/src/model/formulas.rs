//! Formulas of a series at points.

use std::collections::BTreeSet;

use rayon::prelude::*;
use seamline_expr::{Expr, Partial, Program, Var};

use super::{Products, Series};

/// The points that one thread takes at a time.
const BLOCK: usize = 1024;

/// Formulas of the coordinates, the normal and the field, ready to evaluate for the terms of one [`Series`].
pub struct SeriesFormulas {
    /// The derivatives of the field that the formulas read, ascending.
    partials: Vec<Partial>,
    products: Products,
    program: Program,
}

impl SeriesFormulas {
    /// Compiles the formulas. The series' coefficients play no part yet.
    pub fn new(series: &Series, formulas: &[Expr]) -> Self {
        let partials = BTreeSet::from_iter(formulas.iter().flat_map(Expr::fields).map(|field| field.partial));
        let partials = Vec::from_iter(partials);
        let products = Products::new(series, 0..series.terms.len(), &partials);
        Self { partials, products, program: Program::new(formulas) }
    }

    /// A column for each formula. `points` and `normals` have a column for each axis.
    pub fn at(&self, coefficients: &[f64], points: &[Vec<f64>], normals: &[Vec<f64>]) -> Vec<Vec<f64>> {
        let count = points.first().map_or(0, Vec::len);
        if count <= BLOCK {
            return self.in_block(coefficients, points, normals);
        }
        let in_block = |start: usize| {
            let part = |columns: &[Vec<f64>]| {
                Vec::from_iter(columns.iter().map(|column| column[start..count.min(start + BLOCK)].to_vec()))
            };
            self.in_block(coefficients, &part(points), &part(normals))
        };
        let blocks: Vec<_> = (0..count).into_par_iter().step_by(BLOCK).map(in_block).collect();
        let column = |formula: usize| blocks.iter().flat_map(|block| &block[formula]).copied().collect();
        (0..self.program.outputs().len()).map(column).collect()
    }

    fn in_block(&self, coefficients: &[f64], points: &[Vec<f64>], normals: &[Vec<f64>]) -> Vec<Vec<f64>> {
        let count = points.first().map_or(0, Vec::len);
        let needs_field = count > 0 && !self.partials.is_empty();
        let derivatives = if needs_field { self.products.sum(coefficients, points) } else { Vec::new() };
        let lacking = vec![f64::NAN; count];
        self.program.evaluate(count, |var| {
            let column = match var {
                Var::Coordinate(axis) => points.get(axis),
                Var::Normal(axis) => normals.get(axis),
                Var::Field(field) => self.partials.binary_search(&field.partial).ok().map(|index| &derivatives[index]),
                _ => None,
            };
            column.unwrap_or(&lacking)
        })
    }
}
