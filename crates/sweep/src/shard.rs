//! One of several shares of a sweep, for machines that train side by side.

use std::str::FromStr;

use crate::{Error, Job, Store};

/// The `I`th of `N` shares of some jobs, counted from 1. It parses from `I/N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// The one share that is everything.
    pub const WHOLE: Self = Self { index: 1, count: 1 };
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.split_once('/').map(|(index, count)| (index.parse(), count.parse())) {
            Some((Ok(index), Ok(count))) if (1..=count).contains(&index) => Ok(Self { index, count }),
            _ => Err(Error::Plan(format!("expected I/N with I from 1 to N, such as 2/8, found `{text}`"))),
        }
    }
}

impl Store {
    /// A shard's jobs. The distinct runs are dealt out in turn, finished or not, so the shards of one list of jobs
    /// divide it exactly, whenever and wherever each of them runs.
    pub fn share<'a>(&self, jobs: &[Job<'a>], Shard { index, count }: Shard) -> Vec<Job<'a>> {
        self.distinct(jobs).skip(index - 1).step_by(count).copied().collect()
    }
}
