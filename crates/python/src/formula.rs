//! A formula of a run, compiled once for any number of evaluations.

use std::sync::Arc;

use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use seamline_model::{Located, Run};
use seamline_pde_zoo::Rank;
use seamline_results::Quantities;
use seamline_sampling::Cloud;

use crate::errors::{from_results, value_error, without_panic};
use crate::threads::on_workers;

self_cell::self_cell! {
    /// A run, with the quantities that borrow it.
    struct Compiled {
        owner: Arc<Run>,
        #[not_covariant]
        dependent: Quantities,
    }
}

/// A formula of a run.
#[pyclass(frozen, module = "seamline._native")]
pub(crate) struct Formula {
    compiled: Compiled,
    /// The number of the problem's coordinates, with any time and any ranges.
    variables: usize,
}

impl Formula {
    pub(crate) fn new(run: Arc<Run>, text: String) -> PyResult<Self> {
        let variables = run.problem.inputs().len();
        let compiled = Compiled::try_new(run, |run| Quantities::without_fields(run, &[text])).map_err(from_results)?;
        Ok(Self { compiled, variables })
    }

    /// A column of values for each component, from a column for each variable.
    fn evaluate(&self, columns: Vec<Vec<f64>>) -> PyResult<Vec<Vec<f64>>> {
        if columns.len() != self.variables || columns.iter().any(|column| column.len() != columns[0].len()) {
            return Err(value_error(format!("expected {} columns of one length", self.variables)));
        }
        let points = Cloud::new(columns);
        Ok(self.compiled.with_dependent(|run, quantities| quantities.at(&Located::new(&run.problem, points))))
    }
}

#[pymethods]
impl Formula {
    /// The shape of one value as an array, and whether it is complex. The components come in that array's order, each
    /// as its real and then its imaginary part. In a body of revolution, a matrix's hoop entry follows them.
    #[getter]
    fn layout(&self) -> (Vec<usize>, bool) {
        self.compiled.with_dependent(|run, quantities| {
            let shape = quantities.shapes().next().unwrap_or_default();
            let axes = match shape.rank {
                Rank::Scalar => 0,
                Rank::Vector => 1,
                Rank::Matrix => 2,
            };
            (vec![run.problem.coordinates.len(); axes], shape.is_complex)
        })
    }

    /// Each component at one point. It keeps the GIL and the calling thread, since waking a worker takes longer.
    fn at_point(&self, point: Vec<f64>) -> PyResult<Vec<f64>> {
        without_panic(|| Ok(self.evaluate(point.into_iter().map(|value| vec![value]).collect())?.concat()))
    }

    /// An array for each component, from an array for each variable.
    fn at_points<'py>(
        &self,
        py: Python<'py>,
        columns: Vec<PyReadonlyArray1<f64>>,
    ) -> PyResult<Vec<Bound<'py, PyArray1<f64>>>> {
        let columns = columns.iter().map(|column| column.to_vec()).collect::<Result<_, _>>()?;
        let components = on_workers(py, || self.evaluate(columns))?;
        Ok(components.into_iter().map(|values| PyArray1::from_vec(py, values)).collect())
    }
}
