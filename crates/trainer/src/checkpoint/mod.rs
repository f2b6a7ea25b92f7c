//! All that training needs to go on in another process with the same bits, and when it is written.

mod file;

use std::borrow::Cow;
use std::time::{Duration, Instant};

use seamline_pde_zoo::Problem;
use seamline_quasi_newton::State;
use serde::{Deserialize, Serialize};

use crate::auto::Race;
use crate::march::March;
use crate::phases::Stepper;
use crate::{Error, Model, RunFolder};

/// The least time between checkpoints.
const INTERVAL: Duration = Duration::from_secs(3);

/// Training goes on for at least this many times as long as a checkpoint takes.
const THRIFT: u32 = 100;

/// The bytes a second that a disk is taken to write.
const DISK_SPEED: f64 = 2e8;

/// Whatever is not here follows from the problem and the seed.
#[derive(Serialize, Deserialize)]
pub(crate) struct Checkpoint<'a> {
    /// The problem's text.
    pub(crate) problem: String,
    pub(crate) seed: u64,
    /// In seconds since the run began.
    pub(crate) time_limit: Option<f64>,
    /// The first guess at each unknown, and the networks to start from, which an earlier run may have given.
    pub(crate) starts: Vec<f64>,
    pub(crate) start: Cow<'a, Option<Model>>,
    pub(crate) seconds: f64,
    pub(crate) steps: usize,
    pub(crate) pace: (String, usize, f64),
    /// As CSV.
    pub(crate) history: String,
    pub(crate) march: Cow<'a, March>,
    /// `None` at the very start.
    pub(crate) place: Option<Place<'a>>,
}

/// Where the training of a slab stands.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(clippy::large_enum_variant, reason = "there is one at a time")]
pub(crate) enum Place<'a> {
    Race(Cow<'a, Race>),
    Phase(PhasePlace<'a>),
}

/// A place between two steps of a phase.
#[derive(Serialize, Deserialize)]
pub(crate) struct PhasePlace<'a> {
    pub(crate) phase: usize,
    /// Those taken in this phase.
    pub(crate) steps: usize,
    pub(crate) parameters: Vec<f64>,
    /// The parameters at the last record.
    pub(crate) recorded: Vec<f64>,
    /// Its arrays go into the file without a copy, since they may be a large part of memory.
    #[serde(with = "file::without_arrays")]
    pub(crate) state: State<'a>,
}

impl<'a> PhasePlace<'a> {
    pub(crate) fn of(phase: usize, steps: usize, stepper: &'a dyn Stepper, recorded: &Model) -> Place<'a> {
        let (parameters, recorded) = (stepper.parameters(), recorded.parameters.clone());
        Place::Phase(Self { phase, steps, parameters, recorded, state: stepper.state() })
    }
}

/// Writes a run's checkpoints.
pub(crate) struct Keeper<'a> {
    folder: &'a RunFolder,
    /// When the last was finished, and the wait for the next. `None` before the run's first.
    last: Option<(Instant, Duration)>,
}

impl<'a> Keeper<'a> {
    pub(crate) fn new(folder: &'a RunFolder, is_resumed: bool) -> Self {
        Self { folder, last: is_resumed.then(|| (Instant::now(), INTERVAL)) }
    }

    pub(crate) fn has_written(&self) -> bool {
        self.last.is_some()
    }

    /// By the leader's clock, so all ranks must ask.
    pub(crate) fn is_due(&self) -> bool {
        let has_waited = self.last.is_none_or(|(time, wait)| time.elapsed() >= wait);
        self.folder.ranks().of_leader(has_waited.into()) > 0.0
    }

    /// Whether enough time has passed for a checkpoint of this size. If not, the next is due when it has.
    pub(crate) fn can_afford(&mut self, place: &Place) -> bool {
        let (Place::Phase(PhasePlace { state, .. }), Some((_, wait))) = (place, &mut self.last) else { return true };
        let bytes: usize = state.arrays.values().map(|array| size_of_val(&**array)).sum();
        *wait = (THRIFT * Duration::from_secs_f64(bytes as f64 / DISK_SPEED)).max(*wait);
        self.is_due()
    }

    pub(crate) fn write<'c>(&mut self, problem: &Problem, make: impl FnOnce() -> Checkpoint<'c>) -> Result<(), Error> {
        let began = Instant::now();
        self.folder.put_checkpoint(problem, !self.has_written(), |path| make().write(path))?;
        // The first also writes the problem's files, and so says nothing of the rest.
        let wait = if self.has_written() { INTERVAL.max(THRIFT * began.elapsed()) } else { INTERVAL };
        self.last = Some((Instant::now(), wait));
        Ok(())
    }
}
