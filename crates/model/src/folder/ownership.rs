//! Which files of a folder belong to an earlier run, and so may be replaced.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use seamline_problem::Problem;

use crate::error::RunError;
use crate::format::{self, CHECKPOINT, CHECKPOINT_KEY, MANIFEST, PROBLEM, RUN_FILES};
use crate::manifest::Manifest;

/// The first bytes of a file, which tell whether we wrote it even if it has since been cut short.
const HEAD_BYTES: u64 = 64;

const NOT_OURS: &str = "it is not from an earlier run";
const IS_INPUT: &str = "the problem reads it";
const IS_PROBLEM: &str = "a run would replace your problem file";
const IS_FOLDER: &str = "it is a folder";

/// Whether a folder holds a run: finished, unfinished, or killed while its files were being put in place.
pub(super) fn holds_run(folder: &Path) -> bool {
    let has_in_head = |path: &Path, text: &str| head(path).contains(text);
    has_in_head(&folder.join(MANIFEST), Manifest::OPENING)
        || has_in_head(&folder.join(format::STAGING).join(MANIFEST), Manifest::OPENING)
        || has_in_head(&folder.join(CHECKPOINT), &format!("{{\"__metadata__\":{{\"{CHECKPOINT_KEY}\""))
}

fn head(path: &Path) -> String {
    let mut bytes = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).replace('\r', "")
}

/// Refuses a problem whose run would replace a file that no earlier run wrote, or one that the problem reads.
pub(super) fn check_replaceable(folder: &Path, problem: &Problem) -> Result<(), RunError> {
    let holds_run = holds_run(folder);
    let exists = |name: &str| folder.join(name).symlink_metadata().is_ok();
    let refuse =
        |name: &str, reason| Err(RunError::InTheWay { folder: folder.to_owned(), name: name.to_owned(), reason });
    let has_bytes = |name: &str, bytes: &[u8]| {
        let path = folder.join(name);
        fs::metadata(&path).is_ok_and(|metadata| metadata.len() == bytes.len() as u64)
            && fs::read(&path).is_ok_and(|found| found == bytes)
    };
    let is_input = |name: &str| problem.files.iter().any(|file| has_bytes(name, &file.bytes));

    for name in RUN_FILES.into_iter().chain([CHECKPOINT]).filter(|name| exists(name)) {
        let path = folder.join(name);
        if path.is_dir() {
            return refuse(name, IS_FOLDER);
        }
        if problem.read_from.iter().any(|read| is_same_file(read, &path)) {
            return refuse(name, IS_PROBLEM);
        }
        if !holds_run {
            return refuse(name, if name == PROBLEM { IS_PROBLEM } else { NOT_OURS });
        }
        if is_input(name) {
            return refuse(name, IS_INPUT);
        }
    }
    // An earlier run's problem names each file that was copied for it.
    let earlier_problem = fs::read_to_string(folder.join(PROBLEM)).unwrap_or_default();
    for file in problem.files.iter().filter(|file| exists(&file.name) && !has_bytes(&file.name, &file.bytes)) {
        if !earlier_problem.contains(&file.name) {
            return refuse(&file.name, NOT_OURS);
        }
        if is_input(&file.name) {
            return refuse(&file.name, IS_INPUT);
        }
    }
    Ok(())
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}
