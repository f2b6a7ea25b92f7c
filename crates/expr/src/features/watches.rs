//! The subformulas that show where a formula of the fields may do something narrow.
//!
//! Where that happens depends on the solution, so it cannot be searched for beforehand. But the operands of the
//! operations in question are smooth where the fields are. So a solver can follow them between its points.

use rustc_hash::FxHashSet;

use super::poles::divisor_of;
use crate::graph::{Graph, Node};
use crate::{Binary, Expr, Unary};

/// A front is lost in rounding when its operand is this far from zero: `exp(-36)` is 2e-16.
const REACH_OF_A_FRONT: f64 = 36.0;

/// A formula of the fields, near certain values of which some operation changes quickly.
#[derive(Clone, Debug, PartialEq)]
pub struct Watch {
    /// The formula to follow.
    pub operand: Expr,
    /// Those values, ascending.
    pub levels: Vec<f64>,
    /// What the operation does there.
    pub onset: Onset,
}

/// What an operation does as its operand nears a level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Onset {
    /// It jumps or kinks, as a test, `max` or a table does.
    Switch,
    /// It changes wholly when the operand changes by one, as `exp` and `tanh` do.
    Front,
    /// It grows without bound, as a quotient does.
    Pole,
}

impl Watch {
    /// Whether an operand with these values in a cell may do something between them, or just beyond them.
    pub fn may_reach(&self, values: &[f64]) -> bool {
        let finite = values.iter().filter(|value| value.is_finite());
        let [least, greatest] = finite.fold([f64::MAX, f64::MIN], |[a, b], &value| [a.min(value), b.max(value)]);
        let range = greatest - least;
        let gap = self.distance(least.midpoint(greatest)) - range / 2.0;
        match self.onset {
            Onset::Front => range > 1.0 && gap < range.max(REACH_OF_A_FRONT),
            Onset::Switch | Onset::Pole => gap < range,
        }
    }

    /// How many levels lie between two values of the operand.
    pub fn crossings(&self, from: f64, to: f64) -> usize {
        let piece = |value: f64| self.levels.partition_point(|&level| level < value);
        if (to - from).is_nan() { 0 } else { piece(from).abs_diff(piece(to)) }
    }

    /// Whether something may hide beside a sample, given the samples next to it on a line. Those that are NaN do not count.
    ///
    /// An operand that passes a front, or reaches a level and turns back, is nearest to it at the sample beside that place.
    pub fn may_turn(&self, own: f64, neighbours: &[f64]) -> bool {
        let distance = self.distance(own);
        let change = neighbours.iter().map(|other| (other - own).abs()).fold(0.0, f64::max);
        let is_steep = match self.onset {
            Onset::Front => change > 1.0 && distance < change.max(REACH_OF_A_FRONT),
            Onset::Pole => distance < change,
            Onset::Switch => {
                let is_seen = distance == 0.0 || neighbours.iter().any(|&other| self.crossings(own, other) > 0);
                distance < change && !is_seen
            }
        };
        is_steep && !neighbours.iter().any(|&other| self.distance(other) < distance)
    }

    /// How far a value of the operand is from the nearest level.
    fn distance(&self, value: f64) -> f64 {
        let next = self.levels.partition_point(|&level| level < value);
        let nearest = &self.levels[next.saturating_sub(1)..self.levels.len().min(next + 1)];
        nearest.iter().map(|level| (value - level).abs()).fold(f64::INFINITY, f64::min)
    }
}

/// The distinct watches of some formulas.
pub fn find_watches(formulas: &[Expr]) -> Vec<Watch> {
    let mut seen = FxHashSet::default();
    let mut is_new = |watch: &Watch| {
        let levels = Vec::from_iter(watch.levels.iter().map(|level| level.to_bits()));
        seen.insert((watch.operand.clone(), levels, watch.onset))
    };
    let all = Graph::new(formulas).exprs.into_iter().filter(|expr| expr.has_fields()).flat_map(watches_of);
    all.filter(|watch| watch.operand.has_fields() && !watch.levels.is_empty() && is_new(watch)).collect()
}

fn watches_of(expr: &Expr) -> Vec<Watch> {
    let at_zero = |operand: Expr, onset: Onset| vec![Watch { operand, levels: vec![0.0], onset }];
    if let Some(divisor) = divisor_of(expr) {
        return at_zero(divisor, Onset::Pole);
    }
    match expr.node() {
        _ if expr.is_smooth_join() => Vec::new(),
        Node::Binary(Binary::Less | Binary::LessEqual | Binary::Min | Binary::Max, a, b) => {
            at_zero(a - b, Onset::Switch)
        }
        Node::Unary(Unary::Abs | Unary::Sign, a) => at_zero(a.clone(), Onset::Switch),
        Node::Unary(Unary::Floor, a) => at_zero((a * std::f64::consts::PI).apply(Unary::Sin), Onset::Switch),
        Node::Unary(Unary::Exp | Unary::Tanh | Unary::Erf | Unary::Erfc | Unary::Atan | Unary::Cosh, a) => {
            at_zero(a.clone(), Onset::Front)
        }
        Node::Binary(Binary::Atan2, a, b) => at_zero(a * a + b * b, Onset::Pole),
        Node::Binary(Binary::Pow, base, exponent) => match exponent.as_constant() {
            Some(power) if (0.0..=super::suspects::HARMLESS_POWER).contains(&power) => Vec::new(),
            _ => at_zero(exponent * (base * base).apply(Unary::Log) / 2.0, Onset::Front),
        },
        Node::Lookup(lookup, arguments) => {
            let table = &lookup.table;
            let of_argument = |(position, operand): (usize, &Expr)| {
                let spots = table.spots.iter().flat_map(|spot| spot[position]);
                let mut levels = Vec::from_iter(table.kinks[position].iter().copied().chain(spots));
                levels.sort_by(f64::total_cmp);
                levels.dedup();
                Watch { operand: operand.clone(), levels, onset: Onset::Switch }
            };
            arguments[..lookup.arity()].iter().enumerate().map(of_argument).collect()
        }
        _ => Vec::new(),
    }
}
