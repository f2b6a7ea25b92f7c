//! The functions that a formula may call.

use std::f64::consts::{LN_2, LN_10};

use super::complex::Complex;
use super::derivatives::Operator;
use super::tensor::{Product, TensorFunction};
use crate::{Binary, Expr, Unary};

#[derive(Clone, Copy)]
pub(super) enum Function {
    Primitive(Unary),
    OfOne(fn(&Expr) -> Expr),
    OfTwo(fn(&Expr, &Expr) -> Expr),
    /// An associative operation on two or more arguments.
    OfMany(Binary),
    If,
    Sum,
    Diff,
    Pow,
    Delta,
    Differential(Operator),
    /// A function of a complex number, which applies to each entry of a vector or a matrix.
    OfEachEntry(fn(&Complex) -> Complex),
    OfTensor(TensorFunction),
    Product(Product),
}

/// The functions whose names nothing else may have.
const RESERVED: &[(&str, Function)] = {
    use Function::{OfMany, OfOne, OfTwo, Primitive};
    &[
        ("sin", Primitive(Unary::Sin)),
        ("cos", Primitive(Unary::Cos)),
        ("tan", Primitive(Unary::Tan)),
        ("sec", OfOne(|x| x.apply(Unary::Cos).reciprocal())),
        ("csc", OfOne(|x| x.apply(Unary::Sin).reciprocal())),
        ("cot", OfOne(|x| x.apply(Unary::Tan).reciprocal())),
        ("asin", Primitive(Unary::Asin)),
        ("acos", Primitive(Unary::Acos)),
        ("atan", Primitive(Unary::Atan)),
        ("sinh", Primitive(Unary::Sinh)),
        ("cosh", Primitive(Unary::Cosh)),
        ("tanh", Primitive(Unary::Tanh)),
        ("sech", OfOne(sech)),
        ("coth", OfOne(|x| x.apply(Unary::Tanh).reciprocal())),
        ("asinh", OfOne(asinh)),
        ("acosh", OfOne(|x| log_of_sum_with_root(x, -1.0))),
        ("atanh", OfOne(|x| ((x + 1.0) / (-x + 1.0)).apply(Unary::Log) * 0.5)),
        ("exp", Primitive(Unary::Exp)),
        ("log", Primitive(Unary::Log)),
        ("ln", Primitive(Unary::Log)),
        ("log2", OfOne(|x| x.apply(Unary::Log) / LN_2)),
        ("log10", OfOne(|x| x.apply(Unary::Log) / LN_10)),
        ("sqrt", Primitive(Unary::Sqrt)),
        ("abs", Primitive(Unary::Abs)),
        ("sign", Primitive(Unary::Sign)),
        ("floor", Primitive(Unary::Floor)),
        ("ceil", OfOne(|x| -(-x).apply(Unary::Floor))),
        ("erf", Primitive(Unary::Erf)),
        ("erfc", Primitive(Unary::Erfc)),
        ("pow", Function::Pow),
        ("atan2", OfTwo(|y, x| y.combine(Binary::Atan2, x))),
        ("hypot", OfTwo(|x, y| (x * x + y * y).apply(Unary::Sqrt))),
        ("min", OfMany(Binary::Min)),
        ("max", OfMany(Binary::Max)),
        ("if", Function::If),
        ("sum", Function::Sum),
        ("diff", Function::Diff),
        ("grad", Function::Differential(Operator::Grad)),
        ("div", Function::Differential(Operator::Div)),
        ("lap", Function::Differential(Operator::Lap)),
        ("dot", Function::Product(Product::Dot)),
        ("dn", Function::Differential(Operator::Dn)),
    ]
};

/// The functions whose names a problem may give to something of its own, such as a parameter `norm`.
const UNRESERVED: &[(&str, Function)] = {
    use Function::{OfEachEntry, OfTensor};
    &[
        ("delta", Function::Delta),
        ("curl", Function::Differential(Operator::Curl)),
        ("cross", Function::Product(Product::Cross)),
        ("inner", Function::Product(Product::Inner)),
        ("outer", Function::Product(Product::Outer)),
        ("norm", OfTensor(TensorFunction::Norm)),
        ("sym", OfTensor(TensorFunction::Sym)),
        ("transpose", OfTensor(TensorFunction::Transpose)),
        ("trace", OfTensor(TensorFunction::Trace)),
        ("det", OfTensor(TensorFunction::Det)),
        ("inv", OfTensor(TensorFunction::Inv)),
        ("real", OfEachEntry(|z| z.real.clone().into())),
        ("imag", OfEachEntry(|z| z.imag.clone().into())),
        ("conj", OfEachEntry(Complex::conjugate)),
        ("arg", OfEachEntry(|z| z.argument().into())),
    ]
};

impl Function {
    pub(super) fn is_reserved(name: &str) -> bool {
        RESERVED.iter().any(|entry| entry.0 == name)
    }

    pub(super) fn named(name: &str) -> Option<Self> {
        RESERVED.iter().chain(UNRESERVED).find(|entry| entry.0 == name).map(|entry| entry.1)
    }

    pub(super) fn names<'a>() -> impl Iterator<Item = &'a str> {
        RESERVED.iter().chain(UNRESERVED).map(|entry| entry.0)
    }

    /// The function that other programs and books know as `name`.
    pub(super) fn known_elsewhere_as(name: &str) -> Option<&'static str> {
        Some(match name {
            "arcsin" => "asin",
            "arccos" => "acos",
            "arctan" => "atan",
            "laplace" | "laplacian" | "Δ" => "lap",
            "gradient" => "grad",
            "divergence" => "div",
            "dirac" | "Dirac" | "DiracDelta" | "δ" => "delta",
            "rot" => "curl",
            "tr" => "trace",
            "Re" | "re" => "real",
            "Im" | "im" => "imag",
            "angle" | "phase" => "arg",
            "where" | "heaviside" | "step" => "if",
            _ => return None,
        })
    }

    /// The arguments, as an error message shows them.
    pub(super) fn parameters(self) -> &'static str {
        match self {
            Self::Primitive(_) | Self::OfOne(_) | Self::OfEachEntry(_) | Self::Differential(_) => "f",
            Self::OfTwo(_) | Self::Pow | Self::Product(_) => "a, b",
            Self::OfMany(_) => "a, b, ...",
            Self::Delta => "x - a",
            Self::If => "test, a, b",
            Self::Sum => "term, n, first, last",
            Self::Diff => "f, coordinate",
            Self::OfTensor(TensorFunction::Norm) => "vector",
            Self::OfTensor(_) => "matrix",
        }
    }
}

/// Written with a decaying exponential: the derivatives of `1/cosh` are NaN once `cosh` overflows.
fn sech(x: &Expr) -> Expr {
    let branch = |x: &Expr| {
        let decay = (-x).apply(Unary::Exp);
        &decay * 2.0 / (&decay * &decay + 1.0)
    };
    x.smooth_join().select(&branch(&-x), &branch(x))
}

/// Uses oddness, because `x + sqrt(x^2 + 1)` cancels for negative `x`.
fn asinh(x: &Expr) -> Expr {
    x.smooth_join().select(&-log_of_sum_with_root(&-x, 1.0), &log_of_sum_with_root(x, 1.0))
}

/// `log(x + sqrt(x^2 + shift))`.
fn log_of_sum_with_root(x: &Expr, shift: f64) -> Expr {
    (x + (x * x + shift).apply(Unary::Sqrt)).apply(Unary::Log)
}
