//! Formulas of the outputs of a run with ranges, and their optimum.

use numpy::{PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use rayon::prelude::*;
use seamline_results::DesignFormula;
use seamline_trainer::{Goal, Options};

use crate::errors::{from_results, from_solver};
use crate::run::Run;
use crate::solve::native;
use crate::threads::on_workers;
use crate::watch::{Display, Outcome, watch};

/// A formula of outputs at each row of values of the ranges.
#[pyfunction]
pub(crate) fn outputs<'py>(
    py: Python<'py>,
    run: &Run,
    formula: &str,
    rows: PyReadonlyArray2<f64>,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let run = run.shared();
    let rows = Vec::from_iter(rows.as_array().rows().into_iter().map(|row| row.to_vec()));
    let values = on_workers(py, || {
        let formula = DesignFormula::new(&run, formula).map_err(from_results)?;
        Ok(rows.par_iter().map(|values| formula.at(values).0).collect())
    })?;
    Ok(PyArray1::from_vec(py, values))
}

/// The best design that was found, as a dict.
#[derive(IntoPyObject)]
pub(crate) struct Optimum {
    values: Vec<f64>,
    objective: f64,
    error: Option<f64>,
    interpolated: f64,
    doubts: Vec<String>,
    notes: Vec<String>,
    run: Run,
}

#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "they are the keywords of `Run.optimize`, and errors name them")]
pub(crate) fn optimize(
    py: Python,
    run: &Run,
    objective: String,
    maximizes: bool,
    subject_to: Vec<String>,
    at: Vec<(String, f64)>,
    tolerance: Option<f64>,
    display: Display,
) -> PyResult<Outcome<Optimum>> {
    let run = run.shared();
    let goal = Goal { objective, maximizes, bounds: subject_to, fixed: at };
    let options = Options { backend: native(), tolerance, ..Options::default() };
    watch(py, display, None, 0, move |observer| {
        let seamline_trainer::Optimum { values, objective, error, interpolated, doubts, notes, run } =
            seamline_trainer::optimize(&run, &goal, &options, observer).map_err(from_solver)?;
        Ok(Optimum { values, objective, error, interpolated, doubts, notes, run: run.into() })
    })
}
