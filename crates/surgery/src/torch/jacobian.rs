//! The gradients of several losses, kept as tensors on the devices of their parameters.

use tch::{Device, Kind, TchError, Tensor};

use crate::Error;
use crate::gram::{HALF_NOISE, Rows};
use crate::kernels::{Block, Kernels};

/// The most entries that are widened to `f64` at once.
const SLAB: usize = 1 << 22;

pub(super) struct Jacobian {
    losses: usize,
    parts: Vec<Columns>,
}

/// The columns that belong to one parameter.
struct Columns {
    shape: Vec<i64>,
    /// The losses that use the parameter.
    rows: Vec<usize>,
    /// Their gradients, flattened.
    gradients: Vec<Tensor>,
}

impl Jacobian {
    pub(super) fn new(losses: &[&Tensor], parameters: &[&Tensor]) -> Result<Self, Error> {
        if let Some(row) = losses.iter().position(|loss| loss.numel() != 1 || !loss.defined()) {
            return Err(Error::LossShape { row, found: if losses[row].defined() { losses[row].numel() } else { 0 } });
        }
        let empty = |parameter: &&Tensor| Columns { shape: parameter.size(), rows: Vec::new(), gradients: Vec::new() };
        let mut parts = Vec::from_iter(parameters.iter().map(empty));
        let trained = |&(_, parameter): &(usize, &Tensor)| parameter.requires_grad() && parameter.numel() > 0;
        let (places, inputs): (Vec<_>, Vec<_>) = parameters.iter().copied().enumerate().filter(trained).unzip();

        // With no inputs named, libtorch would differentiate for every leaf.
        let mut live =
            losses.iter().enumerate().filter(|(_, loss)| loss.requires_grad() && !inputs.is_empty()).peekable();
        while let Some((row, &loss)) = live.next() {
            let keep_graph = live.peek().is_some();
            let gradients = Tensor::f_run_backward(&[loss], &inputs, keep_graph, false)?;
            for (&place, gradient) in places.iter().zip(gradients).filter(|(_, gradient)| gradient.defined()) {
                parts[place].rows.push(row);
                parts[place].gradients.push(gradient.f_to_dense(None, false)?.f_reshape([-1])?);
            }
        }
        Ok(Self { losses: losses.len(), parts })
    }

    /// Removes the parameters from `first` on, and returns them.
    pub(super) fn split_off(&mut self, first: usize) -> Self {
        Self { losses: self.losses, parts: self.parts.split_off(first) }
    }

    /// The update of each parameter, if any loss uses it.
    pub(super) fn weighted_sums(self, weights: &[f64]) -> Result<Vec<Option<Tensor>>, TchError> {
        self.parts.into_iter().map(|part| part.weighted_sum(weights)).collect()
    }
}

impl Columns {
    /// The gradients as the rows of `f64` matrices, a range of columns at a time.
    fn slabs(&self) -> impl Iterator<Item = Result<Tensor, TchError>> {
        let len = self.gradients.first().map_or(0, Tensor::numel);
        let width = SLAB / self.rows.len().max(1);
        (0..len).step_by(width).map(move |start| {
            let cut = |gradient: &Tensor| gradient.f_narrow(0, start as i64, width.min(len - start) as i64);
            let pieces = self.gradients.iter().map(cut).collect::<Result<Vec<_>, _>>()?;
            Tensor::f_stack(&pieces, 0)?.f_to_kind(Kind::Double)
        })
    }

    /// The entries of `values` that belong to the rows here.
    fn select(&self, values: &[f64], device: Device) -> Result<Tensor, TchError> {
        Tensor::f_from_slice(&Vec::from_iter(self.rows.iter().map(|&row| values[row])))?.f_to_device(device)
    }

    fn weighted_sum(self, weights: &[f64]) -> Result<Option<Tensor>, TchError> {
        let Some(first) = self.gradients.first() else { return Ok(None) };
        let weights = self.select(weights, first.device())?;
        let pieces = self.slabs().map(|slab| weights.f_matmul(&slab?)?.f_to_kind(first.kind()));
        Tensor::f_cat(&pieces.collect::<Result<Vec<_>, _>>()?, 0)?.f_reshape(&self.shape).map(Some)
    }

    /// The dot products of the scaled rows, on their device.
    fn dot_products(&self, factors: &[f64]) -> Result<Option<Tensor>, TchError> {
        let mut total: Option<Tensor> = None;
        for slab in self.slabs() {
            let mut slab = slab?;
            if factors.iter().any(|&factor| factor != 1.0) {
                slab = slab.f_mul(&self.select(factors, slab.device())?.f_unsqueeze(1)?)?;
            }
            let products = slab.f_matmul(&slab.f_tr()?)?;
            total = Some(if let Some(total) = total { total.f_add(&products)? } else { products });
        }
        Ok(total)
    }
}

impl Rows for Jacobian {
    fn count(&self) -> usize {
        self.losses
    }

    fn noise(&self) -> f64 {
        let noise = |gradient: &Tensor| match gradient.kind() {
            Kind::Double => f64::NOISE,
            Kind::Float => f32::NOISE,
            _ => HALF_NOISE,
        };
        self.parts.iter().filter_map(|part| part.gradients.first()).map(noise).fold(f64::NOISE, f64::max)
    }

    fn add_dot_products(&self, factors: &[f64], _: &mut Vec<Block>, products: &mut [f64]) -> Result<(), Error> {
        // All of the work is queued before the first result is waited for.
        let queued = self.parts.iter().map(|part| part.dot_products(factors)).collect::<Result<Vec<_>, _>>()?;
        for (part, queued) in self.parts.iter().zip(queued) {
            let Some(found) = queued else { continue };
            let places = part.rows.iter().flat_map(|i| part.rows.iter().map(move |j| i * self.losses + j));
            for (place, product) in places.zip(Vec::<f64>::try_from(found.f_reshape([-1])?)?) {
                products[place] += product;
            }
        }
        Ok(())
    }

    /// Entries are counted through the parameters in their order.
    fn largest_entry(&self, row: usize) -> Result<f64, Error> {
        let (mut largest, mut start) = (0.0_f64, 0);
        for part in &self.parts {
            if let Some(place) = part.rows.iter().position(|&used| used == row) {
                // A NaN counts as the greatest.
                let index = part.gradients[place].f_abs()?.f_argmax(None, false)?.f_int64_value(&[])?;
                let value = part.gradients[place].f_double_value(&[index])?;
                if !value.is_finite() {
                    return Err(Error::NonFinite { row, index: start + index as usize, value });
                }
                largest = largest.max(value.abs());
            }
            start += part.shape.iter().product::<i64>() as usize;
        }
        Ok(largest)
    }
}
