//! Residuals and their Jacobian, for Gauss-Newton.
//!
//! Points do not interact, so the derivative of a residual's sum by a layer's output holds each point's own.
//! Its outer product with the layer's input is that point's row of the Jacobian.

use seamline_nets::Network;
use seamline_quasi_newton::least_squares::{Block, Problem, Structure};
use tch::{Kind, TchError, Tensor};

use super::batch::{Batch, Batches, Form, Pass};
use super::body::Trace;
use super::copies::derivatives;
use super::place::{Place, download};
use super::stack::Selection;
use crate::{Device, Error, Gradients, Objective, Patch};

/// A block is a patch. Its rows are one residual at its points, then the next residual at the same points.
///
/// Neither their order nor their number shows how patches are batched, since ranks that share a patch batch it apart.
pub(crate) struct Residuals {
    pub(super) batches: Batches,
    pub(super) structure: Structure,
    /// The points of each patch.
    points: Vec<usize>,
    /// Where each row lies among those of the batches, padding included.
    places: Tensor,
    padded_rows: usize,
}

impl Residuals {
    pub(crate) fn new(objective: &Objective, device: Device) -> Result<Self, Error> {
        let batches = Batches::new(objective, Gradients::Total, Form::Residuals, Place::new(Kind::Double, device)?)?;
        let points = Vec::from_iter(objective.patches.iter().map(|patch| patch.points.count()));
        let (mut places, mut padded_rows) = (vec![Vec::new(); points.len()], 0);
        for batch in &batches.list {
            for &patch in &batch.patches {
                for _ in &objective.patches[patch].residuals {
                    places[patch].extend(padded_rows..padded_rows + points[patch]);
                    padded_rows += batch.points;
                }
            }
        }
        let block = |(patch, places): (&Patch, &Vec<_>)| Block { rows: places.len(), groups: patch.networks.clone() };
        let structure = Structure {
            groups: objective.networks.iter().map(Network::parameters).collect(),
            blocks: objective.patches.iter().zip(&places).map(block).collect(),
        };
        Ok(Self { places: batches.place.upload_indices(places.concat())?, batches, structure, points, padded_rows })
    }

    /// The structure's rows, from those of each batch along the first axis.
    pub(super) fn unpadded(&self, batches: &[Tensor]) -> Result<Tensor, TchError> {
        Tensor::f_cat(batches, 0)?.f_index_select(0, &self.places)
    }

    /// A value for each of the structure's rows, in the order of the batches and with zeros for their padding.
    pub(super) fn upload_padded(&self, values: &[f64]) -> Result<Tensor, TchError> {
        let place = self.batches.place;
        place.zeros(&[self.padded_rows as i64])?.f_index_copy_(0, &self.places, &place.upload(values)?)
    }
}

/// A batch's blocks of the Jacobian, as `[patch][row][parameter]`.
pub(super) fn jacobian_of(batch: &Batch, pass: &Pass) -> Result<Tensor, TchError> {
    let mut trace = Trace::new();
    let residuals = batch.outputs(pass, &Selection::ALL, Some(&mut trace))?;
    let mut rows: Vec<Tensor> = residuals.iter().map(|residual| rows_of(residual, &trace)).collect::<Result<_, _>>()?;
    if rows.len() == 1 { Ok(rows.remove(0)) } else { Tensor::f_cat(&rows, 1) }
}

fn rows_of(residual: &Tensor, trace: &Trace) -> Result<Tensor, TchError> {
    let outputs: Vec<&Tensor> = trace.iter().flatten().map(|(_, output)| output).collect();
    let mut adjoints = derivatives(&residual.f_sum(None)?, &outputs, true)?.into_iter();
    let (_guard, mut parts) = (tch::no_grad_guard(), Vec::new());
    for layer in trace {
        let adjoints: Vec<Tensor> = adjoints.by_ref().take(layer.len()).collect();
        let inputs = Tensor::f_stack(&Vec::from_iter(layer.iter().map(|(input, _)| input)), 2)?;
        parts.push(Tensor::f_stack(&adjoints, 3)?.f_matmul(&inputs)?.f_flatten(2, 3)?);
        parts.push(adjoints[0].shallow_clone());
    }
    Tensor::f_cat(&parts, 2)
}

impl Problem for Residuals {
    type Error = Error;

    fn structure(&self) -> &Structure {
        &self.structure
    }

    fn residuals(&mut self, parameters: &[f64], out: &mut [f64]) -> Result<(), Error> {
        let (pass, _guard, mut residuals) = (self.batches.begin(parameters)?, tch::no_grad_guard(), Vec::new());
        for batch in &self.batches.list {
            residuals.push(Tensor::f_cat(&batch.outputs(&pass, &Selection::ALL, None)?, 1)?.f_view([-1])?);
        }
        Ok(download(&self.unpadded(&residuals)?, out)?)
    }

    fn jacobian(&mut self, parameters: &[f64], blocks: &mut [&mut [f64]]) -> Result<(), Error> {
        let pass = self.batches.begin(parameters)?;
        for batch in &self.batches.list {
            let by_residual = jacobian_of(batch, &pass)?.f_unflatten(1, [-1, batch.points as i64])?;
            for (block, &patch) in by_residual.f_unbind(0)?.iter().zip(&batch.patches) {
                download(&block.f_narrow(1, 0, self.points[patch] as i64)?.f_permute([2, 0, 1])?, blocks[patch])?;
            }
        }
        Ok(())
    }
}
