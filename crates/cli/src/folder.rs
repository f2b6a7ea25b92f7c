//! The folder that a run will be saved in, secured before training so that no work is lost.

use std::path::{Path, PathBuf};
use std::{fs, io};

use seamline_trainer::{Ranks, Run, RunError, RunFolder};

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
        let (mut made, stem, mut number) = (Made::all(Path::new(RUNS))?, file_name(name), 1_u64);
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

    /// The folder that the user named. `force` lets a run replace a run, but never a problem file of their own.
    pub(crate) fn at(path: &Path, force: bool, problem_file: &Path) -> Result<Self, Failure> {
        let folder = Self::hold(path, Made::all(path)?)?;
        let holds = |name: &str| path.join(name).symlink_metadata().is_ok();
        let refuse = |name: &str, advice: &str| {
            Err(Failure::BadInput(format!("`{}` already holds `{name}`; {advice}", path.display())))
        };
        let ([problem, .., manifest], checkpoint) = (Run::FILES, RunFolder::CHECKPOINT);
        let is_run = holds(manifest) || holds(checkpoint);
        if holds(problem) && (!is_run || is_same_file(&path.join(problem), problem_file)) {
            return refuse(problem, "a run would replace your problem file, so rename it or choose another `--out`");
        }
        let mut names = Run::FILES.into_iter().chain([checkpoint]);
        if let Some(name) = names.clone().find(|name| path.join(name).is_dir()) {
            return refuse(name, "it is a folder, so rename it or choose another `--out`");
        }
        match names.rfind(|name| holds(name)).filter(|_| !force) {
            Some(name) if name == checkpoint => {
                refuse(name, "go on with `seamline resume`, or replace it with `--force`")
            }
            Some(name) => refuse(name, "choose another `--out`, or replace it with `--force`"),
            None => Ok(folder),
        }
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

fn is_same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

/// A problem's name as one ordinary component of a path.
fn file_name(name: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let joined: String = Vec::from_iter(words).join("-").chars().take(NAME_CHARACTERS).collect();
    if joined.is_empty() { "run".to_owned() } else { joined }
}
