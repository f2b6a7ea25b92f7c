//! When checkpoints are written.

use std::time::{Duration, Instant};

use seamline_model::FolderWriter;
use seamline_pde_zoo::Problem;

use crate::checkpoint::Checkpoint;
use crate::error::Error;

/// The least time between checkpoints.
const INTERVAL: Duration = Duration::from_secs(3);

/// The time before the first checkpoint of a solve on cells. Many end sooner than a file is flushed to the disk.
const FIRST_WAIT_OF_CELLS: Duration = Duration::from_millis(250);

/// The largest share of a run's time that checkpoints may take.
const MOST_OVERHEAD: f64 = 0.01;

/// The bytes a second that a disk is taken to write.
const DISK_SPEED: f64 = 2e8;

/// Writes a run's checkpoints into its folder. Only the leader has one.
pub(crate) struct CheckpointWriter<'a> {
    folder: &'a FolderWriter,
    held: Held,
    /// When the last checkpoint was finished, or else the run began.
    since: Instant,
    /// How long after that the next is due.
    wait: Duration,
    /// How long after the run began the first checkpoint is due, in a folder that holds no run.
    first_wait: Duration,
}

/// What the folder holds.
#[derive(Clone, Copy, PartialEq)]
enum Held {
    /// No run.
    Nothing,
    /// Another run, which stays whole until this one has taken a step and written that down.
    EarlierRun,
    /// A checkpoint from before this run's first step. It lets a run that is killed early be resumed.
    Unstarted,
    /// A checkpoint of this run's progress.
    Progress,
}

impl<'a> CheckpointWriter<'a> {
    /// The writer for a new run.
    pub(crate) fn new(folder: &'a FolderWriter, problem: &Problem) -> Self {
        let held = if folder.holds_run() { Held::EarlierRun } else { Held::Nothing };
        let first_wait = if problem.trains_networks() { Duration::ZERO } else { FIRST_WAIT_OF_CELLS };
        Self { folder, held, since: Instant::now(), wait: INTERVAL, first_wait }
    }

    /// The writer for the run whose checkpoint the folder holds.
    pub(crate) fn resumed(folder: &'a FolderWriter) -> Self {
        Self { folder, held: Held::Progress, since: Instant::now(), wait: INTERVAL, first_wait: Duration::ZERO }
    }

    /// Whether a checkpoint is due, in a run that would be resumed after this many steps.
    pub(super) fn is_due(&self, steps: usize) -> bool {
        match self.held {
            Held::Nothing => self.since.elapsed() >= self.first_wait,
            _ => steps > 0 && self.since.elapsed() >= self.wait,
        }
    }

    /// Writes a checkpoint that is due, unless it is so large that it must wait longer.
    pub(super) fn write_if_affordable(&mut self, problem: &Problem, mut checkpoint: Checkpoint) -> Result<(), Error> {
        let expected = Duration::from_secs_f64(checkpoint.optimizer_bytes() as f64 / DISK_SPEED);
        self.wait = self.wait.max(expected.div_f64(MOST_OVERHEAD));
        if self.is_due(checkpoint.steps) { self.write(problem, checkpoint) } else { Ok(()) }
    }

    pub(super) fn write(&mut self, problem: &Problem, checkpoint: Checkpoint) -> Result<(), Error> {
        let began = Instant::now();
        let has_progress = checkpoint.steps > 0 || self.held != Held::Nothing;
        if matches!(self.held, Held::Nothing | Held::EarlierRun) {
            // The first also writes the problem's files, so its time says nothing of the rest.
            self.folder.put_first_checkpoint(problem, |path| checkpoint.write(path))?;
        } else {
            self.folder.put_checkpoint(|path| checkpoint.write(path))?;
            self.wait = INTERVAL.max(began.elapsed().div_f64(MOST_OVERHEAD));
        }
        self.held = if has_progress { Held::Progress } else { Held::Unstarted };
        self.since = Instant::now();
        Ok(())
    }

    /// Clears the folder of a run that has failed with nothing to resume.
    pub(super) fn discard_if_unstarted(&self) {
        if self.held == Held::Unstarted {
            // The run's own error is the one to report.
            let _ = self.folder.discard_unstarted();
        }
    }
}
