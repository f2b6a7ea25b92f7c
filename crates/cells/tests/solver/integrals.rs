//! Problems with integrals, constraints and observed formulas.

use seamline_cells::Doubt;

use crate::{assert_solved, load, solve};

const LINE: &str = "coordinates: [x]\ndomain: {box: {x: [0, 1]}}\n";
const SQUARE: &str = "coordinates: [x, y]\ndomain: {box: {x: [0, 1], y: [0, 1]}}\n";

#[test]
fn a_constraint_fixes_the_size_of_a_density() {
    let text = "
coordinates: [x]
domain: {box: {x: [-8, 8]}}
equations: ['diff(x*u + u_x, x) = 0']
boundary: [{condition: x*u + u_x = 0}]
constraints: [integral(u) = 1]
reference: {exact: {u: exp(-x^2/2)/sqrt(2*pi)}}";
    assert_solved(text, 1e-6);
}

#[test]
fn an_integral_may_be_all_that_fixes_a_level() {
    let text = "
equations: [-u_xx + integral(u) = 2 + pi^2*cos(pi*x)]
boundary: [{condition: dn(u) = 0}]
reference: {exact: {u: 2 + cos(pi*x)}}";
    assert_solved(&format!("{LINE}{text}"), 1e-6);
}

#[test]
fn a_nonlinear_integral_may_multiply_the_highest_derivative() {
    let text = "
equations: [-(1 + integral(u_x^2))*u_xx = (1 + 2*pi^2)*2*pi^2*sin(pi*x)]
boundary: [{condition: u = 0}]
reference: {exact: {u: 2*sin(pi*x)}}";
    assert_solved(&format!("{LINE}{text}"), 1e-6);
}

#[test]
fn integrals_are_over_faces_and_subdomains() {
    let on_a_face = "
equations: [lap(u) = 0]
boundary:
  - {where: x == 0, condition: 'u = cos(pi*y) + integral(u, x == 1)/2'}
  - {where: x == 1, condition: u = 2 + exp(-pi)*cos(pi*y)}
  - {condition: dn(u) = 0}
reference: {exact: {u: 1 + x + exp(-pi*x)*cos(pi*y)}}";
    assert_solved(&format!("{SQUARE}{on_a_face}"), 1e-5);
    let in_a_subdomain = "
coordinates: [x]
subdomains: {a: {shape: {box: {x: [0, 1]}}}, b: {shape: {box: {x: [1, 2]}}}}
equations: ['-u_xx = pi^2/4*sin(pi*x/2) + integral(x*u, a) - 4/pi^2']
boundary: [{condition: u = 0}]
reference: {exact: {u: sin(pi*x/2)}}";
    assert_solved(in_a_subdomain, 1e-6);
}

#[test]
fn a_flow_rate_determines_its_pressure_gradient() {
    let text = "
coordinates: [x, y]
domain: {ball: {center: [0, 0], radius: 1}}
unknowns: {G: 1}
equations: [-lap(u) = G]
boundary: [{condition: u = 0}]
constraints: [integral(u) = pi]";
    let answer = solve(&load(text), 1e-5);
    assert!(answer.estimate.worst() <= 1e-5 && (answer.unknowns[0].value - 8.0).abs() < 1e-4, "{:?}", answer.unknowns);
}

#[test]
fn integrals_are_taken_at_each_time() {
    let logistic = "
time: {t: [0, 5]}
equations: [u_t = u_xx/pi^2 + u*(2 - integral(u))]
boundary: [{condition: dn(u) = 0}]
initial: [u = 0.1*(1 + cos(pi*x))]
reference: {exact: {u: 2/(1 + 19*exp(-2*t))*(1 + exp(-t)*cos(pi*x))}}";
    assert_solved(&format!("{LINE}{logistic}"), 1e-5);
    let in_place_of_a_condition = "
time: {t: [0, 1]}
equations: [u_t = u_xx]
boundary: [{where: x == 0, condition: []}, {condition: u = exp(-t)*cos(1)}]
constraints: [integral(u) = exp(-t)*sin(1)]
initial: [u = cos(x)]
reference: {exact: {u: exp(-t)*cos(x)}}";
    assert_solved(&format!("{LINE}{in_place_of_a_condition}"), 1e-5);
}

#[test]
fn growth_through_an_integral_is_not_stepped_over() {
    let text = "
time: {t: [0, 1]}
equations: [u_t = u_xx/pi^2 + 20*integral(u)]
boundary: [{condition: dn(u) = 0}]
initial: [u = 1e-5 + cos(pi*x)]
reference: {exact: {u: 1e-5*exp(20*t) + exp(-t)*cos(pi*x)}}";
    assert_solved(&format!("{LINE}{text}"), 1e-3);
}

#[test]
fn integrals_that_leave_many_solutions_or_none_are_doubted() {
    let doubts = |text: &str| solve(&load(&format!("{LINE}{text}")), 1e-4).estimate.doubts;
    let resonant = "equations: [-u_xx = 12*integral(u) + sin(2*pi*x)]\nboundary: [{condition: u = 0}]";
    let blind = "equations: [-u_xx = cos(pi*x)]\nboundary: [{condition: dn(u) = 0}]
constraints: [integral(u*cos(2*pi*x)) = 0]";
    for text in [resonant, blind] {
        assert!(doubts(text).iter().any(|doubt| matches!(doubt, Doubt::NotUnique { .. })), "{text}");
    }
    let too_many = doubts("equations: [-u_xx = 1]\nboundary: [{condition: u = 0}]\nconstraints: [integral(u) = 1]");
    assert!(too_many.iter().any(|doubt| matches!(doubt, Doubt::Contradiction(_))), "{too_many:?}");
}

const BAR: &str = "
equations: [E*u_xx = -f]
boundary: [{where: x == 0, condition: u = 0}, {condition: u_x = 0}]";

#[test]
fn observed_formulas_may_be_nonlinear_and_have_unknown_constants() {
    let text = "
unknowns: {E: {start: 1, min: 0}, f: 1}
data:
  observes: {stress: E*u_x, square: u^2}
  table: |
    x, stress, square
    0.5, 1.5, 0.0791015625
    0.2, 2.4,
    1, 0, 0.140625";
    let answer = solve(&load(&format!("{LINE}{BAR}{text}")), 1e-6);
    let misses = answer.unknowns.iter().zip([4.0, 3.0]).map(|(found, exact)| (found.value - exact).abs());
    assert!(answer.estimate.worst() <= 1e-6 && misses.sum::<f64>() < 1e-4, "{:?}", answer.unknowns);
}

#[test]
fn the_noise_of_strains_weighs_them_and_gives_the_standard_error() {
    let text = "
parameters: {E: 1}
unknowns: {f: 1}
data:
  observes: {strain: u_x}
  noise: {strain: sd}
  table: |
    x, strain, sd
    0, 2.0, 0.01
    0.5, 1.01, 0.02";
    // The strain is `f (1 - x)`, so this is weighted least squares with the weights 10,000 and 2,500.
    let information: f64 = 1e4 + 2500.0 * 0.25;
    let found = solve(&load(&format!("{LINE}{BAR}{text}")), 1e-6).unknowns[0];
    assert!((found.value - (2e4 + 2500.0 * 0.5 * 1.01) / information).abs() < 1e-5, "{found:?}");
    assert!((found.standard_error.unwrap() * information.sqrt() - 1.0).abs() < 0.01, "{found:?}");
}
