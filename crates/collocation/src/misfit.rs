//! Formulas that the solution makes zero, and the points at which they are evaluated.

use seamline_engine::Points;
use seamline_expr::Expr;
use seamline_model::Term;
use seamline_problem::Weights;

/// What a misfit measures, which decides its weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The residual of an equation.
    Equation,
    /// A boundary or point condition.
    Condition,
    /// The state at the first time of a slab.
    Initial,
    /// A field less its observed value.
    Observation,
    /// The jump in a field across an interface.
    ValueJump,
    /// The jump in a flux, or in another derivative, across an interface.
    DerivativeJump,
    /// The jump in an equation's residual across an interface.
    ResidualJump,
}

impl Role {
    /// Whether such a misfit says what the fields are somewhere, rather than how they change.
    pub fn is_given(self) -> bool {
        matches!(self, Self::Condition | Self::Initial | Self::Observation)
    }

    /// The weight of such a misfit's square in the loss. The paper's eq. 7 measures a jump in value from the two sides'
    /// average, which quarters its square.
    pub fn weight(self, weights: &Weights) -> f64 {
        match self {
            Self::Equation => weights.equation.unwrap_or(1.0),
            Self::Condition => weights.boundary.unwrap_or(20.0),
            Self::Initial => weights.initial.unwrap_or(20.0),
            Self::Observation => weights.data.unwrap_or(20.0),
            Self::ValueJump => weights.interface.unwrap_or(20.0) / 4.0,
            Self::DerivativeJump => weights.interface_derivatives.unwrap_or(1.0),
            Self::ResidualJump => weights.interface_residual.unwrap_or(1.0),
        }
    }
}

/// A formula, in the problem's units, that the solution makes zero.
#[derive(Clone, Debug)]
pub struct Misfit {
    /// What the formula measures.
    pub role: Role,
    /// Its fields on side `i` are those of the term's subdomain `i`.
    pub formula: Expr,
}

/// Points of one loss term at which the same misfits apply.
#[derive(Clone, Debug)]
pub struct Site {
    /// The loss term.
    pub term: Term,
    /// Values that are given point by point, such as observations, are further coordinates of the points.
    pub points: Points,
    /// The formulas that must vanish at each point.
    pub misfits: Vec<Misfit>,
    /// For a grid of an mSPINN pool, how many of its term's grids a step uses.
    pub batch: Option<usize>,
}

/// The highest order of derivative along the `dimension` axes of space in some formulas, of one field or of any.
pub fn order<'a>(formulas: impl IntoIterator<Item = &'a Expr>, field: Option<usize>, dimension: usize) -> usize {
    let fields = formulas.into_iter().flat_map(Expr::fields);
    let fields = fields.filter(|found| field.is_none_or(|index| index == found.index));
    fields.map(|found| found.partial.0[..dimension].iter().sum::<u8>().into()).max().unwrap_or(0)
}
