//! The fields of a family between its nodes.
//!
//! A point `x` of the domain at the values `p` is first taken back to the shape at the middle of the ranges, and from
//! there to the shape of each member. Along that path a field, or any of its derivatives, is a smooth function `f(p)`,
//! which is interpolated. The sensitivity at a fixed place leaves out the motion: `df/dp - grad(f) . dx/dp`.

use std::collections::BTreeSet;
use std::sync::{Arc, PoisonError};

use seamline_expr::Partial;

use crate::family::{Family, Member};
use crate::morph::Morph;

/// A field or one of its derivatives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Wanted {
    /// The position in the problem's list of fields.
    pub field: usize,
    /// The derivative in space and time.
    pub partial: Partial,
    /// The range by which it is differentiated too, if any.
    pub by: Option<usize>,
}

/// Rows that follow each other and have the same values of the ranges.
struct Group {
    rows: std::ops::Range<usize>,
    /// For each kind of sum, the weight of each member.
    weights: Vec<Vec<f64>>,
}

impl Family {
    /// A column for each wanted derivative, at points of a subdomain.
    ///
    /// `coordinates` has a column for each coordinate and any time, and `values` has one for each range.
    pub fn evaluate(
        &self,
        subdomain: usize,
        wanted: &[Wanted],
        coordinates: &[Vec<f64>],
        values: &[Vec<f64>],
    ) -> Vec<Vec<f64>> {
        let count = coordinates[0].len();
        let moving_by = |own: &Wanted| own.by.filter(|&range| self.ranges()[range].moves_shapes);
        let gradient = |own: Wanted| {
            (0..self.dimension).map(move |axis| Wanted { partial: own.partial.then(axis), by: None, ..own })
        };
        let gradients = wanted.iter().filter(|own| moving_by(own).is_some()).flat_map(|&own| gradient(own));
        let sums = sorted(wanted.iter().copied().chain(gradients));
        let plain = sorted(sums.iter().map(|own| (own.field, own.partial)));
        let kinds = sorted(sums.iter().map(|own| own.by).chain([None]));
        let groups = self.groups(values, &kinds);
        let middle = self.in_middle_shape(coordinates, &groups);

        let mut totals = vec![vec![0.0; count]; sums.len()];
        // For each kind of sum, that of each coordinate. For a range, it is the velocity `dx/dp`.
        let mut motions = vec![vec![vec![0.0; count]; self.dimension]; kinds.len()];
        for shape in 0..self.outlines.len() {
            let points = self.morph(shape).apply(&middle);
            for (node, member) in self.members().iter().enumerate().filter(|(_, member)| member.shape == shape) {
                let add = |total: &mut [f64], kind: usize, column: &[f64]| {
                    for Group { rows, weights } in &groups {
                        let terms = total[rows.clone()].iter_mut().zip(&column[rows.clone()]);
                        terms.for_each(|(total, value)| *total += weights[kind][node] * value);
                    }
                };
                let columns = self.of_member(member, subdomain, &plain, &points);
                for (own, total) in sums.iter().zip(&mut totals) {
                    add(total, index(&kinds, &own.by), &columns[index(&plain, &(own.field, own.partial))]);
                }
                for (kind, motion) in motions.iter_mut().enumerate().skip(1) {
                    motion.iter_mut().zip(&points).for_each(|(total, column)| add(total, kind, column));
                }
            }
        }

        let column = |own: &Wanted| {
            let mut column = totals[index(&sums, own)].clone();
            for (slope, velocity) in gradient(*own).zip(&motions[index(&kinds, &own.by)]) {
                let Some(slope) = moving_by(own).map(|_| &totals[index(&sums, &slope)]) else { break };
                column.iter_mut().zip(slope).zip(velocity).for_each(|((value, slope), speed)| *value -= slope * speed);
            }
            column
        };
        wanted.iter().map(column).collect()
    }

    /// The fields at the same points of a subdomain, for several sets of values of the ranges that give one shape.
    ///
    /// It has a column for each field, set after set. Each member is evaluated once, however many sets there are.
    pub fn fields_for_each(&self, subdomain: usize, coordinates: &[Vec<f64>], sets: &[&[f64]]) -> Vec<Vec<f64>> {
        let count = coordinates[0].len();
        let weights = Vec::from_iter(sets.iter().map(|values| self.grid().weights(self.basis(values, None))));
        let Some(first) = weights.first() else { return Vec::new() };
        let middle = self.in_middle_shape(coordinates, &[Group { rows: 0..count, weights: vec![first.clone()] }]);
        let fields = Vec::from_iter((0..self.members()[0].cells.fields()).map(|field| (field, Partial::VALUE)));
        let mut totals = vec![vec![0.0; count]; sets.len() * fields.len()];
        for shape in 0..self.outlines.len() {
            let points = self.morph(shape).apply(&middle);
            for (node, member) in self.members().iter().enumerate().filter(|(_, member)| member.shape == shape) {
                let columns = self.of_member(member, subdomain, &fields, &points);
                for (index, total) in totals.iter_mut().enumerate() {
                    let weight = weights[index / fields.len()][node];
                    total
                        .iter_mut()
                        .zip(&columns[index % fields.len()])
                        .for_each(|(total, value)| *total += weight * value);
                }
            }
        }
        totals
    }

    /// The fields of one member, at the images in its shape of points of the shape at the middle of the ranges.
    pub fn fields_of(&self, member: &Member, subdomain: usize, points: &[Vec<f64>]) -> Vec<Vec<f64>> {
        let fields = Vec::from_iter((0..member.cells.fields()).map(|field| (field, Partial::VALUE)));
        self.of_member(member, subdomain, &fields, &self.morph(member.shape).apply(points))
    }

    fn of_member(
        &self,
        member: &Member,
        subdomain: usize,
        wanted: &[(usize, Partial)],
        points: &[Vec<f64>],
    ) -> Vec<Vec<f64>> {
        // Between its landmarks a morph may take a point slightly across an interface, where derivatives jump.
        match self.has_moving_shapes() {
            true => member.cells.extend(subdomain, wanted, points),
            false => member.cells.evaluate(subdomain, wanted, points),
        }
    }

    /// The rows in groups, with the weights of the value and of the derivative by each range among `kinds`.
    fn groups(&self, values: &[Vec<f64>], kinds: &[Option<usize>]) -> Vec<Group> {
        let rows = Vec::from_iter(0..values[0].len());
        let group = |rows: &[usize]| {
            let own = Vec::from_iter(values.iter().map(|column| column[rows[0]]));
            let weights = kinds.iter().map(|&by| self.grid().weights(self.basis(&own, by))).collect();
            Group { rows: rows[0]..rows[0] + rows.len(), weights }
        };
        rows.chunk_by(|&a, &b| values.iter().all(|column| column[a] == column[b])).map(group).collect()
    }

    /// The points of the shape at the middle of the ranges that correspond to the given ones.
    fn in_middle_shape(&self, coordinates: &[Vec<f64>], groups: &[Group]) -> Vec<Vec<f64>> {
        let mut points = coordinates.to_vec();
        for Group { rows, weights } in groups.iter().filter(|_| self.has_moving_shapes()) {
            let morph = self.morph_between_nodes(&weights[0]);
            rows.clone().for_each(|row| morph.undo(&mut points, row));
        }
        points
    }

    /// The map to the outline that the members' outlines give with these weights.
    fn morph_between_nodes(&self, weights: &[f64]) -> Arc<Morph> {
        let mut by_shape = vec![0.0; self.outlines.len()];
        self.members().iter().zip(weights).for_each(|(member, weight)| by_shape[member.shape] += weight);
        let coordinate = |index: usize| self.outlines.iter().zip(&by_shape).map(|(own, w)| w * own[index]).sum();
        let outline: Vec<f64> = (0..self.outlines[0].len()).map(coordinate).collect();
        // The other ranges change the outline only by rounding.
        let rounding = 1e-13 * outline.iter().fold(0.0, |size: f64, x| size.max(x.abs()));
        let is_same = |other: &[f64]| other.iter().zip(&outline).all(|(a, b)| (a - b).abs() <= rounding);
        let latest = || self.cache.latest.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, morph)) = latest().as_ref().filter(|(other, _)| is_same(other)) {
            return Arc::clone(morph);
        }
        let morph = Arc::new(Morph::new(self.dimension, &self.outlines[0], &outline));
        *latest() = Some((outline, Arc::clone(&morph)));
        morph
    }
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    Vec::from_iter(BTreeSet::from_iter(items))
}

fn index<T: Ord>(sorted: &[T], item: &T) -> usize {
    sorted.binary_search(item).expect("the list was made from all that is looked up in it")
}
