//! Symbolic differentiation.

use std::f64::consts::FRAC_2_SQRT_PI;

use crate::graph::Node;
use crate::{Binary, Expr, Field, Unary, Var};

impl Expr {
    /// The total derivative along `axis`, under which a [`Field`] gains a partial.
    #[must_use]
    pub fn diff(&self, axis: usize) -> Self {
        self.differentiate(|var| match var {
            Var::Field(field) => Var::Field(Field { partial: field.partial.then(axis), ..field }).into(),
            _ => f64::from(var == Var::Coordinate(axis)).into(),
        })
    }

    /// The derivative by one variable, with all the others held fixed.
    #[must_use]
    pub fn derivative(&self, by: Var) -> Self {
        self.differentiate(|var| f64::from(var == by).into())
    }

    /// Forward mode, from the derivative of each variable.
    pub(crate) fn differentiate(&self, seed: impl Fn(Var) -> Expr) -> Self {
        let zero = Self::constant(0.0);
        self.fold(|f, derivatives: Node<&Expr>| match (f.node(), derivatives.clone()) {
            (_, Node::Var(var)) => seed(var),
            _ if derivatives.operands().all(|derivative| derivative.is_zero()) => zero.clone(),
            (Node::Unary(op, a), Node::Unary(_, da)) => chain(da, &slope(*op, f, a)),
            (Node::Binary(op, a, b), Node::Binary(_, da, db)) => binary(*op, f, [a, b], [da, db]),
            (Node::Select(test, ..), Node::Select(_, da, db)) => test.select(da, db),
            (Node::Lookup(lookup, arguments), Node::Lookup(_, slopes)) => {
                let term = |index: usize| Some(slopes[index] * Self::look_up(&lookup.by_argument(index)?, arguments));
                (0..lookup.arity()).filter_map(term).sum()
            }
            _ => unreachable!("a fold keeps the kind of each node"),
        })
    }
}

/// `inner * outer`, which stays zero on a piece where `inner` is, even if `outer` is infinite
/// there, as for `sqrt(max(x, 0))`.
fn chain(inner: &Expr, outer: &Expr) -> Expr {
    let (factor, rest) = inner.split_factor();
    match rest.node() {
        Node::Select(test, a, b) if a.is_zero() || b.is_zero() => test.select(&(a * outer), &(b * outer)) * factor,
        _ => inner * outer,
    }
}

/// The derivative of `f = op(a)` by `a`.
fn slope(op: Unary, f: &Expr, a: &Expr) -> Expr {
    let one = Expr::constant(1.0);
    let asin_slope = || (&one - a * a).apply(Unary::Sqrt).reciprocal();
    match op {
        Unary::Neg => -one,
        Unary::Sin => a.apply(Unary::Cos),
        Unary::Cos => -a.apply(Unary::Sin),
        Unary::Tan => one + f * f,
        Unary::Asin => asin_slope(),
        Unary::Acos => -asin_slope(),
        Unary::Atan => (one + a * a).reciprocal(),
        Unary::Sinh => a.apply(Unary::Cosh),
        Unary::Cosh => a.apply(Unary::Sinh),
        Unary::Tanh => one - f * f,
        Unary::Exp => f.clone(),
        Unary::Log => a.reciprocal(),
        Unary::Sqrt => f.reciprocal() * 0.5,
        Unary::Abs => a.apply(Unary::Sign),
        Unary::Sign | Unary::Floor => Expr::constant(0.0),
        Unary::Erf => (-(a * a)).apply(Unary::Exp) * FRAC_2_SQRT_PI,
        Unary::Erfc => (-(a * a)).apply(Unary::Exp) * -FRAC_2_SQRT_PI,
    }
}

/// The derivative of `f = op(a, b)`.
fn binary(op: Binary, f: &Expr, [a, b]: [&Expr; 2], [da, db]: [&Expr; 2]) -> Expr {
    match op {
        Binary::Add | Binary::Sub => da.combine(op, db),
        Binary::Mul => da * b + a * db,
        Binary::Div => (da - f * db) / b,
        Binary::Pow => {
            let by_base = b * a.combine(Binary::Pow, &(b - 1.0));
            chain(da, &by_base) + chain(db, &(f * a.apply(Unary::Log)))
        }
        // Comparing with the result picks the operand that is not NaN, as the result does.
        Binary::Min => a.combine(Binary::LessEqual, f).select(da, db),
        Binary::Max => f.combine(Binary::LessEqual, a).select(da, db),
        Binary::Atan2 => (da * b - a * db) / (a * a + b * b),
        Binary::Less | Binary::LessEqual => Expr::constant(0.0),
    }
}
