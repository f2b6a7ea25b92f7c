//! The methods that solve a problem, behind the one interface that the driver steps.
//!
//! To add a method, add a variant to [`Method`] and to [`MethodState`], and choose it in [`Method::new`]. Only networks
//! run on several ranks. Then every function here is collective, and all ranks get the same events and the same model.

use seamline_cells::Mode;
use seamline_model::{Model, Run, Stop};
use seamline_pde_zoo::{Problem, SamplingSettings, Weights};
use seamline_quasi_newton::State;
use serde::{Deserialize, Serialize};

use crate::cells::{Refinement, RefinementState};
use crate::contest::{Contest, ContestState};
use crate::error::Error;
use crate::machine::Machine;
use crate::march::{March, MarchState};
use crate::options::Options;
use crate::ranges::{Interpolation, InterpolationState};
use crate::series::{Expansion, ExpansionState};
use crate::step::{Event, IsHalted, Measurement, Time};
use crate::warm::WarmStart;

/// A way to solve a problem, under way.
pub(crate) enum Method<'a> {
    /// Adaptive cells, which are the default.
    Cells(Box<Refinement<'a>>),
    /// Cells and a trial of networks, which are the default with three or more axes.
    Contest(Box<Contest<'a>>),
    /// Solves on cells at many values of the problem's ranges.
    Ranges(Box<Interpolation<'a>>),
    /// Trained networks.
    Networks(Box<March<'a>>),
    /// A sparse series, which is the one method with more than three coordinates.
    Series(Box<Expansion<'a>>),
}

/// All of a [`Method`] that does not follow from the problem and the options, as a checkpoint stores it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(clippy::large_enum_variant, reason = "there is one at a time")]
pub(crate) enum MethodState<'a> {
    Cells(RefinementState<'a>),
    Contest(ContestState<'a>),
    Ranges(InterpolationState<'a>),
    Networks(MarchState<'a>),
    Series(ExpansionState<'a>),
}

impl<'a> MethodState<'a> {
    /// The state of any optimizer. Its arrays are not serialised with the rest, since they may be a large part of memory.
    pub(crate) fn optimizer(&mut self) -> Option<&mut State<'a>> {
        match self {
            Self::Cells(_) | Self::Contest(_) | Self::Ranges(_) | Self::Series(_) => None,
            Self::Networks(march) => march.optimizer(),
        }
    }
}

/// A sentence on the settings of a problem that cells do not read, if it has any.
fn unread_settings(problem: &Problem) -> Option<String> {
    let given = [
        ("`sampling`", problem.subdomains.iter().any(|subdomain| subdomain.sampling != SamplingSettings::default())),
        ("`training.weights`", problem.training.weights != Weights::default()),
        ("`training.scaling`", problem.training.scaling.is_some()),
    ];
    let keys = Vec::from_iter(given.into_iter().filter(|&(_, is_given)| is_given).map(|(key, _)| key)).join(" and ");
    (!keys.is_empty()).then(|| {
        if problem.convex.is_some() {
            return format!("{keys} can steer trained networks only, which take at most 3 coordinates");
        }
        format!(
            "{keys} can steer trained networks only, and this run is on cells; a `net` or `phases` asks for networks"
        )
    })
}

impl<'a> Method<'a> {
    /// Chooses the method for a problem. With `from`, it starts from what that run found.
    pub(crate) fn new(
        problem: &'a Problem,
        from: Option<&Run>,
        options: &Options,
        machine: Machine,
    ) -> Result<Self, Error> {
        if from.is_some_and(|run| !(run.problem.ranges.is_empty() && problem.ranges.is_empty())) {
            return Err(Error::UnlikeRun("neither problem may have `ranges`".to_owned()));
        }
        if !problem.ranges.is_empty() {
            return Ok(Self::Ranges(Interpolation::new(problem, options)?.into()));
        }
        if let Some(convex) = &problem.convex {
            return match from {
                Some(_) => Err(Error::ManyCoordinates("a start from an earlier run")),
                None => Ok(Self::Series(Expansion::new(problem, convex, ExpansionState::default(), options).into())),
            };
        }
        if !problem.trains_networks() {
            return Ok(match Contest::suits(problem, from) {
                true => Self::Contest(Contest::new(problem, from, options, machine)?.into()),
                false => Self::Cells(Refinement::new(problem, from, options)?.into()),
            });
        }
        let warm_start =
            from.map(|run| WarmStart::from_run(problem, run, options.seed, &machine)).transpose()?.unwrap_or_default();
        Ok(Self::Networks(March::new(problem, warm_start, options.seed, machine)?.into()))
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
            MethodState::Series(state) => match &problem.convex {
                Some(convex) => Ok(Self::Series(Expansion::new(problem, convex, state, options).into())),
                None => Err(Error::Checkpoint("it is of a problem with more coordinates".to_owned())),
            },
            MethodState::Cells(state) => Ok(Self::Cells(Refinement::restore(problem, state, options)?.into())),
            MethodState::Contest(state) => {
                Ok(Self::Contest(Contest::restore(problem, state, options, machine, time)?.into()))
            }
            MethodState::Ranges(state) => Ok(Self::Ranges(Interpolation::restore(problem, state, options)?.into())),
            MethodState::Networks(state) => {
                Ok(Self::Networks(March::restore(problem, state, options.seed, machine, time)?.into()))
            }
        }
    }

    /// The state to go on from. It is asked for only before the method has stopped.
    pub(crate) fn state(&self) -> MethodState<'_> {
        match self {
            Self::Cells(cells) => MethodState::Cells(cells.state()),
            Self::Contest(contest) => MethodState::Contest(contest.state()),
            Self::Ranges(ranges) => MethodState::Ranges(ranges.state()),
            Self::Networks(march) => MethodState::Networks(march.state()),
            Self::Series(series) => MethodState::Series(series.state()),
        }
    }

    /// The latest steps that are not in the [state](Self::state), and that a restored method takes again.
    pub(crate) fn unsaved_steps(&self) -> usize {
        match self {
            Self::Cells(_) | Self::Ranges(_) | Self::Series(_) => 0,
            Self::Contest(contest) => contest.unsaved_steps(),
            Self::Networks(march) => march.unsaved_steps(),
        }
    }

    /// Does one piece of work, or gives it up once `is_halted` says so. It is called only before the method has stopped.
    pub(crate) fn step(&mut self, time: Time, is_halted: IsHalted) -> Result<Event, Error> {
        match self {
            Self::Cells(cells) => cells.step(is_halted),
            Self::Contest(contest) => contest.step(time, is_halted),
            Self::Ranges(ranges) => ranges.step(is_halted),
            Self::Networks(march) => march.step(time),
            Self::Series(series) => series.step(time, is_halted),
        }
    }

    /// Makes the method stop now, with a model of the whole domain and time. It may give a last measurement.
    pub(crate) fn halt(&mut self, reason: Stop) -> Result<Option<Measurement>, Error> {
        match self {
            Self::Cells(cells) => {
                cells.halt(reason);
                Ok(None)
            }
            Self::Contest(contest) => {
                contest.halt(reason);
                Ok(None)
            }
            Self::Ranges(ranges) => {
                ranges.halt(reason);
                Ok(None)
            }
            Self::Networks(march) => march.halt(reason),
            Self::Series(series) => {
                series.halt(reason);
                Ok(None)
            }
        }
    }

    /// Why the method has stopped, once it has.
    pub(crate) fn stop(&self) -> Option<Stop> {
        match self {
            Self::Cells(cells) => cells.stop(),
            Self::Contest(contest) => contest.stop(),
            Self::Ranges(ranges) => ranges.stop(),
            Self::Networks(march) => march.stop(),
            Self::Series(series) => series.stop(),
        }
    }

    /// The model as it stands, which is the result once the method has stopped.
    pub(crate) fn model(&self) -> Model {
        match self {
            Self::Cells(cells) => cells.model(),
            Self::Contest(contest) => contest.model(),
            Self::Ranges(ranges) => ranges.model(),
            Self::Networks(march) => Model::Networks(march.model()),
            Self::Series(series) => series.model(),
        }
    }

    /// The modes as they stand, in an eigenvalue problem.
    pub(crate) fn modes(&self) -> &[Mode] {
        if let Self::Cells(cells) = self { cells.modes() } else { &[] }
    }

    /// Sentences for the verdict on how the solve went.
    pub(crate) fn notes(&self, problem: &Problem) -> Vec<String> {
        match self {
            Self::Cells(_) | Self::Ranges(_) | Self::Series(_) => Vec::from_iter(unread_settings(problem)),
            Self::Contest(contest) => Vec::from_iter(contest.note().or_else(|| unread_settings(problem))),
            Self::Networks(march) => march.notes().to_vec(),
        }
    }

    /// The number of steps in all, where that is known beforehand.
    pub(crate) fn planned_steps(&self) -> Option<usize> {
        match self {
            Self::Cells(_) | Self::Contest(_) | Self::Ranges(_) | Self::Series(_) => None,
            Self::Networks(march) => march.planned_steps(),
        }
    }

    /// Roughly how much of the work is done, from 0 to 1.
    pub(crate) fn fraction_done(&self) -> f64 {
        match self {
            Self::Cells(cells) => cells.fraction_done(),
            Self::Contest(contest) => contest.fraction_done(),
            Self::Ranges(ranges) => ranges.fraction_done(),
            Self::Networks(march) => march.fraction_done(),
            Self::Series(series) => series.fraction_done(),
        }
    }
}
