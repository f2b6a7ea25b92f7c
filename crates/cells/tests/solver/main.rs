//! The cells against known answers. Every test also holds the estimate against the true error.

mod branches;
mod doubts;
mod integrals;
mod inverse;
mod missed;
mod modes;
mod state;
mod steady;
mod time;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use seamline_cells::{Answer, Settings, Solver};
use seamline_expr::{Partial, Program, Var};
use seamline_pde_zoo::{Problem, Source};
use seamline_sampling::{Sequence, Spread};

fn load(text: &str) -> Problem {
    Source::from_text("test", text, ".").load().unwrap_or_else(|faults| panic!("{faults}"))
}

fn aiming_at(tolerance: f64) -> Settings {
    Settings { tolerance, good_enough: tolerance, most_work: 1e11, ..Settings::default() }
}

fn solve(problem: &Problem, tolerance: f64) -> Answer {
    let mut solver = Solver::new(problem, aiming_at(tolerance)).unwrap();
    solver.run();
    solver.answer()
}

fn value(answer: &Answer, field: usize, at: &[f64]) -> f64 {
    answer.model.evaluate(0, &[(field, Partial::VALUE)], &Vec::from_iter(at.iter().map(|&x| vec![x])))[0][0]
}

/// The largest relative L2 error of any field in any subdomain, against the problem's exact solution.
fn true_error(problem: &Problem, answer: &Answer) -> f64 {
    let mut worst: f64 = 0.0;
    for (index, (subdomain, region)) in problem.subdomains.iter().zip(problem.geometry.regions()).enumerate() {
        let spread = Spread { sequence: Sequence::LowDiscrepancy, span: problem.span() };
        let points = seamline_sampling::interior(region, 5000, spread, &mut ChaCha8Rng::seed_from_u64(1)).unwrap();
        for (field, exact) in subdomain.exact.iter().enumerate().filter_map(|(field, own)| Some((field, own.clone()?)))
        {
            let column = |var| if let Var::Coordinate(axis) = var { &points.coordinates[axis][..] } else { &[] };
            let exact = Program::new(&[exact]).evaluate(points.len(), column).remove(0);
            let found = answer.model.evaluate(index, &[(field, Partial::VALUE)], &points.coordinates).remove(0);
            let squares: f64 = found.iter().zip(&exact).map(|(found, exact)| (found - exact).powi(2)).sum();
            worst = worst.max((squares / exact.iter().map(|exact| exact * exact).sum::<f64>()).sqrt());
        }
    }
    worst
}

/// Asserts that a problem is solved to a tolerance, and that the estimate does not understate its error.
#[track_caller]
fn assert_solved(text: &str, tolerance: f64) {
    let problem = load(text);
    let answer = solve(&problem, tolerance);
    let estimate = answer.estimate.worst();
    let error = true_error(&problem, &answer);
    assert!(estimate <= tolerance, "{:?}", answer.estimate);
    assert!(error <= (2.0 * estimate).max(1e-12), "the error is {error:e}, and its estimate {estimate:e}");
}
