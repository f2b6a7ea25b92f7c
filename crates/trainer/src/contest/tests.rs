//! Contests with so little work for the cells that they are quick.

use seamline_communicator::Ranks;
use seamline_pde_zoo::Source;
use seamline_sampling::Cloud;

use super::*;

const TIME: Time = Time { seconds: 0.0, limit: None };

/// A product of waves, which a separable network holds exactly.
const WAVES: &str = "
coordinates: [x, y, z]
domain: {box: {x: [0, 1], y: [0, 1], z: [0, 1]}}
parameters: {exact: sin(7*x)*cos(6*y)*cos(5*z)}
equations: [lap(u) = lap(exact)]
boundary: [{condition: u = exact}]
training: {tolerance: 1e-4}
";

fn load(text: &str) -> Problem {
    Source::from_text("test", text, ".").load().unwrap()
}

fn machine() -> Machine {
    Machine::new(Options::default().backend, &Ranks::default())
}

/// Runs a contest in which the cells are expected to stop at `work`, and restores it from its state at some steps.
fn run<'a>(problem: &'a Problem, work: f64, is_restored: impl Fn(usize, &Contest) -> bool) -> Contest<'a> {
    let options = Options::default();
    let mut contest = Contest::new(problem, None, &options, machine()).unwrap();
    for step in 0.. {
        if is_restored(step, &contest) {
            let state = serde_json::from_value(serde_json::to_value(contest.state()).unwrap()).unwrap();
            contest = Contest::restore(problem, state, &options, machine(), TIME).unwrap();
        }
        contest.limits = Settings { usual_work: work, most_work: work, ..contest.limits };
        contest.step(TIME, &|| false).unwrap();
        if contest.stop().is_some() {
            break;
        }
    }
    contest
}

#[test]
fn cells_that_reach_the_tolerance_quickly_pay_for_no_trial() {
    let problem = load(&WAVES.replace("sin(7*x)*cos(6*y)*cos(5*z)", "exp(x)*y*z"));
    let contest = run(&problem, Settings::default().usual_work, |_, _| false);
    assert!(contest.stop() == Some(Stop::Converged) && contest.networks.is_none() && contest.winner().is_none());
    assert_eq!(contest.standing.training_work, 0.0);
}

#[test]
fn networks_win_on_a_product_of_waves_and_a_checkpoint_changes_no_bit() {
    let problem = load(&WAVES.replace("1e-4", "1e-6"));
    let contest = run(&problem, 4e10, |_, _| false);
    let estimate = contest.winner().expect("networks win").estimate.worst();

    let axis = |stride: usize| Vec::from_iter((0..8000).map(|point| ((point / stride % 20) as f64 + 0.5) / 20.0));
    let scope = &problem.subdomains[0].scope;
    let formulas = ["u - exact", "exact"].map(|text| scope.formula(text).unwrap());
    let columns = contest.model().sampler(&[0], &formulas).at(&Cloud::new([1, 20, 400].map(axis).into()));
    let norm = |column: &[f64]| column.iter().map(|value| value * value).sum::<f64>().sqrt();
    let error = norm(&columns[0]) / norm(&columns[1]);
    assert!(estimate <= 1e-6 && error < 3.0 * estimate, "{error} is estimated as {estimate}");

    let is_restored = |step, contest: &Contest| step % 41 == 3 || matches!(contest.standing.turn, Turn::Judging(_));
    let restored = run(&problem, 4e10, is_restored);
    assert!(restored.model() == contest.model() && restored.stop() == contest.stop());
}

#[test]
fn networks_that_lose_keep_to_their_share_and_leave_the_cells_as_they_were() {
    let problem = load(&WAVES.replace("sin(7*x)*cos(6*y)*cos(5*z)", "abs(x - 0.3)^3*exp(y*z)").replace("1e-4", "1e-7"));
    let contest = run(&problem, 2e9, |_, _| false);
    let mut alone = Refinement::new(&problem, None, &Options::default()).unwrap();
    while alone.stop().is_none() {
        alone.step(&|| false).unwrap();
    }
    assert!(contest.standing.training_work > 0.0 && contest.model() == alone.model());
    assert!(contest.standing.training_work < 0.25 * alone.work(), "{}", contest.standing.training_work / alone.work());
}
