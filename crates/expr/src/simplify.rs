//! The constructors of formulas, with the identities that they apply.
//!
//! Each rule looks a fixed distance down, so building a formula takes time linear in its size.

use std::iter::Sum;
use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::graph::Node;
use crate::operator::select;
use crate::{Binary, Expr, Unary};

impl Expr {
    /// `op` of this formula.
    #[must_use]
    pub fn apply(&self, op: Unary) -> Self {
        match (op, self.node()) {
            (_, Node::Constant(number)) => Self::constant(op.apply(number.get())),
            (Unary::Neg, _) => self * -1.0,
            _ => Self::raw(Node::Unary(op, self.clone())),
        }
    }

    /// `op` of this formula and `other`, in that order.
    #[must_use]
    pub fn combine(&self, op: Binary, other: &Expr) -> Self {
        use Binary::{Add, Div, Max, Min, Mul, Pow, Sub};
        let (a, b) = (self, other);
        let raw = |op, a: &Expr, b: &Expr| Self::raw(Node::Binary(op, a.clone(), b.clone()));
        match (op, a.as_constant(), b.as_constant()) {
            (_, Some(a), Some(b)) => Self::constant(op.apply(a, b)),
            (Add, Some(0.0), _) => b.clone(),
            (Add | Sub, _, Some(0.0)) | (Div | Pow, _, Some(1.0)) => a.clone(),
            (Sub, Some(0.0), _) => -b,
            (Mul, Some(factor), _) => b.scaled(factor),
            (Mul, _, Some(factor)) => a.scaled(factor),
            (Div, Some(0.0), _) => Self::constant(0.0),
            (Pow, _, Some(0.0)) | (Pow, Some(1.0), _) => Self::constant(1.0),
            (Min | Max, ..) if a.is_plainly(b) => a.clone(),
            (Add | Sub, ..) => {
                let (op, b) = match b.node() {
                    Node::Unary(Unary::Neg, b) => (if op == Add { Sub } else { Add }, b),
                    _ => (op, b),
                };
                let negates_b = matches!(a.node(), Node::Unary(Unary::Neg, a) if a.is_plainly(b));
                let cancels = if op == Sub { a.is_plainly(b) } else { negates_b };
                if cancels { Self::constant(0.0) } else { raw(op, a, b) }
            }
            // A fixed order makes x*y equal to y*x.
            (Mul, ..) if b.structural_hash() < a.structural_hash() => raw(op, b, a),
            _ => raw(op, a, b),
        }
    }

    /// `then` where this formula is not zero, and `otherwise` elsewhere.
    #[must_use]
    pub fn select(&self, then: &Expr, otherwise: &Expr) -> Self {
        match self.as_constant() {
            Some(test) => select(test, then, otherwise).clone(),
            None if then.is_plainly(otherwise) => then.clone(),
            None => Self::raw(Node::Select(self.clone(), then.clone(), otherwise.clone())),
        }
    }

    pub(crate) fn build(node: Node<&Expr>) -> Self {
        match node {
            Node::Constant(number) => Self::constant(number.get()),
            Node::Var(var) => Self::var(var),
            Node::Unary(op, a) => a.apply(op),
            Node::Binary(op, a, b) => a.combine(op, b),
            Node::Select(test, a, b) => test.select(a, b),
            Node::Lookup(lookup, arguments) => Self::look_up(&lookup, arguments),
        }
    }

    pub(crate) fn pow(&self, exponent: f64) -> Self {
        self.combine(Binary::Pow, &exponent.into())
    }

    pub(crate) fn reciprocal(&self) -> Self {
        Self::constant(1.0) / self
    }

    /// The leading sign or constant factor, and what it multiplies.
    pub(crate) fn split_factor(&self) -> (f64, &Expr) {
        match self.node() {
            Node::Unary(Unary::Neg, rest) => (-1.0, rest),
            Node::Binary(Binary::Mul, factor, rest) => {
                factor.as_constant().map_or((1.0, self), |factor| (factor, rest))
            }
            _ => (1.0, self),
        }
    }

    /// The multiple of a formula that is not constant, with one constant factor, in front.
    fn scaled(&self, factor: f64) -> Self {
        let (inner, rest) = self.split_factor();
        let merged = factor * inner;
        let (factor, rest) = if merged.is_normal() { (merged, rest) } else { (factor, self) };
        match factor {
            0.0 => Self::constant(0.0),
            1.0 => rest.clone(),
            -1.0 => Self::raw(Node::Unary(Unary::Neg, rest.clone())),
            _ => Self::raw(Node::Binary(Binary::Mul, factor.into(), rest.clone())),
        }
    }
}

/// Adds in pairs, so that depth and rounding error grow with the logarithm of the count.
impl Sum for Expr {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        fn balanced(terms: &[Expr]) -> Expr {
            match terms {
                [] => Expr::constant(0.0),
                [term] => term.clone(),
                _ => {
                    let (left, right) = terms.split_at(terms.len().div_ceil(2));
                    balanced(left) + balanced(right)
                }
            }
        }
        balanced(&terms.collect::<Vec<_>>())
    }
}

macro_rules! arithmetic {
    ($($op:ident $method:ident),*) => {$(
        arithmetic!($op $method for Expr);
        arithmetic!($op $method for &Expr);
    )*};
    ($op:ident $method:ident for $left:ty) => {
        impl $op<&Expr> for $left {
            type Output = Expr;
            fn $method(self, other: &Expr) -> Expr {
                self.combine(Binary::$op, other)
            }
        }
        impl $op<Expr> for $left {
            type Output = Expr;
            fn $method(self, other: Expr) -> Expr {
                self.combine(Binary::$op, &other)
            }
        }
        impl $op<f64> for $left {
            type Output = Expr;
            fn $method(self, other: f64) -> Expr {
                self.combine(Binary::$op, &other.into())
            }
        }
    };
}

arithmetic!(Add add, Sub sub, Mul mul, Div div);

impl Neg for &Expr {
    type Output = Expr;
    fn neg(self) -> Expr {
        self.apply(Unary::Neg)
    }
}

impl Neg for Expr {
    type Output = Expr;
    fn neg(self) -> Expr {
        -&self
    }
}
