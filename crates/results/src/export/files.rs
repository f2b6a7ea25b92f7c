//! Files that appear together, whole, or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use crate::Error;

/// Writes each of the paths, which share a folder, by its index. All are written aside before any is moved into place.
pub(super) fn write_all(
    paths: &[PathBuf],
    force: bool,
    write: impl Fn(usize, &mut BufWriter<File>) -> io::Result<()>,
) -> Result<(), Error> {
    if let Some(taken) = paths.iter().find(|path| !force && path.symlink_metadata().is_ok()) {
        return Err(Error::Exists(taken.clone()));
    }
    let attempt = || {
        let folder = paths[0].parent().unwrap_or(&paths[0]);
        fs::create_dir_all(folder)?;
        let staging = tempfile::tempdir_in(folder)?;
        let staged = |index: usize| staging.path().join(index.to_string());
        for index in 0..paths.len() {
            let mut file = BufWriter::new(File::create(staged(index))?);
            write(index, &mut file)?;
            file.flush()?;
        }
        paths.iter().enumerate().try_for_each(|(index, path)| fs::rename(staged(index), path))
    };
    attempt().map_err(|source| Error::Write { path: paths[0].clone(), source })
}
