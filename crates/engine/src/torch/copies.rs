//! Each use of a body reads its own copy of the parameters. One backward pass then gives the gradient of every term
//! apart, as surgery needs, since no copy serves two of a network's rows.

use std::ops::Range;

use tch::{TchError, Tensor};

use super::Place;
use crate::{Gradients, Objective};

/// One body, as one row of its network's gradients sees it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Origin {
    pub(super) network: usize,
    pub(super) body: usize,
    /// Where its parameters start.
    parameters: usize,
    /// Where their derivatives start, among all rows of all networks.
    gradient: usize,
}

/// Where parameters and their derivatives lie.
pub(super) struct Layout<'a> {
    pub(super) objective: &'a Objective,
    gradients: Gradients,
    parameters: Vec<Range<usize>>,
    terms: Vec<Vec<usize>>,
    /// Where each network's rows start, and then where the last ends.
    rows: Vec<usize>,
}

impl<'a> Layout<'a> {
    pub(super) fn new(objective: &'a Objective, gradients: Gradients) -> Self {
        let (parameters, terms, mut rows) = (objective.layout(), objective.terms_by_network(), vec![0]);
        for (network, (own, terms)) in parameters.iter().zip(&terms).enumerate() {
            rows.push(rows[network] + gradients.rows(terms) * own.len());
        }
        Self { objective, gradients, parameters, terms, rows }
    }

    pub(super) fn origin(&self, network: usize, body: usize, term: usize) -> Origin {
        let (own, offset) = (&self.parameters[network], self.objective.networks[network].body_parameters(body).start);
        let row = self.rows[network] + self.gradients.row(&self.terms[network], term) * own.len();
        Origin { network, body, parameters: own.start + offset, gradient: row + offset }
    }
}

/// The copies that are asked for while an engine is made.
#[derive(Default)]
pub(super) struct Requests {
    /// For each entry of each leaf, its parameter and the place of its derivative.
    entries: Vec<(usize, usize)>,
    shapes: Vec<[i64; 3]>,
}

impl Requests {
    /// Asks for the transpose of the matrix that starts `offset` into each of `bodies`, as one leaf of autograd shaped
    /// `[body][column][row]`. Returns the leaf's index.
    pub(super) fn add(&mut self, bodies: &[Origin], offset: usize, rows: usize, columns: usize) -> usize {
        for body in bodies {
            let within = (0..columns).flat_map(|column| (0..rows).map(move |row| offset + row * columns + column));
            self.entries.extend(within.map(|entry| (body.parameters + entry, body.gradient + entry)));
        }
        self.shapes.push([bodies.len(), columns, rows].map(|size| size as i64));
        self.shapes.len() - 1
    }

    pub(super) fn upload(self, layout: &Layout, place: Place) -> Result<Copies, TchError> {
        Ok(Copies {
            place,
            sources: place.upload_indices(self.entries.iter().map(|&(source, _)| source))?,
            targets: place.upload_indices(self.entries.iter().map(|&(_, target)| target))?,
            shapes: self.shapes,
            derivatives: layout.rows[layout.rows.len() - 1] as i64,
        })
    }
}

pub(super) struct Copies {
    place: Place,
    sources: Tensor,
    targets: Tensor,
    shapes: Vec<[i64; 3]>,
    /// The entries in all rows of all networks.
    derivatives: i64,
}

impl Copies {
    pub(super) fn leaves(&self, parameters: &Tensor) -> Result<Vec<Tensor>, TchError> {
        let (all, mut end) = (parameters.f_index_select(0, &self.sources)?, 0);
        let leaf = |&[bodies, columns, rows]: &[i64; 3]| {
            let start = end;
            end += bodies * columns * rows;
            all.f_as_strided([bodies, columns, rows], [columns * rows, rows, 1], start)?.f_set_requires_grad(true)
        };
        self.shapes.iter().map(leaf).collect()
    }

    /// All rows of all networks, one after another.
    pub(super) fn gradients(&self, loss: &Tensor, leaves: &[Tensor]) -> Result<Tensor, TchError> {
        let mut flat = vec![self.place.zeros(&[0])?];
        for derivative in derivatives(loss, &Vec::from_iter(leaves), false)? {
            flat.push(derivative.f_reshape([-1])?);
        }
        self.place.zeros(&[self.derivatives])?.f_index_add_(0, &self.targets, &Tensor::f_cat(&flat, 0)?)
    }
}

/// The derivatives of `root` by each of `leaves`; zeros for those that it does not depend on.
pub(super) fn derivatives(root: &Tensor, leaves: &[&Tensor], keep_graph: bool) -> Result<Vec<Tensor>, TchError> {
    // libtorch crashes on a root that needs no gradient.
    let found = match root.requires_grad() {
        true => Tensor::f_run_backward(&[root], leaves, keep_graph, false)?,
        false => leaves.iter().map(|_| Tensor::new()).collect(),
    };
    let or_zeros = |(found, leaf): (Tensor, &&Tensor)| if found.defined() { Ok(found) } else { leaf.f_zeros_like() };
    found.into_iter().zip(leaves).map(or_zeros).collect()
}
