//! A run folder that one process holds, and trains into with checkpoints.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use seamline_pde_zoo::{Problem, Source};

use crate::checkpoint::{Checkpoint, Keeper};
use crate::run::{self, PROBLEM};
use crate::trainer::Trainer;
use crate::{Backend, Error, Observer, Options, Ranks, Run, RunError};

const LOCK: &str = ".lock";

/// Where files are written before they are moved into place.
const STAGING: &str = ".staging";

/// A folder that no other process may write a run to while this value lives.
#[derive(Debug)]
pub struct RunFolder {
    path: PathBuf,
    /// `None` on a rank that leaves the writing to the leader.
    lock: Option<File>,
    ranks: Ranks,
}

impl RunFolder {
    /// The file that an unfinished run goes on from.
    pub const CHECKPOINT: &str = "checkpoint.safetensors";

    /// Takes hold of an existing folder. The hold ends with the process, however that ends.
    pub fn lock(path: &Path) -> Result<Self, RunError> {
        let unwritable = |source| RunError::Write { path: path.to_owned(), source };
        let lock = File::options().create(true).append(true).open(path.join(LOCK)).map_err(unwritable)?;
        match lock.try_lock() {
            Ok(()) if is_linked(&lock) => {}
            Ok(()) | Err(TryLockError::WouldBlock) => return Err(RunError::Busy { path: path.to_owned() }),
            Err(TryLockError::Error(source)) => return Err(unwritable(source)),
        }
        Ok(Self { path: path.to_owned(), lock: Some(lock), ranks: Ranks::default() })
    }

    /// Makes the leader's training one part of that of several ranks. The others must [`follow`](Self::follow), and
    /// make the same calls. A rank that gets an error leaves the others waiting, so it must end the job.
    pub fn lead(mut self, ranks: &Ranks) -> Self {
        self.ranks = ranks.clone();
        self
    }

    /// The folder for any other rank, which reads it only to resume, and never writes.
    pub fn follow(path: &Path, ranks: &Ranks) -> Self {
        Self { path: path.to_owned(), lock: None, ranks: ranks.clone() }
    }

    /// The ranks that train together.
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

    /// As [`solve`](crate::solve), with checkpoints, and with the run saved at the end. It replaces any run in the
    /// folder as soon as training has begun. With `from`, training starts from that run's networks and unknowns.
    pub fn solve(
        &self,
        mut problem: Problem,
        from: Option<&Run>,
        options: &Options,
        observer: &mut dyn Observer,
    ) -> Result<Run, Error> {
        let seed = from.map(|run| crate::warm::seed(&mut problem, run)).transpose()?;
        self.train(problem, options, observer, |trainer| {
            trainer.start = seed;
            Ok(false)
        })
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
        let checkpoint = run::read(&self.path, Self::CHECKPOINT, Checkpoint::read)?;
        let label = self.path.join(PROBLEM).display().to_string();
        let source = Source::from_text(&label, &checkpoint.problem, &self.path).saved();
        let mut problem = source.load().map_err(|faults| Error::Checkpoint(faults.to_string()))?;
        problem.unknowns.iter_mut().zip(&checkpoint.starts).for_each(|(unknown, &start)| unknown.start = start);
        let left = checkpoint.time_limit.filter(|&limit| limit > checkpoint.seconds);
        let limit = more_time.map(|more| checkpoint.seconds + more.as_secs_f64()).or(left);
        let time_limit = limit.and_then(|limit| Duration::try_from_secs_f64(limit).ok());
        let options = Options { seed: checkpoint.seed, backend, time_limit };
        self.train(problem, &options, observer, |trainer| trainer.resume(checkpoint).map(|()| true))
    }

    /// `prepare` says whether the run is a resumed one.
    fn train(
        &self,
        problem: Problem,
        options: &Options,
        observer: &mut dyn Observer,
        prepare: impl FnOnce(&mut Trainer) -> Result<bool, Error>,
    ) -> Result<Run, Error> {
        let mut trainer = Trainer::new(&problem, options, observer)?.among(&self.ranks)?;
        trainer.keeper = Some(Keeper::new(self, prepare(&mut trainer)?));
        let solution = trainer.run()?;
        let has_halted = trainer.has_halted;
        drop(trainer);
        let run = Run { problem, solution };
        self.save(&run)?;
        if !has_halted {
            self.attempt(|| remove(&self.path.join(Self::CHECKPOINT)))?;
        }
        Ok(run)
    }

    /// Writes every file of a run aside, and only then moves them into place.
    pub(crate) fn save(&self, run: &Run) -> Result<(), RunError> {
        self.attempt(|| {
            self.put_attachments(&run.problem)?;
            for (name, bytes) in Run::FILES.iter().zip(run.contents()?) {
                self.stage(name, |path| fs::write(path, bytes))?;
            }
            Run::FILES.iter().try_for_each(|name| self.place(name))
        })
    }

    /// Replaces the checkpoint, which is whole at every moment. A run's first also clears out the results of any other.
    pub(crate) fn put_checkpoint(
        &self,
        problem: &Problem,
        is_first: bool,
        write: impl FnOnce(&Path) -> io::Result<()>,
    ) -> Result<(), RunError> {
        self.attempt(|| {
            self.stage(Self::CHECKPOINT, write)?;
            if is_first {
                self.stage(PROBLEM, |path| fs::write(path, &problem.text))?;
                self.put_attachments(problem)?;
            }
            self.place(Self::CHECKPOINT)?;
            if is_first {
                Run::FILES.iter().rev().try_for_each(|name| remove(&self.path.join(name)))?;
                self.place(PROBLEM)?;
            }
            Ok(())
        })
    }

    fn put_attachments(&self, problem: &Problem) -> io::Result<()> {
        if let Some((name, _)) = problem.closures.first() {
            return Err(io::Error::other(format!("`{name}` is a closure, and a run folder holds only formulas")));
        }
        if problem.has_modules() {
            return Err(io::Error::other("a run folder cannot hold a module; save its VarStore instead"));
        }
        for file in &problem.files {
            if !fs::read(self.path.join(&file.name)).is_ok_and(|bytes| *bytes == *file.bytes) {
                self.stage(&file.name, |path| fs::write(path, &file.bytes))?;
                self.place(&file.name)?;
            }
        }
        Ok(())
    }

    /// Writes a file aside, all the way to the disk, and as open to others as any new file.
    fn stage(&self, name: &str, write: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
        let path = self.path.join(STAGING).join(name);
        fs::create_dir_all(path.with_file_name(""))?;
        write(&path)?;
        self.lock.iter().try_for_each(|lock| fs::set_permissions(&path, lock.metadata()?.permissions()))?;
        File::options().append(true).open(path)?.sync_all()
    }

    fn place(&self, name: &str) -> io::Result<()> {
        let path = self.path.join(name);
        fs::create_dir_all(path.with_file_name(""))?;
        fs::rename(self.path.join(STAGING).join(name), path)
    }

    /// Does some writing, and then clears away whatever it, or a process that was killed, left aside.
    fn attempt(&self, write: impl FnOnce() -> io::Result<()>) -> Result<(), RunError> {
        if self.lock.is_none() {
            return Ok(());
        }
        let outcome = write();
        let _ = fs::remove_dir_all(self.path.join(STAGING));
        outcome.map_err(|source| RunError::Write { path: self.path.clone(), source })
    }
}

impl Drop for RunFolder {
    fn drop(&mut self) {
        if self.lock.is_some() {
            let _ = fs::remove_file(self.path.join(LOCK));
        }
    }
}

/// False for a lock file that its last holder removed between our opening and our locking it.
fn is_linked(lock: &File) -> bool {
    #[cfg(unix)]
    return lock.metadata().is_ok_and(|metadata| std::os::unix::fs::MetadataExt::nlink(&metadata) > 0);
    #[cfg(not(unix))]
    return lock.metadata().is_ok();
}

fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
