//! Constants and fields that are inferred from observations.

use std::f64::consts::PI;
use std::fs;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use seamline_pde_zoo::Source;
use seamline_trainer::{Estimate, Solution};

use crate::{error, solved};

/// Solves a problem on the unit interval, given observations of `u`.
fn infer(text: &str, observations: &[(f64, f64)]) -> Solution {
    let folder = tempfile::tempdir().unwrap();
    let rows = String::from_iter(observations.iter().map(|(x, u)| format!("{x},{u}\n")));
    fs::write(folder.path().join("u.csv"), format!("x,u\n{rows}")).unwrap();
    let text = format!("coordinates: [x]\ndomain: {{box: {{x: [0, 1]}}}}\ndata: {{file: u.csv}}\n{text}");
    solved(&Source::from_text("test", &text, folder.path()).load().unwrap())
}

fn observe(count: usize, mut u: impl FnMut(f64) -> f64) -> Vec<(f64, f64)> {
    (0..count).map(|i| (i as f64 + 0.5) / count as f64).map(|x| (x, u(x))).collect()
}

const SAG: &str = "equations: [-k*u_xx = pi^2*sin(pi*x)]\nboundary: [{condition: u = 0}]\n";

#[test]
fn a_constant_is_found_from_orders_of_magnitude_away() {
    for unknown in ["{start: 1e3, min: 0}", "{start: 1e-4, min: 1e-9, max: 1e3}", "40"] {
        let solution = infer(&format!("{SAG}unknowns: {{k: {unknown}}}"), &observe(5, |x| 2.0 * (PI * x).sin()));
        let summary = solution.summary;
        assert!((summary.unknowns[0].value - 0.5).abs() < 1e-6 && summary.verdict.is_converged(), "{summary:#?}");
    }
}

#[test]
fn a_constant_may_be_in_a_condition() {
    let text = "unknowns: {h: {start: 1, min: 0}}\nequations: [u_xx = 0]
boundary: [{where: x == 0, condition: u = 1}, {condition: dn(u) = -h*u}]";
    let found = infer(text, &observe(3, |x| 1.0 - x * 60.0 / 61.0)).summary.unknowns[0].value;
    assert!((found / 60.0 - 1.0).abs() < 1e-5, "{found}");
}

/// Here `u = a sin(pi x)` is linear in the unknown, so ordinary least squares gives both numbers.
#[test]
fn the_estimate_and_its_standard_error_are_those_of_least_squares() {
    let rng = &mut ChaCha8Rng::seed_from_u64(5);
    let observations = observe(60, |x| 3.0 * (PI * x).sin() + rng.random_range(-0.1..0.1));
    let sum = |term: &dyn Fn(f64, f64) -> f64| observations.iter().map(|&(x, u)| term((PI * x).sin(), u)).sum::<f64>();
    let expected = sum(&|basis, u| basis * u) / sum(&|basis, _| basis * basis);
    let spread = (sum(&|basis, u| (u - expected * basis).powi(2)) / 59.0 / sum(&|basis, _| basis * basis)).sqrt();

    let text = "unknowns: {a: 1}\nequations: [-u_xx = a*pi^2*sin(pi*x)]\nboundary: [{condition: u = 0}]";
    let summary = infer(text, &observations).summary;
    let Estimate { value, standard_error, .. } = summary.unknowns[0];
    assert!((value - expected).abs() < 0.05 * spread, "{value} against {expected} ± {spread}");
    assert!((standard_error.unwrap() / spread - 1.0).abs() < 0.05, "{standard_error:?} against {spread}");
    assert!(summary.verdict.is_converged(), "{summary:#?}");
}

#[test]
fn constants_that_the_data_cannot_give_are_doubted() {
    let observations = observe(20, |x| 2.0 * (PI * x).sin());
    let doubt = |text: String| infer(&text, &observations).summary.verdict.doubts.concat();
    let product = doubt(format!("{}unknowns: {{k: 2, m: 3}}", SAG.replace("k*", "k*m*")));
    assert!(product.contains("do not determine") && product.contains(" k") && product.contains(" m"), "{product}");
    let bounded = doubt(format!("{SAG}unknowns: {{k: {{start: 2, min: 0.6}}}}"));
    assert!(bounded.contains("k ended at its bound 0.6"), "{bounded}");
}

#[test]
fn a_field_without_an_equation_follows_from_the_data() {
    let text = "fields: [u, q]\nequations: [u_xx = q]\nboundary: [{condition: u = 0}]
reference: {exact: {q: -pi^2*sin(pi*x)}}";
    assert!(error(&infer(text, &observe(40, |x| (PI * x).sin()))) < 1e-3);
}
