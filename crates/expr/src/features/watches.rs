//! The subformulas that show where a formula of the fields may do something narrow.
//!
//! Where that happens depends on the solution, so it cannot be searched for beforehand. But the operands of the
//! operations in question are smooth where the fields are. So a solver can follow them between its points.

use crate::graph::{Graph, Node};
use crate::{Binary, Expr, Unary};

/// A formula of the fields, near certain values of which some operation changes quickly.
#[derive(Clone, Debug, PartialEq)]
pub struct Watch {
    /// The formula to follow.
    pub operand: Expr,
    /// Those values, ascending.
    pub levels: Vec<f64>,
    /// What the operation does there.
    pub onset: Onset,
}

/// What an operation does as its operand nears a level.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Onset {
    /// It jumps or kinks, as a test, `max` or a table does.
    Switch,
    /// It changes wholly when the operand changes by one, as `exp` and `tanh` do.
    Front,
    /// It grows without bound, as a quotient does.
    Pole,
}

/// The distinct watches of some formulas.
pub fn find_watches(formulas: &[Expr]) -> Vec<Watch> {
    let mut watches = Vec::new();
    for expr in Graph::new(formulas).exprs.into_iter().filter(|expr| expr.has_fields()) {
        for watch in watches_of(expr) {
            if watch.operand.has_fields() && !watch.levels.is_empty() && !watches.contains(&watch) {
                watches.push(watch);
            }
        }
    }
    watches
}

fn watches_of(expr: &Expr) -> Vec<Watch> {
    let at_zero = |operand: Expr, onset: Onset| vec![Watch { operand, levels: vec![0.0], onset }];
    if let Some(divisor) = divisor_of(expr) {
        return at_zero(divisor, Onset::Pole);
    }
    match expr.node() {
        _ if expr.is_smooth_join() => Vec::new(),
        Node::Binary(Binary::Less | Binary::LessEqual | Binary::Min | Binary::Max, a, b) => {
            at_zero(a - b, Onset::Switch)
        }
        Node::Unary(Unary::Abs | Unary::Sign | Unary::Sqrt, a) => at_zero(a.clone(), Onset::Switch),
        Node::Unary(Unary::Floor, a) => at_zero((a * std::f64::consts::PI).apply(Unary::Sin), Onset::Switch),
        Node::Unary(Unary::Exp | Unary::Tanh | Unary::Erf | Unary::Erfc | Unary::Atan | Unary::Cosh, a) => {
            at_zero(a.clone(), Onset::Front)
        }
        Node::Binary(Binary::Atan2, a, b) => at_zero(a * a + b * b, Onset::Pole),
        Node::Binary(Binary::Pow, base, exponent) => match exponent.as_constant() {
            Some(power) if (0.0..=super::suspects::HARMLESS_POWER).contains(&power) => Vec::new(),
            _ => at_zero(exponent * (base * base).apply(Unary::Log) / 2.0, Onset::Front),
        },
        Node::Lookup(lookup, arguments) => {
            let table = &lookup.table;
            let of_argument = |(position, operand): (usize, &Expr)| {
                let spots = table.spots.iter().flat_map(|spot| spot[position]);
                let mut levels = Vec::from_iter(table.kinks[position].iter().copied().chain(spots));
                levels.sort_by(f64::total_cmp);
                levels.dedup();
                Watch { operand: operand.clone(), levels, onset: Onset::Switch }
            };
            arguments[..lookup.arity()].iter().enumerate().map(of_argument).collect()
        }
        _ => Vec::new(),
    }
}

/// The formula at whose zeros an operation is infinite.
fn divisor_of(expr: &Expr) -> Option<Expr> {
    match expr.node() {
        Node::Binary(Binary::Div, _, divisor) | Node::Unary(Unary::Log, divisor) => Some(divisor.clone()),
        Node::Binary(Binary::Pow, base, exponent) if exponent.as_constant()? < 0.0 => Some(base.clone()),
        Node::Unary(Unary::Tan, a) => Some(a.apply(Unary::Cos)),
        _ => None,
    }
}

/// The distinct subformulas at whose zeros some formulas may be infinite. Constants are left out.
pub fn find_divisors<'a>(formulas: impl IntoIterator<Item = &'a Expr>) -> Vec<Expr> {
    let mut seen = rustc_hash::FxHashSet::default();
    let divisors = Graph::new(formulas).exprs.into_iter().filter_map(divisor_of);
    divisors.filter(|divisor| divisor.as_constant().is_none() && seen.insert(divisor.clone())).collect()
}
