//! What a caller chooses for a run, and how it follows one.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use seamline_engine::Backend;
use seamline_model::History;
use seamline_pde_zoo::Problem;

/// How to run, as against what to solve.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Decides the initial parameters, the points and the order of surgery.
    pub seed: u64,
    /// The engine.
    pub backend: Backend,
    /// Solving ends after this long: on cells at once, and with networks when the step in hand is done.
    pub time_limit: Option<Duration>,
    /// The relative L2 error to reach in every field. It overrides the problem's `training.tolerance`.
    pub tolerance: Option<f64>,
    /// Whether the error of trained networks is measured. If it is not, they are `untrusted`. Cells always measure theirs.
    pub judges_networks: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { seed: 12, backend: Backend::fastest(), time_limit: None, tolerance: None, judges_networks: true }
    }
}

impl Options {
    /// The tolerance that the user asked for, here or in the problem.
    pub fn tolerance_for(&self, problem: &Problem) -> Option<f64> {
        self.tolerance.or(problem.training.tolerance)
    }
}

/// Where solving stands.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    /// The optimizer at work, or `cells`.
    pub phase: &'a str,
    /// The steps so far, in all phases.
    pub step: usize,
    /// The steps of all phases together, where that is known beforehand.
    pub steps: Option<usize>,
    /// Roughly how much of the work that the solver allows itself is done, from 0 to 1. Use it where `steps` is `None`.
    pub done: f64,
    /// The sum of the loss terms. For cells it is the largest estimated error, or NaN until there is one.
    pub loss: f64,
    /// The records so far, which have each term's loss.
    pub history: &'a History,
}

/// Follows solving. `()` ignores it.
pub trait Observer {
    /// Called after every step, so it should be cheap.
    fn progress(&mut self, progress: Progress);

    /// Asked before every step. Once it is true it must stay so, and solving ends with the model that it has.
    fn is_interrupted(&self) -> bool {
        self.interruption_flag().is_some_and(|flag| flag.load(Ordering::Relaxed))
    }

    /// A flag that interrupts solving once it is set. Worker threads watch it within a step, which on cells can take
    /// many seconds, so it acts sooner than [`is_interrupted`](Self::is_interrupted) does.
    fn interruption_flag(&self) -> Option<&AtomicBool> {
        None
    }
}

impl Observer for () {
    fn progress(&mut self, _: Progress) {}
}
