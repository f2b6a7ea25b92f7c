//! What the problem itself says about where cells must end, and where they must be small.
//!
//! An estimate cannot find an error whose cause no quadrature point sees. So the first mesh has cuts at every flat face,
//! corner and jump in the data, and is graded towards small holes and narrow peaks.

use seamline_expr::{Divisors, Equation, Expr, Feature, find_features};
use seamline_geometry::Surface;

use super::corners::Corners;
use super::{Element, narrowest};
use crate::formulation::{Formulation, Part};
use crate::sites::to_intervals;

/// A boundary with more pieces than this is the polygon of a smooth one, and its pieces are no landmarks.
const MOST_PIECES: usize = 200;

/// A cell on a curved surface is at most this share of the surface's extent wide, so that it wraps round little of it.
const WIDEST_AT_CURVE: f64 = 0.8;

/// A cut for a small landmark is not carried across a cell that is this many times longer than the strip that it leaves.
const LONGEST_STRIP: f64 = 16.0;

/// A plane on which cells must end, or a box that they must resolve.
#[derive(Clone, Debug)]
struct Landmark {
    subdomain: usize,
    /// Where it lies, along each axis of space and time.
    bounds: Vec<[f64; 2]>,
    kind: Kind,
}

#[derive(Clone, Debug)]
enum Kind {
    Plane {
        axis: usize,
        at: f64,
    },
    /// A cell that meets it may be this wide along each axis.
    Spot {
        widths: Vec<f64>,
    },
}

/// The landmarks of a problem.
pub(crate) struct Landmarks {
    /// By subdomain, ascending.
    list: Vec<Landmark>,
    /// Whether no narrow feature of the formulas can have been missed.
    pub(crate) is_complete: bool,
    pub(super) corners: Corners,
    dimension: usize,
}

impl Landmarks {
    pub(crate) fn new(formulation: &Formulation) -> Self {
        let mut landmarks = Self {
            list: Vec::new(),
            dimension: formulation.dimension,
            is_complete: true,
            corners: Corners::new(Vec::new(), 0.0),
        };
        let span = formulation.problem.span();
        let with_time = |space: Vec<[f64; 2]>| Vec::from_iter(space.into_iter().chain(span));
        let mut surfaces = std::collections::BTreeMap::<usize, Vec<&Surface>>::new();
        for (between, seam) in &formulation.seams {
            between.iter().for_each(|&subdomain| surfaces.entry(subdomain).or_default().extend(&seam.surfaces));
        }
        for (&index, part) in &formulation.parts {
            let surfaces = Vec::from_iter(surfaces.remove(&index).into_iter().flatten().chain(&part.walls));
            landmarks.add_surfaces(index, &surfaces, span);
            let subdomain = part.subdomain;
            let space = to_intervals(&part.region.bounds());
            landmarks.add_formulas(index, &residuals(&subdomain.equations), &with_time(space.clone()));
            let at_start = Vec::from_iter(space.iter().copied().chain(span.map(|[first, _]| [first; 2])));
            landmarks.add_formulas(index, &residuals(&subdomain.initial), &at_start);
            if part.walls.len() == subdomain.walls.len() && part.walls.len() <= MOST_PIECES {
                for (wall, shares) in part.walls.iter().zip(&subdomain.shares) {
                    let formulas = wall_formulas(part, shares.keys().copied());
                    landmarks.add_formulas(index, &formulas, &with_time(to_intervals(&wall.bounds())));
                }
            } else {
                landmarks.add_formulas(
                    index,
                    &wall_formulas(part, 0..subdomain.boundary.len()),
                    &with_time(space.clone()),
                );
            }
            for point in &subdomain.points {
                let position = (0..formulation.dimension).map(|axis| [point.at[axis]; 2]).collect();
                landmarks.add_formulas(index, &residuals(&point.conditions), &with_time(position));
            }
            landmarks.add_formulas(index, &formulation.formulas_of_integrals(index), &with_time(space.clone()));
            landmarks.add_formulas(index, &formulation.problem.interface_data(index), &with_time(space));
        }
        let corner = |landmark: &Landmark| match landmark.kind {
            Kind::Plane { axis, at } if axis < formulation.dimension => {
                let mut corner = landmark.bounds[..formulation.dimension].to_vec();
                corner[axis] = [at; 2];
                Some(corner)
            }
            _ => None,
        };
        landmarks.corners =
            Corners::new(landmarks.list.iter().filter_map(corner).collect(), formulation.geometry.tolerance());
        landmarks
    }

    fn add_formulas(&mut self, subdomain: usize, formulas: &[Expr], domain: &[[f64; 2]]) {
        self.add_poles(subdomain, formulas, domain);
        let features = find_features(formulas, domain);
        self.is_complete &= features.is_complete;
        self.list.extend(features.found.into_iter().flat_map(|feature| match feature {
            Feature::Break { axis, at, within } => {
                vec![Landmark { subdomain, bounds: within, kind: Kind::Plane { axis, at } }]
            }
            Feature::Spot { bounds } => {
                let is_narrow =
                    |(own, whole): (&[f64; 2], &[f64; 2])| if own == whole { f64::INFINITY } else { own[1] - own[0] };
                let mut widths = Vec::from_iter(bounds.iter().zip(domain).map(is_narrow));
                // A spot on a wall reaches about as far into the domain as it is wide.
                let narrowest = widths[..self.dimension].iter().copied().fold(f64::INFINITY, f64::min);
                (0..self.dimension)
                    .filter(|&axis| domain[axis][0] == domain[axis][1])
                    .for_each(|axis| widths[axis] = 2.0 * narrowest);
                // The skirts of a peak reach past its bounds, and a wide cell there would have no point on them.
                let skirt = |(&[lower, upper], whole): (&[f64; 2], &[f64; 2])| {
                    [(2.0 * lower - upper).max(whole[0]), (2.0 * upper - lower).min(whole[1])]
                };
                let skirts = Landmark {
                    subdomain,
                    bounds: bounds.iter().zip(domain).map(skirt).collect(),
                    kind: Kind::Spot { widths: widths.iter().map(|width| 3.0 * width).collect() },
                };
                vec![Landmark { subdomain, bounds, kind: Kind::Spot { widths } }, skirts]
            }
        }));
    }

    /// Cells end at a pole, so that none has a point on it, and so that layers of them can close in on it.
    fn add_poles(&mut self, subdomain: usize, formulas: &[Expr], domain: &[[f64; 2]]) {
        for bounds in Divisors::new(formulas).locate(domain) {
            for (axis, (&[at, end], &[first, last])) in bounds.iter().zip(domain).enumerate() {
                let margin = 1e-8 * (last - first);
                if at == end && first + margin < at && at < last - margin {
                    self.list.push(Landmark { subdomain, bounds: bounds.clone(), kind: Kind::Plane { axis, at } });
                }
            }
        }
    }

    fn add_surfaces(&mut self, subdomain: usize, surfaces: &[&Surface], span: Option<[f64; 2]>) {
        let (flat, others): (Vec<&Surface>, Vec<&Surface>) =
            surfaces.iter().partition(|surface| surface.as_box().is_some());
        let mut add = |space: &[[f64; 2]], kind: Kind| {
            self.list.push(Landmark { subdomain, bounds: space.iter().copied().chain(span).collect(), kind });
        };
        for bounds in flat.iter().filter(|_| flat.len() <= 10 * MOST_PIECES).map(|face| to_intervals(&face.bounds())) {
            for (axis, interval) in bounds.iter().enumerate() {
                interval.iter().for_each(|&at| add(&bounds, Kind::Plane { axis, at }));
            }
        }
        let corners = Vec::from_iter(others.iter().flat_map(|surface| surface.corners()));
        for corner in corners.iter().filter(|_| corners.len() <= MOST_PIECES) {
            (0..2).for_each(|axis| add(&[[corner[0]; 2], [corner[1]; 2]], Kind::Plane { axis, at: corner[axis] }));
        }
        for bounds in
            others.iter().filter(|_| others.len() <= MOST_PIECES).map(|surface| to_intervals(&surface.bounds()))
        {
            let mut extents = Vec::from_iter(bounds.iter().map(|[lower, upper]| upper - lower));
            let own = extents.clone();
            extents.sort_by(f64::total_cmp);
            // The solution near a hole is singular at its centre, so no cell should surround that.
            for (axis, [lower, upper]) in bounds.iter().enumerate().filter(|&(axis, _)| own[axis] >= extents[1] / 2.0) {
                add(&bounds, Kind::Plane { axis, at: (lower + upper) / 2.0 });
            }
            let widths =
                own.iter().map(|extent| WIDEST_AT_CURVE * extent.max(extents[1])).chain(span.map(|_| f64::INFINITY));
            add(&bounds, Kind::Spot { widths: widths.collect() });
        }
    }

    /// The times at which a slab must end, ascending.
    pub(crate) fn times(&self, time_axis: usize) -> Vec<f64> {
        let of_landmark = |landmark: &Landmark| match &landmark.kind {
            &Kind::Plane { axis, at } if axis == time_axis => vec![at],
            Kind::Spot { widths } if widths[time_axis].is_finite() => landmark.bounds[time_axis].to_vec(),
            _ => Vec::new(),
        };
        let mut times = Vec::from_iter(self.list.iter().flat_map(of_landmark));
        times.sort_by(f64::total_cmp);
        times
    }

    /// The mesh with the cuts that the landmarks ask for, along its first `axes` axes.
    pub(crate) fn apply(&self, formulation: &Formulation, mesh: Vec<Element>, axes: usize) -> Vec<Element> {
        let mut done = Vec::new();
        for element in mesh {
            let subdomain = element.cell.subdomain;
            let first = self.list.partition_point(|landmark| landmark.subdomain < subdomain);
            let own = self.list[first..].iter().take_while(|landmark| landmark.subdomain == subdomain);
            let mut pending = vec![(element, Vec::from_iter(own))];
            while let Some((element, mut near)) = pending.pop() {
                near.retain(|landmark| landmark.concerns(formulation, &element, axes));
                match next_cut(&element, &near, formulation.dimension, axes) {
                    Some((axis, at)) => {
                        let parts = element.cut(formulation, axis, at).into_iter().rev();
                        pending.extend(parts.map(|part| (part, near.clone())));
                    }
                    None => done.push(element),
                }
            }
        }
        done
    }
}

impl Landmark {
    /// Whether it asks for a cut in a cell.
    fn concerns(&self, formulation: &Formulation, element: &Element, axes: usize) -> bool {
        let meets = self.bounds.iter().enumerate().all(|(axis, &[lower, upper])| {
            let own = element.interval(axis);
            let margin = if lower < upper { 0.0 } else { -narrowest(formulation, axis, lower) };
            own[0] + margin < upper && lower < own[1] - margin
        });
        meets
            && match &self.kind {
                &Kind::Plane { axis, at } => {
                    let [lower, upper] = element.interval(axis);
                    axis < axes && (at - lower).min(upper - at) > narrowest(formulation, axis, at)
                }
                Kind::Spot { widths } => {
                    (0..axes).any(|axis| element.width(axis) > widths[axis] && element.can_halve(formulation, axis))
                }
            }
    }

    /// The share of a cell's width along an axis that it covers.
    fn cover(&self, element: &Element, axis: usize) -> f64 {
        let [lower, upper] = element.interval(axis);
        (self.bounds[axis][1].min(upper) - self.bounds[axis][0].max(lower)).max(0.0) / (upper - lower)
    }
}

/// The plane that covers most of the cell and is nearest its middle, or else a halving towards a spot.
fn next_cut(element: &Element, near: &[&Landmark], dimension: usize, axes: usize) -> Option<(usize, f64)> {
    let middle = |axis: usize| (axis, element.middle(axis));
    let planes = near.iter().filter_map(|landmark| match landmark.kind {
        Kind::Plane { axis, at } => {
            let cover: f64 =
                (0..axes).filter(|&other| other != axis).map(|other| landmark.cover(element, other)).product();
            Some((cover - (at - middle(axis).1).abs() / element.width(axis), landmark, axis, at))
        }
        Kind::Spot { .. } => None,
    });
    if let Some((_, landmark, axis, at)) = planes.max_by(|a, b| a.0.total_cmp(&b.0)) {
        let [lower, upper] = element.interval(axis);
        let strip = (at - lower).min(upper - at);
        let is_too_long = |&other: &usize| {
            let is_sliver = element.width(other) > LONGEST_STRIP * strip && upper - lower > LONGEST_STRIP * strip;
            other != axis && axis < dimension && is_sliver && landmark.cover(element, other) < 0.25
        };
        return Some((0..dimension).find(is_too_long).map_or((axis, at), middle));
    }
    let excesses = near.iter().flat_map(|landmark| match &landmark.kind {
        Kind::Spot { widths } => Vec::from_iter((0..axes).map(|axis| (element.width(axis) / widths[axis], axis))),
        Kind::Plane { .. } => Vec::new(),
    });
    excesses.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, axis)| middle(axis))
}

fn residuals(equations: &[Equation]) -> Vec<Expr> {
    equations.iter().map(Equation::residual).collect()
}

/// The tests of a subdomain's boundary rules, and the conditions of some of them.
fn wall_formulas(part: &Part, rules: impl Iterator<Item = usize>) -> Vec<Expr> {
    let conditions = rules.flat_map(|rule| residuals(&part.subdomain.boundary[rule].conditions));
    part.tests().into_iter().chain(conditions).collect()
}
