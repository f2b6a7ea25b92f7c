//! The crates' errors as Python's exceptions.

use std::fmt::Display;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};

use pyo3::exceptions::{PyFileExistsError, PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use seamline_model::RunError;

pyo3::create_exception!(seamline, ProblemError, PyValueError, "A problem cannot be read or solved as it is stated.");

/// Turns a panic into a `RuntimeError`. PyO3's own exception for one would pass through `except Exception`.
pub(crate) fn without_panic<T>(work: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let cause = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no cause was given");
        Err(PyRuntimeError::new_err(format!("an internal error, which is a bug in Seamline: {cause}")))
    })
}

pub(crate) fn value_error(cause: impl Display) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

/// The `OSError` of the cause's kind, such as `PermissionError`, with our own message.
pub(crate) fn os_error(cause: &io::Error, message: impl Display) -> PyErr {
    io::Error::new(cause.kind(), message.to_string()).into()
}

/// For a file that `force=True` would replace.
pub(crate) fn taken(message: impl Display) -> PyErr {
    PyFileExistsError::new_err(format!("{message}; choose another path, or replace it with `force=True`"))
}

pub(crate) fn from_folder(error: RunError) -> PyErr {
    match &error {
        RunError::Write { source, .. } => os_error(source, &error),
        RunError::InTheWay { .. } => PyFileExistsError::new_err(error.to_string()),
        _ => PyOSError::new_err(error.to_string()),
    }
}

pub(crate) fn from_solver(error: seamline_trainer::Error) -> PyErr {
    match error {
        seamline_trainer::Error::Folder(error) => from_folder(error),
        _ if error.is_bad_input() => ProblemError::new_err(format!("error: {error}")),
        _ => PyRuntimeError::new_err(error.to_string()),
    }
}

pub(crate) fn from_results(error: seamline_results::Error) -> PyErr {
    use seamline_results::Error::{Exists, Formula, FreeRange, Write};
    match &error {
        Formula { text, source, .. } => {
            let help = source.help.as_ref().map_or(String::new(), |help| format!("; {help}"));
            value_error(format!("in `{text}`: {error}{help}"))
        }
        FreeRange(name) => value_error(format!("this needs one value of each range, as from `run.at({name}=...)`")),
        Exists(_) => taken(error),
        Write { source, .. } => os_error(source, &error),
        _ => value_error(error),
    }
}

pub(crate) fn from_report(error: seamline_report::SaveError) -> PyErr {
    match &error {
        seamline_report::SaveError::Taken(_) => taken(error),
        seamline_report::SaveError::Write { source, .. } => os_error(source, &error),
    }
}
