//! What a part of a formula stands for while it is expanded: a number or a vector.

use super::{Error, Result, Span};
use crate::{Binary, Expr};

pub(super) enum Value {
    Scalar(Expr, Option<Flux>),
    /// One component for each coordinate.
    Vector(Vec<Expr>),
}

/// The sum of `c*F` over a scalar's addends `c*div(F)` and, with `F = grad(u)`, `c*lap(u)`, as `factor * components`.
pub(super) struct Flux {
    /// The first addend's `c`. It is no part of the flux: an equation may be divided by `rho*cp` in each material.
    factor: Expr,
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
                let flux = Flux { factor: flux.factor.combine(op, &b), ..flux };
                Ok(Scalar(a.combine(op, &b), Some(flux).filter(|flux| !flux.factor.is_zero())))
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
    pub(super) fn new(components: Vec<Expr>, written_as_div: bool) -> Self {
        Self { factor: 1.0.into(), components, written_as_div }
    }

    /// The flux of a sum or a difference.
    pub(super) fn add(op: Binary, left: Option<Self>, right: Option<Self>) -> Option<Self> {
        let Some(right) = right else { return left };
        let factor = Expr::constant(0.0).combine(op, &right.factor);
        let Some(left) = left else { return Some(Self { factor, ..right }) };
        let added = scale(&right.components, Binary::Mul, &(factor / &left.factor));
        let components = pairwise(&left.components, Binary::Add, &added);
        Some(Self { components, written_as_div: left.written_as_div || right.written_as_div, ..left })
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
