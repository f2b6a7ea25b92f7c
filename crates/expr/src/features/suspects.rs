//! The operations that can make something narrow, each with the formula in which to look for it.

use rustc_hash::FxHashMap;

use crate::graph::{Graph, Node};
use crate::interval::{Region, Tape};
use crate::{Binary, Expr, Unary, Var};

/// A positive power up to this narrows its base by too little to hide it.
pub(super) const HARMLESS_POWER: f64 = 4.0;

/// An exponent that passes both this and its negative makes a front, as in `1/(1 + exp(a))`.
const FRONT_EXPONENT: f64 = 4.0;

/// The most tests that are searched as one conjunction.
const MOST_CONJOINED: usize = 32;

/// The axes that a subformula varies along, one bit each. `None` if it has a variable that is not a coordinate.
pub(super) type Axes = Option<u8>;

/// A formula to search, and the positions in the graph of the operations that it speaks for.
pub(super) struct Probe {
    pub(super) formula: Expr,
    pub(super) sources: Vec<usize>,
}

/// A formula of one coordinate, at certain values of which an operation switches.
pub(super) struct PlanarSwitch {
    pub(super) probe: Probe,
    pub(super) axis: usize,
    /// [`Unary::Sign`] or [`Unary::Floor`]: the operation switches where this function of the formula changes.
    pub(super) state: Unary,
}

/// The subformulas in which to look for breaks and spots, by the kind of search that each needs.
pub(super) struct Suspects {
    /// The axes of each node of the graph.
    pub(super) axes: Vec<Axes>,
    pub(super) planar_switches: Vec<PlanarSwitch>,
    /// Formulas of several coordinates, at whose zeros an operation switches.
    pub(super) curved_switches: Vec<Probe>,
    /// Tests joined by `and`, one at least of several coordinates. Their region may be small though each one's is wide.
    pub(super) conjunctions: Vec<Probe>,
    /// Formulas that have a narrow peak or dip wherever an operation makes something narrow.
    pub(super) peaks: Vec<Probe>,
}

impl Suspects {
    pub(super) fn new(graph: &Graph, domain: &Region) -> Self {
        let mut axes: Vec<Axes> = Vec::with_capacity(graph.nodes.len());
        let mut planar_switches = Vec::new();
        let mut curved_switches = Vec::new();
        let mut peaks = Vec::new();
        for (position, (node, expr)) in graph.nodes.iter().zip(&graph.exprs).enumerate() {
            axes.push(match *node {
                Node::Var(Var::Coordinate(axis)) => Some(u8::from(domain[axis].width() > 0.0) << axis),
                Node::Var(_) => None,
                Node::Lookup(ref lookup, _) if !lookup.has_bounds() => None,
                _ => node.operands().try_fold(0, |all, &operand| Some(all | axes[operand]?)),
            });
            let varies = |position: usize| axes[position].filter(|&axes| axes != 0);
            let probe = |formula| Probe { formula, sources: vec![position] };
            // A divisor counts whatever it divides.
            if let Node::Binary(Binary::Div, _, divisor) = *node
                && varies(divisor).is_some()
            {
                peaks.extend(factors(graph.exprs[divisor]).into_iter().map(|factor| probe(factor.reciprocal())));
            }
            let Some(own_axes) = varies(position) else { continue };
            match switch_of(expr) {
                Some((formula, state)) if own_axes.is_power_of_two() => {
                    let axis = own_axes.trailing_zeros() as usize;
                    planar_switches.push(PlanarSwitch { probe: probe(formula), axis, state });
                }
                Some((formula, Unary::Sign)) => curved_switches.push(probe(formula)),
                _ => peaks.extend(peaks_of(expr, domain).into_iter().map(probe)),
            }
        }
        let conjunctions = merged(conjunctions(graph, &axes));
        Self { axes, planar_switches, curved_switches: merged(curved_switches), conjunctions, peaks: merged(peaks) }
    }
}

/// Each largest product of tests, with only its tests of several coordinates and those that cut across their axes.
fn conjunctions(graph: &Graph, axes: &[Axes]) -> Vec<Probe> {
    let operands_of_and = |position: usize| match graph.nodes[position] {
        Node::Binary(Binary::Mul, a, b) if graph.exprs[position].is_test() => Some([a, b]),
        _ => None,
    };
    let mut probes = Vec::new();
    let mut is_inner = vec![false; graph.nodes.len()];
    for position in (0..graph.nodes.len()).rev().filter(|&position| operands_of_and(position).is_some()) {
        let mut pending = if is_inner[position] { Vec::new() } else { vec![position] };
        let mut tests = Vec::new();
        for _ in 0..2 * MOST_CONJOINED {
            let Some(next) = pending.pop() else { break };
            is_inner[next] = true;
            match operands_of_and(next) {
                Some(operands) => pending.extend(operands),
                None => tests.extend(axes[next].map(|own| (next, own))),
            }
        }
        let curved_axes = tests.iter().filter(|(_, own)| own.count_ones() > 1).fold(0, |all, (_, own)| all | own);
        tests.retain(|(_, own)| own & curved_axes != 0);
        if tests.len() > 1 {
            let formula = tests.iter().fold(Expr::constant(1.0), |all, &(test, _)| all * graph.exprs[test]);
            probes.push(Probe { formula, sources: vec![position] });
        }
    }
    probes
}

/// If the operation has pieces: the formula that chooses among them, and the function of it that does.
fn switch_of(expr: &Expr) -> Option<(Expr, Unary)> {
    match expr.node() {
        _ if expr.is_smooth_join() => None,
        // The `max` inside an equality switches at the same place, and there its switch changes sign.
        _ if expr.is_equality() => None,
        Node::Binary(Binary::Less | Binary::LessEqual | Binary::Min | Binary::Max, a, b) => Some((a - b, Unary::Sign)),
        Node::Unary(Unary::Abs | Unary::Sign, a) => Some((a.clone(), Unary::Sign)),
        Node::Unary(Unary::Floor, a) => Some((a.clone(), Unary::Floor)),
        _ => None,
    }
}

/// Formulas that peak where the operation makes something narrow. A front is a peak of the operation's slope.
///
/// Sums, products, sines, roots and logarithms have none: they stay as visible as their operands.
fn peaks_of(expr: &Expr, domain: &Region) -> Vec<Expr> {
    let bell = |a: &Expr, rate: f64| (a * a * -rate).apply(Unary::Exp);
    let with_front = |exponent: &Expr| {
        let range = Tape::new(exponent).enclose(domain).values;
        let has_front = range.low < -FRONT_EXPONENT && range.high > FRONT_EXPONENT;
        [expr.clone()].into_iter().chain(has_front.then(|| bell(exponent, 0.25))).collect()
    };
    match expr.node() {
        Node::Unary(Unary::Exp, a) => with_front(a),
        Node::Unary(Unary::Sinh | Unary::Cosh | Unary::Floor, _) => vec![expr.clone()],
        Node::Unary(Unary::Tanh, a) => vec![bell(a, 0.5)],
        Node::Unary(Unary::Erf | Unary::Erfc, a) => vec![bell(a, 1.0)],
        Node::Unary(Unary::Atan, a) => vec![(a * a + 1.0).reciprocal()],
        Node::Binary(Binary::Atan2, a, b) => vec![(a * a + b * b).reciprocal()],
        Node::Binary(Binary::Pow, base, exponent) => match exponent.as_constant() {
            Some(power) if (0.0..=HARMLESS_POWER).contains(&power) => Vec::new(),
            Some(_) => vec![expr.clone()],
            None => with_front(&(exponent * base.apply(Unary::Log))),
        },
        _ => Vec::new(),
    }
}

/// The factors of a product, so that the pole of one does not hide the peak of another. It looks a few levels down.
fn factors(product: &Expr) -> Vec<Expr> {
    let mut factors = vec![product];
    for _ in 0..4 {
        let split = factors.into_iter().flat_map(|factor| match factor.node() {
            Node::Binary(Binary::Mul, a, b) if a != b => vec![a, b],
            _ => vec![factor],
        });
        factors = split.collect();
    }
    factors.into_iter().cloned().collect()
}

/// Makes one probe of those with the same formula, and drops those that are constant.
fn merged(probes: Vec<Probe>) -> Vec<Probe> {
    let mut positions = FxHashMap::default();
    let mut distinct: Vec<Probe> = Vec::new();
    for probe in probes.into_iter().filter(|probe| probe.formula.as_constant().is_none()) {
        let position = *positions.entry(probe.formula.clone()).or_insert(distinct.len());
        match distinct.get_mut(position) {
            Some(earlier) => earlier.sources.extend(probe.sources),
            None => distinct.push(probe),
        }
    }
    distinct
}
