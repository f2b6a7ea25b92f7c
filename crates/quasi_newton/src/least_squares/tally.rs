//! Sums over all parameters or all residuals, of which several ranks may each hold some.

use std::ops::Range;

use seamline_communicator::{Partition, Ranks};

use super::problem::Structure;

/// The entries that this rank answers for.
pub(super) struct Tally {
    ranks: Ranks,
    /// So many of the first.
    parameters: usize,
    residuals: Vec<Range<usize>>,
    /// The parameters of all ranks.
    pub(super) all_parameters: f64,
}

impl Tally {
    pub(super) fn whole(structure: &Structure) -> Self {
        let (parameters, residuals) = (structure.parameters(), Vec::from_iter(Some(0..structure.residuals())));
        Self { ranks: Ranks::default(), parameters, residuals, all_parameters: parameters as f64 }
    }

    pub(super) fn new(structure: &Structure, partition: &Partition) -> Self {
        let (ranks, parameters) = (partition.ranks().clone(), structure.groups.iter().take(partition.counted()).sum());
        let residuals = structure.counted_blocks(partition).into_iter().map(|(_, rows)| rows).collect();
        Self { all_parameters: ranks.total(parameters as f64), ranks, parameters, residuals }
    }

    pub(super) fn over_residuals(&self, term: impl Fn(usize) -> f64) -> f64 {
        self.ranks.total(self.residuals.iter().cloned().flatten().map(term).sum())
    }

    /// The lengths of vectors with an entry a parameter.
    pub(super) fn norms<const N: usize>(&self, vectors: [&[f64]; N]) -> [f64; N] {
        let squares = vectors.map(|vector| vector[..self.parameters].iter().map(|entry| entry * entry).sum());
        self.ranks.totals(squares).map(f64::sqrt)
    }
}
