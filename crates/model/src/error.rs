//! Why a run cannot be written or read.

use std::io;
use std::path::PathBuf;

/// What is wrong with the contents of a file.
pub type Cause = Box<dyn std::error::Error>;

/// Why a run cannot be written or read.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    /// A file cannot be written.
    #[error("cannot write {}: {source}", path.display())]
    Write {
        /// The file or folder.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// Another process holds the folder.
    #[error("another process is writing a run to {}", path.display())]
    Busy {
        /// The folder.
        path: PathBuf,
    },
    /// Saving the run would replace a file that belongs to no earlier run, or that the problem reads.
    #[error("`{}` already holds `{name}`, and {reason}; rename it or choose another folder", folder.display())]
    InTheWay {
        /// The run folder.
        folder: PathBuf,
        /// The file's name there.
        name: String,
        /// Why it must stay.
        reason: &'static str,
    },
    /// The run was killed, or is still being solved.
    #[error("the run in {} is unfinished; if it is not still training, `seamline resume` goes on with it", path.display())]
    Unfinished {
        /// The folder.
        path: PathBuf,
    },
    /// A file is missing, damaged or from a later release.
    #[error("cannot read {}: {cause}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
}
