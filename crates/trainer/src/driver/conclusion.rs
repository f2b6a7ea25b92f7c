//! The end of a solve: the model is judged and scored.

use std::time::{Duration, Instant};

use seamline_cells::{Answer, Mode};
use seamline_model::{Eigenvalue, History, Model, Solution, Summary};

use super::Solver;
use super::ranks::on_leader;
use crate::contest::Judged;
use crate::error::Error;
use crate::method::Method;
use crate::options::Observer;
use crate::verdict::{Assessment, Finished};

/// How long measuring the error of networks may go on after a time limit.
const GRACE: Duration = Duration::from_secs(2);
/// How long it may go on after an interruption, when someone is waiting for the run to stop.
const GRACE_IF_INTERRUPTED: Duration = Duration::from_millis(400);

impl Solver<'_> {
    /// Judges and scores the model of a method that has stopped. Collective.
    pub(super) fn solution(&mut self, observer: &dyn Observer) -> Result<Solution, Error> {
        let model = self.method.model();
        let summary = on_leader(&self.ranks, || self.summary(&model, observer))?;
        let modes = self.method.modes().iter().map(|mode| mode.model.coefficients.clone()).collect();
        Ok(Solution { model, summary, history: std::mem::take(&mut self.recorder.history), modes })
    }

    fn summary(&self, model: &Model, observer: &dyn Observer) -> Result<Summary, Error> {
        let Assessment { mut verdict, unknowns, estimated_error, richer } = self.assess(model, observer)?;
        verdict.notes.extend(self.method.notes(self.problem));
        let seconds = self.clock.seconds();
        let is_judged = self.options.judges_networks || model.as_networks().is_none();
        // The size of a mode is arbitrary, and so would its flows be.
        let has_balances = is_judged && self.problem.eigenvalue.is_none() && self.problem.ranges.is_empty();
        let outputs = || seamline_results::outputs(self.problem, model, richer.as_ref());
        let eigenvalue =
            |mode: &Mode| Eigenvalue { value: mode.eigenvalue, error: richer.as_ref().map(|_| mode.error) };
        Ok(Summary {
            seed: self.options.seed,
            stop_reason: self.method.stop().expect("the method has stopped"),
            seconds,
            steps: self.steps,
            ms_per_step: 1e3 * self.pace.seconds / self.pace.steps.max(1) as f64,
            tolerance: self.options.tolerance_for(self.problem),
            estimated_error,
            unknowns: if self.problem.eigenvalue.is_some() { Vec::new() } else { unknowns },
            eigenvalues: self.method.modes().iter().map(eigenvalue).collect(),
            outputs: if self.problem.ranges.is_empty() { outputs() } else { Vec::new() },
            balances: if has_balances { seamline_results::balances(self.problem, model) } else { Vec::new() },
            verdict,
            scores: self.recorder.scores(model)?,
        })
    }

    fn assess(&self, model: &Model, observer: &dyn Observer) -> Result<Assessment, Error> {
        let finished = Finished {
            problem: self.problem,
            model,
            stop: self.method.stop().expect("the method has stopped"),
            tolerance: self.options.tolerance_for(self.problem),
            largest_term: model.as_networks().and_then(|_| largest_term(&self.recorder.history)),
        };
        match &self.method {
            Method::Cells(cells) => finished.judge_cells(cells.answer()),
            Method::Contest(contest) => match contest.winner() {
                Some(Judged { estimate, is_sharp, .. }) => {
                    let answer = Answer { estimate: estimate.clone(), ..contest.answer_of_cells() };
                    Finished { largest_term: None, ..finished }.assess(answer, !is_sharp)
                }
                None => finished.judge_cells(contest.answer_of_cells()),
            },
            Method::Ranges(ranges) => ranges.assess(finished.stop, finished.tolerance),
            Method::Series(series) => finished.judge_series(series.best()),
            Method::Networks(_) if !self.options.judges_networks => Ok(finished.unjudged()),
            Method::Networks(march) => {
                let began = Instant::now();
                let has_halted = self.has_halted;
                let is_halted = self.clock.halting(self.options.time_limit.map(|limit| limit.as_secs_f64()), observer);
                let is_interrupted = self.clock.halting(None, observer);
                let grace = || if is_interrupted() { GRACE_IF_INTERRUPTED } else { GRACE };
                finished.judge_networks(march.work(), &|| (has_halted || is_halted()) && began.elapsed() > grace())
            }
        }
    }
}

/// The name of the largest term of the loss in the last record.
fn largest_term(history: &History) -> Option<&str> {
    let losses = history.terms.iter().zip(&history.records.last()?.losses);
    losses.max_by(|(_, one), (_, other)| one.total_cmp(other)).map(|(term, _)| term.as_str())
}
