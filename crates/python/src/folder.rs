//! The folder that a user names for a run.

use std::fs;
use std::path::Path;

use pyo3::prelude::*;
use seamline_model::{FolderWriter, Run};
use seamline_trainer::Problem;

use crate::errors::{self, from_folder};

/// Makes and locks a folder. `force` lets a run replace a run, but never a file of the user's own.
pub(crate) fn claim(path: &Path, problem: &Problem, force: bool) -> PyResult<FolderWriter> {
    let unusable =
        |error| errors::os_error(&error, format!("cannot use `{}` as a run folder: {error}", path.display()));
    fs::create_dir_all(path).map_err(unusable)?;
    let mut writer = FolderWriter::lock(path).map_err(from_folder)?;
    writer.check(problem).map_err(from_folder)?;
    if writer.holds_run() && !force {
        return Err(errors::taken(format!("`{}` already holds a run", path.display())));
    }
    writer.before_replacing(seamline_cli::remove_report);
    Ok(writer)
}

/// Writes the files of a run, without its report.
pub(crate) fn save(run: &Run, path: &Path, force: bool) -> PyResult<()> {
    let writer = claim(path, &run.problem, force)?;
    run.save_with(&writer).and_then(|()| writer.remove_checkpoint()).map_err(from_folder)
}
