//! What passes between the driver and a method at each step. A method reads no clock and writes no file.

use seamline_model::{Conflict, Model};

/// A reading of the run's clock, which is the same on all ranks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Time {
    /// The seconds spent on the run, before any interruption too.
    pub(crate) seconds: f64,
    /// The reading at which the driver will halt the run.
    pub(crate) limit: Option<f64>,
}

/// Whether the run is to halt now. A long step asks it often, from any thread.
pub(crate) type IsHalted<'a> = &'a (dyn Fn() -> bool + Sync);

/// What a method did in one call. The driver may halt it, or save its state, after any of these.
pub(crate) enum Event {
    /// It took a step, which the driver counts, times and shows to the observer.
    Stepped {
        /// The name of the optimizer, or `cells`.
        phase: &'static str,
        loss: f64,
        /// A record for the history, from a method that measures its model as part of a step.
        measurement: Option<Box<Measurement>>,
    },
    /// It measured its model, for the history.
    Measured(Box<Measurement>),
    /// It did other work, such as drawing points.
    Prepared,
}

/// What a method knows of a record of the history. The driver adds the step, the time and the errors.
pub(crate) struct Measurement {
    /// The name of the optimizer, `cells`, or `networks` for networks that were measured in a trial against cells.
    pub(crate) phase: &'static str,
    /// The names of the loss terms.
    pub(crate) terms: Vec<String>,
    /// The value of each term.
    pub(crate) losses: Vec<f64>,
    /// The gradients' conflicts by subdomain, or none.
    pub(crate) conflicts: Vec<Conflict>,
    /// The model that was measured.
    pub(crate) model: Model,
    /// The first and last time that the model covers.
    pub(crate) span: Option<[f64; 2]>,
}

impl From<Option<Measurement>> for Event {
    fn from(measurement: Option<Measurement>) -> Self {
        measurement.map_or(Self::Prepared, |measurement| Self::Measured(Box::new(measurement)))
    }
}
