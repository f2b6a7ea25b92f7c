#![doc = include_str!("../README.md")]

mod file;
mod plan;
mod shard;
mod store;
mod workers;

use std::io;
use std::path::PathBuf;

pub use plan::{Plan, Row};
use seamline_pde_zoo::Diagnostics;
use seamline_trainer::RunError;
pub use shard::Shard;
pub use store::{Job, Store, fingerprint};
pub use workers::Event;

/// Why a sweep, or one of its runs, cannot go on.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The file of a plan is missing or faulty.
    #[error("cannot read {}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// The rows or the seeds make no table, or a shard is not one.
    #[error("{0}")]
    Plan(String),
    /// The settings of a row make no valid problem.
    #[error("in the row `{label}`:\n{diagnostics}")]
    Row {
        /// The row.
        label: String,
        /// What is wrong with its problem.
        diagnostics: Diagnostics,
    },
    /// The store's folder cannot be made.
    #[error("cannot keep runs in `{}`: {cause}", path.display())]
    Folder {
        /// The folder.
        path: PathBuf,
        /// Why not.
        cause: io::Error,
    },
    /// A worker cannot start.
    #[error("cannot start the worker threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    /// Training was refused, or failed.
    #[error(transparent)]
    Training(#[from] seamline_trainer::Error),
    /// A run cannot be saved.
    #[error(transparent)]
    Run(#[from] RunError),
}

impl Error {
    /// Whether the plan or the options are at fault, rather than the machine.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::File { .. } | Self::Plan(_) | Self::Row { .. } | Self::Folder { .. } => true,
            Self::Training(error) => error.is_bad_input(),
            Self::Threads(_) | Self::Run(_) => false,
        }
    }
}
