//! One rank's part of a loss: its subdomains, and the copies of their neighbours that its interfaces need.
//!
//! Every rank runs the same trainer on the same model, and so takes the same decisions. Only the loss is shared out.
//! An interface between two ranks is evaluated on both, and counts on that of its first subdomain.

mod balance;
mod engine;
mod state;

use std::ops::Range;

pub(crate) use engine::SharedEngine;
use seamline_communicator::{Partition, Ranks};
use seamline_pde_zoo::Problem;
pub(crate) use state::collect_state;

use crate::loss::Site;
use crate::{Model, Term};

/// Its items are the networks, of which that of the unknown constants is the common one.
#[derive(Clone)]
pub(crate) struct Share {
    pub(crate) partition: Partition,
    /// By place, where the network's parameters lie among the model's.
    pub(crate) ranges: Vec<Range<usize>>,
    /// The number of the model's parameters.
    pub(crate) parameters: usize,
}

impl Share {
    pub(crate) fn new(ranks: &Ranks, problem: &Problem, sites: &[Site], model: &Model) -> Self {
        let links = sites.iter().filter_map(|site| site.term.subdomains().try_into().ok());
        let owners = balance::owners(ranks.size(), problem, sites, model);
        let (partition, ranges) = (Partition::new(ranks, &owners, links, !model.unknowns.is_empty()), model.ranges());
        let ranges = partition.items().iter().map(|&network| ranges[network].clone()).collect();
        Self { partition, ranges, parameters: model.parameters.len() }
    }

    pub(crate) fn ranks(&self) -> &Ranks {
        self.partition.ranks()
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

    /// The first of those: the entries of its [own networks](Self::own_networks).
    pub(crate) fn own(&self, whole: &[f64]) -> Vec<f64> {
        let mut held = self.held(whole);
        held.truncate(self.own_entries().count());
        held
    }

    /// The whole vector, on every rank, from each one's own or held entries.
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
