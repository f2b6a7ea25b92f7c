//! The two ways to train networks on one slab.

use std::borrow::Cow;

use seamline_model::{Networks, Stop};
use serde::{Deserialize, Serialize};

use crate::auto::{Search, SearchState};
use crate::error::Error;
use crate::outcome::Outcome;
use crate::phases::{Phases, PhasesState};
use crate::step::{Event, Measurement, Time};

/// The training of one slab, under way.
pub(super) enum Training<'a> {
    Phases(Box<Phases<'a>>),
    Search(Box<Search<'a>>),
}

/// Where the training of a slab stands, as a checkpoint stores it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(clippy::large_enum_variant, reason = "there is one at a time")]
pub(super) enum TrainingState<'a> {
    #[serde(alias = "phase")]
    Phases(PhasesState<'a>),
    #[serde(alias = "race")]
    Search(Cow<'a, SearchState>),
}

impl Training<'_> {
    pub(super) fn step(&mut self, time: Time) -> Result<Event, Error> {
        match self {
            Self::Phases(phases) => phases.step(),
            Self::Search(search) => search.step(time),
        }
    }

    pub(super) fn halt(&mut self, reason: Stop) -> Result<Option<Measurement>, Error> {
        match self {
            Self::Phases(phases) => phases.halt(reason),
            Self::Search(search) => search.halt(reason),
        }
    }

    /// The result, once training has ended.
    pub(super) fn take_outcome(&mut self) -> Option<Outcome> {
        match self {
            Self::Phases(phases) => phases.outcome(),
            Self::Search(search) => search.take_outcome(),
        }
    }

    pub(super) fn model(&self) -> Networks {
        match self {
            Self::Phases(phases) => phases.model(),
            Self::Search(search) => search.model(),
        }
    }

    pub(super) fn state(&self) -> TrainingState<'_> {
        match self {
            Self::Phases(phases) => TrainingState::Phases(phases.state()),
            Self::Search(search) => TrainingState::Search(Cow::Borrowed(search.state())),
        }
    }

    pub(super) fn as_search(&self) -> Option<&Search<'_>> {
        match self {
            Self::Phases(_) => None,
            Self::Search(search) => Some(search),
        }
    }
}
