//! The folder that a run will be saved in, secured before training so that no work is lost.

use std::path::{Path, PathBuf};
use std::{fs, io};

use seamline_trainer::Run;

use crate::failure::Failure;

const RUNS: &str = "runs";
/// With a suffix, and four bytes a character, a name stays within the usual limit of 255 bytes.
const NAME_CHARACTERS: usize = 60;

/// A folder that exists and can be written. Dropping it removes what was made for it, if that is still empty.
pub(crate) struct Folder {
    path: PathBuf,
    /// From the innermost out.
    made: Vec<PathBuf>,
}

impl Folder {
    /// A new folder: `runs/NAME`, or else the first of `runs/NAME-2`, `runs/NAME-3`, ... that is free.
    pub(crate) fn named_after(name: &str) -> Result<Self, Failure> {
        let (mut folder, stem) = (Self::make(Path::new(RUNS))?, file_name(name));
        for number in 1_u64.. {
            folder.path = Path::new(RUNS).join(if number == 1 { stem.clone() } else { format!("{stem}-{number}") });
            // Making the folder is the test of whether it is free, so runs that start together get one each.
            match fs::create_dir(&folder.path) {
                Ok(()) => break,
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                Err(error) => return Err(unusable(&folder.path, &error)),
            }
        }
        folder.made.insert(0, folder.path.clone());
        Ok(folder)
    }

    /// The folder that the user named. `force` lets a run replace a run, but never a problem file of their own.
    pub(crate) fn at(path: &Path, force: bool, problem_file: &Path) -> Result<Self, Failure> {
        let holds = |name: &str| path.join(name).symlink_metadata().is_ok();
        let refuse = |name: &str, advice: &str| {
            Err(Failure::BadInput(format!("`{}` already holds `{name}`; {advice}", path.display())))
        };
        let [problem, .., manifest] = Run::FILES;
        if holds(problem) && (!holds(manifest) || is_same_file(&path.join(problem), problem_file)) {
            return refuse(problem, "a run would replace your problem file, so rename it or choose another `--out`");
        }
        if let Some(name) = Run::FILES.into_iter().find(|name| path.join(name).is_dir()) {
            return refuse(name, "it is a folder, so rename it or choose another `--out`");
        }
        match Run::FILES.into_iter().rfind(|name| holds(name)) {
            Some(name) if !force => refuse(name, "choose another `--out`, or replace it with `--force`"),
            _ => Self::make(path),
        }
    }

    fn make(path: &Path) -> Result<Self, Failure> {
        let missing = path.ancestors().take_while(|folder| !folder.exists());
        let folder = Self { path: path.to_owned(), made: missing.map(Path::to_owned).collect() };
        fs::create_dir_all(path).and_then(|()| tempfile::tempfile_in(path)).map_err(|error| unusable(path, &error))?;
        Ok(folder)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        for folder in &self.made {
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
