//! Formulas of a surface's normal.

use crate::{Expr, Var};

/// The component along the normal of a vector, which has a formula for each axis.
pub fn along_normal(vector: impl IntoIterator<Item = Expr>) -> Expr {
    vector.into_iter().enumerate().map(|(axis, component)| component * Expr::var(Var::Normal(axis))).sum()
}

impl Expr {
    /// The same formula with the opposite normal, as it reads from the other side of a surface.
    #[must_use]
    pub fn with_reversed_normal(&self) -> Self {
        self.substitute(|var| matches!(var, Var::Normal(_)).then(|| -Self::var(var)))
    }
}
