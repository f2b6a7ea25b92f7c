//! A problem as three formulas that must vanish: inside, on the boundary and at the first time.

use crate::model::{Family, Series, SeriesFormulas};
use rand::Rng;
use seamline_expr::{Expr, Partial, Var};
use seamline_geometry::Convex;
use seamline_problem::{BoundaryRule, Problem, describe};
use seamline_sampling::{Cloud, Stratum};

/// The typical wavenumber of an error, times the width of the domain. The lowest has pi. Of the values tried, this one
/// balances the equation and the conditions so that the error is least.
const WAVENUMBER: f64 = 5.5;

/// Where a [`Condition`] holds. It indexes [`Conditions::each`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Inside,
    Boundary,
    Start,
}

impl Place {
    /// Plain words for the condition that holds there.
    pub(crate) fn noun(self) -> &'static str {
        ["the equation", "the boundary condition", "the initial condition"][self as usize]
    }
}

/// A formula that must vanish, with its linearisation.
#[derive(Clone)]
pub(crate) struct Condition {
    pub(crate) place: Place,
    pub(crate) residual: Expr,
    /// The derivatives of the field that the residual reads.
    pub(crate) partials: Vec<Partial>,
    /// The residual's derivative by each of them.
    pub(crate) slopes: Vec<Expr>,
    /// The size of each of them, for an error of size 1.
    sizes: Vec<f64>,
}

impl Condition {
    fn new(place: Place, residual: Expr, intervals: &[[f64; 2]]) -> Self {
        let partials = Vec::from_iter(residual.fields().map(|field| field.partial));
        let slopes = residual.fields().map(|field| residual.derivative(Var::Field(field))).collect();
        let wavenumber = |axis: usize| WAVENUMBER / (intervals[axis][1] - intervals[axis][0]);
        let sizes = partials.iter().map(|partial| partial.axes().map(wavenumber).product()).collect();
        Self { place, residual, partials, slopes, sizes }
    }

    /// The residual that a typical error of size 1 leaves at a point, given a column for each slope.
    pub(crate) fn response(&self, slopes: &[Vec<f64>], point: usize) -> f64 {
        slopes.iter().zip(&self.sizes).map(|(slope, size)| slope[point].abs() * size).sum()
    }
}

/// The conditions of a problem, and the places where they hold.
#[derive(Clone)]
pub(crate) struct Conditions<'a> {
    problem: &'a Problem,
    pub(crate) convex: &'a Convex,
    pub(crate) span: Option<[f64; 2]>,
    /// One for each [`Place`]. Where nothing is required, the residual is zero.
    pub(crate) each: [Condition; 3],
}

impl<'a> Conditions<'a> {
    pub(crate) fn new(problem: &'a Problem, convex: &'a Convex) -> Self {
        let subdomain = &problem.subdomains[0];
        let residual = |list: &[seamline_expr::Equation]| list.first().map_or(0.0.into(), |own| own.residual());
        let choose =
            |rest: Expr, rule: &BoundaryRule| rule.selector.test_on_convex().select(&residual(&rule.conditions), &rest);
        let on_boundary = subdomain.boundary.iter().rev().fold(0.0.into(), choose);
        let intervals = problem.intervals();
        let each = [
            Condition::new(Place::Inside, residual(&subdomain.equations), &intervals),
            Condition::new(Place::Boundary, on_boundary, &intervals),
            Condition::new(Place::Start, residual(&subdomain.initial), &intervals),
        ];
        Self { problem, convex, span: problem.span(), each }
    }

    /// The same with Laplace's equation in space and time, whose solution is a first guess for a nonlinear problem.
    pub(crate) fn harmonic(&self) -> Self {
        let intervals = self.problem.intervals();
        let curvature =
            |(axis, [lower, upper]): (usize, &[f64; 2])| Expr::field(0).diff(axis).diff(axis) * (upper - lower).powi(2);
        let mut harmonic = self.clone();
        harmonic.each[0] = Condition::new(Place::Inside, intervals.iter().enumerate().map(curvature).sum(), &intervals);
        harmonic
    }

    /// The conditions that involve the field.
    pub(crate) fn stated(&self) -> impl Iterator<Item = &Condition> {
        self.each.iter().filter(|condition| !condition.partials.is_empty())
    }

    pub(crate) fn is_linear(&self) -> bool {
        self.each.iter().flat_map(|condition| &condition.slopes).all(|slope| !slope.has_fields())
    }

    /// The polynomials along each axis, which are orthonormal for that coordinate of a uniform point.
    pub(crate) fn families(&self) -> Vec<Family> {
        let dimension = self.convex.dimension();
        let exponent =
            |axis: usize| if self.convex.is_ball() && axis < dimension { (dimension - 1) as f64 / 2.0 } else { 0.0 };
        let intervals = self.problem.intervals().into_iter().enumerate();
        intervals.map(|(axis, interval)| Family { interval, exponent: exponent(axis) }).collect()
    }

    pub(crate) fn strata(&self, place: Place) -> Vec<Stratum<'a>> {
        match place {
            Place::Inside => vec![Stratum::volume(self.convex, self.span)],
            Place::Boundary => Stratum::faces(self.convex, self.span).collect(),
            Place::Start => vec![Stratum::volume(self.convex, self.span.map(|[first, _]| [first; 2]))],
        }
    }

    /// About `count` random points, as many on one face as on any other.
    pub(crate) fn draw(&self, place: Place, count: usize, rng: &mut impl Rng) -> Cloud {
        let strata = self.strata(place);
        let mut points = Cloud::default();
        strata.iter().for_each(|stratum| points.append(stratum.random(count.div_ceil(strata.len()), rng)));
        points
    }

    /// A point as `x = 0.25, y = 1.0`.
    pub(crate) fn describe(&self, point: &[f64]) -> String {
        describe(&self.problem.variables(), point)
    }
}

/// A column for each formula of a series with these coefficients.
pub(crate) fn evaluate(formulas: &SeriesFormulas, coefficients: &[f64], points: &Cloud) -> Vec<Vec<f64>> {
    formulas.at(coefficients, &points.coordinates, &points.normals)
}

/// One formula of a series, as a function of points.
pub(crate) fn compile<'s>(series: &'s Series, formula: &Expr) -> impl Fn(&Cloud) -> Vec<f64> + Sync + use<'s> {
    let formulas = SeriesFormulas::new(series, std::slice::from_ref(formula));
    move |points| evaluate(&formulas, &series.coefficients, points).swap_remove(0)
}
