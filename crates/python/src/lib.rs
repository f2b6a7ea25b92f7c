//! `seamline._native`: the Rust crates, as Python can call them. The names for users are in `python/seamline`.

#![cfg(feature = "extension")]

mod design;
mod errors;
mod folder;
mod formula;
mod optimize;
mod run;
mod solve;
mod surgery;
mod threads;
mod watch;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use pyo3::prelude::*;

/// Runs the `seamline` command, and gives its exit status.
#[pyfunction]
fn command(py: Python, arguments: Vec<OsString>, library: PathBuf) -> PyResult<u8> {
    let code = errors::without_panic(|| Ok(py.detach(|| seamline_cli::main(arguments, Ok(library)))))?;
    // An `ExitCode` does not tell its number, but it can be compared.
    Ok((0..=u8::MAX).find(|&status| ExitCode::from(status) == code).unwrap_or(1))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::command;
    #[pymodule_export]
    use crate::design::{optimize, outputs};
    #[pymodule_export]
    use crate::errors::ProblemError;
    #[pymodule_export]
    use crate::formula::Formula;
    #[pymodule_export]
    use crate::optimize::ssbroyden;
    #[pymodule_export]
    use crate::run::Run;
    #[pymodule_export]
    use crate::solve::{Problem, resume, solve};
    #[pymodule_export]
    use crate::surgery::{Surgeon, surgery_methods};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
