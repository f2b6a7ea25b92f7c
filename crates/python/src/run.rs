//! A problem with its solution.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use pyo3::exceptions::PyFileNotFoundError;
use pyo3::prelude::*;
use seamline_pde_zoo::Range;
use seamline_results::{Export, Extent, Format, Integral};

use crate::errors::{from_folder, from_report, from_results, value_error, without_panic};
use crate::folder;
use crate::formula::Formula;
use crate::threads::on_workers;

/// A problem with its solution.
#[pyclass(frozen, module = "seamline._native")]
pub(crate) struct Run(Arc<seamline_model::Run>);

impl From<seamline_model::Run> for Run {
    fn from(run: seamline_model::Run) -> Self {
        Self(Arc::new(run))
    }
}

impl Run {
    pub(crate) fn shared(&self) -> Arc<seamline_model::Run> {
        Arc::clone(&self.0)
    }

    /// What `over` means in an output: a subdomain if one has that name, and otherwise faces.
    fn extent<'a>(&self, over: Option<&'a str>, subdomain: Option<&'a str>, time: Option<f64>) -> PyResult<Extent<'a>> {
        let of_faces = Extent { subdomain, face: over, time };
        let is_subdomain = |name: &&str| self.0.problem.subdomains.iter().any(|own| own.name == *name);
        match over.map(str::trim).filter(is_subdomain).filter(|_| subdomain.is_none()) {
            None => Ok(of_faces),
            Some(name) if Integral::new(&self.0, "1", of_faces).is_ok() => Err(value_error(format!(
                "`{name}` is both a subdomain and a shape; write `subdomain=\"{name}\"` for the volume"
            ))),
            Some(name) => Ok(Extent { subdomain: Some(name), face: None, time }),
        }
    }
}

#[pymethods]
impl Run {
    /// Reads a run folder.
    #[staticmethod]
    fn open(py: Python, path: PathBuf) -> PyResult<Self> {
        if !path.exists() {
            return Err(PyFileNotFoundError::new_err(format!("there is no run folder `{}`", path.display())));
        }
        on_workers(py, || seamline_model::Run::open(&path).map(Self::from).map_err(from_folder))
    }

    #[getter]
    fn name(&self) -> &str {
        &self.0.problem.name
    }

    #[getter]
    fn fields(&self) -> Vec<String> {
        self.0.problem.fields.clone()
    }

    /// The name of the time, if there is one.
    #[getter]
    fn time(&self) -> Option<&str> {
        self.0.problem.time.as_ref().map(|time| time.name.as_str())
    }

    /// The name, the least and the greatest value of each coordinate, and then of any time.
    #[getter]
    fn bounds(&self) -> Vec<(String, (f64, f64))> {
        let problem = &self.0.problem;
        let intervals = seamline_report::intervals(problem).into_iter().map(<(f64, f64)>::from);
        problem.variables().into_iter().zip(intervals).collect()
    }

    /// The name of each range, with its least, its middle and its greatest value.
    #[getter]
    fn ranges(&self) -> Vec<(String, (f64, f64, f64))> {
        let values =
            |range: &Range| (range.name.clone(), [-1.0, 0.0, 1.0].map(|position| range.value(position)).into());
        self.0.problem.ranges.iter().map(values).collect()
    }

    /// The run at one value of each range.
    fn at(&self, py: Python, values: Vec<f64>) -> PyResult<Self> {
        on_workers(py, || self.0.at(&values).map(Self::from).map_err(value_error))
    }

    fn mode(&self, number: usize) -> PyResult<Self> {
        without_panic(|| self.0.mode(number).map(Self::from).map_err(value_error))
    }

    /// What `seamline solve --json` prints.
    fn summary_json(&self) -> String {
        seamline_cli::summary_json(&self.0.solution, None).to_string()
    }

    /// What `seamline solve` prints.
    fn summary_text(&self) -> String {
        seamline_cli::summary_text(&self.0.solution.summary, None)
    }

    fn history_csv(&self) -> String {
        self.0.solution.history.to_csv(&self.0.problem)
    }

    /// The report's figure of the fields.
    fn fields_svg(&self, py: Python) -> PyResult<String> {
        on_workers(py, || Ok(seamline_report::draw_fields(&self.0).to_svg()))
    }

    fn formula(&self, py: Python, text: String) -> PyResult<Formula> {
        on_workers(py, || Formula::new(self.shared(), text))
    }

    /// The value, the error of the quadrature, and the measure of what was integrated over.
    fn integral(
        &self,
        py: Python,
        formula: &str,
        over: Option<&str>,
        subdomain: Option<&str>,
        time: Option<f64>,
    ) -> PyResult<(f64, f64, f64)> {
        on_workers(py, || {
            let integral =
                Integral::new(&self.0, formula, self.extent(over, subdomain, time)?).map_err(from_results)?;
            Ok((integral.value, integral.error, integral.measure))
        })
    }

    fn save(&self, py: Python, path: PathBuf, force: bool, with_report: bool) -> PyResult<()> {
        on_workers(py, || {
            folder::save(&self.0, &path, force)?;
            if with_report {
                seamline_cli::write_report(&self.0, &path);
            }
            Ok(())
        })
    }

    fn report(&self, py: Python, path: PathBuf, force: bool) -> PyResult<()> {
        on_workers(py, || seamline_report::report(&self.0).save(&path, force).map_err(from_report))
    }

    fn export(
        &self,
        py: Python,
        path: PathBuf,
        formulas: Vec<String>,
        cells: Option<NonZeroUsize>,
        times: Vec<f64>,
        force: bool,
    ) -> PyResult<PathBuf> {
        let format = match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "vtu" | "pvd" => Format::Vtu,
            "csv" => Format::Csv,
            "npz" => Format::Npz,
            _ => {
                let found = path.display();
                return Err(value_error(format!(
                    "expected a file that ends in .vtu, .pvd, .csv or .npz; found `{found}`"
                )));
            }
        };
        let cells = cells.map(NonZeroUsize::get);
        let export = Export { formulas, cells, times, force, ..Export::new(format) };
        on_workers(py, || export.write(&self.0, &path).map_err(from_results))
    }
}
