//! Many subdomains, on one rank and on several. Threads stand in for the ranks.

use std::path::Path;

use seamline_pde_zoo::{Problem, Source};
use seamline_trainer::{Bench, Error, LinearSolver, Options, Ranks, Run, RunFolder, Solution, Stop};
use tempfile::TempDir;

use crate::resume::Until;
use crate::{SEARCH, error, load};

const PLATE: &str = include_str!("plate.yaml");

/// The unknown is in the flux, and so in the interfaces between ranks.
const INVERSE: &str = "
coordinates: [x]
domain: {box: {x: [0, 1]}}
split: {x: 4}
unknowns: {k: {start: 2, min: 0}}
equations: [-div(k*grad(u)) = pi^2*sin(pi*x)]
boundary: [{condition: u = 0}]
points: [{at: [0.5], condition: u = 2}]
reference: {exact: {u: 2*sin(pi*x)}}
";

fn with(text: &str, settings: &[&str]) -> Problem {
    settings.iter().fold(Source::from_text("test", text, "."), |source, setting| source.set(*setting)).load().unwrap()
}

/// What the leader gets, once all are seen to have the same model or an error.
fn on_ranks(
    size: usize,
    path: &Path,
    train: impl Fn(&RunFolder) -> Result<Run, Error> + Sync,
) -> Result<Solution, Error> {
    let mut runs = Ranks::on_threads(size, |ranks| match ranks.is_leader() {
        true => train(&RunFolder::lock(path).unwrap().lead(&ranks)),
        false => train(&RunFolder::follow(path, &ranks)),
    });
    let models = Vec::from_iter(runs.iter().map(|run| run.as_ref().ok().map(|run| &run.solution.model)));
    assert!(models.iter().all(|model| *model == models[0]));
    runs.swap_remove(0).map(|run| run.solution)
}

/// Only the last rank is interrupted.
fn until(step: usize, size: usize, path: &Path, problem: &Problem) -> Result<Solution, Error> {
    on_ranks(size, path, |folder| {
        let step = if folder.ranks().rank() == size - 1 { step } else { usize::MAX };
        folder.solve(problem.clone(), None, &Options::default(), &mut Until(step, 0))
    })
}

fn solved_on(size: usize, problem: &Problem) -> Result<Solution, Error> {
    until(usize::MAX, size, TempDir::new().unwrap().path(), problem)
}

#[track_caller]
fn assert_alike(one: &Solution, other: &Solution, tolerance: f64) {
    let numbers = |solution: &Solution| {
        let last = solution.history.records.last().unwrap();
        let cosines = last.conflicts.iter().map(|conflict| conflict.with_update);
        Vec::from_iter(
            [solution.model.parameters(), &last.losses, &last.relative_l2]
                .into_iter()
                .flatten()
                .copied()
                .chain(cosines),
        )
    };
    let gap = numbers(one).iter().zip(numbers(other)).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
    assert!(gap <= tolerance && one.summary.steps == other.summary.steps, "they differ by {gap:e}");
}

#[test]
fn every_optimizer_takes_the_same_steps_on_any_number_of_ranks_and_resumes_on_another() {
    let grids = [
        "net={kind: separable, hidden: [4], rank: 2}",
        "sampling={interior: {grid: 4, pool: 3, batch: 2}, boundary: {grid: 4}, interface: {grid: 4}}",
    ];
    let unknown = ["unknowns={k: 1}", "equations=[div(k*grad(u)) = lap(exact)]"];
    for (phase, settings, tolerance) in [
        ("{optimizer: adam, steps: 8}", &grids[..], 1e-6),
        ("{optimizer: adam, steps: 8, precision: f64}", &unknown, 1e-12),
        ("{optimizer: lbfgs, steps: 8}", &unknown, 1e-10),
        ("{optimizer: gauss-newton, steps: 8}", &[], 1e-9),
    ] {
        let problem = with(&format!("{PLATE}training: {{phases: [{phase}]}}"), settings);
        let (alone, scratch) = (solved_on(1, &problem).unwrap(), TempDir::new().unwrap());
        assert_eq!(until(3, 4, scratch.path(), &problem).unwrap().summary.stop_reason, Stop::Interrupted);
        let resume = |size, step| {
            on_ranks(size, scratch.path(), |folder| {
                folder.resume(Options::default().backend, None, &mut Until(step, 0))
            })
        };
        assert_eq!(resume(1, 5).unwrap().summary.steps, 5);
        assert_alike(&resume(3, usize::MAX).unwrap(), &alone, tolerance);
    }
}

/// There may be more ranks than subdomains, since only the leader works.
#[test]
fn cells_give_the_same_run_on_any_number_of_ranks_and_resume_on_another() {
    let problem = load(INVERSE);
    let alone = solved_on(1, &problem).unwrap();
    assert!((alone.summary.unknowns[0].value - 0.5).abs() < 1e-6, "{:#?}", alone.summary);
    assert!(solved_on(5, &problem).unwrap().model == alone.model);

    let scratch = TempDir::new().unwrap();
    let stopped = on_ranks(2, scratch.path(), |folder| {
        folder.solve(problem.clone(), None, &Options::default(), &mut Until(1, 0))
    });
    assert_eq!(stopped.unwrap().summary.stop_reason, Stop::Interrupted);
    let resumed = on_ranks(3, scratch.path(), |folder| folder.resume(Options::default().backend, None, &mut ()));
    assert!(resumed.unwrap().model == alone.model);

    let not_finite = with(INVERSE, &["equations=[u_xx = k*sqrt(-1 - u^2)]"]);
    assert!(matches!(solved_on(2, &not_finite), Err(Error::NeverFinite(_))));
}

#[test]
fn networks_infer_a_constant_and_march_on_several_ranks() {
    let solution = solved_on(3, &load(&format!("{INVERSE}{SEARCH}"))).unwrap();
    assert!(
        (solution.summary.unknowns[0].value - 0.5).abs() < 1e-6 && error(&solution) < 1e-5,
        "{:#?}",
        solution.summary
    );

    let heat = "coordinates: [x]\ndomain: {box: {x: [0, 1]}}\ntime: {t: [0, 0.1]}\nsplit: {x: 2, t: 2}
equations: [u_t = u_xx]\nperiodic: [x]\ninitial: [u = sin(2*pi*x)]\nnet: {hidden: [16]}
reference: {exact: {u: exp(-4*pi^2*t)*sin(2*pi*x)}}\ntraining: {phases: [{optimizer: gauss-newton, steps: 80}]}";
    let solution = solved_on(2, &with(heat, &["sampling={interior: 128}", "net={hidden: [8, 8]}"])).unwrap();
    assert!(error(&solution) < 1e-2 && solution.model.slabs() == 2, "{:#?}", solution.summary);
}

#[test]
fn the_coarse_level_keeps_the_iterations_flat() {
    let iterations = |side: usize, linear_solver| {
        let problem = with(PLATE, &[&format!("split={{x: {side}, y: {side}}}")]);
        let timing = Bench { steps: Some(15), linear_solver, ..Bench::default() }.run(&problem, &Options::default());
        timing.unwrap().conjugate_gradients.unwrap().iterations_per_solve
    };
    let [few, many] = [3, 9].map(|side| iterations(side, LinearSolver::TwoLevel));
    let unaided = iterations(9, LinearSolver::OneLevel);
    assert!(many < 1.5 * few && unaided > 4.0 * many, "{few} and {many}, against {unaided}");
}

#[test]
fn an_error_that_builds_up_across_many_subdomains_is_untrusted() {
    let after = |steps: usize| {
        let phases = format!("training.phases=[{{optimizer: gauss-newton, steps: {steps}}}]");
        solved_on(1, &with(PLATE, &["split={x: 10, y: 10}", "parameters.exact=sin(3*x + 2*y^2)", &phases])).unwrap()
    };
    let (early, late) = (after(15), after(45));
    assert!(error(&early) > 0.03 && !early.summary.verdict.is_converged(), "{:#?}", early.summary.verdict);
    assert!(error(&late) < 0.01 && late.summary.verdict.is_converged(), "{:#?}", late.summary.verdict.checks[0]);
}

#[test]
fn what_ranks_cannot_share_is_refused_on_all() {
    assert!(matches!(
        solved_on(5, &load(&format!("{INVERSE}{SEARCH}"))),
        Err(Error::TooManyRanks { ranks: 5, subdomains: 4 })
    ));
    let dense = with(INVERSE, &["training.phases=[{optimizer: adam}, {optimizer: bfgs}]"]);
    assert!(matches!(solved_on(2, &dense), Err(Error::DenseOnRanks("bfgs"))));
    let unlike = on_ranks(2, TempDir::new().unwrap().path(), |folder| {
        folder.solve(
            load(INVERSE),
            None,
            &Options { seed: folder.ranks().rank() as u64, ..Options::default() },
            &mut (),
        )
    });
    assert!(matches!(unlike, Err(Error::UnlikeRanks)));
}
