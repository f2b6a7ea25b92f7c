//! Bounds on a function of one argument from a table.

use super::Interval;
use crate::tabulated::{Lookup, Query};

/// The most knots of a table that is bounded piece by piece.
const MOST_KNOTS: usize = 2000;

impl Lookup {
    /// Whether [`Self::bounds`] tightens as the argument's interval shrinks.
    pub(crate) fn has_bounds(&self) -> bool {
        (2..=MOST_KNOTS).contains(&self.table.knots.len()) && self.query != Query::Excess
    }

    /// Bounds on the result, from its Taylor polynomial about the middle of each piece.
    pub(crate) fn bounds(&self, argument: Interval) -> Interval {
        if !self.has_bounds() || argument.is_empty() {
            return Interval::ALL.or_nan(argument.may_be_nan);
        }
        let knots = &self.table.knots;
        let at = |lookup: &Self, x: f64| lookup.apply(std::array::from_fn(|_| x));
        let derivatives = Vec::from_iter(std::iter::successors(self.by_argument(0), |own| own.by_argument(0)).take(3));
        let first = knots.partition_point(|&knot| knot <= argument.low).saturating_sub(1);
        let pieces = knots[first..].windows(2).take_while(|piece| piece[0] < argument.high).map(|piece| {
            let [low, high] = [piece[0].max(argument.low), piece[1].min(argument.high)];
            let middle = low.midpoint(high);
            let mut term = 1.0;
            let mut radius = 0.0;
            for (derivative, order) in derivatives.iter().zip(1..) {
                term *= (high - middle) / f64::from(order);
                radius += term * at(derivative, middle).abs();
            }
            Interval::new(at(self, middle) - radius, at(self, middle) + radius)
        });
        let ends = Interval::around([at(self, argument.low), at(self, argument.high)]);
        pieces.fold(ends, Interval::hull).or_nan(argument.may_be_nan)
    }
}
