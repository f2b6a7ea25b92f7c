//! Turns a method's measurements into the history, and scores them against any reference.

use seamline_communicator::Ranks;
use seamline_fem::Oracle;
use seamline_model::{History, Model, Record, Scores};
use seamline_pde_zoo::Problem;

use super::score::{self, Target};
use crate::error::Error;
use crate::step::Measurement;

/// The points of a subdomain on which each record is scored.
const TARGET_POINTS: usize = 1000;

/// The history of a run, and the reference that its errors are measured against.
pub(super) struct Recorder<'a> {
    problem: &'a Problem,
    oracle: Oracle<'a>,
    /// The span of time that the latest record covered, and each subdomain's target within it.
    targets: Option<(Option<[f64; 2]>, Vec<Target>)>,
    pub(super) history: History,
}

impl<'a> Recorder<'a> {
    /// For `reference: fem`, this solves the problem by finite elements.
    pub(super) fn new(problem: &'a Problem, history: History) -> Result<Self, Error> {
        Ok(Self { problem, oracle: Oracle::new(problem)?, targets: None, history })
    }

    /// Adds a record. Collective: each rank scores some of the subdomains.
    pub(super) fn record(
        &mut self,
        measurement: Measurement,
        step: usize,
        seconds: f64,
        ranks: &Ranks,
    ) -> Result<(), Error> {
        let Measurement { phase, terms, losses, conflicts, model, span } = measurement;
        let targets = match self.targets.take() {
            Some((covered, targets)) if covered == span => targets,
            _ => Target::each(self.problem, &self.oracle, span, TARGET_POINTS)?,
        };
        let mut relative_l2 = vec![0.0; targets.len()];
        for subdomain in (ranks.rank()..targets.len()).step_by(ranks.size()) {
            relative_l2[subdomain] = targets[subdomain].error(&model, subdomain);
        }
        if !targets.is_empty() {
            ranks.sum(&mut relative_l2);
        }
        self.targets = Some((span, targets));
        self.history.push(&terms, Record { step, seconds, phase: phase.to_owned(), losses, conflicts, relative_l2 });
        Ok(())
    }

    /// The errors of the finished model, or `None` without a reference.
    pub(super) fn scores(&self, model: &Model) -> Result<Option<Scores>, Error> {
        score::scores(self.problem, &self.oracle, model)
    }
}
