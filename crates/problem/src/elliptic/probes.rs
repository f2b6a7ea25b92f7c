//! The obstacles to finite elements that show only when formulas are evaluated at points.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use seamline_expr::{Expr, Partial, Var, along_normal};
use seamline_geometry::{Interface, Point, Surface};
use seamline_sampling::{Cloud, Sequence};

use super::{Condition, Elliptic, Site, Unfit, form, unknown};
use crate::problem::{Problem, describe};
use crate::selector::evaluate;

const INTERIOR_PROBES: usize = 512;
const SURFACE_PROBES: usize = 32;
/// Relative differences below this are rounding errors.
const ROUNDING: f64 = 1e-10;

/// Checks that every equation is elliptic. Gives the sign by which the first subdomain's flux must be multiplied to
/// point up the gradient, as `k*grad(u)` does with `k > 0`.
pub(super) fn orientation(problem: &Problem) -> Result<f64, Unfit> {
    let sign = |q| flux_sign(problem, q).map_err(|cause| Site::Equation(q).unfit(problem, cause));
    Ok((0..problem.subdomains.len()).map(sign).collect::<Result<Vec<_>, _>>()?[0])
}

/// Checks that subdomain `q`'s equation is elliptic. Gives 1 if its flux points up the gradient, and otherwise -1.
fn flux_sign(problem: &Problem, q: usize) -> Result<f64, String> {
    let equation = &problem.subdomains[q].equations[0];
    let dimension = problem.coordinates.len();
    let residual = equation.residual();
    let order = form::linear_order(&residual)?;
    if order != 2 {
        return Err(format!("expected second order, found order {order}"));
    }
    let region = &problem.geometry.regions()[q];
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    let points = seamline_sampling::interior(region, INTERIOR_PROBES, Sequence::LowDiscrepancy, rng);
    let points = points.map_err(|error| error.to_string())?;
    let entries = (0..dimension).flat_map(|i| (0..dimension).map(move |j| (i, j)));
    let entries = evaluate(&Vec::from_iter(entries.map(|(i, j)| form::principal(&residual, i, j))), &points);
    let sign = entries[0][0].signum();
    let matrix = |point: usize| entries.iter().map(|entry| sign * entry[point]).collect();
    if let Some(point) = (0..points.len()).find(|&point| !is_positive_definite(matrix(point), dimension)) {
        let place = describe(&problem.coordinates, &points.point(point));
        return Err(format!("expected it to be elliptic throughout, found that it is not at {place}"));
    }
    Ok(evaluate(&[form::trace(&form::matched_flux(equation, dimension))], &points)[0][0].signum())
}

/// Whether elimination meets only positive pivots.
fn is_positive_definite(mut matrix: Vec<f64>, size: usize) -> bool {
    let diagonal = Vec::from_iter(matrix.iter().copied().step_by(size + 1));
    (0..size).all(|k| {
        let pivot = matrix[k * size + k];
        for (i, j) in (k + 1..size).flat_map(|i| (k + 1..size).map(move |j| (i, j))) {
            matrix[i * size + j] -= matrix[i * size + k] * matrix[k * size + j] / pivot;
        }
        pivot > ROUNDING * diagonal[k].abs()
    })
}

/// Refuses a condition that cannot be solved for the value or the normal derivative.
pub(super) fn check_conditions(problem: &Problem, elliptic: &Elliptic) -> Result<(), Unfit> {
    for (q, subdomain) in problem.subdomains.iter().enumerate() {
        let solved = |(Condition::Value(formula) | Condition::Flux(formula)): &Condition| on_trial(formula);
        let solved = Vec::from_iter(elliptic.conditions[q].iter().map(solved));
        for (surface, points) in probed(problem.geometry.boundary(q)) {
            let values = evaluate(&solved, &points);
            for (point, rule) in subdomain.rules_at(surface, &points).into_iter().enumerate() {
                if let Some(rule) = rule.filter(|&rule| !values[rule][point].is_finite()) {
                    let place = describe(&problem.coordinates, &points.point(point));
                    let cause =
                        format!("expected it to fix the value or the normal derivative, found neither at {place}");
                    return Err(Site::Rule(rule).unfit(problem, cause));
                }
            }
        }
    }
    Ok(())
}

/// Elements conserve the flux of the divergence form. That is the interface condition if it is
/// the matched flux on both sides, or if neither flux changes, so that the gradient is continuous.
pub(super) fn check_interfaces(problem: &Problem, elliptic: &Elliptic) -> Result<(), Unfit> {
    for interface in elliptic.material_interfaces(problem) {
        let [near, far] = interface.between.map(|q| &elliptic.equations[q]);
        for (_, points) in probed(&interface.surfaces) {
            let same = |a: &[Expr], b: &[Expr]| agree(a, b, &points);
            let conserved = same(&near.flux, &near.matched) && same(&far.flux, &far.matched);
            if !(conserved || (same(&near.flux, &far.flux) && same(&near.matched, &far.matched))) {
                let [q, r] = interface.between;
                let neighbour = &problem.subdomains[q].name;
                let cause =
                    format!("its anisotropy differs from that in `{neighbour}`, so both need the form `div(...)`");
                return Err(Site::Equation(r).unfit(problem, cause));
            }
        }
    }
    problem.geometry.interfaces().iter().try_for_each(|interface| check_continuity(problem, elliptic, interface))
}

/// The problem has to ask for the value and the matched flux to be continuous, which `lap(k*u)` or a `match` may not.
fn check_continuity(problem: &Problem, elliptic: &Elliptic, interface: &Interface) -> Result<(), Unfit> {
    let [near, far] = interface.between.map(|q| &problem.subdomains[q]);
    if interface.surfaces.is_empty() || (near.equations == far.equations && problem.interfaces.couplings.is_none()) {
        return Ok(());
    }
    let value = Expr::var(unknown(Partial::VALUE));
    let fluxes = interface.between.map(|q| along_normal(elliptic.equations[q].matched.iter().cloned()));
    if [[&value, &value], fluxes.each_ref()].into_iter().all(|sides| problem.is_continuous(interface.between, sides)) {
        return Ok(());
    }
    let cause = format!("expected its value and its flux to be what is continuous beside `{}`", near.name);
    Err(Site::Equation(interface.between[1]).unfit(problem, cause))
}

/// Whether a small step in some direction leaves the domain.
pub(super) fn is_on_boundary(problem: &Problem, point: &Point) -> bool {
    let geometry = &problem.geometry;
    let dimension = problem.coordinates.len();
    // The digits of `code` in base 5 give each component a value from -2 to 2.
    let direction = |code: usize| {
        Point::from_fn(
            |axis, _| if axis < dimension { (code / 5_usize.pow(axis as u32) % 5) as f64 - 2.0 } else { 0.0 },
        )
    };
    (0..125).any(|code| geometry.locate(&(point + 16.0 * geometry.tolerance() * direction(code))).is_none())
}

/// Each surface, with evenly spread points on it and their normals.
fn probed(surfaces: &[Surface]) -> impl Iterator<Item = (&Surface, Cloud)> {
    surfaces.iter().map(|surface| {
        let fractions = (0..SURFACE_PROBES).map(|i| [i, 13 * i % SURFACE_PROBES]);
        let fractions = fractions.map(|pair| pair.map(|i| (i as f64 + 0.5) / SURFACE_PROBES as f64));
        let (points, normals): (Vec<_>, Vec<_>) = fractions.filter_map(|fractions| surface.at(fractions)).unzip();
        let columns = |rows: Vec<Point>| Cloud::from_points(surface.dimension(), rows).coordinates;
        (surface, Cloud { coordinates: columns(points), normals: columns(normals) })
    })
}

/// Whether two fluxes are equal at the points to within rounding, for the trial values of the field and its gradient.
fn agree(a: &[Expr], b: &[Expr], points: &Cloud) -> bool {
    let [a, b] = [a, b].map(|vector| evaluate(&Vec::from_iter(vector.iter().map(on_trial)), points).concat());
    let size = a.iter().fold(0.0, |size, value| value.abs().max(size));
    a.iter().zip(b).all(|(a, b)| (a - b).abs() <= ROUNDING * size)
}

/// A linear formula with unrelated numbers for the field and its gradient, so that no terms cancel.
fn on_trial(formula: &Expr) -> Expr {
    formula.substitute(|var| {
        let Var::Field(field) = var else { return None };
        let axis = field.partial.0.iter().position(|&count| count > 0);
        Some(axis.map_or(0.5, |axis| (axis as f64 + 2.0).sin()).into())
    })
}
