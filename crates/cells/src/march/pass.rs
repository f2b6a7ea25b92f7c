//! One pass from the first time to the last, which chooses each slab's length and mesh.

use seamline_nets::{Cell, Cells};
use serde::{Deserialize, Serialize};

use super::slab::{Slab, Solutions, Task};
use super::totals::Totals;
use super::{span, when};
use crate::answer::{Answer, Doubt};
use crate::budget::{Budget, Failure};
use crate::dense::{flat_product, view};
use crate::formulation::Formulation;
use crate::mesh::{self, Aim, Element};
use crate::solver::Context;

/// A sudden start or jump is singular, and cannot be resolved. Within this share of the time after one, a slab's
/// tolerance is loosened so that it adds the same to the error over all the time.
const ONSET: f64 = 0.1;

/// A slab is kept if its error is within this factor of what is allowed. The next one aims well below that.
const LEEWAY: f64 = 1.5;

/// Cells are joined, or lose a degree, where the errors would still add up to only this share of the tolerance.
const COARSENING: f64 = 0.05;

/// The pass ends when this many slabs in a row have been as short as can be.
const MOST_SHORTEST: usize = 8;

/// The state of a pass between two slabs.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Pass {
    /// The relative error that one slab may add.
    pub(super) tolerance: f64,
    mesh: Vec<Element>,
    pub(super) now: f64,
    /// The length of the next slab.
    length: f64,
    /// The last time at which the data jumped, or the first time.
    onset: f64,
    /// How many slabs have been too inexact since the last that was kept.
    rejections: usize,
    /// How many slabs in a row were as short as can be.
    shortest: usize,
    /// The solutions so far, and on the last slab.
    whole: Solutions,
    last: Option<Solutions>,
    pub(super) totals: Totals,
    pub(super) work: f64,
}

impl Pass {
    pub(super) fn new(context: &Context, tolerance: f64) -> Self {
        let formulation = &context.formulation;
        let [first, last] = span(formulation);
        // More digits call for a higher degree, which costs more the more axes space has.
        let digits = -tolerance.log10();
        let for_first_order =
            [3.0 + digits, 2.0 + 0.8 * digits, 1.0 + 0.6 * digits, 1.0 + 0.4 * digits][formulation.dimension];
        let order = formulation.time_orders.iter().copied().fold(1, usize::max);
        let time_degree = (for_first_order.round() as usize + 2 * (order - 1)).clamp(2 * order, 14);
        let empty = Cells::new(formulation.fields, Vec::new(), Vec::new());
        Self {
            tolerance,
            mesh: mesh::coarsest(formulation, tolerance, Some([first, last]), time_degree),
            now: first,
            length: (last - first) / 4.0,
            onset: first,
            rejections: 0,
            shortest: 0,
            whole: [empty.clone(), empty],
            last: None,
            totals: Totals::default(),
            work: 0.0,
        }
    }

    /// Tries one slab. Gives a doubt if there is no way on.
    pub(super) fn step(&mut self, context: &Context, budget: &Budget) -> Result<Option<Doubt>, Failure> {
        let formulation = &context.formulation;
        let [first, last] = span(formulation);
        let shortest = mesh::narrowest(formulation, formulation.dimension, self.now);
        let is_ahead = |&stop: &f64| stop > self.now + shortest && stop < last - shortest;
        let stop = context.stops.iter().copied().find(is_ahead).unwrap_or(last);
        let slabs_to_stop = ((stop - self.now) / self.length.max(shortest) - 0.1).ceil();
        let end = if slabs_to_stop > 1.0 { self.now + (stop - self.now) / slabs_to_stop } else { stop };
        let length = end - self.now;
        let is_shortest = length < 2.0 * shortest;
        let breakdown = Some(Doubt::Breakdown(when(formulation, self.now)));

        let mut mesh = self.mesh.clone();
        mesh.iter_mut().for_each(|element| element.cell.time = Some([self.now, end]));
        let mesh = context.landmarks.apply(formulation, mesh, formulation.dimension);
        let loosening = (ONSET * (last - first) / (end - self.onset)).sqrt().max(1.0);
        let allowed = self.tolerance * if formulation.dimension == 0 { 1.0 } else { loosening };
        let task = Task {
            formulation,
            mesh: &mesh,
            past: self.last.as_ref(),
            totals: &self.totals,
            tolerance: self.tolerance,
            allowed,
            budget,
        };
        let mut slab = match task.solve() {
            Err(Failure::Diverged | Failure::NotFinite(_)) if !is_shortest => {
                self.length = length / 4.0;
                return Ok(None);
            }
            Err(Failure::Diverged) => return Ok(breakdown),
            other => other?,
        };
        if slab.growth.is_unbounded && slab.error < crate::TRUSTED {
            return Ok(Some(Doubt::IllPosed));
        }

        // A field that starts from rest is tiny at first, so the first long slab that is tried says how large it will be.
        if self.totals.expected.is_empty() && slab.error < 1.0 {
            let share = (length / (last - first)).sqrt();
            self.totals.expected = slab.variations.iter().map(|variation| share * variation).collect();
        }
        let time_degree = mesh[0].cell.time_degree;
        let longest_for_growth = time_degree as f64 / 2.0 / slab.growth.rate;
        // An error in space has a tail in time too, which a shorter slab would not remove.
        let is_for_space = slab.in_space > allowed.max(3.0 * slab.in_time);
        let stretch = if is_for_space { 1.0 } else { self.stretch(allowed / slab.in_time, time_degree) };
        self.length = (length * stretch).min(longest_for_growth.max(length / 10.0));
        let is_kept = is_shortest || (slab.error <= LEEWAY * allowed && length <= LEEWAY * longest_for_growth);
        let outcome = slab.outcome.take().filter(|_| is_kept);
        self.mesh = self.adapted(context, &mesh, &slab, allowed, outcome.is_some());
        let Some((solutions, totals)) = outcome else {
            self.rejections += 1;
            let is_stuck = self.mesh == mesh && (is_shortest || self.length > 0.999 * length);
            return Ok(breakdown.filter(|_| is_stuck));
        };
        self.whole.iter_mut().zip(&solutions).for_each(|(whole, slab)| whole.append(slab));
        self.last = Some(solutions);
        self.totals = totals;
        self.now = end;
        self.rejections = 0;
        self.shortest = if is_shortest { self.shortest + 1 } else { 0 };
        if end == stop {
            self.onset = end;
            self.length = self.length.max((last - first) * 1e-2);
        }
        Ok(breakdown.filter(|_| self.shortest == MOST_SHORTEST))
    }

    /// How much longer the next slab is than one whose error in time was within the allowance by the factor `room`.
    fn stretch(&self, room: f64, time_degree: usize) -> f64 {
        let stretch = (0.5 * room).powf(1.0 / (time_degree + 1) as f64);
        // An error that does not fall with the order of the method is that of a singularity, which needs bolder cuts.
        if stretch < 1.0 && self.rejections > 0 { stretch.powi(2).max(0.05) } else { stretch.clamp(0.1, 3.0) }
    }

    /// The mesh for the slab after one.
    fn adapted(&self, context: &Context, mesh: &[Element], slab: &Slab, allowed: f64, is_kept: bool) -> Vec<Element> {
        // Where space has several axes, cells are dear, and they are added more sparingly.
        let [target, most] = if context.formulation.dimension < 2 { [0.2, 0.1] } else { [0.35, 0.3] };
        let share = target * allowed / slab.in_space;
        // A slab that is far too long is shortened first, since that changes what it needs in space.
        if share < 0.5 && (is_kept || slab.in_time < (1.5 * slab.in_space).max(allowed)) {
            let aim = Aim { next: share.max(most), last: share.max(most * most), may_cut_time: false };
            mesh::refine(context, mesh, &slab.sources, &slab.shapes, aim)
        } else if is_kept && context.formulation.dimension > 0 {
            let allowance = |cell: usize| COARSENING * self.tolerance / (slab.weights[cell] * mesh.len() as f64).sqrt();
            mesh::coarsen(&context.formulation, &context.landmarks, mesh, &slab.shapes, allowance)
        } else {
            mesh.to_vec()
        }
    }

    /// The pass as an answer. If it has not reached the end, its last state stands for the rest of the time.
    pub(super) fn answer(&self, formulation: &Formulation) -> Answer {
        let [mut model, mut richer] = self.whole.clone();
        let mut estimate = self.totals.estimate();
        let [_, last] = span(formulation);
        if self.now < last {
            estimate.errors = None;
            estimate.notes.push(format!("the solution was computed only up to {}", when(formulation, self.now)));
            if let Some([slab, _]) = &self.last {
                let rest = standing_still(slab, self.now, last);
                model.append(&rest);
                richer.append(&rest);
            }
        }
        Answer { model, richer, unknowns: Vec::new(), estimate }
    }
}

/// Cells that hold the state in which a slab ends, at `now`, until `end`.
fn standing_still(slab: &Cells, now: f64, end: f64) -> Cells {
    let mut coefficients = Vec::new();
    let mut rest = &slab.coefficients[..];
    for cell in slab.cells() {
        let at_end = cell.in_time(0, &[now]);
        let (own, later) = rest.split_at(slab.fields() * cell.size());
        for field in own.chunks(cell.size()) {
            coefficients
                .extend(flat_product(view(field, cell.modes().len()), view(at_end.columns(0), cell.time_degree + 1)));
        }
        rest = later;
    }
    let still = |cell: &Cell| Cell { time: Some([now, end]), time_degree: 0, ..cell.clone() };
    Cells::new(slab.fields(), slab.cells().iter().map(still).collect(), coefficients)
}
