//! The problem `A u = λ B u` in one space, as the operator `(A - σ B)⁻¹ B` for a shift `σ`.
//!
//! That operator has the same modes, with the eigenvalues `1 / (λ - σ)`. So those nearest to the shift dominate. Applying it
//! is an ordinary solve of the cells, with `B u` as the source.

use faer::linalg::triangular_solve::solve_upper_triangular_in_place;
use faer::{Par, c64};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use seamline_expr::Partial;
use seamline_nets::cells::Products;

use crate::budget::{Budget, Failure};
use crate::dense::{flat_product, largest, view, view_mut};
use crate::linear::{About, Linearised};
use crate::misfits::Term;
use crate::sites::Site;
use crate::space::{AtSites, Loads, Space};

/// The slopes at this eigenvalue are those of `B` alone, to the last digit.
const HUGE_EIGENVALUE: f64 = 1e100;

/// The most vectors that are solved for at once. More would only take more memory.
const BLOCK: usize = 24;

/// The terms of `B` in one space.
pub(super) struct Mass<'s> {
    pub(super) space: &'s Space<'s>,
    sites: Vec<SiteMass>,
    /// By field, whether any term reads it.
    pub(super) reads: Vec<bool>,
    /// By field, the least scale.
    pub(super) least_scales: Vec<f64>,
}

/// The terms of `B` at one site.
pub(super) struct SiteMass {
    /// Each with its coefficient at the points.
    pub(super) terms: Vec<(Term, Vec<f64>)>,
    /// By side and derivative, the cell's polynomials at the points.
    tables: Vec<((usize, Partial), Vec<f64>)>,
}

/// Coordinates in which the plain norm of a vector is the root mean square of the fields over their scales.
pub(super) struct Frame<'s> {
    space: &'s Space<'s>,
    pub(super) scales: Vec<f64>,
}

/// The operator `(A - σ B)⁻¹ B`, on the vectors of a [`Frame`].
pub(super) struct ShiftInvert<'s> {
    pub(super) mass: &'s Mass<'s>,
    pub(super) shift: f64,
    pub(super) linearised: Linearised<'s>,
    pub(super) frame: Frame<'s>,
}

/// The coefficient in `A` of each term of a site, at its points.
pub(super) fn stiffness(site: &Site) -> Vec<Vec<f64>> {
    site.misfits.slopes(&site.values_without_fields(&[0.0]))
}

impl SiteMass {
    fn new(site: &Site) -> Self {
        let with_mass = site.misfits.slopes(&site.values_without_fields(&[HUGE_EIGENVALUE]));
        let mut mass = Self { terms: Vec::new(), tables: Vec::new() };
        for ((&term, without), with) in site.misfits.terms.iter().zip(stiffness(site)).zip(with_mass) {
            if without == with {
                continue;
            }
            mass.terms.push((term, without.iter().zip(with).map(|(a, b)| (a - b) / HUGE_EIGENVALUE).collect()));
            let key = (term.input.side, term.input.partial);
            if mass.tables.iter().all(|(known, _)| *known != key) {
                let cell = &site.sides[key.0].cell;
                let points = &site.rule.points.coordinates;
                let products = Products::new(&cell.space, cell.degree, key.1.order(), site.rule.len, points);
                mass.tables.push((key, products.columns(key.1)));
            }
        }
        mass
    }
}

impl<'s> Mass<'s> {
    /// Each field that `B` reads has a scale of one. `scales` has those of the others, once they are known.
    pub(super) fn new(space: &'s Space, scales: Option<&[f64]>, budget: &Budget) -> Result<Self, Failure> {
        budget.spend(2.0 * space.evaluation_work())?;
        // The slopes hide a coefficient that is not finite, and the residuals name it.
        let loads = Loads { unknowns: vec![1.0], offsets: Vec::new() };
        space.residuals(&vec![1.0; space.len()], &loads, budget)?;
        let sites: Vec<_> = space.sites.par_iter().map(SiteMass::new).collect();
        let mut reads = vec![false; space.formulation.fields];
        sites.iter().flat_map(|site| &site.terms).for_each(|(term, _)| reads[term.input.index] = true);
        let scale =
            |(field, &is_read): (usize, &bool)| if is_read { 1.0 } else { scales.map_or(0.0, |own| own[field]) };
        let least_scales = reads.iter().enumerate().map(scale).collect();
        Ok(Self { space, sites, reads, least_scales })
    }

    pub(super) fn at(&self, site: usize) -> &SiteMass {
        &self.sites[site]
    }

    /// `B` times a function.
    pub(super) fn times(&self, function: &[f64]) -> AtSites {
        let at_site = |(site, mass): (&Site, &SiteMass)| {
            let mut result = vec![0.0; site.misfits.list.len() * site.len()];
            for (Term { misfit, input }, coefficients) in &mass.terms {
                let side = &site.sides[input.side];
                let size = side.cell.size();
                let own = &function[self.space.range(side.index)][input.index * size..][..size];
                let table = mass.tables.iter().find(|(key, _)| *key == (input.side, input.partial));
                let values = flat_product(view(&table.expect("each term has a table").1, site.len()), view(own, size));
                let targets = result[misfit * site.len()..].iter_mut().zip(coefficients).zip(values);
                targets.for_each(|((target, coefficient), value)| *target += coefficient * value);
            }
            result
        };
        self.space.sites.par_iter().zip(&self.sites).with_min_len(16).map(at_site).collect()
    }
}

impl<'s> Frame<'s> {
    pub(super) fn new(space: &'s Space, scales: Vec<f64>) -> Self {
        Self { space, scales }
    }

    pub(super) fn vector(&self, function: &[f64]) -> Vec<f64> {
        let in_cell = |cell: usize| {
            let mut own = self.space.orthonormal(cell, function);
            self.scale(cell, &mut own, |entry, factor| entry * factor);
            own
        };
        (0..self.space.mesh.len()).flat_map(in_cell).collect()
    }

    pub(super) fn function(&self, vector: &[f64]) -> Vec<f64> {
        let mut function = vector.to_vec();
        for (cell, triangle) in self.space.triangles.iter().enumerate() {
            let own = &mut function[self.space.range(cell)];
            self.scale(cell, own, |entry, factor| entry / factor);
            if let Some(triangle) = triangle {
                solve_upper_triangular_in_place(triangle.as_ref(), view_mut(own, triangle.nrows()), Par::Seq);
            }
        }
        function
    }

    /// Fields of about their scales in every cell, with more of the low degrees than of the high ones.
    fn random(&self, rng: &mut ChaCha8Rng) -> Vec<f64> {
        let mut vector = Vec::with_capacity(self.space.len());
        for (element, share) in self.space.mesh.iter().zip(&self.space.shares) {
            let ranks = (0..self.scales.len()).flat_map(|_| 1..=element.cell.size());
            vector.extend(ranks.map(|rank| share.sqrt() * rng.random_range(-1.0..1.0) / (rank as f64).sqrt()));
        }
        vector
    }

    fn scale(&self, cell: usize, own: &mut [f64], apply: impl Fn(f64, f64) -> f64) {
        // A sliver that no point falls in has no share, and must still keep its coefficients.
        let weight = self.space.shares[cell].max(1e-60).sqrt();
        for (field, scale) in own.chunks_mut(self.space.mesh[cell].cell.size()).zip(&self.scales) {
            field.iter_mut().for_each(|entry| *entry = apply(*entry, weight / scale));
        }
    }
}

impl<'s> ShiftInvert<'s> {
    /// See [`About::enrichment`].
    pub(super) fn new(mass: &'s Mass, shift: f64, enrichment: usize, budget: &Budget) -> Result<Self, Failure> {
        let space = mass.space;
        let function = &vec![0.0; space.len()];
        let about = About { function, unknowns: &[shift], least_scales: &mass.least_scales, enrichment };
        let linearised = Linearised::new(space, about, budget)?;
        Ok(Self { mass, shift, frame: Frame::new(space, linearised.mean_scales()), linearised })
    }

    /// The images of some vectors, each to within `accuracy` of its size. All come one after another.
    pub(super) fn apply(&self, vectors: &[f64], accuracy: f64, budget: &Budget) -> Result<Vec<f64>, Failure> {
        let len = self.mass.space.len();
        let mut images = Vec::with_capacity(vectors.len());
        for block in vectors.chunks(BLOCK * len) {
            let sources = Vec::from_iter(block.chunks(len).map(|vector| self.mass.times(&self.frame.function(vector))));
            // A correction removes its residuals, so it answers to minus the source.
            for correction in self.linearised.solve_all(&sources, accuracy, budget)? {
                images.extend(self.frame.vector(&correction).iter().map(|entry| -entry));
            }
        }
        Ok(images)
    }

    /// Random vectors that meet the conditions of the problem, each with some of every mode in it.
    pub(super) fn random(&self, count: usize, rng: &mut ChaCha8Rng, budget: &Budget) -> Result<Vec<f64>, Failure> {
        self.apply(&Vec::from_iter((0..count).flat_map(|_| self.frame.random(rng))), 1e-3, budget)
    }

    /// The size of each field in the response to a random source, beside the largest of those that `B` reads.
    pub(super) fn field_sizes(&self, budget: &Budget) -> Result<Vec<f64>, Failure> {
        let response = self.random(1, &mut ChaCha8Rng::seed_from_u64(0), budget)?;
        let sizes = self.mass.space.norms(&self.frame.function(&response));
        let unit = largest(sizes.iter().zip(&self.mass.reads).filter(|(_, reads)| **reads).map(|(size, _)| *size));
        Ok(sizes.iter().map(|size| if unit.is_normal() && size.is_finite() { size / unit } else { 0.0 }).collect())
    }

    /// The `λ` for an eigenvalue of this operator.
    pub(super) fn eigenvalue(&self, inverted: c64) -> c64 {
        inverted.inv() + self.shift
    }
}
