//! Formulas of a body of revolution, on its axis.

use crate::graph::Node;
use crate::{Binary, Expr, Var};

impl Expr {
    /// The formula with each quotient `f/r` of fields replaced by its limit `df/dr` where `r < near`.
    ///
    /// `r` is the coordinate along `radial`. The hoop strain `u.r/r` is such a quotient, which is `0/0` on the axis.
    /// A quotient that holds another is left as it is.
    #[must_use]
    pub fn with_limits_on_axis(&self, radial: usize, near: f64) -> Self {
        let radius = Self::var(Var::Coordinate(radial));
        let is_near = radius.combine(Binary::Less, &near.into());
        let (changed, _) = self.fold(|original, node: Node<&(Expr, bool)>| {
            let holds_quotient = node.operands().any(|(_, holds_quotient)| *holds_quotient);
            match node.map(|(operand, _)| operand) {
                Node::Binary(Binary::Div, above, below)
                    if *below == radius && above.has_fields() && !holds_quotient =>
                {
                    (is_near.select(&above.diff(radial), original), true)
                }
                rebuilt if holds_quotient => (Self::build(rebuilt), true),
                _ => (original.clone(), false),
            }
        });
        changed
    }
}

/// `2*pi*r`: the factor that turns an integral over a section into one over the body of revolution.
pub fn circumference(radial: usize) -> Expr {
    Expr::var(Var::Coordinate(radial)) * std::f64::consts::TAU
}
