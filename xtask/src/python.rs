//! Python environments, made in the user's cache from the pins in `benchmarks/requirements`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::cache;
use crate::workspace::{self, require};

/// The interpreter of an environment that holds the named requirement files.
///
/// The environment is moved after it is made, which breaks its scripts: use `python -m`.
pub(crate) fn interpreter(shell: &Shell, requirements: &[&str]) -> Result<PathBuf> {
    let files: Vec<_> = requirements.iter().copied().map(pins).collect();
    let pins = files.iter().map(|file| shell.read_file(file)).collect::<Result<Vec<_>, _>>()?;

    // An environment links to the interpreter that made it, so that is part of its name.
    let describe = "import sys; assert sys.version_info >= (3, 11); print(sys.prefix, sys.version)";
    let base =
        cmd!(shell, "python3 -c {describe}").read().context("python3 must be installed, and be 3.11 or later")?;
    let name = format!("python-{}-{}", requirements.join("-"), cache::key((pins, base)));

    let environment = cache::entry(&name, |folder| {
        require(cmd!(shell, "python3 -m ensurepip --version"), "python3-venv")?;
        cmd!(shell, "python3 -m venv {folder}").run()?;
        let mut install = cmd!(shell, "{folder}/bin/python -m pip install --quiet --no-compile");
        for file in &files {
            install = install.arg("--requirement").arg(file);
        }
        Ok(install.run()?)
    })?;
    Ok(environment.join("bin/python"))
}

/// The interpreter of the PyTorch environment, and a folder for its `PYTHONPATH` that holds one more requirement
/// file. The packages there share PyTorch's gigabytes.
pub(crate) fn beside_torch(shell: &Shell, requirements: &str) -> Result<(PathBuf, PathBuf)> {
    let python = interpreter(shell, &["torch"])?;
    let packages = packages(shell, &python, requirements)?;
    Ok((python, packages))
}

/// A folder for the `PYTHONPATH` of `python`, with the packages of one requirement file and none that they depend on.
pub(crate) fn packages(shell: &Shell, python: &Path, requirements: &str) -> Result<PathBuf> {
    let pins = pins(requirements);
    let name = format!("python-{requirements}-{}", cache::key((shell.read_file(&pins)?, python)));
    cache::entry(&name, |folder| {
        Ok(cmd!(shell, "{python} -m pip install --quiet --no-deps --target {folder} --requirement {pins}").run()?)
    })
}

/// The interpreter of `cargo xtask test`. mypy reads the types of JAX and NumPy from the packages themselves.
pub(crate) fn for_checks(shell: &Shell) -> Result<PathBuf> {
    interpreter(shell, &["jax", "checks", "package"])
}

/// The requirement file of that name.
pub(crate) fn pins(name: &str) -> PathBuf {
    workspace::root().join(format!("benchmarks/requirements/{name}.txt"))
}
