//! The one traversal of formulas, without recursion and in time linear in their distinct nodes.

use rustc_hash::FxHashMap;

use crate::operator::select;
use crate::{Binary, Expr, Lookup, MAX_AXES, Unary, Var};

/// A number that is compared and hashed by its bits, so that NaN equals itself.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Number(u64);

impl Number {
    pub(crate) fn new(value: f64) -> Self {
        // Adding zero turns -0 into 0.
        Self((value + 0.0).to_bits())
    }

    pub(crate) fn get(self) -> f64 {
        f64::from_bits(self.0)
    }
}

impl std::fmt::Debug for Number {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.get().fmt(formatter)
    }
}

/// One operation, whose operands are formulas, positions in a [`Graph`] or results of a fold.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node<T> {
    Constant(Number),
    Var(Var),
    Unary(Unary, T),
    Binary(Binary, T, T),
    /// The test, the value where it holds, and the value elsewhere.
    Select(T, T, T),
    /// The arguments past the table's own are 0.
    Lookup(Lookup, [T; MAX_AXES]),
}

impl<T> Node<T> {
    pub(crate) fn map<'a, U>(&'a self, mut f: impl FnMut(&'a T) -> U) -> Node<U> {
        match self {
            Self::Constant(number) => Node::Constant(*number),
            Self::Var(var) => Node::Var(*var),
            Self::Unary(op, a) => Node::Unary(*op, f(a)),
            Self::Binary(op, a, b) => Node::Binary(*op, f(a), f(b)),
            Self::Select(test, a, b) => Node::Select(f(test), f(a), f(b)),
            Self::Lookup(lookup, arguments) => Node::Lookup(lookup.clone(), arguments.each_ref().map(f)),
        }
    }

    pub(crate) fn operands(&self) -> impl DoubleEndedIterator<Item = &T> {
        let operands = match self {
            Self::Constant(_) | Self::Var(_) => [None; 4],
            Self::Unary(_, a) => [Some(a), None, None, None],
            Self::Binary(_, a, b) => [Some(a), Some(b), None, None],
            Self::Select(test, a, b) => [Some(test), Some(a), Some(b), None],
            Self::Lookup(_, arguments) => arguments.each_ref().map(Some),
        };
        operands.into_iter().flatten()
    }
}

impl Node<f64> {
    pub(crate) fn eval(self, value: impl Fn(Var) -> f64) -> f64 {
        match self {
            Self::Constant(number) => number.get(),
            Self::Var(var) => value(var),
            Self::Unary(op, a) => op.apply(a),
            Self::Binary(op, a, b) => op.apply(a, b),
            Self::Select(test, a, b) => select(test, a, b),
            Self::Lookup(lookup, arguments) => lookup.apply(arguments),
        }
    }
}

/// The distinct subformulas of some formulas, each after its operands.
pub(crate) struct Graph<'a> {
    pub(crate) exprs: Vec<&'a Expr>,
    /// The operation of each of `exprs`.
    pub(crate) nodes: Vec<Node<usize>>,
    /// The positions of the formulas themselves. Equal formulas have equal positions.
    pub(crate) roots: Vec<usize>,
}

impl<'a> Graph<'a> {
    pub(crate) fn new(roots: impl IntoIterator<Item = &'a Expr>) -> Self {
        let mut graph = Self { exprs: Vec::new(), nodes: Vec::new(), roots: Vec::new() };
        let mut by_identity = FxHashMap::default();
        let mut by_structure = FxHashMap::default();
        for root in roots {
            let mut stack = vec![(root, false)];
            while let Some((expr, operands_done)) = stack.pop() {
                if operands_done {
                    let node = expr.node().map(|operand| by_identity[&operand.identity()]);
                    let position = by_structure.entry(node.clone()).or_insert_with(|| {
                        graph.exprs.push(expr);
                        graph.nodes.push(node);
                        graph.nodes.len() - 1
                    });
                    by_identity.insert(expr.identity(), *position);
                } else if !by_identity.contains_key(&expr.identity()) {
                    stack.push((expr, true));
                    stack.extend(expr.node().operands().rev().map(|operand| (operand, false)));
                }
            }
            graph.roots.push(by_identity[&root.identity()]);
        }
        graph
    }

    /// Computes a result for each subformula from those of its operands, and returns the roots'.
    /// Stops at the first `None`.
    pub(crate) fn try_fold<T: Clone>(&self, mut visit: impl FnMut(&Expr, Node<&T>) -> Option<T>) -> Option<Vec<T>> {
        let mut results = Vec::with_capacity(self.nodes.len());
        for (expr, node) in self.exprs.iter().zip(&self.nodes) {
            let result = visit(expr, node.map(|&operand| &results[operand]))?;
            results.push(result);
        }
        Some(self.roots.iter().map(|&root| results[root].clone()).collect())
    }

    pub(crate) fn fold<T: Clone>(&self, mut visit: impl FnMut(&Expr, Node<&T>) -> T) -> Vec<T> {
        self.try_fold(|expr, node| Some(visit(expr, node))).expect("every visit gave a result")
    }
}

impl Expr {
    /// [`Graph::try_fold`] for one formula.
    pub(crate) fn try_fold<T: Clone>(&self, visit: impl FnMut(&Expr, Node<&T>) -> Option<T>) -> Option<T> {
        Graph::new([self]).try_fold(visit)?.pop()
    }

    /// [`Graph::fold`] for one formula.
    pub(crate) fn fold<T: Clone>(&self, visit: impl FnMut(&Expr, Node<&T>) -> T) -> T {
        Graph::new([self]).fold(visit).remove(0)
    }

    /// The number of distinct subformulas.
    pub(crate) fn size(&self) -> usize {
        Graph::new([self]).nodes.len()
    }
}
