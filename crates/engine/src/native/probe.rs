//! Formulas of trained networks at any points.

use rayon::prelude::*;
use seamline_expr::{Expr, Program};
use seamline_nets::Network;
use seamline_sampling::Cloud;

use super::scratch::Scratches;
use super::stencil::Stencil;
use crate::opaque::{Modules, STAND_IN, with_stand_ins};
use crate::plan::{Formulas, evaluate_data};

/// The points that one thread takes at a time.
const BLOCK: usize = 1024;

/// Evaluates formulas of coordinates, normals and fields in `f64`, with no gradients.
pub struct Probe {
    modules: Modules,
    data: Program,
    outputs: usize,
    stencil: Stencil<f64>,
    scratches: Scratches<f64>,
}

impl Probe {
    /// A probe for formulas whose fields on side `i` are those of `sides[i]`.
    pub fn new(sides: &[&Network], formulas: &[Expr]) -> Self {
        let modules = Modules::new(sides, formulas);
        if modules.is_empty() {
            return Self::of_layers(sides, formulas);
        }
        let frozen = Vec::from_iter(formulas.iter().map(|formula| modules.frozen(formula)));
        Self { modules, ..Self::of_layers(&Vec::from_iter(&with_stand_ins(sides.iter().copied())), &frozen) }
    }

    fn of_layers(sides: &[&Network], formulas: &[Expr]) -> Self {
        let formulas = Formulas::new(formulas);
        let stencil = Stencil::new(sides, &formulas, &Program::new(&formulas.outputs), 0, BLOCK);
        Self {
            modules: Modules::default(),
            data: Program::new(&formulas.data),
            outputs: formulas.outputs.len(),
            stencil,
            scratches: Scratches::new(),
        }
    }

    /// One column a formula, given the parameters of each side. Where a module fails, no value is a number.
    pub fn evaluate(&self, parameters: &[&[f64]], points: &Cloud) -> Vec<Vec<f64>> {
        if self.modules.is_empty() || points.is_empty() {
            return self.evaluate_layers(parameters, points);
        }
        let ordinary = |(side, &own)| if self.modules.holds(side) { &STAND_IN[..] } else { own };
        match self.modules.extend(parameters, points) {
            Ok(points) => self.evaluate_layers(&Vec::from_iter(parameters.iter().enumerate().map(ordinary)), &points),
            Err(_) => vec![vec![f64::NAN; points.len()]; self.outputs],
        }
    }

    fn evaluate_layers(&self, parameters: &[&[f64]], points: &Cloud) -> Vec<Vec<f64>> {
        let block = |first: usize| {
            let block = points.select(&Vec::from_iter(first..points.len().min(first + BLOCK)));
            self.evaluate_block(parameters, &block)
        };
        let blocks: Vec<_> = (0..points.len()).into_par_iter().step_by(BLOCK).map(block).collect();
        let column = |output: usize| blocks.iter().flat_map(|block| &block[output]).copied().collect();
        (0..self.outputs).map(column).collect()
    }

    fn evaluate_block(&self, parameters: &[&[f64]], points: &Cloud) -> Vec<Vec<f64>> {
        let mut data = evaluate_data(&self.data, points);
        data.push(vec![1.0; points.len()]);
        let tiles = self.stencil.tiles(points, &data);
        let mut columns = vec![Vec::new(); self.outputs];
        self.scratches.with(|scratch| {
            for tile in tiles.chunks_exact(self.stencil.tile_len()) {
                let tile = self.stencil.forward(parameters, tile, scratch);
                columns.iter_mut().enumerate().for_each(|(index, column)| column.extend(tile.output(index)));
            }
        });
        columns.iter_mut().for_each(|column| column.truncate(points.len()));
        columns
    }
}
