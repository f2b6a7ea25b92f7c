//! Opening a problem by a built-in's name or a file's path.

use std::path::Path;

use seamline_problem::{Diagnostics, Loader, Problem, Specification};

use crate::builtins::builtins;

/// A problem file that is yet to be read, with any overrides. All errors wait for [`Source::load`].
///
/// It is a [`Loader`] that knows the built-in problems.
#[derive(Clone, Debug)]
pub struct Source(Loader);

impl Source {
    /// The built-in of that name, or else the file at that path.
    pub fn open(name_or_path: impl AsRef<Path>) -> Self {
        Loader::open(name_or_path).into()
    }

    /// A problem held in memory. Diagnostics call it `label`; its paths are relative to `base_dir`.
    pub fn from_text(label: &str, text: &str, base_dir: impl AsRef<Path>) -> Self {
        Loader::from_text(label, text, base_dir).into()
    }

    /// Overrides one value, as in `training.phases.0.steps=1000`. The value is YAML, and `null` removes the key.
    #[must_use]
    pub fn set(self, assignment: impl Into<String>) -> Self {
        Self(self.0.set(assignment))
    }

    /// Gives a name, for formulas to use, to a function of the coordinates and then any time. It cannot be
    /// differentiated, and a problem that has one cannot be saved.
    #[must_use]
    pub fn closure(self, name: impl Into<String>, function: impl Fn(&[f64]) -> f64 + Send + Sync + 'static) -> Self {
        Self(self.0.closure(name, function))
    }

    /// Reads the problem of a run folder, which must open even if an earlier version solved it; see [`Loader::saved`].
    #[must_use]
    pub fn saved(self) -> Self {
        Self(self.0.saved())
    }

    /// Reads and validates the problem.
    ///
    /// # Errors
    ///
    /// All the independent faults found, each with its place.
    pub fn load(&self) -> Result<Problem, Diagnostics> {
        self.0.load()
    }
}

impl From<Specification> for Source {
    /// For a specification that extends a built-in, or is to take overrides.
    fn from(specification: Specification) -> Self {
        Loader::from(specification).into()
    }
}

impl From<Loader> for Source {
    fn from(loader: Loader) -> Self {
        Self(loader.with_builtins(builtins()))
    }
}
