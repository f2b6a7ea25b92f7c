//! The dominant eigenvalues of a linear operator that need not be symmetric.
//!
//! A subspace grows by the residuals of its Ritz vectors, all at once, and is restarted from them when it is large. That
//! is a block Arnoldi method with thick restarts. A block finds an eigenvalue as often as it is repeated.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par, c64};

use crate::budget::{Budget, Failure};
use crate::dense::{add_product, flat_product, norm, product, view, view_mut};

/// A vector with less than this share outside the subspace adds only rounding errors to it.
const SMALLEST_NEW_PART: f64 = 1e-10;

/// The subspace grows at most this often. The residuals that are left then count as errors.
const MOST_EXPANSIONS: usize = 80;

/// The relative residual of the Ritz vectors past those that are wanted. They only keep those from being slow.
const GUARD_RESIDUAL: f64 = 0.03;

/// Applies an operator to some vectors, given one after another.
pub(super) type Operator<'a> = &'a dyn Fn(&[f64]) -> Result<Vec<f64>, Failure>;

/// Orthonormal vectors, with what an operator makes of them.
pub(super) struct Subspace<'a> {
    operator: Operator<'a>,
    budget: &'a Budget<'a>,
    /// The length of a vector.
    len: usize,
    /// The vectors `V`, one after another.
    basis: Vec<f64>,
    /// Their images `W`.
    images: Vec<f64>,
    /// `Vᵀ W`.
    projected: Mat<f64>,
}

/// An approximate eigenpair. For a complex pair, the vectors of the two are the real and the imaginary part.
pub(super) struct Ritz {
    pub(super) value: c64,
    /// The vector, in the basis of the subspace. It has a norm of one.
    amounts: Vec<f64>,
}

/// How many of the dominant eigenpairs are needed, given the Ritz pairs by falling magnitude.
pub(super) type Needed<'a> = &'a dyn Fn(&[Ritz]) -> usize;

/// The Ritz pairs that are kept beside `needed` ones.
pub(super) fn with_guards(needed: usize) -> usize {
    needed + (needed / 4).max(4)
}

impl<'a> Subspace<'a> {
    pub(super) fn new(operator: Operator<'a>, len: usize, budget: &'a Budget<'a>) -> Self {
        Self { operator, budget, len, basis: Vec::new(), images: Vec::new(), projected: Mat::new() }
    }

    pub(super) fn dimension(&self) -> usize {
        self.projected.nrows()
    }

    /// Takes in some vectors, given one after another. Says whether any of them was new.
    pub(super) fn extend(&mut self, mut block: Vec<f64>) -> Result<bool, Failure> {
        let len = self.len;
        let old = self.dimension();
        let added = block.len() / len;
        self.budget.reserve((3 * len * (old + added)) as f64)?;
        self.budget.spend((20 * len * added * (old + added)) as f64)?;
        let sizes = Vec::from_iter(block.chunks(len).map(norm));
        for _ in 0..2 {
            remove_span(&mut block, &self.basis, len);
        }
        for (vector, size) in block.chunks_mut(len).zip(sizes) {
            let before = norm(vector);
            remove_span(vector, &self.basis[old * len..], len);
            // What is left after a large cancellation is no longer orthogonal to anything.
            if norm(vector) < 0.1 * before {
                remove_span(vector, &self.basis, len);
            }
            let left = norm(vector);
            if left > SMALLEST_NEW_PART * size {
                vector.iter_mut().for_each(|entry| *entry /= left);
                self.basis.extend_from_slice(vector);
            }
        }
        self.images.extend((self.operator)(&self.basis[old * len..])?);
        let new = self.basis.len() / len;
        let [basis, images] = [&self.basis, &self.images].map(|vectors| view(vectors, len));
        self.projected.resize_with(new, new, |_, _| 0.0);
        self.projected.get_mut(.., old..).copy_from(product(basis.transpose(), images.get(.., old..)));
        self.projected
            .get_mut(old.., ..old)
            .copy_from(product(basis.get(.., old..).transpose(), images.get(.., ..old)));
        Ok(new > old)
    }

    /// Takes in a vector and its images under up to `steps` powers of the operator.
    pub(super) fn extend_by_powers(&mut self, mut vector: Vec<f64>, steps: usize) -> Result<(), Failure> {
        for _ in 0..steps {
            if !self.extend(vector)? {
                break;
            }
            vector = self.images[self.images.len() - self.len..].to_vec();
        }
        Ok(())
    }

    /// The Ritz pairs, by falling magnitude.
    pub(super) fn ritz_pairs(&self) -> Result<Vec<Ritz>, Failure> {
        let size = self.projected.norm_max();
        if self.dimension() == 0 || size == 0.0 {
            return Ok(Vec::new());
        }
        if !self.projected.is_all_finite() {
            return Err(Failure::Diverged);
        }
        self.budget.spend(150.0 * (self.dimension() as f64).powi(3))?;
        let decomposition = (&self.projected / size).eigen().map_err(|_| Failure::Diverged)?;
        let pair = |index: usize| {
            let value = decomposition.S()[index] * size;
            let part = |entry: &c64| if value.im < 0.0 { entry.im } else { entry.re };
            let amounts = Vec::from_iter(decomposition.U().col(index).iter().map(part));
            let length = norm(&amounts);
            Ritz { value, amounts: amounts.iter().map(|amount| amount / length).collect() }
        };
        let mut pairs = Vec::from_iter((0..self.dimension()).map(pair));
        pairs.sort_by(|a, b| b.value.norm().total_cmp(&a.value.norm()));
        Ok(pairs)
    }

    /// Grows until the needed Ritz pairs have relative residuals within `accuracy`, and gives all pairs.
    pub(super) fn converge(&mut self, needed: Needed, accuracy: f64) -> Result<Vec<Ritz>, Failure> {
        for _ in 0..MOST_EXPANSIONS {
            let pairs = self.ritz_pairs()?;
            let needed = needed(&pairs);
            let kept = &pairs[..with_guards(needed).min(pairs.len())];
            let mut block = Vec::new();
            let mut is_done = pairs.len() >= needed;
            for (index, (pair, residual)) in kept.iter().zip(self.residuals(kept)?.chunks(self.len)).enumerate() {
                let allowed = if index < needed { accuracy } else { GUARD_RESIDUAL };
                if norm(residual) > allowed * pair.value.norm() {
                    block.extend_from_slice(residual);
                    is_done &= index >= needed;
                }
            }
            if is_done {
                return Ok(pairs);
            }
            if self.dimension() > 2 * kept.len() + 60 {
                self.restart(&pairs[..with_guards(with_guards(kept.len())).min(pairs.len())]);
            }
            if !self.extend(block)? {
                break;
            }
        }
        self.ritz_pairs()
    }

    /// Shrinks to the span of some Ritz vectors.
    pub(super) fn restart(&mut self, kept: &[Ritz]) {
        let amounts = self.amounts(kept).qr().compute_thin_Q();
        self.basis = flat_product(view(&self.basis, self.len), amounts.as_ref());
        self.images = flat_product(view(&self.images, self.len), amounts.as_ref());
        self.projected = product(amounts.transpose(), product(self.projected.as_ref(), amounts.as_ref()).as_ref());
    }

    /// The images of some Ritz vectors, each with a norm of one. Unlike those vectors, they have no part that the
    /// operator does not read.
    pub(super) fn vectors(&self, pairs: &[Ritz]) -> Vec<Vec<f64>> {
        let images = flat_product(view(&self.images, self.len), self.amounts(pairs).as_ref());
        let normalised = |image: &[f64]| {
            let size = norm(image);
            image.iter().map(|entry| entry / size).collect()
        };
        images.chunks(self.len).map(normalised).collect()
    }

    /// The image of a vector that lies in the subspace.
    pub(super) fn image(&self, vector: &[f64]) -> Vec<f64> {
        let amounts = flat_product(view(&self.basis, self.len).transpose(), view(vector, self.len));
        let mut image = vec![0.0; self.len];
        add_product(&mut image, 1.0, view(&self.images, self.len), &amounts);
        image
    }

    /// The parts of the images of some Ritz vectors that lie outside the subspace, one after another.
    pub(super) fn residuals(&self, pairs: &[Ritz]) -> Result<Vec<f64>, Failure> {
        self.budget.spend((6 * self.len * self.dimension() * pairs.len()) as f64)?;
        let amounts = self.amounts(pairs);
        let mut residuals = flat_product(view(&self.images, self.len), amounts.as_ref());
        let inside = product(self.projected.as_ref(), amounts.as_ref());
        matmul(view_mut(&mut residuals, self.len), Accum::Add, view(&self.basis, self.len), inside, -1.0, Par::Seq);
        Ok(residuals)
    }

    fn amounts(&self, pairs: &[Ritz]) -> Mat<f64> {
        Mat::from_fn(self.dimension(), pairs.len(), |row, column| pairs[column].amounts[row])
    }
}

/// Removes from some vectors their parts along orthonormal ones. All have the length `len`.
pub(super) fn remove_span(vectors: &mut [f64], orthonormal: &[f64], len: usize) {
    let orthonormal = view(orthonormal, len);
    let amounts = product(orthonormal.transpose(), view(vectors, len));
    matmul(view_mut(vectors, len), Accum::Add, orthonormal, amounts, -1.0, Par::Seq);
}
