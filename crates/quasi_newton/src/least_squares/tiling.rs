//! The sparsity of a Cholesky factor, and how it is cut into tiles.
//!
//! A *node* is a run of unknowns with one sparsity pattern: a parameter group for JᵀJ, a block of residuals for JJᵀ.
//! Nodes are cut into *strips*, and a pair of strips is a *tile*. None of this depends on the number of threads.

use std::collections::BTreeSet;
use std::ops::Range;

/// The height of faer's AVX-512 kernel, and a multiple of that of its AVX2 kernel.
const KERNEL_ROWS: usize = 48;

/// Consecutive unknowns of one node.
pub(super) struct Strip {
    pub(super) node: usize,
    /// Where it starts in its node.
    pub(super) offset: usize,
    /// Where it lies among all unknowns.
    pub(super) range: Range<usize>,
}

/// Which nodes are coupled, and an order of elimination that keeps the factor sparse.
pub(super) struct Pattern {
    sizes: Vec<usize>,
    order: Vec<usize>,
    /// For each node, those with which it has entries in the matrix, itself included.
    pub(super) coupled: Vec<BTreeSet<usize>>,
    /// For each node, those with which it has entries in the factor.
    pub(super) filled: Vec<BTreeSet<usize>>,
}

impl Pattern {
    /// Nodes of these `sizes`, where all the nodes of each clique are coupled.
    pub(super) fn new(sizes: &[usize], cliques: &[Vec<usize>]) -> Self {
        let mut coupled = Vec::from_iter((0..sizes.len()).map(|node| BTreeSet::from([node])));
        for clique in cliques {
            clique.iter().for_each(|&node| coupled[node].extend(clique.iter().filter(|&&other| sizes[other] > 0)));
        }

        // Minimum degree: eliminate next the node that is coupled to the fewest remaining unknowns.
        let (mut filled, mut order) = (coupled.clone(), Vec::new());
        let mut degrees = Vec::from_iter(coupled.iter().map(|nodes| nodes.iter().map(|&b| sizes[b]).sum::<usize>()));
        let mut remaining = BTreeSet::from_iter(degrees.iter().copied().zip(0..).filter(|&(_, node)| sizes[node] > 0));
        while let Some((_, node)) = remaining.pop_first() {
            let neighbours =
                Vec::from_iter(filled[node].iter().copied().filter(|&b| remaining.remove(&(degrees[b], b))));
            for &a in &neighbours {
                let gained: usize = neighbours.iter().filter(|&&b| filled[a].insert(b)).map(|&b| sizes[b]).sum();
                degrees[a] = degrees[a] + gained - sizes[node];
                remaining.insert((degrees[a], a));
            }
            order.push(node);
        }
        Self { sizes: sizes.to_vec(), order, coupled, filled }
    }

    /// The numbers that the tiles of the matrix and its factor hold together, or a few more.
    pub(super) fn entries(&self) -> u128 {
        let width = self.strip_width() as u128;
        let of_node = |&a: &usize| {
            let earlier = self.coupled[a].range(..a).chain(self.filled[a].range(..a));
            let size = self.sizes[a] as u128;
            size * (size + size.min(width) + earlier.map(|&b| self.sizes[b] as u128).sum::<u128>())
        };
        self.order.iter().map(of_node).sum()
    }

    /// The floating-point operations of a factorisation.
    pub(super) fn operations(&self) -> f64 {
        self.columns().map(|(size, below)| size * (size * size / 3.0 + size * below + below * below)).sum()
    }

    /// The floating-point operations of a solve with the factor and its transpose.
    pub(super) fn solve_operations(&self) -> f64 {
        self.columns().map(|(size, below)| 2.0 * size * size + 4.0 * size * below).sum()
    }

    /// For each node in order of elimination, its size and the rows of the factor below its diagonal block.
    fn columns(&self) -> impl Iterator<Item = (f64, f64)> {
        let mut left = Vec::from_iter(self.sizes.iter().map(|&size| size as f64));
        self.order.iter().map(move |&node| {
            let size = std::mem::take(&mut left[node]);
            (size, self.filled[node].iter().map(|&other| left[other]).sum())
        })
    }

    /// The strips, in order of elimination.
    pub(super) fn strips(&self) -> Vec<Strip> {
        let starts = starts(&self.sizes);
        let widest = self.strip_width();
        let mut strips = Vec::new();
        for &node in &self.order {
            let (start, size) = (starts[node], self.sizes[node]);
            let width = size.div_ceil(size.div_ceil(widest)).next_multiple_of(KERNEL_ROWS);
            let strip = |offset| Strip { node, offset, range: start + offset..start + size.min(offset + width) };
            strips.extend((0..size).step_by(width).map(strip));
        }
        strips
    }

    /// Wide tiles multiply faster, but a small matrix needs narrow ones to give every thread some.
    fn strip_width(&self) -> usize {
        let unknowns: usize = self.sizes.iter().sum();
        (unknowns / 4).next_multiple_of(KERNEL_ROWS).clamp(2 * KERNEL_ROWS, 10 * KERNEL_ROWS)
    }
}

/// Where each run starts when runs of these sizes are concatenated.
pub(super) fn starts(sizes: &[usize]) -> Vec<usize> {
    sizes.iter().scan(0, |next, size| Some(std::mem::replace(next, *next + size))).collect()
}
