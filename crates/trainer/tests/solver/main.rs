//! Problems solved from end to end.

mod cases;
mod inverse;
mod judged;
mod layers;
mod phases;
mod physics;
mod ranks;
mod resume;
mod steady;
mod time;
mod verdict;

use seamline_pde_zoo::{Problem, Source};
use seamline_trainer::{Options, Solution, solve};

/// A line that asks for networks, and leaves their sizes and their training to the search.
const SEARCH: &str = "\nnet: {kind: dense}\n";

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
    let solution = solved(&load(text));
    assert!(error(&solution) < tolerance && solution.summary.verdict.is_converged(), "{:#?}", solution.summary);
    solution
}
