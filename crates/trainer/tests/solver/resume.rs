//! Runs that are stopped and go on, or start from another.

use std::fs;
use std::path::Path;

use seamline_pde_zoo::specification::{Optimizer, Phase, Setting};
use seamline_pde_zoo::{Form, Problem, Source, Statement};
use seamline_trainer::{Error, Observer, Options, Progress, Run, RunError, RunFolder, Solver, Stop};
use tempfile::TempDir;

use crate::{SEARCH, error, load, solved};

/// Interrupts after a number of steps in all.
pub(crate) struct Until(pub(crate) usize, pub(crate) usize);

impl Observer for Until {
    fn progress(&mut self, progress: Progress) {
        self.1 = progress.step;
    }

    fn is_interrupted(&self) -> bool {
        self.1 >= self.0
    }
}

fn interrupted(problem: &Problem, step: usize) -> (TempDir, RunFolder) {
    let scratch = TempDir::new().unwrap();
    let folder = RunFolder::lock(scratch.path()).unwrap();
    let run = folder.solve(problem.clone(), None, &Options::default(), &mut Until(step, 0)).unwrap();
    assert_eq!(run.solution.summary.stop_reason, Stop::Interrupted);
    (scratch, folder)
}

fn resume(folder: &RunFolder, observer: &mut dyn Observer) -> Result<Run, Error> {
    folder.resume(Options::default().backend, None, observer)
}

#[track_caller]
fn assert_same_bits(problem: &Problem, stops: &[usize]) {
    let alone = solved(problem);
    let (_scratch, folder) = interrupted(problem, stops[0]);
    for &step in &stops[1..] {
        assert_eq!(resume(&folder, &mut Until(step, 0)).unwrap().solution.summary.stop_reason, Stop::Interrupted);
    }
    resume(&folder, &mut ()).unwrap();
    let resumed = Run::open(folder.path()).unwrap().solution;
    assert!(resumed.model == alone.model && !folder.can_resume());
    assert_eq!((resumed.summary.steps, resumed.summary.verdict), (alone.summary.steps, alone.summary.verdict));
    let losses =
        |history: seamline_trainer::History| Vec::from_iter(history.records.into_iter().map(|r| (r.step, r.losses)));
    assert_eq!(losses(resumed.history), losses(alone.history));
}

const ROD: &str = "
coordinates: [x]
domain: {box: {x: [0, 1]}}
parameters: {a: 3, exact: sin(a*x)*exp(x)}
equations: [u_xx - u^3 = exact_xx - exact^3]
boundary: [{condition: u = exact}]
reference: {exact: {u: exact}}
";

#[test]
fn every_optimizer_resumes_with_the_same_bits() {
    let phases = "training.phases=[{optimizer: adam, steps: 250, final_learning_rate: 1e-5}, \
        {optimizer: adam, steps: 20, precision: f64, surgery: config}, {optimizer: ssbroyden, steps: 12}, \
        {optimizer: lbfgs, steps: 12}, {optimizer: gauss-newton, steps: 6}]";
    let pool = "sampling.interior={grid: 8, pool: 4, batch: 2}";
    let source =
        Source::open("paper/poisson2d").set("net={kind: separable, hidden: [5], rank: 3}").set("reference=null");
    let problem = source.set(phases).set(pool).load().unwrap();
    assert_same_bits(&problem, &[0, 37, 100, 250, 261, 277, 289, 297]);
}

#[test]
fn cells_resume_with_the_same_bits_after_any_step() {
    let swing = "time: {t: [0, 9]}\nequations: [u_tt = -sin(u)]\ninitial: [u = 2, u_t = 0]";
    let past_a_fold = include_str!("../cases/trust/bratu-no-solution.yaml");
    let blow_up = "time: {t: [0, 2]}\nequations: [u_t = u^2]\ninitial: [u = 1]";
    for text in [ROD, swing, past_a_fold, blow_up, include_str!("../cases/faults/four-readings.yaml")] {
        let problem = load(text);
        let steps = solved(&problem).summary.steps;
        assert!(steps > 1, "{text}");
        assert_same_bits(&problem, &Vec::from_iter((0..steps).step_by(steps.div_ceil(12))));
    }
}

#[test]
fn the_search_for_networks_resumes_with_the_same_bits_in_any_slab() {
    assert_same_bits(&load(&format!("{ROD}{SEARCH}")), &[15, 16, 50]);
    let swing = "time: {t: [0, 9]}\nsplit: {t: 3}\nequations: [u_tt = -sin(u)]\ninitial: [u = 2, u_t = 0]";
    assert_same_bits(&load(&format!("{swing}{SEARCH}")), &[25, 143, 222]);
}

#[test]
fn a_solve_that_is_stepped_and_looked_at_ends_as_one_left_alone() {
    let swing = "time: {t: [0, 2]}\nsplit: {t: 2}\nequations: [u_tt = -u]\ninitial: [u = 0, u_t = 1]
training: {phases: [{optimizer: adam, steps: 20}, {optimizer: lbfgs, steps: 10}]}\nnet: {hidden: [4]}";
    for problem in [load(ROD), load(swing)] {
        let mut solver = Solver::new(&problem, &Options::default()).unwrap();
        let untrained = solver.model();
        let mut steps = 0;
        while solver.step().unwrap().is_none() {
            steps += 1;
            assert_eq!(solver.progress().step, steps);
            assert!(solver.model() != untrained);
        }
        let (stepped, alone) = (solver.finish().unwrap(), solved(&problem));
        assert!(stepped.model == alone.model && steps == alone.summary.steps);

        let early = Solver::new(&problem, &Options::default()).unwrap().finish().unwrap().summary;
        assert!(early.stop_reason == Stop::Interrupted && !early.verdict.is_converged());
    }
}

#[test]
fn a_problem_built_and_changed_in_rust_is_saved_resumed_and_evaluated() {
    let rod = Statement::new(&["x"]).domain(Form::cuboid(&[[0.0, 1.0]])).parameter("q", 2).equation("-u_xx = q");
    let stated = rod.elsewhere(&["u = 0"]).load().unwrap();
    let changed = stated.edit(|rod| {
        rod.parameters["q"] = 8.into();
        let optimizer = Some(Optimizer::GaussNewton);
        rod.training.phases.push(Phase { optimizer, steps: Some(60.into()), ..Phase::default() });
        rod.net.hidden = Setting::Given(vec![6.into()]);
    });
    let changed = changed.unwrap();
    let (_scratch, folder) = interrupted(&changed, 5);
    resume(&folder, &mut ()).unwrap();
    let run = Run::open(folder.path()).unwrap();
    assert_eq!(run.problem.specification, changed.specification);
    assert!(run.solution.model == solved(&changed).model);
    // The solution is q*x*(1 - x)/2.
    let middle = run.evaluate("u", &[[0.5]]).unwrap()[0].unwrap();
    assert!((middle - 1.0).abs() < 1e-3, "{middle}");
}

#[test]
fn a_write_that_fails_leaves_the_last_checkpoint_whole() {
    let (_scratch, folder) = interrupted(&load(ROD), 1);
    let (checkpoint, obstacle) = (folder.path().join(RunFolder::CHECKPOINT), folder.path().join(".staging"));
    let before = fs::read(&checkpoint).unwrap();
    fs::write(&obstacle, "").unwrap();
    assert!(matches!(resume(&folder, &mut Until(1, 0)), Err(Error::Folder(RunError::Write { .. }))));
    assert_eq!(fs::read(&checkpoint).unwrap(), before);
    fs::remove_file(obstacle).unwrap();
    assert!(resume(&folder, &mut ()).unwrap().solution.model == solved(&load(ROD)).model);
}

#[test]
fn a_truncated_or_later_checkpoint_is_refused() {
    let (_scratch, folder) = interrupted(&load(ROD), 1);
    let path = folder.path().join(RunFolder::CHECKPOINT);
    let whole = fs::read(&path).unwrap();
    let refusal = |bytes: &[u8]| {
        fs::write(&path, bytes).unwrap();
        resume(&folder, &mut ()).unwrap_err().to_string()
    };
    for length in [0, 7, 100, whole.len() - 1] {
        assert!(refusal(&whole[..length]).contains(RunFolder::CHECKPOINT));
    }
    let (key, mut later) = (br#"\"format\":"#, whole.clone());
    later[whole.windows(key.len()).position(|window| window == key).unwrap() + key.len()] = b'9';
    assert!(refusal(&later).contains("format 9"));
}

#[test]
fn a_folder_has_one_writer() {
    let scratch = TempDir::new().unwrap();
    let first = RunFolder::lock(scratch.path()).unwrap();
    assert!(matches!(RunFolder::lock(scratch.path()), Err(RunError::Busy { .. })));
    drop(first);
    RunFolder::lock(scratch.path()).unwrap();
}

#[test]
fn a_changed_problem_starts_from_an_old_model() {
    let short = "training: {phases: {optimizer: gauss-newton, steps: 2}}\nnet: {hidden: [12]}\n";
    let old = load(&format!("{ROD}{}", short.replace("steps: 2", "steps: 60")));
    let old = Run { solution: solved(&old), problem: old };
    let scratch = TempDir::new().unwrap();
    let folder = RunFolder::lock(scratch.path()).unwrap();
    let from_old = |text: &str| folder.solve(load(text), Some(&old), &Options::default(), &mut ());

    let changed = format!("{}{short}split: {{x: 2}}", ROD.replace("a: 3", "a: 3.01"));
    assert!(error(&from_old(&changed).unwrap().solution) < 0.1 * error(&solved(&load(&changed))));
    assert!(error(&from_old(ROD).unwrap().solution) < 1e-6);
    assert!(matches!(from_old(&changed.replace("[12]", "[13]")), Err(Error::UnlikeRun(_))));
    let other = "time: {t: [0, 1]}\nequations: [u_t = u]\ninitial: [u = 1]";
    assert!(matches!(from_old(other), Err(Error::UnlikeRun(_))));
}

/// Bratu's problem has two solutions. With `theta = sqrt(2)*cosh(theta/4)`, their middles are `2*log(cosh(theta/4))`.
#[test]
fn a_start_from_either_kind_of_model_keeps_to_its_branch() {
    let (lower, upper) = (0.140_539_2, 4.091_467_2);
    let rod = "coordinates: [x]\ndomain: {box: {x: [0, 1]}}\nboundary: [{condition: u = 0}]\n";
    let bratu = format!("{rod}equations: [u_xx + exp(u) = 0]\n");
    let phases = "net: {hidden: [12]}\ntraining: {phases: {optimizer: gauss-newton, steps: 200}}";
    let scratch = TempDir::new().unwrap();
    let folder = RunFolder::lock(scratch.path()).unwrap();
    let solve = |text: &str, from: Option<&Run>| folder.solve(load(text), from, &Options::default(), &mut ()).unwrap();
    let assert_middle = |run: &Run, expected: f64, tolerance: f64| {
        let middle = run.evaluate("u", &[[0.5]]).unwrap()[0].unwrap();
        assert!((middle - expected).abs() < tolerance, "{middle} for {expected}");
        assert!(run.solution.summary.verdict.is_converged(), "{:#?}", run.solution.summary);
    };
    assert_middle(&solve(&bratu, None), lower, 1e-6);

    let arch = solve(&format!("{rod}equations: [u_xx + 4*pi^2*sin(pi*x) = 0]"), None);
    let cells = solve(&format!("{bratu}split: {{x: 2}}"), Some(&arch));
    assert_middle(&cells, upper, 1e-5);
    let networks = solve(&format!("{bratu}{phases}"), Some(&cells));
    assert_middle(&networks, upper, 1e-2);
    assert_middle(&solve(&bratu, Some(&networks)), upper, 1e-5);
}

/// Resumes a copy of some files of a stored run that a time limit stopped.
fn finished(name: &str, files: &[&str]) -> Run {
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/runs").join(name);
    let before = Run::open(&stored).unwrap().solution.summary;
    let scratch = TempDir::new().unwrap();
    fs::create_dir(scratch.path().join("files")).unwrap();
    for file in files {
        fs::copy(stored.join(file), scratch.path().join(file)).unwrap();
    }
    let run = resume(&RunFolder::lock(scratch.path()).unwrap(), &mut ()).unwrap();
    assert!(before.stop_reason == Stop::TimeLimit && run.solution.history.records[0].step <= before.steps);
    run
}

/// Both were stopped by a time limit: one in the search for networks, and one in the phases of its second slab.
#[test]
fn runs_of_format_2_open_and_resume() {
    let decay = finished("format-2-race", &[RunFolder::CHECKPOINT, "files/0-u.csv"]);
    assert!((decay.solution.summary.unknowns[0].value - 1.0).abs() < 1e-4);
    let swing = finished("format-2-phase", &[RunFolder::CHECKPOINT]);
    assert!((swing.evaluate("u", &[[1.5]]).unwrap()[0].unwrap() - 1.5f64.sin()).abs() < 1e-3);
}

/// A run on cells, in two subdomains and several slabs. The solution is `exp(-t)*sin(pi*x)`.
#[test]
fn a_run_of_format_3_opens() {
    let run = Run::open(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/runs/format-3").as_ref()).unwrap();
    for [x, t] in [[0.2, 0.1], [0.7, 0.9]] {
        let value = run.evaluate("u", &[[x, t]]).unwrap()[0].unwrap();
        assert!((value - (-t).exp() * (std::f64::consts::PI * x).sin()).abs() < 1e-4, "{value}");
    }
    let summary = run.solution.summary;
    assert!(summary.verdict.is_converged() && summary.estimated_error[0].1.unwrap() < 1e-4);
    assert!((summary.outputs[0].value - (-1f64).exp()).abs() < 1e-4 && summary.balances.len() == 1);
}

/// Both are on cells, and were stopped by a time limit: a front in two subdomains, and a rod partway through its time.
#[test]
fn runs_of_format_3_resume_to_a_right_answer() {
    let assert_right = |name: &str, point: &[f64], expected: f64| {
        let run = finished(name, &[RunFolder::CHECKPOINT]);
        let value = run.evaluate("u", &[point]).unwrap()[0].unwrap();
        assert!((value - expected).abs() < 1e-5, "{name}: {value} for {expected}");
        assert!(error(&run.solution) < 1e-5 && run.solution.summary.verdict.is_converged(), "{name}");
    };
    assert_right("format-3-steady", &[0.62], 0.4f64.tanh());
    assert_right("format-3-time", &[0.5, 0.95], 2.85f64.cos());
}

#[test]
fn a_saved_run_is_not_left_beside_the_checkpoint_of_another_problem() {
    let (scratch, folder) = interrupted(&load(ROD), 1);
    drop(folder);
    let checkpoint = scratch.path().join(RunFolder::CHECKPOINT);
    Run::open(scratch.path()).unwrap().save(scratch.path()).unwrap();
    assert!(checkpoint.exists());

    let problem = load(&ROD.replace("a: 3", "a: 2"));
    Run { solution: solved(&problem), problem }.save(scratch.path()).unwrap();
    assert!(!checkpoint.exists());
}

#[test]
fn a_run_whose_error_is_not_finite_opens_and_stays_untrusted() {
    let problem = load(ROD);
    let mut run = Run { solution: solved(&problem), problem };
    run.solution.summary.verdict.checks[0].effect = f64::INFINITY;
    let scratch = TempDir::new().unwrap();
    run.save(scratch.path()).unwrap();
    assert!(!Run::open(scratch.path()).unwrap().solution.summary.verdict.is_converged());
}
