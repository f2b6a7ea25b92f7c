//! The univariate functions that a lift applies.

use seamline_expr::{Expr, Unary};
use serde::{Deserialize, Serialize};

/// A fixed function of one variable.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Function {
    /// `slope * x`.
    Linear(f64),
    /// `tanh(x)`.
    Tanh,
    /// `sin(frequency * x)`.
    Sine(f64),
    /// `cos(frequency * x)`.
    Cosine(f64),
    /// The Chebyshev polynomial of this degree.
    Chebyshev(usize),
    /// `exp(-(x - center)^2 / 2)`.
    Gaussian(f64),
}

impl Function {
    /// The function's definition, applied to `x`.
    pub fn formula(self, x: &Expr) -> Expr {
        match self {
            Self::Linear(slope) => x * slope,
            Self::Tanh => x.apply(Unary::Tanh),
            Self::Sine(frequency) => (x * frequency).apply(Unary::Sin),
            Self::Cosine(frequency) => (x * frequency).apply(Unary::Cos),
            Self::Chebyshev(degree) => {
                let start = (Expr::constant(1.0), x.clone());
                (0..degree).fold(start, |(low, high), _| (high.clone(), x * 2.0 * high - low)).0
            }
            Self::Gaussian(center) => {
                let distance = x - center;
                (&distance * &distance * -0.5).apply(Unary::Exp)
            }
        }
    }
}
