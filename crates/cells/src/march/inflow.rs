//! Whether each wall has a condition for everything that enters through it.
//!
//! Without one the solution is not unique. But polynomials carry the inside on to the outside, and so they pick one
//! smooth solution, on which both spaces agree. So the conditions are counted, against the equations frozen at the wall.

use seamline_geometry::{Point, Surface};
use seamline_nets::Cells;
use seamline_sampling::Cloud;

use super::frozen::Frozen;
use super::span;
use crate::TRUSTED;
use crate::answer::{Answer, Doubt};
use crate::dense::largest;
use crate::formulation::{Formulation, Part};
use crate::misfits::{Values, space_order};
use crate::sites::gauss_points;

/// Each wall is tried at about so many points along each of its axes, and at so many times.
const POINTS: usize = 8;
const TIMES: usize = 8;

/// The most points of one subdomain at which the conditions are counted.
const MOST_POINTS: usize = 512;

/// The doubt that a finished march lacks a boundary condition.
pub(super) fn missing_condition(formulation: &Formulation, answer: &Answer) -> Option<Doubt> {
    // A condition at a point or on an integral may stand in for one at a wall.
    let has_others = formulation.parts.values().any(|part| !part.points.is_empty());
    if formulation.dimension == 0 || has_others || !formulation.constraints.list.is_empty() {
        return None;
    }
    formulation.parts.iter().find_map(|(&subdomain, part)| {
        let (points, given) = open_points(formulation, part)?;
        let slopes = slopes_at(part, subdomain, &answer.richer, &points);
        let [first, last] = span(formulation);
        let length = formulation.geometry.bounds().diagonal();
        let is_short = |&point: &usize| {
            let Some(slopes) = &slopes[point] else { return false };
            let frozen = Frozen {
                equations: &part.equations,
                slopes,
                scales: &answer.estimate.scales,
                dimension: formulation.dimension,
            };
            frozen.entering(points.normal(point), length, last - first) > given[point]
        };
        (0..points.len()).find(is_short).map(|point| Doubt::MissingCondition(formulation.describe(&points.row(point))))
    })
}

/// Points of the walls at several times, each with the number of its conditions. They leave out where those surely do.
fn open_points(formulation: &Formulation, part: &Part) -> Option<(Cloud, Vec<usize>)> {
    let enough: usize = part.equations.list.iter().map(|equation| equation.space_order.div_ceil(2)).sum();
    let given = |rule: usize| part.subdomain.boundary[rule].conditions.len();
    (0..part.subdomain.boundary.len()).find(|&rule| given(rule) < enough)?;
    let mut open = Cloud::default();
    let mut counts = Vec::new();
    for wall in &part.walls {
        let points = at_all_times(formulation, &points_on(formulation.dimension, wall));
        let rules = part.rules_at(wall, &points);
        // The axis of a body of revolution is no wall.
        let tolerance = formulation.geometry.tolerance();
        let is_on_axis = |point: usize| {
            formulation.problem.axisymmetric.is_some_and(|axis| points.coordinates[axis][point] <= tolerance)
        };
        let count = |point: usize| {
            Some((point, given(rules[point]?))).filter(|&(_, count)| count < enough && !is_on_axis(point))
        };
        let (chosen, own): (Vec<_>, Vec<_>) = (0..points.len()).filter_map(count).unzip();
        open.append(points.select(&chosen));
        counts.extend(own);
    }
    // An odd step meets every time.
    let kept = Vec::from_iter((0..counts.len()).step_by(counts.len().div_ceil(MOST_POINTS) | 1));
    (!kept.is_empty()).then(|| (open.select(&kept), kept.iter().map(|&point| counts[point]).collect()))
}

/// Some positions on a surface, each with its normal.
pub(super) fn points_on(dimension: usize, surface: &Surface) -> Vec<(Point, Point)> {
    let along = |is_used: bool| gauss_points([0.0, 1.0], if is_used { POINTS } else { 1 });
    let fractions =
        along(dimension > 1).into_iter().flat_map(|a| along(dimension > 2).into_iter().map(move |b| [a, b]));
    fractions.filter_map(|fractions| surface.at(fractions)).collect()
}

fn at_all_times(formulation: &Formulation, places: &[(Point, Point)]) -> Cloud {
    let dimension = formulation.dimension;
    let each_time = || places.iter().flat_map(|place| [place; TIMES]);
    let mut points = Cloud::from_points(dimension, each_time().map(|place| place.0));
    points.normals = Cloud::from_points(dimension, each_time().map(|place| place.1)).coordinates;
    points.coordinates.push(gauss_points(span(formulation), TIMES).repeat(places.len()));
    points
}

/// By point, the slope of each term of the equations. `None` where a coefficient is infinite, which may do for a condition.
///
/// A slope that depends on the fields is taken for zero where it is too small for its sign to be sure, as a velocity is
/// across a solid wall.
fn slopes_at(part: &Part, subdomain: usize, model: &Cells, points: &Cloud) -> Vec<Option<Vec<f64>>> {
    let equations = &part.equations;
    let wanted = Vec::from_iter(equations.inputs.iter().map(|input| (input.index, input.partial)));
    let columns_at = |points: &Cloud| {
        let inputs = model.evaluate(subdomain, &wanted, &points.coordinates);
        let data = equations.data(points);
        let values = Values { points: points.len(), inputs, integrals: Vec::new(), data: &data, unknowns: &[] };
        (equations.slopes(&values), equations.residuals(&values))
    };
    let (slopes, residuals) = columns_at(points);
    let dimension = points.normals.len();
    let mut unsure = vec![0.0; slopes.len()];
    if !equations.is_linear {
        let cells = model.cells().iter().filter(|cell| cell.subdomain == subdomain);
        let middles = Vec::from_iter(cells.map(|cell| cell.bounds()));
        let column = |axis: usize| middles.iter().map(|bounds| bounds[axis][0].midpoint(bounds[axis][1])).collect();
        let (inside, _) = columns_at(&Cloud::new((0..=dimension).map(column).collect()));
        for ((unsure, term), slopes) in unsure.iter_mut().zip(&equations.terms).zip(inside) {
            if space_order(term.input.partial, dimension) > 0 {
                *unsure = TRUSTED * largest(slopes.iter().map(|slope| slope.abs()));
            }
        }
    }
    let at_point = |point: usize| {
        let sure =
            |(slopes, unsure): (&Vec<f64>, &f64)| if slopes[point].abs() < *unsure { 0.0 } else { slopes[point] };
        residuals.iter().all(|own| own[point].is_finite()).then(|| slopes.iter().zip(&unsure).map(sure).collect())
    };
    (0..points.len()).map(at_point).collect()
}
