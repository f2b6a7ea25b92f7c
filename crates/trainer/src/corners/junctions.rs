//! Singularities of one field in the plane, where materials of different conductivity meet at a point.
//!
//! Around such a point a solution is `r^p f(angle)`, with `f` a sinusoid in each material, and with `f` and `k f'`
//! continuous. The exponent `p` is the least for which `f` closes on itself, or meets the boundary's conditions.

use std::f64::consts::TAU;

use seamline_expr::{Field, Partial, Var};
use seamline_geometry::{Point, bisect};
use seamline_pde_zoo::Problem;

use super::boundary::Arm;
use super::singularity::Singularity;
use crate::scales::Scales;

/// The directions in which the surroundings of a point are first looked at.
const DIRECTIONS: usize = 360;

/// A range of directions that lies in one subdomain, or outside the domain.
struct Sector {
    subdomain: Option<usize>,
    from: f64,
    to: f64,
}

fn direction(angle: f64) -> Point {
    Point::new(angle.cos(), angle.sin(), 0.0)
}

/// The singularities at the ends of interfaces between different conductivities.
pub(super) fn find(problem: &Problem, scales: &Scales, arms: &[Arm]) -> Vec<Singularity> {
    let mut apexes = Vec::<Point>::new();
    let mut found = Vec::new();
    if problem.coordinates.len() != 2 || problem.fields.len() != 1 {
        return found;
    }
    let radius = 1e-5 * problem.geometry.bounds().diagonal();
    for interface in problem.geometry.interfaces() {
        let ends = interface.surfaces.iter().flat_map(|surface| [0.0, 1.0].map(|end| surface.at([end, 0.0]))).flatten();
        for (apex, _) in ends {
            let [near, far] = interface.between.map(|subdomain| conductivity(problem, scales, subdomain, &apex));
            if near != far && apexes.iter().all(|known| (known - apex).norm() > radius) {
                apexes.push(apex);
                found.extend(at(problem, scales, arms, apex, radius).unwrap_or_default());
            }
        }
    }
    found
}

/// The `k` of `div(k*grad(u))`, or one for an equation that is not written so.
fn conductivity(problem: &Problem, scales: &Scales, subdomain: usize, point: &Point) -> f64 {
    let slope = Var::Field(Field { side: 0, index: 0, partial: Partial::along(0) });
    let state = |var| match var {
        Var::Coordinate(axis) => point[axis],
        Var::Unknown(index) => scales.guesses[index],
        _ => scales.fields[0].offset,
    };
    problem.subdomains[subdomain].equations[0]
        .flux
        .as_ref()
        .map_or(1.0, |flux| flux[0].derivative(slope).eval(state).abs())
}

/// The singularity at `apex` as each subdomain there sees it, if the gradient is unbounded.
fn at(problem: &Problem, scales: &Scales, arms: &[Arm], apex: Point, radius: f64) -> Option<Vec<Singularity>> {
    let mut sectors = sectors(|angle| problem.geometry.locate(&(apex + direction(angle) * radius)));
    let is_held = |angle: f64| {
        let is_along = |arm: &&Arm| (arm.edge[0] - apex).norm() < radius && arm.tangent.dot(&direction(angle)) > 0.999;
        arms.iter().find(is_along).map(|arm| arm.values[0].is_some())
    };
    // On the boundary, whether the value is given on the first and on the last side of the material.
    let mut ends = None;
    if let Some(outside) = sectors.iter().position(|sector| sector.subdomain.is_none()) {
        sectors.rotate_left(outside);
        let outside = sectors.remove(0);
        ends = Some([is_held(outside.to)?, is_held(outside.from)?]);
    }
    let layer =
        |sector: &Sector| Some((sector.to - sector.from, conductivity(problem, scales, sector.subdomain?, &apex)));
    let layers: Vec<(f64, f64)> = sectors.iter().map(layer).collect::<Option<_>>()?;
    let exponent = least_root(|exponent| {
        let carry = |start| layers.iter().fold(start, |state, &layer| across(state, layer, exponent));
        match ends {
            // `f` starts as the first side's condition allows, and must meet that of the last side.
            Some([first, last]) => carry(if first { [0.0, 1.0] } else { [1.0, 0.0] })[usize::from(!last)],
            // `f` closes on itself if the transfer matrix of a full turn has the trace 2.
            None => carry([1.0, 0.0])[0] + carry([0.0, 1.0])[1] - 2.0,
        }
    })?;
    let influence_exponent = if ends.is_some_and(|ends| ends.contains(&true)) { exponent } else { 0.0 };
    let seen_from = |sector: &Sector| {
        let inward = direction((sector.from + sector.to) / 2.0);
        let subdomain = sector.subdomain;
        Singularity { axes: [0, 1], edge: [apex; 2], inward, exponent, influence_exponent, subdomain }
    };
    Some(sectors.iter().map(seen_from).collect())
}

/// Carries `[f, k f' / p]` across a sector of some width and conductivity.
fn across([value, flux]: [f64; 2], (width, conductivity): (f64, f64), exponent: f64) -> [f64; 2] {
    let (sin, cos) = (exponent * width).sin_cos();
    [cos * value + sin * flux / conductivity, cos * flux - sin * value * conductivity]
}

/// The sectors of a full turn, in order.
fn sectors(owner: impl Fn(f64) -> Option<usize>) -> Vec<Sector> {
    // The offset keeps the directions off the axes and the diagonals, along which interfaces tend to run.
    let angle = |index: usize| (index as f64 + 0.37) * TAU / DIRECTIONS as f64;
    let changes = (0..DIRECTIONS).filter(|&index| owner(angle(index)) != owner(angle(index + 1)));
    let borders = Vec::from_iter(changes.map(|i| bisect(angle(i), angle(i + 1), |a| owner(a) == owner(angle(i)))));
    let ends = borders.iter().skip(1).copied().chain(borders.first().map(|first| first + TAU));
    borders.iter().zip(ends).map(|(&from, to)| Sector { subdomain: owner((from + to) / 2.0), from, to }).collect()
}

/// The least root of `f` that is clearly below one.
fn least_root(f: impl Fn(f64) -> f64) -> Option<f64> {
    let is_before = |x: f64| (f(x) > 0.0) == (f(0.005) > 0.0);
    let past = (2..196).map(|step| 0.005 * f64::from(step)).find(|&x| !is_before(x))?;
    Some(bisect(past - 0.005, past, is_before))
}
