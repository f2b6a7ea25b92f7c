//! What lies between the quadrature points: narrow features in a formula of the fields, poles, and local growth.

use seamline_cells::{Solver, TRUSTED};

use crate::{aiming_at, assert_solved, load, solve, true_error, value};

const ROD: &str = "coordinates: [x]\ndomain: {box: {x: [0, 1]}}\n";

/// Asserts that the estimate is within a factor of 3 of an error that the cells cannot remove.
#[track_caller]
fn assert_admitted(text: &str) {
    let problem = load(text);
    let answer = solve(&problem, 1e-6);
    let [error, estimate] = [true_error(&problem, &answer), answer.estimate.worst()];
    assert!(error > 1e-3 && error < 3.0 * estimate && estimate < 5.0 * error, "{error:e} is estimated as {estimate:e}");
}

#[test]
fn the_latent_heat_of_a_narrow_melting_range_is_taken_up() {
    // Each peak holds half a unit of heat, so two units raise the temperature by 1.5.
    for peak in [
        "exp(-((u - 0.7)/w)^2)/(2*w*sqrt(pi))",
        "sech((u - 0.7)/w)^2/(4*w)",
        "max(0, 1 - abs(u - 0.7)/w)/(2*w)",
        "if(u > 0.7 - w and u < 0.7 + w, 0.25/w, 0)",
    ] {
        let text =
            format!("time: [0, 2]\nparameters: {{w: 1e-3}}\nequations: ['(1 + {peak})*u_t = 1']\ninitial: [u = 0]");
        let answer = solve(&load(&text), 1e-5);
        let end = value(&answer, 0, &[2.0]);
        // Slabs cannot resolve a jump, so it costs a digit.
        let bound = if peak.starts_with("if") { 1e-3 } else { 1e-4 };
        let is_covered = (end / 1.5 - 1.0).abs() < 3.0 * answer.estimate.worst().max(1e-5);
        assert!(answer.estimate.worst() < bound && is_covered, "{peak}: {end}, {:?}", answer.estimate);
    }
}

#[test]
fn a_stop_that_an_oscillator_only_grazes_is_met() {
    // The motion is harmonic on each side of the stop, and these are the times at which it arrives and leaves.
    let text = "
time: [0, 4]
parameters:
  A: 1.001
  k: 1e4
  rate: sqrt(1 + k)
  speed: sqrt(A^2 - 1)
  arrives: asin(1/A)
  leaves: arrives + 2*atan(speed*rate)/rate
  inside: k/(1 + k) + cos(rate*(t - arrives))/(1 + k) + speed*sin(rate*(t - arrives))/rate
equations: ['u_tt + u + k*max(u - 1, 0) = 0']
initial: [u = 0, u_t = A]
reference: {exact: {u: 'if(t < arrives, A*sin(t), if(t < leaves, inside, A*sin(t - leaves + pi - arrives)))'}}
";
    assert_solved(text, 1e-5);
}

#[test]
fn a_narrow_peak_of_conductivity_is_solved_or_doubted_in_a_rod_and_in_a_disc() {
    let disc = "coordinates: [x, y]\ndomain: {ball: {center: [0.5, 0], radius: 0.5}}\n";
    for domain in [ROD, disc] {
        let text = format!(
            "{domain}parameters: {{w: 1e-4, k: 1 + exp(-((u - 0.713)/w)^2)/(2*w*sqrt(pi))}}
equations: [div(k*grad(u)) = 0]
boundary: [{{condition: u = x}}]"
        );
        let problem = load(&text);
        let mut solver = Solver::new(&problem, aiming_at(1e-6)).unwrap();
        // On the first mesh no point lies on the peak, and `u = x` meets every equation there.
        assert_eq!(solver.step(&|| false), None);
        assert!(solver.answer().estimate.worst() > TRUSTED);
    }
}

#[test]
fn a_loose_tolerance_holds_for_a_narrow_source_or_film_of_any_width() {
    let disc = "coordinates: [x, y]\ndomain: {ball: {center: [0.5, 0], radius: 0.5}}\n";
    let source = ("-lap(u) = 2*peak", "1 - s*erf(s/w) - w^2*peak");
    let film = ("diff(u_x/(1 + peak/3), x) = 0", "x + (1 + erf(s/w))/6");
    for (domain, (equation, exact)) in [(ROD, source), (ROD, film), (disc, source)] {
        for width in [1.8e-3, 4e-3, 9e-3, 2e-2] {
            let text = format!(
                "{domain}parameters: {{w: {width}, s: x - 0.6711, peak: exp(-(s/w)^2)/(w*sqrt(pi)), exact: {exact}}}
equations: ['{equation}']
boundary: [{{condition: u = exact}}]
reference: {{exact: {{u: exact}}}}"
            );
            assert_solved(&text, 1e-2);
        }
    }
}

#[test]
fn an_integrand_is_followed_through_a_narrow_peak() {
    let text = format!(
        "{ROD}equations: ['u_xx = integral(exp(-((u - 0.31)/1e-3)^2))/(1e-3*sqrt(pi))']\nboundary: [{{condition: u = x}}]"
    );
    // The integral `c` is one over the slope at the peak, so that `c^2 ((1 - c/2)^2 + 0.62 c) = 1`.
    let c = 8.0 * (0.5 - value(&solve(&load(&text), 1e-6), 0, &[0.5]));
    assert!((c * c * ((1.0 - c / 2.0).powi(2) + 0.62 * c) - 1.0).abs() < 1e-4, "{c}");
}

#[test]
fn what_no_cell_can_reach_of_a_pole_is_admitted() {
    let with = |equation: &str, exact: &str, at_zero: &str| {
        format!(
            "{ROD}parameters: {{exact: {exact}}}\nequations: ['{equation}']\nreference: {{exact: {{u: exact}}}}
boundary: [{{where: x == 0, condition: {at_zero}}}, {{condition: u = exact}}]"
        )
    };
    assert_admitted(&with("u_xx = 0.11*abs(x - 0.3)^(-0.9)", "abs(x - 0.3)^1.1", "u = exact"));
    assert_admitted(&with("u_xx = 0.11*x^(-0.9)*u/exact", "1 + x^1.1", "dn(u) = 0"));
    assert_admitted(&with("u_xx + u_x/x = 0.01*x^(-1.9)", "x^0.1", "[]"));
}

#[test]
fn a_pole_in_the_very_middle_is_solved_and_one_that_cancels_costs_no_digit() {
    assert_solved(
        "
coordinates: [x, y]
domain: {box: {x: [-1, 1], y: [-1, 1]}}
parameters: {r: 'hypot(x, y)'}
equations: [lap(u) = 1/r]
boundary: [{condition: u = r}]
reference: {exact: {u: r}}
",
        1e-4,
    );
    assert_solved(
        "
coordinates: [x]
domain: {box: {x: [-1, 1.3]}}
parameters: {exact: sin(3*x)/x}
equations: [u_xx = exact_xx]
boundary: [{condition: u = exact}]
reference: {exact: {u: exact}}
",
        1e-9,
    );
}

#[test]
fn a_mode_in_a_singular_well_is_not_trusted() {
    let text = "
coordinates: [x]
domain: {box: {x: [-20, 21]}}
eigenvalue: {name: E, count: 1}
equations: [-u_xx - 0.1*u/abs(x)^0.9 = E*u]
boundary: [{condition: u = 0}]
";
    // An eighth of the well lies within 1e-9 of its middle.
    assert!(solve(&load(text), 1e-6).estimate.worst() > TRUSTED);
}

#[test]
fn a_disturbance_that_grows_in_one_place_only_is_followed() {
    let text = format!(
        "{ROD}time: [0, 1]\nequations: [u_t = 30*exp(-((x - 0.37)/0.02)^2)*(u - x)]
initial: [u = x + 1e-11]\nboundary: [{{condition: []}}]"
    );
    let peak = value(&solve(&load(&text), 1e-3), 0, &[0.37, 1.0]) - 0.37;
    assert!((peak / (1e-11 * 30f64.exp()) - 1.0).abs() < 0.02, "{peak}");
}
