//! The weak modes of all groups, with the common group: a small sparse system that every rank holds and factorises.

use std::collections::BTreeMap;
use std::ops::Range;

use faer::{MatMut, MatRef};
use rayon::prelude::*;
use seamline_communicator::Partition;

use crate::least_squares::tiled::Tiled;
use crate::least_squares::tiling::{Pattern, Strip, starts};

/// Which unknowns there are, and room for the matrix's blocks below the diagonal.
pub(super) struct Assembly {
    /// By item of the partition.
    sizes: Vec<usize>,
    pattern: Pattern,
    /// Where each block begins, by its column's item and its row's.
    firsts: BTreeMap<[usize; 2], usize>,
    entries: Vec<f64>,
}

impl Assembly {
    /// For groups with so many `weak` modes. Its factorisation grows faster than the number of groups, so each group
    /// gives up the same share of them until that takes no more than `budget` operations.
    pub(super) fn new(partition: &Partition, weak: &[usize], common: Option<usize>, budget: f64) -> Self {
        let last = weak.len();
        let mut pairs = partition.links().to_vec();
        pairs.extend(common.iter().flat_map(|_| (0..last).map(|item| [item, last])));
        let cliques = Vec::from_iter(pairs.iter().map(|pair| pair.to_vec()));
        let plan = |share: f64| {
            let sizes = Vec::from_iter(weak.iter().map(|&weak| (share * weak as f64).ceil() as usize).chain(common));
            (Pattern::new(&sizes, &cliques), sizes)
        };
        let (pattern, sizes) = match plan(1.0) {
            (pattern, _) if pattern.operations() > budget => plan((budget / pattern.operations()).cbrt()),
            whole => whole,
        };
        pairs.extend(common.map(|_| [last; 2]));
        let areas = Vec::from_iter(pairs.iter().map(|&[a, b]| sizes[a] * sizes[b]));
        let firsts = pairs.into_iter().zip(starts(&areas)).collect();
        Self { sizes, pattern, firsts, entries: vec![0.0; areas.iter().sum()] }
    }

    pub(super) fn size(&self, item: usize) -> usize {
        self.sizes[item]
    }

    /// Sets the block of an item's columns and a later item's rows to the top left of `block`. A group's diagonal block
    /// is the identity; that of the common group is the sum of what the ranks set.
    pub(super) fn set(&mut self, [column, row]: [usize; 2], block: MatRef<f64>) {
        let (rows, columns) = (self.sizes[row], self.sizes[column]);
        let entries = &mut self.entries[self.firsts[&[column, row]]..][..rows * columns];
        MatMut::from_column_major_slice_mut(entries, rows, columns).copy_from(block.submatrix(0, 0, rows, columns));
    }

    /// Adds up the ranks' blocks. `None` if the matrix is not numerically positive definite.
    pub(super) fn factorise(mut self, partition: &Partition, operations: &mut u64) -> Option<Coarse> {
        partition.ranks().sum(&mut self.entries);
        let strips = self.pattern.strips();
        let mut factor = Tiled::new(&strips, &self.pattern.filled);
        factor.tiles_mut().for_each(|tile| {
            let (rows, columns) = (&strips[tile.row], &strips[tile.column]);
            match self.block(rows.node, columns.node) {
                Some(block) => {
                    let part = block.submatrix(rows.offset, columns.offset, rows.range.len(), columns.range.len());
                    tile.values.as_mut().copy_from(part);
                }
                None if tile.row == tile.column => tile.values.diagonal_mut().column_vector_mut().fill(1.0),
                None => {}
            }
        });
        let ranges = starts(&self.sizes).into_iter().zip(&self.sizes).map(|(at, size)| at..at + size).collect();
        factor.factorise_in_place(operations).then_some(Coarse { ranges, strips, factor })
    }

    fn block(&self, row: usize, column: usize) -> Option<MatRef<'_, f64>> {
        if row < column {
            return self.block(column, row).map(MatRef::transpose);
        }
        let (first, rows, columns) = (*self.firsts.get(&[column, row])?, self.sizes[row], self.sizes[column]);
        Some(MatRef::from_column_major_slice(&self.entries[first..][..rows * columns], rows, columns))
    }
}

pub(super) struct Coarse {
    /// Where each item's unknowns lie.
    pub(super) ranges: Vec<Range<usize>>,
    strips: Vec<Strip>,
    factor: Tiled,
}

impl Coarse {
    pub(super) fn unknowns(&self) -> usize {
        self.ranges.last().map_or(0, |range| range.end)
    }

    /// Replaces each rank's part of a right side by the solution for their sum. Returns the operations that it took.
    pub(super) fn solve(&self, partition: &Partition, b: &mut [f64]) -> u64 {
        partition.ranks().sum(b);
        self.factor.solve(&self.strips, b)
    }
}
