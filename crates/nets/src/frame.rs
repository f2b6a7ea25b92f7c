//! From a coordinate to the inputs of a body.

use std::f64::consts::TAU;

use seamline_expr::{Expr, Unary, Var};
use serde::{Deserialize, Serialize};

/// The map `(x - center) * scale` from one coordinate to a body's input.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    /// The coordinate that becomes zero.
    pub center: f64,
    /// The input's change for a unit of the coordinate.
    pub scale: f64,
    /// How the network repeats along a periodic coordinate.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repeat: Option<Repeat>,
}

/// How a network repeats.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Repeat {
    /// Smoothly: the body sees the sine and the cosine of the input.
    Circle,
    /// With this period, and a jump half a period from the centre. It is for a network that covers less than a period.
    Every(f64),
}

impl Frame {
    /// Feeds the coordinate as it is.
    pub const IDENTITY: Self = Self { center: 0.0, scale: 1.0, repeat: None };

    /// Maps `[lower, upper]` to `[-1, 1]`.
    pub fn spanning(lower: f64, upper: f64) -> Self {
        Self { center: (lower + upper) / 2.0, scale: 2.0 / (upper - lower), repeat: None }
    }

    /// Maps `[lower, upper]` once around a circle, so that the two ends agree in every derivative.
    pub fn circling(lower: f64, upper: f64) -> Self {
        Self { scale: TAU / (upper - lower), repeat: Some(Repeat::Circle), ..Self::spanning(lower, upper) }
    }

    /// How many inputs it gives.
    pub fn width(&self) -> usize {
        1 + usize::from(self.repeat == Some(Repeat::Circle))
    }

    pub(crate) fn inputs(&self, axis: usize) -> Vec<Expr> {
        let x = Expr::var(Var::Coordinate(axis)) - self.center;
        match self.repeat {
            None => vec![x * self.scale],
            Some(Repeat::Circle) => [Unary::Sin, Unary::Cos].map(|wave| (&x * self.scale).apply(wave)).to_vec(),
            Some(Repeat::Every(period)) => vec![(&x - (&x / period + 0.5).apply(Unary::Floor) * period) * self.scale],
        }
    }
}
