//! Reading a problem, and solving it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use pyo3::exceptions::PyFileNotFoundError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use seamline_pde_zoo::specification::Resources;
use seamline_pde_zoo::{Attachment, Loader, Source};
use seamline_trainer::{Backend, GridFree, Options, RunFolder, Solver, Stop};

use crate::errors::{ProblemError, from_folder, from_solver, value_error};
use crate::folder;
use crate::run::Run;
use crate::threads::on_workers;
use crate::watch::{Display, Outcome, watch};

/// A problem that has been read and checked.
#[pyclass(frozen, module = "seamline._native")]
pub(crate) struct Problem(seamline_trainer::Problem);

#[pymethods]
impl Problem {
    /// The built-in of that name, or else the file at that path.
    #[staticmethod]
    fn open(py: Python, path: PathBuf) -> PyResult<Self> {
        Self::load(py, Source::open(path))
    }

    /// From the keys of a problem file as JSON, with the names and contents of the tables that they name.
    #[staticmethod]
    fn from_keys(py: Python, json: &str, tables: Vec<(String, PyBackedBytes)>) -> PyResult<Self> {
        let keys = serde_json::from_str(json).map_err(|error| ProblemError::new_err(format!("error: {error}")))?;
        let files = tables.into_iter().map(|(name, bytes)| Attachment { name, bytes: Arc::from(&*bytes) }).collect();
        Self::load(py, Loader::from_keys(keys, Resources { files, ..Resources::default() }).into())
    }

    /// What the command would warn of before solving.
    #[getter]
    fn warnings(&self) -> Vec<String> {
        self.0.warnings.iter().map(ToString::to_string).collect()
    }
}

impl Problem {
    fn load(py: Python, source: Source) -> PyResult<Self> {
        on_workers(py, move || source.load().map(Self).map_err(|faults| ProblemError::new_err(faults.to_string())))
    }
}

#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "they are the keywords of `seamline.solve`, and errors name them")]
pub(crate) fn solve(
    py: Python,
    problem: &Problem,
    tolerance: Option<f64>,
    seed: u64,
    time_limit: Option<f64>,
    out: Option<PathBuf>,
    force: bool,
    start: Option<&Run>,
    threads: usize,
    display: Display,
) -> PyResult<Outcome<Run>> {
    let time_limit = time_limit.map(duration).transpose()?;
    let options = Options { seed, backend: native(), time_limit, tolerance, ..Options::default() };
    let problem = problem.0.clone();
    let start = start.map(Run::shared);
    watch(py, display, time_limit, threads, move |observer| {
        let Some(path) = out else {
            let solver = match &start {
                Some(earlier) => Solver::starting_from(&problem, earlier, &options),
                None => Solver::new(&problem, &options),
            };
            let solution = solver.and_then(|solver| solver.run(observer)).map_err(from_solver)?;
            return Ok(seamline_model::Run { problem, solution }.into());
        };
        let folder = RunFolder::from(folder::claim(&path, &problem, force)?);
        finish(&folder, folder.solve(problem, start.as_deref(), &options, observer))
    })
}

#[pyfunction]
pub(crate) fn resume(
    py: Python,
    path: PathBuf,
    time_limit: Option<f64>,
    threads: usize,
    display: Display,
) -> PyResult<Outcome<Run>> {
    let time_limit = time_limit.map(duration).transpose()?;
    if !path.is_dir() {
        return Err(PyFileNotFoundError::new_err(format!("`{}` holds no run to resume", path.display())));
    }
    watch(py, display, time_limit, threads, move |observer| {
        let folder = RunFolder::lock(&path).map_err(from_folder)?.before_replacing(seamline_cli::remove_report);
        if !folder.can_resume() {
            return seamline_model::Run::open(&path).map(Run::from).map_err(from_folder);
        }
        finish(&folder, folder.resume(native(), time_limit, observer))
    })
}

/// Adds the report to a run's folder, unless someone is waiting for the run to stop.
fn finish(folder: &RunFolder, run: Result<seamline_model::Run, seamline_trainer::Error>) -> PyResult<Run> {
    let run = run.map_err(from_solver)?;
    if run.solution.summary.stop_reason != Stop::Interrupted {
        seamline_cli::write_report(&run, folder.path());
    }
    Ok(run.into())
}

pub(crate) fn native() -> Backend {
    Backend::Native(GridFree::default())
}

fn duration(seconds: f64) -> PyResult<Duration> {
    let duration = Duration::try_from_secs_f64(seconds).ok().filter(|duration| !duration.is_zero());
    duration.ok_or_else(|| value_error(format!("time_limit: expected a positive number of seconds, found {seconds}")))
}
