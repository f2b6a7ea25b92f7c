//! Problems that invite a wrong answer. Each file in `tests/cases` says why.

use seamline_trainer::{Run, Source};

use crate::{error, solved};

fn source(name: &str) -> Source {
    Source::open(format!("{}/tests/cases/{name}.yaml", env!("CARGO_MANIFEST_DIR")))
}

fn run(name: &str) -> Run {
    let problem = source(name).load().unwrap();
    Run { solution: solved(&problem), problem }
}

#[track_caller]
pub(crate) fn trusted(name: &str) -> Run {
    let run = run(name);
    assert!(run.solution.summary.verdict.is_converged(), "{name}: {:#?}", run.solution.summary);
    run
}

#[test]
fn ambiguous_statements_are_refused() {
    for (name, phrase) in [
        ("coefficient-outside", "div"),
        ("comma-in-number", "comma"),
        ("minutes-in-header", "min"),
        ("overlapping-materials", "overlap"),
        ("shear-jump", "flux"),
    ] {
        let diagnostics = source(&format!("faults/{name}")).load().unwrap_err();
        let said = |fault: &seamline_pde_zoo::Diagnostic| format!("{} {:?}", fault.message(), fault.help());
        assert!(diagnostics.iter().any(|fault| said(fault).contains(phrase)), "{name}: {diagnostics}");
    }
}

#[test]
fn fluxes_are_matched_however_they_are_spelt() {
    for name in ["drift-diffusion", "insulated-pipe", "shear-jump-matched", "stepped-beam"] {
        let error = error(&trusted(&format!("faults/{name}")).solution);
        assert!(error < 1e-5, "{name}: {error:e}");
    }
}

#[test]
fn values_at_points_are_the_known_ones() {
    for (name, formula, point, expected, tolerance) in [
        ("elliptic-membrane", "syy", &[2.0, 0.0][..], 92.7e6, 2e-3),
        ("merge-key", "u", &[1.0], -260.0 / 3.0, 1e-5),
        ("two-bars", "sxx", &[0.5, 0.5], 1e8, 1e-4),
    ] {
        let found = trusted(&format!("faults/{name}")).evaluate(formula, &[point]).unwrap()[0].unwrap();
        assert!((found / expected - 1.0).abs() < tolerance, "{name}: {found}");
    }
}

#[test]
fn a_rate_and_its_standard_error_are_those_of_least_squares_on_the_exact_model() {
    for (name, rate, standard_error) in [("four-readings", 0.4996, 0.0068), ("ten-readings", 0.5013, 0.0053)] {
        let found = trusted(&format!("faults/{name}")).solution.summary.unknowns.swap_remove(0);
        assert!((found.value / rate - 1.0).abs() < 5e-4, "{name}: {found:?}");
        assert!((found.standard_error.unwrap() / standard_error - 1.0).abs() < 0.1, "{name}: {found:?}");
    }
}

#[track_caller]
pub(crate) fn assert_doubted(name: &str, phrase: &str) {
    let doubts = run(name).solution.summary.verdict.doubts.concat();
    assert!(doubts.contains(phrase) && !doubts.contains("--time-limit"), "{name}: {doubts}");
}

#[test]
fn constants_of_which_only_a_ratio_is_determined_are_doubted() {
    assert_doubted("faults/only-a-ratio", "do not determine");
}

#[test]
fn a_problem_past_its_fold_has_no_solution() {
    assert_doubted("trust/bratu-no-solution", "no solution");
}

#[test]
fn a_side_without_a_condition_leaves_many_solutions() {
    assert_doubted("trust/free-side", "many solutions");
}

#[test]
fn sensitive_problems_are_right_or_untrusted() {
    for name in ["dip-and-regrow", "growing-mode", "time-limit-blow-up", "turning-point"] {
        let solution = run(&format!("trust/{name}")).solution;
        assert!(error(&solution) < 1e-2 || !solution.summary.verdict.is_converged(), "{name}: {:#?}", solution.summary);
    }
}

#[test]
fn heat_that_flows_backwards_is_right_or_untrusted() {
    let solution = run("trust/backward-heat").solution;
    assert!(error(&solution) < 1e-2 || !solution.summary.verdict.is_converged(), "{:#?}", solution.summary);
}
