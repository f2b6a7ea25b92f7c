//! Interval arithmetic: bounds on the values that a formula takes in a box.
//!
//! The bounds are not rounded outwards. Rounding to nearest is monotonic, so they hold for the values that evaluation
//! computes, to within the last digits.

mod enclosure;
mod lookup;

use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::ops::{Add, Mul, Neg, Sub};

pub(crate) use enclosure::{Enclosure, Region, Tape};

use crate::{Binary, Unary};

/// The numbers from `low` to `high`, which may be infinite. There are none if `low > high`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Interval {
    pub(crate) low: f64,
    pub(crate) high: f64,
    /// Whether an operation may have left its domain, as `sqrt(-1)` does. The bounds are for the other points.
    pub(crate) may_be_nan: bool,
}

impl Interval {
    pub(crate) const ALL: Self = Self::new(f64::NEG_INFINITY, f64::INFINITY);
    pub(crate) const ZERO: Self = Self::new(0.0, 0.0);
    pub(crate) const ONE: Self = Self::new(1.0, 1.0);
    const NAN: Self = Self { low: f64::INFINITY, high: f64::NEG_INFINITY, may_be_nan: true };

    pub(crate) const fn new(low: f64, high: f64) -> Self {
        Self { low, high, may_be_nan: false }
    }

    pub(crate) fn point(value: f64) -> Self {
        if value.is_nan() { Self::NAN } else { Self::new(value, value) }
    }

    /// The smallest interval that holds these values.
    fn around<const N: usize>(values: [f64; N]) -> Self {
        values.into_iter().map(Self::point).reduce(Self::hull).unwrap_or(Self::NAN)
    }

    pub(crate) fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub(crate) fn is_bounded(self) -> bool {
        self.low.is_finite() && self.high.is_finite()
    }

    pub(crate) fn contains(self, value: f64) -> bool {
        self.low <= value && value <= self.high
    }

    pub(crate) fn width(self) -> f64 {
        if self.low < self.high { self.high - self.low } else { 0.0 }
    }

    /// The largest absolute value.
    pub(crate) fn magnitude(self) -> f64 {
        self.low.abs().max(self.high.abs())
    }

    pub(crate) fn hull(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high)).or_nan(self.may_be_nan || other.may_be_nan)
    }

    pub(crate) fn intersection(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high), ..self }
    }

    fn or_nan(self, may_be_nan: bool) -> Self {
        Self { may_be_nan: self.may_be_nan || may_be_nan, ..self }
    }

    /// The part that lies in an operation's domain.
    fn restricted_to(self, low: f64, high: f64) -> Self {
        self.intersection(Self::new(low, high)).or_nan(self.low < low || self.high > high)
    }

    /// The image under a function that only rises or only falls here.
    fn monotonic(self, function: impl Fn(f64) -> f64) -> Self {
        if self.is_empty() {
            return Self::NAN;
        }
        Self::around([function(self.low), function(self.high)]).or_nan(self.may_be_nan)
    }

    fn abs(self) -> Self {
        let ends = self.monotonic(f64::abs);
        if self.contains(0.0) { Self { low: 0.0, ..ends } } else { ends }
    }

    fn square(self) -> Self {
        self.abs().monotonic(|x| x * x)
    }

    /// At an end that is zero, the result is the limit from inside.
    fn reciprocal(self) -> Self {
        if self.is_empty() || self.low >= 0.0 {
            self.monotonic(|x| 1.0 / x.abs())
        } else if self.high <= 0.0 {
            self.monotonic(|x| -1.0 / x.abs())
        } else {
            Self::ALL.or_nan(self.may_be_nan)
        }
    }

    /// Whether the interval holds `phase` plus a multiple of `period`.
    fn meets(self, phase: f64, period: f64) -> bool {
        ((self.low - phase) / period).ceil() <= (self.high - phase) / period
    }

    /// The image under the sine or the cosine, which is 1 at `crest`.
    fn wave(self, function: impl Fn(f64) -> f64, crest: f64) -> Self {
        let ends = self.monotonic(function);
        let low = if self.meets(crest + PI, TAU) { -1.0 } else { ends.low };
        let high = if self.meets(crest, TAU) { 1.0 } else { ends.high };
        Self { low, high, ..ends }
    }

    fn power(self, exponent: Self) -> Self {
        let is_integer = exponent.low == exponent.high && exponent.low.fract() == 0.0;
        let result = if is_integer {
            let count = exponent.low.abs();
            let base = if count % 2.0 == 0.0 { self.abs() } else { self };
            let power = base.monotonic(|x| x.powf(count));
            if exponent.low < 0.0 { power.reciprocal() } else { power }
        } else if self.low < 0.0 && exponent.low.ceil() <= exponent.high {
            Self::ALL.or_nan(true)
        } else {
            let base = self.restricted_to(0.0, f64::INFINITY);
            base.monotonic(|x| x.powf(exponent.low)).hull(base.monotonic(|x| x.powf(exponent.high)))
        };
        result.or_nan(self.may_be_nan || exponent.may_be_nan)
    }

    /// Whether the points `(x, self)` may touch the half-line across which `atan2` jumps.
    fn meets_branch_cut(self, x: Self) -> bool {
        self.contains(0.0) && x.low <= 0.0
    }

    /// Bounds on `op` of a number in this interval.
    pub(crate) fn apply(self, op: Unary) -> Self {
        let function = |x| op.apply(x);
        match op {
            _ if self.is_empty() => Self::NAN,
            Unary::Sin => self.wave(function, FRAC_PI_2),
            Unary::Cos => self.wave(function, 0.0),
            Unary::Tan if self.meets(FRAC_PI_2, PI) => Self::ALL.or_nan(self.may_be_nan),
            Unary::Asin | Unary::Acos => self.restricted_to(-1.0, 1.0).monotonic(function),
            Unary::Log | Unary::Sqrt => self.restricted_to(0.0, f64::INFINITY).monotonic(function),
            Unary::Abs | Unary::Cosh => self.abs().monotonic(function),
            Unary::Neg | Unary::Tan | Unary::Atan | Unary::Sinh | Unary::Tanh => self.monotonic(function),
            Unary::Exp | Unary::Sign | Unary::Floor | Unary::Erf | Unary::Erfc => self.monotonic(function),
        }
    }

    /// Bounds on `op` of a number in this interval and one in `other`.
    pub(crate) fn combine(self, op: Binary, other: Self) -> Self {
        let (a, b) = (self, other);
        let may_be_nan = a.may_be_nan || b.may_be_nan;
        let corners = |function: &dyn Fn(f64, f64) -> f64| {
            let pairs = [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)];
            Self::around(pairs.map(|(a, b)| function(a, b))).or_nan(may_be_nan)
        };
        match op {
            Binary::Less | Binary::LessEqual if a.is_empty() || b.is_empty() => Self::ZERO,
            Binary::Less | Binary::LessEqual => {
                Self::new(if may_be_nan { 0.0 } else { op.apply(a.high, b.low) }, op.apply(a.low, b.high))
            }
            // Where one operand is NaN, the result is the other.
            Binary::Min | Binary::Max if may_be_nan => Self { may_be_nan: a.may_be_nan && b.may_be_nan, ..a.hull(b) },
            Binary::Min | Binary::Max => Self::new(op.apply(a.low, b.low), op.apply(a.high, b.high)),
            // NaN^0 and 1^NaN are 1.
            Binary::Pow if (a.may_be_nan && b.contains(0.0)) || (b.may_be_nan && a.contains(1.0)) => {
                a.power(b).hull(Self::ONE)
            }
            _ if a.is_empty() || b.is_empty() => Self::NAN,
            // `max` and `min` turn the NaN of opposite infinities into no bound.
            Binary::Add => Self::new((a.low + b.low).max(f64::NEG_INFINITY), (a.high + b.high).min(f64::INFINITY))
                .or_nan(may_be_nan),
            Binary::Sub => a + -b,
            Binary::Mul => corners(&product),
            Binary::Div if b.contains(0.0) || !b.is_bounded() => a * b.reciprocal(),
            Binary::Pow => a.power(b),
            Binary::Atan2 if a.meets_branch_cut(b) => Self::new(-PI, PI).or_nan(may_be_nan),
            Binary::Div | Binary::Atan2 => corners(&|a, b| op.apply(a, b)),
        }
    }

    /// Whether a test with these values holds, if it is the same throughout.
    pub(crate) fn decision(self) -> Option<bool> {
        if self == Self::ZERO { Some(false) } else { (!self.contains(0.0)).then_some(true) }
    }
}

/// The product of two bounds. An infinite bound stands for large numbers, so zero times it is zero.
pub(crate) fn product(a: f64, b: f64) -> f64 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
}

impl Add for Interval {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        self.combine(Binary::Add, other)
    }
}

impl Sub for Interval {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self.combine(Binary::Sub, other)
    }
}

impl Mul for Interval {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        self.combine(Binary::Mul, other)
    }
}

impl Neg for Interval {
    type Output = Self;
    fn neg(self) -> Self {
        Self { low: -self.high, high: -self.low, ..self }
    }
}
