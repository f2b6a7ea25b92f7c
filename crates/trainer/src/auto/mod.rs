//! The search for networks, which trains one slab when the problem gives a `net` and no phases, or when networks get
//! a trial against cells.
//!
//! A few families of networks compete for the work. Each is trained by Gauss-Newton in rounds, every round on fresh
//! points, and grows when it stops improving. Every choice rests on the loss at fresh points and on counted operations,
//! so without a time limit a seed gives the same model on any number of threads.

mod candidate;
mod family;
mod points;
mod rescaling;
mod search;
mod stopping;

pub(crate) use search::{Search, SearchSetUp, SearchState, first_round};
pub(crate) use stopping::{Allowance, BUDGET};
