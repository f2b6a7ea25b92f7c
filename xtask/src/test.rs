//! `cargo xtask test`: every check that a change must pass, quickest first.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::libtorch::{self, Device};
use crate::python;

pub(crate) fn run(shell: &Shell) -> Result<()> {
    cmd!(shell, "cargo fmt --all --check").run()?;
    check_python(shell)?;
    cmd!(shell, "cargo clippy --workspace --all-targets --locked -- -D warnings").run()?;

    // With the same packages, features and environment, these two share one run of the build
    // script of torch-sys, whose C++ is the slowest part of a cold build.
    libtorch::provide(shell, Device::Cpu)?;
    let with_torch = &["--workspace", "--all-features", "--locked"];
    cmd!(shell, "cargo clippy {with_torch...} --all-targets -- -D warnings").run()?;
    cmd!(shell, "cargo test {with_torch...} --no-fail-fast").run()?;
    Ok(())
}

fn check_python(shell: &Shell) -> Result<()> {
    // mypy reads the types of JAX and NumPy from the packages themselves.
    let python = python::interpreter(shell, &["jax", "checks"])?;
    let _folder = shell.push_dir("benchmarks");
    cmd!(shell, "{python} -m ruff format --check .").run()?;
    cmd!(shell, "{python} -m ruff check .").run()?;
    cmd!(shell, "{python} -m mypy --strict .").run()?;
    Ok(())
}
