//! Global balances, against known flows.

use std::f64::consts::PI;

use seamline_results::{Balance, balances};

use crate::{Solved, run};

fn balances_of(text: &str) -> Vec<Balance> {
    let solved = Solved::new(text, 1e-7);
    balances(&solved.problem, &solved.model)
}

/// `expected` has the inflow, the outflow, the sources, the jumps and the storage.
#[track_caller]
fn assert_terms(found: &Balance, expected: [f64; 5]) {
    let terms = [found.inflow, found.outflow, found.sources, found.jumps, found.storage];
    assert!(terms.iter().zip(expected).all(|(term, exact)| (term - exact).abs() < 1e-4), "{found:?}");
    assert!(found.imbalance < 1e-5, "{found:?}");
}

#[test]
fn the_heat_of_a_source_leaves_however_the_equation_is_written() {
    for equation in ["-div(2*grad(u)) = 3", "2*lap(u) + 3 = 0"] {
        let text = format!(
            "coordinates: [x, y]\ndomain: {{ball: {{center: [0, 0], radius: 1}}}}
equations: [{equation}]\nboundary: [{{condition: u = 0}}]"
        );
        assert_terms(&balances_of(&text)[0], [0.0, 3.0 * PI, 3.0 * PI, 0.0, 0.0]);
    }
}

#[test]
fn a_cooling_rod_loses_what_it_stored() {
    let text = "
coordinates: [x]
time: {t: [0, 0.2]}
domain: {box: {x: [0, 1]}}
equations: [2*u_xx = 2*u_t]
initial: [u = sin(pi*x)]
boundary: [{condition: u = 0}]";
    let lost = 4.0 / PI * (1.0 - (-0.2 * PI * PI).exp());
    assert_terms(&balances_of(text)[0], [0.0, lost, 0.0, 0.0, -lost]);
    let insulated = text.replace("sin(", "cos(").replace("u = 0}", "u_x = 0}");
    assert_terms(&balances_of(&insulated)[0], [0.0; 5]);
}

const LAYERS: &str = "
coordinates: [x]
subdomains:
  a: {shape: {box: {x: [0, 1]}}, parameters: {k: 1, c: 1}}
  b: {shape: {box: {x: [1, 2]}}, parameters: {k: 3, c: 5}}
boundary: [{where: x == 0, condition: -k*u_x = 2}, {condition: u = 0}]
";

#[test]
fn a_heated_film_counts_as_a_jump() {
    let text =
        format!("{LAYERS}equations: [div(k*grad(u)) = 0]\ninterfaces: {{jumps: [{{between: [a, b], flux: -7}}]}}");
    assert_terms(&balances_of(&text)[0], [2.0, 9.0, 0.0, 7.0, 0.0]);
}

#[test]
fn a_factor_that_differs_between_subdomains_is_no_imbalance() {
    let text = format!("{LAYERS}equations: [-div(k*grad(u))/c = 1]");
    assert_terms(&balances_of(&text)[0], [2.0, 8.0, 6.0, 0.0, 0.0]);
}

#[test]
fn an_untrained_network_is_out_of_balance() {
    let run = run(crate::HOLED_PLATE);
    let found = balances(&run.problem, &run.solution.model).remove(0);
    assert!((found.sources + 2.0 - PI * 0.062501).abs() < 1e-8 && found.imbalance > 0.01, "{found:?}");
}
