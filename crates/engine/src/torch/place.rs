//! Where tensors live, and the transfers to and from there.

use tch::kind::Element;
use tch::{Kind, TchError, Tensor};

use super::heap;
use crate::{Device, Error};

/// The precision and device of every tensor.
#[derive(Clone, Copy)]
pub(super) struct Place(Kind, tch::Device);

/// libtorch's name for a device, if there is such a device.
fn locate(device: Device) -> Result<tch::Device, Error> {
    let count = || usize::try_from(tch::Cuda::device_count()).unwrap_or(0);
    Ok(device.cuda_index(count, |name| std::env::var(name).ok())?.map_or(tch::Device::Cpu, tch::Device::Cuda))
}

/// Fails unless the device is there and computes. libtorch also lists a card for which it has no kernels.
pub(crate) fn check(device: Device) -> Result<(), Error> {
    let located = locate(device)?;
    if located == tch::Device::Cpu {
        return Ok(());
    }
    let trial = || -> Result<f64, TchError> {
        let matrix = Place(Kind::Double, located).upload(&[2.0_f64])?.f_view([1, 1])?;
        matrix.f_mm(&matrix)?.f_square()?.f_sum(None)?.f_double_value(&[])
    };
    // The lines after the first are a C++ backtrace.
    trial().map(drop).map_err(|error| Error::UnusableCuda(error.to_string().lines().next().unwrap_or("").to_owned()))
}

pub(super) fn download<T: Element>(tensor: &Tensor, out: &mut [T]) -> Result<(), TchError> {
    tensor.f_contiguous()?.f_copy_data(out, out.len())
}

impl Place {
    pub(super) fn new(kind: Kind, device: Device) -> Result<Self, Error> {
        tch::set_num_threads(rayon::current_num_threads().try_into().unwrap_or(i32::MAX));
        let located = locate(device)?;
        if located == tch::Device::Cpu {
            heap::keep_freed_memory();
        }
        Ok(Self(kind, located))
    }

    pub(super) fn zeros(self, shape: &[i64]) -> Result<Tensor, TchError> {
        Tensor::f_zeros(shape, (self.0, self.1))
    }

    pub(super) fn upload<T: Element>(self, values: &[T]) -> Result<Tensor, TchError> {
        Tensor::f_from_slice(values)?.f_to_kind(self.0)?.f_to_device(self.1)
    }

    pub(super) fn upload_indices(self, indices: impl IntoIterator<Item = usize>) -> Result<Tensor, TchError> {
        Tensor::f_from_slice(&Vec::from_iter(indices.into_iter().map(|index| index as i64)))?.f_to_device(self.1)
    }

    /// One number for each member of a stack, shaped to broadcast over tensors of `axes` axes. It is a scalar if they
    /// all have the same.
    pub(super) fn upload_constants(self, values: &[f64], axes: usize) -> Result<Tensor, TchError> {
        if values.iter().all(|&value| value == values[0]) {
            return Tensor::f_scalar_tensor(values[0], (self.0, self.1));
        }
        self.upload(values)?.f_view(&[-1, 1, 1][..axes])
    }
}
