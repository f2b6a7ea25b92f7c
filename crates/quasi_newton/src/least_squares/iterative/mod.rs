//! The damped normal equations of many groups, at a cost in proportion to their number.
//!
//! Each group's diagonal block is factorised, which is block Jacobi. In the coordinates that make it the identity, only
//! a few directions move the residuals that the group shares with its neighbours: its [modes](group). All others are
//! solved for at once. Conjugate gradients iterate on the modes, without the Jacobian.
//!
//! A mode that moves the shared residuals and hardly any others costs next to nothing if the neighbours move with it,
//! so such *weak* modes make up the slow errors. They form the [coarse] level, which is solved exactly. If every other
//! mode has a share τ of its square in the group's own residuals, the rest has a condition number of at most 2 / τ,
//! whatever the damping and the number of groups. This is a coarse space of the GenEO kind.

mod coarse;
mod dense;
mod group;
mod reduced;

use std::ops::Range;

use faer::{Mat, MatRef};
use group::{Group, Reduction};
use rayon::prelude::*;
use reduced::Reduced;
use seamline_communicator::{Partition, Ranks};

use super::algebra::{Algebra, Space};
use super::checks;
use super::cholesky::Plan;
use super::jacobian::Jacobian;
use super::problem::{Problem, Structure};
use super::tiling::starts;
use crate::Error;

/// The operations that a group's modes and the iterations on them take, in cubes of its size.
const CUBES_A_GROUP: f64 = 10.0;

/// An [`Algebra`] for many groups with few neighbours each, on one rank or several.
///
/// Its solves are inexact: the error is about 1e-2 of the solution, in the norm of the matrix.
pub struct ConjugateGradients {
    partition: Partition,
    jacobian: Jacobian,
    /// Where each group's parameters lie.
    ranges: Vec<Range<usize>>,
    /// This rank's own.
    groups: Vec<Group>,
    /// The blocks that this rank answers for and that involve the common group, with their rows.
    common_blocks: Vec<(usize, Range<usize>)>,
    /// Their part of the common group's diagonal block.
    corner: Mat<f64>,
    has_coarse_level: bool,
    reduced: Option<Reduced>,
    effort: Effort,
}

/// The work of the iterations so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effort {
    /// The systems solved.
    pub solves: u64,
    /// The iterations in all of them.
    pub iterations: u64,
    /// The unknowns of the latest coarse level.
    pub coarse_unknowns: usize,
}

impl ConjugateGradients {
    /// Matrices for problems of this structure, in one process. The last group may be `common`: small, and involved in
    /// any number of blocks.
    ///
    /// # Errors
    ///
    /// If a block names a group twice or one that does not exist, or the matrices would not fit in memory.
    pub fn new(structure: &Structure, has_common: bool) -> Result<Self, Error> {
        checks::blocks(structure)?;
        let count = structure.groups.len().saturating_sub(has_common.into());
        let pairs = structure.blocks.iter().flat_map(|block| {
            let groups = || block.groups.iter().copied().filter(|&group| group < count);
            groups().flat_map(move |a| groups().filter(move |&b| a < b).map(move |b| [a, b]))
        });
        Self::among(structure, &Partition::new(&Ranks::default(), &vec![0; count], pairs, has_common))
    }

    /// Matrices for one rank's part of a problem. Its groups are the items that it holds, by place. Its blocks are all
    /// that involve one of its own groups, each with the same rows and order of groups as on any other rank. Two groups
    /// that share a block must be linked, unless one is the common one, which comes last in a block.
    ///
    /// # Errors
    ///
    /// Those of [`new`](Self::new), and if the groups are not as many as the items.
    pub fn among(structure: &Structure, partition: &Partition) -> Result<Self, Error> {
        let (expected, found) = (partition.items().len(), structure.groups.len());
        if expected != found {
            return Err(Error::Length { what: "groups", expected, found });
        }
        checks::iterative(structure, partition.own())?;
        let ranges = starts(&structure.groups).into_iter().zip(&structure.groups).map(|(at, size)| at..at + size);
        let mut common_blocks = structure.counted_blocks(partition);
        common_blocks
            .retain(|(block, _)| structure.blocks[*block].groups.iter().any(|&g| Some(g) == partition.common()));
        Ok(Self {
            partition: partition.clone(),
            jacobian: Jacobian::new(structure),
            ranges: ranges.collect(),
            groups: Group::all(structure, partition),
            common_blocks,
            corner: Mat::new(),
            has_coarse_level: true,
            reduced: None,
            effort: Effort::default(),
        })
    }

    /// Whether it is counted to take fewer operations than [`Cholesky`](super::Cholesky), in one process.
    pub fn is_cheaper(structure: &Structure) -> bool {
        if structure.groups.len() > Structure::MAX_GROUPS || checks::blocks(structure).is_err() {
            return true;
        }
        let power = |group: &usize, power| (structure.groups[*group] as f64).powi(power);
        let shared = structure.blocks.iter().filter(|block| block.groups.len() > 1);
        let traces: f64 = shared.flat_map(|block| block.groups.iter().map(|g| block.rows as f64 * power(g, 2))).sum();
        let modes: f64 = (0..structure.groups.len()).map(|group| CUBES_A_GROUP * power(&group, 3)).sum();
        traces + modes < Plan::new(structure).operations()
    }

    /// Leaves block Jacobi on its own, to measure what the coarse level is worth.
    pub fn without_coarse_level(self) -> Self {
        Self { has_coarse_level: false, ..self }
    }

    fn common_range(&self) -> Range<usize> {
        self.partition.common().map_or(0..0, |common| self.ranges[common].clone())
    }

    /// The common group's columns in each block that this rank answers for, with the block's rows.
    fn common_pieces(&self) -> impl Iterator<Item = (MatRef<'_, f64>, Range<usize>)> {
        let piece = |block: usize| self.jacobian.piece(block, self.partition.common()?);
        self.common_blocks.iter().filter_map(move |(block, rows)| Some((piece(*block)?, rows.clone())))
    }

    /// Those of a product with J, which all ranks' counts add up to however the groups are shared out.
    fn product_operations(&self) -> u64 {
        self.groups.iter().map(Group::product_operations).sum()
    }
}

impl<P: Problem + ?Sized> Algebra<P> for ConjugateGradients {
    fn space(&self) -> Space {
        Space::Parameters
    }

    fn effort(&self) -> Option<Effort> {
        Some(self.effort)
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
        let (jacobian, common) = (&self.jacobian, self.partition.common());
        *operations += self.groups.par_iter_mut().map(|group| group.assemble(jacobian, common)).sum::<u64>();
        let mut corner = Mat::zeros(self.common_range().len(), self.common_range().len());
        self.common_pieces().for_each(|(piece, _)| dense::add_product(corner.as_mut(), 1.0, piece.transpose(), piece));
        let trace = self.groups.iter().map(Group::trace).sum::<f64>() + corner.diagonal().column_vector().sum();
        self.corner = corner;
        Ok(self.partition.ranks().total(trace))
    }

    fn factorise(&mut self, lambda: f64, operations: &mut u64) -> Result<bool, P::Error> {
        self.reduced = None;
        let reduce = |group: &Group| group.reduce(&self.jacobian, lambda);
        let reductions: Option<Vec<Reduction>> = self.groups.par_iter().with_max_len(1).map(reduce).collect();
        let has_failed = self.partition.ranks().any(reductions.is_none());
        let Some(mut reductions) = reductions.filter(|_| !has_failed) else { return Ok(false) };
        if !self.has_coarse_level {
            reductions.iter_mut().for_each(|reduction| reduction.weak = 0);
        }
        self.reduced = Reduced::new(&self.partition, reductions, self.corner.clone(), lambda, operations);
        Ok(self.reduced.is_some())
    }

    /// Reads the entries of `b` that this rank answers for, and writes all.
    fn divide(&mut self, b: &mut [f64], operations: &mut u64) -> Result<(), P::Error> {
        let Some(reduced) = &self.reduced else { return Ok(()) };
        let own = Vec::from_iter(self.ranges[..self.groups.len()].iter().map(|range| &b[range.clone()]));
        let solution = reduced.solve(&self.partition, &own, &b[self.common_range()], operations);
        let ghosts = self.partition.exchange(|[own, _]| solution.groups[own].clone());
        let ghosts = ghosts.into_iter().map(|([_, ghost], values)| (ghost, values));
        for (place, values) in solution.groups.into_iter().enumerate().chain(ghosts) {
            b[self.ranges[place].clone()].copy_from_slice(&values);
        }
        b[self.common_range()].copy_from_slice(&solution.common);
        let Effort { solves, iterations, .. } = self.effort;
        let coarse_unknowns = reduced.coarse_unknowns();
        self.effort = Effort { solves: solves + 1, iterations: iterations + solution.iterations, coarse_unknowns };
        Ok(())
    }

    fn apply(&mut self, v: &[f64], out: &mut [f64], operations: &mut u64) -> Result<(), P::Error> {
        self.jacobian.direct().apply(v, out);
        *operations += self.product_operations();
        Ok(())
    }

    /// The entries of ghosts have no meaning.
    fn apply_transposed(&mut self, r: &[f64], out: &mut [f64], operations: &mut u64) -> Result<(), P::Error> {
        self.jacobian.transposed().apply(r, out);
        // A block between two ranks is on both, and must count once.
        let common = &mut out[self.common_range()];
        common.fill(0.0);
        self.common_pieces().for_each(|(piece, rows)| dense::add_image(common, 1.0, piece.transpose(), &r[rows]));
        self.partition.ranks().sum(common);
        *operations += self.product_operations();
        Ok(())
    }
}
