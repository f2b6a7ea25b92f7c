//! Functions that interpolate a table. Formulas can call and differentiate them, whatever their arguments are.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::graph::{Graph, Node};
use crate::{Binary, Expr, MAX_AXES, Partial};

/// An argument may lie this far outside its table, as a share of the table's extent: a rounded end, or a small overshoot.
pub const TABLE_SLACK: f64 = 1e-4;

/// How the values between the rows of a table are found.
pub trait Interpolant: Send + Sync {
    /// A partial derivative at a point. Outside the table, the value is about that at its edge.
    fn evaluate(&self, point: &[f64], partial: Partial) -> f64;

    /// How far a point lies outside the table, as a share of the table's extent; 0 inside.
    fn excess(&self, point: &[f64]) -> f64;
}

/// A function from a table.
pub struct Tabulated {
    /// What formulas call it.
    pub name: String,
    /// The heading of each argument's column. There are at most [`MAX_AXES`].
    pub arguments: Vec<String>,
    /// The least and the greatest value of each argument.
    pub ranges: Vec<[f64; 2]>,
    /// Its values.
    pub interpolant: Box<dyn Interpolant>,
    /// The highest order of derivative that is a function. Derivatives of that order jump.
    pub highest_order: usize,
    /// With one argument, the ends of the intervals on which it is a polynomial, ascending. Otherwise empty.
    pub knots: Vec<f64>,
    /// By argument, the values at which a solver's cells should end, since a derivative jumps there.
    pub kinks: Vec<Vec<f64>>,
    /// Boxes around what is narrow, as for [`Feature::Spot`](crate::Feature::Spot), but in terms of the arguments.
    pub spots: Vec<Vec<[f64; 2]>>,
}

/// One operation on a table.
#[derive(Clone)]
pub struct Lookup {
    pub(crate) table: Arc<Tabulated>,
    pub(crate) query: Query,
}

/// What a [`Lookup`] asks of its table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Query {
    Derivative(Partial),
    Excess,
}

impl Tabulated {
    /// The arguments and their ranges, as in `T from 300.0 to 900.0`.
    pub fn extent(&self) -> String {
        let ranges = self.arguments.iter().zip(&self.ranges);
        Vec::from_iter(ranges.map(|(name, [low, high])| format!("{name} from {low:?} to {high:?}"))).join(" and ")
    }

    /// What to tell someone who asks for a value outside the table.
    pub fn advice(&self) -> String {
        format!(
            "the table has {}, and scattered points cover only their convex hull; extend it, or hold an argument within \
             it with `min` and `max`",
            self.extent()
        )
    }
}

impl fmt::Debug for Tabulated {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}({})", self.name, self.extent())
    }
}

impl Lookup {
    /// The result for these arguments. Those past the table's own are ignored.
    pub fn apply(&self, arguments: [f64; MAX_AXES]) -> f64 {
        let point = &arguments[..self.arity()];
        match self.query {
            _ if point.iter().any(|argument| argument.is_nan()) => f64::NAN,
            Query::Derivative(partial) => self.table.interpolant.evaluate(point, partial),
            Query::Excess => self.table.interpolant.excess(point),
        }
    }

    pub(crate) fn arity(&self) -> usize {
        self.table.arguments.len()
    }

    /// Its derivative by one argument; `None` if that counts as zero.
    pub(crate) fn by_argument(&self, argument: usize) -> Option<Self> {
        let Query::Derivative(partial) = self.query else { return None };
        Some(Self { table: Arc::clone(&self.table), query: Query::Derivative(partial.then(argument)) })
    }

    /// Whether it jumps from row to row of its table.
    pub(crate) fn jumps(&self) -> bool {
        matches!(self.query, Query::Derivative(partial) if partial.order() >= self.table.highest_order)
    }
}

impl PartialEq for Lookup {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.table, &other.table) && self.query == other.query
    }
}

impl Eq for Lookup {}

/// By name, since hashes order the factors of products, and that order must be the same in every run.
impl Hash for Lookup {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.table.name, self.query).hash(state);
    }
}

impl fmt::Debug for Lookup {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{:?}", self.table.name, self.query)
    }
}

impl Expr {
    /// An operation on a table. Missing arguments are 0.
    pub(crate) fn look_up<'a>(lookup: &Lookup, arguments: impl IntoIterator<Item = &'a Expr>) -> Self {
        let mut given = arguments.into_iter().cloned();
        let arguments: [Expr; MAX_AXES] = std::array::from_fn(|_| given.next().unwrap_or_else(|| 0.0.into()));
        if arguments.iter().all(|argument| argument.as_constant().is_some()) {
            return lookup.apply(arguments.map(|argument| argument.as_constant().unwrap_or_default())).into();
        }
        Self::raw(Node::Lookup(lookup.clone(), arguments))
    }

    /// The tables that it calls, each once.
    pub fn tables(&self) -> Vec<Arc<Tabulated>> {
        let mut tables = Vec::<Arc<Tabulated>>::new();
        for node in Graph::new([self]).nodes {
            if let Node::Lookup(Lookup { table, .. }, _) = node
                && !tables.iter().any(|known| Arc::ptr_eq(known, &table))
            {
                tables.push(table);
            }
        }
        tables
    }

    /// How far outside a table it asks for values, as a share of the table's extent. A call in the branch that an `if`
    /// does not take, or beside a factor that is a test and fails, does not count.
    #[must_use]
    pub fn excess_over(&self, table: &Arc<Tabulated>) -> Self {
        let zero = Self::constant(0.0);
        let larger = |a: Expr, b: &Expr| match (a.is_zero(), b.is_zero()) {
            (true, _) => b.clone(),
            (_, true) => a,
            _ => a.combine(Binary::Max, b),
        };
        self.fold(|expr, excesses: Node<&Expr>| match (expr.node(), &excesses) {
            (Node::Select(test, ..), &Node::Select(own, a, b)) => larger(test.select(a, b), own),
            (Node::Binary(Binary::Mul, test, _), &Node::Binary(_, own, other))
            | (Node::Binary(Binary::Mul, _, test), &Node::Binary(_, other, own))
                if test.is_test() =>
            {
                larger(test.select(other, &zero), own)
            }
            (node, _) => {
                let own = match node {
                    Node::Lookup(lookup, arguments) if Arc::ptr_eq(&lookup.table, table) => {
                        Self::look_up(&Lookup { table: Arc::clone(table), query: Query::Excess }, arguments)
                    }
                    _ => zero.clone(),
                };
                excesses.operands().fold(own, |all, excess| larger(all, excess))
            }
        })
    }

    /// The formula, but NaN wherever it asks a table for a value that lies outside it.
    #[must_use]
    pub fn within_tables(&self) -> Self {
        self.tables().iter().fold(self.clone(), |guarded, table| {
            let is_inside = self.excess_over(table).combine(Binary::LessEqual, &TABLE_SLACK.into());
            is_inside.select(&guarded, &f64::NAN.into())
        })
    }

    /// A table of which it has a derivative that jumps, and whose arguments change along `axis`.
    pub(crate) fn table_that_jumps_along(&self, axis: usize) -> Option<Arc<Tabulated>> {
        Graph::new([self]).exprs.into_iter().find_map(|expr| match expr.node() {
            Node::Lookup(lookup, arguments) if lookup.jumps() => {
                arguments.iter().any(|argument| !argument.diff(axis).is_zero()).then(|| Arc::clone(&lookup.table))
            }
            _ => None,
        })
    }
}
