//! The estimated error against the true one, and what a run says when it falls short.

use std::sync::atomic::{AtomicBool, Ordering};

use seamline_trainer::{Error, Observer, Options, Progress, Solution, Stop, solve};

use crate::{error, load, solved};

/// The solution has a mean of zero, so leaving out an offset does not change its error.
const PLATE: &str = "
coordinates: [x, y]
domain: {box: {x: [-1, 1], y: [0, 1]}}
parameters: {exact: sin(3*x)*exp(y)}
equations: [lap(u) = lap(exact)]
boundary: [{condition: u = exact}]
reference: {exact: {u: exact}}
outputs: {probe: {value: u, at: [0.5, 1]}, right: {integral: u_x}}
";

fn estimate(solution: &Solution) -> f64 {
    solution.summary.estimated_error[0].1.unwrap()
}

fn within(tolerance: f64, text: &str) -> Solution {
    solve(&load(text), &Options { tolerance: Some(tolerance), ..Options::default() }, &mut ()).unwrap()
}

fn trained(steps: usize) -> String {
    format!("{PLATE}net: {{hidden: [10]}}\ntraining: {{phases: {{optimizer: gauss-newton, steps: {steps}}}}}")
}

#[test]
fn a_tolerance_is_reached_and_a_looser_one_takes_no_more_steps() {
    let mut steps = 0;
    for tolerance in [1e-2, 1e-5, 1e-9] {
        let solution = within(tolerance, PLATE);
        assert!(solution.summary.verdict.is_converged() && solution.summary.steps >= steps, "{:#?}", solution.summary);
        assert!(error(&solution) <= tolerance && estimate(&solution) <= tolerance, "{:#?}", solution.summary);
        steps = solution.summary.steps;
    }
}

#[test]
fn a_tolerance_below_rounding_errors_is_untrusted_and_says_where() {
    let rod =
        "coordinates: [x]\ndomain: {box: {x: [0, 1]}}\nequations: [u_xx = u]\nboundary: [{condition: u = exp(x)}]";
    let verdict = within(1e-18, rod).summary.verdict;
    let said = verdict.doubts.concat();
    let phrases = ["error of u", "tolerance of 1e-18", &verdict.checks[0].term, "near x = ", "looser `--tolerance`"];
    assert!(!verdict.is_converged() && phrases.iter().all(|phrase| said.contains(phrase)), "{said}");
}

#[test]
fn the_estimate_for_networks_is_near_their_error_and_decides_their_verdict() {
    for (steps, verdict) in [(3, "untrusted"), (150, "converged")] {
        let solution = solved(&load(&trained(steps)));
        assert!((0.8..1.5).contains(&(estimate(&solution) / error(&solution))), "{:#?}", solution.summary);
        assert_eq!(solution.summary.verdict.name(), verdict, "{:#?}", solution.summary);
    }
}

#[test]
fn networks_that_are_not_judged_are_untrusted() {
    let options = Options { judges_networks: false, ..Options::default() };
    let summary = solve(&load(&trained(150)), &options, &mut ()).unwrap().summary;
    assert!(!summary.verdict.is_converged() && summary.estimated_error[0].1.is_none());
}

#[test]
fn the_errors_of_outputs_cover_the_true_ones() {
    let expected = [1.5f64.sin() * 1f64.exp(), 2.0 * 3f64.sin() * (1f64.exp() - 1.0)];
    for (solution, most) in [(within(1e-6, PLATE), 1e-3), (solved(&load(&trained(150))), 0.5)] {
        assert_eq!(solution.summary.outputs.len(), expected.len());
        for (output, expected) in solution.summary.outputs.iter().zip(expected) {
            assert!(((output.value - expected).abs()..most).contains(&output.error.unwrap()), "{output:?}");
        }
    }
}

#[test]
fn the_heat_that_a_rod_makes_leaves_it() {
    let rod = "coordinates: [x]\ndomain: {box: {x: [0, 2]}}\nequations: [-lap(u) = 3]\nboundary: [{condition: u = 0}]";
    let balance = solved(&load(rod)).summary.balances.swap_remove(0);
    assert!((balance.outflow - 6.0).abs() < 1e-9 && balance.imbalance < 1e-9, "{balance:?}");
}

#[test]
fn settings_for_networks_alone_get_a_note() {
    let solution = solved(&load(&format!("{PLATE}sampling: {{interior: 50}}")));
    assert!(solution.model.as_networks().is_none());
    assert!(solution.summary.verdict.notes[0].contains("`sampling` can steer trained networks only"));
}

#[test]
fn a_formula_that_is_never_finite_is_bad_input() {
    let problem = load(&PLATE.replace("= lap(exact)", "= sqrt(-1 - u^2)"));
    let refusal = solve(&problem, &Options::default(), &mut ()).unwrap_err();
    assert!(matches!(refusal, Error::NeverFinite(_)) && refusal.is_bad_input(), "{refusal}");
}

/// No collocation point falls on the source, where zero does not satisfy the equation.
#[test]
fn a_narrow_source_is_not_taken_for_none() {
    let rod = "coordinates: [x]\ndomain: {box: {x: [0, 1]}}\nboundary: [{condition: u = 0}]
equations: ['-u_xx = if(abs(x - 0.3) < 1e-6, 1, 0)']";
    assert!(solved(&load(rod)).summary.verdict.is_converged());
}

/// Sets its flag after the first step.
struct Impatient(AtomicBool);

impl Observer for Impatient {
    fn progress(&mut self, _: Progress) {
        self.0.store(true, Ordering::Relaxed);
    }

    fn interruption_flag(&self) -> Option<&AtomicBool> {
        Some(&self.0)
    }
}

#[test]
fn a_run_that_is_cut_short_is_told_to_resume() {
    let options = Options { tolerance: Some(1e-10), ..Options::default() };
    let summary = solve(&load(PLATE), &options, &mut Impatient(false.into())).unwrap().summary;
    assert_eq!((summary.stop_reason, summary.steps), (Stop::Interrupted, 1));
    assert!(summary.verdict.doubts[0].contains("seamline resume"), "{summary:#?}");
}

#[test]
fn zero_is_called_a_solution_only_if_it_meets_every_condition_and_observation() {
    let is_doubted = |rest: &str| {
        let problem = load(&format!("coordinates: [x]\ndomain: {{box: {{x: [0, 1]}}}}\n{rest}"));
        let doubts = seamline_trainer::doubts_before_training(&problem).unwrap().doubts;
        doubts.iter().any(|doubt| doubt.starts_with("u = 0 satisfies"))
    };
    // The condition is infinite where the field is zero.
    assert!(!is_doubted("equations: [u_xx = 0]\nboundary: [{condition: 1/u = 2}]"));
    let string = "equations: [u_xx + pi^2*u = 0]\nboundary: [{condition: u = 0}]\ndata: [{table: \"x,u\\n0.5,VALUE\"}]";
    assert!(is_doubted(&string.replace("VALUE", "0")));
    assert!(!is_doubted(&string.replace("VALUE", "1")));
}
