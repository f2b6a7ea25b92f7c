//! Where the arithmetic is done.

use seamline_communicator::Ranks;
use seamline_engine::Backend;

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
