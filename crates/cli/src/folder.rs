//! The folder that a run will be saved in, secured before training so that no work is lost.

use std::path::{Path, PathBuf};
use std::{fs, io};

use seamline_trainer::{Problem, Ranks, Run, RunError, RunFolder};

use crate::commands::report;
use crate::failure::Failure;

const RUNS: &str = "runs";
/// With a suffix, and four bytes a character, a name stays within the usual limit of 255 bytes.
const NAME_CHARACTERS: usize = 60;

/// A folder that this process holds. Dropping it removes what was made for it, if that is still empty.
pub(crate) struct Folder {
    /// It comes first, so that its lock file has gone before the folders are removed.
    pub(crate) held: RunFolder,
    _made: Made,
}

/// New folders, from the innermost out.
struct Made(Vec<PathBuf>);

impl Folder {
    /// A new folder: `runs/NAME`, or else the first of `runs/NAME-2`, `runs/NAME-3`, ... that is free.
    pub(crate) fn named_after(name: &str) -> Result<Self, Failure> {
        let mut made = Made::all(Path::new(RUNS))?;
        let stem = file_name(name);
        let mut number = 1_u64;
        loop {
            let path = Path::new(RUNS).join(if number == 1 { stem.clone() } else { format!("{stem}-{number}") });
            // Making the folder is the test of whether it is free, so runs that start together get one each.
            match fs::create_dir(&path) {
                Ok(()) => {
                    made.0.insert(0, path.clone());
                    return Self::hold(&path, made);
                }
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
                Err(error) => return Err(unusable(&path, &error)),
            }
        }
    }

    /// The folder that the user named. `force` lets a run replace a run, but never a file of the user's own.
    pub(crate) fn at(path: &Path, force: bool, problem: &Problem) -> Result<Self, Failure> {
        let folder = Self::hold(path, Made::all(path)?)?;
        folder.held.check(problem)?;
        let mut names = Run::FILES.into_iter().chain([RunFolder::CHECKPOINT]);
        let Some(name) = names.rfind(|name| path.join(name).exists()).filter(|_| !force) else { return Ok(folder) };
        let advice =
            if name == RunFolder::CHECKPOINT { "go on with `seamline resume`" } else { "choose another `--out`" };
        Err(Failure::BadInput(format!(
            "`{}` already holds `{name}`; {advice}, or replace it with `--force`",
            path.display()
        )))
    }

    /// The same folder, for the leader of several ranks.
    pub(crate) fn lead(self, ranks: &Ranks) -> Self {
        Self { held: self.held.lead(ranks), ..self }
    }

    /// What stands for it on the other ranks, which write nothing.
    pub(crate) fn follow(ranks: &Ranks) -> Self {
        Self { held: RunFolder::follow(Path::new(RUNS), ranks), _made: Made(Vec::new()) }
    }

    fn hold(path: &Path, made: Made) -> Result<Self, Failure> {
        match RunFolder::lock(path) {
            Ok(held) => Ok(Self { held: held.before_replacing(report::remove_beside), _made: made }),
            Err(RunError::Write { source, .. }) => Err(unusable(path, &source)),
            Err(error) => Err(error.into()),
        }
    }
}

impl Made {
    fn all(path: &Path) -> Result<Self, Failure> {
        let made = Self(path.ancestors().take_while(|folder| !folder.exists()).map(Path::to_owned).collect());
        fs::create_dir_all(path).map_err(|error| unusable(path, &error))?;
        Ok(made)
    }
}

impl Drop for Made {
    fn drop(&mut self) {
        for folder in &self.0 {
            // This fails, as it should, once a run is saved there.
            let _ = fs::remove_dir(folder);
        }
    }
}

fn unusable(path: &Path, error: &io::Error) -> Failure {
    Failure::BadInput(format!("cannot use `{}` as a run folder: {error}", path.display()))
}

/// A problem's name as one ordinary component of a path.
fn file_name(name: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let joined: String = Vec::from_iter(words).join("-").chars().take(NAME_CHARACTERS).collect();
    if joined.is_empty() { "run".to_owned() } else { joined }
}
