//! One rank's part of a loss: its subdomains, and the copies of their neighbours that its interfaces need.
//!
//! Every rank runs the same trainer on the same model, and so takes the same decisions. Only the loss is shared out.
//! An interface between two ranks is evaluated on both, and counts on the rank of its first subdomain.
//!
//! Training communicates only through this module, the optimizers' algebra and the driver. A method that is called
//! *collective* must be called by all ranks in the same order.

mod balance;
mod engine;
mod state;

use std::ops::Range;

pub(crate) use engine::SharedEngine;
use seamline_collocation::Site;
use seamline_communicator::{Partition, Ranks};
use seamline_engine::Objective;
use seamline_model::{Networks, Term};
use seamline_pde_zoo::Problem;

/// The networks and loss terms that one rank works on.
#[derive(Clone)]
pub(crate) struct Share {
    /// Its items are the networks. The network of the unknown constants is the common item.
    pub(crate) partition: Partition,
    /// For each network that this rank holds, where its parameters lie among the model's.
    pub(crate) ranges: Vec<Range<usize>>,
    /// The number of the model's parameters.
    pub(crate) parameters: usize,
}

impl Share {
    pub(crate) fn new(ranks: &Ranks, problem: &Problem, sites: &[Site], model: &Networks) -> Self {
        let links = sites.iter().filter_map(|site| site.term.subdomains().try_into().ok());
        let owners = balance::owners(ranks.size(), problem, sites, model);
        let partition = Partition::new(ranks, &owners, links, !model.unknowns.is_empty());
        let ranges = model.ranges();
        let ranges = partition.items().iter().map(|&network| ranges[network].clone()).collect();
        Self { partition, ranges, parameters: model.parameters.len() }
    }

    fn ranks(&self) -> &Ranks {
        self.partition.ranks()
    }

    /// Whether one process holds the whole loss.
    pub(crate) fn is_whole(&self) -> bool {
        self.ranks().is_alone()
    }

    /// The sum of a value to which each rank gives its own part. Collective.
    pub(crate) fn total(&self, own: f64) -> f64 {
        self.ranks().total(own)
    }

    /// Replaces each value by its [total](Self::total). Collective.
    pub(crate) fn add_up(&self, own: &mut [f64]) {
        self.ranks().sum(own);
    }

    /// The terms, out of `count`, that some rank has among its `own`, in order. Collective.
    pub(crate) fn terms_on_any_rank(&self, own: &[usize], count: usize) -> Vec<usize> {
        let mut ranks_with_term = vec![0.0; count];
        own.iter().for_each(|&term| ranks_with_term[term] = 1.0);
        self.add_up(&mut ranks_with_term);
        Vec::from_iter((0..count).filter(|&term| ranks_with_term[term] > 0.0))
    }

    /// For each of this rank's [own networks](Self::own_networks), the term of each of its gradients. Collective.
    pub(crate) fn terms_of_gradients(&self, objective: &Objective) -> Vec<Vec<usize>> {
        let mut terms = objective.terms_by_network();
        if let Some(common) = self.partition.common() {
            terms[common] = self.terms_on_any_rank(&terms[common], objective.terms);
        }
        terms.truncate(self.partition.counted());
        terms
    }

    /// Whether something holds on any rank. Collective.
    pub(crate) fn holds_anywhere(&self, holds_here: bool) -> bool {
        self.ranks().any(holds_here)
    }

    /// On the leader, the text of the rank that has the largest `size`; elsewhere nothing. Collective.
    pub(crate) fn text_of_largest(&self, size: f64, text: String) -> String {
        let sizes = self.ranks().collect(vec![size]).concat();
        let texts = self.ranks().collect(text.into_bytes());
        let largest = sizes.into_iter().zip(texts).max_by(|a, b| a.0.total_cmp(&b.0));
        largest.map_or_else(String::new, |(_, text)| String::from_utf8_lossy(&text).into_owned())
    }

    /// The networks that this rank updates: those of its subdomains and, on the leader, that of the unknowns.
    pub(crate) fn own_networks(&self) -> &[usize] {
        &self.partition.items()[..self.partition.counted()]
    }

    pub(crate) fn owns(&self, subdomain: usize) -> bool {
        self.partition.place(subdomain).is_some_and(|place| place < self.partition.own())
    }

    /// Whether this rank evaluates a term.
    pub(crate) fn holds(&self, term: Term) -> bool {
        term.subdomains().iter().any(|&subdomain| self.owns(subdomain))
    }

    /// Whether a term's value counts on this rank.
    pub(crate) fn counts(&self, term: Term) -> bool {
        self.owns(term.subdomains()[0])
    }

    /// Of a vector with an entry for each of the model's parameters, those of the networks that this rank holds.
    pub(crate) fn held(&self, whole: &[f64]) -> Vec<f64> {
        self.ranges.iter().flat_map(|range| &whole[range.clone()]).copied().collect()
    }

    /// Of such a vector, the entries of this rank's [own networks](Self::own_networks).
    pub(crate) fn own(&self, whole: &[f64]) -> Vec<f64> {
        let mut held = self.held(whole);
        held.truncate(self.own_entries().count());
        held
    }

    /// The whole vector, on every rank, from each one's own or held entries. Collective.
    pub(crate) fn whole(&self, own: &[f64]) -> Vec<f64> {
        let mut whole = vec![0.0; self.parameters];
        self.own_entries().zip(own).for_each(|(index, &value)| whole[index] = value);
        self.ranks().sum(&mut whole);
        whole
    }

    fn own_entries(&self) -> impl Iterator<Item = usize> {
        self.ranges[..self.partition.counted()].iter().cloned().flatten()
    }
}
