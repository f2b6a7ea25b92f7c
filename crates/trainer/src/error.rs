//! Why training cannot start or go on. A failure to converge is not among these: it is a stop reason and a verdict.

/// Why training cannot start or go on.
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
    /// A phase was asked for that the problem does not have.
    #[error("there is no phase {asked}: they count from 0, and the problem has {phases}")]
    NoSuchPhase {
        /// The phase asked for.
        asked: usize,
        /// How many there are.
        phases: usize,
    },
    /// The networks and points would not fit in memory.
    #[error(
        "{what} would take about {gigabytes:.0} GB, over the limit of {limit} GB; use fewer points or narrower networks"
    )]
    TooLarge {
        /// What is too large.
        what: String,
        /// Its estimated size.
        gigabytes: f64,
        /// The limit.
        limit: f64,
    },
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
        use seamline_engine::Error::{NoCuda, NoTorch};
        matches!(self, Self::Engine(NoTorch | NoCuda)) || !matches!(self, Self::Engine(_))
    }
}
