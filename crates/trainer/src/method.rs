//! The methods that solve a problem, behind the one interface that the driver steps.
//!
//! To add a method, add a variant to [`Method`] and to [`MethodState`], and choose it in [`Method::new`]. On several
//! ranks every function here is collective, and all ranks must get the same events and the same model.

use seamline_model::{Model, Run, Stop};
use seamline_pde_zoo::Problem;
use seamline_quasi_newton::State;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::machine::Machine;
use crate::march::{March, MarchState};
use crate::options::Options;
use crate::step::{Event, Measurement, Time};
use crate::warm::WarmStart;

/// A way to solve a problem, under way.
pub(crate) enum Method<'a> {
    /// Trained networks.
    Networks(March<'a>),
}

/// All of a [`Method`] that does not follow from the problem and the options, as a checkpoint stores it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum MethodState<'a> {
    Networks(MarchState<'a>),
}

impl<'a> MethodState<'a> {
    /// The state of any optimizer. Its arrays are not serialised with the rest, since they may be a large part of memory.
    pub(crate) fn optimizer(&mut self) -> Option<&mut State<'a>> {
        match self {
            Self::Networks(march) => march.optimizer(),
        }
    }
}

impl<'a> Method<'a> {
    /// Chooses the method for a problem. With `from`, it starts from what that run found.
    pub(crate) fn new(
        problem: &'a Problem,
        from: Option<&Run>,
        options: &Options,
        machine: Machine,
    ) -> Result<Self, Error> {
        let warm_start = from.map(|run| WarmStart::from_run(problem, run)).transpose()?.unwrap_or_default();
        Ok(Self::Networks(March::new(problem, warm_start, options.seed, machine)?))
    }

    /// A method that goes on from a checkpoint.
    pub(crate) fn restore(
        problem: &'a Problem,
        state: MethodState,
        options: &Options,
        machine: Machine,
        time: Time,
    ) -> Result<Self, Error> {
        match state {
            MethodState::Networks(state) => {
                Ok(Self::Networks(March::restore(problem, state, options.seed, machine, time)?))
            }
        }
    }

    /// The state to go on from. It is asked for only before the method has stopped.
    pub(crate) fn state(&self) -> MethodState<'_> {
        match self {
            Self::Networks(march) => MethodState::Networks(march.state()),
        }
    }

    /// The latest steps that are not in the [state](Self::state), and that a restored method takes again.
    pub(crate) fn unsaved_steps(&self) -> usize {
        match self {
            Self::Networks(march) => march.unsaved_steps(),
        }
    }

    /// Does one short piece of work. It is called only before the method has stopped.
    pub(crate) fn step(&mut self, time: Time) -> Result<Event, Error> {
        match self {
            Self::Networks(march) => march.step(time),
        }
    }

    /// Makes the method stop now, with a model of the whole domain and time. It may give a last measurement.
    pub(crate) fn halt(&mut self, reason: Stop) -> Result<Option<Measurement>, Error> {
        match self {
            Self::Networks(march) => march.halt(reason),
        }
    }

    /// Why the method has stopped, once it has.
    pub(crate) fn stop(&self) -> Option<Stop> {
        match self {
            Self::Networks(march) => march.stop(),
        }
    }

    /// The model as it stands, which is the result once the method has stopped.
    pub(crate) fn model(&self) -> Model {
        match self {
            Self::Networks(march) => Model::Networks(march.model()),
        }
    }

    /// Sentences for the verdict on what went wrong in solving.
    pub(crate) fn notes(&self) -> &[String] {
        match self {
            Self::Networks(march) => march.notes(),
        }
    }

    /// The number of steps in all, where that is known beforehand.
    pub(crate) fn planned_steps(&self) -> Option<usize> {
        match self {
            Self::Networks(march) => march.planned_steps(),
        }
    }

    /// Roughly how much of the work is done, from 0 to 1.
    pub(crate) fn fraction_done(&self) -> f64 {
        match self {
            Self::Networks(march) => march.fraction_done(),
        }
    }
}
