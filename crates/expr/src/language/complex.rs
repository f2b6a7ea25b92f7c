//! Complex numbers as pairs of real formulas.

use std::iter::Sum;
use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::operator::small_integer;
use crate::{Binary, Expr, Unary};

/// `real + i*imag`. It is a real number if `imag` simplifies to zero, and arithmetic is then that of [`Expr`].
#[derive(Clone, Debug)]
pub(super) struct Complex {
    pub(super) real: Expr,
    pub(super) imag: Expr,
}

impl From<Expr> for Complex {
    fn from(real: Expr) -> Self {
        Self { real, imag: 0.0.into() }
    }
}

impl From<f64> for Complex {
    fn from(real: f64) -> Self {
        Expr::constant(real).into()
    }
}

impl Complex {
    /// The imaginary unit.
    pub(super) fn i() -> Self {
        Self { real: 0.0.into(), imag: 1.0.into() }
    }

    pub(super) fn is_real(&self) -> bool {
        self.imag.is_zero()
    }

    pub(super) fn is_zero(&self) -> bool {
        self.real.is_zero() && self.is_real()
    }

    /// Applies a linear operation to both parts.
    pub(super) fn map(&self, mut operation: impl FnMut(&Expr) -> Expr) -> Self {
        Self { real: operation(&self.real), imag: if self.is_real() { 0.0.into() } else { operation(&self.imag) } }
    }

    /// As [`Self::map`], for an operation that may fail.
    pub(super) fn try_map<E>(&self, mut operation: impl FnMut(&Expr) -> Result<Expr, E>) -> Result<Self, E> {
        let real = operation(&self.real)?;
        Ok(Self { real, imag: if self.is_real() { 0.0.into() } else { operation(&self.imag)? } })
    }

    pub(super) fn conjugate(&self) -> Self {
        Self { real: self.real.clone(), imag: -&self.imag }
    }

    pub(super) fn squared_modulus(&self) -> Expr {
        &self.real * &self.real + &self.imag * &self.imag
    }

    /// The phase, from `-pi` to `pi`.
    pub(super) fn argument(&self) -> Expr {
        self.imag.combine(Binary::Atan2, &self.real)
    }

    /// The function's principal value; `None` if it takes only real numbers and this is not one.
    pub(super) fn apply(&self, op: Unary) -> Option<Self> {
        if self.is_real() {
            return Some(self.real.apply(op).into());
        }
        let product = |of_real, of_imag| self.real.apply(of_real) * self.imag.apply(of_imag);
        let parts = |real, imag| Self { real, imag };
        Some(match op {
            Unary::Neg => -self,
            Unary::Abs => self.squared_modulus().apply(Unary::Sqrt).into(),
            Unary::Exp => self.exp(),
            Unary::Log => self.log(),
            Unary::Sqrt => self.pow(&0.5.into()),
            Unary::Sin => parts(product(Unary::Sin, Unary::Cosh), product(Unary::Cos, Unary::Sinh)),
            Unary::Cos => parts(product(Unary::Cos, Unary::Cosh), -product(Unary::Sin, Unary::Sinh)),
            Unary::Sinh => parts(product(Unary::Sinh, Unary::Cos), product(Unary::Cosh, Unary::Sin)),
            Unary::Cosh => parts(product(Unary::Cosh, Unary::Cos), product(Unary::Sinh, Unary::Sin)),
            Unary::Tan => &self.apply(Unary::Sin)? / &self.apply(Unary::Cos)?,
            Unary::Tanh => &self.apply(Unary::Sinh)? / &self.apply(Unary::Cosh)?,
            Unary::Asin | Unary::Acos | Unary::Atan | Unary::Sign | Unary::Floor | Unary::Erf | Unary::Erfc => {
                return None;
            }
        })
    }

    /// The principal value of the power.
    pub(super) fn pow(&self, exponent: &Self) -> Self {
        if self.is_real() && exponent.is_real() {
            return self.real.combine(Binary::Pow, &exponent.real).into();
        }
        let Some(count) = exponent.real.as_constant().and_then(small_integer).filter(|_| exponent.is_real()) else {
            return (exponent * &self.log()).exp();
        };
        let power = (0..count.abs()).fold(Self::from(1.0), |power, _| &power * self);
        if count < 0 { &Self::from(1.0) / &power } else { power }
    }

    fn exp(&self) -> Self {
        let modulus = self.real.apply(Unary::Exp);
        Self { real: &modulus * self.imag.apply(Unary::Cos), imag: modulus * self.imag.apply(Unary::Sin) }
    }

    fn log(&self) -> Self {
        Self { real: self.squared_modulus().apply(Unary::Log) * 0.5, imag: self.argument() }
    }
}

impl Add for &Complex {
    type Output = Complex;
    fn add(self, other: Self) -> Complex {
        Complex { real: &self.real + &other.real, imag: &self.imag + &other.imag }
    }
}

impl Sub for &Complex {
    type Output = Complex;
    fn sub(self, other: Self) -> Complex {
        Complex { real: &self.real - &other.real, imag: &self.imag - &other.imag }
    }
}

impl Mul for &Complex {
    type Output = Complex;
    fn mul(self, other: Self) -> Complex {
        if other.is_real() {
            return self.map(|part| part * &other.real);
        }
        Complex {
            real: &self.real * &other.real - &self.imag * &other.imag,
            imag: &self.real * &other.imag + &self.imag * &other.real,
        }
    }
}

impl Div for &Complex {
    type Output = Complex;
    fn div(self, divisor: Self) -> Complex {
        if divisor.is_real() {
            return self.map(|part| part / &divisor.real);
        }
        let reciprocal = divisor.conjugate().map(|part| part / divisor.squared_modulus());
        self.mul(&reciprocal)
    }
}

impl Neg for &Complex {
    type Output = Complex;
    fn neg(self) -> Complex {
        self.map(|part| -part)
    }
}

impl Sum for Complex {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        let (real, imag): (Vec<_>, Vec<_>) = terms.map(|term| (term.real, term.imag)).unzip();
        Self { real: real.into_iter().sum(), imag: imag.into_iter().sum() }
    }
}
