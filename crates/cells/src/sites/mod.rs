//! Sites: the places where misfits should vanish, each with its quadrature.
//!
//! A site's points are the product of a rule in space and some times. Values are laid out by time and then by point in
//! space, and moments likewise by their degree in time and then in space.

mod amendment;
mod faces;
mod inside;
mod integrands;
mod jacobian;
mod rule;
mod tables;
mod times;
mod walls;

use std::sync::Arc;

pub(crate) use amendment::{Amendment, Tangent};
pub(crate) use faces::faces;
pub(crate) use inside::{cut_cell_quadrature, interior, others_inside};
pub(crate) use integrands::{Integrand, integrands};
pub(crate) use rule::{Rule, gauss_points};
use seamline_expr::Partial;
use seamline_geometry::{Bounds, gauss_legendre};
use seamline_nets::Cell;
use seamline_sampling::Cloud;
use tables::Evaluator;
pub(crate) use times::TimeMoments;
pub(crate) use walls::walls;

use crate::dense::{add_scaled, flat_product, view};
use crate::misfits::{Misfits, Values};

/// What a site asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    /// The equations, inside a cell.
    Equation,
    /// The problem's initial conditions.
    Initial,
    /// The state in which the slab before ended.
    Start,
    /// Boundary conditions.
    Wall,
    /// Continuity between two cells.
    Face,
    /// Conditions at a point.
    Point,
    /// One observed value.
    Observation,
    /// The derivatives of an unknown field, which are kept small.
    Roughness,
    /// Equations between integrals. They hold at no one place, and the site's point means nothing.
    Constraint,
    /// A value of a field that is held for the sparse factorisation alone. It has no misfit.
    Pin,
}

impl Kind {
    /// Whether the exact solution leaves no misfit there.
    pub(crate) fn should_vanish(self) -> bool {
        !matches!(self, Self::Observation | Self::Roughness | Self::Pin)
    }
}

/// A cell that a site reads.
pub(crate) struct Side {
    /// Its position in the mesh.
    pub(crate) index: usize,
    /// The cell, moved by a period if the site joins the ends of a periodic axis.
    pub(crate) cell: Cell,
}

/// A place where some misfits should vanish.
pub(crate) struct Site<'f> {
    pub(crate) kind: Kind,
    pub(crate) misfits: &'f Misfits,
    /// One cell, or two on a face.
    pub(crate) sides: Vec<Side>,
    pub(crate) rule: Rule,
    /// The Gauss points of an interval, or one instant. A steady problem has one time, which nothing reads.
    pub(crate) times: Vec<f64>,
    /// For each misfit, the moments in time.
    pub(crate) time_moments: Vec<Arc<TimeMoments>>,
    /// The factor on all its rows.
    pub(crate) weight: f64,
    /// The observed value, which is subtracted from the misfit.
    pub(crate) observed: f64,
    /// By input of the misfits, what a model adds to it at the points. It is empty unless that model's error is sought.
    pub(crate) background: Vec<Vec<f64>>,
    pub(crate) amendment: Amendment,
    /// The misfits' data at the points.
    data: Vec<Vec<f64>>,
}

impl<'f> Site<'f> {
    pub(crate) fn new(kind: Kind, misfits: &'f Misfits, sides: Vec<Side>, rule: Rule, times: Vec<f64>) -> Self {
        // A misfit with no derivative in time leaves the slab's first instant to the initial conditions.
        let time_moments = misfits.list.iter().map(|misfit| TimeMoments::of(times.len(), misfit.time_order.max(1)));
        let time_moments = time_moments.collect();
        let mut site = Self {
            kind,
            misfits,
            sides,
            rule,
            times,
            time_moments,
            weight: 1.0,
            observed: 0.0,
            background: Vec::new(),
            amendment: Amendment::default(),
            data: Vec::new(),
        };
        if misfits.data_size() > 0 {
            site.data = misfits.data(&site.points());
        }
        site
    }

    /// The number of points.
    pub(crate) fn len(&self) -> usize {
        self.rule.len * self.times.len()
    }

    /// The number of moments of all its misfits.
    pub(crate) fn rows(&self) -> usize {
        self.misfits.list.len() * self.rule.moments.modes.len() * self.times.len()
    }

    /// The axis along which its normal points, if that is the same everywhere.
    pub(crate) fn normal_axis(&self) -> Option<usize> {
        self.rule.points.normals.iter().position(|column| column.iter().all(|component| component.abs() > 1.0 - 1e-12))
    }

    /// Whether its points fill a cell that the subdomain's boundary cuts.
    pub(crate) fn is_in_cut_cell(&self) -> bool {
        self.rule.grid.is_none() && self.rule.points.normals.is_empty()
    }

    /// All its points, with their times if the problem has time.
    pub(crate) fn points(&self) -> Cloud {
        at_times(&self.rule, self.sides[0].cell.time.map(|_| &self.times[..]))
    }

    /// The weighted mean of a function of the values at its points.
    pub(crate) fn mean(&self, values: &[f64], of: impl Fn(f64) -> f64) -> f64 {
        let in_space =
            |values: &[f64]| values.iter().zip(&self.rule.moments.weights).map(|(&x, w)| w * of(x)).sum::<f64>();
        let time_weights = gauss_legendre(self.times.len()).1;
        values.chunks(self.rule.len).zip(time_weights).map(|(values, weight)| in_space(values) * weight / 2.0).sum()
    }

    /// What the misfits read, given the coefficients of each cell of the mesh.
    pub(crate) fn values<'a, 'c>(
        &'a self,
        coefficients: impl Fn(usize) -> &'c [f64],
        unknowns: &'a [f64],
    ) -> Values<'a> {
        let mut inputs = Vec::with_capacity(self.misfits.inputs.len());
        for (number, side) in self.sides.iter().enumerate() {
            let mut evaluator = None;
            let size = side.cell.size();
            for input in self.misfits.inputs.iter().filter(|input| input.side == number) {
                let own = &coefficients(side.index)[input.index * size..][..size];
                inputs.push(match own.iter().all(|&coefficient| coefficient == 0.0) {
                    true => vec![0.0; self.len()],
                    false => evaluator.get_or_insert_with(|| Evaluator::new(self, side)).field(own, input.partial),
                });
            }
        }
        inputs.iter_mut().zip(&self.background).for_each(|(input, background)| add_scaled(input, 1.0, background));
        Values { points: self.len(), inputs, integrals: Vec::new(), data: &self.data, unknowns }
    }

    /// The values of a field at the points, given the coefficients of the first side's cell.
    pub(crate) fn field(&self, coefficients: &[f64], field: usize) -> Vec<f64> {
        let size = self.sides[0].cell.size();
        Evaluator::new(self, &self.sides[0]).field(&coefficients[field * size..][..size], Partial::VALUE)
    }

    /// Makes one field a constant in some values.
    pub(crate) fn hold(&self, values: &mut Values, field: usize, constant: f64) {
        let own = self.misfits.inputs.iter().zip(&mut values.inputs).filter(|(input, _)| input.index == field);
        own.for_each(|(input, column)| column.fill(if input.partial == Partial::VALUE { constant } else { 0.0 }));
    }

    /// Values for misfits whose slopes do not depend on the fields.
    pub(crate) fn values_without_fields<'a>(&'a self, unknowns: &'a [f64]) -> Values<'a> {
        Values {
            points: self.len(),
            inputs: vec![vec![0.0; self.len()]; self.misfits.inputs.len()],
            integrals: Vec::new(),
            data: &self.data,
            unknowns,
        }
    }

    /// The moments of each misfit in turn, from the values of each in turn.
    pub(crate) fn moments(&self, values: &[f64]) -> Vec<f64> {
        let matrix = self.rule.moments.matrix.as_ref();
        let in_space = flat_product(matrix, view(values, self.rule.len));
        if self.times.len() == 1 {
            return in_space.iter().map(|moment| moment * self.time_moments[0].matrix[(0, 0)]).collect();
        }
        let each = in_space.chunks(matrix.nrows() * self.times.len()).zip(&self.time_moments);
        each.flat_map(|(own, time)| flat_product(view(own, matrix.nrows()), time.matrix.transpose())).collect()
    }
}

fn without_time(mut partial: Partial, dimension: usize) -> Partial {
    partial.0[dimension] = 0;
    partial
}

/// The points of a rule at each of some times, or the points alone.
fn at_times(rule: &Rule, times: Option<&[f64]>) -> Cloud {
    let Some(times) = times else { return rule.points.clone() };
    let repeated = |columns: &[Vec<f64>]| Vec::from_iter(columns.iter().map(|column| column.repeat(times.len())));
    let mut coordinates = repeated(&rule.points.coordinates);
    coordinates.push(times.iter().flat_map(|&time| std::iter::repeat_n(time, rule.len)).collect());
    Cloud { coordinates, normals: repeated(&rule.points.normals) }
}

/// The Gauss points along each axis for polynomials of a degree. One more than the degree is exact for their products.
/// Where points are cheap there is another, which lessens the aliasing of nonlinear terms and of data.
pub(crate) fn points_for(degree: usize, dimension: usize) -> usize {
    degree + 1 + usize::from(dimension < 3)
}

/// The times at which a misfit is taken over an interval.
fn times_for(interval: Option<[f64; 2]>, time_degree: usize) -> Vec<f64> {
    interval.map_or_else(|| vec![0.0], |interval| gauss_points(interval, time_degree + 1))
}

pub(crate) fn to_bounds(intervals: &[[f64; 2]]) -> Bounds {
    Bounds::from_intervals(intervals)
}

pub(crate) fn to_intervals(bounds: &Bounds) -> Vec<[f64; 2]> {
    (0..bounds.dimension).map(|axis| bounds.interval(axis)).collect()
}

/// What two intervals share. If they only touch, or miss each other by no more than `tolerance`, it is flat.
fn shared(a: [f64; 2], b: [f64; 2], tolerance: f64) -> Option<[f64; 2]> {
    let [lower, upper] = [a[0].max(b[0]), a[1].min(b[1])];
    let is_flat = upper - lower <= tolerance;
    (upper - lower >= -tolerance).then_some(if is_flat { [lower; 2] } else { [lower, upper] })
}
