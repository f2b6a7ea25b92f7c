//! A model of cells is evaluated, saved and opened like any other.

use seamline_model::{History, Model, Run, Solution, Stop, Summary, Verdict};
use seamline_nets::{Cell, Cells};
use seamline_pde_zoo::Source;

const PROBLEM: &str = "
coordinates: [x]
domain: {box: {x: [0, 2]}}
split: {x: 2}
unknowns: {k: 1}
equations: [k*u_xx = 0]
boundary: [{condition: u = x}]
points: [{at: [0.5], condition: u = 1}]
";

/// The field is 5 on the first subdomain and `2x - 3` on the second, and `k` is 7.
fn run() -> Run {
    let cell = |subdomain, x| Cell { subdomain, space: vec![x], degree: 1, time: None, time_degree: 0 };
    // The Legendre polynomial of degree one is scaled to have a mean square of one.
    let coefficients = vec![5.0, 0.0, 0.0, 1.0 / 3f64.sqrt()];
    let cells = Cells::new(1, vec![cell(0, [0.0, 1.0]), cell(1, [1.0, 2.0])], coefficients);
    let summary = Summary {
        seed: 0,
        stop_reason: Stop::Converged,
        seconds: 0.0,
        steps: 1,
        ms_per_step: 0.0,
        tolerance: Some(1e-4),
        estimated_error: vec![("u".to_owned(), Some(1e-5))],
        unknowns: Vec::new(),
        eigenvalues: Vec::new(),
        outputs: Vec::new(),
        balances: Vec::new(),
        verdict: Verdict::default(),
        scores: None,
    };
    let model = Model::Cells { cells, unknowns: vec![7.0] };
    let problem = Source::from_text("test", PROBLEM, ".").load().unwrap();
    Run { problem, solution: Solution { model, summary, history: History::default(), modes: Vec::new() } }
}

#[test]
fn formulas_read_the_cells_and_the_constants() {
    let points: [&[f64]; 4] = [&[1.75], &[0.5, 0.5], &[3.0], &[0.25]];
    let values = run().evaluate("u + k*u_x + x", &points).unwrap();
    let rounded = Vec::from_iter(values.iter().map(|value| value.map(|value| (value * 1e9).round() / 1e9)));
    assert_eq!(rounded, [Some(16.25), None, None, Some(5.25)]);
}

#[test]
fn a_saved_run_opens_with_the_same_model_and_summary() {
    let (run, folder) = (run(), tempfile::tempdir().unwrap());
    run.save(folder.path()).unwrap();
    run.save(folder.path()).expect("a run replaces a run");
    let opened = Run::open(folder.path()).unwrap().solution;
    assert_eq!(opened.model, run.solution.model);
    assert_eq!(opened.summary.estimated_error, run.solution.summary.estimated_error);
    assert_eq!(opened.summary.tolerance, Some(1e-4));
}

#[test]
fn cells_that_do_not_fit_the_problem_or_the_weights_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    run().save(folder.path()).unwrap();
    let path = folder.path().join("run.json");
    let whole = std::fs::read_to_string(&path).unwrap();
    for (right, wrong, file) in
        [("\"subdomain\":1", "\"subdomain\":2", "problem.yaml"), ("\"degree\":1", "\"degree\":2", "weights")]
    {
        std::fs::write(&path, whole.replace(right, wrong)).unwrap();
        assert!(Run::open(folder.path()).unwrap_err().to_string().contains(file));
    }
}
