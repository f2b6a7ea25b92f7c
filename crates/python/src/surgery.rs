//! Gradient surgery on the rows of an array, or on their dot products.

use numpy::{Element, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use seamline_surgery::{Method, Scalar};

use crate::errors::{value_error, without_panic};
use crate::threads::on_workers;

/// The entries of all gradients from which it pays to wake the workers.
const PARALLEL_ENTRIES: usize = 1 << 20;

/// The names of the methods.
#[pyfunction]
pub(crate) fn surgery_methods() -> Vec<&'static str> {
    Method::ALL.map(Method::name).into()
}

/// A method of surgery, with its random generator.
#[pyclass(module = "seamline._native")]
pub(crate) struct Surgeon(seamline_surgery::Surgeon);

#[pymethods]
impl Surgeon {
    #[new]
    fn new(method: &str, seed: u64, preferences: Option<Vec<f64>>) -> PyResult<Self> {
        let method = method.parse().map_err(value_error)?;
        Ok(Self(match preferences {
            Some(preferences) => {
                seamline_surgery::Surgeon::with_preferences(method, &preferences).map_err(value_error)?
            }
            None => seamline_surgery::Surgeon::without_statistics(method, seed),
        }))
    }

    /// The update, or `None` unless `gradients` is an aligned 2D array of `float32` or `float64` in C order.
    fn combine<'py>(&mut self, gradients: &Bound<'py, PyAny>) -> PyResult<Option<Bound<'py, PyAny>>> {
        without_panic(|| match gradients.cast_exact::<PyArray2<f32>>() {
            Ok(gradients) => self.combine_rows(gradients),
            Err(_) => {
                gradients.cast_exact::<PyArray2<f64>>().map_or(Ok(None), |gradients| self.combine_rows(gradients))
            }
        })
    }

    /// Refuses a number of gradients before any memory is set aside for them.
    fn check_count(&self, count: usize) -> PyResult<()> {
        self.0.check_count(count).map_err(value_error)
    }

    /// Whether `weigh` looks at the values that it is given.
    #[getter]
    fn reads_dot_products(&self) -> bool {
        self.0.forms_gram_matrix()
    }

    /// The weights of gradients of a type with so many bits, from their dot products.
    fn weigh(&mut self, products: PyReadonlyArray2<f64>, bits: usize) -> PyResult<Vec<f64>> {
        let count = products.shape()[0];
        let products = products.as_slice().map_err(|error| PyTypeError::new_err(error.to_string()))?;
        without_panic(|| self.0.weigh_dot_products(count, products, bits).map(<[f64]>::to_vec).map_err(value_error))
    }

    /// The weight of each gradient in the latest update.
    #[getter]
    fn weights(&self) -> Vec<f64> {
        self.0.weights().to_vec()
    }

    /// The place of the random generator.
    #[getter]
    fn state(&self) -> Vec<u64> {
        self.0.state()
    }

    fn restore(&mut self, state: Vec<u64>) -> PyResult<()> {
        self.0.restore(&state).map_err(value_error)
    }
}

impl Surgeon {
    fn combine_rows<'py, T: Scalar + Element>(
        &mut self,
        gradients: &Bound<'py, PyArray2<T>>,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        let py = gradients.py();
        let gradients = gradients.try_readonly()?;
        let Some(entries) = gradients.as_slice().ok().filter(|_| gradients.is_c_contiguous()) else { return Ok(None) };
        let length = gradients.shape()[1];
        // An empty array may have any number of rows, so this comes before they are listed.
        let count = gradients.shape()[0];
        self.check_count(count)?;
        let rows = Vec::from_iter((0..count).map(|row| &entries[row * length..][..length]));

        let update = uninitialised(py, length)?;
        let mut writable = update.try_readwrite()?;
        let slots = writable.as_slice_mut()?;
        if entries.len() < PARALLEL_ENTRIES {
            self.0.combine(&rows, slots).map_err(value_error)?;
        } else {
            on_workers(py, || self.0.combine_in_parallel(&rows, slots).map_err(value_error))?;
        }
        Ok(Some(update.into_any()))
    }
}

/// `numpy.empty`. It spares a pass over the update, and raises `MemoryError` where rust-numpy would panic.
fn uninitialised<T: Element>(py: Python<'_>, length: usize) -> PyResult<Bound<'_, PyArray1<T>>> {
    static EMPTY: pyo3::sync::PyOnceLock<Py<PyAny>> = pyo3::sync::PyOnceLock::new();
    Ok(EMPTY.import(py, "numpy", "empty")?.call1((length, T::get_dtype(py)))?.cast_into()?)
}
