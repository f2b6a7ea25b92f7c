//! Residuals and their Jacobian, for Gauss-Newton.
//!
//! Points do not interact, so the derivative of a residual's sum by a layer's output holds each point's own.
//! Its outer product with the layer's input is that point's row of the Jacobian.

use seamline_expr::{Expr, Program};
use seamline_nets::Network;
use seamline_quasi_newton::least_squares::{Block, Problem, Structure};
use tch::{Kind, Tensor};

use super::body::{Leaves, Trace};
use super::scattered::Scattered;
use super::{Place, derivatives, pointwise};
use crate::plan::{Formulas, Piece};
use crate::{Device, Error, Objective};

struct Rows {
    inputs: Scattered,
    columns: Vec<Tensor>,
    residuals: Program,
}

/// A block's rows are one residual of its patch at some of its points, then the next residual at the same points.
pub(crate) struct Residuals {
    place: Place,
    networks: Vec<Network>,
    structure: Structure,
    blocks: Vec<Rows>,
}

impl Residuals {
    pub(crate) fn new(objective: &Objective, device: Device) -> Result<Self, Error> {
        let (place, networks) = (Place::new(Kind::Double, device)?, objective.networks.clone());
        let mut structure =
            Structure { groups: networks.iter().map(Network::parameters).collect(), blocks: Vec::new() };
        let mut blocks = Vec::new();
        for (index, patch) in objective.patches.iter().enumerate() {
            let formulas = Formulas::new(&patch.residuals);
            let weighted: Vec<Expr> = formulas.outputs.iter().map(|output| output * formulas.weight()).collect();
            for piece in Piece::blocks(patch, &formulas).map_err(|error| error.in_patch(index))? {
                let inputs = Scattered::new(objective, patch, &piece.cloud, &formulas, place)?;
                blocks.push(Rows {
                    inputs,
                    columns: place.upload_each(&piece.columns)?,
                    residuals: Program::new(&weighted),
                });
                structure
                    .blocks
                    .push(Block { rows: weighted.len() * piece.cloud.len(), groups: patch.networks.clone() });
            }
        }
        Ok(Self { place, networks, structure, blocks })
    }
}

impl Rows {
    fn residuals(&self, leaves: &Leaves, trace: Option<&mut Trace>, place: Place) -> Result<Vec<Tensor>, Error> {
        pointwise::run(&self.residuals, &self.inputs.inputs(leaves, trace)?, &self.columns, place)
    }
}

/// The transposed Jacobian of one residual, `[parameter][point]`.
fn rows_of(residual: &Tensor, trace: &Trace) -> Result<Tensor, Error> {
    let outputs: Vec<&Tensor> = trace.iter().flatten().map(|(_, output)| output).collect();
    let mut adjoints = derivatives(Some(&residual.f_sum(None)?), &outputs)?.into_iter();
    let (_guard, mut parts) = (tch::no_grad_guard(), Vec::new());
    for layer in trace {
        let adjoints: Vec<Tensor> = adjoints.by_ref().take(layer.len()).collect();
        let inputs = Tensor::f_stack(&Vec::from_iter(layer.iter().map(|(input, _)| input)), 1)?;
        parts.push(Tensor::f_stack(&adjoints, 2)?.f_bmm(&inputs)?.f_flatten(1, 2)?);
        parts.push(adjoints[0].shallow_clone());
    }
    Ok(Tensor::f_cat(&parts, 1)?.f_transpose(0, 1)?)
}

impl Problem for Residuals {
    type Error = Error;

    fn structure(&self) -> &Structure {
        &self.structure
    }

    fn residuals(&mut self, parameters: &[f64], out: &mut [f64]) -> Result<(), Error> {
        let leaves = Leaves::new(&self.networks, &self.place.upload(parameters)?)?;
        let (_guard, mut residuals) = (tch::no_grad_guard(), Vec::new());
        for block in &self.blocks {
            residuals.extend(block.residuals(&leaves, None, self.place)?);
        }
        Ok(Tensor::f_cat(&residuals, 0)?.f_copy_data(out, out.len())?)
    }

    fn jacobian(&mut self, parameters: &[f64], blocks: &mut [&mut [f64]]) -> Result<(), Error> {
        let leaves = Leaves::new(&self.networks, &self.place.upload(parameters)?)?;
        for (block, out) in self.blocks.iter().zip(blocks) {
            let mut trace = Trace::new();
            let residuals = block.residuals(&leaves, Some(&mut trace), self.place)?;
            let rows: Vec<Tensor> =
                residuals.iter().map(|residual| rows_of(residual, &trace)).collect::<Result<_, _>>()?;
            Tensor::f_cat(&rows, 1)?.f_contiguous()?.f_copy_data(out, out.len())?;
        }
        Ok(())
    }
}
