//! An engine for one rank's part of a loss.

use std::ops::Range;

use bytemuck::Pod;
use seamline_communicator::Partition;
use seamline_engine::{Backend, Engine, Error, Evaluation, Gradients, Objective, Real};
use seamline_model::Term;

use super::Share;

/// An engine that takes the parameters of the rank's own networks, fetches those of their neighbours, and gives the own networks'
/// gradients. The loss of a term that counts on another rank is zero.
pub(crate) struct SharedEngine<T> {
    engine: Box<dyn Engine<T>>,
    partition: Partition,
    /// The parameters of the networks that the engine has, and where each one's lie.
    held: Vec<T>,
    layout: Vec<Range<usize>>,
    /// The terms that are evaluated here and count elsewhere.
    borrowed: Vec<usize>,
    /// Where each of this rank's gradients by the unknowns lies among those of all ranks.
    common_rows: Vec<usize>,
    /// The number of such gradients on all ranks.
    common_row_count: usize,
    evaluation: Evaluation<T>,
}

impl<T: Real + Pod> SharedEngine<T> {
    pub(crate) fn new(
        backend: Backend,
        objective: &Objective,
        terms: &[Term],
        share: &Share,
        gradients: Gradients,
    ) -> Result<Self, Error> {
        let mut objective = objective.clone();
        let partition = share.partition.clone();
        let is_borrowed = |term: usize| !share.counts(terms[term]);
        let mut common_rows = vec![0];
        let mut common_row_count = 1;
        if let Some(common) = partition.common() {
            // Borrowed terms read a copy of the unknowns, which keeps their gradients out of the sum over the ranks.
            let copy = objective.networks.len();
            objective.networks.push(objective.networks[common].clone());
            let patches = objective.patches.iter_mut().filter(|patch| is_borrowed(patch.term));
            patches.flat_map(|patch| &mut patch.networks).filter(|side| **side == common).for_each(|side| *side = copy);
            if gradients == Gradients::PerTerm {
                // The terms that read the unknowns: on this rank, and on any.
                let own = objective.terms_by_network().swap_remove(common);
                let all = share.terms_on_any_rank(&own, objective.terms);
                common_rows = own.iter().map(|term| all.partition_point(|other| other < term)).collect();
                common_row_count = all.len();
            }
        }
        let layout = objective.layout();
        Ok(Self {
            engine: backend.engine(&objective, gradients)?,
            partition,
            held: vec![T::ZERO; layout.last().map_or(0, |range| range.end)],
            layout,
            borrowed: objective.patches.iter().map(|patch| patch.term).filter(|&term| is_borrowed(term)).collect(),
            common_rows,
            common_row_count,
            evaluation: Evaluation { losses: Vec::new(), gradients: Vec::new() },
        })
    }

    /// Fills in the held parameters: this rank's own, its neighbours' and those of the unknowns. Collective.
    fn fetch(&mut self, own: &[T]) {
        self.held[..own.len()].copy_from_slice(own);
        for ([_, ghost], values) in self.partition.exchange(|[place, _]| own[self.layout[place].clone()].to_vec()) {
            self.held[self.layout[ghost].clone()].copy_from_slice(&values);
        }
        let Some(range) = self.partition.common().map(|common| self.layout[common].clone()) else { return };
        // Only the leader's own parameters reach this far.
        let mut values = Vec::from_iter(range.clone().map(|index| own.get(index).map_or(0.0, |value| value.wide())));
        self.partition.ranks().sum(&mut values);
        for range in [&range, &self.layout[self.layout.len() - 1]] {
            self.held[range.clone()].iter_mut().zip(&values).for_each(|(held, &value)| *held = T::of(value));
        }
    }
}

impl<T: Real + Pod> Engine<T> for SharedEngine<T> {
    fn evaluate(&mut self, own: &[T]) -> Result<&Evaluation<T>, Error> {
        self.fetch(own);
        let found = self.engine.evaluate(&self.held)?;
        let Evaluation { losses, gradients } = &mut self.evaluation;
        losses.clone_from(&found.losses);
        self.borrowed.iter().for_each(|&term| losses[term] = 0.0);
        found.gradients[..self.partition.own()].clone_into(gradients);
        if let Some(common) = self.partition.common() {
            let width = self.layout[common].len();
            let mut rows = vec![0.0; self.common_row_count * width];
            for (place, row) in self.common_rows.iter().zip(&found.gradients[common]) {
                rows[place * width..].iter_mut().zip(row).for_each(|(sum, value)| *sum = value.wide());
            }
            self.partition.ranks().sum(&mut rows);
            if self.partition.ranks().is_leader() {
                gradients.push(rows.chunks(width).map(|row| row.iter().map(|&sum| T::of(sum)).collect()).collect());
            }
        }
        Ok(&self.evaluation)
    }

    fn set_active(&mut self, patch: usize, active: bool) {
        self.engine.set_active(patch, active);
    }

    fn operations(&self) -> Option<f64> {
        self.engine.operations()
    }
}
