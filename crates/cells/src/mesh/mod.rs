//! The mesh: boxes that fill each subdomain, cut by its boundary. They need not match face to face.

mod coarsen;
mod corners;
mod halve;
mod landmarks;
mod refine;
mod shape;

pub(crate) use coarsen::coarsen;
pub(crate) use halve::{halve_along, halve_widest};
pub(crate) use landmarks::Landmarks;
pub(crate) use refine::{Aim, refine};
use seamline_nets::Cell;
use serde::{Deserialize, Serialize};
pub(crate) use shape::{Focus, Shape};

use crate::formulation::Formulation;
use crate::sites::{to_bounds, to_intervals};

/// The degrees by which the space that measures an error is richer. One would miss half of the error of a solution that
/// is even or odd.
pub(crate) const ENRICHMENT: usize = 2;

/// The same in time, for a space of this dimension. A slab's moments favour its end, so they are neither even nor odd,
/// and one degree will do where a second is dear.
pub(crate) fn time_enrichment(dimension: usize) -> usize {
    if dimension < 2 { ENRICHMENT } else { 1 }
}

/// A cell of the mesh.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Element {
    pub(crate) cell: Cell,
    /// Whether the subdomain fills the box.
    pub(crate) is_full: bool,
    /// The cuts that made it, each as an axis and the interval that was cut.
    ancestry: Vec<(usize, [f64; 2])>,
}

/// One cell for each subdomain, over an interval of time if there is time.
pub(crate) fn coarsest(
    formulation: &Formulation,
    tolerance: f64,
    time: Option<[f64; 2]>,
    time_degree: usize,
) -> Vec<Element> {
    // A cell as wide as its distance from the nearest singularity gains most of a digit with each degree.
    let wanted = (-tolerance.log10() + 1.0).round() as usize;
    let axes = formulation.dimension + usize::from(time.is_some());
    let degree =
        lowest_degree(formulation).max(if formulation.dimension == 0 { 0 } else { wanted.min([0, 8, 8, 4, 4][axes]) });
    let whole = |(&subdomain, part): (&usize, &crate::formulation::Part)| {
        let cell = Cell { subdomain, space: to_intervals(&part.region.bounds()), degree, time, time_degree };
        Element { cell, is_full: part.region.as_box().is_some(), ancestry: Vec::new() }
    };
    formulation.parts.iter().map(whole).collect()
}

/// The same cells with higher degrees.
pub(crate) fn enriched(mesh: &[Element]) -> Vec<Element> {
    let mut mesh = mesh.to_vec();
    for Element { cell, .. } in &mut mesh {
        cell.degree += if cell.space.is_empty() { 0 } else { ENRICHMENT };
        cell.time_degree += if cell.time.is_none() { 0 } else { time_enrichment(cell.space.len()) };
    }
    mesh
}

/// The mesh that has some cells as its [`enriched`] one.
pub(crate) fn poorer(formulation: &Formulation, cells: &[Cell]) -> Vec<Element> {
    let element = |cell: &Cell| {
        let degree = cell.degree.saturating_sub(ENRICHMENT);
        let time_degree = cell.time_degree.saturating_sub(time_enrichment(cell.space.len()));
        Element::of(formulation, &Cell { degree, time_degree, ..cell.clone() })
    };
    cells.iter().map(element).collect()
}

/// The lowest degree in space that leaves a cell more free polynomials than its faces have constraints.
///
/// In the plane, a plate's four faces hold 24 moments, and a degree of 7 is the first to leave more free: 26.
fn lowest_degree(formulation: &Formulation) -> usize {
    match (formulation.dimension, formulation.space_order) {
        (0, _) => 0,
        (2.., 4) => 7,
        (_, order) => order.max(2) + 2,
    }
}

impl Element {
    /// The element of a model's cell.
    pub(crate) fn of(formulation: &Formulation, cell: &Cell) -> Self {
        let region = &formulation.parts[&cell.subdomain].region;
        let bounds = to_bounds(&cell.space);
        let is_full =
            region.as_box().is_some() || region.clip(&bounds).is_some_and(|clip| clip.is_full && clip.bounds == bounds);
        Self { cell: cell.clone(), is_full, ancestry: Vec::new() }
    }

    /// The interval along an axis of space or time.
    pub(crate) fn interval(&self, axis: usize) -> [f64; 2] {
        self.cell.space.get(axis).copied().or(self.cell.time).expect("the axis is one of the cell's")
    }

    pub(crate) fn width(&self, axis: usize) -> f64 {
        let [lower, upper] = self.interval(axis);
        upper - lower
    }

    pub(crate) fn middle(&self, axis: usize) -> f64 {
        let [lower, upper] = self.interval(axis);
        (lower + upper) / 2.0
    }

    fn interval_mut(&mut self, axis: usize) -> &mut [f64; 2] {
        self.cell.space.get_mut(axis).or(self.cell.time.as_mut()).expect("the axis is one of the cell's")
    }

    /// Whether both halves along an axis would be wide enough to tell their sides apart.
    fn can_halve(&self, formulation: &Formulation, axis: usize) -> bool {
        let [lower, upper] = self.interval(axis);
        upper - lower > 2.0 * narrowest(formulation, axis, lower)
    }

    /// The parts on each side of a plane that have some of the subdomain, each shrunk to it.
    fn cut(&self, formulation: &Formulation, axis: usize, at: f64) -> Vec<Self> {
        let [lower, upper] = self.interval(axis);
        let part = |interval: [f64; 2]| {
            let mut part = self.clone();
            part.ancestry.push((axis, [lower, upper]));
            *part.interval_mut(axis) = interval;
            if !part.is_full && axis < formulation.dimension {
                let clip = formulation.parts[&self.cell.subdomain].region.clip(&to_bounds(&part.cell.space))?;
                part.is_full = clip.is_full;
                for (own, tight) in part.cell.space.iter_mut().zip(to_intervals(&clip.bounds)) {
                    // A side that barely moves stays where its neighbour's is.
                    let slack = formulation.geometry.tolerance();
                    *own = [0, 1].map(|end| if (tight[end] - own[end]).abs() <= slack { own[end] } else { tight[end] });
                }
            }
            part.cell
                .space
                .iter()
                .all(|[lower, upper]| upper - lower > formulation.geometry.tolerance())
                .then_some(part)
        };
        [[lower, at], [at, upper]].into_iter().filter_map(part).collect()
    }

    fn halves(&self, formulation: &Formulation, axis: usize) -> Vec<Self> {
        self.cut(formulation, axis, self.middle(axis))
    }
}

/// The least width of a cell along an axis of space or time, near a coordinate.
pub(crate) fn narrowest(formulation: &Formulation, axis: usize, near: f64) -> f64 {
    match formulation.problem.span().filter(|_| axis == formulation.dimension) {
        Some([first, last]) => 1e-12 * near.abs() + 1e-16 * (last - first),
        None => 4.0 * formulation.geometry.tolerance(),
    }
}
