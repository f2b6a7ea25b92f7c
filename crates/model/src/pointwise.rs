//! Formulas as they are evaluated at single points, which may lie on the axis of a body of revolution.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use seamline_expr::{Expr, Field, Partial, Var};
use seamline_problem::Problem;
use seamline_sampling::{Cloud, Sequence, Spread};

use crate::located::Located;
use crate::model::Model;
use crate::run::Run;

/// The share of the largest radius within which a quotient by `r` may take its limit. Farther out, the plain quotient
/// magnifies the solution's error by no more than the inverse of this.
const NEAR_AXIS: f64 = 1e-4;
/// How many times its root mean square an error may be on the axis, where few points of the body constrain it.
const PEAK: f64 = 10.0;
/// The growth of the relative error with each derivative. Markov's inequality gives `degree^2/width`, and this is for
/// the degree 10 on a cell that spans a tenth of the domain.
const GROWTH: f64 = 1e3;
/// The least relative error, which is that of rounding, and the most that is ever put down to error.
const RELATIVE_ERRORS: [f64; 2] = [1e-12, 0.1];
/// The relative error of a model that has no estimate: the most that a trusted one has.
const WITHOUT_ESTIMATE: f64 = 1e-2;
/// About how many points are sampled for the sizes of the fields.
const SAMPLES: usize = 256;

/// Prepares formulas of a model for evaluation at points.
pub struct Pointwise<'a> {
    problem: &'a Problem,
    model: &'a Model,
    accuracy: Accuracy<'a>,
    /// These are found when a formula first needs them, which only one that divides by the radius does.
    sample: OnceCell<Located>,
    errors: RefCell<BTreeMap<Field, f64>>,
}

/// What is known of a model's error.
enum Accuracy<'a> {
    /// Each field's name and its relative L2 error, as in a summary.
    Estimated(&'a [(String, Option<f64>)]),
    /// A more accurate model.
    Richer(&'a Model),
}

impl Run {
    /// What prepares this run's formulas for evaluation at points.
    pub fn pointwise(&self) -> Pointwise<'_> {
        Pointwise::with(
            &self.problem,
            &self.solution.model,
            Accuracy::Estimated(&self.solution.summary.estimated_error),
        )
    }
}

impl<'a> Pointwise<'a> {
    /// For a model that is not yet part of a run. `richer` is a more accurate model of the same problem.
    pub fn new(problem: &'a Problem, model: &'a Model, richer: Option<&'a Model>) -> Self {
        Self::with(problem, model, richer.map_or(Accuracy::Estimated(&[]), Accuracy::Richer))
    }

    fn with(problem: &'a Problem, model: &'a Model, accuracy: Accuracy<'a>) -> Self {
        Self { problem, model, accuracy, sample: OnceCell::new(), errors: RefCell::default() }
    }

    /// A formula for the points of a subdomain. It is NaN if one of its fields does not live there, and wherever it
    /// leaves a table.
    pub fn formula(&self, subdomain: usize, formula: &Expr) -> Expr {
        match self.problem.subdomains[subdomain].absent_field_in(formula) {
            Some(_) => f64::NAN.into(),
            None => self.with_limits_on_axis(formula).within_tables(),
        }
    }

    /// A formula in which a quotient such as `u.r/r` takes its limit on the axis of a body of revolution, if its
    /// numerator is zero there to the model's accuracy.
    pub fn with_limits_on_axis(&self, formula: &Expr) -> Expr {
        let Some(radial) = self.problem.axisymmetric else { return formula.clone() };
        let [least, most] = self.problem.geometry.bounds().interval(radial);
        let near = NEAR_AXIS * most;
        if least >= near {
            return formula.clone();
        }
        let error = |field| *self.errors.borrow_mut().entry(field).or_insert_with(|| self.error(field, radial));
        formula.with_limits_on_axis(radial, near, &error)
    }

    /// A bound on the error of a field, or of one of its derivatives, on the axis.
    fn error(&self, field: Field, radial: usize) -> f64 {
        let sample = self.sample.get_or_init(|| sample(self.problem, radial));
        // One component of a vector may be zero throughout, and still has errors on the scale of the others.
        let declared = self.problem.declared_fields.iter().find(|own| own.components.contains(&field.index));
        let components = declared.map_or(field.index..field.index + 1, |own| own.components.clone());
        let columns = |model: &Model, partial: Partial| {
            let component = |index| Expr::var(Var::Field(Field { index, partial, ..field }));
            let formulas = Vec::from_iter(components.clone().map(component));
            sample.gather(formulas.len(), |subdomain, points| model.sampler(&[subdomain], &formulas).at(points))
        };
        let values = columns(self.model, Partial::VALUE);
        let variation = largest(values.iter().map(|column| spread(column)));
        let relative = match self.accuracy {
            Accuracy::Estimated(errors) => {
                let own = components.clone().map(|index| errors.get(index).and_then(|(_, error)| *error));
                largest(own.map(|error| error.unwrap_or(WITHOUT_ESTIMATE)))
            }
            Accuracy::Richer(richer) => {
                distance(&values.concat(), &columns(richer, Partial::VALUE).concat()) / variation
            }
        };
        let growth = PEAK * GROWTH.powi(field.partial.order() as i32);
        let [least, most] = RELATIVE_ERRORS;
        let over_domain = |size: f64| field.partial.axes().fold(size, |size, axis| size / self.extent(axis));
        let size = match field.partial {
            Partial::VALUE => variation,
            partial => largest(columns(self.model, partial).concat()).max(over_domain(variation)),
        };
        let rounding = least * over_domain(largest(values.concat()));
        (growth * relative.max(least)).min(most) * size + rounding
    }

    /// The length of the domain along a variable.
    fn extent(&self, axis: usize) -> f64 {
        let bounds = self.problem.geometry.bounds();
        let in_time = self.problem.span().filter(|_| axis >= bounds.dimension);
        in_time.map_or_else(|| bounds.extent(axis), |[first, last]| last - first)
    }
}

/// Points of the domain, each with copies that come ever nearer to the axis, so that a thin core is not missed.
fn sample(problem: &Problem, radial: usize) -> Located {
    let regions = problem.geometry.regions();
    let spread = Spread { sequence: Sequence::LowDiscrepancy, span: problem.span() };
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    let count = SAMPLES.div_ceil(regions.len());
    let mut points = Cloud::new(vec![Vec::new(); problem.variables().len()]);
    for mut own in regions.iter().filter_map(|region| seamline_sampling::interior(region, count, spread, rng).ok()) {
        for _ in 0..=-NEAR_AXIS.log10().round() as usize {
            points.append(own.clone());
            own.coordinates[radial].iter_mut().for_each(|radius| *radius /= 10.0);
        }
    }
    // Each new shape would have to be built, so only the other ranges vary.
    for range in &problem.ranges {
        let value = |_| range.value(if range.moves_shapes { 0.0 } else { rng.random_range(-1.0..=1.0) });
        let column = (0..points.len()).map(value).collect();
        points.coordinates.push(column);
    }
    Located::new(problem, points)
}

/// The largest magnitude among the finite values.
fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().map(f64::abs).filter(|size| size.is_finite()).fold(0.0, f64::max)
}

/// The largest of the values less the smallest.
fn spread(values: &[f64]) -> f64 {
    let least = values.iter().copied().fold(f64::INFINITY, f64::min);
    largest(values.iter().map(|value| value - least))
}

/// The root mean square of the finite differences between two columns.
fn distance(one: &[f64], other: &[f64]) -> f64 {
    let squares =
        Vec::from_iter(one.iter().zip(other).map(|(a, b)| (a - b).powi(2)).filter(|square| square.is_finite()));
    (squares.iter().sum::<f64>() / squares.len() as f64).sqrt()
}
