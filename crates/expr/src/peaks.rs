//! Smooth formulas that lead a local search to the narrow features of another formula.
//!
//! A narrow peak such as `exp(-1e6*r^2)` is flat almost everywhere, so neither random points nor a search find it. Its
//! argument is not flat. The same goes for a test, a denominator, and a product of such factors.

use rustc_hash::FxHashSet;

use crate::graph::Node;
use crate::{Binary, Expr, Unary, Var};

/// What a test that fails by 1 counts for, in the logarithm of a product.
const FAILED_TEST: f64 = 1e6;

impl Expr {
    /// Formulas of the coordinates, whose maxima are the places where this one may have a narrow feature.
    ///
    /// Every other variable is taken to be 1.
    pub fn peak_guides(&self) -> Vec<Expr> {
        let of_coordinates = self.substitute(|var| (!matches!(var, Var::Coordinate(_))).then(|| 1.0.into()));
        let mut guides = Vec::new();
        of_coordinates.fold(|expr, logarithms: Node<&Option<Expr>>| {
            for argument in arguments(expr.node()) {
                guides.extend([-&argument, -argument.apply(Unary::Abs), argument]);
            }
            let logarithm = logarithm(expr.node(), logarithms);
            guides.extend(logarithm.clone());
            logarithm
        });
        let mut seen = FxHashSet::default();
        guides.retain(|guide| guide.as_constant().is_none() && seen.insert(guide.clone()));
        guides
    }
}

/// The formulas at whose extremes or zeros an operation may change quickly.
fn arguments(node: &Node<Expr>) -> Vec<Expr> {
    match node {
        Node::Unary(Unary::Neg, _) | Node::Binary(Binary::Add | Binary::Sub | Binary::Mul, ..) => Vec::new(),
        Node::Binary(Binary::Pow, _, exponent) if exponent.as_constant() == Some(2.0) => Vec::new(),
        Node::Unary(_, a) | Node::Binary(Binary::Div, _, a) => vec![a.clone()],
        Node::Binary(Binary::Pow | Binary::Atan2, a, b) => vec![a.clone(), b.clone()],
        Node::Binary(Binary::Min | Binary::Max | Binary::Less | Binary::LessEqual, a, b) => vec![a - b],
        _ => Vec::new(),
    }
}

/// Roughly the logarithm of the factors of a formula that can be narrow, without underflow. `None` if it has none.
fn logarithm(node: &Node<Expr>, logarithms: Node<&Option<Expr>>) -> Option<Expr> {
    let size = |a: &Expr| a.apply(Unary::Abs);
    // The slope goes on a little into the place where a test holds, so that the search ends inside it.
    let test = |excess: Expr| excess.combine(Binary::Max, &(&excess * 1e-3)) * -FAILED_TEST;
    let product = |a: Option<Expr>, b: Option<Expr>| a.into_iter().chain(b).reduce(|a, b| a + b);
    let own = match (node, logarithms) {
        (Node::Unary(Unary::Exp, a), _) => Some(a.clone()),
        (Node::Unary(Unary::Cosh, a), _) => Some(size(a)),
        (Node::Unary(Unary::Tanh | Unary::Erf | Unary::Erfc | Unary::Atan, a), _) => Some(-size(a)),
        (_, Node::Unary(_, a)) => a.clone(),
        (Node::Binary(Binary::Less | Binary::LessEqual, a, b), _) => Some(test(a - b)),
        (Node::Binary(Binary::Max, a, b), _) if b.is_zero() => Some(test(-a)),
        (Node::Binary(Binary::Max, a, b), _) if a.is_zero() => Some(test(-b)),
        (_, Node::Binary(Binary::Mul, a, b)) => product(a.clone(), b.clone()),
        (Node::Binary(Binary::Div, _, divisor), Node::Binary(_, a, b)) => {
            let of_divisor = b.clone().unwrap_or_else(|| size(divisor).apply(Unary::Log));
            product(a.clone(), Some(-of_divisor))
        }
        (Node::Binary(Binary::Pow, base, exponent), Node::Binary(_, a, _)) => match a {
            Some(a) => Some(exponent * a),
            None if exponent.as_constant().is_some_and(|power| (0.0..=4.0).contains(&power)) => None,
            None => Some(exponent * size(base).apply(Unary::Log)),
        },
        (_, Node::Binary(_, a, b)) => a.clone().or(b.clone()),
        (_, Node::Select(test, then, _)) => product(test.clone(), then.clone()),
        _ => None,
    };
    own.filter(|own| own.as_constant().is_none())
}
