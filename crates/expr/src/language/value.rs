//! What a part of a formula stands for while it is expanded: a number or a vector.

use super::{Error, Result, Span};
use crate::{Binary, Expr};

pub(super) enum Value {
    Scalar(Expr, Option<Flux>),
    /// One component for each coordinate.
    Vector(Vec<Expr>),
}

/// The sum of `c*F` over a scalar's addends `c*div(F)` and, with `F = grad(u)`, `c*lap(u)`.
pub(super) struct Flux {
    pub(super) components: Vec<Expr>,
    /// Whether any of those addends was written with `div`.
    pub(super) written_as_div: bool,
}

impl From<Expr> for Value {
    fn from(expr: Expr) -> Self {
        Self::Scalar(expr, None)
    }
}

impl Value {
    pub(super) fn into_scalar(self, span: &Span) -> Result<(Expr, Option<Flux>)> {
        match self {
            Self::Scalar(expr, flux) => Ok((expr, flux)),
            Self::Vector(_) => Err(Error::new(span, "expected a number, found a vector")
                .help("`div`, `dot` and derivatives such as `u_x` give numbers")),
        }
    }

    pub(super) fn components(&self) -> &[Expr] {
        match self {
            Self::Scalar(expr, _) => std::slice::from_ref(expr),
            Self::Vector(components) => components,
        }
    }

    pub(super) fn combine(self, op: Binary, other: Self, span: &Span) -> Result<Self> {
        use Binary::{Add, Div, Mul, Sub};
        use Value::{Scalar, Vector};
        let mismatch = |message| Error::new(span, message);
        match (op, self, other) {
            (Add | Sub, Scalar(a, flux), Scalar(b, other)) => Ok(Scalar(a.combine(op, &b), Flux::add(op, flux, other))),
            (Mul | Div, Scalar(a, Some(flux)), Scalar(b, None)) | (Mul, Scalar(b, None), Scalar(a, Some(flux))) => {
                let components = scale(&flux.components, op, &b);
                Ok(Scalar(a.combine(op, &b), Some(Flux { components, ..flux })))
            }
            (_, Scalar(a, _), Scalar(b, _)) => Ok(a.combine(op, &b).into()),
            (Add | Sub, Vector(a), Vector(b)) => Ok(Vector(pairwise(&a, op, &b))),
            (Mul | Div, Vector(a), Scalar(b, _)) | (Mul, Scalar(b, _), Vector(a)) => Ok(Vector(scale(&a, op, &b))),
            (Add | Sub, ..) => Err(mismatch("a number and a vector cannot be added or subtracted")),
            (Mul, ..) => Err(mismatch("two vectors cannot be multiplied").help("use `dot(a, b)`")),
            (Div, ..) => Err(mismatch("a vector cannot be a divisor")),
            _ => Err(mismatch("a power takes numbers, not vectors").help("the squared length of `v` is `dot(v, v)`")),
        }
    }
}

impl Flux {
    /// The flux of a sum or a difference.
    pub(super) fn add(op: Binary, left: Option<Self>, right: Option<Self>) -> Option<Self> {
        let Some(right) = right else { return left };
        let left = left
            .unwrap_or_else(|| Self { components: vec![0.0.into(); right.components.len()], written_as_div: false });
        Some(Self {
            components: pairwise(&left.components, op, &right.components),
            written_as_div: left.written_as_div || right.written_as_div,
        })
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
