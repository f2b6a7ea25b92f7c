//! How the damping follows the outcome of each trial.
//!
//! This is Nielsen's rule, which is smooth in the gain ratio and so settles where most first trials are accepted.

use crate::state::mismatch;
use crate::{Error, State};

/// Far below rounding level, and here only to keep the damping from vanishing on well-conditioned problems.
const SMALLEST: f64 = 1e-30;
/// With this much damping a step changes the loss by less than its rounding error.
const LARGEST: f64 = 1e20;

/// The damping, relative to the mean diagonal entry of JᵀJ.
#[derive(Clone, Copy)]
pub(super) struct Damping {
    value: f64,
    /// What the next rejection multiplies the value by.
    growth: f64,
    /// Keeps the value off the level at which a factorisation last failed. It decays, as that level moves.
    floor: f64,
}

impl Damping {
    pub(super) fn new(value: f64) -> Self {
        Self { value: value.clamp(SMALLEST, LARGEST), growth: 2.0, floor: SMALLEST }
    }

    /// Between steps the growth is always the first one, so it is not saved.
    pub(super) fn save(self, state: State) -> State {
        state.with_float("damping", self.value).with_float("damping_floor", self.floor)
    }

    pub(super) fn restored(state: &State) -> Result<Self, Error> {
        let read = |name| match state.float(name) {
            value @ SMALLEST..=LARGEST => Ok(value),
            value => Err(mismatch(&format!("`{name}`"), format!("from {SMALLEST:e} to {LARGEST:e}"), value)),
        };
        Ok(Self { floor: read("damping_floor")?, ..Self::new(read("damping")?) })
    }

    pub(super) fn value(&self) -> f64 {
        self.value
    }

    pub(super) fn is_exhausted(&self) -> bool {
        self.value > LARGEST
    }

    /// `gain` is the decrease of the loss over the decrease that the linear model predicted.
    pub(super) fn accept(&mut self, gain: f64) {
        let factor = (1.0 - (2.0 * gain - 1.0).powi(3)).clamp(1.0 / 3.0, 2.0);
        self.floor = (self.floor * 0.9).max(SMALLEST);
        self.value = (self.value * factor).clamp(self.floor, LARGEST);
        self.growth = 2.0;
    }

    pub(super) fn reject(&mut self) {
        self.value *= self.growth;
        self.growth *= 2.0;
    }

    pub(super) fn reject_as_indefinite(&mut self) {
        self.reject();
        self.floor = self.value.min(LARGEST);
    }
}
