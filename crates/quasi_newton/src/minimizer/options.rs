use std::fmt;

/// How a [`Minimizer`](crate::Minimizer) approximates the inverse Hessian.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Self-scaled Broyden: each step chooses a member of the Broyden family, and rescales the matrix. Dense.
    SsBroyden,
    /// Self-scaled BFGS: each step enlarges the matrix if it has proved too small. Dense.
    SsBfgs,
    /// BFGS. Dense.
    Bfgs,
    /// Limited-memory BFGS.
    Lbfgs {
        /// How many of the latest steps it remembers. 10 to 100 is usual.
        memory: usize,
    },
}

impl Method {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::SsBroyden => "ssbroyden",
            Self::SsBfgs => "ssbfgs",
            Self::Bfgs => "bfgs",
            Self::Lbfgs { .. } => "lbfgs",
        }
    }
}

/// When a [`Minimizer`](crate::Minimizer) stops, and how much memory it may take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    /// Stop once no entry of the gradient exceeds this in magnitude. The default is 1e-8.
    pub gradient_tolerance: f64,
    /// Stop after this many line searches. The default is 10,000.
    pub max_iterations: usize,
    /// The most bytes that the inverse Hessian may take. The default, `None`, is the memory that is
    /// [available](crate::memory::available) when the minimizer is made.
    pub memory_limit: Option<u64>,
}

impl Default for Options {
    fn default() -> Self {
        Self { gradient_tolerance: 1e-8, max_iterations: 10_000, memory_limit: None }
    }
}

/// Why a [`Minimizer`](crate::Minimizer) takes no further step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopReason {
    /// The gradient is within [`Options::gradient_tolerance`].
    GradientTolerance,
    /// The line search failed even with the inverse Hessian reset. Usually the loss is as low as rounding allows;
    /// otherwise the gradient is wrong, or the loss is not smooth or has no minimum.
    LineSearchFailed,
    /// The point given, or the loss or gradient there, is not finite.
    NonFiniteStart,
    /// [`Options::max_iterations`] have been taken.
    IterationCap,
    /// The point given does not have the length that the minimizer was made for.
    WrongLength,
}

impl fmt::Display for StopReason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::GradientTolerance => "the gradient is within its tolerance",
            Self::LineSearchFailed => "the line search failed, even along the gradient",
            Self::NonFiniteStart => "the starting point, or its loss or gradient, is not finite",
            Self::IterationCap => "the iteration cap was reached",
            Self::WrongLength => "the number of parameters is not the one that the minimizer was made for",
        })
    }
}
