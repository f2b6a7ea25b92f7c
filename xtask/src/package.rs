//! `cargo xtask test-python`: the checks of the Python package in `crates/python`.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::{libtorch, python, workspace};

const FOLDER: &str = "crates/python";

pub(crate) fn run(shell: &Shell) -> Result<()> {
    let python = python::for_checks(shell)?;
    lint(shell, &python)?;
    test(shell, &python, &["--package=seamline-python", "--features=extension", "--locked"])
}

/// Runs ruff and mypy, which need no build.
pub(crate) fn lint(shell: &Shell, python: &Path) -> Result<()> {
    let _folder = shell.push_dir(FOLDER);
    let sources = &[".", "../../docs/tutorial.ipynb", "--config=pyproject.toml"];
    cmd!(shell, "{python} -m ruff format --check {sources...}").run()?;
    cmd!(shell, "{python} -m ruff check {sources...}").run()?;
    Ok(cmd!(shell, "{python} -m mypy python examples").run()?)
}

/// Runs stubtest, and pytest with the manual's examples and the notebook.
///
/// `selection` is cargo's packages and features. After a `cargo test` of the same ones, only the module itself is
/// compiled: `--tests` keeps the features that the tests' own dependencies turn on.
pub(crate) fn test(shell: &Shell, python: &Path, selection: &[&str]) -> Result<()> {
    cmd!(shell, "cargo build {selection...} --lib --tests").run()?;
    let search = env::join_paths([assemble(shell)?, libtorch::python_package(shell)?])?;
    let _search = shell.push_env("PYTHONPATH", search);
    let _folder = shell.push_dir(FOLDER);
    cmd!(shell, "{python} -m mypy.stubtest --mypy-config-file pyproject.toml seamline._native").run()?;
    Ok(cmd!(shell, "{python} -m pytest --quiet").run()?)
}

/// Lays out the package as a wheel has it, and gives the folder to import it from. maturin would choose other
/// features, and so compile much of the workspace again.
fn assemble(shell: &Shell) -> Result<PathBuf> {
    let target = workspace::target(shell)?;
    let folder = target.join("python");
    shell.remove_path(&folder)?;
    let package = shell.create_dir(folder.join("seamline"))?;
    let sources = workspace::entries(&workspace::root().join(FOLDER).join("python/seamline"))?;
    for source in sources.iter().filter(|source| source.is_file()) {
        shell.copy_file(source, &package)?;
    }
    shell.copy_file(target.join("debug/libseamline_python.so"), package.join("_native.abi3.so"))?;
    Ok(folder)
}
