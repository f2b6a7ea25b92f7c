//! `cargo xtask test`: every check that a change must pass, quickest first.

use std::path::Path;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::libtorch::{self, Device};
use crate::{calibrate, package, pages, python, workspace};

const NO_MPI: &str = "the feature `mpi` needs Open MPI and libclang (libopenmpi-dev, openmpi-bin and libclang-dev)";

pub(crate) fn run(shell: &Shell) -> Result<()> {
    cmd!(shell, "cargo fmt --all --check").run()?;
    let python = python::for_checks(shell)?;
    lint_benchmarks(shell, &python)?;
    package::lint(shell, &python)?;
    cmd!(shell, "cargo clippy --workspace --all-targets --locked -- -D warnings").run()?;

    // With the same packages, features and environment, these two share one run of the build
    // script of torch-sys, whose C++ is the slowest part of a cold build.
    libtorch::provide(shell, Device::Cpu)?;
    let has_mpi = has_mpi(shell);
    ensure!(has_mpi || shell.var_os("CI").is_none(), NO_MPI);
    let features = if has_mpi { "--all-features" } else { "--features=extension,serde,tch,torch" };
    let with_torch = &["--workspace", features, "--locked"];
    cmd!(shell, "cargo clippy {with_torch...} --all-targets -- -D warnings").run()?;
    cmd!(shell, "cargo test {with_torch...} --no-fail-fast").run()?;
    // The tests of the command line have just built this binary.
    let seamline = workspace::target(shell)?.join("debug/seamline");
    calibrate::quick(shell, &seamline)?;
    pages::check(shell, &seamline)?;
    package::test(shell, &python, with_torch)?;
    if !has_mpi {
        eprintln!("\nWARNING: MPI WAS NOT TESTED: {NO_MPI}");
    }
    Ok(())
}

/// The tests need Open MPI's `mpirun`. Whether its headers and libclang are there too, a build tells best.
fn has_mpi(shell: &Shell) -> bool {
    cmd!(shell, "mpirun --version").ignore_stderr().read().is_ok_and(|version| version.contains("Open MPI"))
        && cmd!(shell, "cargo check --locked --package seamline-communicator --features mpi").run().is_ok()
}

fn lint_benchmarks(shell: &Shell, python: &Path) -> Result<()> {
    let _folder = shell.push_dir("benchmarks");
    cmd!(shell, "{python} -m ruff format --check .").run()?;
    cmd!(shell, "{python} -m ruff check .").run()?;
    cmd!(shell, "{python} -m mypy --strict .").run()?;
    Ok(())
}
