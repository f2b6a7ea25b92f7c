//! The damped normal equations, formed in the smaller of the parameter and residual spaces and factorised.

use rayon::prelude::*;

use super::algebra::{Algebra, Space};
use super::checks;
use super::jacobian::Jacobian;
use super::problem::{Problem, Structure};
use super::tiled::Tiled;
use super::tiling::{Pattern, Strip};
use crate::Error;

/// The shape of a [`Cholesky`], known before anything large is allocated.
pub(super) struct Plan {
    space: Space,
    pattern: Pattern,
}

impl Plan {
    pub(super) fn new(structure: &Structure) -> Self {
        // Ordering grows faster than the nodes do, so blocks serve as nodes only up to the limit on groups.
        if structure.residuals() < structure.parameters() && structure.blocks.len() <= Structure::MAX_GROUPS {
            let mut cliques = vec![Vec::new(); structure.groups.len()];
            for (index, block) in structure.blocks.iter().enumerate() {
                let groups = block.groups.iter().filter(|&&group| structure.groups[group] > 0);
                groups.for_each(|&group| cliques[group].push(index));
            }
            Self { space: Space::Residuals, pattern: Pattern::new(&structure.block_sizes(), &cliques) }
        } else {
            let blocks = structure.blocks.iter().filter(|block| block.rows > 0);
            let cliques: Vec<_> = blocks.map(|block| block.groups.clone()).collect();
            Self { space: Space::Parameters, pattern: Pattern::new(&structure.groups, &cliques) }
        }
    }

    /// Those of one factorisation.
    pub(super) fn operations(&self) -> f64 {
        self.pattern.operations()
    }

    /// The numbers that the system will hold.
    pub(super) fn entries(&self) -> u128 {
        self.pattern.entries()
    }
}

/// The floating-point operations that [`Cholesky`] counts for each method of an [`Algebra`].
///
/// An algebra that stores its matrices otherwise can count these instead of its own. A budget of operations then buys
/// the same steps from both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Work {
    /// Forming the normal matrix.
    pub assemble: u64,
    /// One factorisation.
    pub factorise: u64,
    /// One solve with the factor.
    pub divide: u64,
    /// One product of J, or its transpose, with a vector.
    pub apply: u64,
}

impl Work {
    /// The work on a structure that [`Cholesky::new`] would accept. No matrix is allocated.
    pub fn new(structure: &Structure) -> Self {
        let Plan { space, pattern } = Plan::new(structure);
        let mut rows_of_group = vec![0_u64; structure.groups.len()];
        for block in &structure.blocks {
            block.groups.iter().for_each(|&group| rows_of_group[group] += block.rows as u64);
        }
        let blocks = structure.blocks.iter().map(|block| (block.rows as u64, structure.width(block) as u64));
        let groups = rows_of_group.iter().zip(&structure.groups);
        Self {
            assemble: match space {
                Space::Parameters => blocks.clone().map(|(rows, width)| rows * width * width).sum(),
                Space::Residuals => groups.map(|(rows, &size)| rows * rows * size as u64).sum(),
            },
            factorise: pattern.operations() as u64,
            divide: pattern.solve_operations() as u64,
            apply: blocks.map(|(rows, width)| 2 * rows * width).sum(),
        }
    }
}

/// The default [`Algebra`]: J and its normal matrix in memory, and a tiled sparse Cholesky factor.
pub struct Cholesky {
    space: Space,
    jacobian: Jacobian,
    strips: Vec<Strip>,
    gram: Tiled,
    factor: Tiled,
}

impl Cholesky {
    /// Matrices for problems of this structure.
    ///
    /// # Errors
    ///
    /// If a block names a group twice or one that does not exist, there are more than [`Structure::MAX_GROUPS`] groups,
    /// or the matrices would not fit in memory.
    pub fn new(structure: &Structure) -> Result<Self, Error> {
        let Plan { space, pattern } = checks::plan(structure)?;
        let strips = pattern.strips();
        let (gram, factor) = (Tiled::new(&strips, &pattern.coupled), Tiled::new(&strips, &pattern.filled));
        Ok(Self { space, jacobian: Jacobian::new(structure), strips, gram, factor })
    }
}

impl<P: Problem + ?Sized> Algebra<P> for Cholesky {
    fn space(&self) -> Space {
        self.space
    }

    fn evaluate(&mut self, x: &[f64], problem: &mut P) -> Result<(), P::Error> {
        self.jacobian.evaluate(x, problem)
    }

    fn column_squares(&mut self, out: &mut [f64]) -> Result<(), P::Error> {
        self.jacobian.column_squares(out);
        Ok(())
    }

    fn scale_columns(&mut self, scales: &[f64]) -> Result<(), P::Error> {
        self.jacobian.scale_columns(scales);
        Ok(())
    }

    fn assemble(&mut self, operations: &mut u64) -> Result<f64, P::Error> {
        let operator = match self.space {
            Space::Parameters => self.jacobian.transposed(),
            Space::Residuals => self.jacobian.direct(),
        };
        *operations += self.gram.tiles_mut().map(|tile| operator.gram(&self.strips, tile)).sum::<u64>();
        Ok(self.gram.diagonal().sum())
    }

    fn factorise(&mut self, lambda: f64, operations: &mut u64) -> Result<bool, P::Error> {
        Ok(self.factor.factorise(&self.gram, lambda, operations))
    }

    fn divide(&mut self, b: &mut [f64], operations: &mut u64) -> Result<(), P::Error> {
        *operations += self.factor.solve(&self.strips, b);
        Ok(())
    }

    fn apply(&mut self, v: &[f64], out: &mut [f64], operations: &mut u64) -> Result<(), P::Error> {
        *operations += self.jacobian.direct().apply(v, out);
        Ok(())
    }

    fn apply_transposed(&mut self, r: &[f64], out: &mut [f64], operations: &mut u64) -> Result<(), P::Error> {
        *operations += self.jacobian.transposed().apply(r, out);
        Ok(())
    }
}
