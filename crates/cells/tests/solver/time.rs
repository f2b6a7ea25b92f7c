//! Problems in time.

use crate::{assert_solved, load, solve, value};

#[test]
fn a_mode_that_grows_from_next_to_nothing_is_not_damped() {
    assert_solved(
        "
time: {t: [0, 1]}
equations: [u_t = 20*(u - cos(t)) - sin(t)]
initial: [u = 1 + 1e-8]
reference: {exact: {u: cos(t) + 1e-8*exp(20*t)}}
",
        1e-4,
    );
}

#[test]
fn a_wave_keeps_its_phase_over_many_periods() {
    assert_solved(
        "
coordinates: [x]
time: {t: [0, 20]}
domain: {box: {x: [0, 1]}}
periodic: [x]
parameters: {exact: exp(sin(2*pi*(x - t)))}
equations: [u_tt = u_xx]
initial: [u = exact, 'u_t = diff(exact, t)']
reference: {exact: {u: exact}}
",
        1e-3,
    );
}

#[test]
fn a_sudden_start_is_resolved() {
    assert_solved(
        "
coordinates: [x]
time: {t: [0, 1]}
domain: {box: {x: [0, 12]}}
equations: [u_t = u_xx]
boundary: [{where: x == 0, condition: u = 1}, {condition: u = 0}]
initial: [u = 0]
reference: {exact: {u: erfc(x/sqrt(4*t))}}
",
        1e-4,
    );
}

#[test]
fn a_periodic_time_is_solved_all_at_once() {
    assert_solved(
        "
coordinates: [x]
time: {t: [0, 1]}
periodic: [t]
domain: {box: {x: [0, 3]}}
parameters: {k: sqrt(10*pi), exact: exp(-k*x)*cos(2*pi*t - k*x)}
equations: [u_t = 0.1*u_xx]
boundary: [{condition: u = exact}]
reference: {exact: {u: exact}}
",
        1e-6,
    );
}

#[test]
fn a_sudden_flux_leaves_the_first_instant_as_it_was_given() {
    let problem = load(
        "
coordinates: [x]
time: {t: [0, 1]}
domain: {box: {x: [0, 4]}}
equations: [u_t = u_xx]
boundary: [{where: x == 0, condition: dn(u) = 1}, {condition: dn(u) = 0}]
initial: [2*u = 6]
",
    );
    let answer = solve(&problem, 1e-3);
    assert!((value(&answer, 0, &[0.0, 0.0]) - 3.0).abs() < 1e-12);
    // The wall of a half-space warms as 2 sqrt(t / pi).
    assert!((value(&answer, 0, &[0.0, 1.0]) - 3.0 - 2.0 / std::f64::consts::PI.sqrt()).abs() < 2e-3);
}
