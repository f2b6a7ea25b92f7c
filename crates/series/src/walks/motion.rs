//! The diffusion that the linearised equation describes at one point.

use rand::{Rng, RngExt};
use rand_distr::StandardNormal;
use seamline_expr::MAX_VARIABLES;
use seamline_geometry::Convex;

use crate::conditions::Conditions;

/// The longest step: by diffusion and by drift as shares of the domain's width, as a change in the logarithm of the
/// weight, and as a share of the problem's time.
const DIFFUSION_STEP: f64 = 0.06;
const DRIFT_STEP: f64 = 0.03;
const GROWTH_STEP: f64 = 0.1;
const TIME_STEP: f64 = 1.0 / 16.0;
/// A negative variance below this share of the largest is put down to rounding.
const ROUNDING: f64 = 1e-10;

pub(super) type Vector = [f64; MAX_VARIABLES];

/// What a derivative in the equation stands for.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Growth,
    Drift(usize),
    Diffusion(usize, usize),
    Rate,
}

/// The equation as `e_t = D:∇²e + v·∇e + g e + r/divisor`. A steady one has no `e_t`.
pub(super) struct Motion<'a> {
    convex: &'a Convex,
    /// One for each slope of the equation.
    roles: Vec<Role>,
    has_mixed_derivatives: bool,
    /// The length of the problem's time, if the equation has a derivative along it.
    pub(super) duration: Option<f64>,
    pub(super) divisor: f64,
    pub(super) growth: f64,
    drift: Vector,
    /// A lower triangle whose product with its transpose is `2 D`.
    root: [Vector; MAX_VARIABLES],
    /// The diagonal of `2 D`.
    variances: Vector,
}

impl<'a> Motion<'a> {
    pub(super) fn new(conditions: &Conditions<'a>) -> Self {
        let dimension = conditions.convex.dimension();
        let roles =
            Vec::from_iter(conditions.each[0].partials.iter().map(
                |partial| match Vec::from_iter(partial.axes())[..] {
                    [] => Role::Growth,
                    [axis] if axis == dimension => Role::Rate,
                    [axis] => Role::Drift(axis),
                    [column, row] => Role::Diffusion(row, column),
                    _ => unreachable!("the reader refuses a higher order"),
                },
            ));
        Self {
            convex: conditions.convex,
            has_mixed_derivatives: roles
                .iter()
                .any(|role| matches!(role, Role::Diffusion(row, column) if row != column)),
            duration: conditions.span.filter(|_| roles.contains(&Role::Rate)).map(|[first, last]| last - first),
            roles,
            divisor: 1.0,
            growth: 0.0,
            drift: Vector::default(),
            root: Default::default(),
            variances: Vector::default(),
        }
    }

    /// Takes the slopes of the equation at a point. False if they describe no diffusion, since `D` has a negative part.
    pub(super) fn read(&mut self, slopes: &[Vec<f64>], point: usize) -> bool {
        let dimension = self.convex.dimension();
        let terms = || self.roles.iter().zip(slopes).map(|(&role, slope)| (role, slope[point]));
        let total =
            |counts: fn(Role) -> bool| terms().filter(|&(role, _)| counts(role)).map(|(_, slope)| slope).sum::<f64>();
        let divisor = if self.duration.is_some() {
            total(|role| role == Role::Rate)
        } else {
            let trace = total(|role| matches!(role, Role::Diffusion(row, column) if row == column));
            if trace > 0.0 || (trace == 0.0 && total(|role| role == Role::Growth) < 0.0) { -1.0 } else { 1.0 }
        };
        self.divisor = divisor;
        if self.has_mixed_derivatives {
            self.root[..dimension].fill(Vector::default());
        }
        for (&role, slope) in self.roles.iter().zip(slopes) {
            let value = -slope[point] / divisor;
            match role {
                Role::Growth => self.growth = value,
                Role::Drift(axis) => self.drift[axis] = value,
                Role::Diffusion(row, column) if row == column => self.variances[row] = 2.0 * value,
                Role::Diffusion(row, column) => self.root[row][column] = value,
                Role::Rate => {}
            }
        }
        divisor != 0.0 && self.factorise()
    }

    /// Cholesky's method, which passes over the directions without diffusion.
    fn factorise(&mut self) -> bool {
        for column in 0..self.convex.dimension() {
            let variance = self.variances[column];
            if !self.has_mixed_derivatives {
                self.root[column][column] = variance.sqrt();
                if variance < 0.0 {
                    return false;
                }
                continue;
            }
            let overlap =
                |root: &[Vector], row: usize| (0..column).map(|k| root[row][k] * root[column][k]).sum::<f64>();
            let pivot = variance - overlap(&self.root, column);
            if variance < 0.0 || pivot < -ROUNDING * variance {
                return false;
            }
            let diagonal = if pivot > ROUNDING * variance { pivot.sqrt() } else { 0.0 };
            for row in column + 1..self.convex.dimension() {
                let rest = self.root[row][column] - overlap(&self.root, row);
                if diagonal == 0.0 && rest * rest > ROUNDING * variance * self.variances[row] {
                    return false;
                }
                self.root[row][column] = if diagonal > 0.0 { rest / diagonal } else { 0.0 };
            }
            self.root[column][column] = diagonal;
        }
        true
    }

    /// The longest step in time over which the coefficients change little.
    pub(super) fn longest_step(&self) -> f64 {
        let along = |axis: usize| {
            let width = self.convex.extent(axis);
            (self.variances[axis] / (DIFFUSION_STEP * width).powi(2)).max(self.drift[axis].abs() / (DRIFT_STEP * width))
        };
        let in_time = self.duration.map_or(0.0, |duration| (TIME_STEP * duration).recip());
        (0..self.convex.dimension()).map(along).fold(in_time.max(self.growth.abs() / GROWTH_STEP), f64::max).recip()
    }

    /// Moves a point by one step of Euler and Maruyama's method.
    pub(super) fn advance(&self, point: &mut Vector, step: f64, rng: &mut impl Rng) {
        let spread = step.sqrt();
        let mut kicks = Vector::default();
        for axis in 0..self.convex.dimension() {
            kicks[axis] = spread * rng.sample::<f64, _>(StandardNormal);
            let first = if self.has_mixed_derivatives { 0 } else { axis };
            point[axis] += self.drift[axis] * step + (first..=axis).map(|k| self.root[axis][k] * kicks[k]).sum::<f64>();
        }
    }

    /// The variance of the motion across a face near a point, in unit time.
    pub(super) fn variance_across(&self, face: usize, point: &Vector) -> f64 {
        if !self.convex.is_ball() {
            return self.variances[face / 2];
        }
        let dimension = self.convex.dimension();
        let mut normal = Vector::default();
        self.convex.normal(face, point, &mut normal);
        let rows = |column: usize| column..if self.has_mixed_derivatives { dimension } else { column + 1 };
        (0..dimension)
            .map(|column| rows(column).map(|row| normal[row] * self.root[row][column]).sum::<f64>().powi(2))
            .sum()
    }
}
