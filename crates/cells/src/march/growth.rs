//! How fast small disturbances grow, from the equations with their coefficients frozen (von Neumann's analysis).
//!
//! A long implicit step damps every fast mode, even one that should grow. Two such steps of different degree would agree,
//! and both be wrong. So no slab may be much longer than the fastest growth takes.

use std::collections::BTreeSet;

use seamline_geometry::Point;
use seamline_nets::Cell;

use super::frozen::Frozen;
use crate::TRUSTED;
use crate::dense::{dot, largest};
use crate::misfits::{Misfits, space_order};
use crate::space::Space;

/// What the frozen equations say of a slab.
pub(crate) struct Growth {
    /// The largest rate at which a disturbance that the cells resolve grows.
    pub(crate) rate: f64,
    /// Whether the rate rises without bound as disturbances get shorter.
    pub(crate) is_unbounded: bool,
}

impl Growth {
    /// That about a function. Coefficients are averaged over each subdomain at each of the slab's times, and over each cell.
    pub(crate) fn new(space: &Space, function: &[f64], scales: &[f64]) -> Self {
        let formulation = space.formulation;
        let dimension = formulation.dimension;
        let mut growth = Self { rate: 0.0, is_unbounded: false };
        let totals = space.totals(function, &[]);
        let mut known: Vec<Vec<f64>> = Vec::new();
        for sites in space.sites[..space.mesh.len()].chunk_by(|a, b| std::ptr::eq(a.misfits, b.misfits)) {
            let equations = sites[0].misfits;
            let volume: f64 = sites.iter().map(|site| site.rule.measure).sum();
            let mut means = vec![vec![0.0; equations.terms.len()]; sites[0].times.len()];
            let mut in_cells = Vec::new();
            let mut by_cell = Vec::new();
            for site in sites {
                let slopes = equations.slopes(&totals.given_to(site, space.values_at(site, function, &[])));
                for (term, slopes) in slopes.iter().enumerate() {
                    for (means, now) in means.iter_mut().zip(slopes.chunks(site.rule.len)) {
                        means[term] += site.rule.measure / volume * dot(now, &site.rule.moments.weights);
                    }
                }
                by_cell.push(Vec::from_iter(slopes.iter().map(|slopes| site.mean(slopes, |slope| slope))));
                in_cells.push(Vec::from_iter(slopes.iter().map(|slopes| slopes[slopes.len() / 2])));
            }
            for slopes in means {
                if !known.contains(&slopes) {
                    let frozen = Frozen { equations, slopes: &slopes, scales, dimension };
                    growth.rate = growth.rate.max(frozen.fastest(space));
                    known.push(slopes);
                }
            }
            for cell in with_extreme_slopes(&by_cell) {
                let frozen = Frozen { equations, slopes: &by_cell[cell], scales, dimension };
                growth.rate = growth.rate.max(frozen.fastest_within(&sites[cell].sides[0].cell));
            }
            let is_unbounded = |slopes: &Vec<f64>| Frozen { equations, slopes, scales, dimension }.is_unbounded(space);
            growth.is_unbounded |= extremes(equations, in_cells, dimension).iter().any(is_unbounded);
        }
        growth.rate += space.growth_through_integrals(function);
        growth
    }
}

/// Of the slopes at one point in each cell, those at which a term of its equation's highest order is least or greatest.
///
/// A slope that depends on the fields is known no better than they are. Where it is too small for its sign to be sure,
/// as a diffusivity `u` is ahead of a front, it is taken for zero.
fn extremes(equations: &Misfits, mut points: Vec<Vec<f64>>, dimension: usize) -> Vec<Vec<f64>> {
    for term in (0..equations.terms.len()).filter(|_| !equations.is_linear) {
        let unsure = TRUSTED * largest(points.iter().map(|slopes| slopes[term].abs()));
        let is_unsure = |slopes: &&mut Vec<f64>| slopes[term].abs() < unsure;
        points.iter_mut().filter(is_unsure).for_each(|slopes| slopes[term] = 0.0);
    }
    let mut extremes = Vec::new();
    for (index, term) in equations.terms.iter().enumerate() {
        let by_slope = |a: &&Vec<f64>, b: &&Vec<f64>| a[index].total_cmp(&b[index]);
        if space_order(term.input.partial, dimension) == equations.list[term.misfit].space_order {
            for slopes in [points.iter().min_by(by_slope), points.iter().max_by(by_slope)].into_iter().flatten() {
                if !extremes.contains(slopes) {
                    extremes.push(slopes.clone());
                }
            }
        }
    }
    extremes
}

/// The cells in which the slope of some term is least or greatest, unless it is the same in all.
fn with_extreme_slopes(by_cell: &[Vec<f64>]) -> BTreeSet<usize> {
    let of_term = |term: usize| {
        let by_slope = |&a: &usize, &b: &usize| by_cell[a][term].total_cmp(&by_cell[b][term]);
        let [least, greatest] = [(0..by_cell.len()).min_by(by_slope)?, (0..by_cell.len()).max_by(by_slope)?];
        let [low, high] = [by_cell[least][term], by_cell[greatest][term]];
        (high - low > TRUSTED * low.abs().max(high.abs())).then_some([least, greatest])
    };
    (0..by_cell[0].len()).filter_map(of_term).flatten().collect()
}

impl Frozen<'_> {
    /// The rate of a disturbance that stays within one cell, and so is half a wave across its narrowest side.
    fn fastest_within(&self, cell: &Cell) -> f64 {
        let width = |axis: usize| cell.space[axis][1] - cell.space[axis][0];
        let narrowest = (0..self.dimension).min_by(|&a, &b| width(a).total_cmp(&width(b)));
        narrowest.map_or(0.0, |axis| self.rate(Point::ith(axis, 1.0), std::f64::consts::PI / width(axis)))
    }

    /// The largest rate of uniform disturbances, and of waves along each axis from the longest to the shortest resolved.
    fn fastest(&self, space: &Space) -> f64 {
        let whole = space.formulation.geometry.bounds();
        let along = |axis: usize| {
            let finest = largest(space.mesh.iter().map(|element| element.cell.degree as f64 / element.width(axis)));
            let wavenumbers = std::iter::successors(Some(std::f64::consts::PI / whole.extent(axis)), |k| Some(2.5 * k));
            wavenumbers.take_while(move |&k| k <= finest).map(move |k| self.rate(Point::ith(axis, 1.0), k))
        };
        largest((0..self.dimension).flat_map(along).chain([self.rate(Point::x(), 0.0)]))
    }

    /// Whether waves a million times shorter than the domain grow, and the shorter the faster.
    fn is_unbounded(&self, space: &Space) -> bool {
        (0..self.dimension).any(|axis| {
            let short = 1e6 / space.formulation.geometry.bounds().extent(axis);
            let rate = self.rate(Point::ith(axis, 1.0), short);
            rate > 0.0 && self.rate(Point::ith(axis, 1.0), 4.0 * short) > 3.0 * rate
        })
    }
}
