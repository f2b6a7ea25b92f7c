//! The user's cache folder, which holds downloads so that a fresh clone reuses them.

use std::env;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// Returns the cache entry `name`, calling `fill` on an empty folder first if it is missing.
pub(crate) fn entry(name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    entry_in(&root()?, name, fill).with_context(|| format!("cannot set up {name}"))
}

/// A name for something made from `inputs`. A new toolchain may change it, which costs a miss.
pub(crate) fn key(inputs: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    inputs.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// `$XDG_CACHE_HOME/seamline`, by default `~/.cache/seamline`.
fn root() -> Result<PathBuf> {
    let base = env::var_os("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .filter(|path| path.is_absolute())
        .or_else(|| Some(env::home_dir()?.join(".cache")))
        .context("no cache folder: set HOME or XDG_CACHE_HOME")?;
    Ok(base.join("seamline"))
}

/// An entry is filled under another name and then renamed, so one that exists is complete.
fn entry_in(root: &Path, name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    fs::create_dir_all(root).with_context(|| format!("cannot create {}", root.display()))?;
    // The system releases the lock however the process ends.
    let lock = File::create(root.join(format!("{name}.lock")))?;
    lock.lock()?;

    let finished = root.join(name);
    if !finished.exists() {
        let partial = root.join(format!("{name}.partial"));
        if partial.exists() {
            fs::remove_dir_all(&partial)?;
        }
        fs::create_dir(&partial)?;
        fill(&partial)?;
        fs::rename(&partial, &finished)?;
    }
    Ok(finished)
}

#[cfg(test)]
mod tests {
    use anyhow::bail;

    use super::*;

    #[test]
    fn a_failed_fill_leaves_no_entry_and_a_finished_one_is_reused() {
        let root = tempfile::tempdir().unwrap();
        let failed = entry_in(root.path(), "tool", |folder| {
            fs::write(folder.join("half"), "")?;
            bail!("interrupted")
        });
        assert!(failed.is_err());
        assert!(!root.path().join("tool").exists());

        let fill = |folder: &Path| Ok(fs::write(folder.join("whole"), "")?);
        let entry = entry_in(root.path(), "tool", fill).unwrap();
        assert!(entry.join("whole").exists() && !entry.join("half").exists());
        assert_eq!(entry_in(root.path(), "tool", |_| bail!("filled again")).unwrap(), entry);
    }
}
