#![doc = include_str!("../README.md")]

mod error;
mod family;
mod folder;
pub mod format;
mod history;
mod located;
mod manifest;
mod model;
mod modes;
mod networks;
mod outputs;
mod pointwise;
mod run;
mod sampler;
mod scale;
mod summary;
mod term;
mod verdict;

pub use error::{Cause, RunError};
pub use folder::FolderWriter;
pub use history::{Conflict, History, Record};
pub use located::Located;
pub use model::Model;
pub use modes::NoSuchMode;
pub use networks::Networks;
pub use outputs::{Balance, OutputValue};
pub use pointwise::Pointwise;
pub use run::{Run, Solution};
pub use sampler::Sampler;
pub use scale::{FieldScale, UnknownScale, with_unknowns};
pub use seamline_ranges::Family;
pub use summary::{Eigenvalue, Estimate, Scores, Stop, Summary};
pub use term::Term;
pub use verdict::{Check, Quantity, Verdict};
