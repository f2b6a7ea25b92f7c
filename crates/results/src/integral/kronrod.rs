//! Adaptive Gauss-Kronrod quadrature in one variable.

use std::iter::Sum;
use std::ops::{Add, Mul};

/// A node in `[0, 1)` of the symmetric 15-point Kronrod rule on `[-1, 1]`, its weight, and its weight in the 7-point
/// Gauss rule. They are those of QUADPACK's `qk15`.
const RULE: [[f64; 3]; 8] = [
    [0.0, 0.209_482_141_084_727_83, 0.417_959_183_673_469_4],
    [0.207_784_955_007_898_47, 0.204_432_940_075_298_9, 0.0],
    [0.405_845_151_377_397_2, 0.190_350_578_064_785_4, 0.381_830_050_505_118_9],
    [0.586_087_235_467_691_1, 0.169_004_726_639_267_9, 0.0],
    [0.741_531_185_599_394_4, 0.140_653_259_715_525_92, 0.279_705_391_489_276_7],
    [0.864_864_423_359_769_1, 0.104_790_010_322_250_18, 0.0],
    [0.949_107_912_342_758_5, 0.063_092_092_629_978_55, 0.129_484_966_168_869_7],
    [0.991_455_371_120_812_6, 0.022_935_322_010_529_22, 0.0],
];
const NODES: usize = 15;

/// Integrals that are taken together, or their integrands at a node.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Totals {
    /// Of the formula.
    pub(super) value: f64,
    /// Of its magnitude.
    pub(super) size: f64,
    /// Of 1, where the formula counts.
    pub(super) measure: f64,
    /// Of 1, over the whole shape.
    pub(super) whole: f64,
    /// An estimate of the error in `value`.
    pub(super) error: f64,
}

impl Add for Totals {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            value: self.value + other.value,
            size: self.size + other.size,
            measure: self.measure + other.measure,
            whole: self.whole + other.whole,
            error: self.error + other.error,
        }
    }
}

impl Mul<f64> for Totals {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        let Self { value, size, measure, whole, error } = self;
        Self {
            value: value * factor,
            size: size * factor,
            measure: measure * factor,
            whole: whole * factor,
            error: error * factor,
        }
    }
}

impl Sum for Totals {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::default(), Add::add)
    }
}

/// When to stop halving.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    /// Of the difference between the two rules, relative to the integral of the magnitude.
    pub(super) tolerance: f64,
    pub(super) halvings: usize,
}

struct Panel {
    ends: [f64; 2],
    kronrod: Totals,
    gauss: Totals,
}

/// Integrates over the intervals, halving the worst panel each time. `integrand` takes many nodes at once.
pub(super) fn integrate(intervals: &[[f64; 2]], effort: Effort, integrand: impl Fn(&[f64]) -> Vec<Totals>) -> Totals {
    let mut panels = evaluate(intervals, &integrand);
    for _ in 0..effort.halvings {
        let total: Totals = panels.iter().map(|panel| panel.kronrod).sum();
        let fault = |Panel { kronrod, gauss, .. }: &Panel| {
            ((kronrod.value - gauss.value).abs() / total.size).max((kronrod.whole - gauss.whole).abs() / total.whole)
        };
        let worst = (0..panels.len()).max_by(|&a, &b| fault(&panels[a]).total_cmp(&fault(&panels[b])));
        let Some(worst) = worst.filter(|_| panels.iter().map(fault).sum::<f64>() > effort.tolerance) else { break };
        let [start, end] = panels.swap_remove(worst).ends;
        panels.extend(evaluate(&[[start, start.midpoint(end)], [start.midpoint(end), end]], &integrand));
    }
    let judged = |Panel { kronrod, gauss, .. }: &Panel| Totals {
        error: kronrod.error + (kronrod.value - gauss.value).abs(),
        ..*kronrod
    };
    panels.iter().map(judged).sum()
}

fn evaluate(intervals: &[[f64; 2]], integrand: impl Fn(&[f64]) -> Vec<Totals>) -> Vec<Panel> {
    let rule = || RULE[1..].iter().map(|&[node, kronrod, gauss]| [-node, kronrod, gauss]).chain(RULE);
    let nodes =
        |&[start, end]: &[f64; 2]| rule().map(move |[node, ..]| start.midpoint(end) + node * (end - start) / 2.0);
    let values = integrand(&Vec::from_iter(intervals.iter().flat_map(nodes)));
    let panel = |(&ends, values): (&[f64; 2], &[Totals])| {
        let sum = |weight: usize| rule().zip(values).map(|(row, &value)| value * row[weight]).sum::<Totals>();
        let [kronrod, gauss] = [1, 2].map(|weight| sum(weight) * ((ends[1] - ends[0]) / 2.0));
        Panel { ends, kronrod, gauss }
    };
    intervals.iter().zip(values.chunks(NODES)).map(panel).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rules_are_exact_up_to_their_degrees() {
        for degree in 0..=22 {
            let power =
                |nodes: &[f64]| nodes.iter().map(|x| Totals { value: x.powi(degree), ..Totals::default() }).collect();
            let Panel { kronrod, gauss, .. } = evaluate(&[[0.0, 1.0]], power).remove(0);
            let exact = 1.0 / f64::from(degree + 1);
            assert!((kronrod.value - exact).abs() < 1e-15, "{degree}");
            assert_eq!((gauss.value - exact).abs() < 1e-15, degree <= 13, "{degree}");
        }
    }
}
