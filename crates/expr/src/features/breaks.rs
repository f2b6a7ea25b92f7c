//! The planes where a formula of one coordinate switches, by interval bisection.

use super::suspects::PlanarSwitch;
use super::{Budget, MAX_BREAKS, resolution};
use crate::Unary;
use crate::graph::Number;
use crate::interval::{Interval, Region, Tape};

/// A formula that is exactly zero at three points within this fraction of the domain is taken as zero between them.
/// Enclosures cannot show that of, say, `abs(sin(x)) - sin(x)`.
const PLATEAU: f64 = 1.0 / 64.0;

/// The plane `x[axis] = at`, and the positions in the graph of the operations that switch there.
pub(super) struct Break {
    pub(super) axis: usize,
    pub(super) at: f64,
    pub(super) sources: Vec<usize>,
}

/// The breaks inside the domain, in order of axis and position.
pub(super) fn find(switches: &[PlanarSwitch], domain: &Region, budget: &mut Budget) -> Vec<Break> {
    let mut all = Vec::new();
    for switch in switches {
        if budget.is_spent() {
            break;
        }
        let tape = Tape::new(&switch.probe.formula);
        let mut search = RootSearch { switch, tape, domain, budget, roots: Vec::new(), values: Vec::new() };
        search.isolate(domain[switch.axis]);
        let as_break = |at| Break { axis: switch.axis, at, sources: switch.probe.sources.clone() };
        all.extend(search.roots.into_iter().map(as_break));
    }
    all.retain(|plane| {
        let side = domain[plane.axis];
        (plane.at - side.low).min(side.high - plane.at) > resolution(side)
    });
    all.sort_by(|a, b| a.axis.cmp(&b.axis).then(a.at.total_cmp(&b.at)));
    let clusters = all.chunk_by(|a, b| a.axis == b.axis && b.at - a.at <= resolution(domain[a.axis]));
    let mut merged: Vec<_> = clusters
        .map(|cluster| Break {
            sources: cluster.iter().flat_map(|plane| plane.sources.iter().copied()).collect(),
            ..cluster[cluster.len() / 2]
        })
        .collect();
    if merged.len() > MAX_BREAKS {
        merged.truncate(MAX_BREAKS);
        budget.has_given_up = true;
    }
    merged
}

/// The search for the roots of one switch. Its methods return `None` once it has given up.
struct RootSearch<'a> {
    switch: &'a PlanarSwitch,
    tape: Tape,
    domain: &'a Region,
    budget: &'a mut Budget,
    /// The roots so far, in rising order.
    roots: Vec<f64>,
    values: Vec<f64>,
}

impl RootSearch<'_> {
    fn value(&mut self, at: f64) -> Option<f64> {
        self.budget.spend(&self.tape, 1)?;
        let mut point = self.domain.map(|side| side.low);
        point[self.switch.axis] = at;
        Some(self.tape.evaluate(&point, &mut self.values))
    }

    /// Halves `span` until the formula keeps its state in each part, or is monotonic there.
    fn isolate(&mut self, span: Interval) -> Option<()> {
        let axis = self.switch.axis;
        let mut region = *self.domain;
        region[axis] = span;
        self.budget.spend(&self.tape, Budget::ENCLOSURE)?;
        let enclosure = self.tape.enclose(&region);
        let states = enclosure.values.apply(self.switch.state);
        if states.is_empty() || (states.width() == 0.0 && !states.may_be_nan) {
            return Some(());
        }
        let ends = [self.value(span.low)?, self.value(span.high)?];
        if enclosure.is_monotonic(axis) || span.width() <= resolution(self.domain[axis]) / 4.0 {
            return self.bisect(span, ends);
        }
        let [lower, upper] = span.halves();
        if span.width() <= PLATEAU * self.domain[axis].width() && ends == [0.0; 2] && self.value(lower.high)? == 0.0 {
            return Some(());
        }
        self.isolate(lower)?;
        self.isolate(upper)
    }

    /// Finds every change of state of a formula that is monotonic in `span`, and has the values `ends` at its ends.
    fn bisect(&mut self, span: Interval, ends: [f64; 2]) -> Option<()> {
        let [first, last] = ends.map(|value| Number::new(self.switch.state.apply(value)));
        if first == last || ends.iter().all(|value| value.is_nan()) {
            return Some(());
        }
        let side = self.domain[self.switch.axis];
        let [lower, upper] = span.halves();
        if lower.width().min(upper.width()) > f64::EPSILON * resolution(side) {
            let middle = self.value(lower.high)?;
            self.bisect(lower, [ends[0], middle])?;
            return self.bisect(upper, [middle, ends[1]]);
        }
        let is_floor = self.switch.state == Unary::Floor;
        let [low_miss, high_miss] = ends.map(|value| if is_floor { value - value.round() } else { value }.abs());
        let root = if low_miss < high_miss { span.low } else { span.high };
        if self.roots.last().is_none_or(|last| root - last > resolution(side) / 4.0) {
            self.roots.push(root);
        }
        // The two ends of the domain may be among the roots.
        if self.roots.len() > MAX_BREAKS + 2 { self.budget.give_up() } else { Some(()) }
    }
}
