//! The sparsity of a Cholesky factor, and how it is cut into tiles.
//!
//! A *node* is a run of unknowns with one sparsity pattern: a parameter group for JᵀJ, a block of residuals for JJᵀ.
//! Nodes are cut into *strips*, and a pair of strips is a *tile*. None of this depends on the number of threads.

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
    /// Whether a pair of nodes has entries in the matrix.
    pub(super) coupled: Vec<Vec<bool>>,
    /// Whether a pair of nodes has entries in the factor.
    pub(super) filled: Vec<Vec<bool>>,
}

impl Pattern {
    /// Nodes of these `sizes`, where all the nodes of each clique are coupled.
    pub(super) fn new(sizes: &[usize], cliques: &[Vec<usize>]) -> Self {
        let count = sizes.len();
        let mut coupled: Vec<Vec<_>> = (0..count).map(|a| (0..count).map(|b| a == b).collect()).collect();
        cliques.iter().for_each(|clique| connect(&mut coupled, clique));

        // Minimum degree: eliminate next the node that is coupled to the fewest remaining unknowns.
        let mut filled = coupled.clone();
        let mut remaining: Vec<_> = (0..count).filter(|&node| sizes[node] > 0).collect();
        let mut order = Vec::new();
        let degree =
            |row: &[bool], nodes: &[usize]| nodes.iter().filter(|&&b| row[b]).map(|&b| sizes[b]).sum::<usize>();
        while let Some(next) = (0..remaining.len()).min_by_key(|&i| degree(&filled[remaining[i]], &remaining)) {
            let node = remaining.remove(next);
            let neighbours: Vec<_> = remaining.iter().copied().filter(|&other| filled[node][other]).collect();
            connect(&mut filled, &neighbours);
            order.push(node);
        }
        Self { sizes: sizes.to_vec(), order, coupled, filled }
    }

    /// The numbers that the tiles of the matrix and its factor hold together, or a few more.
    pub(super) fn entries(&self) -> u128 {
        let width = self.strip_width() as u128;
        let mut entries = 0;
        for (position, &a) in self.order.iter().enumerate() {
            let size = self.sizes[a] as u128;
            entries += size * (size + size.min(width));
            for &b in &self.order[..position] {
                entries +=
                    size * self.sizes[b] as u128 * (u128::from(self.coupled[a][b]) + u128::from(self.filled[a][b]));
            }
        }
        entries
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

fn connect(adjacent: &mut [Vec<bool>], clique: &[usize]) {
    for &a in clique {
        clique.iter().for_each(|&b| adjacent[a][b] = true);
    }
}

/// Where each run starts when runs of these sizes are concatenated.
pub(super) fn starts(sizes: &[usize]) -> Vec<usize> {
    sizes.iter().scan(0, |next, size| Some(std::mem::replace(next, *next + size))).collect()
}
