//! Files that state only a problem, and the verdict on good and bad solutions.

use std::time::Duration;

use seamline_pde_zoo::{Problem, Source};
use seamline_trainer::{Options, Solution, Stop, solve, with_default_split};

fn load(text: &str) -> Problem {
    Source::from_text("test", text, ".").load().unwrap()
}

fn solved(problem: &Problem) -> Solution {
    solve(problem, &Options::default(), &mut ()).unwrap()
}

fn error(solution: &Solution) -> f64 {
    solution.summary.scores.as_ref().unwrap().relative_l2.iter().map(|(_, error)| error.unwrap()).fold(0.0, f64::max)
}

#[track_caller]
fn assert_solves(text: &str, tolerance: f64) -> Solution {
    let solution = solved(&with_default_split(load(text)));
    assert!(error(&solution) < tolerance && solution.summary.verdict.is_converged(), "{:#?}", solution.summary);
    solution
}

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
    let solution = assert_solves(text, 1e-6);
    let corner = solution.model.networks[0].corners[0];
    assert!(corner.exponent == 0.0 && corner.apex[0].hypot(corner.apex[1]) < 1e-6, "{corner:?}");
}

#[test]
fn many_waves_get_a_split() {
    let text = "
        coordinates: [x]
        domain: {box: {x: [0, 1]}}
        parameters: {exact: sin(120*x + x^2)}
        equations: [u_xx = exact_xx]
        boundary: [{condition: u = exact}]
        reference: {exact: {u: exact}}";
    assert_eq!(assert_solves(text, 1e-5).model.networks.len(), 3);
    let bump = load(&text.replace("sin(120*x + x^2)", "exp(-1e4*(x - 0.5)^2)"));
    assert_eq!(with_default_split(bump).subdomains.len(), 1);
}

#[test]
fn neither_the_reference_nor_the_threads_change_the_model() {
    let on = |threads, text: &str| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| solved(&load(text)).model)
    };
    assert_eq!(on(1, ROD), on(2, &ROD.replace("{u: exact}", "{u: x}")));
}

#[test]
fn a_run_with_no_time_is_untrusted() {
    let options = Options { time_limit: Some(Duration::ZERO), ..Options::default() };
    let summary = solve(&load(ROD), &options, &mut ()).unwrap().summary;
    assert_eq!((summary.stop_reason, summary.steps, summary.verdict.name()), (Stop::TimeLimit, 0, "untrusted"));
}

/// The failure of the paper's section 3.2.1: with values alone matched, the loss vanishes and the solution is wrong.
#[test]
fn an_ill_posed_coupling_is_caught_by_its_flux_jump() {
    let text = "
        coordinates: [x]
        domain: {box: {x: [0, 1]}}
        split: {x: 2}
        equations: [u_xx = -2]
        boundary: [{condition: u = 0}]
        interfaces: {match: [value]}
        reference: {exact: {u: x*(1 - x)}}";
    let solution = solved(&load(text));
    assert!(solution.summary.stop_reason == Stop::Converged && error(&solution) > 0.05);
    let failing = Vec::from_iter(solution.summary.verdict.checks.iter().filter(|check| !check.passes()));
    assert!(
        matches!(&failing[..], [check] if check.quantity == "flux jump" && check.worst_at == "x = 0.5"),
        "{failing:?}"
    );
}

#[test]
fn a_problem_with_no_solution_is_untrusted() {
    let text = "
        coordinates: [x]
        domain: {box: {x: [0, 1]}}
        equations: [u_xx = -1]
        boundary: [{condition: dn(u) = 0}]";
    let options = Options { time_limit: Some(Duration::from_secs(1)), ..Options::default() };
    assert_eq!(solve(&load(text), &options, &mut ()).unwrap().summary.verdict.name(), "untrusted");
}
