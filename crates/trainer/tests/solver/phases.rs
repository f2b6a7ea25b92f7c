//! Training by named phases.

use seamline_pde_zoo::{Problem, Source};
use seamline_sampling::Cloud;
use seamline_trainer::{Error, Options, Run, Solution, Stop, Term, bench, collocation_points, solve};

use crate::solved;

fn load(name: &str, settings: &[&str]) -> Problem {
    settings.iter().fold(Source::open(name), |source, setting| source.set(*setting)).load().unwrap()
}

fn last_loss(solution: &Solution) -> f64 {
    solution.history.records.last().unwrap().losses.iter().sum()
}

/// The parameters and points of the JAX peer's set-ups, term by term.
#[test]
fn the_papers_problems_have_their_sizes() {
    let (cube, face) = (64 * 64 * 64, 64 * 64);
    let expected: [(&str, usize, &[usize]); 4] = [
        ("poisson2d", 3392, &[1024, 1024, 96, 96, 32]),
        ("helmholtz2d", 9761, &[16_384, 5312, 4, 2000, 512]),
        ("sine-gordon3d", 19_392, &[32_768, 32_768, 5120, 5120, 32_768]),
        ("poisson3d", 7632, &[2 * cube, cube, cube, 6 * face, 5 * face, 5 * face, cube, cube]),
    ];
    for (name, parameters, points) in expected {
        let problem = load(&format!("paper/{name}"), &["reference=null"]);
        let clouds = collocation_points(&problem, &Options::default()).unwrap();
        assert_eq!(Vec::from_iter(clouds.iter().map(|(_, cloud)| cloud.len())), points, "{name}");
        assert_eq!(clouds[0].0, Term::Equation(0));
        assert_eq!(bench(&problem, &Options::default(), None, Some(1)).unwrap().parameters, parameters, "{name}");
    }
}

/// The last record holds the losses of the model that comes back.
#[test]
fn the_loss_is_that_of_equation_4() {
    let settings = ["reference=null", "training.phases=[{optimizer: adam, steps: 1, precision: f64}]"];
    let problem = load("paper/poisson2d", &settings);
    let (solution, clouds) = (solved(&problem), collocation_points(&problem, &Options::default()).unwrap());
    let at = |subdomain: usize, text: &str, term: usize| {
        let formula = problem.subdomains[subdomain].scope.formula(text).unwrap();
        solution.model.sampler(&[subdomain], &[formula]).at(&clouds[term].1).remove(0)
    };
    let mean_square = |values: Vec<f64>| values.iter().map(|value| value * value).sum::<f64>() / values.len() as f64;
    let jump = |text| mean_square(at(0, text, 4).iter().zip(at(1, text, 4)).map(|(near, far)| near - far).collect());
    // The corner (0, 0) is on the hot floor once, and on the cold wall once.
    let corner = solution.model.fields(0).at(&Cloud::new(vec![vec![0.0]; 2]))[0][0];
    let boundary = mean_square(at(0, "u - if(y == 0, 1, 0)", 2)) + (corner.powi(2) - (corner - 1.0).powi(2)) / 96.0;
    let expected = [
        (0, mean_square(at(0, "lap(u)", 0))),
        (2, 20.0 * boundary),
        (4, 20.0 * jump("u/2") + jump("u_x") + jump("u_y")),
    ];
    for (term, expected) in expected {
        let found = solution.history.records[0].losses[term];
        assert!((found / expected - 1.0).abs() < 1e-10, "{}: {found} for {expected}", solution.history.terms[term]);
    }
}

#[test]
fn each_later_phase_carries_on_from_adam() {
    let small = ["reference=null", "net.hidden=[8]", "net.rank=4"];
    let with = |phase: &str| {
        let phases = format!("training.phases=[{{optimizer: adam, steps: 200, learning_rate: 1e-2}}{phase}]");
        solved(&load("paper/poisson2d", &[&small[..], &[&phases]].concat()))
    };
    let after_adam = last_loss(&with(""));
    for optimizer in ["ssbroyden", "ssbfgs", "bfgs", "lbfgs", "gauss-newton"] {
        let solution = with(&format!(", {{optimizer: {optimizer}, steps: 100}}"));
        assert_eq!((solution.summary.stop_reason, solution.summary.steps), (Stop::Steps, 300), "{optimizer}");
        assert_eq!(solution.history.records.last().unwrap().phase, optimizer);
        assert!(last_loss(&solution) < 0.7 * after_adam, "{optimizer}: {} after {after_adam}", last_loss(&solution));
    }
}

/// Without surgery, a batch of the whole pool is the pool; a smaller one is not.
#[test]
fn an_mspinn_step_averages_its_batch() {
    let parameters = |batch: &str| {
        let sampling = format!("sampling.interior={{grid: 8, pool: 4{batch}}}");
        let phases = "training.phases=[{optimizer: adam, steps: 20, surgery: sum, precision: f64}]";
        solved(&load("paper/poisson2d", &["reference=null", &sampling, phases])).model.parameters().to_vec()
    };
    assert_eq!(parameters(", batch: 4"), parameters(""));
    assert_ne!(parameters(", batch: 2"), parameters(""));
}

#[test]
fn a_loss_that_overflows_stops_training_with_a_finite_model() {
    let phases = "training.phases=[{optimizer: adam, steps: 1000, learning_rate: 1e30, surgery: sum}]";
    let solution = solved(&load("paper/poisson2d", &["reference=null", phases]));
    assert_eq!(solution.summary.stop_reason, Stop::NotFinite);
    assert!(
        solution.model.parameters().iter().all(|value| value.abs() < 10.0) && !solution.summary.verdict.is_converged()
    );
}

#[test]
fn what_would_not_fit_is_refused_before_any_training() {
    let refusal =
        |settings: &[&str]| solve(&load("paper/sine-gordon3d", settings), &Options::default(), &mut ()).unwrap_err();
    let later = "training.phases=[{optimizer: adam, steps: 100000000}, {optimizer: ssbroyden}]";
    let dense = refusal(&["net.hidden=[512, 512, 512]", later]);
    assert!(dense.is_bad_input() && dense.to_string().contains("L-BFGS"), "{dense}");
    assert!(matches!(refusal(&["net.hidden=[2048, 2048, 2048, 2048]"]), Error::TooManyParameters { .. }));
    assert!(matches!(refusal(&["sampling.interior.grid=400"]), Error::TooManyPoints { .. }));
}

#[test]
fn a_saved_run_opens_as_it_was() {
    let problem = load("paper/helmholtz2d", &["training.phases.0.steps=3"]);
    let (run, folder) = (Run { solution: solved(&problem), problem }, tempfile::tempdir().unwrap());
    run.save(folder.path()).unwrap();
    let opened = Run::open(folder.path()).unwrap().solution;
    assert_eq!((opened.model, opened.history), (run.solution.model, run.solution.history));
    assert_eq!(
        (opened.summary.verdict, opened.summary.scores),
        (run.solution.summary.verdict, run.solution.summary.scores)
    );
}

/// A run that the first release wrote, with corner inputs. Every later one must still read it. By symmetry, the solution
/// is a quarter at the centre.
#[test]
fn a_run_of_format_1_opens() {
    let Run { problem, solution } =
        Run::open(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/runs/format-1").as_ref()).unwrap();
    let centre = Cloud::new(vec![vec![0.5]; 2]);
    let value = solution.model.fields(problem.geometry.locate(&centre.point(0)).unwrap()).at(&centre)[0][0];
    assert!((value - 0.25).abs() < 1e-4, "{value}");
    assert!(solution.summary.verdict.is_converged() && !solution.history.records.is_empty());
}
