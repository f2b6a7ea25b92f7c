//! The search for jumps, kinks and narrow peaks in formulas, which a solver's sample points could miss.
//!
//! Only a few operations can make something narrow out of operands that are not, and `suspects` lists them. `breaks`
//! finds the planes where those of one coordinate switch, and `spots` searches the others by branch and bound.
//! `influence` then drops what has no effect on the formulas, such as a peak in the branch that an `if` does not take.
//! `tables` adds the features that functions from tables have of their own.
//!
//! `poles` finds where formulas are infinite, and `peaks` which boxes are too wide to integrate them.
//! `watches` is for formulas of the fields.

mod breaks;
mod influence;
mod peaks;
mod poles;
mod spots;
mod suspects;
mod tables;
mod watches;

use std::array;
use std::sync::LazyLock;

use crate::graph::{Graph, Node};
use crate::interval::{Interval, Region, Tape};
use crate::{Expr, MAX_AXES};
use influence::Influence;
pub use peaks::Peaks;
pub use poles::{Divisors, MOST_BOXES_AT_POLES};
use suspects::Suspects;
use tables::TableFeatures;
pub use watches::{Onset, Watch, find_watches};

/// The most breaks that [`find_features`] returns.
pub const MAX_BREAKS: usize = 8192;

/// The most spots that [`find_features`] returns.
pub const MAX_SPOTS: usize = 8192;

/// Places that are closer than this fraction of the domain count as one.
const RESOLUTION: f64 = 1e-8;

/// The number of points at which a box is sampled.
const SAMPLES: usize = 64;

/// Something in a formula that sample points could miss.
#[derive(Clone, Debug, PartialEq)]
pub enum Feature {
    /// The formulas jump or kink across the plane `x[axis] = at`: there a test, `min`, `max`, `abs`, `sign` or `floor`
    /// of that one coordinate switches.
    Break {
        /// The coordinate that is constant on the plane.
        axis: usize,
        /// Its value, to within rounding.
        at: f64,
        /// Bounds, along every axis, on where the plane matters. Along `axis` they are the domain's.
        within: Vec<[f64; 2]>,
    },
    /// A box around something narrow, or around a part of it: a peak, a dip, a steep front, or a small region where a
    /// test of several coordinates differs. A cell no wider than the box along each axis sees it with 6 Gauss points.
    Spot {
        /// The box. Along an axis on which the feature is not narrow, it spans the domain.
        bounds: Vec<[f64; 2]>,
    },
}

/// The result of [`find_features`].
#[derive(Clone, Debug, PartialEq)]
pub struct Features {
    /// The breaks, in order of axis and position, then the spots, and then the features of tables.
    pub found: Vec<Feature>,
    /// False if the search gave up, so that something narrow may be missing.
    pub is_complete: bool,
}

/// Finds the jumps, kinks and narrow features of the subformulas that depend on coordinates only.
///
/// `domain` has an interval for each coordinate, time included, and may be flat along some. Breaks closer than 1e-8 of
/// the domain are merged, and those at its ends are dropped. A pole is not a feature, since samples see it from afar.
/// The search gives up at [`MAX_BREAKS`], at [`MAX_SPOTS`], or after a fixed number of operations.
pub fn find_features(formulas: &[Expr], domain: &[[f64; 2]]) -> Features {
    // An arc that ends on an axis misses it by rounding, which would make a narrow peak of the pole of `1/r`.
    let snapped =
        |&[low, high]: &[f64; 2]| [low, high].map(|end| if end.abs() < 1e-13 * (high - low) { 0.0 } else { end });
    let region = Interval::region(&Vec::from_iter(domain.iter().map(snapped)));
    let graph = Graph::new(formulas);
    let of_tables = TableFeatures::new(&graph, &region, domain.len());
    let with_stand_ins = || Graph::new(formulas.iter().chain(&of_tables.stand_ins));
    let graph = if of_tables.stand_ins.is_empty() { graph } else { with_stand_ins() };
    let exact = without_tolerances(&graph);
    let graph = exact.as_ref().map_or(graph, Graph::new);
    let suspects = Suspects::new(&graph, &region);
    let mut budget = Budget::new();
    let breaks = breaks::find(&suspects.planar_switches, &region, &mut budget);
    let spots = spots::find(&suspects, &region, &mut budget);

    let bounds = |region: Region| region.iter().take(domain.len()).map(|side| [side.low, side.high]).collect();
    let mut influence = Influence::new(graph, &suspects.axes, region);
    let mut found = Vec::new();
    for plane in &breaks {
        if let Some(within) = influence.extent_of(plane, &breaks) {
            found.push(Feature::Break { axis: plane.axis, at: plane.at, within: bounds(within) });
        }
    }
    let spots = spots.into_iter().filter(|spot| influence.is_significant(spot));
    found.extend(spots.map(|spot| Feature::Spot { bounds: bounds(spot.region) }));
    found.extend(of_tables.found.iter().cloned());
    Features { found, is_complete: !budget.has_given_up }
}

/// The formulas with every `==` made exact, if they have any. Its tolerance follows the size of the whole scene, so
/// along a short axis it would count as a thin band.
fn without_tolerances(graph: &Graph) -> Option<Vec<Expr>> {
    let exact = |expr: &Expr, node: Node<&Expr>| match node {
        Node::Binary(op, size, _) if expr.is_equality() => size.combine(op, &0.0.into()),
        _ => Expr::build(node),
    };
    graph.exprs.iter().any(|expr| expr.is_equality()).then(|| graph.fold(exact))
}

/// The work that is left, counted in evaluations of one operation at one point, so that results are reproducible.
struct Budget {
    left: usize,
    has_given_up: bool,
}

impl Budget {
    const TOTAL: usize = 40_000_000;
    /// The cost of an enclosure, in evaluations at a point.
    const ENCLOSURE: usize = 16;

    fn new() -> Self {
        Self { left: Self::TOTAL, has_given_up: false }
    }

    /// Pays for evaluating `tape` at some points, or gives up.
    fn spend(&mut self, tape: &Tape, points: usize) -> Option<()> {
        self.left = self.left.saturating_sub(tape.0.len() * points);
        if self.is_spent() { self.give_up() } else { Some(()) }
    }

    fn is_spent(&self) -> bool {
        self.left == 0
    }

    fn give_up<T>(&mut self) -> Option<T> {
        self.has_given_up = true;
        None
    }
}

/// The shortest length that is told apart along a side of the domain. Far from the origin, rounding sets it.
fn resolution(side: Interval) -> f64 {
    (RESOLUTION * side.width()).max(16.0 * f64::EPSILON * side.magnitude())
}

/// [`SAMPLES`] evenly spread points in a box. They are Halton's: a lattice has rows, along which a stripe looks wide.
fn sample_points(region: Region) -> impl Iterator<Item = [f64; MAX_AXES]> {
    fn radical_inverse(index: usize, base: usize) -> f64 {
        if index == 0 { 0.0 } else { ((index % base) as f64 + radical_inverse(index / base, base)) / base as f64 }
    }
    static IN_UNIT_BOX: LazyLock<[[f64; MAX_AXES]; SAMPLES]> =
        LazyLock::new(|| array::from_fn(|index| [2, 3, 5, 7].map(|base| radical_inverse(index + 1, base))));
    IN_UNIT_BOX.iter().map(move |unit| array::from_fn(|axis| region[axis].low + region[axis].width() * unit[axis]))
}
