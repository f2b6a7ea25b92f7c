//! Derivative channels, and the chain rule that carries them through a lift.

use std::collections::{BTreeMap, BTreeSet};

use seamline_expr::{Expr, MAX_AXES, Partial};

/// A linear combination of partial derivatives with constant coefficients, such as a Laplacian.
#[derive(Clone, Debug, PartialEq)]
pub struct Operator(pub Vec<(Partial, f64)>);

impl From<Partial> for Operator {
    fn from(partial: Partial) -> Self {
        Self(vec![(partial, 1.0)])
    }
}

impl Operator {
    /// The operator applied to a formula.
    pub fn apply(&self, formula: &Expr) -> Expr {
        self.0.iter().map(|&(partial, c)| steps(partial).fold(formula.clone(), |f, axis| f.diff(axis)) * c).sum()
    }

    /// The multiple of this operator that starts with coefficient one, and the factor that gives this one back.
    pub fn normalised(&self) -> (Self, f64) {
        let factor = self.0.first().map_or(1.0, |&(_, coefficient)| coefficient);
        (Self(self.0.iter().map(|&(partial, c)| (partial, c / factor)).collect()), factor)
    }
}

/// One term of Faà di Bruno's formula for a channel of `f(z)`: `coefficient * f^(order)(z) * product of z's channels`.
#[derive(Clone, Debug, PartialEq)]
pub struct ChainTerm {
    /// The constant factor.
    pub coefficient: f64,
    /// The channels of `z`; their number is the order of `f`'s derivative.
    pub factors: Vec<usize>,
}

/// The channels that a body must carry to give some operators. Channel 0 is the value.
///
/// The chain rule is linear in the highest derivatives, so these travel summed in one channel:
/// a Laplacian in `d` dimensions takes `d + 2` channels, not `2 d + 1`.
#[derive(Clone, Debug)]
pub struct Jet {
    /// Partials that the chain rule needs one by one, by rising order. They are the first channels.
    lower: Vec<Partial>,
    channels: Vec<Operator>,
}

impl Jet {
    /// The smallest jet that gives every one of `operators`.
    pub fn covering(operators: &[Operator]) -> Self {
        let mut lower = BTreeSet::from([Partial::VALUE]);
        for &(partial, _) in operators.iter().flat_map(|operator| &operator.0) {
            insert_below(partial, &mut lower);
        }
        let mut lower = Vec::from_iter(lower);
        lower.sort_by_key(|partial| partial.order());
        let mut jet = Self { channels: lower.iter().map(|&partial| partial.into()).collect(), lower };
        for operator in operators {
            let (highest, _) = jet.highest(operator);
            if !highest.0.is_empty() && !jet.channels.contains(&highest) {
                jet.channels.push(highest);
            }
        }
        jet
    }

    /// The jet whose channel `k` is the `k`th derivative along `axis`, up to `order`.
    pub fn along(axis: usize, order: usize) -> Self {
        Self::covering(&[(0..order).fold(Partial::VALUE, |partial, _| partial.then(axis)).into()])
    }

    /// What each channel holds.
    pub fn channels(&self) -> &[Operator] {
        &self.channels
    }

    /// The highest order of derivative among the first `channels` channels.
    pub fn order(&self, channels: usize) -> usize {
        let partials = self.channels[..channels].iter().flat_map(|operator| &operator.0);
        partials.map(|(partial, _)| partial.order()).max().unwrap_or(0)
    }

    /// `operator` as a sum of `(channel, coefficient)`.
    ///
    /// # Panics
    /// If the jet was not made to cover the operator.
    pub fn expand(&self, operator: &Operator) -> Vec<(usize, f64)> {
        let mut terms: Vec<_> = operator.0.iter().filter_map(|&(p, c)| Some((self.lower_channel(p)?, c))).collect();
        let (highest, factor) = self.highest(operator);
        if !highest.0.is_empty() {
            let channel = self.channels.iter().position(|channel| *channel == highest);
            terms.push((channel.expect("the jet covers the operator"), factor));
        }
        terms
    }

    /// Every channel of each of `formulas`, channel by channel.
    pub fn of(&self, formulas: &[Expr]) -> Vec<Expr> {
        self.channels.iter().flat_map(|channel| formulas.iter().map(|formula| channel.apply(formula))).collect()
    }

    /// The terms whose sum is `channel` of `f(z)`. They use no later channel.
    pub fn chain_rule(&self, channel: usize) -> Vec<ChainTerm> {
        if channel == 0 {
            return vec![ChainTerm { coefficient: 1.0, factors: Vec::new() }];
        }
        let mut terms = BTreeMap::from([(vec![channel], 1.0)]);
        for &(partial, coefficient) in &self.channels[channel].0 {
            for blocks in partitions(partial).into_iter().filter(|blocks| blocks.len() > 1) {
                let channel_of = |block| self.lower_channel(block).expect("a jet holds every lower partial");
                let mut factors: Vec<usize> = blocks.into_iter().map(channel_of).collect();
                factors.sort_unstable();
                *terms.entry(factors).or_insert(0.0) += coefficient;
            }
        }
        terms.into_iter().map(|(factors, coefficient)| ChainTerm { coefficient, factors }).collect()
    }

    fn lower_channel(&self, partial: Partial) -> Option<usize> {
        self.lower.iter().position(|&lower| lower == partial)
    }

    /// The part of `operator` that has no channels of its own, normalised.
    fn highest(&self, operator: &Operator) -> (Operator, f64) {
        Operator(operator.0.iter().copied().filter(|(partial, _)| !self.lower.contains(partial)).collect()).normalised()
    }
}

/// The axis of each single differentiation.
fn steps(partial: Partial) -> impl Iterator<Item = usize> {
    (0..MAX_AXES).flat_map(move |axis| std::iter::repeat_n(axis, partial.0[axis].into()))
}

/// Adds every partial that `partial` is a derivative of.
fn insert_below(partial: Partial, set: &mut BTreeSet<Partial>) {
    for axis in (0..MAX_AXES).filter(|&axis| partial.0[axis] > 0) {
        let mut below = partial;
        below.0[axis] -= 1;
        if set.insert(below) {
            insert_below(below, set);
        }
    }
}

/// Every way to share the single differentiations of `partial` among factors, with repeats.
fn partitions(partial: Partial) -> Vec<Vec<Partial>> {
    steps(partial).fold(vec![Vec::new()], |so_far, axis| {
        let mut next = Vec::new();
        for blocks in so_far {
            for block in 0..blocks.len() {
                let mut deeper: Vec<Partial> = blocks.clone();
                deeper[block] = deeper[block].then(axis);
                next.push(deeper);
            }
            next.push([blocks, vec![Partial::along(axis)]].concat());
        }
        next
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_laplacian_travels_in_one_channel() {
        let second = |axis| (Partial::along(axis).then(axis), 2.0);
        let helmholtz = Operator(vec![(Partial::VALUE, 5.0), second(0), second(1), second(2)]);
        let jet = Jet::covering(std::slice::from_ref(&helmholtz));
        assert_eq!(jet.channels().len(), 5);
        assert_eq!(jet.expand(&helmholtz), [(0, 5.0), (4, 2.0)]);
    }

    /// f'''' z'^4 + 6 f''' z'^2 z'' + f'' (4 z' z''' + 3 z''^2) + f' z''''.
    #[test]
    fn the_fourth_derivative_has_faa_di_brunos_coefficients() {
        let rule = Jet::along(1, 4).chain_rule(4);
        let terms: Vec<_> = rule.iter().map(|term| (term.factors.as_slice(), term.coefficient)).collect();
        let expected: [(&[usize], f64); 5] =
            [(&[1, 1, 1, 1], 1.0), (&[1, 1, 2], 6.0), (&[1, 3], 4.0), (&[2, 2], 3.0), (&[4], 1.0)];
        assert_eq!(terms, expected);
    }
}
