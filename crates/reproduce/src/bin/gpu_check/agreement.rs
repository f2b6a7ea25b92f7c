//! How far a device's results are from the native engine's.

use anyhow::Result;
use seamline_engine::{Backend, Gradients, Real};
use seamline_plot::text::{figure, render};
use seamline_trainer::{Options, solve};

use crate::{NATIVE, problems, random};

const OBJECTIVES: u64 = 24;
const STEPS: usize = 5;

pub(crate) struct Comparison {
    what: String,
    /// The largest relative difference.
    difference: f64,
    tolerance: f64,
}

impl Comparison {
    fn new(what: String, differences: impl IntoIterator<Item = f64>, tolerance: f64) -> Self {
        // Of magnitudes, this order puts NaN last.
        let difference = differences.into_iter().map(f64::abs).max_by(f64::total_cmp).unwrap_or(f64::NAN);
        Self { what, difference, tolerance }
    }

    pub(crate) fn holds(&self) -> bool {
        self.difference <= self.tolerance
    }
}

pub(crate) fn table(comparisons: &[Comparison]) -> String {
    let row = |comparison @ Comparison { what, difference, tolerance }: &Comparison| {
        let verdict = if comparison.holds() { "agrees" } else { "DIFFERS" };
        vec![what.clone(), figure(*difference), format!("{tolerance:e}"), verdict.to_owned()]
    };
    render(&["Against the native engine", "Difference", "Tolerance", ""], &Vec::from_iter(comparisons.iter().map(row)))
}

pub(crate) fn compare(backend: Backend) -> Result<Vec<Comparison>> {
    let mut all = Vec::from(evaluations::<f64>(backend, "f64", 1e-9)?);
    all.extend(evaluations::<f32>(backend, "f32", 1e-3)?);
    for optimizer in ["adam", "ssbroyden", "gauss-newton"] {
        all.push(steps(backend, optimizer)?);
    }
    Ok(all)
}

/// Each term's loss and gradients, against the native engine's in `f64`.
fn evaluations<T: Real>(backend: Backend, precision: &str, tolerance: f64) -> Result<[Comparison; 2]> {
    let (mut losses, mut gradients) = (Vec::new(), Vec::new());
    for (objective, parameters) in (0..OBJECTIVES).map(random::repeated_objective) {
        let expected = NATIVE.engine(&objective, Gradients::PerTerm)?.evaluate(&parameters)?.clone();
        let rounded = Vec::from_iter(parameters.into_iter().map(T::of));
        let found = backend.engine(&objective, Gradients::PerTerm)?.evaluate(&rounded)?.clone();
        losses.extend(found.losses.iter().zip(expected.losses).map(|(&found, loss)| difference(&[found], &[loss])));
        let rows = found.gradients.iter().flatten().zip(expected.gradients.iter().flatten());
        gradients.extend(rows.map(|(found, expected)| difference(found, expected)));
    }
    let named = |what| format!("{what} of {OBJECTIVES} random objectives, {precision}");
    Ok([Comparison::new(named("Losses"), losses, tolerance), Comparison::new(named("Gradients"), gradients, tolerance)])
}

/// The parameters after a few steps in `f64`, with separable networks and with dense ones.
fn steps(backend: Backend, optimizer: &str) -> Result<Comparison> {
    let precision = if optimizer == "adam" { ", precision: f64" } else { "" };
    let mut differences = Vec::new();
    for changes in [&["net.hidden=[8, 8]", "net.rank=4"], problems::SIXTEEN] {
        let problem =
            problems::load("poisson2d", changes, &format!("optimizer: {optimizer}, steps: {STEPS}{precision}"))?;
        let train =
            |backend| solve(&problem, &Options { backend, judges_networks: false, ..Options::default() }, &mut ());
        differences.push(difference(train(backend)?.model.parameters(), train(NATIVE)?.model.parameters()));
    }
    Ok(Comparison::new(format!("Parameters after {STEPS} steps of {optimizer}"), differences, 1e-8))
}

fn difference<T: Real>(found: &[T], expected: &[f64]) -> f64 {
    let error: f64 = found.iter().zip(expected).map(|(found, expected)| (found.wide() - expected).powi(2)).sum();
    (error / expected.iter().map(|value| value * value).sum::<f64>().max(f64::MIN_POSITIVE)).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_large_difference_or_nan_fails_a_comparison() {
        let holds = |found: f64| Comparison::new(String::new(), [0.0, difference(&[found], &[2.0])], 1e-3).holds();
        assert_eq!([2.001, 2.003, f64::NAN, -f64::NAN].map(holds), [true, false, false, false]);
    }
}
