//! What a caller supplies: residuals, their Jacobian, and which parameters each residual depends on.

use std::ops::Range;

use seamline_communicator::Partition;

use super::tiling::starts;

/// Consecutive residuals that depend on the same few parameter groups: a subdomain, or two on an interface.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    /// The number of residuals. Products are fastest with 256 to 512, a multiple of 8.
    pub rows: usize,
    /// Indices into [`Structure::groups`]: distinct, in any order.
    pub groups: Vec<usize>,
}

/// The block sparsity of a Jacobian.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Structure {
    /// The size of each group. The parameters are the groups concatenated.
    pub groups: Vec<usize>,
    /// The residuals are the blocks concatenated.
    pub blocks: Vec<Block>,
}

impl Structure {
    /// The most groups that [`Cholesky`](super::Cholesky) accepts.
    pub const MAX_GROUPS: usize = 1024;

    /// The number of parameters.
    pub fn parameters(&self) -> usize {
        self.groups.iter().sum()
    }

    /// The number of residuals.
    pub fn residuals(&self) -> usize {
        self.blocks.iter().map(|block| block.rows).sum()
    }

    /// The parameter that each column of a block's matrix belongs to.
    pub fn columns(&self, block: &Block) -> impl Iterator<Item = usize> {
        block.groups.iter().flat_map(|&group| {
            let start = self.groups[..group].iter().sum();
            start..start + self.groups[group]
        })
    }

    pub(super) fn width(&self, block: &Block) -> usize {
        block.groups.iter().map(|&group| self.groups[group]).sum()
    }

    /// The blocks that a rank answers for, with their rows. One between two ranks goes with its first group.
    pub(super) fn counted_blocks(&self, partition: &Partition) -> Vec<(usize, Range<usize>)> {
        let blocks = self.blocks.iter().zip(starts(&self.block_sizes())).enumerate();
        let counted = blocks.filter(|(_, (block, _))| block.groups.first().is_none_or(|&g| g < partition.counted()));
        counted.map(|(index, (block, start))| (index, start..start + block.rows)).collect()
    }

    pub(super) fn block_sizes(&self) -> Vec<usize> {
        self.blocks.iter().map(|block| block.rows).collect()
    }
}

/// A loss that is a sum of squares.
pub trait Problem {
    /// Why an evaluation failed. A non-finite residual is not a failure.
    type Error;

    /// The sparsity of the Jacobian, which does not change while one solver is in use.
    fn structure(&self) -> &Structure;

    /// Writes all residuals, block after block. The loss is their sum of squares.
    fn residuals(&mut self, x: &[f64], out: &mut [f64]) -> Result<(), Self::Error>;

    /// Writes one column-major matrix a block, each 64-byte aligned: [`Block::rows`] by the parameters of its groups
    /// in the block's order. It must overwrite every entry.
    fn jacobian(&mut self, x: &[f64], blocks: &mut [&mut [f64]]) -> Result<(), Self::Error>;
}
