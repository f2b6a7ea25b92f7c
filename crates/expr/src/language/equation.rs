//! An equation, with the derivatives in space that its text takes.

use std::cmp::Reverse;
use std::sync::Arc;

use crate::graph::Node;
use crate::{Binary, Expr};

/// `left = right`. Equations that differ in nothing but their text are equal.
#[derive(Clone, Debug, Eq)]
pub struct Equation {
    /// The side before the `=`.
    pub left: Expr,
    /// The side after the `=`.
    pub right: Expr,
    /// The vector whose divergence the equation takes, however that is spelt, divided by the [`common_factor`] of its
    /// terms. A bare first derivative such as `b*u_x` is no part of it. `None` if all derivatives are bare.
    pub flux: Option<Vec<Expr>>,
    /// Each derivative in space, in the order of the text, and followed by those that stand under it.
    pub derivatives: Arc<[Derivative]>,
    /// The text that was parsed.
    pub text: Arc<str>,
    /// The position of its text in the list that it was read from, which whoever reads the list sets. A text between
    /// vectors or complex numbers gives several equations.
    pub item: usize,
}

/// A derivative in space as an equation writes it, before the product rule is applied.
///
/// The equation `2*diff(k*u_x, x) = 0` has two: that of `k*u_x` with the coefficient 2, and under it that of `u` with
/// the coefficient `2*k`. A derivative in time is moved inside those in space.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Derivative {
    /// The axes of the derivatives under which this one stands, from the outermost, and then its own.
    pub axes: Vec<usize>,
    /// What multiplies this derivative, times what multiplies each one above it. Where the derivative is the argument
    /// of a function, the function's slope stands for the multiplier.
    pub coefficient: Expr,
    /// What is differentiated.
    pub operand: Expr,
    /// The highest order of derivative in space that a field has in the operand.
    pub order: usize,
    /// Whether the text gives the operand as a field or its derivative, with no coefficient, not even one that is 1.
    pub is_bare: bool,
    /// Whether the text takes this derivative with `div`.
    pub is_div: bool,
}

impl Equation {
    /// A condition between two formulas, with no record of how they were written.
    pub fn new(left: Expr, right: Expr) -> Self {
        Self { left, right, flux: None, derivatives: Arc::new([]), text: "".into(), item: 0 }
    }

    /// An equation for each pair of sides, with that pair's position. Those that say `0 = 0` are left out, unless all do.
    pub(super) fn components(pairs: Vec<[Expr; 2]>) -> Vec<(usize, Self)> {
        let mut all = Vec::from_iter(pairs.into_iter().map(|[left, right]| Self::new(left, right)).enumerate());
        let are_all_empty = all.iter().all(|(_, equation)| equation.residual().is_zero());
        all.retain(|(position, equation)| if are_all_empty { *position == 0 } else { !equation.residual().is_zero() });
        all
    }

    pub(super) fn written(self, text: &str, derivatives: Vec<Derivative>, dimension: usize) -> Self {
        Self { flux: flux(&derivatives, dimension), derivatives: derivatives.into(), text: text.into(), ..self }
    }

    /// `left - right`.
    pub fn residual(&self) -> Expr {
        &self.left - &self.right
    }
}

impl PartialEq for Equation {
    fn eq(&self, other: &Self) -> bool {
        self.left == other.left && self.right == other.right && self.derivatives == other.derivatives
    }
}

impl Derivative {
    /// The coefficient divided by `factor`, with a formula that they share cancelled.
    pub fn weight(&self, factor: &Expr) -> Expr {
        let [(above, numerator), (below, denominator)] = [&self.coefficient, factor].map(number_and_rest);
        if numerator == denominator { Expr::constant(above / below) } else { &self.coefficient / factor }
    }
}

/// The factor by which a sum of derivatives is divided to give a flux. That is the coefficient of the first one of the
/// highest order, if the others are constant multiples of it. Otherwise a coefficient that is a number is preferred,
/// since it cannot vanish anywhere.
pub fn common_factor(derivatives: &[&Derivative]) -> Expr {
    let mut derivatives = derivatives.to_vec();
    derivatives.sort_by_key(|derivative| Reverse(derivative.order));
    let Some(first) = derivatives.first().map(|derivative| &derivative.coefficient) else { return 1.0.into() };
    let is_common = derivatives.iter().all(|derivative| derivative.weight(first).as_constant().is_some());
    let mut coefficients = derivatives.iter().map(|derivative| &derivative.coefficient);
    coefficients.find(|coefficient| !is_common && coefficient.as_constant().is_some()).unwrap_or(first).clone()
}

/// A formula as a number times the rest.
fn number_and_rest(expr: &Expr) -> (f64, Expr) {
    let (factor, rest) = expr.split_factor();
    match rest.node() {
        Node::Constant(number) => (factor * number.get(), 1.0.into()),
        Node::Binary(Binary::Div, above, below) => match above.as_constant() {
            Some(number) => (factor * number, below.reciprocal()),
            None => (factor, rest.clone()),
        },
        _ => (factor, rest.clone()),
    }
}

fn flux(derivatives: &[Derivative], dimension: usize) -> Option<Vec<Expr>> {
    let is_part = |term: &&Derivative| term.axes.len() == 1 && !(term.is_bare && term.order == 0);
    let terms = Vec::from_iter(derivatives.iter().filter(is_part));
    let factor = common_factor(&terms);
    let component = |axis| {
        let along = terms.iter().filter(|term| term.axes[0] == axis);
        along.map(|term| &term.operand * term.weight(&factor)).sum()
    };
    terms.iter().any(|term| term.is_div || !term.is_bare).then(|| (0..dimension).map(component).collect())
}
