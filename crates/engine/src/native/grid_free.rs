//! A linear residual of separable networks, without its grid.
//!
//! The residual is a sum of tensor products, so its sum of squares is the sum of the entries of an elementwise product
//! of small Gram matrices, one an axis. That costs `O(d N R^2)` where the grid costs `O(N^d R)`. All is in `f64`.

use faer::Mat;
use fearless_simd::prelude::*;
use seamline_expr::MAX_AXES;
use seamline_sampling::Grid;

use super::expansion::{Expansion, Factor};
use super::kernels::{self, Start, Strided, Vector, load, padded, splat, store, vectorised};
use super::scratch::{Aligned, Scratch, zeros};
use super::table::{Requests, Table, Tap};
use crate::plan::intern;
use crate::{Patch, Real};

/// Where a factor lies among the matrices, as `[point][padded rank]`.
#[derive(Clone, Copy, Default)]
struct Matrix {
    at: usize,
    points: usize,
    rank: usize,
}

impl Matrix {
    fn width(self) -> usize {
        padded::<f64>(self.rank)
    }

    fn len(self) -> usize {
        self.points * self.width()
    }

    fn view(self, matrices: &[f64]) -> Strided<'_, f64> {
        Strided::new(&matrices[self.at..], self.points, self.rank, self.width())
    }
}

/// `left' right`, at `at` among the Gram matrices.
struct Gram {
    left: Matrix,
    right: Matrix,
    at: usize,
    /// Whether `right` comes from a network, and so needs an adjoint.
    trains: bool,
}

/// One term of the square: `weight` times the sum of the elementwise product of a Gram matrix from each axis.
struct Couple {
    weight: f64,
    len: usize,
    grams: Vec<usize>,
}

pub(super) struct GridFree<T> {
    expansion: Expansion,
    weight: f64,
    /// The place of each of the expansion's factors.
    places: Vec<Vec<Matrix>>,
    /// The factors' values. Those of the data never change.
    matrices: Aligned<f64>,
    grams: Vec<Gram>,
    grams_len: usize,
    couples: Vec<Couple>,
    pub(super) taps: Vec<Tap<T>>,
    /// The axis and the factor that each tap feeds.
    fed: Vec<(usize, usize)>,
}

impl<T: Real> GridFree<T> {
    /// It reads nothing from the networks until it is [connected](Self::connect).
    pub(super) fn new(expansion: Expansion, patch: &Patch, grid: &Grid) -> Self {
        let weight = patch.weight / grid.axes.iter().map(|axis| axis.len() as f64).product::<f64>();
        let mut places: Vec<_> =
            expansion.factors.iter().map(|factors| vec![Matrix::default(); factors.len()]).collect();
        let mut matrices_len = 0;
        for summand in expansion.residuals.iter().flatten() {
            for (axis, &factor) in summand.factors.iter().enumerate() {
                if places[axis][factor].rank == 0 {
                    places[axis][factor] =
                        Matrix { at: matrices_len, points: grid.axes[axis].len(), rank: summand.rank };
                    matrices_len += places[axis][factor].len();
                }
            }
        }
        let (mut keys, mut grams, mut grams_len, mut couples) = (Vec::new(), Vec::<Gram>::new(), 0, Vec::new());
        for (a, b) in expansion.pairs() {
            let len = a.rank * padded::<f64>(b.rank);
            let gram_along = |axis: usize| {
                let (left, right) = (a.factors[axis], b.factors[axis]);
                let index = intern(&mut keys, (axis, left, right));
                if index == grams.len() {
                    let trains = matches!(expansion.factors[axis][right], Factor::Network { .. });
                    grams.push(Gram { left: places[axis][left], right: places[axis][right], at: grams_len, trains });
                    grams_len += len;
                }
                grams[index].at
            };
            let grams = (0..grid.axes.len()).map(gram_along).collect();
            couples.push(Couple { weight: weight * a.coefficient * b.coefficient, len, grams });
        }
        let matrices = zeros(matrices_len);
        Self { expansion, weight, places, matrices, grams, grams_len, couples, taps: Vec::new(), fed: Vec::new() }
    }

    pub(super) fn connect(&mut self, patch: &Patch, grid: &Grid, requests: &mut Requests) {
        for (axis, factors) in self.expansion.factors.iter().enumerate() {
            for (index, (factor, place)) in factors.iter().zip(&self.places[axis]).enumerate() {
                match factor {
                    &Factor::Network { side, field, order, .. } => {
                        self.taps.push(requests.tap(patch.networks[side], axis, field, order, &grid.axes[axis]));
                        self.fed.push((axis, index));
                    }
                    Factor::Data(columns) => {
                        let rows = self.matrices[place.at..][..place.len()].chunks_exact_mut(place.width());
                        for (point, row) in rows.enumerate() {
                            row.iter_mut().zip(columns).for_each(|(value, column)| *value = column[point]);
                        }
                    }
                }
            }
        }
    }

    /// The multiply-adds in its matrix products.
    pub(super) fn cost(&self) -> usize {
        self.grams.iter().map(|gram| (1 + usize::from(gram.trains)) * gram.left.rank * gram.right.len()).sum()
    }

    /// About how many multiply-adds in `T` would take as long as a run.
    pub(super) fn effort(&self) -> usize {
        let elementwise: usize = self.couples.iter().map(|couple| 8 * couple.len * couple.grams.len()).sum();
        (self.cost() + elementwise) * size_of::<f64>() / size_of::<T>()
    }

    /// Gives the loss, and leaves the taps' adjoints.
    pub(super) fn run(&mut self, tables: &[Table<T>], scratch: &mut Scratch<T>) -> f64 {
        let [grams, gram_adjoints, adjoints] =
            scratch.wide.split([self.grams_len, self.grams_len, self.matrices.len()]);
        vectorised!(_simd => self.read(tables));
        for gram in &self.grams {
            let (left, right) = (gram.left.view(&self.matrices).transposed(), &self.matrices[gram.right.at..]);
            kernels::product(left, right, gram.right.width(), Start::Zero, &mut grams[gram.at..]);
        }
        gram_adjoints.fill(0.0);
        let (mut loss, mut magnitude) = (0.0, 0.0);
        for couple in &self.couples {
            let (sum, size) = vectorised!(simd => match couple.grams.len() {
                2 => couple.run::<_, 2>(simd, grams, gram_adjoints),
                3 => couple.run::<_, 3>(simd, grams, gram_adjoints),
                _ => couple.run::<_, MAX_AXES>(simd, grams, gram_adjoints),
            });
            (loss, magnitude) = (loss + sum, magnitude + size);
        }
        // Each pair occurs in both orders, so the right factors' adjoints are half of the whole.
        adjoints.fill(0.0);
        for gram in self.grams.iter().filter(|gram| gram.trains) {
            let (left, out) = (gram.left.view(&self.matrices), &mut adjoints[gram.right.at..]);
            kernels::product(left, &gram_adjoints[gram.at..], gram.right.width(), Start::Output, out);
        }
        vectorised!(_simd => self.write(adjoints));
        // The gradient loses no more to cancellation than the grid's does, but the loss loses twice the digits.
        let trusted_fraction = if size_of::<T>() == 4 { 1e-11 } else { 1e-7 };
        if loss < trusted_fraction * magnitude { self.loss_without_squaring() } else { loss }
    }

    #[inline(always)]
    fn read(&mut self, tables: &[Table<T>]) {
        for (tap, &(axis, factor)) in self.taps.iter().zip(&self.fed) {
            let (place, scales) = (self.places[axis][factor], self.expansion.factors[axis][factor].scales());
            let rows = self.matrices[place.at..].chunks_exact_mut(place.width());
            for (point, (row, scale)) in rows.zip(scales).enumerate() {
                convert(tables[tap.table].row(tap, point), *scale, row);
            }
        }
    }

    #[inline(always)]
    fn write(&mut self, adjoints: &[f64]) {
        for (tap, &(axis, factor)) in self.taps.iter_mut().zip(&self.fed) {
            let (place, scales) = (self.places[axis][factor], self.expansion.factors[axis][factor].scales());
            let rows = tap.adjoint.chunks_exact_mut(padded::<T>(place.rank));
            for ((out, row), scale) in rows.zip(adjoints[place.at..].chunks_exact(place.width())).zip(scales) {
                convert(row, 2.0 * scale, out);
            }
        }
    }

    /// The loss as accurate as the grid's. Replacing an axis's factors by the triangle of their QR factorisation
    /// rotates the residual without changing its norm, and leaves a grid whose size does not depend on the points.
    fn loss_without_squaring(&self) -> f64 {
        let compress = |m: Mat<f64>| if m.nrows() > m.ncols() { m.qr().thin_R().to_owned() } else { m };
        let mut loss = 0.0;
        for summands in &self.expansion.residuals {
            let columns: Vec<_> = summands.iter().flat_map(|s| (0..s.rank).map(move |column| (s, column))).collect();
            let factors = |axis: usize| {
                let entry = |point: usize, column: usize| {
                    let place = self.places[axis][columns[column].0.factors[axis]];
                    self.matrices[place.at + point * place.width() + columns[column].1]
                };
                compress(Mat::from_fn(self.places[axis][0].points, columns.len(), entry))
            };
            let mut so_far = Mat::from_fn(1, columns.len(), |_, column| columns[column].0.coefficient);
            for axis in 1..self.places.len() {
                let (a, b) = (compress(so_far), factors(axis));
                so_far = Mat::from_fn(a.nrows() * b.nrows(), a.ncols(), |i, j| {
                    a[(i / b.nrows(), j)] * b[(i % b.nrows(), j)]
                });
            }
            loss += (so_far * factors(0).transpose()).squared_norm_l2();
        }
        self.weight * loss
    }
}

impl Couple {
    /// Gives its value and the sum of its entries' sizes, and adds to the adjoints of its `AXES` Gram matrices.
    #[inline(always)]
    fn run<S: Simd, const AXES: usize>(&self, simd: S, grams: &[f64], adjoints: &mut [f64]) -> (f64, f64) {
        let starts: [usize; AXES] = std::array::from_fn(|axis| self.grams[axis]);
        let (mut sum, mut size) = (splat::<f64, S>(simd, 0.0), splat::<f64, S>(simd, 0.0));
        for at in (0..self.len).step_by(Vector::<f64, S>::LEN) {
            let mut entries = [sum; AXES];
            for (entry, start) in entries.iter_mut().zip(starts) {
                *entry = load(simd, grams, start + at);
            }
            for (axis, start) in starts.into_iter().enumerate() {
                let mut others = splat::<f64, S>(simd, self.weight);
                for other in (0..AXES).filter(|&other| other != axis) {
                    others *= entries[other];
                }
                store::<f64, S>(load(simd, adjoints, start + at) + others, adjoints, start + at);
                if axis == 0 {
                    sum += others * entries[0];
                    size += (others * entries[0]).abs();
                }
            }
        }
        (sum.reduce_sum(), size.reduce_sum())
    }
}

/// `to = scale * from`, as far as both reach, which is a multiple of eight.
#[inline(always)]
fn convert<A: Real, B: Real>(from: &[A], scale: f64, to: &mut [B]) {
    for (to, from) in to.as_chunks_mut::<8>().0.iter_mut().zip(from.as_chunks::<8>().0) {
        *to = from.map(|value| B::of(value.wide() * scale));
    }
}
