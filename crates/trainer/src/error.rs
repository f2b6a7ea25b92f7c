//! Why solving cannot start or go on. A failure to converge is not among these: it is a stop reason and a verdict.

use seamline_model::RunError;

/// Why solving cannot start or go on.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A formula of the problem has no finite value at a collocation point.
    #[error("{term}: a formula is not finite at {point}")]
    NotFinite {
        /// The loss term.
        term: String,
        /// The point, with its coordinates' names.
        point: String,
    },
    /// A formula of the problem has no finite value on the first cells. The text says which, and where.
    #[error("a formula is not finite: {0}")]
    NeverFinite(String),
    /// Cells cannot be laid over the subdomains.
    #[error(transparent)]
    Cells(#[from] seamline_cells::Error),
    /// Something was asked for that a problem with so many coordinates does not have.
    #[error("{0} cannot go with more than 3 coordinates")]
    ManyCoordinates(&'static str),
    /// The tolerance of the options is not a relative error.
    #[error("expected a tolerance between 0 and 1, found {0}")]
    Tolerance(f64),
    /// The problem is not valid at some values of its ranges, or those are not within them.
    #[error("{}", .0.to_string().trim_start_matches("error: "))]
    Values(#[from] seamline_pde_zoo::Diagnostics),
    /// At these values of the ranges, the shapes have other faces than at their middle.
    #[error("with {0}, the shapes have gained or lost a face; end the range before that value")]
    OtherFaces(String),
    /// What is to be optimised has no meaning.
    #[error("{0}")]
    Goal(String),
    /// A phase was asked for that the problem does not have.
    #[error("there is no phase {asked}: they count from 0, and the problem has {phases}")]
    NoSuchPhase {
        /// The phase asked for.
        asked: usize,
        /// How many there are.
        phases: usize,
    },
    /// The networks are larger than is of any use.
    #[error("net: the networks have {found} parameters in all, and the limit is {limit}")]
    TooManyParameters {
        /// How many they have.
        found: usize,
        /// How many they may have.
        limit: usize,
    },
    /// A term would need more points one by one than memory is likely to hold.
    #[error("{term}: {source}; a larger grid needs separable networks, a linear formula and the native engine")]
    TooManyPoints {
        /// The loss term.
        term: String,
        /// The count and the limit.
        source: seamline_engine::Error,
    },
    /// Some rank would have no subdomain.
    #[error("{ranks} ranks need at least as many subdomains, and the problem has {subdomains}; `split` makes more")]
    TooManyRanks {
        /// How many there are.
        ranks: usize,
        /// How many the problem has.
        subdomains: usize,
    },
    /// The ranks were not given the same problem and options.
    #[error(
        "the ranks have different problems, seeds, engines, tolerances or time limits; they must all read the same files"
    )]
    UnlikeRanks,
    /// Work that only the leader does has failed there.
    #[error("on the first rank: {0}")]
    Leader(String),
    /// The optimizer keeps a matrix of all parameters, which is not shared out.
    #[error("`{0}` keeps a dense matrix and runs on one rank only; use `lbfgs` or `gauss-newton`")]
    DenseOnRanks(&'static str),
    /// The run to start from is too unlike the problem.
    #[error("cannot start from that run: {0}")]
    UnlikeRun(String),
    /// A checkpoint does not fit its own problem.
    #[error("cannot resume from the checkpoint: {0}")]
    Checkpoint(String),
    /// The run folder cannot be written or read.
    #[error(transparent)]
    Folder(#[from] RunError),
    /// The finite-element reference cannot be computed.
    #[error("reference: {0}")]
    Reference(#[from] seamline_fem::Error),
    /// Points could not be drawn.
    #[error(transparent)]
    Sampling(#[from] seamline_sampling::Error),
    /// An optimizer refused the problem, as when its matrix would not fit in memory.
    #[error(transparent)]
    Optimizer(#[from] seamline_quasi_newton::Error),
    /// Gradient surgery refused the terms.
    #[error(transparent)]
    Surgery(#[from] seamline_surgery::Error),
    /// The engine is not available, or failed.
    #[error(transparent)]
    Engine(#[from] seamline_engine::Error),
}

impl Error {
    /// Whether the problem or the options are at fault, rather than the machine.
    pub fn is_bad_input(&self) -> bool {
        use seamline_engine::Error::{Device, NoCuda, NoTorch, UnusableCuda};
        match self {
            // The options ask for an engine or a device that is not there.
            Self::Engine(NoTorch | NoCuda | UnusableCuda(_) | Device(..)) => true,
            Self::Engine(_) | Self::Folder(RunError::Write { .. }) => false,
            _ => true,
        }
    }
}
