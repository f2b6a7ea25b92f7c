//! What came of training networks on one slab.

use seamline_model::{Networks, Stop};

/// The result of one slab, by phases or by the search.
pub(crate) struct Outcome {
    pub(crate) model: Networks,
    pub(crate) stop: Stop,
    /// A sentence on where the loss stopped being finite, if it did.
    pub(crate) overflow: Option<String>,
    /// The operations that training took.
    pub(crate) work: f64,
    /// `None` after phases.
    pub(crate) effort: Option<SearchEffort>,
}

/// How hard the search found a slab, which decides the length of the next.
#[derive(Clone, Copy)]
pub(crate) struct SearchEffort {
    /// The misfit of the best model.
    pub(crate) misfit: f64,
    /// The rounds that the best model had.
    pub(crate) rounds: usize,
    /// The operations spent on all models.
    pub(crate) work: f64,
    /// Whether the model is too poor to keep, so that a shorter slab should be tried.
    pub(crate) has_given_up: bool,
}
