//! Replacing a rule on very many facets or edges by one with fewer of its points.

use std::f64::consts::PI;
use std::ops::RangeInclusive;

use nalgebra::{DMatrix, DVector};

use super::Quadrature;
use crate::{Bounds, Point};

/// The ten monomials up to degree two, each alone and times each component of the normal.
const MOMENTS: usize = 40;
/// Ever stronger damping of the change to the weights, relative to the area.
const DAMPINGS: [f64; 5] = [1e-10, 1e-8, 1e-6, 1e-4, 1e-2];
/// The fractions of itself by which a weight may change.
const CHANGES: RangeInclusive<f64> = -0.9..=3.0;

/// Keeps at most about `budget` points of a rule on a surface, and its total weight.
///
/// The points are sorted into the bins of a grid, whose lines crowd towards the sides as Gauss nodes do. In each bin,
/// the point nearest to the centroid takes all the weight. So no part of the surface goes without, however small it is.
pub(super) fn thin_out(rule: &Quadrature, hull: &Bounds, budget: usize) -> Quadrature {
    let angle = |point, axis| (1.0 - 2.0 * fraction(hull, point, axis)).clamp(-1.0, 1.0).acos() / PI;
    let angles = Vec::from_iter(rule.points.iter().map(|point| Point::from_fn(|axis, _| angle(point, axis))));
    let root = |number: f64| if hull.dimension == 3 { number.sqrt() } else { number };
    let mut steps = root(budget as f64).floor();
    loop {
        let bin = |i: usize| {
            let place = [0, 1, 2].map(|axis| (angles[i][axis] * steps).min(steps - 1.0) as u32);
            // The two sides of a thin wall, and the faces at an edge, stay apart.
            let axis = rule.normals[i].iamax();
            (place, axis, rule.normals[i][axis] > 0.0)
        };
        let mut binned = Vec::from_iter((0..angles.len()).map(|i| (bin(i), i)));
        binned.sort_unstable();
        let bins = binned.chunk_by(|a, b| a.0 == b.0);
        let excess = bins.clone().count() as f64 / budget as f64;
        if excess <= 1.0 || steps <= 1.0 {
            let mut thinned = Quadrature::default();
            bins.for_each(|bin| add_representative(&mut thinned, rule, bin.iter().map(|&(_, i)| i)));
            match_moments(&mut thinned, rule, hull);
            return thinned;
        }
        steps = (steps / root(excess)).floor().min(steps - 1.0).max(1.0);
    }
}

fn add_representative(thinned: &mut Quadrature, rule: &Quadrature, members: impl Iterator<Item = usize> + Clone) {
    let weight: f64 = members.clone().map(|i| rule.weights[i]).sum();
    let centroid: Point = members.clone().map(|i| rule.weights[i] / weight * rule.points[i]).sum();
    let distance = |&i: &usize| (rule.points[i] - centroid).norm_squared();
    if let Some(nearest) = members.min_by(|a, b| distance(a).total_cmp(&distance(b))) {
        thinned.push_with_normal(rule.points[nearest], weight, rule.normals[nearest]);
    }
}

/// Changes the weights as little as possible, so that they give the fine rule's integrals and fluxes of quadratics.
pub(super) fn match_moments(thinned: &mut Quadrature, fine: &Quadrature, hull: &Bounds) {
    let add_up = |rule: &Quadrature| {
        let mut sums = DVector::zeros(MOMENTS);
        for ((point, normal), weight) in rule.points.iter().zip(&rule.normals).zip(&rule.weights) {
            sums.iter_mut().zip(moments(point, normal, hull)).for_each(|(sum, moment)| *sum += weight * moment);
        }
        sums
    };
    let wanted = add_up(fine);
    let area = wanted[0];
    let deficit = wanted - add_up(thinned);
    let values = thinned.points.iter().zip(&thinned.normals).flat_map(|(point, normal)| moments(point, normal, hull));
    let values = DMatrix::from_iterator(MOMENTS, thinned.points.len(), values);
    let gram = DMatrix::from_fn(MOMENTS, thinned.points.len(), |i, j| values[(i, j)] * thinned.weights[j])
        * values.transpose();
    let changes = |damping: f64| {
        let mut damped = gram.clone();
        // The first moment is the area, which is never given up.
        (1..MOMENTS).for_each(|i| damped[(i, i)] += damping * area);
        let changes = values.tr_mul(&damped.cholesky()?.solve(&deficit));
        changes.iter().all(|change| CHANGES.contains(change)).then_some(changes)
    };
    if let Some(changes) = DAMPINGS.into_iter().find_map(changes) {
        thinned.weights.iter_mut().zip(&changes).for_each(|(weight, change)| *weight *= 1.0 + change);
    }
}

fn moments(point: &Point, normal: &Point, hull: &Bounds) -> [f64; MOMENTS] {
    let [x, y, z] = [0, 1, 2].map(|axis| 2.0 * fraction(hull, point, axis) - 1.0);
    let monomials = [1.0, x, y, z, x * x, y * y, z * z, x * y, y * z, z * x];
    let factors = [1.0, normal.x, normal.y, normal.z];
    std::array::from_fn(|i| monomials[i % monomials.len()] * factors[i / monomials.len()])
}

/// How far across a box a point lies along an axis.
fn fraction(hull: &Bounds, point: &Point, axis: usize) -> f64 {
    if hull.is_flat(axis) { 0.5 } else { (point[axis] - hull.lower[axis]) / hull.extent(axis) }
}
