//! Problems that evolve.

use std::time::Duration;

use seamline_sampling::Cloud;
use seamline_trainer::{Options, Stop, solve};

use crate::{SEARCH, assert_solves, error, load, solved};

const WAVE: &str = "
coordinates: [x]
time: {t: [1, 2]}
domain: {box: {x: [0, 1]}}
parameters: {exact: sin(pi*x)*sin(2*pi*t + 1)}
equations: [u_tt = 4*u_xx]
boundary: [{condition: u = 0}]
initial: [u = exact, u_t = exact_t]
reference: {exact: {u: exact}}
";

#[test]
fn slabs_hand_on_the_value_and_the_rate() {
    assert_solves(&format!("{WAVE}split: {{t: 2}}"), 1e-6);
    let solution = assert_solves(&format!("{WAVE}split: {{t: 2}}{SEARCH}"), 1e-6);
    assert_eq!(solution.model.as_networks().unwrap().cuts, [1.5]);
}

#[test]
fn phases_run_in_each_slab_on_grids() {
    let settings = "split: {x: 2, t: 2}
net: {kind: separable, hidden: [8], rank: 2, basis: sine}
sampling: {interior: {grid: 12}, boundary: {grid: 12}, interface: {grid: 12}}
training: {phases: {optimizer: gauss-newton, steps: 60}}";
    let solution = solved(&load(&format!("{WAVE}{settings}")));
    assert!(
        error(&solution) < 1e-3 && solution.model.as_networks().unwrap().networks.len() == 4,
        "{:#?}",
        solution.summary
    );
}

#[test]
fn a_long_interval_is_cut_by_the_solver() {
    let text = "
        time: {t: [0, 150]}
        fields: [x, v]
        equations: [x_t = v, v_t = -x]
        initial: [x = 1, v = 0]
        reference: {exact: {x: cos(t), v: -sin(t)}}";
    assert!(assert_solves(text, 1e-5).model.slabs() > 1);
}

/// The decaying solution is exact only if no error excites the one that grows by `exp(30)`.
#[test]
fn errors_that_grow_are_distrusted_although_every_residual_is_small() {
    let text = "
        time: {t: [0, 30]}
        split: {t: 10}
        equations: [u_t = u - sin(t) + cos(t)]
        initial: [u = 0]
        reference: {exact: {u: sin(t)}}";
    let on_cells = solved(&load(text));
    assert!(error(&on_cells) < 0.01 || !on_cells.summary.verdict.is_converged(), "{:#?}", on_cells.summary);
    let solution = solved(&load(&format!("{text}\n        {}", SEARCH.trim())));
    assert!(error(&solution) > 0.1);
    assert!(!solution.summary.verdict.is_converged());
    assert_solves(&text.replace("u - sin(t)", "sin(t) - u"), 1e-6);
}

#[test]
fn conditions_may_lie_at_both_ends_of_time_or_join_them() {
    let swing = "time: {t: [0, 2*pi]}\nequations: [u_tt + u_t + u = cos(t)]\nreference: {exact: {u: sin(t)}}\n";
    assert_solves(&format!("{swing}initial: [u = 0]\npoints: [{{at: [1], condition: u = sin(1)}}]"), 1e-6);
    assert_solves(&format!("{swing}periodic: [t]"), 1e-6);
}

#[test]
fn a_march_that_runs_out_of_time_covers_all_of_it_and_is_untrusted() {
    for solver in ["", SEARCH] {
        let problem = load(&format!("{WAVE}split: {{t: 8}}{solver}"));
        let options = Options { time_limit: Some(Duration::from_nanos(1)), ..Options::default() };
        let solution = solve(&problem, &options, &mut ()).unwrap();
        assert_eq!((solution.summary.stop_reason, solution.summary.verdict.is_converged()), (Stop::TimeLimit, false));
        assert!(solution.model.fields(0).at(&Cloud::new(vec![vec![0.5], vec![2.0]]))[0][0].is_finite());
    }
}
