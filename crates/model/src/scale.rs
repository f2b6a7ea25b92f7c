//! The maps from numbers near one, which networks work with, to fields and constants in the problem's units.

use seamline_expr::{Expr, Unary, Var};
use seamline_problem::Unknown;
use serde::{Deserialize, Serialize};

/// A field is `offset + size * output`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FieldScale {
    /// The field where the network gives zero.
    pub offset: f64,
    /// The field's change for a unit of the network's output.
    pub size: f64,
}

impl FieldScale {
    /// The field is the output itself.
    pub const IDENTITY: Self = Self { offset: 0.0, size: 1.0 };
}

/// How an unknown constant follows from its parameter. The constant is `start` where the parameter is zero, keeps
/// within its bounds, and far from `start` changes by a factor for each unit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnknownScale {
    /// The value where the parameter is zero.
    pub start: f64,
    /// A lower bound.
    pub min: Option<f64>,
    /// An upper bound.
    pub max: Option<f64>,
}

impl From<&Unknown> for UnknownScale {
    fn from(&Unknown { start, min, max, .. }: &Unknown) -> Self {
        Self { start, min, max }
    }
}

impl UnknownScale {
    /// The constant's value for a parameter.
    pub fn at(&self, parameter: f64) -> f64 {
        self.formula(&Var::Coordinate(0).into()).eval(|_| parameter)
    }

    /// The absolute value of the constant's derivative by the parameter.
    pub fn slope(&self, parameter: f64) -> f64 {
        self.formula(&Var::Coordinate(0).into()).diff(0).eval(|_| parameter).abs()
    }

    /// The constant as a formula of the parameter.
    pub(crate) fn formula(&self, parameter: &Expr) -> Expr {
        let start = self.start;
        let decay = (-parameter).apply(Unary::Exp);
        match (self.min, self.max) {
            (Some(min), Some(max)) => Expr::constant(max - min) / (decay * ((max - start) / (start - min)) + 1.0) + min,
            (Some(min), None) => parameter.apply(Unary::Exp) * (start - min) + min,
            (None, Some(max)) => decay * (start - max) + max,
            (None, None) => parameter.apply(Unary::Sinh) * if start == 0.0 { 1.0 } else { start.abs() } + start,
        }
    }
}

/// A formula with a number in place of each unknown constant.
pub fn with_unknowns(formula: &Expr, values: &[f64]) -> Expr {
    formula.substitute(|var| if let Var::Unknown(index) = var { Some(values[index].into()) } else { None })
}
