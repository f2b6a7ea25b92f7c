#![doc = include_str!("../README.md")]

mod choice;
mod device;
mod native;
mod objective;
mod opaque;
mod plan;
mod real;
#[cfg(feature = "torch")]
mod torch;

use choice::Step;
pub use device::Device;
pub use native::Probe;
pub use objective::{Evaluation, Gradients, Objective, Patch, Points};
pub use plan::evaluate_data;
pub use real::Real;
use seamline_quasi_newton::Matrix;
use seamline_quasi_newton::least_squares::{self, Algebra};
#[cfg(feature = "torch")]
pub use torch::tch_module;

/// Computes the losses of one [`Objective`] and their gradients, in precision `T`.
pub trait Engine<T>: Send {
    /// The losses and gradients at `parameters`, which are those of each network in turn.
    fn evaluate(&mut self, parameters: &[T]) -> Result<&Evaluation<T>, Error>;

    /// Leaves a patch out of later evaluations, or takes it back in. All patches start active.
    fn set_active(&mut self, patch: usize, active: bool);

    /// The floating-point operations in the matrix products of one evaluation, where the engine counts them.
    fn operations(&self) -> Option<f64> {
        None
    }
}

/// An objective as residuals and their Jacobian, in `f64`, with one group of parameters a network.
pub type LeastSquares = dyn least_squares::Problem<Error = Error> + Send;

/// Where an engine computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    /// SIMD kernels on the threads of the current rayon pool.
    Native(GridFree),
    /// libtorch, with gradients from autograd. Needs the feature `torch`.
    Torch(Device),
    /// libtorch on CUDA for steps that are large enough to gain, if the device can compute. Otherwise native.
    Auto,
}

/// When the native engine computes a linear residual of separable networks without forming its grid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum GridFree {
    /// When that takes fewer operations.
    #[default]
    WhenCheaper,
    /// Whenever the formula allows it.
    Always,
    /// Never.
    Never,
}

impl Backend {
    /// [`Backend::Auto`] where libtorch is built in and finds a CUDA device, else the native engine.
    pub fn fastest() -> Self {
        #[cfg(feature = "torch")]
        if tch::Cuda::is_available() {
            return Self::Auto;
        }
        Self::Native(GridFree::default())
    }

    /// Fails if this build or this machine cannot compute there.
    pub fn check(self) -> Result<(), Error> {
        match self {
            Self::Native(_) | Self::Auto => Ok(()),
            #[cfg(feature = "torch")]
            Self::Torch(device) => torch::check(device),
            #[cfg(not(feature = "torch"))]
            Self::Torch(_) => Err(Error::NoTorch),
        }
    }

    /// An engine for `objective`.
    pub fn engine<T: Real>(self, objective: &Objective, gradients: Gradients) -> Result<Box<dyn Engine<T>>, Error> {
        if objective.has_modules() {
            return Ok(Box::new(opaque::WithModules::new(objective, gradients)?));
        }
        T::engine(self.for_step(Step::Gradient(objective)), objective, gradients)
    }

    /// `objective` in the form that Gauss-Newton needs. Its residuals' squares sum to the total loss.
    pub fn least_squares(self, objective: &Objective) -> Result<Box<LeastSquares>, Error> {
        match self.for_step(Step::GaussNewton(objective)) {
            _ if objective.has_modules() => Err(Error::NoJacobian),
            Self::Native(_) | Self::Auto => Ok(Box::new(native::Residuals::new(objective)?)),
            #[cfg(feature = "torch")]
            Self::Torch(device) => Ok(Box::new(torch::Residuals::new(objective, device)?)),
            #[cfg(not(feature = "torch"))]
            Self::Torch(_) => Err(Error::NoTorch),
        }
    }

    /// A dense quasi-Newton method's matrix on the device. `None` on the CPU, where the optimizer's own is faster.
    pub fn matrix(self, parameters: usize) -> Result<Option<Box<dyn Matrix>>, Error> {
        match self.for_step(Step::InverseHessian(parameters)) {
            #[cfg(feature = "torch")]
            Self::Torch(device) if device != Device::Cpu => Ok(Some(Box::new(torch::Square::new(parameters, device)?))),
            _ => Ok(None),
        }
    }

    /// Gauss-Newton's matrices on the device, to go with [`least_squares`](Self::least_squares) of the same objective.
    /// `None` on the CPU, and where a dense matrix would have more than 2²⁸ entries, as for 16,385 parameters.
    pub fn algebra(self, objective: &Objective) -> Result<Option<Box<dyn Algebra<LeastSquares> + Send>>, Error> {
        match self.for_step(Step::GaussNewton(objective)) {
            #[cfg(feature = "torch")]
            Self::Torch(device) if device != Device::Cpu => {
                Ok(torch::DenseAlgebra::new(objective, device)?.map(|algebra| Box::new(algebra) as _))
            }
            _ => Ok(None),
        }
    }
}

/// Why an engine cannot be made, or cannot go on.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The part of a residual that does not depend on the networks is infinite or not a number.
    #[error("a formula is not finite at {point:?}")]
    NotFinite {
        /// The point's coordinates.
        point: Vec<f64>,
    },
    /// A patch that must be evaluated at each of its points has too many.
    #[error("{found} points are more than the limit of {}", plan::MOST_POINTS)]
    TooManyPoints {
        /// How many it has.
        found: usize,
    },
    /// An error in one patch of the objective.
    #[error("{source}")]
    Patch {
        /// The patch's index.
        patch: usize,
        /// What is wrong with it.
        source: Box<Error>,
    },
    /// A network that is a module failed.
    #[error("a network's module: {0}")]
    Module(seamline_nets::ModuleError),
    /// Gauss-Newton was asked of a module.
    #[error("a module gives no Jacobian, so it needs `training.phases` with Adam or a quasi-Newton method")]
    NoJacobian,
    /// The torch engine was asked of a build without it.
    #[error("this build has no torch engine; build it with the feature `torch`")]
    NoTorch,
    /// CUDA was asked for and libtorch finds none.
    #[error("libtorch finds no CUDA device")]
    NoCuda,
    /// The CUDA device is there, but a trial computation on it failed with this message.
    #[error("libtorch cannot compute on the CUDA device, which may be too old for it or have no memory left: {0}")]
    UnusableCuda(String),
    /// What names a device, or picks one, is not valid: what was expected, and what was found.
    #[error("expected {0}, found `{1}`")]
    Device(String, String),
    /// libtorch failed.
    #[cfg(feature = "torch")]
    #[error("libtorch: {0}")]
    Torch(#[from] tch::TchError),
}

impl Error {
    fn in_patch(self, patch: usize) -> Self {
        Self::Patch { patch, source: Box::new(self) }
    }
}
