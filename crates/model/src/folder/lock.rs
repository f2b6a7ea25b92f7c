//! The operating-system lock that gives a run folder one writer.

use std::fs::{self, File, Permissions, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use crate::error::RunError;

const NAME: &str = ".lock";

/// A lock on a folder. It ends with the process, however that ends.
#[derive(Debug)]
pub(super) struct Lock {
    file: File,
    path: PathBuf,
}

impl Lock {
    pub(super) fn take(folder: &Path) -> Result<Self, RunError> {
        Self::take_by(folder, File::try_lock)
    }

    fn take_by(folder: &Path, try_lock: impl Fn(&File) -> Result<(), TryLockError>) -> Result<Self, RunError> {
        let path = folder.join(NAME);
        // Windows locks only a file that is open for reading or writing, and appending is neither.
        let opened = File::options().read(true).write(true).create(true).truncate(false).open(&path);
        let file = opened.map_err(|source| RunError::Write { path: folder.to_owned(), source })?;
        let is_busy = match try_lock(&file) {
            Ok(()) => !is_linked(&file),
            Err(TryLockError::WouldBlock) => true,
            // The file system has no locks, as on Lustre without `flock` or NFS without a lock daemon. Systems report
            // that by several codes. Files are still replaced whole, and only the guard against a second writer is lost.
            Err(TryLockError::Error(_)) => false,
        };
        if is_busy { Err(RunError::Busy { path: folder.to_owned() }) } else { Ok(Self { file, path }) }
    }

    /// The permissions that any new file in the folder gets.
    pub(super) fn permissions(&self) -> io::Result<Permissions> {
        Ok(self.file.metadata()?.permissions())
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // A lock file is empty, so a file of that name with anything in it is someone else's.
        if self.file.metadata().is_ok_and(|metadata| metadata.len() == 0) {
            let _ = fs::remove_file(&self.path);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_system_without_locks_is_still_usable() {
        let folder = tempfile::tempdir().unwrap();
        let lock = Lock::take_by(folder.path(), |_| Err(TryLockError::Error(io::ErrorKind::Unsupported.into())));
        drop(lock.unwrap());
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}
