//! Taking a residual apart: its addends, its data, and its coefficients if it is linear.

use rustc_hash::FxHashMap;

use crate::graph::{Graph, Node};
use crate::{Binary, Expr, Field, Unary, Var};

/// A formula as the sum of `coefficient * field` over `terms`, plus `rest`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LinearForm {
    /// Each field that occurs, once and in order, with a coefficient that is free of fields.
    pub terms: Vec<(Field, Expr)>,
    /// The formula with every field set to zero.
    pub rest: Expr,
}

impl Expr {
    /// The top-level addends, with signs and constant factors distributed over them. Multiples of
    /// one subformula are collected, and zero has no addends.
    pub fn addends(&self) -> Vec<Expr> {
        let Graph { exprs, nodes, roots } = Graph::new([self]);
        let mut weights = vec![0.0; nodes.len()];
        weights[roots[0]] = 1.0;
        let mut addends = Vec::new();
        for (position, node) in nodes.into_iter().enumerate().rev() {
            let weight = weights[position];
            match node {
                _ if weight == 0.0 => {}
                Node::Unary(Unary::Neg, a) => weights[a] -= weight,
                Node::Binary(op @ (Binary::Add | Binary::Sub), a, b) => {
                    weights[a] += weight;
                    weights[b] = op.apply(weights[b], weight);
                }
                Node::Binary(op, a, b) => match (op, exprs[a].as_constant(), exprs[b].as_constant()) {
                    (Binary::Mul, Some(factor), _) => weights[b] += weight * factor,
                    (Binary::Div, _, Some(divisor)) => weights[a] += weight / divisor,
                    _ => addends.push(exprs[position] * weight),
                },
                _ => addends.push(exprs[position] * weight),
            }
        }
        addends.retain(|addend| !addend.is_zero());
        addends.reverse();
        addends
    }

    /// The coefficients of the fields and the rest, if the formula is linear in the fields.
    pub fn linear_form(&self) -> Option<LinearForm> {
        if !Graph::new([self]).exprs.into_iter().all(keeps_linearity) {
            return None;
        }
        let terms = self.vars().into_iter().filter_map(|var| match var {
            Var::Field(field) => Some((field, self.derivative(var))),
            _ => None,
        });
        Some(LinearForm {
            terms: terms.filter(|(_, coefficient)| !coefficient.is_zero()).collect(),
            rest: self.substitute(|var| matches!(var, Var::Field(_)).then(|| 0.0.into())),
        })
    }

    /// Replaces each maximal subformula that is free of fields and not constant by a
    /// [`Var::Column`] that indexes `data`, so that it can be evaluated once instead of every step.
    ///
    /// A subformula that `data` lacks is appended. The field-free addends of a sum share a column.
    #[must_use]
    pub fn extract_data(&self, data: &mut Vec<Expr>) -> Self {
        let mut columns: FxHashMap<Expr, usize> = data.iter().cloned().zip(0..).collect();
        let mut join = |(unknown, known): &(Expr, Expr)| {
            if known.as_constant().is_some() {
                return unknown + known;
            }
            let column = columns.entry(known.clone()).or_insert_with(|| {
                data.push(known.clone());
                data.len() - 1
            });
            unknown + Self::var(Var::Column(*column))
        };
        let zero = Self::constant(0.0);
        // Each subformula is the sum of a part with fields and a part that is not yet a column.
        let parts = self.fold(|expr, node: Node<&(Expr, Expr)>| match node {
            _ if !expr.has_fields() => (zero.clone(), expr.clone()),
            Node::Unary(Unary::Neg, a) => (-&a.0, -&a.1),
            Node::Binary(op @ (Binary::Add | Binary::Sub), a, b) => (a.0.combine(op, &b.0), a.1.combine(op, &b.1)),
            _ => (Self::build(node.map(|parts| join(parts)).map(|expr| expr)), zero.clone()),
        });
        join(&parts)
    }
}

/// Whether `expr` is linear in the fields, given that its operands are.
fn keeps_linearity(expr: &Expr) -> bool {
    match expr.node() {
        Node::Var(_) | Node::Unary(Unary::Neg, _) => true,
        Node::Binary(Binary::Add | Binary::Sub, ..) => true,
        Node::Binary(Binary::Mul, a, b) => !(a.has_fields() && b.has_fields()),
        Node::Binary(Binary::Div, _, divisor) => !divisor.has_fields(),
        Node::Select(test, ..) => !test.has_fields(),
        _ => !expr.has_fields(),
    }
}
