//! Files that state only a problem, and the verdict on good and bad solutions.

use std::time::Duration;

use seamline_trainer::{Options, Stop, solve};

use crate::{SEARCH, assert_solves, error, load, solved};

const ROD: &str = "
coordinates: [x]
domain: {box: {x: [0, L]}}
parameters: {L: 1, A: 1, exact: A*sin(3*x/L)*exp(x/L)}
equations: [u_xx - u^3/(A*L)^2 = exact_xx - exact^3/(A*L)^2]
boundary: [{where: x == 0, condition: u = 0}, {condition: dn(u) + u/L = dn(exact) + exact/L}]
reference: {exact: {u: exact}}
";

#[test]
fn units_do_not_matter() {
    for units in ["L: 1, A: 1", "L: 2e-6, A: 3e9", "L: 5e4, A: 1e-7"] {
        assert_solves(&ROD.replace("L: 1, A: 1", units), 1e-6);
        assert_solves(&(ROD.replace("L: 1, A: 1", units) + SEARCH), 1e-6);
    }
}

#[test]
fn the_flux_is_matched_between_materials() {
    let text = "
        coordinates: [x]
        subdomains:
          glass: {shape: {box: {x: [0, 1]}}, parameters: {k: 1, c: 2}}
          copper: {shape: {box: {x: [1, 3]}}, parameters: {k: 400, c: 7}}
        equations: [div(k*grad(u))/c = 0]
        boundary: [{where: x == 0, condition: u = 0}, {condition: k*dn(u) = 200}]
        reference: {exact: {u: 'if(x < 1, 200*x, 200 + (x - 1)/2)'}}";
    assert_solves(text, 1e-6);
}

#[test]
fn a_level_far_from_the_surroundings_is_found() {
    let text = "
        coordinates: [x]
        domain: {box: {x: [0, 1]}}
        equations: [u_xx = -2]
        boundary: [{condition: dn(u) = -1e-4*u}]
        reference: {exact: {u: 1e4 + x*(1 - x)}}";
    assert_solves(text, 1e-8);
}

#[test]
fn a_fourth_order_equation_is_matched_to_its_third_derivative() {
    let text = "
        coordinates: [x]
        domain: {box: {x: [0, 1]}}
        split: {x: 2}
        equations: [u_xxxx = -1]
        boundary: [{where: x == 0, condition: [u = 0, u_x = 0]}, {condition: [u_xx = 0, u_xxx = 0]}]
        reference: {exact: {u: -x^4/24 + x^3/6 - x^2/4}}";
    assert_solves(text, 1e-6);
}

#[test]
fn a_jump_in_the_middle_of_a_side_is_found() {
    let text = "
        coordinates: [x, y]
        domain: {box: {x: [-1, 2], y: [0, 1]}}
        equations: [lap(u) = 0]
        boundary: [{where: y == 0 and x < 0, condition: u = pi}, {condition: 'u = atan2(y, x)'}]
        reference: {exact: {u: 'atan2(y, x)'}}";
    assert_solves(text, 1e-6);
    let solution = assert_solves(&format!("{text}\n        {}", SEARCH.trim()), 1e-6);
    let corner = solution.model.as_networks().unwrap().networks[0].corners[0];
    assert!(corner.exponent == 0.0 && corner.apex[0].hypot(corner.apex[1]) < 1e-6, "{corner:?}");
}

#[test]
fn many_waves_are_resolved() {
    let text = "
        coordinates: [x]
        domain: {box: {x: [0, 1]}}
        parameters: {exact: sin(120*x + x^2)}
        equations: [u_xx = exact_xx]
        boundary: [{condition: u = exact}]
        reference: {exact: {u: exact}}";
    assert_solves(text, 1e-5);
}

#[test]
fn neither_the_reference_nor_the_threads_change_the_model() {
    let on = |threads, text: &str| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| solved(&load(text)).model)
    };
    let corner = "coordinates: [x, y]\ndomain: {box: {x: [0, 1], y: [0, 1]}}\nequations: [lap(u) = exp(u)]
boundary: [{condition: u = x*y}]";
    let front = "coordinates: [x]\ndomain: {box: {x: [0, 1]}}\ntime: {t: [0, 0.5]}\nequations: [u_t + u*u_x = u_xx/20]
boundary: [{condition: u = 0}]\ninitial: [u = sin(pi*x)]\ntraining: {tolerance: 1e-4}";
    for text in [ROD, &format!("{ROD}{SEARCH}"), corner, front] {
        assert!(on(1, text) == on(3, &text.replace("{u: exact}", "{u: x}")), "{text}");
    }
}

#[test]
fn a_run_with_no_time_is_untrusted() {
    let options = Options { time_limit: Some(Duration::ZERO), ..Options::default() };
    let summary = solve(&load(ROD), &options, &mut ()).unwrap().summary;
    assert_eq!((summary.stop_reason, summary.steps, summary.verdict.name()), (Stop::TimeLimit, 0, "untrusted"));
}

/// The failure of the paper's section 3.2.1: with values alone matched, the loss vanishes and the solution is wrong.
#[test]
fn an_ill_posed_coupling_of_networks_is_caught() {
    let text = "
        coordinates: [x]
        domain: {box: {x: [0, 1]}}
        split: {x: 2}
        equations: [u_xx = -2]
        boundary: [{condition: u = 0}]
        interfaces: {match: [value]}
        reference: {exact: {u: x*(1 - x)}}";
    assert_solves(text, 1e-6);
    let solution = solved(&load(&format!("{text}\n        {}", SEARCH.trim())));
    assert!(solution.summary.stop_reason == Stop::Converged && error(&solution) > 0.05);
    assert!(!solution.summary.verdict.is_converged() && solution.summary.estimated_error[0].1.unwrap() > 0.05);
}

#[test]
fn a_problem_with_no_solution_is_untrusted() {
    let text = "
        coordinates: [x]
        domain: {box: {x: [0, 1]}}
        equations: [u_xx = -1]
        boundary: [{condition: dn(u) = 0}]";
    let doubts = solved(&load(text)).summary.verdict.doubts;
    assert!(doubts[0].contains("no solution"), "{doubts:?}");
}

/// Heat crosses a contact resistance of 0.5, and a heater on the contact adds a flux of 3.
#[test]
fn prescribed_jumps_hold_whichever_side_is_named_first() {
    let text = "
        coordinates: [x]
        subdomains:
          a: {shape: {box: {x: [0, 1]}}, parameters: {k: 2, exact: 2*x}}
          b: {shape: {box: {x: [1, 2]}}, parameters: {k: 5, exact: 4 + (x - 1)/5}}
        equations: [div(k*grad(u)) = 0]
        boundary: [{condition: u = exact}]
        reference: {exact: {u: exact}}
        interfaces: {jumps: ";
    for jump in ["{between: [a, b], value: k*dn(u)/2, flux: -3}", "{between: [b, a], value: 2*k*dn(u), flux: -3}"] {
        assert_solves(&format!("{text}{jump}}}"), 1e-6);
    }
}

#[test]
fn a_period_is_joined_within_a_subdomain_and_between_two() {
    let text = "
        coordinates: [x]
        domain: {box: {x: [1, 3]}}
        periodic: [x]
        parameters: {k: 2 + cos(pi*x), exact: exp(sin(pi*x))}
        equations: [div(k*grad(u)) - u = div(k*grad(exact)) - exact]
        reference: {exact: {u: exact}}";
    for split in [1, 2] {
        assert_solves(&format!("{text}\n        split: {{x: {split}}}"), 1e-6);
    }
}

#[test]
fn a_problem_without_one_solution_says_why() {
    let rod = "coordinates: [x]\ndomain: {box: {x: [0, 1]}}\ntraining: {phases: {optimizer: gauss-newton, steps: 40}}
net: {hidden: [10]}\n";
    let verdict = |rest: &str| solved(&load(&format!("{rod}{rest}"))).summary.verdict;
    let zero = verdict("equations: [u_xx + pi^2*u = 0]\nboundary: [{condition: u = 0}]");
    assert!(!zero.is_converged() && zero.doubts[0].contains("u = 0 satisfies every condition"), "{zero:?}");
    let none = verdict("equations: [-u_xx = 1]\nboundary: [{condition: dn(u) = 0}]");
    assert!(!none.is_converged() && none.doubts[0].contains("no solution"), "{none:?}");
    let loose = verdict("equations: [u_xxxx = 1]\nboundary: [{condition: u = 0}]");
    assert!(!loose.is_converged() && loose.doubts[0].contains("need 4 conditions"), "{loose:?}");
    let many = verdict("equations: [-u_xx = 2]\nboundary: [{condition: dn(u) = -1}]");
    assert!(many.is_converged() && many.notes[0].contains("level is arbitrary"), "{many:?}");
}

#[test]
fn a_loss_that_is_not_finite_is_traced_and_the_last_good_model_kept() {
    let text = "
        coordinates: [x]
        domain: {box: {x: [0, 1]}}
        equations: [u_xx = sqrt(5 - u)]
        boundary: [{condition: u = 1}]
        training: {phases: {optimizer: adam, learning_rate: 30, steps: 500}}";
    let solution = solved(&load(text));
    assert_eq!(solution.summary.stop_reason, Stop::NotFinite);
    let note = &solution.summary.verdict.notes[0];
    assert!(note.contains("`equation domain`") && note.contains("NaN at x = "), "{note}");
    assert!(solution.summary.verdict.checks.iter().all(|check| check.effect < f64::MAX));
}
