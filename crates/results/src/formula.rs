//! One formula of a model, as each subdomain reads it.

use seamline_expr::{Expr, Field, Unary, Var};
use seamline_model::{Model, Sampler};
use seamline_problem::Problem;
use seamline_sampling::Cloud;

use crate::pieces::{Body, Piece};

/// The most pieces in which the fields are sampled for their sizes.
const MOST_SAMPLED: usize = 64;

/// A formula, compiled for each subdomain that has one.
pub(crate) struct Formula<'a>(Vec<Option<Sampler<'a>>>);

impl<'a> Formula<'a> {
    pub(crate) fn new(model: &'a Model, formulas: &[Option<Expr>]) -> Self {
        let compile = |(subdomain, formula): (usize, &Option<Expr>)| {
            formula.as_ref().map(|formula| model.sampler(&[subdomain], &[formula.within_tables()]))
        };
        Self(formulas.iter().enumerate().map(compile).collect())
    }

    /// NaN in a subdomain that has no formula.
    pub(crate) fn at(&self, subdomain: usize, points: &Cloud) -> Vec<f64> {
        self.0[subdomain].as_ref().map_or(vec![f64::NAN; points.len()], |sampler| sampler.at(points).swap_remove(0))
    }
}

/// The sizes of a model's fields and axes, which tell a small number from noise.
pub(crate) struct Scales {
    fields: Vec<f64>,
    /// The extent along each coordinate, and then that of any time.
    axes: Vec<f64>,
}

impl Scales {
    pub(crate) fn new(problem: &Problem, model: &Model, bodies: &[Body]) -> Self {
        let volumes = Vec::from_iter(bodies.iter().map(|body| body.volume.clone()));
        let pieces = Piece::cover(&volumes, model, problem.span());
        let mut fields = vec![0.0; problem.fields.len()];
        let sampled = Vec::from_iter(pieces.iter().step_by(pieces.len().div_ceil(MOST_SAMPLED).max(1)));
        for volume in &volumes {
            let mut points = Cloud::default();
            let own = sampled.iter().filter(|piece| piece.support.subdomain == volume.subdomain);
            own.for_each(|piece| points.append(piece.nodes(2).points));
            if !points.is_empty() {
                let columns = model.fields(volume.subdomain).at(&points);
                fields
                    .iter_mut()
                    .zip(columns)
                    .for_each(|(size, column): (&mut f64, _)| *size = size.max(largest(&column)));
            }
        }
        let bounds = problem.geometry.bounds();
        let in_space = (0..bounds.dimension).map(|axis| bounds.extent(axis));
        Self { fields, axes: in_space.chain(problem.span().map(|[first, last]| last - first)).collect() }
    }

    /// How much a formula changes if each field in it changes by its own size, smoothly across the domain.
    pub(crate) fn response(&self, formula: &Expr) -> Expr {
        let term = |field: Field| {
            let size = field.partial.axes().fold(self.fields[field.index], |size, axis| size / self.axes[axis]);
            formula.derivative(Var::Field(field)).apply(Unary::Abs) * size
        };
        formula.fields().map(term).sum()
    }
}

/// The largest magnitude among the finite values.
pub(crate) fn largest(values: &[f64]) -> f64 {
    values.iter().map(|value| value.abs()).filter(|size| size.is_finite()).fold(0.0, f64::max)
}
