//! Residuals and their Jacobian, for Gauss-Newton.

use std::sync::Arc;

use rayon::prelude::*;
use seamline_quasi_newton::least_squares::{Block, Problem, Structure};

use super::scattered::Tiles;
use super::scratch::Scratches;
use super::stencil::Stencil;
use super::sweep::Sink;
use crate::plan::{Formulas, Piece};
use crate::{Error, Objective};

/// A block's rows are one residual of its patch at some of its points, then the next residual at the same points.
/// The points that fill up a tile have rows of zeros.
pub(crate) struct Residuals {
    structure: Structure,
    blocks: Vec<Tiles<f64>>,
    scratches: Scratches<f64>,
}

impl Residuals {
    pub(crate) fn new(objective: &Objective) -> Result<Self, Error> {
        let layout = objective.layout();
        let mut structure = Structure { groups: layout.iter().map(|range| range.len()).collect(), blocks: Vec::new() };
        let mut blocks = Vec::new();
        for (index, patch) in objective.patches.iter().enumerate() {
            let (formulas, residuals) = (Formulas::new(&patch.residuals), patch.residuals.len());
            let (sides, program) = (objective.sides(patch), formulas.residuals_and_slopes());
            let stencil = Arc::new(Stencil::new(&sides, &formulas, &program, residuals, patch.points.count()));
            for piece in Piece::blocks(patch, &formulas).map_err(|error| error.in_patch(index))? {
                let tiles = Tiles::new(&stencil, &piece, patch, &layout);
                let rows = residuals * tiles.count() * stencil.points();
                structure.blocks.push(Block { rows, groups: patch.networks.clone() });
                blocks.push(tiles);
            }
        }
        Ok(Self { structure, blocks, scratches: Scratches::new() })
    }
}

impl Problem for Residuals {
    type Error = Error;

    fn structure(&self) -> &Structure {
        &self.structure
    }

    fn residuals(&mut self, parameters: &[f64], mut out: &mut [f64]) -> Result<(), Error> {
        let rows = self.structure.blocks.iter().map(|block| out.split_off_mut(..block.rows).expect("one value a row"));
        rows.collect::<Vec<_>>().into_par_iter().zip(&self.blocks).with_max_len(1).for_each(|(out, tiles)| {
            let points = tiles.stencil.points();
            self.scratches.with(|scratch| {
                tiles.visit(parameters, scratch, |index, tile| {
                    for (residual, out) in out.chunks_exact_mut(tiles.count() * points).enumerate() {
                        out[index * points..][..points].copy_from_slice(tile.output(residual));
                    }
                });
            });
        });
        Ok(())
    }

    fn jacobian(&mut self, parameters: &[f64], blocks: &mut [&mut [f64]]) -> Result<(), Error> {
        let blocks = blocks.par_iter_mut().zip(&self.blocks).zip(&self.structure.blocks);
        blocks.with_max_len(1).for_each(|((out, tiles), &Block { rows, .. })| {
            let points = tiles.stencil.points();
            self.scratches.with(|scratch| {
                tiles.visit(parameters, scratch, |index, mut tile| {
                    for (residual, first) in (index * points..rows).step_by(tiles.count() * points).enumerate() {
                        let mut column = 0;
                        for (side, range) in tiles.sides.iter().enumerate() {
                            let out = &mut out[column * rows + first..];
                            tile.backward(residual, side, Sink::Jacobian { out, stride: rows });
                            column += range.len();
                        }
                    }
                });
            });
        });
        Ok(())
    }
}
