//! Every write to a run folder. A file is written aside, flushed to the disk and then renamed into place, so it is
//! whole at every moment.

mod lock;
mod ownership;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use seamline_problem::Problem;

use self::lock::Lock;
use crate::error::RunError;
use crate::format::{CHECKPOINT, MANIFEST, PROBLEM, RUN_FILES, STAGING};

/// A folder that no other process may write a run to while this value lives.
#[derive(Debug)]
pub struct FolderWriter {
    path: PathBuf,
    lock: Lock,
    before_replacing: fn(&Path),
}

impl FolderWriter {
    /// Locks an existing folder. Where the file system has no locks, nothing keeps a second writer out.
    pub fn lock(path: &Path) -> Result<Self, RunError> {
        Ok(Self { path: path.to_owned(), lock: Lock::take(path)?, before_replacing: |_| {} })
    }

    /// Sets a function that is given the folder just before the run in it is replaced, to remove what was derived from
    /// that run, such as its report.
    pub fn before_replacing(&mut self, clean_up: fn(&Path)) {
        self.before_replacing = clean_up;
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the folder holds a run, finished or not.
    pub fn holds_run(&self) -> bool {
        ownership::holds_run(&self.path)
    }

    /// Refuses a problem whose run could not be saved here. Call it before solving, so that no work is lost.
    pub fn check(&self, problem: &Problem) -> Result<(), RunError> {
        let unstorable = |cause: String| Err(self.unwritable(io::Error::other(cause)));
        if let Some((name, _)) = problem.closures.first() {
            return unstorable(format!("`{name}` is a closure, and a run folder holds only formulas"));
        }
        if problem.has_modules() {
            return unstorable("a run folder cannot hold a module; save its VarStore instead".to_owned());
        }
        ownership::check_replaceable(&self.path, problem)
    }

    /// Writes every file of a run aside, and only then moves them into place.
    pub(crate) fn put_run(
        &self,
        problem: &Problem,
        contents: impl FnOnce() -> io::Result<[Vec<u8>; 4]>,
    ) -> Result<(), RunError> {
        self.check(problem)?;
        self.transaction(|staging| {
            staging.add_attachments(problem)?;
            for (name, bytes) in RUN_FILES.iter().zip(contents()?) {
                staging.add(name, |path| fs::write(path, bytes))?;
            }
            (self.before_replacing)(&self.path);
            // A kill among the moves must not leave the earlier run's verdict beside this run's problem or weights.
            remove(&self.path.join(MANIFEST))?;
            staging.commit()
        })
    }

    /// Whether the folder holds a run of some other problem.
    pub(crate) fn holds_other_problem(&self, problem: &Problem) -> bool {
        fs::read(self.path.join(PROBLEM)).is_ok_and(|earlier| earlier != problem.text.as_bytes())
    }

    /// Writes a run's first checkpoint, with its problem, in place of any earlier run.
    pub fn put_first_checkpoint(
        &self,
        problem: &Problem,
        write: impl FnOnce(&Path) -> io::Result<()>,
    ) -> Result<(), RunError> {
        self.check(problem)?;
        self.transaction(|staging| {
            staging.add(CHECKPOINT, write)?;
            staging.add_attachments(problem)?;
            staging.add(PROBLEM, |path| fs::write(path, &problem.text))?;
            (self.before_replacing)(&self.path);
            // The checkpoint marks the folder as a run's while the old files go.
            staging.move_into_place(CHECKPOINT)?;
            RUN_FILES.iter().rev().try_for_each(|name| remove(&self.path.join(name)))?;
            staging.commit()
        })
    }

    /// Replaces the checkpoint.
    pub fn put_checkpoint(&self, write: impl FnOnce(&Path) -> io::Result<()>) -> Result<(), RunError> {
        self.transaction(|staging| {
            staging.add(CHECKPOINT, write)?;
            staging.commit()
        })
    }

    /// Removes the checkpoint of a run that has finished.
    pub fn remove_checkpoint(&self) -> Result<(), RunError> {
        remove(&self.path.join(CHECKPOINT)).map_err(|source| self.unwritable(source))
    }

    /// Removes the first checkpoint and the problem of a run that was refused before it had a model.
    pub fn discard_unstarted(&self) -> Result<(), RunError> {
        remove(&self.path.join(PROBLEM)).map_err(|source| self.unwritable(source))?;
        self.remove_checkpoint()
    }

    /// Does some writing, and then clears away whatever it, or a process that was killed, left aside.
    fn transaction(&self, write: impl FnOnce(&mut Staging) -> io::Result<()>) -> Result<(), RunError> {
        let mut staging = Staging { writer: self, names: Vec::new() };
        let outcome = write(&mut staging);
        staging.clear();
        outcome.map_err(|source| self.unwritable(source))
    }

    fn unwritable(&self, source: io::Error) -> RunError {
        RunError::Write { path: self.path.clone(), source }
    }
}

/// Files that have been written aside.
struct Staging<'a> {
    writer: &'a FolderWriter,
    /// Those that are not yet in place, in the order in which they were added.
    names: Vec<String>,
}

impl Staging<'_> {
    fn aside(&self, name: &str) -> PathBuf {
        self.writer.path.join(STAGING).join(name)
    }

    /// Writes a file aside, all the way to the disk, and as open to others as any new file.
    fn add(&mut self, name: &str, write: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
        let path = self.aside(name);
        self.names.push(name.to_owned());
        fs::create_dir_all(path.with_file_name(""))?;
        write(&path)?;
        fs::set_permissions(&path, self.writer.lock.permissions()?)?;
        File::options().write(true).open(path)?.sync_all()
    }

    /// Adds the problem's tables and meshes, except those that the folder has already.
    fn add_attachments(&mut self, problem: &Problem) -> io::Result<()> {
        for file in &problem.files {
            if !fs::read(self.writer.path.join(&file.name)).is_ok_and(|bytes| *bytes == *file.bytes) {
                self.add(&file.name, |path| fs::write(path, &file.bytes))?;
            }
        }
        Ok(())
    }

    fn move_into_place(&mut self, name: &str) -> io::Result<()> {
        let path = self.writer.path.join(name);
        fs::create_dir_all(path.with_file_name(""))?;
        fs::rename(self.aside(name), path)?;
        self.names.retain(|other| other != name);
        Ok(())
    }

    fn commit(&mut self) -> io::Result<()> {
        self.names.clone().iter().try_for_each(|name| self.move_into_place(name))
    }

    /// Removes the staging folder, unless it holds files under names that we never write.
    fn clear(self) {
        let folder = self.writer.path.join(STAGING);
        let _ = fs::remove_dir_all(folder.join("files"));
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
            let name = entry.file_name();
            // The safetensors library writes through a temporary file.
            let is_temporary = name.to_string_lossy().starts_with(".tmp");
            if is_temporary || name == CHECKPOINT || RUN_FILES.iter().any(|own| name == *own) {
                let _ = fs::remove_file(entry.path());
            }
        }
        let _ = fs::remove_dir(folder);
    }
}

/// Removes a file, if it exists.
fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
