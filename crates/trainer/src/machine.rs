//! Where the arithmetic is done, and how much memory it may take.

use seamline_communicator::Ranks;
use seamline_engine::Backend;

/// The share of the free memory that the cells' matrices may take. The rest is for all that they do not count.
const MEMORY_SHARE: f64 = 0.7;

/// The bytes that cells may take from now on.
pub(crate) fn usable_memory() -> f64 {
    seamline_quasi_newton::memory::available().map_or(f64::INFINITY, |bytes| MEMORY_SHARE * bytes as f64)
}

/// The engine and the processes that a problem is solved on.
#[derive(Clone, Debug)]
pub(crate) struct Machine {
    pub(crate) backend: Backend,
    pub(crate) ranks: Ranks,
    pub(crate) linear_solver: LinearSolver,
}

impl Machine {
    pub(crate) fn new(backend: Backend, ranks: &Ranks) -> Self {
        Self { backend, ranks: ranks.clone(), linear_solver: LinearSolver::default() }
    }
}

/// How Gauss-Newton solves its normal equations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LinearSolver {
    /// As in training: by a sparse Cholesky factor in one process, unless iterating takes fewer operations.
    #[default]
    Cheapest,
    /// By conjugate gradients with a coarse level.
    TwoLevel,
    /// By conjugate gradients with the subdomains' blocks alone.
    OneLevel,
}
