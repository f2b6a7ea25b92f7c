#![doc = include_str!("../README.md")]

mod auto;
mod bench;
mod checkpoint;
mod configured;
mod corners;
mod error;
mod fault;
mod folder;
mod history;
mod inference;
mod loss;
mod march;
mod model;
mod phases;
mod run;
mod scales;
mod score;
mod share;
mod stage;
mod trainer;
mod verdict;
mod warm;

use std::time::Duration;

pub use auto::with_default_split;
pub use bench::{Bench, Iterations, LinearSolver, StepTraffic, Timing, bench};
pub use error::Error;
pub use folder::RunFolder;
pub use history::{Conflict, History, Record};
pub use inference::Estimate;
pub use loss::Term;
pub use model::{FieldScale, Model, Sampler, UnknownScale};
pub use phases::Stop;
pub use run::{Run, RunError};
pub use score::{Oracle, Scores};
pub use seamline_communicator::Ranks;
#[cfg(feature = "torch")]
pub use seamline_engine::tch_module;
pub use seamline_engine::{Backend, Device, GridFree};
pub use seamline_pde_zoo::{Form, Problem, Source, Statement};
use seamline_sampling::Cloud;
use serde::{Deserialize, Serialize};
use trainer::Trainer;
pub use verdict::{Check, Verdict, doubts_before_training};

/// How to run, as against what to solve.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Decides the initial parameters, the points and the order of surgery.
    pub seed: u64,
    /// The engine.
    pub backend: Backend,
    /// Training ends at the first step that finishes after this long.
    pub time_limit: Option<Duration>,
}

impl Default for Options {
    fn default() -> Self {
        Self { seed: 12, backend: Backend::fastest(), time_limit: None }
    }
}

/// Where training stands.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    /// The optimizer at work.
    pub phase: &'a str,
    /// Steps so far, in all phases.
    pub step: usize,
    /// The steps of all phases together, where that is known beforehand.
    pub steps: Option<usize>,
    /// Without those, roughly how much of the work that the solver allows itself is done, from 0 to 1.
    pub done: f64,
    /// The sum of the loss terms.
    pub loss: f64,
    /// The records so far, which have each term's loss.
    pub history: &'a History,
}

/// Follows training. `()` ignores it.
pub trait Observer {
    /// Called after every step, so it should be cheap.
    fn progress(&mut self, progress: Progress);

    /// Asked before every step. Once it is true it must stay so, and training ends with the model that it has.
    fn is_interrupted(&self) -> bool {
        false
    }
}

impl Observer for () {
    fn progress(&mut self, _: Progress) {}
}

/// A trained model with its credentials.
#[derive(Clone, Debug)]
pub struct Solution {
    /// The networks.
    pub model: Model,
    /// How training ended, and how good the model is.
    pub summary: Summary,
    /// Losses, gradient conflicts and errors along the way.
    pub history: History,
}

/// How training ended, and how good the model is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    /// The seed of the run.
    pub seed: u64,
    /// Why the last phase ended.
    pub stop_reason: Stop,
    /// The time from the start of [`solve`] to the end of training.
    pub seconds: f64,
    /// Steps in all phases.
    pub steps: usize,
    /// The mean time of a step in the last phase.
    pub ms_per_step: f64,
    /// The constants that were inferred.
    #[serde(default)]
    pub unknowns: Vec<Estimate>,
    /// What fresh points say of the model.
    pub verdict: Verdict,
    /// The errors, if the problem has a reference.
    pub scores: Option<Scores>,
}

/// Trains the problem's `phases`, or runs the default solver if it names none.
pub fn solve(problem: &Problem, options: &Options, observer: &mut dyn Observer) -> Result<Solution, Error> {
    Trainer::new(problem, options, observer)?.run()
}

/// The collocation points of each loss term, as the problem's own `sampling` settings give them.
pub fn collocation_points(problem: &Problem, options: &Options) -> Result<Vec<(Term, Cloud)>, Error> {
    let mut clouds: Vec<(Term, Cloud)> = Vec::new();
    for site in configured::sites(&Trainer::new(problem, options, &mut ())?)? {
        let cloud = Cloud::new(site.points.cloud().coordinates[..problem.variables().len()].to_vec());
        match clouds.last_mut() {
            Some((term, points)) if *term == site.term => points.append(cloud),
            _ => clouds.push((site.term, cloud)),
        }
    }
    Ok(clouds)
}
