//! The plane waves of equations whose coefficients are frozen.

use faer::linalg::solvers::Solve;
use faer::{Mat, c64};
use seamline_geometry::Point;

use crate::TRUSTED;
use crate::dense::largest;
use crate::misfits::{Misfits, space_order};

/// A wave that decays by less than this across the domain is not told from one that does not decay.
const LEAST_DECAY: f64 = 1e-3;

/// Equations with frozen coefficients, for fields of these scales.
pub(super) struct Frozen<'a> {
    pub(super) equations: &'a Misfits,
    /// The slope of each term.
    pub(super) slopes: &'a [f64],
    pub(super) scales: &'a [f64],
    pub(super) dimension: usize,
}

/// One term, for fields that vary in one direction.
struct Along {
    equation: usize,
    field: usize,
    coefficient: f64,
    space_order: usize,
    time_order: usize,
}

impl Frozen<'_> {
    /// The largest real part of the `λ` for which `exp(λ t + i k x)` solves the equations, or zero.
    /// `x` is the distance in a direction.
    pub(super) fn rate(&self, direction: Point, wavenumber: f64) -> f64 {
        let polynomial = self.symbol(direction, wavenumber);
        let order = polynomial.len() - 1;
        // Rates are found in units of the typical one, which keeps the matrices balanced.
        let unit = (polynomial[0].norm_max() / polynomial[order].norm_max()).powf(1.0 / order as f64);
        if order == 0 || !unit.is_normal() {
            return 0.0;
        }
        // Rounding gives a neutral wave a tiny real part.
        let growing = roots(&polynomial, unit).filter(|rate| rate.re > 1e-6 * rate.norm().max(1e-3));
        unit * largest(growing.map(|rate| rate.re))
    }

    /// How many conditions a wall with this outward normal needs, in a domain of some length and over some duration.
    ///
    /// It needs one for each `κ` with which `exp(λ t + κ x)` solves the equations and decays away from it, where `λ` is
    /// faster than any growth (Kreiss, 1970). A wave that stays within a hundredth of the domain is not counted.
    pub(super) fn entering(&self, normal: Point, length: f64, duration: f64) -> usize {
        let most = 1.0 / TRUSTED;
        let wavenumbers = std::iter::successors(Some(1.0), |k| Some(2.5 * k)).take_while(|&k| k <= most);
        let growth = largest(wavenumbers.chain([0.0]).map(|k| self.rate(normal, k / length)));
        let rate = 1.0 / duration + 2.0 * growth;
        let fields = self.scales.len();
        let order = self.terms_along(normal).map(|term| term.space_order).max().unwrap_or(0);
        let mut polynomial = vec![Mat::<f64>::zeros(fields, fields); order + 1];
        for Along { equation, field, coefficient, space_order, time_order } in self.terms_along(normal) {
            polynomial[space_order][(equation, field)] +=
                coefficient * rate.powi(time_order as i32) / length.powi(space_order as i32);
        }
        divide_rows(&mut polynomial, |sizes| largest(sizes.iter().copied()));
        roots(&polynomial, 1.0).filter(|root| root.re > LEAST_DECAY && root.norm() < most).count()
    }

    fn terms_along(&self, direction: Point) -> impl Iterator<Item = Along> {
        self.equations.terms.iter().zip(self.slopes).map(move |(term, slope)| {
            let partial = term.input.partial;
            let cosines: f64 = (0..self.dimension).map(|axis| direction[axis].powi(partial.0[axis].into())).product();
            Along {
                equation: term.misfit,
                field: term.input.index,
                coefficient: slope * cosines * self.scales[term.input.index],
                space_order: space_order(partial, self.dimension),
                time_order: partial.0[self.dimension].into(),
            }
        })
    }

    /// The matrix of each power of `λ`. A complex entry `a + i b` is the block `[[a, -b], [b, a]]`.
    fn symbol(&self, direction: Point, wavenumber: f64) -> Vec<Mat<f64>> {
        let fields = self.scales.len();
        let order = self.equations.list.iter().map(|equation| equation.time_order).max().unwrap_or(0);
        let mut polynomial = vec![Mat::<f64>::zeros(2 * fields, 2 * fields); order + 1];
        for term in self.terms_along(direction) {
            let size = term.coefficient * wavenumber.powi(term.space_order as i32);
            let [real, imaginary] = [[size, 0.0], [0.0, size], [-size, 0.0], [0.0, -size]][term.space_order % 4];
            let matrix = &mut polynomial[term.time_order];
            let [row, column] = [2 * term.equation, 2 * term.field];
            matrix[(row, column)] += real;
            matrix[(row + 1, column + 1)] += real;
            matrix[(row, column + 1)] -= imaginary;
            matrix[(row + 1, column)] += imaginary;
        }
        // Each equation is scaled by its terms with the most derivatives in time.
        divide_rows(&mut polynomial, |sizes| sizes.iter().copied().rfind(|&size| size > 0.0).unwrap_or(0.0));
        polynomial
    }
}

/// Divides each row of a polynomial by a size, which is chosen from the row's largest entry in each power.
fn divide_rows(polynomial: &mut [Mat<f64>], choose: impl Fn(&[f64]) -> f64) {
    for row in 0..polynomial[0].nrows() {
        let size = choose(&Vec::from_iter(polynomial.iter().map(|matrix| matrix.row(row).norm_max())));
        for matrix in polynomial.iter_mut().filter(|_| size > 0.0) {
            matrix.row_mut(row).iter_mut().for_each(|entry| *entry /= size);
        }
    }
}

/// The finite values at which a polynomial of matrices is singular, as multiples of a unit.
fn roots(polynomial: &[Mat<f64>], unit: f64) -> impl Iterator<Item = c64> {
    // The companion pencil (A, B), as the matrix (A - s B)^-1 B. Its eigenvalues are 1 / (root - s).
    const SHIFT: f64 = 1.37;
    let size = polynomial[0].nrows();
    let order = polynomial.len() - 1;
    let mut eigenvalues = Vec::new();
    if order > 0 {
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
        if inverted.is_all_finite() {
            eigenvalues = inverted.eigenvalues().unwrap_or_default();
        }
    }
    // Equations that lack the highest power give infinite roots.
    eigenvalues.into_iter().filter(|value| value.norm() > 1e-4).map(|value| value.inv() + SHIFT)
}
