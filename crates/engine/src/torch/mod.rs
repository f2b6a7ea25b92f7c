//! The libtorch engine. Jets travel forward by the same chain rule as in the native engine, and autograd gives the
//! derivatives by the parameters. An evaluation makes one transfer to the device and one back.

mod body;
mod grid;
mod pointwise;
mod residuals;
mod scattered;

use std::collections::BTreeMap;

use body::{Body, Leaves};
use grid::{Axes, Grid};
pub(crate) use residuals::Residuals;
use scattered::Scattered;
use seamline_expr::{Expr, Program};
use seamline_nets::{Jet, Network};
use tch::kind::Element;
use tch::{Kind, Tensor};

use crate::plan::{self, Formulas, Piece};
use crate::{Device, Engine, Error, Evaluation, Gradients, Objective, Real};

/// The precision and device of every tensor.
#[derive(Clone, Copy)]
struct Place(Kind, tch::Device);

impl Place {
    fn new(kind: Kind, device: Device) -> Result<Self, Error> {
        tch::set_num_threads(rayon::current_num_threads().try_into().unwrap_or(i32::MAX));
        match device {
            Device::Cpu => Ok(Self(kind, tch::Device::Cpu)),
            Device::Cuda if tch::Cuda::is_available() => Ok(Self(kind, tch::Device::Cuda(0))),
            Device::Cuda => Err(Error::NoCuda),
        }
    }

    fn upload<T: Element>(self, values: &[T]) -> Result<Tensor, Error> {
        Ok(Tensor::f_from_slice(values)?.f_to_kind(self.0)?.f_to_device(self.1)?)
    }

    fn upload_each(self, columns: &[Vec<f64>]) -> Result<Vec<Tensor>, Error> {
        columns.iter().map(|column| self.upload(column)).collect()
    }

    /// The jets of a body's inputs, as `[channel][point][input]`, from columns that go channel by channel.
    fn upload_seeds(self, columns: &[Vec<f64>], jet: &Jet) -> Result<Tensor, Error> {
        let shape = [jet.channels().len() as i64, -1, columns[0].len() as i64];
        Ok(self.upload(&columns.concat())?.f_view(shape)?.f_transpose(1, 2)?.f_contiguous()?)
    }
}

/// The sum of some tensors, if there are any.
fn sum(tensors: impl IntoIterator<Item = Result<Tensor, Error>>) -> Result<Option<Tensor>, Error> {
    tensors.into_iter().try_fold(None, |total: Option<Tensor>, tensor| {
        Ok(Some(match total {
            Some(total) => total.f_add(&tensor?)?,
            None => tensor?,
        }))
    })
}

/// `tensor * factor`, without an operation where the factor is one.
fn scaled(tensor: Tensor, factor: f64) -> Result<Tensor, Error> {
    Ok(if factor == 1.0 { tensor } else { tensor.f_mul_scalar(factor)? })
}

/// The derivatives of `root` by each of `leaves`; zeros for those that it does not depend on.
fn derivatives(root: Option<&Tensor>, leaves: &[&Tensor]) -> Result<Vec<Tensor>, Error> {
    // libtorch crashes on a root that needs no gradient.
    let found = match root.filter(|root| root.requires_grad()) {
        Some(root) => Tensor::f_run_backward(&[root], leaves, true, false)?,
        None => leaves.iter().map(|_| Tensor::new()).collect(),
    };
    let or_zeros =
        |(found, leaf): (Tensor, &&Tensor)| if found.defined() { Ok(found) } else { Ok(leaf.f_zeros_like()?) };
    found.into_iter().zip(leaves).map(or_zeros).collect()
}

enum Inputs {
    Scattered(Scattered),
    Grid(Grid),
}

struct Patch {
    term: usize,
    active: bool,
    inputs: Inputs,
    /// The data columns, and then the weights.
    columns: Vec<Tensor>,
    /// The sum of the squared residuals.
    squares: Program,
}

pub(crate) struct Torch<T> {
    place: Place,
    networks: Vec<Network>,
    /// The separable bodies that grids read, by network and axis, with their inputs.
    tables: BTreeMap<(usize, usize), (Body, Tensor)>,
    patches: Vec<Patch>,
    /// For each backward pass, the network and row of each gradient that it gives.
    passes: Vec<Vec<(usize, usize)>>,
    gradients: Gradients,
    download: Vec<T>,
    evaluation: Evaluation<T>,
}

impl<T: Real + Element> Torch<T> {
    pub(crate) fn new(objective: &Objective, gradients: Gradients, device: Device) -> Result<Self, Error> {
        let (place, mut axes) = (Place::new(T::KIND, device)?, Axes::new());
        let patch = |(index, patch)| Patch::new(objective, patch, &mut axes, place).map_err(|e| e.in_patch(index));
        let patches = objective.patches.iter().enumerate().map(patch).collect::<Result<_, _>>()?;
        let mut tables = BTreeMap::new();
        for ((network, axis), points) in axes {
            let (body, jet) = (&objective.networks[network], Jet::along(axis, points.order));
            tables
                .insert((network, axis), (Body::new(body, &jet), place.upload_seeds(&points.seeds(body, axis), &jet)?));
        }
        let mut passes = vec![Vec::new(); if gradients == Gradients::Total { 1 } else { objective.terms }];
        for (network, terms) in objective.terms_by_network().into_iter().enumerate() {
            let used = if gradients == Gradients::Total { vec![0] } else { terms };
            used.into_iter().enumerate().for_each(|(row, pass)| passes[pass].push((network, row)));
        }
        let (networks, evaluation) = (objective.networks.clone(), Evaluation::zeros(objective, gradients));
        Ok(Self { place, networks, tables, patches, passes, gradients, download: Vec::new(), evaluation })
    }

    /// Each term's loss; `None` for a term with no active patch.
    fn losses(&self, leaves: &Leaves) -> Result<Vec<Option<Tensor>>, Error> {
        let mut tables = BTreeMap::new();
        for (&(network, axis), (body, seeds)) in &self.tables {
            tables.insert((network, axis), body.forward(leaves.body(network, axis), seeds, None)?);
        }
        let mut losses: Vec<Vec<_>> = self.evaluation.losses.iter().map(|_| Vec::new()).collect();
        for patch in self.patches.iter().filter(|patch| patch.active) {
            let inputs = match &patch.inputs {
                Inputs::Scattered(scattered) => scattered.inputs(leaves, None)?,
                Inputs::Grid(grid) => grid.inputs(&tables)?,
            };
            let squares = pointwise::run(&patch.squares, &inputs, &patch.columns, self.place)?.remove(0);
            losses[patch.term].push(Ok(squares.f_mul(&patch.columns[patch.columns.len() - 1])?.f_sum(None)?));
        }
        losses.into_iter().map(sum).collect()
    }
}

impl Patch {
    fn new(objective: &Objective, patch: &crate::Patch, axes: &mut Axes, place: Place) -> Result<Self, Error> {
        let formulas = Formulas::new(&patch.residuals);
        let piece = Piece::whole(patch, &formulas)?;
        let inputs = match plan::separable_grid(objective, patch) {
            Some(grid) => Inputs::Grid(Grid::new(objective, patch, grid, &formulas, axes, place)?),
            None => Inputs::Scattered(Scattered::new(objective, patch, &piece.cloud, &formulas, place)?),
        };
        let squares = Program::new(&[formulas.outputs.iter().map(|output| output * output).sum::<Expr>()]);
        Ok(Self { term: patch.term, active: true, inputs, columns: place.upload_each(&piece.columns)?, squares })
    }
}

impl<T: Real + Element> Engine<T> for Torch<T> {
    fn evaluate(&mut self, parameters: &[T]) -> Result<&Evaluation<T>, Error> {
        let leaves = Leaves::new(&self.networks, &self.place.upload(parameters)?)?;
        let mut roots = self.losses(&leaves)?;
        let loss_or_zero = |loss: &Option<Tensor>| match loss {
            Some(loss) => Ok(loss.f_detach()?.f_view([1])?),
            None => Ok(Tensor::f_zeros([1], (self.place.0, self.place.1))?),
        };
        let mut results: Vec<Tensor> = roots.iter().map(loss_or_zero).collect::<Result<_, Error>>()?;
        if self.gradients == Gradients::Total {
            roots = vec![sum(roots.into_iter().flatten().map(Ok))?];
        }
        for (root, rows) in roots.iter().zip(&self.passes).filter(|(_, rows)| !rows.is_empty()) {
            let wanted: Vec<&Tensor> = rows.iter().flat_map(|&(network, _)| leaves.network(network)).collect();
            for derivative in derivatives(root.as_ref(), &wanted)? {
                results.push(derivative.f_reshape([-1])?);
            }
        }
        let results = Tensor::f_cat(&results, 0)?;
        self.download.resize(results.numel(), <T as Real>::ZERO);
        results.f_copy_data(&mut self.download, results.numel())?;

        let (losses, mut rest) = self.download.split_at(self.evaluation.losses.len());
        self.evaluation.losses.iter_mut().zip(losses).for_each(|(loss, value)| *loss = value.wide());
        for &(network, row) in self.passes.iter().flatten() {
            let row = &mut self.evaluation.gradients[network][row];
            row.copy_from_slice(rest.split_off(..self.networks[network].parameters()).expect("every row came back"));
        }
        Ok(&self.evaluation)
    }

    fn set_active(&mut self, patch: usize, active: bool) {
        self.patches[patch].active = active;
    }
}
