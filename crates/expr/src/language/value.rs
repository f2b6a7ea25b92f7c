//! What a formula stands for: a number, a vector or a matrix, each real or complex.

use std::convert::Infallible;

use super::complex::Complex;
use super::{Equation, Error, Result, Span};
use crate::{Binary, Expr};

/// How many indices a value has. Each runs over the coordinates of space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// One number.
    #[default]
    Scalar,
    /// A component for each coordinate.
    Vector,
    /// A row and a column for each coordinate.
    Matrix,
}

/// The kind of a value or of a field. The default is a real number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shape {
    /// Whether it is a number, a vector or a matrix.
    pub rank: Rank,
    /// Whether it has an imaginary part.
    pub is_complex: bool,
}

/// The value of a formula of any [`Shape`]. [`Scope::components`](crate::Scope::components) takes it apart.
#[derive(Clone, Debug)]
pub struct Value {
    pub(super) rank: Rank,
    /// A matrix lists them row by row.
    pub(super) entries: Vec<Complex>,
    /// In a body of revolution, a matrix's diagonal entry for the direction around the axis, if it is known.
    pub(super) hoop: Option<Complex>,
}

impl Rank {
    /// What a message calls a value of this rank.
    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Scalar => "a number",
            Self::Vector => "a vector",
            Self::Matrix => "a matrix",
        }
    }
}

impl Shape {
    /// The least shape that holds values of both shapes, where the number 0 fits any rank.
    #[must_use]
    pub fn join(self, other: Self) -> Self {
        Self { rank: self.rank.max(other.rank), is_complex: self.is_complex || other.is_complex }
    }
}

/// Such as `a complex vector`.
impl std::fmt::Display for Shape {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let kind = if self.is_complex { "a complex" } else { "a real" };
        formatter.write_str(&self.rank.noun().replacen('a', kind, 1))
    }
}

impl From<Complex> for Value {
    fn from(number: Complex) -> Self {
        Self { rank: Rank::Scalar, entries: vec![number], hoop: None }
    }
}

impl From<Expr> for Value {
    fn from(expr: Expr) -> Self {
        Complex::from(expr).into()
    }
}

impl Value {
    /// Its rank, and whether any imaginary part is left after simplifying.
    pub fn shape(&self) -> Shape {
        Shape { rank: self.rank, is_complex: !self.numbers().all(Complex::is_real) }
    }

    /// The formula, if the value is a real number.
    pub fn as_real(&self) -> Option<&Expr> {
        (self.shape() == Shape::default()).then(|| &self.entries[0].real)
    }

    /// The real and the imaginary part of every entry.
    pub fn parts(&self) -> impl Iterator<Item = &Expr> {
        self.numbers().flat_map(|number| [&number.real, &number.imag])
    }

    /// The real equations which say that this value equals `right`. An error's span is empty.
    pub fn equated(&self, right: &Self) -> Result<Vec<Equation>> {
        Ok(Equation::components(self.paired_parts(right, &(0..0))?).into_iter().map(|(_, equation)| equation).collect())
    }

    pub(super) fn vector(entries: Vec<Complex>) -> Self {
        Self { rank: Rank::Vector, entries, hoop: None }
    }

    /// The matrix with an entry for each row and column.
    pub(super) fn matrix(size: usize, entry: impl Fn(usize, usize) -> Complex, hoop: Option<Complex>) -> Self {
        let entries = (0..size * size).map(|index| entry(index / size, index % size)).collect();
        Self { rank: Rank::Matrix, entries, hoop }
    }

    /// The entries, and then any hoop entry.
    pub(super) fn numbers(&self) -> impl Iterator<Item = &Complex> {
        self.entries.iter().chain(&self.hoop)
    }

    pub(super) fn has_fields(&self) -> bool {
        self.parts().any(Expr::has_fields)
    }

    /// Whether it is the number 0, which fits any rank.
    pub(super) fn is_zero(&self) -> bool {
        self.rank == Rank::Scalar && self.entries[0].is_zero()
    }

    pub(super) fn map(&self, mut operation: impl FnMut(&Complex) -> Complex) -> Self {
        let Ok(mapped) = self.try_map(|number| Ok::<_, Infallible>(operation(number)));
        mapped
    }

    pub(super) fn try_map<E>(
        &self,
        mut operation: impl FnMut(&Complex) -> std::result::Result<Complex, E>,
    ) -> std::result::Result<Self, E> {
        let entries = self.entries.iter().map(&mut operation).collect::<std::result::Result<_, _>>()?;
        Ok(Self { rank: self.rank, entries, hoop: self.hoop.as_ref().map(operation).transpose()? })
    }

    /// Combines corresponding entries; `None` if the ranks differ.
    pub(super) fn zip(&self, other: &Self, operation: impl Fn(&Complex, &Complex) -> Complex) -> Option<Self> {
        if self.rank == other.rank {
            let entries = self.entries.iter().zip(&other.entries).map(|(a, b)| operation(a, b)).collect();
            let hoop = self.hoop.as_ref().zip(other.hoop.as_ref()).map(|(a, b)| operation(a, b));
            Some(Self { rank: self.rank, entries, hoop })
        } else if other.is_zero() {
            Some(self.map(|a| operation(a, &other.entries[0])))
        } else {
            self.is_zero().then(|| other.map(|b| operation(&self.entries[0], b)))
        }
    }

    /// Each real and imaginary part, with the one that corresponds to it on the other side of an equation.
    pub(super) fn paired_parts(&self, right: &Self, span: &Span) -> Result<Vec<[Expr; 2]>> {
        let sides = self.zip(right, |left, _| left.clone()).zip(self.zip(right, |_, right| right.clone()));
        let Some((left, right)) = sides else {
            let message = format!("the left side is {}, and the right side is {}", self.rank.noun(), right.rank.noun());
            return Err(Error::new(span, message).help(RANKS_HELP));
        };
        Ok(left.parts().zip(right.parts()).map(|(left, right)| [left.clone(), right.clone()]).collect())
    }

    pub(super) fn into_scalar(mut self, span: &Span) -> Result<Complex> {
        if self.rank != Rank::Scalar {
            return Err(Error::new(span, format!("expected a number, found {}", self.rank.noun()))
                .help("a component such as `u.x` is a number, and so are `norm(u)`, `dot(u, v)` and `div(u)`"));
        }
        Ok(self.entries.remove(0))
    }

    pub(super) fn into_real(self, span: &Span) -> Result<Expr> {
        let number = self.into_scalar(span)?;
        if number.is_real() { Ok(number.real) } else { Err(not_real(span)) }
    }

    pub(super) fn combine(&self, op: Binary, other: &Self, span: &Span) -> Result<Self> {
        use Binary::{Add, Div, Mul, Sub};
        use Rank::Scalar;
        let (first, second) = (self.rank.noun(), other.rank.noun());
        let mismatch = |message: String| Error::new(span, message);
        match (op, self.rank, other.rank) {
            (Add | Sub, ..) => self.zip(other, |a, b| if op == Add { a + b } else { a - b }).ok_or_else(|| {
                mismatch(format!("{first} and {second} cannot be added or subtracted")).help(RANKS_HELP)
            }),
            (Mul, _, Scalar) => Ok(self.map(|a| a * &other.entries[0])),
            (Mul, Scalar, _) => Ok(other.map(|b| b * &self.entries[0])),
            (Mul, ..) => Err(mismatch(format!("`*` cannot multiply {first} by {second}"))
                .help("use `dot(a, b)`, or else `inner`, `outer` or `cross`")),
            (Div, _, Scalar) => Ok(self.map(|a| a / &other.entries[0])),
            (Div, ..) => Err(mismatch(format!("{second} cannot be a divisor"))),
            (_, Scalar, Scalar) => Ok(self.entries[0].pow(&other.entries[0]).into()),
            _ => Err(mismatch("a power takes numbers, not vectors or matrices".to_owned())
                .help("the squared length of `v` is `dot(v, v)`")),
        }
    }
}

const RANKS_HELP: &str = "only 0 fits any shape; `[a, b]` is a vector, `p*identity` a matrix and `u.x` a component";

pub(super) fn not_real(span: &Span) -> Error {
    Error::new(span, "expected a real number, found a complex one").help("take its `real`, `imag` or `abs`")
}
