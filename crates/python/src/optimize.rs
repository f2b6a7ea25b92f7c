//! SSBroyden on an objective that is written in Python.

use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use seamline_quasi_newton::{Error, Method, Minimizer, Options, StopReason};

use crate::errors::{value_error, without_panic};

/// The status of a run that its callback ended, as SciPy numbers it.
const STOPPED_BY_CALLBACK: u8 = 99;

/// The fields of SciPy's `OptimizeResult`.
#[derive(IntoPyObject)]
pub(crate) struct Minimum {
    x: Py<PyArray1<f64>>,
    fun: f64,
    jac: Py<PyArray1<f64>>,
    nit: usize,
    status: u8,
    message: String,
}

/// Minimises `objective`, which gives a value and a gradient. After each iteration, `should_stop` gets the point and
/// the value.
#[pyfunction]
pub(crate) fn ssbroyden(
    py: Python,
    objective: Py<PyAny>,
    start: PyReadonlyArray1<f64>,
    gradient_tolerance: f64,
    max_iterations: usize,
    should_stop: Py<PyAny>,
) -> PyResult<Minimum> {
    let mut x = start.to_vec()?;
    let options = Options { gradient_tolerance, max_iterations, ..Options::default() };
    let minimize = || {
        let mut minimizer = Minimizer::new(Method::SsBroyden, x.len(), options).map_err(|error| match error {
            Error::Memory { .. } => PyMemoryError::new_err(error.to_string()),
            _ => value_error(error),
        })?;
        let (status, message) = loop {
            let before = minimizer.iterations();
            let stop =
                minimizer.step(&mut x, |x, gradient| Python::attach(|py| evaluate(py, &objective, x, gradient)))?;
            let ask =
                |py: Python| should_stop.call1(py, (PyArray1::from_slice(py, &x), minimizer.loss()))?.is_truthy(py);
            if minimizer.iterations() > before && Python::attach(ask)? {
                break (STOPPED_BY_CALLBACK, "`callback` raised `StopIteration`".to_owned());
            }
            if let Some(reason) = stop {
                break (status(reason), reason.to_string());
            }
        };
        Ok(Python::attach(|py| Minimum {
            x: PyArray1::from_slice(py, &x).unbind(),
            fun: minimizer.loss(),
            jac: PyArray1::from_slice(py, minimizer.gradient()).unbind(),
            nit: minimizer.iterations(),
            status,
            message,
        }))
    };
    without_panic(|| py.detach(minimize))
}

fn evaluate(py: Python, objective: &Py<PyAny>, x: &[f64], gradient: &mut [f64]) -> PyResult<f64> {
    let returned = objective.bind(py).call1((PyArray1::from_slice(py, x),))?;
    let (value, found): (f64, PyReadonlyArray1<f64>) = returned.extract()?;
    let found = found.as_slice()?;
    if found.len() != x.len() {
        return Err(value_error(format!("expected a gradient of {} entries, found {}", x.len(), found.len())));
    }
    gradient.copy_from_slice(found);
    Ok(value)
}

/// The numbers of SciPy's BFGS.
fn status(reason: StopReason) -> u8 {
    match reason {
        StopReason::GradientTolerance => 0,
        StopReason::IterationCap => 1,
        StopReason::LineSearchFailed => 2,
        StopReason::NonFiniteStart | StopReason::WrongLength => 3,
    }
}
