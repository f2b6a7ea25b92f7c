//! The libtorch engine. Jets travel forward by the same chain rule as in the native engine, and autograd gives the
//! derivatives by the parameters. An evaluation makes one transfer to the device and one back.
//!
//! Patches that differ only in their numbers form one batch, so the count of tensor operations follows the kinds of
//! patch in an objective, and not how many there are.

mod algebra;
mod batch;
mod body;
mod code;
mod copies;
mod grid;
mod heap;
mod matrix;
mod module;
mod place;
mod pointwise;
mod residuals;
mod scattered;
mod stack;

pub(crate) use algebra::DenseAlgebra;
use batch::{Batches, Form};
pub(crate) use matrix::Square;
pub use module::tch_module;
use place::Place;
pub(crate) use place::check;
pub(crate) use residuals::Residuals;
use stack::Selection;
use tch::Tensor;
use tch::kind::Element;

use crate::{Device, Engine, Error, Evaluation, Gradients, Objective, Real};

pub(crate) struct Torch<T> {
    batches: Batches,
    /// The term of each patch.
    terms: Vec<usize>,
    active: Vec<bool>,
    download: Vec<T>,
    evaluation: Evaluation<T>,
}

impl<T: Real + Element> Torch<T> {
    pub(crate) fn new(objective: &Objective, gradients: Gradients, device: Device) -> Result<Self, Error> {
        Ok(Self {
            batches: Batches::new(objective, gradients, Form::Squares, Place::new(T::KIND, device)?)?,
            terms: objective.patches.iter().map(|patch| patch.term).collect(),
            active: vec![true; objective.patches.len()],
            download: Vec::new(),
            evaluation: Evaluation::zeros(objective, gradients),
        })
    }
}

impl<T: Real + Element> Engine<T> for Torch<T> {
    fn evaluate(&mut self, parameters: &[T]) -> Result<&Evaluation<T>, Error> {
        let (place, pass) = (self.batches.place, self.batches.begin(parameters)?);
        let (mut losses, mut terms) = (vec![place.zeros(&[0])?], Vec::new());
        for batch in self.batches.list.iter().filter(|batch| batch.patches.iter().any(|&patch| self.active[patch])) {
            let selection = Selection::new(batch.patches.iter().map(|&patch| self.active[patch]), place)?;
            losses.push(batch.outputs(&pass, &selection, None)?[0].f_sum_dim_intlist(1, false, None)?);
            terms.extend(batch.patches.iter().filter(|&&patch| self.active[patch]).map(|&patch| self.terms[patch]));
        }
        let losses = Tensor::f_cat(&losses, 0)?;
        let gradients = self.batches.copies.gradients(&losses.f_sum(None)?, &pass.leaves)?;
        let results = Tensor::f_cat(&[losses.f_detach()?, gradients], 0)?;
        self.download.resize(results.numel(), <T as Real>::ZERO);
        place::download(&results, &mut self.download)?;

        let (losses, mut rest) = self.download.split_at(terms.len());
        self.evaluation.losses.fill(0.0);
        terms.into_iter().zip(losses).for_each(|(term, loss)| self.evaluation.losses[term] += loss.wide());
        for row in self.evaluation.gradients.iter_mut().flatten() {
            let own = rest.split_off(..row.len()).expect("every row came back");
            row.copy_from_slice(own);
        }
        Ok(&self.evaluation)
    }

    fn set_active(&mut self, patch: usize, active: bool) {
        self.active[patch] = active;
    }
}
