//! What a rank can ask of all the others.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use bytemuck::Pod;

use crate::{Communicator, from_bytes};

/// The ranks of a job, as one of them sees them. The default is a job of one. Rank 0 is the *leader*.
#[derive(Clone, Default)]
pub struct Ranks(Option<Arc<Member>>);

struct Member {
    rank: usize,
    size: usize,
    communicator: Box<dyn Communicator>,
    traffic: Mutex<Traffic>,
}

/// What one rank has handed over so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    /// The rounds of messages to single ranks.
    pub exchanges: u64,
    /// The bytes sent in them.
    pub sent_bytes: u64,
    /// The sums over all ranks.
    pub sums: u64,
    /// The bytes of the values summed.
    pub summed_bytes: u64,
}

impl Ranks {
    pub(crate) fn new(rank: usize, size: usize, communicator: impl Communicator + 'static) -> Self {
        let member = Member { rank, size, communicator: Box::new(communicator), traffic: Mutex::default() };
        Self((size > 1).then(|| Arc::new(member)))
    }

    /// This rank's number, from 0.
    pub fn rank(&self) -> usize {
        self.0.as_ref().map_or(0, |member| member.rank)
    }

    /// The number of ranks.
    pub fn size(&self) -> usize {
        self.0.as_ref().map_or(1, |member| member.size)
    }

    /// Whether this is rank 0.
    pub fn is_leader(&self) -> bool {
        self.rank() == 0
    }

    /// Whether there is no other rank.
    pub fn is_alone(&self) -> bool {
        self.0.is_none()
    }

    /// Replaces each value by its sum over the ranks. All get the same bits, so they can safely branch on them.
    pub fn sum(&self, values: &mut [f64]) {
        if let Some(member) = self.0.as_ref().filter(|_| !values.is_empty()) {
            member.count(|traffic| {
                traffic.sums += 1;
                traffic.summed_bytes += size_of_val(values) as u64;
            });
            member.communicator.sum(values);
        }
    }

    /// The [sums](Self::sum) of a few values.
    pub fn totals<const N: usize>(&self, mut values: [f64; N]) -> [f64; N] {
        self.sum(&mut values);
        values
    }

    /// The [sum](Self::sum) of one value.
    pub fn total(&self, value: f64) -> f64 {
        self.totals([value])[0]
    }

    /// Whether it holds on any rank.
    pub fn any(&self, holds: bool) -> bool {
        self.total(holds.into()) > 0.0
    }

    /// The leader's value.
    pub fn of_leader(&self, value: f64) -> f64 {
        self.total(if self.is_leader() { value } else { 0.0 })
    }

    /// On the leader, every rank's values in order. On the others, nothing.
    pub fn collect<T: Pod>(&self, values: Vec<T>) -> Vec<Vec<T>> {
        if !self.is_leader() {
            self.exchange(&[(0, bytemuck::cast_slice(&values).to_vec())]);
            return Vec::new();
        }
        let replies = self.exchange(&Vec::from_iter((1..self.size()).map(|rank| (rank, Vec::new()))));
        std::iter::once(values).chain(replies.iter().map(|bytes| from_bytes(bytes))).collect()
    }

    /// The leader's bytes. Those of the other ranks are not read.
    pub fn broadcast(&self, bytes: Vec<u8>) -> Vec<u8> {
        if !self.is_leader() {
            return self.exchange(&[(0, Vec::new())]).swap_remove(0);
        }
        (1..self.size()).for_each(|rank| drop(self.exchange(&[(rank, bytes.clone())])));
        bytes
    }

    /// What this rank has handed over so far.
    pub fn traffic(&self) -> Traffic {
        self.0.as_ref().map_or_else(Traffic::default, |member| member.count(|traffic| *traffic))
    }

    pub(crate) fn exchange(&self, messages: &[(usize, Vec<u8>)]) -> Vec<Vec<u8>> {
        let Some(member) = &self.0 else { return Vec::new() };
        member.count(|traffic| {
            traffic.exchanges += 1;
            traffic.sent_bytes += messages.iter().map(|(_, bytes)| bytes.len() as u64).sum::<u64>();
        });
        member.communicator.exchange(messages)
    }
}

impl Member {
    fn count<R>(&self, change: impl FnOnce(&mut Traffic) -> R) -> R {
        change(&mut self.traffic.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl fmt::Debug for Ranks {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "rank {} of {}", self.rank(), self.size())
    }
}
