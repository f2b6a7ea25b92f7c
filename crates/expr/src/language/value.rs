//! What a part of a formula stands for while it is expanded: a number or a vector.

use super::{Error, Result, Span};
use crate::{Binary, Expr};

pub(super) enum Value {
    Scalar(Expr),
    /// One component for each coordinate.
    Vector(Vec<Expr>),
}

impl From<Expr> for Value {
    fn from(expr: Expr) -> Self {
        Self::Scalar(expr)
    }
}

impl Value {
    pub(super) fn into_scalar(self, span: &Span) -> Result<Expr> {
        match self {
            Self::Scalar(expr) => Ok(expr),
            Self::Vector(_) => Err(Error::new(span, "expected a number, found a vector")
                .help("`div`, `dot` and derivatives such as `u_x` give numbers")),
        }
    }

    pub(super) fn components(&self) -> &[Expr] {
        match self {
            Self::Scalar(expr) => std::slice::from_ref(expr),
            Self::Vector(components) => components,
        }
    }

    pub(super) fn combine(self, op: Binary, other: Self, span: &Span) -> Result<Self> {
        use Binary::{Add, Div, Mul, Sub};
        use Value::{Scalar, Vector};
        let mismatch = |message| Error::new(span, message);
        match (op, self, other) {
            (_, Scalar(a), Scalar(b)) => Ok(a.combine(op, &b).into()),
            (Add | Sub, Vector(a), Vector(b)) => Ok(Vector(pairwise(&a, op, &b))),
            (Mul | Div, Vector(a), Scalar(b)) | (Mul, Scalar(b), Vector(a)) => Ok(Vector(scale(&a, op, &b))),
            (Add | Sub, ..) => Err(mismatch("a number and a vector cannot be added or subtracted")),
            (Mul, ..) => Err(mismatch("two vectors cannot be multiplied").help("use `dot(a, b)`")),
            (Div, ..) => Err(mismatch("a vector cannot be a divisor")),
            _ => Err(mismatch("a power takes numbers, not vectors").help("the squared length of `v` is `dot(v, v)`")),
        }
    }
}

pub(super) fn dot(a: &[Expr], b: &[Expr]) -> Expr {
    pairwise(a, Binary::Mul, b).into_iter().sum()
}

fn pairwise(a: &[Expr], op: Binary, b: &[Expr]) -> Vec<Expr> {
    a.iter().zip(b).map(|(a, b)| a.combine(op, b)).collect()
}

fn scale(vector: &[Expr], op: Binary, scalar: &Expr) -> Vec<Expr> {
    vector.iter().map(|component| component.combine(op, scalar)).collect()
}
