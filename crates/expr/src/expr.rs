//! The formula type: an immutable graph with shared subformulas.

use std::collections::BTreeSet;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

use crate::closure::Closures;
use crate::graph::{Graph, Node, Number};
use crate::{Binary, Field, Partial, Unary, Var};

/// Formulas with at most this many nodes, repeats included, are safe and fastest to recurse on.
const SMALL_TREE: usize = 200;

/// Practically zero, and a number that no user compares with, so it marks the test of [`Expr::smooth_join`].
const SMOOTH_JOIN: f64 = -f64::MIN_POSITIVE;

/// A real-valued formula of [`Var`]s. It is immutable, cheap to clone, and compared by structure.
///
/// Every way to build one simplifies: constants fold, and `x + 0`, `1*x`, `0*x`, `x - x` and
/// `-(-x)` reduce.
#[derive(Clone)]
pub struct Expr(Arc<Inner>);

/// A node, and facts about everything under it that would otherwise take a traversal.
struct Inner {
    node: Node<Expr>,
    hash: u64,
    depth: usize,
    /// The number of nodes if nothing were shared; it saturates.
    tree_size: usize,
    has_fields: bool,
    is_test: bool,
    closures: Option<Arc<Closures>>,
}

impl Expr {
    /// Wraps a node without simplifying it.
    pub(crate) fn raw(node: Node<Expr>) -> Self {
        let is_test = match &node {
            Node::Constant(number) => number.get() == 0.0 || number.get() == 1.0,
            Node::Binary(Binary::Less | Binary::LessEqual, ..) => true,
            Node::Binary(Binary::Mul, a, b) | Node::Select(_, a, b) => a.is_test() && b.is_test(),
            _ => false,
        };
        let hash = FxBuildHasher.hash_one(&node);
        let depth = 1 + node.operands().map(Self::depth).max().unwrap_or(0);
        let tree_size = node.operands().map(|a| a.0.tree_size).fold(1, usize::saturating_add);
        let has_fields = matches!(node, Node::Var(Var::Field(_))) || node.operands().any(Self::has_fields);
        let closures = node.operands().find_map(|operand| operand.0.closures.clone());
        Self(Arc::new(Inner { node, hash, depth, tree_size, has_fields, is_test, closures }))
    }

    pub(crate) fn closure(closures: &Arc<Closures>, index: usize) -> Self {
        let mut expr = Self::var(Var::Closure(index));
        Arc::get_mut(&mut expr.0).expect("the node is new").closures = Some(Arc::clone(closures));
        expr
    }

    pub(crate) fn closures(&self) -> Option<&Arc<Closures>> {
        self.0.closures.as_ref()
    }

    /// A number.
    pub fn constant(value: f64) -> Self {
        Self::raw(Node::Constant(Number::new(value)))
    }

    /// A variable.
    pub fn var(var: Var) -> Self {
        Self::raw(Node::Var(var))
    }

    /// The value, if the formula is a number.
    pub fn as_constant(&self) -> Option<f64> {
        match self.node() {
            Node::Constant(number) => Some(number.get()),
            _ => None,
        }
    }

    /// Whether the formula is the number zero.
    pub fn is_zero(&self) -> bool {
        self.as_constant() == Some(0.0)
    }

    /// Whether any variable is a [`Var::Field`].
    pub fn has_fields(&self) -> bool {
        self.0.has_fields
    }

    /// Whether it has a test, `sign` or `floor`. Derivatives are taken piece by piece, so they miss any jump there.
    pub fn may_jump(&self) -> bool {
        Graph::new([self]).nodes.iter().any(|node| {
            matches!(
                node,
                Node::Unary(Unary::Sign | Unary::Floor, _) | Node::Binary(Binary::Less | Binary::LessEqual, ..)
            )
        })
    }

    /// The test that this formula is negative, for choosing between two ways to compute one smooth function.
    pub(crate) fn smooth_join(&self) -> Self {
        self.combine(Binary::Less, &SMOOTH_JOIN.into())
    }

    /// Whether this is a test made by [`Self::smooth_join`], across which nothing jumps or kinks.
    pub(crate) fn is_smooth_join(&self) -> bool {
        matches!(self.node(), Node::Binary(Binary::Less, _, bound) if bound.as_constant() == Some(SMOOTH_JOIN))
    }

    /// The test that this formula is within `tolerance` of zero. It is spelt without `abs`, so that it can be told
    /// from a thin band that the user means.
    pub(crate) fn equals_zero(&self, tolerance: f64) -> Self {
        self.combine(Binary::Max, &-self).combine(Binary::LessEqual, &tolerance.into())
    }

    /// Whether this is a test made by [`Self::equals_zero`].
    pub(crate) fn is_equality(&self) -> bool {
        let Node::Binary(Binary::LessEqual, size, _) = self.node() else { return false };
        matches!(size.node(), Node::Binary(Binary::Max, a, b) if *b == -a)
    }

    /// The variables that occur.
    pub fn vars(&self) -> BTreeSet<Var> {
        let as_var = |node| if let Node::Var(var) = node { Some(var) } else { None };
        Graph::new([self]).nodes.into_iter().filter_map(as_var).collect()
    }

    /// The highest order of a field's derivative along the first `dimension` axes, which are those of space.
    pub fn order_in_space(&self, dimension: usize) -> usize {
        let order = |var| if let Var::Field(field) = var { field.partial.order_in(dimension) } else { 0 };
        self.vars().into_iter().map(order).max().unwrap_or(0)
    }

    /// The value of a field, on side 0.
    pub fn field(index: usize) -> Self {
        Self::var(Var::Field(Field { side: 0, index, partial: Partial::VALUE }))
    }

    /// The fields and their derivatives that occur.
    pub fn fields(&self) -> impl Iterator<Item = Field> + use<> {
        self.vars().into_iter().filter_map(|var| if let Var::Field(field) = var { Some(field) } else { None })
    }

    /// Replaces each variable for which `with` gives a formula, all at once.
    #[must_use]
    pub fn substitute(&self, with: impl Fn(Var) -> Option<Expr>) -> Self {
        self.fold(|expr, node| match node {
            Node::Var(var) => with(var).unwrap_or_else(|| expr.clone()),
            _ => Self::build(node),
        })
    }

    /// The value at one point. For many points a [`Program`](crate::Program) is faster.
    pub fn eval(&self, value: impl Fn(Var) -> f64) -> f64 {
        let value = |var| match (var, self.closures()) {
            (Var::Closure(index), Some(closures)) => closures.call(index, &value),
            _ => value(var),
        };
        if self.0.tree_size <= SMALL_TREE {
            self.eval_tree(&value)
        } else {
            self.fold(|_, node| node.map(|&&operand| operand).eval(value))
        }
    }

    fn eval_tree(&self, value: &impl Fn(Var) -> f64) -> f64 {
        self.node().map(|operand| operand.eval_tree(value)).eval(value)
    }

    pub(crate) fn node(&self) -> &Node<Expr> {
        &self.0.node
    }

    /// The address of the node, which clones have in common.
    pub(crate) fn identity(&self) -> *const () {
        Arc::as_ptr(&self.0).cast()
    }

    /// Equality in constant time, which misses two large formulas that were built separately.
    pub(crate) fn is_plainly(&self, other: &Self) -> bool {
        self.identity() == other.identity() || (self.0.tree_size <= SMALL_TREE && self == other)
    }

    pub(crate) fn structural_hash(&self) -> u64 {
        self.0.hash
    }

    pub(crate) fn depth(&self) -> usize {
        self.0.depth
    }

    /// Whether the formula is 0 or 1 by construction.
    pub(crate) fn is_test(&self) -> bool {
        self.0.is_test
    }
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        if self.0.hash != other.0.hash {
            false
        } else if self.identity() == other.identity() {
            true
        } else if self.0.tree_size <= SMALL_TREE {
            self.node() == other.node()
        } else {
            let roots = Graph::new([self, other]).roots;
            roots[0] == roots[1]
        }
    }
}

impl Eq for Expr {}

impl Hash for Expr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

/// Lists the distinct nodes, because the tree may be exponentially larger.
impl fmt::Debug for Expr {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_map().entries(Graph::new([self]).nodes.iter().enumerate()).finish()
    }
}

impl Inner {
    fn detach_operands(&mut self, into: &mut Vec<Expr>) {
        into.extend(self.node.operands().cloned());
        self.node = Node::Constant(Number::new(0.0));
    }
}

/// The drop that the compiler writes recurses, and would overflow the stack on a deep formula.
impl Drop for Inner {
    fn drop(&mut self) {
        if self.tree_size <= SMALL_TREE {
            return;
        }
        let mut pending = Vec::new();
        self.detach_operands(&mut pending);
        while let Some(expr) = pending.pop() {
            if let Some(mut inner) = Arc::into_inner(expr.0) {
                inner.detach_operands(&mut pending);
            }
        }
    }
}

impl From<f64> for Expr {
    fn from(value: f64) -> Self {
        Self::constant(value)
    }
}

impl From<Var> for Expr {
    fn from(var: Var) -> Self {
        Self::var(var)
    }
}
