//! The sites of boundary conditions.

use std::collections::BTreeMap;

use seamline_geometry::{Point, Quadrature, Surface, gauss_legendre};
use seamline_nets::Cell;

use super::{Kind, Rule, Side, Site, at_times, points_for, shared, times_for, to_bounds, to_intervals};
use crate::formulation::Formulation;

/// The sites on the walls that a cell holds.
///
/// A flat face with one rule is a grid. All other points with the same rule make one site, so that a boundary of many
/// facets does not hold more moments than the cell has coefficients.
pub(crate) fn walls<'f>(formulation: &'f Formulation, index: usize, cell: &Cell) -> Vec<Site<'f>> {
    let part = &formulation.parts[&cell.subdomain];
    let tolerance = formulation.geometry.tolerance();
    let count = points_for(cell.degree, formulation.dimension);
    let times = times_for(cell.time, cell.time_degree);
    let bounds = to_bounds(&cell.space);
    let near = Vec::from_iter(part.walls.iter().filter(|wall| wall.bounds().meets(&bounds.grown(tolerance))));
    let faces = Vec::from_iter(near.iter().map(|wall| face_in(wall, cell, tolerance)));
    let has_few_faces = faces.iter().flatten().count() <= 3 * formulation.dimension;
    let site = |rule: usize, points: Rule, times: Vec<f64>| {
        Site::new(Kind::Wall, formulation.rule(part, rule), vec![Side { index, cell: cell.clone() }], points, times)
    };
    let mut sites = Vec::new();
    // By rule, and by time if the rules there change with it.
    let mut scattered = BTreeMap::<(usize, Option<usize>), Quadrature>::new();
    for (wall, face) in near.into_iter().zip(faces) {
        if let Some((face, normal)) = face.clone().filter(|_| has_few_faces) {
            let grid = Rule::on_box(face, Some(normal), cell.degree, count);
            let rules = part.rules_at(wall, &at_times(&grid, cell.time.map(|_| &times[..])));
            if rules.iter().all(|&rule| rule == rules[0]) {
                sites.extend(rules[0].map(|rule| site(rule, grid, times.clone())));
                continue;
            }
        } else if face.is_none() && wall.as_box().is_some() {
            continue;
        }
        let quadrature = facing(wall.quadrature(&bounds, count + 1), [Some(cell), None], tolerance);
        if quadrature.points.is_empty() {
            continue;
        }
        let points = Rule::on_surface(&quadrature, formulation.dimension, 0);
        let rules = part.rules_at(wall, &at_times(&points, cell.time.map(|_| &times[..])));
        let is_steady = rules.chunks(points.len).all(|now| now == &rules[..points.len]);
        for (time, now) in rules.chunks(points.len).enumerate().take(if is_steady { 1 } else { times.len() }) {
            for (point, rule) in now.iter().enumerate() {
                if let Some(rule) = *rule {
                    copy_point(scattered.entry((rule, (!is_steady).then_some(time))).or_default(), &quadrature, point);
                }
            }
        }
    }
    for ((rule, time), quadrature) in scattered {
        let points = Rule::on_surface(&quadrature, formulation.dimension, cell.degree);
        sites.push(match time {
            None => site(rule, points, times.clone()),
            Some(time) => {
                let weight = (gauss_legendre(times.len()).1[time] / 2.0).sqrt();
                Site { weight, ..site(rule, points, vec![times[time]]) }
            }
        });
    }
    sites.retain(|site| !site.misfits.list.is_empty());
    sites
}

/// The part of an axis-aligned surface that bounds a cell from behind its normal, with that normal.
pub(super) fn face_in(surface: &Surface, cell: &Cell, tolerance: f64) -> Option<(Vec<[f64; 2]>, Point)> {
    let (bounds, normal) = surface.as_box()?;
    let own = to_intervals(&bounds);
    let mut face = own.iter().zip(&cell.space).map(|(&a, &b)| shared(a, b, tolerance)).collect::<Option<Vec<_>>>()?;
    let axis = normal.iamax();
    face[axis] = own[axis];
    let has_area = face.iter().filter(|[lower, upper]| lower == upper).count() == 1;
    (has_area && !leaves(cell, axis, own[axis][0], -normal[axis], tolerance)).then_some((face, normal))
}

/// Whether a step from the coordinate `at` in this direction along an axis leaves a cell's box at once.
pub(super) fn leaves(cell: &Cell, axis: usize, at: f64, direction: f64, tolerance: f64) -> bool {
    let [lower, upper] = cell.space[axis];
    if direction > 0.0 { at >= upper - tolerance } else { at <= lower + tolerance }
}

/// The points of a surface that have the first cell behind them and the second before them.
/// A flat piece that lies in the side of a box belongs to only one of the two cells that share that side.
pub(super) fn facing(all: Quadrature, cells: [Option<&Cell>; 2], tolerance: f64) -> Quadrature {
    let mut kept = Quadrature::default();
    for (index, (point, normal)) in all.points.iter().zip(&all.normals).enumerate() {
        let axis = normal.iamax();
        let is_flat = normal[axis].abs() > 1.0 - 1e-12;
        let misses = |(cell, direction): (Option<&Cell>, f64)| {
            cell.is_some_and(|cell| leaves(cell, axis, point[axis], direction * normal[axis], tolerance))
        };
        if !(is_flat && cells.into_iter().zip([-1.0, 1.0]).any(misses)) {
            copy_point(&mut kept, &all, index);
        }
    }
    kept
}

pub(super) fn copy_point(into: &mut Quadrature, from: &Quadrature, index: usize) {
    into.points.push(from.points[index]);
    into.weights.push(from.weights[index]);
    into.normals.push(from.normals[index]);
}
