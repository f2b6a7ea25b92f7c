//! The two precisions.

use fearless_simd::SimdFloatElement;

use crate::native::Native;
use crate::{Backend, Engine, Error, Gradients, Objective};

/// `f32` or `f64`.
pub trait Real: SimdFloatElement + Send + Sync + 'static {
    /// Zero.
    const ZERO: Self;

    /// The nearest value to `x`.
    fn of(x: f64) -> Self;

    /// This value as an `f64`.
    fn wide(self) -> f64;

    /// Instantiates the kernels in this crate, so that its callers do not compile them again.
    #[doc(hidden)]
    fn engine(backend: Backend, objective: &Objective, gradients: Gradients) -> Result<Box<dyn Engine<Self>>, Error>;
}

macro_rules! real {
    ($type:ty) => {
        impl Real for $type {
            const ZERO: Self = 0.0;

            #[inline(always)]
            fn of(x: f64) -> Self {
                x as Self
            }

            #[inline(always)]
            fn wide(self) -> f64 {
                self.into()
            }

            fn engine(
                backend: Backend,
                objective: &Objective,
                gradients: Gradients,
            ) -> Result<Box<dyn Engine<Self>>, Error> {
                match backend {
                    Backend::Native(grid_free) => Ok(Box::new(Native::new(objective, gradients, grid_free)?)),
                    Backend::Auto => backend.engine(objective, gradients),
                    #[cfg(feature = "torch")]
                    Backend::Torch(device) => Ok(Box::new(crate::torch::Torch::new(objective, gradients, device)?)),
                    #[cfg(not(feature = "torch"))]
                    Backend::Torch(_) => Err(Error::NoTorch),
                }
            }
        }
    };
}

real!(f32);
real!(f64);
