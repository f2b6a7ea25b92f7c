#![doc = include_str!("../README.md")]

mod configured;
mod coupling;
mod draw;
mod given;
mod misfit;
mod random;
mod seams;
mod sites;
mod slab;

pub use configured::{architecture, configured_sites, points};
pub use coupling::Couplings;
pub use draw::draw;
pub use given::tabulated;
pub use misfit::{Misfit, Role, Site, order};
pub use random::Stream;
pub use sites::Counts;
pub use slab::Slab;
