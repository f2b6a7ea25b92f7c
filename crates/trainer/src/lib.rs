#![doc = include_str!("../README.md")]

mod auto;
mod bench;
mod cells;
mod checkpoint;
mod contest;
mod corners;
mod deviations;
mod discretisation;
mod driver;
mod error;
mod folder;
mod imitation;
mod loss;
mod machine;
mod march;
mod measure;
mod method;
mod optimizers;
mod optimum;
mod options;
mod outcome;
mod phases;
mod ranges;
mod scales;
mod series;
mod share;
mod step;
mod verdict;
mod warm;

pub use bench::{Bench, Iterations, StepTraffic, Timing, bench};
pub use driver::Solver;
pub use error::Error;
pub use folder::RunFolder;
pub use machine::LinearSolver;
pub use optimum::{Goal, Optimum, optimize};
pub use options::{Observer, Options, Progress};
pub use seamline_communicator::Ranks;
#[cfg(feature = "torch")]
pub use seamline_engine::tch_module;
pub use seamline_engine::{Backend, Device, GridFree};
pub use seamline_fem::Oracle;
pub use seamline_model::{
    Balance, Check, Conflict, Eigenvalue, Estimate, FieldScale, History, Model, Networks, NoSuchMode, OutputValue,
    Quantity, Record, Run, RunError, Sampler, Scores, Solution, Stop, Summary, Term, UnknownScale, Verdict,
};
pub use seamline_pde_zoo::{Form, Problem, Source, Statement};
use seamline_sampling::Cloud;
pub use verdict::doubts_before_training;

/// Solves a problem to its end, and judges the model. [`Solver`] does the same step by step.
pub fn solve(problem: &Problem, options: &Options, observer: &mut dyn Observer) -> Result<Solution, Error> {
    Solver::new(problem, options)?.run(observer)
}

/// The collocation points of each loss term, as the problem's own `sampling` settings give them.
pub fn collocation_points(problem: &Problem, options: &Options) -> Result<Vec<(Term, Cloud)>, Error> {
    discretisation::check_networks(problem)?;
    Ok(seamline_collocation::points(problem, options.seed)?)
}
