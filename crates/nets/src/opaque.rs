//! Networks that are somebody else's code.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use seamline_expr::Partial;

/// Why a [`Module`] could not be evaluated.
pub type ModuleError = Box<dyn std::error::Error + Send + Sync>;

/// What is asked of a [`Module`].
#[derive(Clone, Copy, Debug)]
pub struct Query<'a> {
    /// In the order of [`Module::initial`].
    pub parameters: &'a [f64],
    /// The points, as one column an input.
    pub inputs: &'a [Vec<f64>],
    /// The outputs that are wanted, each with a derivative by the inputs.
    pub wanted: &'a [(usize, Partial)],
}

/// A network that differentiates itself. It must treat each point on its own.
pub trait Module: Send + Sync {
    /// The parameters to start from.
    fn initial(&self) -> &[f64];

    /// A column for each thing that is wanted.
    fn values(&self, query: Query) -> Result<Vec<Vec<f64>>, ModuleError>;

    /// The gradient by the parameters of the sum of those columns, each entry times its factor.
    fn gradient(&self, query: Query, factors: &[Vec<f64>]) -> Result<Vec<f64>, ModuleError>;
}

/// A shared [`Module`]. Two are equal if they are the same one.
#[derive(Clone)]
pub struct Opaque(Arc<dyn Module>);

impl Opaque {
    /// Shares a module.
    pub fn new(module: impl Module + 'static) -> Self {
        Self(Arc::new(module))
    }
}

impl Deref for Opaque {
    type Target = dyn Module;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl PartialEq for Opaque {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Opaque {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "a module of {} parameters", self.initial().len())
    }
}
