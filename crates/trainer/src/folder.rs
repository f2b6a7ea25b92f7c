//! Solving into a run folder, with checkpoints.

use std::path::{Path, PathBuf};
use std::time::Duration;

use seamline_communicator::Ranks;
use seamline_engine::Backend;
use seamline_model::{FolderWriter, Run, RunError, Solution, format};
use seamline_pde_zoo::{Problem, Source};

use crate::checkpoint::Checkpoint;
use crate::driver::{CheckpointWriter, Solver, check_alike, solve_on_leader};
use crate::error::Error;
use crate::method::MethodState;
use crate::options::{Observer, Options};

/// A folder that no other process may write a run to while this value lives.
#[derive(Debug)]
pub struct RunFolder {
    path: PathBuf,
    /// `None` on a rank that leaves the writing to the leader.
    writer: Option<FolderWriter>,
    ranks: Ranks,
}

impl From<FolderWriter> for RunFolder {
    /// For a folder that is already locked.
    fn from(writer: FolderWriter) -> Self {
        Self { path: writer.path().to_owned(), writer: Some(writer), ranks: Ranks::default() }
    }
}

impl RunFolder {
    /// The file that an unfinished run goes on from.
    pub const CHECKPOINT: &str = format::CHECKPOINT;

    /// Locks an existing folder. The lock ends with the process, however that ends.
    pub fn lock(path: &Path) -> Result<Self, RunError> {
        FolderWriter::lock(path).map(Self::from)
    }

    /// Makes the leader's solve one part of that of several ranks. The others must [`follow`](Self::follow), and make
    /// the same calls. A rank that gets an error leaves the others waiting, so it must end the job.
    pub fn lead(self, ranks: &Ranks) -> Self {
        Self { ranks: ranks.clone(), ..self }
    }

    /// The folder for any other rank, which reads it only to resume, and never writes.
    pub fn follow(path: &Path, ranks: &Ranks) -> Self {
        Self { path: path.to_owned(), writer: None, ranks: ranks.clone() }
    }

    /// Sets a function that is given the folder just before the run in it is replaced, to remove what was derived from
    /// that run, such as its report.
    pub fn before_replacing(mut self, clean_up: fn(&Path)) -> Self {
        self.writer.iter_mut().for_each(|writer| writer.before_replacing(clean_up));
        self
    }

    /// The ranks that solve together.
    pub fn ranks(&self) -> &Ranks {
        &self.ranks
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the folder holds a run that was killed, interrupted or out of time.
    pub fn can_resume(&self) -> bool {
        self.path.join(Self::CHECKPOINT).exists()
    }

    /// Refuses a problem whose run could not be saved here, as when a file that is no run's is in the way.
    pub fn check(&self, problem: &Problem) -> Result<(), RunError> {
        self.writer.iter().try_for_each(|writer| writer.check(problem))
    }

    /// As [`solve`](crate::solve), with checkpoints, and with the run saved at the end. With `from`, it starts from
    /// that run's fields and unknowns.
    ///
    /// An earlier run in the folder stays whole until the new one has a model to save. Any other file in the way is
    /// refused before solving begins.
    pub fn solve(
        &self,
        problem: Problem,
        from: Option<&Run>,
        options: &Options,
        observer: &mut dyn Observer,
    ) -> Result<Run, Error> {
        self.check(&problem)?;
        let (solution, has_halted) = self.on_ranks(&problem, options, problem.trains_networks(), |ranks| {
            let checkpoints = self.writer.as_ref().map(|writer| CheckpointWriter::new(writer, &problem));
            Solver::start(&problem, from, options, ranks)?.with_checkpoints(checkpoints).run_to_end(observer)
        })?;
        self.save(problem, solution, has_halted)
    }

    /// Goes on from the checkpoint. Without a time limit at any stage, the run ends with the same bits as one that was
    /// left alone on the same kind of processor and engine.
    ///
    /// `more_time` counts from now. Without it, the run keeps what is left of its limit, or has none if that has passed.
    pub fn resume(
        &self,
        backend: Backend,
        more_time: Option<Duration>,
        observer: &mut dyn Observer,
    ) -> Result<Run, Error> {
        let checkpoint = format::read(&self.path, Self::CHECKPOINT, Checkpoint::read)?;
        let label = self.path.join(format::PROBLEM).display().to_string();
        let source = Source::from_text(&label, &checkpoint.problem, &self.path).saved();
        let problem = source.load().map_err(|faults| Error::Checkpoint(faults.to_string()))?;
        let unspent_limit = checkpoint.time_limit.filter(|&limit| limit > checkpoint.seconds);
        let limit = more_time.map(|more| checkpoint.seconds + more.as_secs_f64()).or(unspent_limit);
        let time_limit = limit.and_then(|limit| Duration::try_from_secs_f64(limit).ok());
        let options = Options {
            seed: checkpoint.seed,
            backend,
            time_limit,
            tolerance: checkpoint.tolerance,
            judges_networks: true,
        };

        let is_networks = matches!(checkpoint.method, MethodState::Networks(_));
        let (solution, has_halted) = self.on_ranks(&problem, &options, is_networks, |ranks| {
            let checkpoints = self.writer.as_ref().map(CheckpointWriter::resumed);
            Solver::restore(&problem, checkpoint, &options, ranks)?.with_checkpoints(checkpoints).run_to_end(observer)
        })?;
        self.save(problem, solution, has_halted)
    }

    /// Solves on the ranks that take part: all of them for networks, and the leader alone for cells.
    fn on_ranks(
        &self,
        problem: &Problem,
        options: &Options,
        is_networks: bool,
        solve: impl FnOnce(&Ranks) -> Result<(Solution, bool), Error>,
    ) -> Result<(Solution, bool), Error> {
        if is_networks {
            return solve(&self.ranks);
        }
        check_alike(problem, options, &self.ranks)?;
        solve_on_leader(problem, &self.ranks, || solve(&Ranks::default()))
    }

    /// Saves a run, and removes its checkpoint unless it was halted.
    fn save(&self, problem: Problem, solution: Solution, has_halted: bool) -> Result<Run, Error> {
        let run = Run { problem, solution };
        match &self.writer {
            Some(writer) if has_halted => run.save_with(writer)?,
            _ => self.put(&run)?,
        }
        Ok(run)
    }

    /// Saves a run that is finished, in place of any earlier run and its checkpoint.
    pub fn put(&self, run: &Run) -> Result<(), RunError> {
        self.writer.iter().try_for_each(|writer| run.save_with(writer).and_then(|()| writer.remove_checkpoint()))
    }
}
