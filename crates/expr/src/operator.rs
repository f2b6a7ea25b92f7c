//! The primitive operations. Every other function of the language is written in terms of these.

/// An operation on one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    /// Negation.
    Neg,
    /// Sine.
    Sin,
    /// Cosine.
    Cos,
    /// Tangent.
    Tan,
    /// Inverse sine.
    Asin,
    /// Inverse cosine.
    Acos,
    /// Inverse tangent.
    Atan,
    /// Hyperbolic sine.
    Sinh,
    /// Hyperbolic cosine.
    Cosh,
    /// Hyperbolic tangent.
    Tanh,
    /// Exponential.
    Exp,
    /// Natural logarithm.
    Log,
    /// Square root.
    Sqrt,
    /// Absolute value.
    Abs,
    /// -1, 0 or 1.
    Sign,
    /// Rounding down.
    Floor,
    /// The error function.
    Erf,
    /// One less the error function, with all its digits where that is tiny.
    Erfc,
}

impl Unary {
    /// The operation's value at `x`.
    #[inline]
    pub fn apply(self, x: f64) -> f64 {
        match self {
            Self::Neg => -x,
            Self::Sin => x.sin(),
            Self::Cos => x.cos(),
            Self::Tan => x.tan(),
            Self::Asin => x.asin(),
            Self::Acos => x.acos(),
            Self::Atan => x.atan(),
            Self::Sinh => x.sinh(),
            Self::Cosh => x.cosh(),
            Self::Tanh => x.tanh(),
            Self::Exp => x.exp(),
            Self::Log => x.ln(),
            Self::Sqrt => x.sqrt(),
            Self::Abs => x.abs(),
            Self::Sign if x == 0.0 => 0.0,
            Self::Sign => x.signum(),
            Self::Floor => x.floor(),
            Self::Erf => libm::erf(x),
            Self::Erfc => libm::erfc(x),
        }
    }
}

/// An operation on two numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    /// `a + b`.
    Add,
    /// `a - b`.
    Sub,
    /// `a * b`.
    Mul,
    /// `a / b`.
    Div,
    /// `a` to the power `b`.
    Pow,
    /// The smaller; if one is NaN, the other.
    Min,
    /// The larger; if one is NaN, the other.
    Max,
    /// The angle of the point `(b, a)`.
    Atan2,
    /// 1 if `a < b`, else 0.
    Less,
    /// 1 if `a <= b`, else 0.
    LessEqual,
}

impl Binary {
    /// The operation's value at `a` and `b`.
    #[inline]
    pub fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a / b,
            Self::Pow => a.powf(b),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Atan2 => a.atan2(b),
            Self::Less => f64::from(a < b),
            Self::LessEqual => f64::from(a <= b),
        }
    }
}

/// `then` where `test` is not zero, else `otherwise`.
#[inline]
pub(crate) fn select<T>(test: f64, then: T, otherwise: T) -> T {
    if test != 0.0 { then } else { otherwise }
}

/// The exponent as an integer, if it is small enough to be worth multiplying out.
pub(crate) fn small_integer(exponent: f64) -> Option<i32> {
    (exponent.fract() == 0.0 && exponent.abs() <= 8.0).then_some(exponent as i32)
}
