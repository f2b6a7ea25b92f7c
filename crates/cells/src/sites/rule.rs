//! Quadrature in space, and the polynomials against which a misfit's moments are taken.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use faer::Mat;
use seamline_expr::Partial;
use seamline_geometry::{Point, Quadrature, gauss_legendre};
use seamline_nets::Cell;
use seamline_nets::cells::{Mode, Products, modes, total_degree};
use seamline_sampling::Cloud;

use crate::dense::{add_scaled, dot, flat_product, norm, view};

/// On a cut cell, a polynomial that is this much smaller than on the whole box is held back, since rounding swamps it.
const SMALLEST_SINGULAR_VALUE: f64 = 1e-10;

/// On a surface, a polynomial with less than this outside the span of the others adds no moment.
const SMALLEST_NEW_PART: f64 = 1e-6;

/// Points in space, with the moments that are taken over them.
#[derive(Clone)]
pub(crate) struct Rule {
    pub(crate) len: usize,
    /// Its coordinates of space, and normals on a surface.
    pub(crate) points: Cloud,
    /// The length, area or volume that the points stand for.
    pub(crate) measure: f64,
    pub(crate) moments: Arc<Moments>,
    /// The box, flat along the axis of a face, if the points are its Gauss grid.
    pub(crate) grid: Option<Grid>,
}

/// A tensor grid of Gauss points.
#[derive(Clone)]
pub(crate) struct Grid {
    pub(crate) bounds: Vec<[f64; 2]>,
    /// The points along each axis that is not flat.
    pub(crate) count: usize,
}

/// Polynomials that are orthonormal in the mean over some points, by rising degree.
pub(crate) struct Moments {
    /// Takes values at the points to their moments: a row for each polynomial.
    pub(crate) matrix: Mat<f64>,
    /// The weights of the points. They sum to one.
    pub(crate) weights: Vec<f64>,
    /// The leading product of each polynomial.
    pub(crate) modes: Vec<Mode>,
    /// How much of each polynomial is new on this surface, from 0 to 1. Across a nearly flat one, next to nothing is.
    pub(crate) strengths: Vec<f64>,
}

impl Rule {
    /// The Gauss grid of a box, which may be flat, with moments up to `degree`.
    pub(crate) fn on_box(bounds: Vec<[f64; 2]>, normal: Option<Point>, degree: usize, count: usize) -> Self {
        let is_open = Vec::from_iter(bounds.iter().map(|[lower, upper]| lower < upper));
        let moments = grid_moments(is_open, degree, count);
        let len = moments.weights.len();
        let coordinates = grid_points(&bounds, count);
        let normals = normal.iter().flat_map(|normal| (0..bounds.len()).map(|axis| vec![normal[axis]; len])).collect();
        let measure = bounds.iter().map(|[lower, upper]| upper - lower).filter(|&width| width > 0.0).product();
        Self { len, points: Cloud { coordinates, normals }, measure, moments, grid: Some(Grid { bounds, count }) }
    }

    /// Points in the part of a cell's box that lies in its subdomain.
    ///
    /// Also gives the upper triangle that takes the cell's coefficients to those of orthonormal polynomials there.
    pub(crate) fn on_cut_cell(cell: &Cell, quadrature: &Quadrature) -> (Self, Mat<f64>) {
        let (points, weights) = unpack(quadrature, cell.space.len());
        let len = weights.len();
        let size = cell.modes().len();
        let values = Products::new(&cell.space, cell.degree, 0, len, &points.coordinates).columns(Partial::VALUE);
        let values = view(&values, len);
        let roots = Vec::from_iter(weights.iter().map(|weight| weight.sqrt()));
        let stacked = Mat::from_fn(len + size, size, |row, column| match roots.get(row) {
            Some(root) => root * values[(row, column)],
            None => SMALLEST_SINGULAR_VALUE * f64::from(row - len == column),
        });
        let factors = stacked.qr();
        let (orthonormal, triangle) = (factors.compute_thin_Q(), factors.thin_R());
        let sign = |mode: usize| triangle[(mode, mode)].signum();
        let matrix = Mat::from_fn(size, len, |mode, point| sign(mode) * orthonormal[(point, mode)] * roots[point]);
        let moments = Moments { matrix, weights, modes: cell.modes().to_vec(), strengths: vec![1.0; size] };
        let rule = Self { len, points, measure: quadrature.weights.iter().sum(), moments: moments.into(), grid: None };
        (rule, Mat::from_fn(size, size, |row, column| sign(row) * triangle[(row, column)]))
    }

    /// Points on any surface, with moments up to `degree`.
    pub(crate) fn on_surface(quadrature: &Quadrature, dimension: usize, degree: usize) -> Self {
        let (points, weights) = unpack(quadrature, dimension);
        let moments = scattered_moments(&points, weights, degree).into();
        Self { len: quadrature.points.len(), points, measure: quadrature.weights.iter().sum(), moments, grid: None }
    }

    /// The moments of some columns of values at the points, with a row for each of those columns.
    pub(crate) fn moments_by_rows(&self, columns: &[f64]) -> Vec<f64> {
        flat_product(view(columns, self.len).transpose(), self.moments.matrix.transpose())
    }

    /// One point.
    pub(crate) fn at_point(position: &[f64]) -> Self {
        Self::on_box(position.iter().map(|&x| [x; 2]).collect(), None, 0, 1)
    }
}

/// The Gauss points of an interval, or its one point if it is flat.
pub(crate) fn gauss_points([lower, upper]: [f64; 2], count: usize) -> Vec<f64> {
    let nodes = gauss_legendre(if lower < upper { count } else { 1 }).0;
    nodes.iter().map(|node| lower + (upper - lower) * (1.0 + node) / 2.0).collect()
}

/// A column for each axis. The first axis varies fastest.
fn grid_points(bounds: &[[f64; 2]], count: usize) -> Vec<Vec<f64>> {
    tensor(&Vec::from_iter(bounds.iter().map(|&interval| gauss_points(interval, count))))
}

fn tensor(axes: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let len: usize = axes.iter().map(Vec::len).product();
    let mut stride = 1;
    let column = |values: &Vec<f64>| {
        let repeated = values.iter().flat_map(|&value| std::iter::repeat_n(value, stride));
        let column = repeated.cycle().take(len).collect();
        stride *= values.len();
        column
    };
    axes.iter().map(column).collect()
}

/// The moments on a Gauss grid. They do not depend on the size of the box, so each kind is made once.
fn grid_moments(is_open: Vec<bool>, degree: usize, count: usize) -> Arc<Moments> {
    type Kind = (Vec<bool>, usize, usize);
    static MADE: Mutex<BTreeMap<Kind, Arc<Moments>>> = Mutex::new(BTreeMap::new());
    let mut made = MADE.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    let moments = made.entry((is_open, degree, count)).or_insert_with_key(|(is_open, ..)| {
        let open = Vec::from_iter((0..is_open.len()).filter(|&axis| is_open[axis]));
        let unit = vec![[-1.0, 1.0]; open.len()];
        let factors = tensor(&vec![gauss_legendre(count).1.to_vec(); open.len()]);
        let len = count.pow(open.len() as u32);
        let weights = Vec::from_iter((0..len).map(|point| factors.iter().map(|axis| axis[point] / 2.0).product()));
        let values = Products::new(&unit, degree, 0, len, &grid_points(&unit, count)).columns(Partial::VALUE);
        let spread = |own: &Mode| {
            let mut mode = [0; 3];
            open.iter().zip(own).for_each(|(&axis, &degree)| mode[axis] = degree);
            mode
        };
        let modes = Vec::from_iter(modes(open.len(), degree).iter().map(spread));
        let matrix = Mat::from_fn(modes.len(), len, |mode, point| values[mode * len + point] * weights[point]);
        Arc::new(Moments { matrix, weights, strengths: vec![1.0; modes.len()], modes })
    });
    Arc::clone(moments)
}

/// The points as columns, and their weights as shares of the whole.
fn unpack(quadrature: &Quadrature, dimension: usize) -> (Cloud, Vec<f64>) {
    let mut points = Cloud::from_points(dimension, quadrature.points.iter().copied());
    if !quadrature.normals.is_empty() {
        points.normals = Cloud::from_points(dimension, quadrature.normals.iter().copied()).coordinates;
    }
    let measure: f64 = quadrature.weights.iter().sum();
    (points, quadrature.weights.iter().map(|weight| weight / measure).collect())
}

/// Gram-Schmidt on the polynomials of a cube around the points. Within a degree, the one with most that is new goes first.
fn scattered_moments(points: &Cloud, weights: Vec<f64>, degree: usize) -> Moments {
    let len = weights.len();
    let range = |column: &Vec<f64>| column.iter().fold([f64::MAX, f64::MIN], |[a, b], &x| [a.min(x), b.max(x)]);
    let ranges = Vec::from_iter(points.coordinates.iter().map(range));
    let width = ranges.iter().map(|[lower, upper]| upper - lower).fold(0.0, f64::max);
    let half = if width > 0.0 { width / 2.0 } else { 1.0 };
    let cube = Vec::from_iter(ranges.iter().map(|[a, b]| [(a + b) / 2.0 - half, (a + b) / 2.0 + half]));
    let roots = Vec::from_iter(weights.iter().map(|weight| weight.sqrt()));
    let values = Products::new(&cube, degree, 0, len, &points.coordinates).columns(Partial::VALUE);
    let weighted = |column: &[f64]| Vec::from_iter(column.iter().zip(&roots).map(|(value, root)| value * root));
    let mut candidates =
        Vec::from_iter(modes(cube.len(), degree).iter().copied().zip(values.chunks(len).map(weighted)));
    let mut kept: Vec<(Mode, f64, Vec<f64>)> = Vec::new();
    while let Some((first, _)) = candidates.first().filter(|_| kept.len() < len) {
        let peers = candidates.iter().take_while(|(mode, _)| total_degree(mode) == total_degree(first));
        let sizes = peers.map(|(_, column)| norm(column)).enumerate();
        let (best, size) = sizes.max_by(|a, b| a.1.total_cmp(&b.1)).expect("a degree has a polynomial");
        let (mode, mut column) = candidates.remove(best);
        if size > SMALLEST_NEW_PART {
            column.iter_mut().for_each(|value| *value /= size);
            for (_, other) in &mut candidates {
                let shared = dot(other, &column);
                add_scaled(other, -shared, &column);
            }
            kept.push((mode, size.min(1.0), column));
        }
    }
    Moments {
        matrix: Mat::from_fn(kept.len(), len, |mode, point| kept[mode].2[point] * roots[point]),
        weights,
        modes: kept.iter().map(|(mode, ..)| *mode).collect(),
        strengths: kept.iter().map(|(_, size, _)| size * size).collect(),
    }
}
