//! `cargo xtask bench-python`: times a wheel of the Python package against the command line and TorchJD.

use std::path::{self, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::{libtorch, python, results};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A release build, as from `pip wheel --no-deps ./crates/python`.
    wheel: PathBuf,
    /// The `seamline` program to compare with. By default, the wheel's own command.
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
    /// Write the tables into docs/python.md.
    #[arg(long)]
    publish: bool,
}

pub(crate) fn run(shell: &Shell, Args { wheel, binary, publish }: Args) -> Result<()> {
    let wheel = fs::canonicalize(&wheel).with_context(|| format!("cannot find {}", wheel.display()))?;
    let binary = binary.map(path::absolute).transpose()?;
    let python = python::for_checks(shell)?;
    let scratch = shell.create_temp_dir()?;
    let installed = scratch.path();
    cmd!(shell, "{python} -m pip install --quiet --no-deps --target {installed} {wheel}").run()?;
    let torchjd = python::packages(shell, &python, "surgery")?;
    let search = env::join_paths([installed, &torchjd, &libtorch::python_package(shell)?])?;

    let _folder = shell.push_dir("benchmarks");
    let tables = cmd!(shell, "{python} -m python_speed {binary...}").env("PYTHONPATH", search).read()?;
    let text = format!("{tables} {}.\n", results::describe_machine(shell)?);
    println!("{text}");
    if publish { results::publish("docs/python.md", "speed", &text) } else { Ok(()) }
}
