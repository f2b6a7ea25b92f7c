//! The derivatives of a site's moments by the coefficients of one of its cells.
//!
//! A term is a slope times a derivative of a field. Its block is a sum of Kronecker products of a factor in time and one
//! in space: one product if the slope is the same at all times, and otherwise one for each time.

use faer::{Mat, MatRef};
use seamline_expr::Partial;
use seamline_geometry::gauss_legendre;
use seamline_nets::cells::Legendre;

use super::rule::{Grid, gauss_points};
use super::tables::Tables;
use super::{Side, Site, without_time};
use crate::dense::{add_scaled, dot, flat_product, product, view};

/// The terms of one misfit with the same field and the same order in time.
struct Group<'s> {
    misfit: usize,
    field: usize,
    time_order: usize,
    /// Those whose slope is one number.
    uniform: Vec<(Partial, f64)>,
    /// The others, with their slopes at all points.
    varying: Vec<(Partial, &'s [f64])>,
}

impl Site<'_> {
    /// Adds the derivatives of each moment by the coefficients of one side, given the slope of each term.
    ///
    /// `rows` has for each moment a weight, and the place to add its weighted derivatives to.
    pub(crate) fn add_jacobian(&self, side_number: usize, slopes: &[Vec<f64>], rows: &mut [(f64, &mut [f64])]) {
        let side = &self.sides[side_number];
        let dimension = side.cell.space.len();
        let moments = self.rule.moments.modes.len();
        let modes = side.cell.modes().len();
        let time_modes = side.cell.time_degree + 1;
        let in_time = side.cell.in_time(self.misfits.order(), &self.times);
        let mut factors = SpaceFactors { site: self, side, tables: None, along_axes: None, plain: Vec::new() };
        for group in self.groups(side_number, slopes, dimension) {
            let test = self.time_moments[group.misfit].matrix.as_ref();
            let trial = view(in_time.columns(group.time_order), self.times.len());
            let mut add = |time_moment: usize, time_mode: usize, factor: f64, block: &[f64]| {
                let first_row = (group.misfit * self.times.len() + time_moment) * moments;
                let first_column = (group.field * time_modes + time_mode) * modes;
                for ((weight, row), values) in rows[first_row..].iter_mut().zip(block.chunks(modes)) {
                    add_scaled(&mut row[first_column..], *weight * factor, values);
                }
            };
            let pairs = (0..time_modes).flat_map(|mode| (0..self.times.len()).map(move |moment| (moment, mode)));
            let is_steady = |slopes: &[f64]| slopes.chunks(self.rule.len).all(|now| now == &slopes[..self.rule.len]);
            if group.varying.iter().all(|(_, slopes)| is_steady(slopes)) {
                let block = factors.at_time(&group, 0);
                let in_time = product(test, trial);
                pairs.for_each(|(moment, mode)| add(moment, mode, in_time[(moment, mode)], &block));
            } else {
                let blocks = Vec::from_iter((0..self.times.len()).map(|time| factors.at_time(&group, time))).concat();
                let pairs = Vec::from_iter(pairs);
                let weight = |time: usize, pair: usize| test[(pairs[pair].0, time)] * trial[(time, pairs[pair].1)];
                let weights = Mat::from_fn(self.times.len(), pairs.len(), weight);
                let sums = flat_product(view(&blocks, moments * modes), weights.as_ref());
                pairs.iter().zip(sums.chunks(moments * modes)).for_each(|(pair, sum)| add(pair.0, pair.1, 1.0, sum));
            }
        }
    }

    fn groups<'s>(&self, side: usize, slopes: &'s [Vec<f64>], dimension: usize) -> Vec<Group<'s>> {
        let mut groups: Vec<Group> = Vec::new();
        for (term, slopes) in self.misfits.terms.iter().zip(slopes).filter(|(term, _)| term.input.side == side) {
            let is_uniform = slopes.iter().all(|&slope| slope == slopes[0]);
            if is_uniform && slopes[0] == 0.0 {
                continue;
            }
            let key = (term.misfit, term.input.index, usize::from(term.input.partial.0[dimension]));
            let known = groups.iter().position(|group| (group.misfit, group.field, group.time_order) == key);
            let position = known.unwrap_or_else(|| {
                groups.push(Group { misfit: key.0, field: key.1, time_order: key.2, uniform: vec![], varying: vec![] });
                groups.len() - 1
            });
            let partial = without_time(term.input.partial, dimension);
            match is_uniform {
                true => groups[position].uniform.push((partial, slopes[0])),
                false => groups[position].varying.push((partial, slopes)),
            }
        }
        groups
    }
}

/// Makes the factors in space, each a column of modes for each moment, and keeps what several terms share.
struct SpaceFactors<'a, 'f> {
    site: &'a Site<'f>,
    side: &'a Side,
    tables: Option<Tables>,
    /// On a grid: by axis and by order of derivative, the moments of the cell's polynomials along that axis.
    along_axes: Option<Vec<Vec<Mat<f64>>>>,
    /// The factors of terms with a slope of one.
    plain: Vec<(Partial, Vec<f64>)>,
}

impl SpaceFactors<'_, '_> {
    /// The sum over a group's terms, at one of the site's times.
    fn at_time(&mut self, group: &Group, time: usize) -> Vec<f64> {
        let rule = &self.site.rule;
        let modes = self.side.cell.modes().len();
        let mut block = if group.varying.is_empty() {
            vec![0.0; rule.moments.modes.len() * modes]
        } else {
            let mut at_points = vec![0.0; rule.len * modes];
            for &(partial, slopes) in &group.varying {
                let slopes = &slopes[time * rule.len..][..rule.len];
                let columns = self.tables().columns(partial).chunks(rule.len);
                for (sums, column) in at_points.chunks_mut(rule.len).zip(columns) {
                    sums.iter_mut().zip(column).zip(slopes).for_each(|((sum, value), slope)| *sum += slope * value);
                }
            }
            rule.moments_by_rows(&at_points)
        };
        for &(partial, slope) in &group.uniform {
            add_scaled(&mut block, slope, self.plain(partial));
        }
        block
    }

    fn tables(&mut self) -> &mut Tables {
        self.tables.get_or_insert_with(|| Tables::new(self.site, self.side))
    }

    fn plain(&mut self, partial: Partial) -> &[f64] {
        let position = self.plain.iter().position(|(known, _)| *known == partial).unwrap_or_else(|| {
            let rule = &self.site.rule;
            let factor = match &rule.grid {
                Some(grid) => self.on_grid(grid, partial),
                None => rule.moments_by_rows(self.tables().columns(partial)),
            };
            self.plain.push((partial, factor));
            self.plain.len() - 1
        });
        &self.plain[position].1
    }

    /// On a grid, a moment of a product is the product of moments along the axes.
    fn on_grid(&mut self, grid: &Grid, partial: Partial) -> Vec<f64> {
        let tests = &self.site.rule.moments.modes;
        let cell = &self.side.cell;
        let along_axes = self.along_axes.get_or_insert_with(|| {
            let test_degree = tests.iter().flatten().copied().max().unwrap_or(0).into();
            let along = |axis: usize| {
                let degrees = [test_degree, cell.degree];
                moments_along(grid.bounds[axis], cell.space[axis], grid.count, degrees, self.site.misfits.order())
            };
            (0..cell.space.len()).map(along).collect()
        });
        let mut factor = Vec::with_capacity(tests.len() * cell.modes().len());
        for test in tests {
            // An axis that the cell lacks has one polynomial, whose moment is one.
            let along = |axis: usize| match along_axes.get(axis) {
                Some(by_order) => by_order[usize::from(partial.0[axis])].col_as_slice(test[axis].into()),
                None => &[1.0],
            };
            let [first, second, third] = [0, 1, 2].map(along);
            let modes = cell.modes().iter().map(|mode| mode.map(usize::from));
            factor.extend(modes.map(|[i, j, k]| first[i] * second[j] * third[k]));
        }
        factor
    }
}

/// By order of derivative, the moments over `site` of the Legendre polynomials of `cell`: a column for each moment.
fn moments_along(site: [f64; 2], cell: [f64; 2], count: usize, degrees: [usize; 2], order: usize) -> Vec<Mat<f64>> {
    let points = gauss_points(site, count);
    let (nodes, weights) = gauss_legendre(points.len());
    let test_degree = if points.len() == 1 { 0 } else { degrees[0] };
    let tests = Legendre::new([-1.0, 1.0], test_degree, 0, nodes);
    let weighted = tests.columns(0).iter().zip(weights.iter().cycle()).map(|(value, weight)| value * weight / 2.0);
    let weighted = Vec::from_iter(weighted);
    let weighted: MatRef<f64> = view(&weighted, points.len());
    let trials = Legendre::new(cell, degrees[1], order, &points);
    let test = |degree: usize| weighted.col(degree).try_as_col_major().expect("the view is by columns").as_slice();
    let of_order = |order| Mat::from_fn(degrees[1] + 1, test_degree + 1, |i, j| dot(trials.column(order, i), test(j)));
    (0..=order).map(of_order).collect()
}
