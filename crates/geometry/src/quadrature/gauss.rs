//! Gauss-Legendre rules.

use std::f64::consts::PI;
use std::sync::OnceLock;

/// The most nodes in a Gauss-Legendre rule.
pub const MAX_GAUSS_NODES: usize = 512;
/// Newton's method reaches rounding in fewer steps than this from the starting guess.
const NEWTON_STEPS: usize = 8;

/// The nodes, ascending, and the weights of the Gauss-Legendre rule on `[-1, 1]`. Each rule is computed once.
///
/// # Panics
///
/// If `count` is zero or more than [`MAX_GAUSS_NODES`].
pub fn gauss_legendre(count: usize) -> (&'static [f64], &'static [f64]) {
    static RULES: [OnceLock<(Vec<f64>, Vec<f64>)>; MAX_GAUSS_NODES] = [const { OnceLock::new() }; MAX_GAUSS_NODES];
    assert!((1..=MAX_GAUSS_NODES).contains(&count), "a Gauss rule has 1 to {MAX_GAUSS_NODES} nodes, not {count}");
    let (nodes, weights) = RULES[count - 1].get_or_init(|| (0..count).map(|i| node_and_weight(count, i)).unzip());
    (nodes, weights)
}

/// The nodes and weights of the Gauss-Legendre rule on an interval.
pub(crate) fn gauss_on([start, end]: [f64; 2], count: usize) -> impl Iterator<Item = (f64, f64)> + Clone {
    let (nodes, weights) = gauss_legendre(count);
    let middle = start.midpoint(end);
    let half = (end - start) / 2.0;
    nodes.iter().zip(weights).map(move |(node, weight)| (middle + half * node, half * weight))
}

/// Root `i` of the Legendre polynomial `P_count`, and its weight `2 / ((1 - x²) P'(x)²)`.
fn node_and_weight(count: usize, i: usize) -> (f64, f64) {
    // This guess is odd about the middle root, so the rule is exactly symmetric.
    let mut node = (PI * (2.0 * i as f64 + 1.0 - count as f64) / (2.0 * count as f64 + 1.0)).sin();
    for _ in 0..NEWTON_STEPS {
        let (value, slope) = legendre(count, node);
        node -= value / slope;
    }
    let (_, slope) = legendre(count, node);
    (node, 2.0 / ((1.0 - node * node) * slope * slope))
}

/// The value and slope of a Legendre polynomial inside `(-1, 1)`, by Bonnet's recursion.
fn legendre(degree: usize, x: f64) -> (f64, f64) {
    let mut previous = 1.0;
    let mut value = x;
    for n in (1..degree).map(|n| n as f64) {
        let next = ((2.0 * n + 1.0) * x * value - n * previous) / (n + 1.0);
        previous = value;
        value = next;
    }
    (value, degree as f64 * (previous - x * value) / (1.0 - x * x))
}
