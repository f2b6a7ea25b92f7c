//! The places at which formulas of the coordinates may be infinite.

use rustc_hash::FxHashSet;

use crate::graph::{Graph, Node};
use crate::{Binary, Expr, Unary, Var};

/// A search ends with more boxes than this, as it does along a slanted line or a curve of poles.
pub const MOST_BOXES_AT_POLES: usize = 64;

/// A box is halved so often to bring it down to rounding.
const HALVINGS: usize = 56;

/// An interval for each coordinate. Some may be flat.
type Intervals = Vec<[f64; 2]>;

/// The subformulas of the coordinates alone at whose zeros some formulas may be infinite.
#[derive(Clone, Debug, Default)]
pub struct Divisors(Vec<Expr>);

impl Divisors {
    /// Those of quotients, negative powers, logarithms and tangents.
    pub fn new<'a>(formulas: impl IntoIterator<Item = &'a Expr>) -> Self {
        let mut seen = FxHashSet::default();
        let is_of_coordinates = |divisor: &Expr| divisor.vars().iter().all(|var| matches!(var, Var::Coordinate(_)));
        let all = Graph::new(formulas).exprs.into_iter().filter_map(divisor_of);
        let varying = all.filter(|divisor| divisor.as_constant().is_none() && !divisor.has_fields());
        Self(varying.filter(|divisor| seen.insert(divisor.clone()) && is_of_coordinates(divisor)).collect())
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The first that may be zero in a box.
    pub fn vanishing_in(&self, intervals: &[[f64; 2]]) -> Option<&Expr> {
        self.0.iter().find(|divisor| divisor.bounds(intervals).is_some_and(|[least, most]| least <= 0.0 && most >= 0.0))
    }

    /// A box halved along the axes that tell the poles' place, or else along all. `None` if rounding leaves no room.
    pub fn halve(&self, intervals: &[[f64; 2]]) -> Option<Vec<Intervals>> {
        let is_open = |&axis: &usize| {
            let [lower, upper] = intervals[axis];
            upper - lower > 4.0 * f64::EPSILON * lower.abs().max(upper.abs())
        };
        let has_a_clear_end = |&axis: &usize| {
            let side = |end: f64| [&intervals[..axis], &[[end; 2]], &intervals[axis + 1..]].concat();
            intervals[axis].iter().any(|&end| self.vanishing_in(&side(end)).is_none())
        };
        let mut axes = Vec::from_iter((0..intervals.len()).filter(is_open));
        if axes.iter().any(has_a_clear_end) {
            axes.retain(has_a_clear_end);
        }
        let halve = |parts: Vec<Intervals>, &axis: &usize| {
            let [lower, upper] = intervals[axis];
            let halves = [[lower, lower.midpoint(upper)], [lower.midpoint(upper), upper]];
            let with = |part: &Intervals| halves.map(|half| [&part[..axis], &[half], &part[axis + 1..]].concat());
            parts.iter().flat_map(with).collect()
        };
        (!axes.is_empty()).then(|| axes.iter().fold(vec![intervals.to_vec()], halve))
    }

    /// Boxes at the poles that are points, or lie along the axes. Along each axis, one is flat or spans the domain.
    pub fn locate(&self, domain: &[[f64; 2]]) -> Vec<Intervals> {
        let of_divisor = |divisor: &Expr| {
            let own = Self(vec![divisor.clone()]);
            let mut boxes = Vec::from_iter(own.vanishing_in(domain).map(|_| domain.to_vec()));
            // Along an axis that the divisor does not read, the pole spans the domain.
            let read = divisor.vars();
            let is_read = |axis: usize| read.contains(&Var::Coordinate(axis));
            for (axis, interval) in boxes.iter_mut().flatten().enumerate() {
                interval[1] = interval[usize::from(is_read(axis))];
            }
            for _ in 0..HALVINGS {
                let parts = boxes.iter().flat_map(|parent| own.halve(parent).unwrap_or_else(|| vec![parent.clone()]));
                boxes = parts.filter(|part| own.vanishing_in(part).is_some()).collect();
                if boxes.len() > MOST_BOXES_AT_POLES {
                    return Vec::new();
                }
            }
            let snapped = |(axis, [lower, upper]): (usize, [f64; 2])| match upper - lower {
                width if !is_read(axis) || width > super::RESOLUTION * (domain[axis][1] - domain[axis][0]) => {
                    domain[axis]
                }
                _ if lower <= 0.0 && upper >= 0.0 => [0.0; 2],
                _ => [lower.midpoint(upper); 2],
            };
            boxes.into_iter().map(|intervals| intervals.into_iter().enumerate().map(snapped).collect()).collect()
        };
        self.0.iter().take(MOST_BOXES_AT_POLES).flat_map(of_divisor).collect()
    }
}

/// The formula at whose zeros an operation is infinite.
pub(super) fn divisor_of(expr: &Expr) -> Option<Expr> {
    match expr.node() {
        Node::Binary(Binary::Div, _, divisor) | Node::Unary(Unary::Log, divisor) => Some(divisor.clone()),
        Node::Binary(Binary::Pow, base, exponent) if exponent.as_constant()? < 0.0 => Some(base.clone()),
        Node::Unary(Unary::Tan, a) => Some(a.apply(Unary::Cos)),
        _ => None,
    }
}
