//! How fast small disturbances grow, from the equations with their coefficients frozen (von Neumann's analysis).
//!
//! A long implicit step damps every fast mode, even one that should grow. Two such steps of different degree would agree,
//! and both be wrong. So no slab may be much longer than the fastest growth takes.

use faer::Mat;
use faer::linalg::solvers::Solve;

use crate::TRUSTED;
use crate::dense::{dot, largest};
use crate::misfits::{Misfits, space_order};
use crate::space::Space;

/// Equations with frozen coefficients, for fields of these scales.
struct Frozen<'a> {
    equations: &'a Misfits,
    /// The slope of each term.
    slopes: Vec<f64>,
    scales: &'a [f64],
    dimension: usize,
}

/// What the frozen equations say of a slab.
pub(crate) struct Growth {
    /// The largest rate at which a disturbance that the cells resolve grows.
    pub(crate) rate: f64,
    /// Whether the rate rises without bound as disturbances get shorter.
    pub(crate) is_unbounded: bool,
}

impl Growth {
    /// That about a function. Coefficients are averaged over each subdomain, at each of the slab's times.
    pub(crate) fn new(space: &Space, function: &[f64], scales: &[f64]) -> Self {
        let formulation = space.formulation;
        let dimension = formulation.dimension;
        let mut growth = Self { rate: 0.0, is_unbounded: false };
        let totals = space.totals(function, &[]);
        let mut known: Vec<Vec<f64>> = Vec::new();
        for sites in space.sites[..space.mesh.len()].chunk_by(|a, b| std::ptr::eq(a.misfits, b.misfits)) {
            let equations = sites[0].misfits;
            let volume: f64 = sites.iter().map(|site| site.rule.measure).sum();
            let mut means = vec![vec![0.0; equations.terms.len()]; sites[0].times.len()];
            let mut in_cells = Vec::new();
            for site in sites {
                let slopes = equations.slopes(&totals.given_to(site, space.values_at(site, function, &[])));
                for (term, slopes) in slopes.iter().enumerate() {
                    for (means, now) in means.iter_mut().zip(slopes.chunks(site.rule.len)) {
                        means[term] += site.rule.measure / volume * dot(now, &site.rule.moments.weights);
                    }
                }
                in_cells.push(Vec::from_iter(slopes.iter().map(|slopes| slopes[slopes.len() / 2])));
            }
            let frozen = |slopes: Vec<f64>| Frozen { equations, slopes, scales, dimension };
            for slopes in means {
                if !known.contains(&slopes) {
                    known.push(slopes.clone());
                    growth.rate = growth.rate.max(frozen(slopes).fastest(space));
                }
            }
            growth.is_unbounded |=
                extremes(equations, in_cells, dimension).into_iter().any(|slopes| frozen(slopes).is_unbounded(space));
        }
        growth.rate += space.growth_through_integrals(function);
        growth
    }
}

/// Of the slopes at one point in each cell, those at which a term of its equation's highest order is least or greatest.
///
/// A slope that depends on the fields is known no better than they are. Where it is too small for its sign to be sure,
/// as a diffusivity `u` is ahead of a front, it is taken for zero.
fn extremes(equations: &Misfits, mut points: Vec<Vec<f64>>, dimension: usize) -> Vec<Vec<f64>> {
    for term in (0..equations.terms.len()).filter(|_| !equations.is_linear) {
        let unsure = TRUSTED * largest(points.iter().map(|slopes| slopes[term].abs()));
        let is_unsure = |slopes: &&mut Vec<f64>| slopes[term].abs() < unsure;
        points.iter_mut().filter(is_unsure).for_each(|slopes| slopes[term] = 0.0);
    }
    let mut extremes = Vec::new();
    for (index, term) in equations.terms.iter().enumerate() {
        let by_slope = |a: &&Vec<f64>, b: &&Vec<f64>| a[index].total_cmp(&b[index]);
        if space_order(term.input.partial, dimension) == equations.list[term.misfit].space_order {
            for slopes in [points.iter().min_by(by_slope), points.iter().max_by(by_slope)].into_iter().flatten() {
                if !extremes.contains(slopes) {
                    extremes.push(slopes.clone());
                }
            }
        }
    }
    extremes
}

impl Frozen<'_> {
    /// The largest rate of uniform disturbances, and of waves along each axis from the longest to the shortest resolved.
    fn fastest(&self, space: &Space) -> f64 {
        let whole = space.formulation.geometry.bounds();
        let along = |axis: usize| {
            let finest = largest(space.mesh.iter().map(|element| element.cell.degree as f64 / element.width(axis)));
            let wavenumbers = std::iter::successors(Some(std::f64::consts::PI / whole.extent(axis)), |k| Some(2.5 * k));
            wavenumbers.take_while(move |&k| k <= finest).map(move |k| self.rate(axis, k))
        };
        largest((0..self.dimension).flat_map(along).chain([self.rate(0, 0.0)]))
    }

    /// Whether waves a million times shorter than the domain grow, and the shorter the faster.
    fn is_unbounded(&self, space: &Space) -> bool {
        (0..self.dimension).any(|axis| {
            let short = 1e6 / space.formulation.geometry.bounds().extent(axis);
            let rate = self.rate(axis, short);
            rate > 0.0 && self.rate(axis, 4.0 * short) > 3.0 * rate
        })
    }

    /// The largest real part of the `λ` for which `exp(λ t + i k x)` solves the equations, or zero.
    fn rate(&self, axis: usize, wavenumber: f64) -> f64 {
        let polynomial = self.symbol(axis, wavenumber);
        let size = polynomial[0].nrows();
        let order = polynomial.len() - 1;
        // Rates are found in units of the typical one, which keeps the matrices balanced.
        let unit = (polynomial[0].norm_max() / polynomial[order].norm_max()).powf(1.0 / order as f64);
        if order == 0 || !unit.is_normal() {
            return 0.0;
        }
        // The companion pencil (A, B), as the matrix (A - s B)^-1 B. Its eigenvalues are 1 / (λ - s).
        const SHIFT: f64 = 1.37;
        let mut mass = Mat::<f64>::identity(order * size, order * size);
        let mut stiffness = Mat::from_fn(order * size, order * size, |row, column| f64::from(column == row + size));
        let last = (order - 1) * size;
        for (power, matrix) in polynomial.iter().enumerate() {
            let scaled = matrix * unit.powi(power as i32) / polynomial[0].norm_max();
            match power == order {
                true => mass.submatrix_mut(last, last, size, size).copy_from(scaled),
                false => stiffness.submatrix_mut(last, power * size, size, size).copy_from(-scaled),
            }
        }
        let inverted = (stiffness - &mass * SHIFT).partial_piv_lu().solve(&mass);
        let eigenvalues =
            if inverted.is_all_finite() { inverted.eigenvalues().unwrap_or_default() } else { Vec::new() };
        // Equations without a derivative in time give infinite λ, and rounding gives a neutral wave a tiny real part.
        let rates = eigenvalues.into_iter().filter(|value| value.norm() > 1e-4).map(|value| value.inv() + SHIFT);
        unit * largest(rates.filter(|rate| rate.re > 1e-6 * rate.norm().max(1e-3)).map(|rate| rate.re))
    }

    /// The matrix of each power of `λ`. A complex entry `a + i b` is the block `[[a, -b], [b, a]]`.
    fn symbol(&self, axis: usize, wavenumber: f64) -> Vec<Mat<f64>> {
        let fields = self.scales.len();
        let order = self.equations.list.iter().map(|equation| equation.time_order).max().unwrap_or(0);
        let mut polynomial = vec![Mat::<f64>::zeros(2 * fields, 2 * fields); order + 1];
        for (term, slope) in self.equations.terms.iter().zip(&self.slopes) {
            let partial = term.input.partial;
            let power = space_order(partial, self.dimension);
            if power == 0 || power == usize::from(partial.0[axis]) {
                let size = slope * self.scales[term.input.index] * wavenumber.powi(power as i32);
                let [real, imaginary] = [[size, 0.0], [0.0, size], [-size, 0.0], [0.0, -size]][power % 4];
                let matrix = &mut polynomial[usize::from(partial.0[self.dimension])];
                let [row, column] = [2 * term.misfit, 2 * term.input.index];
                matrix[(row, column)] += real;
                matrix[(row + 1, column + 1)] += real;
                matrix[(row, column + 1)] -= imaginary;
                matrix[(row + 1, column)] += imaginary;
            }
        }
        // Each equation is scaled by its terms with the most derivatives in time.
        for row in 0..2 * fields {
            let leading = polynomial.iter().rev().map(|matrix| matrix.row(row).norm_max()).find(|&size| size > 0.0);
            polynomial
                .iter_mut()
                .for_each(|matrix| matrix.row_mut(row).iter_mut().for_each(|x| *x /= leading.unwrap_or(1.0)));
        }
        polynomial
    }
}
