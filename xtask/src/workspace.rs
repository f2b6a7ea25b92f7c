//! The checkout: its folders, its data files, and release builds of the `seamline` binary.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use xshell::{Cmd, Shell, cmd};

use crate::libtorch::{self, Device};

pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is a folder of the workspace")
}

/// Cargo's build folder, wherever the user has configured it.
pub(crate) fn target(shell: &Shell) -> Result<PathBuf> {
    #[derive(Deserialize)]
    struct Metadata {
        target_directory: PathBuf,
    }
    let metadata: Metadata = read_json(cmd!(shell, "cargo metadata --no-deps --format-version 1"))?;
    Ok(metadata.target_directory)
}

/// Builds `seamline`, with the torch engine if given a device, and returns a copy in `folder`
/// that later builds leave alone.
pub(crate) fn build(shell: &Shell, torch: Option<Device>, folder: &Path) -> Result<PathBuf> {
    let (features, name) = match torch {
        None => (None, "seamline".to_owned()),
        Some(device) => {
            libtorch::provide(shell, device)?;
            (Some("--features=torch"), format!("seamline-torch-{device}"))
        }
    };
    cmd!(shell, "cargo build --release --package seamline-cli {features...}").run()?;
    let copy = shell.create_dir(folder)?.join(name);
    shell.copy_file(target(shell)?.join("release/seamline"), &copy)?;
    Ok(copy)
}

/// The binary that `--binary` names, or else a release build in `folder`.
pub(crate) fn given_or_built(shell: &Shell, given: Option<&Path>, folder: &Path) -> Result<PathBuf> {
    match given {
        Some(path) => fs::canonicalize(path).with_context(|| format!("--binary: cannot find {}", path.display())),
        None => build(shell, None, folder),
    }
}

/// Fails with the package to install if `probe`, a call of some tool, does not succeed.
pub(crate) fn require(probe: Cmd, package: &str) -> Result<()> {
    let advice = format!("`{probe}` must work: on Debian or Ubuntu, install {package}");
    probe.quiet().ignore_stdout().run().context(advice)
}

/// Runs `command` and parses what it prints. Its standard error is shown only if it fails.
pub(crate) fn read_json<T: DeserializeOwned>(command: Cmd) -> Result<T> {
    let text = command.to_string();
    let output = command.ignore_status().output()?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "`{text}` ended with {}:\n{complaint}", output.status);
    serde_json::from_slice(&output.stdout).with_context(|| format!("cannot parse `{text}`'s output"))
}

/// Reads a data file in YAML, of which JSON is a subset.
pub(crate) fn read_data<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let read = || anyhow::Ok(serde_yaml::from_str(&fs::read_to_string(path)?)?);
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// What a folder holds, in order.
pub(crate) fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing = fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?;
    let mut paths = listing.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// Writes by renaming, so that an interruption cannot leave half a file.
pub(crate) fn write_whole(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let partial = path.with_extension("partial");
    fs::write(&partial, contents)
        .and_then(|()| fs::rename(&partial, path))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// The options of the tasks that time us beside other programs.
#[derive(clap::Args)]
pub(crate) struct BenchArgs {
    /// Measure only the row of the table that has this name. May be repeated.
    #[arg(long, value_name = "NAME")]
    pub(crate) only: Vec<String>,
    /// How many times each side runs. The table gives medians.
    #[arg(long, default_value = "3")]
    pub(crate) rounds: std::num::NonZeroUsize,
}

/// The items that `--only` names, or all of them when it names none.
pub(crate) fn select<'a, T>(items: &'a [T], only: &[String], name: impl Fn(&T) -> &String) -> Result<Vec<&'a T>> {
    let names: Vec<&str> = items.iter().map(|item| name(item).as_str()).collect();
    for wanted in only {
        let known = names.contains(&wanted.as_str());
        ensure!(known, "--only: expected one of {}; found `{wanted}`", names.join(", "));
    }
    Ok(items.iter().filter(|item| only.is_empty() || only.contains(name(item))).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_selects_by_name_and_refuses_an_unknown_one() {
        let items = ["a", "b"].map(String::from);
        assert_eq!(select(&items, &[], |item| item).unwrap(), ["a", "b"]);
        assert_eq!(select(&items, &["b".into()], |item| item).unwrap(), ["b"]);
        let error = select(&items, &["c".into()], |item| item).unwrap_err();
        assert_eq!(error.to_string(), "--only: expected one of a, b; found `c`");
    }
}
