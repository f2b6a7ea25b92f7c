//! A patch point by point, for any networks. Each tile stays in cache from its forward pass to its backward pass.

use std::ops::Range;
use std::sync::Arc;

use super::kernels;
use super::scratch::{Aligned, Scratch};
use super::stencil::{Stencil, Tile};
use super::sweep::Sink;
use super::{MOST_SIDES, chunks};
use crate::plan::{Formulas, Piece};
use crate::{Error, Objective, Patch, Real};

/// Some consecutive tiles of a patch, and all that is needed to run them.
pub(super) struct Tiles<T> {
    pub(super) stencil: Arc<Stencil<T>>,
    tiles: Aligned<T>,
    /// Where each side's parameters lie.
    pub(super) sides: Vec<Range<usize>>,
}

impl<T: Real> Tiles<T> {
    pub(super) fn new(stencil: &Arc<Stencil<T>>, piece: &Piece, patch: &Patch, layout: &[Range<usize>]) -> Self {
        let sides = patch.networks.iter().map(|&network| layout[network].clone()).collect();
        Self { stencil: Arc::clone(stencil), tiles: stencil.tiles(&piece.cloud, &piece.columns), sides }
    }

    pub(super) fn count(&self) -> usize {
        self.tiles.len() / self.stencil.tile_len()
    }

    /// Runs each tile forward, and hands it on with its index.
    pub(super) fn visit(&self, parameters: &[T], scratch: &mut Scratch<T>, mut visit: impl FnMut(usize, Tile<T>)) {
        let sides: [&[T]; MOST_SIDES] =
            std::array::from_fn(|side| self.sides.get(side).map_or(&[][..], |range| &parameters[range.clone()]));
        for (index, tile) in self.tiles.chunks_exact(self.stencil.tile_len()).enumerate() {
            visit(index, self.stencil.forward(&sides, tile, scratch));
        }
    }
}

/// Tiles whose loss and gradient are summed.
pub(super) struct Scattered<T> {
    tiles: Tiles<T>,
    /// The gradient for each side, from the last run.
    pub(super) gradients: Vec<Vec<T>>,
}

impl<T: Real> Scattered<T> {
    pub(super) fn split(objective: &Objective, layout: &[Range<usize>], patch: &Patch) -> Result<Vec<Self>, Error> {
        let (formulas, count) = (Formulas::new(&patch.residuals), patch.points.count());
        let whole = Piece::whole(patch, &formulas)?;
        let stencil = Arc::new(Stencil::new(&objective.sides(patch), &formulas, &formulas.loss_and_slopes(), 1, count));
        let chunk = |tiles: Range<usize>| {
            let piece = whole.part(tiles.start * stencil.points()..tiles.end * stencil.points());
            let tiles = Tiles::new(&stencil, &piece, patch, layout);
            Self { gradients: tiles.sides.iter().map(|side| vec![T::ZERO; side.len()]).collect(), tiles }
        };
        Ok(chunks(count.div_ceil(stencil.points()), 3 * stencil.cost()).map(chunk).collect())
    }

    pub(super) fn cost(&self) -> usize {
        3 * self.tiles.stencil.cost() * self.tiles.count()
    }

    /// Gives the loss, and leaves the gradients.
    pub(super) fn run(&mut self, parameters: &[T], scratch: &mut Scratch<T>) -> f64 {
        self.gradients.iter_mut().for_each(|gradient| gradient.fill(T::ZERO));
        let mut loss = 0.0;
        self.tiles.visit(parameters, scratch, |_, mut tile| {
            loss += kernels::sum(tile.output(0));
            for (side, gradient) in self.gradients.iter_mut().enumerate() {
                tile.backward(0, side, Sink::Gradient(gradient));
            }
        });
        loss
    }
}
