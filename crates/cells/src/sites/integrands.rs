//! The sites that come with integrals: their integrands, the constraints, and pins.

use seamline_geometry::Surface;
use seamline_problem::Selector;

use super::walls::facing;
use super::{Kind, Rule, Side, Site, at_times, points_for, to_bounds};
use crate::formulation::Formulation;
use crate::misfits::Misfits;

/// A field has at least this many pins, so that one of them lies where a free mode of it is not tiny.
const LEAST_PINS: usize = 8;

/// The part of an integral that lies in one cell, or on one face of it.
pub(crate) struct Integrand<'f> {
    /// The integral's position in the problem.
    pub(crate) integral: usize,
    /// Its one misfit is the integrand, and its times are the instants at which the integral is read.
    pub(crate) site: Site<'f>,
    /// The length, area or volume that each point stands for.
    pub(crate) weights: Vec<f64>,
}

/// The parts of all integrals in one cell, given the site of its equations.
pub(crate) fn integrands<'f>(formulation: &'f Formulation, interior: &Site, instants: &[f64]) -> Vec<Integrand<'f>> {
    let Side { index, cell } = &interior.sides[0];
    let part = |integral: usize, misfits: &'f Misfits, rule: Rule| {
        let weights =
            Vec::from_iter(rule.moments.weights.iter().map(|weight| weight * rule.measure)).repeat(instants.len());
        let sides = vec![Side { index: *index, cell: cell.clone() }];
        Integrand { integral, site: Site::new(Kind::Equation, misfits, sides, rule, instants.to_vec()), weights }
    };
    let mut parts = Vec::new();
    for (integral, misfits) in formulation.parts[&cell.subdomain].integrands.iter().enumerate() {
        let Some(misfits) = misfits.as_ref().filter(|_| !instants.is_empty()) else { continue };
        let Some(faces) = &formulation.problem.integrals[integral].over.faces else {
            parts.push(part(integral, misfits, interior.rule.clone()));
            continue;
        };
        let selector: &Selector = faces[cell.subdomain].as_ref().expect("a subdomain with an integrand has a selector");
        for (face, rule) in faces_of(formulation, interior) {
            let is_selected = selector.select(face, &at_times(&rule, cell.time.map(|_| instants)));
            if is_selected.contains(&true) {
                let mut part = part(integral, misfits, rule);
                part.weights.iter_mut().zip(is_selected).for_each(|(weight, is_in)| *weight *= f64::from(is_in));
                parts.push(part);
            }
        }
    }
    parts
}

/// The outer faces that a cell holds, those of a period too, each with its points in the cell.
fn faces_of<'f>(formulation: &'f Formulation, interior: &Site) -> Vec<(&'f Surface, Rule)> {
    let cell = &interior.sides[0].cell;
    let tolerance = formulation.geometry.tolerance();
    let bounds = to_bounds(&cell.space);
    let region = formulation.parts.range(..cell.subdomain).count();
    let near =
        formulation.geometry.boundary(region).iter().filter(|face| face.bounds().meets(&bounds.grown(tolerance)));
    let with_points = |face: &'f Surface| {
        let count = points_for(cell.degree, formulation.dimension) + 1;
        let quadrature = facing(face.quadrature(&bounds, count), [Some(cell), None], tolerance);
        let has_area = quadrature.weights.iter().sum::<f64>() > 0.0;
        has_area.then(|| (face, Rule::on_surface(&quadrature, formulation.dimension, 0)))
    };
    near.filter_map(with_points).collect()
}

/// The site of the constraints, and the pins.
///
/// An integral may be all that fixes a mode, such as the size of a density. The sparse factorisation does not see the
/// integral, so pins hold the fields at a few points for it. What they are held at is then solved for, so they change no solution.
pub(crate) fn constraints_and_pins<'f>(formulation: &'f Formulation, interiors: &[Site]) -> Vec<Site<'f>> {
    let problem = formulation.problem;
    if problem.integrals.is_empty() {
        return Vec::new();
    }
    let at_point = |kind: Kind, misfits: &'f Misfits, interior: &Site, point: usize| {
        let Side { index, cell } = &interior.sides[0];
        let rule = Rule::at_point(&interior.rule.points.row(point));
        Site::new(kind, misfits, vec![Side { index: *index, cell: cell.clone() }], rule, interior.times.clone())
    };
    let mut sites = vec![at_point(Kind::Constraint, &formulation.constraints, &interiors[0], 0)];
    let count = LEAST_PINS.max(2 * problem.constraints.len());
    // A field with a derivative in time is held by its past, unless a constraint stands in for a boundary condition.
    let needs_pins = |&field: &usize| formulation.time_orders[field] == 0 || !problem.constraints.is_empty();
    for field in formulation.integrated.iter().copied().filter(needs_pins) {
        let holds =
            |site: &&Site| site.rule.measure > 0.0 && problem.subdomains[site.sides[0].cell.subdomain].lives[field];
        let holders = Vec::from_iter(interiors.iter().filter(holds));
        for pin in (0..count).filter(|_| !holders.is_empty()) {
            let interior = holders[(2 * pin + 1) * holders.len() / (2 * count)];
            sites.push(at_point(Kind::Pin, &formulation.values[field], interior, point_of_pin(interior, pin)));
        }
    }
    sites
}

/// The point of a cell that is nearest to a place in its box. That place does not depend on the cell's degree, and
/// irrational steps spread the places of several pins evenly.
fn point_of_pin(interior: &Site, pin: usize) -> usize {
    let axes = interior.sides[0].cell.space.iter().zip(&interior.rule.points.coordinates).zip([2.0f64, 3.0, 5.0]);
    let distance = |point: usize| -> f64 {
        let along = |(([lower, upper], column), prime): ((&[f64; 2], &Vec<f64>), f64)| {
            ((column[point] - lower) / (upper - lower) - ((pin + 1) as f64 * prime.sqrt()).fract()).powi(2)
        };
        axes.clone().map(along).sum()
    };
    (0..interior.rule.len).min_by(|&a, &b| distance(a).total_cmp(&distance(b))).expect("a cell has points")
}
