//! Whether, and where, a feature of one operation reaches the values of the formulas.

use super::breaks::Break;
use super::spots::Spot;
use super::suspects::Axes;
use super::{Budget, resolution, sample_points};
use crate::graph::{Graph, Node};
use crate::interval::{Interval, Region, Tape, product};
use crate::{Binary, MAX_AXES};

/// A spot is dropped if it changes a coefficient by less than this fraction of the coefficient's size.
const ROUNDING: f64 = 1e-13;

/// Decides by interval arithmetic whether a break or a spot can change the values of the formulas.
pub(super) struct Influence<'a> {
    tape: Tape,
    roots: Vec<usize>,
    axes: &'a [Axes],
    domain: Region,
    /// For each operation, the change that is lost in rounding. It is found on first use.
    noise: Option<Vec<f64>>,
    /// Once this is spent, every feature is taken to matter everywhere.
    budget: Budget,
}

impl<'a> Influence<'a> {
    pub(super) fn new(graph: Graph, axes: &'a [Axes], domain: Region) -> Self {
        Self { tape: Tape(graph.nodes), roots: graph.roots, axes, domain, noise: None, budget: Budget::new() }
    }

    pub(super) fn is_significant(&mut self, spot: &Spot) -> bool {
        let noise = self.noise.take().unwrap_or_else(|| self.estimate_noise());
        let is_significant = self.may_matter(&spot.sources, &spot.region, Some(&noise));
        self.noise = Some(noise);
        is_significant
    }

    /// The box outside which `plane` has no effect, if it has any. Its sides snap to the nearest of `breaks`.
    pub(super) fn extent_of(&mut self, plane: &Break, breaks: &[Break]) -> Option<Region> {
        let mut slab = self.domain;
        let margin = 2.0 * resolution(slab[plane.axis]);
        slab[plane.axis] = Interval::new(plane.at - margin, plane.at + margin);
        if !self.may_matter(&plane.sources, &slab, None) {
            return None;
        }
        for axis in (0..MAX_AXES).filter(|&axis| axis != plane.axis) {
            let side = self.domain[axis];
            if side.width() > 0.0 {
                let low = self.first_effect(plane, slab, axis, [side.low, side.high]);
                let high = self.first_effect(plane, slab, axis, [side.high, side.low]);
                let [low, high] = [low, high].map(|end| snapped(end, axis, 2.0 * resolution(side), breaks));
                slab[axis] = Interval::new(low.min(high), low.max(high));
            }
        }
        slab[plane.axis] = self.domain[plane.axis];
        Some(slab)
    }

    /// How far one can go along `axis`, from `start` towards `end`, before `plane` may have an effect in `slab`.
    fn first_effect(&mut self, plane: &Break, mut slab: Region, axis: usize, [start, end]: [f64; 2]) -> f64 {
        let step = resolution(self.domain[axis]);
        let mut clear = start;
        let mut affected = end;
        // The first trial settles the common case, a plane that matters up to the edge.
        let mut trial = start + step.copysign(end - start);
        while (affected - clear).abs() > 1.5 * step {
            slab[axis] = Interval::new(clear.min(trial), clear.max(trial));
            if self.may_matter(&plane.sources, &slab, None) {
                affected = trial;
            } else {
                clear = trial;
            }
            trial = clear.midpoint(affected);
        }
        clear
    }

    /// Whether the variation of the operations `sources` in `region` may change a formula. It carries a bound on that
    /// change forward, and forgets it where it is no more than `noise`.
    fn may_matter(&mut self, sources: &[usize], region: &Region, noise: Option<&[f64]>) -> bool {
        if self.budget.spend(&self.tape, Budget::ENCLOSURE).is_none() {
            return true;
        }
        let enclosures = self.tape.enclose_all(region);
        let values = |position: usize| enclosures[position].values;
        let mut changes = vec![0.0; enclosures.len()];
        sources.iter().for_each(|&source| changes[source] = f64::INFINITY);
        for (position, node) in self.tape.0.iter().enumerate() {
            let inherited = match *node {
                Node::Binary(Binary::Add | Binary::Sub, a, b) => changes[a] + changes[b],
                Node::Binary(Binary::Mul, a, b) => {
                    product(changes[a], values(b).magnitude()) + product(changes[b], values(a).magnitude())
                }
                Node::Select(test, a, b) if changes[test] == 0.0 => match values(test).decision() {
                    Some(holds) => changes[if holds { a } else { b }],
                    None => changes[a].max(changes[b]),
                },
                _ if node.operands().any(|&operand| changes[operand] > 0.0) => f64::INFINITY,
                _ => 0.0,
            };
            let own = values(position);
            let change = (changes[position] + inherited).min(if own.may_be_nan { f64::INFINITY } else { own.width() });
            changes[position] = if noise.is_some_and(|noise| change <= noise[position]) { 0.0 } else { change };
        }
        self.roots.iter().any(|&root| changes[root] > 0.0)
    }

    /// The rounding error of each coefficient, which is a largest subformula of coordinates only. Zero for the rest.
    fn estimate_noise(&self) -> Vec<f64> {
        let mut is_inner = vec![false; self.tape.0.len()];
        for (node, _) in self.tape.0.iter().zip(self.axes).filter(|(_, axes)| axes.is_some()) {
            node.operands().for_each(|&operand| is_inner[operand] = true);
        }
        let mut noise = vec![0.0_f64; self.tape.0.len()];
        let mut values = Vec::new();
        for point in sample_points(self.domain) {
            self.tape.evaluate(&point, &mut values);
            for (position, value) in values.iter().enumerate() {
                if self.axes[position].is_some() && !is_inner[position] && value.is_finite() {
                    noise[position] = noise[position].max(ROUNDING * value.abs());
                }
            }
        }
        noise
    }
}

/// The position of a break along `axis` that is within `tolerance` of `at`, or else `at`.
fn snapped(at: f64, axis: usize, tolerance: f64, breaks: &[Break]) -> f64 {
    let next = breaks.partition_point(|plane| (plane.axis, plane.at) < (axis, at - tolerance));
    breaks.get(next).filter(|plane| plane.axis == axis && plane.at <= at + tolerance).map_or(at, |plane| plane.at)
}
