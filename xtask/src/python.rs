//! Python environments, made in the user's cache from the pins in `benchmarks/requirements`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::cache;
use crate::workspace::{self, require};

/// The interpreter of an environment that holds the named requirement files.
///
/// The environment is moved after it is made, which breaks its scripts: use `python -m`.
pub(crate) fn interpreter(shell: &Shell, requirements: &[&str]) -> Result<PathBuf> {
    let folder = workspace::root().join("benchmarks/requirements");
    let files: Vec<_> = requirements.iter().map(|name| folder.join(format!("{name}.txt"))).collect();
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
    let pins = workspace::root().join(format!("benchmarks/requirements/{requirements}.txt"));
    let name = format!("python-{requirements}-{}", cache::key((shell.read_file(&pins)?, &python)));
    let packages = cache::entry(&name, |folder| {
        Ok(cmd!(shell, "{python} -m pip install --quiet --no-deps --target {folder} --requirement {pins}").run()?)
    })?;
    Ok((python, packages))
}
