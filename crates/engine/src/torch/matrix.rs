//! A quasi-Newton method's dense matrix on the device.

use std::sync::{Mutex, PoisonError};

use seamline_quasi_newton::Matrix;
use tch::{Kind, TchError, Tensor};

use super::place::{Place, download};
use crate::{Device, Error};

type Outcome = Result<(), seamline_quasi_newton::Error>;

pub(crate) struct Square {
    place: Place,
    /// A tensor is not `Sync`.
    entries: Mutex<Tensor>,
}

impl Square {
    pub(crate) fn new(side: usize, device: Device) -> Result<Self, Error> {
        let place = Place::new(Kind::Double, device)?;
        Ok(Self { place, entries: Mutex::new(place.zeros(&[side as i64; 2])?) })
    }

    fn with<T>(&self, work: impl FnOnce(&mut Tensor) -> Result<T, TchError>) -> Outcome {
        let outcome = work(&mut self.entries.lock().unwrap_or_else(PoisonError::into_inner));
        outcome.map(drop).map_err(|error| seamline_quasi_newton::Error::Matrix(error.to_string()))
    }
}

impl Matrix for Square {
    fn set_identity(&mut self) -> Outcome {
        self.with(|entries| entries.f_zero_()?.f_fill_diagonal_(1.0, false))
    }

    fn update_and_multiply(&mut self, scale: f64, pairs: [[&[f64]; 2]; 2], vector: &mut [f64]) -> Outcome {
        let [[a, b], [c, d]] = pairs;
        self.with(|entries| {
            let rows = self.place.upload(&[a, c, b, d, vector].concat())?.f_view([5, -1])?;
            let (left, right) = (rows.f_narrow(0, 0, 2)?.f_transpose(0, 1)?, rows.f_narrow(0, 2, 2)?);
            let mut scaled = if scale == 1.0 { entries.shallow_clone() } else { entries.f_mul_scalar_(scale)? };
            download(&scaled.f_addmm_(&left, &right)?.f_mv(&rows.f_select(0, 4)?)?, vector)
        })
    }

    fn read(&self, rows: &mut [f64]) -> Outcome {
        self.with(|entries| download(entries, rows))
    }

    fn write(&mut self, rows: &[f64]) -> Outcome {
        self.with(|entries| entries.f_view([-1])?.f_copy_(&Tensor::f_from_slice(rows)?))
    }
}
