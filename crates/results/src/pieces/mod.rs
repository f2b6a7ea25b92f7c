//! Boxes that divide a volume or a face, such that a formula of a model is smooth in each.

mod crossings;
mod features;
mod support;

use std::f64::consts::TAU;

pub(crate) use features::cut_at_features;
use seamline_geometry::{Bounds, Point};
use seamline_model::Model;
use seamline_sampling::Cloud;
pub(crate) use support::{Body, Support};

/// By dimension, the boxes along the longest side of a subdomain whose model is smooth.
const GRID: [f64; 4] = [1.0, 32.0, 8.0, 3.0];
/// The degree of polynomials that stand for a smooth model in such a box, in space and in time.
const SMOOTH_DEGREE: usize = 6;
/// The intervals into which the time of a slab of networks is cut.
const STEPS_IN_SLAB: usize = 4;

/// Given a subdomain and points in it, some columns of values.
pub(crate) type Columns<'a> = &'a (dyn Fn(usize, &Cloud) -> Vec<Vec<f64>> + Sync);

/// The part of a [`Support`] in a box, at an instant or over an interval of time.
#[derive(Clone, Copy)]
pub(crate) struct Piece<'a> {
    pub(crate) support: &'a Support,
    pub(crate) bounds: Bounds,
    /// The degree of the model in space.
    pub(crate) degree: usize,
    /// The first and the last time, which are the same for an instant. `None` in a steady problem.
    pub(crate) time: Option<[f64; 2]>,
    time_degree: usize,
}

/// The points of a rule that a test has selected, with any times and normals.
#[derive(Default)]
pub(crate) struct Nodes {
    pub(crate) points: Cloud,
    pub(crate) weights: Vec<f64>,
    /// The sum of the weights, without the factor `2*pi*r` that they have in a body of revolution.
    pub(crate) section: f64,
    /// That sum over all the rule's points, whether the test selects them or not.
    pub(crate) whole: f64,
}

impl<'a> Piece<'a> {
    /// The model's cells, or else a grid, over some supports and over an instant or an interval of time.
    pub(crate) fn cover(supports: &'a [Support], model: &Model, time: Option<[f64; 2]>) -> Vec<Self> {
        let cells = match model {
            Model::Cells { cells, .. } => cells.cells(),
            Model::Family { family, values } if !family.has_moving_shapes() => {
                family.nearest(values.as_deref()).cells.cells()
            }
            Model::Family { .. } => {
                return supports.iter().flat_map(|support| Self::grid(support, time, &[])).collect();
            }
            Model::Series(_) => return Vec::new(),
            Model::Networks(networks) => {
                return supports.iter().flat_map(|support| Self::grid(support, time, &networks.cuts)).collect();
            }
        };
        let start = cells.iter().filter_map(|cell| Some(cell.time?[0])).fold(f64::INFINITY, f64::min);
        let mut pieces = Vec::new();
        for cell in cells {
            let time = match cell.time.zip(time) {
                // An instant between two slabs belongs to the earlier one.
                Some(([from, to], [first, last])) if first <= to && (from < last || from == start) => {
                    Some([from.max(first), to.min(last)])
                }
                Some(_) => continue,
                None => None,
            };
            let bounds = Bounds::from_intervals(&cell.space);
            for support in supports.iter().filter(|own| own.subdomain == cell.subdomain && !own.is_shadowed) {
                let piece = |bounds| Self { support, bounds, degree: cell.degree, time, time_degree: cell.time_degree };
                pieces.extend(support.within(&bounds).map(piece));
            }
        }
        let shadowed = supports.iter().filter(|support| support.is_shadowed);
        pieces.extend(shadowed.flat_map(|support| Self::grid(support, time, &[])));
        pieces
    }

    fn grid(support: &'a Support, time: Option<[f64; 2]>, cuts: &[f64]) -> Vec<Self> {
        let region = support.region.bounds();
        let step = (region.upper - region.lower).max() / GRID[region.dimension];
        let whole = region.grown(if support.face.is_some() { support.tolerance } else { 0.0 });
        let mut boxes = vec![whole];
        for axis in 0..whole.dimension {
            let count = (region.extent(axis) / step).round().max(1.0) as usize;
            let intervals = || equal_parts(whole.interval(axis), count);
            boxes =
                boxes.iter().flat_map(|own| intervals().map(|interval| own.with_interval(axis, interval))).collect();
        }
        let times = match time {
            Some([first, last]) if first < last => {
                let ends = [&[first], cuts, &[last]].concat();
                ends.windows(2).flat_map(|slab| equal_parts([slab[0], slab[1]], STEPS_IN_SLAB)).map(Some).collect()
            }
            _ => vec![time],
        };
        let piece = |bounds, time| Self { support, bounds, degree: SMOOTH_DEGREE, time, time_degree: SMOOTH_DEGREE };
        let boxes = boxes.iter().filter_map(|bounds| support.within(bounds));
        boxes.flat_map(|bounds| times.iter().map(move |&time| piece(bounds, time))).collect()
    }

    /// The same piece in a smaller box.
    pub(crate) fn narrowed(&self, bounds: Bounds) -> Self {
        Self { bounds, ..*self }
    }

    /// Whether a cut leaves two parts whose sides the geometry can tell apart.
    pub(crate) fn can_cut(&self, axis: usize, at: f64) -> bool {
        let [lower, upper] = self.bounds.interval(axis);
        (at - lower).min(upper - at) > 2.0 * self.support.tolerance
    }

    pub(crate) fn cut(&self, axis: usize, at: f64) -> [Self; 2] {
        let [lower, upper] = self.bounds.interval(axis);
        [[lower, at], [at, upper]].map(|interval| self.narrowed(self.bounds.with_interval(axis, interval)))
    }

    pub(crate) fn can_halve(&self) -> bool {
        (0..self.bounds.dimension).any(|axis| self.can_cut(axis, self.bounds.center()[axis]))
    }

    /// The piece, halved along every axis that allows it.
    pub(crate) fn halves(&self) -> Vec<Self> {
        let middle = self.bounds.center();
        let axes = (0..self.bounds.dimension).filter(|&axis| self.can_cut(axis, middle[axis]));
        axes.fold(vec![*self], |parts, axis| parts.iter().flat_map(|part| part.cut(axis, middle[axis])).collect())
    }

    /// A Gauss rule with `count` points along each axis of space.
    pub(crate) fn nodes(&self, count: usize) -> Nodes {
        let dimension = self.bounds.dimension;
        let rule = self.support.quadrature(&self.bounds, count);
        let times = self.times();
        let is_selected = |&index: &usize| {
            let face = self.support.face.as_ref();
            face.is_none_or(|face| face.selects(&rule.points[index], &rule.normals[index], times[0].0))
        };
        let selected = Vec::from_iter((0..rule.points.len()).filter(is_selected));
        let columns = |vectors: &[Point]| {
            let once = |axis: usize| Vec::from_iter(selected.iter().map(|&index| vectors[index][axis]));
            Vec::from_iter((0..dimension).map(|axis| once(axis).repeat(times.len())))
        };
        let mut points = Cloud::new(columns(&rule.points));
        if self.time.is_some() {
            points.coordinates.push(times.iter().flat_map(|&(time, _)| vec![time; selected.len()]).collect());
        }
        if self.support.face.is_some() {
            points.normals = columns(&rule.normals);
        }
        let circumference = |index: usize| self.support.radial.map_or(1.0, |axis| TAU * rule.points[index][axis].abs());
        let in_space = || selected.iter().map(|&index| rule.weights[index] * circumference(index));
        let weights = times.iter().flat_map(|&(_, factor)| in_space().map(move |weight| weight * factor)).collect();
        let duration: f64 = times.iter().map(|&(_, factor)| factor).sum();
        let section = duration * selected.iter().map(|&index| rule.weights[index]).sum::<f64>();
        Nodes { points, weights, section, whole: duration * rule.weights.iter().sum::<f64>() }
    }

    /// One point, at the piece's first time.
    pub(crate) fn cloud_at(&self, point: &Point) -> Cloud {
        let position = point.iter().take(self.bounds.dimension).copied();
        Cloud::new(position.chain(self.time.map(|[first, _]| first)).map(|value| vec![value]).collect())
    }

    /// Each time with its weight.
    fn times(&self) -> Vec<(f64, f64)> {
        let [first, last] = self.time.unwrap_or([0.0; 2]);
        if first == last {
            return vec![(first, 1.0)];
        }
        let (nodes, weights) = seamline_geometry::gauss_legendre(self.time_degree + 1);
        let half = (last - first) / 2.0;
        nodes.iter().zip(weights).map(|(node, weight)| (first + half * (1.0 + node), half * weight)).collect()
    }
}

fn equal_parts([start, end]: [f64; 2], count: usize) -> impl Iterator<Item = [f64; 2]> {
    let at = move |index: usize| if index == count { end } else { start + (end - start) * index as f64 / count as f64 };
    (0..count).map(move |index| [at(index), at(index + 1)])
}
