//! How large fields and their errors are.

use serde::{Deserialize, Serialize};

use crate::dense::{dot, flat_product, largest, view};
use crate::space::Space;

/// In two or more dimensions, a cell with less than this share of the volume counts for less than its volume.
///
/// A singularity at a point need not be square integrable: the pressure in the corner of a driven cavity is not.
/// No table of points would see it, so it must not dominate a norm.
const SMALLEST_SHARE: f64 = 1e-6;

/// In a subdomain where a field is smaller than this share of its size overall, its error is measured against that share.
const LEAST_SIZE: f64 = 0.02;

/// How much of its volume a cell counts for, given its share of the volume of space.
pub(crate) fn fading(share: f64, dimension: usize) -> f64 {
    if dimension < 2 { 1.0 } else { (share / SMALLEST_SHARE).min(1.0) }
}

/// The spread of one field.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Spread {
    pub(crate) mean_square: f64,
    pub(crate) mean: f64,
    /// The least and the greatest value, roughly.
    pub(crate) range: [f64; 2],
    /// The mean square about the mean.
    pub(crate) variance: f64,
}

impl Spread {
    /// The spread over one cell. Its range is that of a linear function with this variance.
    pub(crate) fn in_cell(mean: f64, variance: f64) -> Self {
        let range = [-1.0, 1.0].map(|sign| mean + sign * (3.0 * variance).sqrt());
        Self { mean_square: mean * mean + variance, mean, range, variance }
    }

    /// The value in the range that is nearest to zero, such as 293 K. It is zero for a field that reaches zero.
    fn offset(&self) -> f64 {
        0f64.max(self.range[0]).min(self.range[1])
    }

    fn about(&self, offset: f64) -> f64 {
        (self.variance + (self.mean - offset).powi(2)).sqrt()
    }

    /// The root mean square about the offset.
    pub(crate) fn variation(&self) -> f64 {
        self.about(self.offset())
    }

    /// The spread over two parts together, of which the other has this share.
    pub(crate) fn with(&self, other: &Self, share: f64) -> Self {
        let mix = |a: f64, b: f64| a + share * (b - a);
        Self {
            mean_square: mix(self.mean_square, other.mean_square),
            mean: mix(self.mean, other.mean),
            range: [self.range[0].min(other.range[0]), self.range[1].max(other.range[1])],
            variance: mix(self.variance, other.variance) + share * (1.0 - share) * (other.mean - self.mean).powi(2),
        }
    }
}

/// The sizes of a solution and of its error in each subdomain, since errors are scored subdomain by subdomain.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tally {
    /// By subdomain and by field, the spread of the solution and the mean square of the error.
    pub(crate) subdomains: Vec<Vec<(Spread, f64)>>,
}

impl Tally {
    pub(crate) fn new(space: &Space, solution: &[f64], error: &[f64]) -> Self {
        let cells = Vec::from_iter(0..space.mesh.len());
        let of_subdomain = |cells: &[usize]| {
            let [solution, error] = [solution, error].map(|function| space.spreads_in(cells.iter().copied(), function));
            solution.into_iter().zip(error).map(|(solution, error)| (solution, error.mean_square)).collect()
        };
        let subdomain = |&cell: &usize| space.mesh[cell].cell.subdomain;
        Self { subdomains: cells.chunk_by(|a, b| subdomain(a) == subdomain(b)).map(of_subdomain).collect() }
    }

    /// Takes in a later slab, which is this share of the time so far.
    pub(crate) fn add(&mut self, slab: &Self, share: f64) {
        if self.subdomains.is_empty() {
            self.clone_from(slab);
        }
        for ((spread, square), (new_spread, new_square)) in
            self.subdomains.iter_mut().flatten().zip(slab.subdomains.iter().flatten())
        {
            *spread = spread.with(new_spread, share);
            *square += share * (new_square - *square);
        }
    }

    /// By field, the largest error in any subdomain, relative to the field's size there.
    /// `spreads` and `scales` are those of the whole domain.
    pub(crate) fn relative(&self, spreads: &[Spread], scales: &[f64]) -> Vec<f64> {
        let of_field = |(field, (whole, &scale)): (usize, (&Spread, &f64))| {
            // A scale that is not the field's own variation stands for a field that has none.
            let least = if scale > 2.0 * whole.variation() { scale } else { LEAST_SIZE * scale };
            let in_subdomain =
                |own: &Vec<(Spread, f64)>| own[field].1.sqrt() / own[field].0.about(whole.offset()).max(least);
            largest(self.subdomains.iter().map(in_subdomain))
        };
        spreads.iter().zip(scales).enumerate().map(of_field).collect()
    }
}

impl Space<'_> {
    /// The weight of a cell in a norm.
    pub(crate) fn weight(&self, cell: usize) -> f64 {
        let in_space = self.sites[cell].rule.measure / self.formulation.volume;
        self.shares[cell] * fading(in_space, self.formulation.dimension)
    }

    /// By field, the mean square of a function in one cell.
    pub(crate) fn mean_squares(&self, cell: usize, function: &[f64]) -> Vec<f64> {
        self.orthonormal(cell, function).chunks(self.mesh[cell].cell.size()).map(|own| dot(own, own)).collect()
    }

    /// By field, the root mean square of a function.
    pub(crate) fn norms(&self, function: &[f64]) -> Vec<f64> {
        self.spreads(function).iter().map(|spread| spread.mean_square.sqrt()).collect()
    }

    /// By field, the spread of a function.
    pub(crate) fn spreads(&self, function: &[f64]) -> Vec<Spread> {
        self.spreads_in(0..self.mesh.len(), function)
    }

    fn spreads_in(&self, cells: impl Iterator<Item = usize>, function: &[f64]) -> Vec<Spread> {
        let mut spreads = vec![Spread { range: [f64::MAX, f64::MIN], ..Spread::default() }; self.formulation.fields];
        let mut counted = vec![0.0; spreads.len()];
        for cell in cells.filter(|&cell| self.weight(cell) > 0.0) {
            let element = &self.mesh[cell];
            let lives = &self.formulation.problem.subdomains[element.cell.subdomain].lives;
            let coefficients = self.orthonormal(cell, function);
            for (field, own) in coefficients.chunks(element.cell.size()).enumerate().filter(|&(field, _)| lives[field])
            {
                counted[field] += self.weight(cell);
                let in_cell = Spread::in_cell(own[0], dot(&own[1..], &own[1..]));
                spreads[field] = spreads[field].with(&in_cell, self.weight(cell) / counted[field]);
            }
        }
        spreads
    }

    /// The gradient of half the sum over the fields of (root mean square / scale)^2.
    pub(crate) fn norm_gradient(&self, function: &[f64], scales: &[f64]) -> Vec<f64> {
        let in_cell = |cell: usize| {
            let mut own = self.orthonormal(cell, function);
            for (field, scale) in own.chunks_mut(self.mesh[cell].cell.size()).zip(scales) {
                field.iter_mut().for_each(|value| *value *= self.weight(cell) / (scale * scale));
            }
            match &self.triangles[cell] {
                Some(triangle) => flat_product(triangle.transpose(), view(&own, triangle.nrows())),
                None => own,
            }
        };
        (0..self.mesh.len()).flat_map(in_cell).collect()
    }
}
