//! Steady problems of the kinds on which plain least squares fails.

use crate::{assert_solved, load, solve, value};

#[test]
fn a_slender_beam_carries_its_load_to_the_root() {
    let problem = load(
        "
coordinates: [x, y]
fields: [u, v]
parameters: {E: 7e10, sxx: E*u_x, syy: E*v_y, sxy: E/2*(u_y + v_x)}
domain: {box: {x: [0, 2], y: [-0.01, 0.01]}}
equations: ['div([sxx, sxy]) = 0', 'div([sxy, syy]) = 1e4']
boundary:
  - {where: x == 0, condition: [u = 0, v = 0]}
  - {condition: [sxx*nx + sxy*ny = 0, sxy*nx + syy*ny = 0]}
",
    );
    // Beam theory gives q L^4 / (8 E I), and shear adds 8e-5 of that.
    let tip = -1.5 * 1e4 * 2f64.powi(4) / (7e10 * 0.02f64.powi(2));
    let found = value(&solve(&problem, 1e-5), 1, &[2.0, 0.0]);
    assert!((found / tip - 1.0).abs() < 2e-4, "{found} is not {tip}");
}

#[test]
fn a_re_entrant_corner_is_graded() {
    assert_solved(
        "
coordinates: [x, y]
parameters: {exact: '(x^2 + y^2)^(1/3)*sin(2/3*(atan2(x - y, -x - y) + 3*pi/4))'}
domain: {polygon: [[0, 0], [1, 0], [1, -1], [-1, -1], [-1, 1], [0, 1]]}
equations: [lap(u) = 0]
boundary: [{condition: u = exact}]
reference: {exact: {u: exact}}
",
        1e-5,
    );
}

#[test]
fn a_round_inclusion_of_high_contrast_has_its_uniform_field() {
    assert_solved(
        "
coordinates: [x, y]
domain: {box: {x: [-1, 1], y: [-1, 1]}}
subdomains:
  core: {shape: {ball: {center: [0, 0], radius: 0.4}}, parameters: {k: 20, exact: 2*x/21}}
  matrix: {shape: rest, parameters: {k: 1, exact: x*(1 - 19/21*0.16/(x^2 + y^2))}}
equations: [div(k*grad(u)) = 0]
boundary: [{condition: u = exact}]
reference: {exact: {u: exact}}
",
        1e-4,
    );
}

#[test]
fn a_source_between_all_points_is_found() {
    assert_solved(
        "
coordinates: [x]
domain: {box: {x: [0, 1]}}
parameters: {w: 1e-5}
equations: [-u_xx = exp(-((x - 0.3137)/w)^2)/(w*sqrt(pi))]
boundary: [{condition: u = 0}]
reference: {exact: {u: 'min(0.6863*x, 0.3137*(1 - x)) - w/2*(exp(-((x - 0.3137)/w)^2)/sqrt(pi) - abs(x - 0.3137)/w*erfc(abs(x - 0.3137)/w))'}}
",
        1e-6,
    );
}

#[test]
fn a_power_law_starts_from_a_tilt() {
    assert_solved(
        "
coordinates: [x]
domain: {box: {x: [0, 1]}}
equations: ['-diff(u_x^3, x) = 1']
boundary: [{where: x == 0, condition: u = 0}, {condition: u_x = 1}]
reference: {exact: {u: 0.75*(2^(4/3) - (2 - x)^(4/3))}}
",
        1e-8,
    );
}

#[test]
fn a_field_that_is_zero_does_not_spoil_the_verdict() {
    assert_solved(
        "
coordinates: [x, y]
fields: [u, v, p]
domain: {box: {x: [0, 5], y: [0, 1]}}
equations: [u*u_x + v*u_y + p_x = 0.01*lap(u), u*v_x + v*v_y + p_y = 0.01*lap(v), u_x + v_y = 0]
boundary: [{where: x == 5, condition: [p = 0, v = 0]}, {condition: [u = 4*y*(1 - y), v = 0]}]
reference: {exact: {u: 4*y*(1 - y), p: 0.08*(5 - x)}}
",
        1e-7,
    );
}

#[test]
fn every_tolerance_is_met() {
    for digits in [2, 4, 6, 8, 10] {
        assert_solved(
            "
coordinates: [x, y]
parameters: {exact: exp(x)*sin(4*y) + x*y}
domain: {ball: {center: [0, 0], radius: 1}}
equations: [lap(u) - u^3 = lap(exact) - exact^3]
boundary: [{condition: dn(u) + u = dn(exact) + exact}]
reference: {exact: {u: exact}}
",
            10f64.powi(-digits),
        );
    }
}

/// The normal equations lose this tube's weakest modes, so it needs the QR factorisation.
#[test]
fn a_thin_nearly_incompressible_tube_is_solved() {
    assert_solved(include_str!("thin-tube.yaml"), 1e-5);
}

#[test]
fn a_plate_carries_a_narrow_load_to_its_supports() {
    let problem = load(
        "
coordinates: [x, y]
domain: {box: {x: [0, 1], y: [0, 1]}}
equations: [lap(lap(u)) = delta(x - 0.5)*delta(y - 0.5)]
boundary: [{condition: [u = 0, lap(u) = 0]}]
",
    );
    // Navier's series.
    let odd = || (1..2000).step_by(2).map(f64::from);
    let sum: f64 = odd().flat_map(|m| odd().map(move |n| (m * m + n * n).powi(-2))).sum();
    let centre = 4.0 / std::f64::consts::PI.powi(4) * sum;
    let found = value(&solve(&problem, 1e-4), 0, &[0.5, 0.5]);
    assert!((found / centre - 1.0).abs() < 2e-4, "{found} is not {centre}");
}

#[test]
fn a_component_that_is_zero_is_measured_against_its_vector() {
    assert_solved(
        "
coordinates: [x, y]
fields: {u: vector}
domain: {box: {x: [0, 3], y: [0, 1]}}
equations: [lap(u) = 0]
boundary: [{condition: [u.x = exp(x)*sin(y), u.y = 0]}]
reference: {exact: {u.x: exp(x)*sin(y)}}
",
        1e-8,
    );
}
