//! Whether a model can be trusted. That rests on its measured error, and never on a reference.

mod doubts;
mod reasons;
mod subject;

pub use doubts::doubts_before_training;
use seamline_cells::{Answer, Inferred, Judgement, Settings, Source, Subject, TRUSTED};
use seamline_model::{Estimate, Model, Stop, Verdict};
use seamline_pde_zoo::Problem;

pub(crate) use self::doubts::of_statement;
pub(crate) use self::subject::with_subject;
use crate::error::Error;
use crate::machine::usable_memory;
use crate::step::IsHalted;

/// Measuring the error of networks may take this share of the operations that training took, and at least so many.
const JUDGING_SHARE: f64 = 0.5;
const LEAST_JUDGING_WORK: f64 = 2e10;

/// What can be said of a model from the problem alone.
pub(crate) struct Assessment {
    pub(crate) verdict: Verdict,
    /// The unknown constants, with their standard errors.
    pub(crate) unknowns: Vec<Estimate>,
    /// Each field's name and its estimated relative L2 error.
    pub(crate) estimated_error: Vec<(String, Option<f64>)>,
    /// The more exact model against which the error was measured, if it was and nothing is in doubt.
    pub(crate) richer: Option<Model>,
}

/// A model that is to be judged, and how it came about.
pub(crate) struct Finished<'a> {
    pub(crate) problem: &'a Problem,
    pub(crate) model: &'a Model,
    pub(crate) stop: Stop,
    /// The error that the user asked for.
    pub(crate) tolerance: Option<f64>,
    /// For networks, the name of the largest term of the loss at the end.
    pub(crate) largest_term: Option<&'a str>,
}

impl Finished<'_> {
    /// Measures the error of networks whose training took `work` operations.
    pub(crate) fn judge_networks(&self, work: f64, is_halted: IsHalted) -> Result<Assessment, Error> {
        let work = (JUDGING_SHARE * work).max(LEAST_JUDGING_WORK);
        let settings = Settings { usual_work: work, most_work: work, memory: usable_memory(), ..Settings::default() };
        let judge = |subject: Subject| seamline_cells::judge(self.problem, subject, settings, is_halted);
        let Judgement { estimate, is_sharp, against } = with_subject(self.model, judge)?;
        self.assess(Answer { estimate, ..against }, !is_sharp)
    }

    /// The assessment of cells, which have measured their own error.
    pub(crate) fn judge_cells(&self, answer: Answer) -> Result<Assessment, Error> {
        self.assess(answer, false)
    }

    /// The assessment of networks whose error nobody has asked for.
    pub(crate) fn unjudged(&self) -> Assessment {
        let doubts = vec!["the error was not measured, since the options did not ask for it".to_owned()];
        Assessment {
            verdict: Verdict { doubts, ..Verdict::default() },
            unknowns: self.unknowns(&[]),
            estimated_error: self.by_field(None),
            richer: None,
        }
    }

    /// Turns the estimate in `answer`, which must be that of the model, into a verdict.
    ///
    /// `is_roughly_measured` says that the cells against which networks were measured are themselves inexact.
    pub(crate) fn assess(&self, answer: Answer, is_roughly_measured: bool) -> Result<Assessment, Error> {
        let Answer { estimate, unknowns, richer, .. } = answer;
        let richer = Model::Cells { cells: richer, unknowns: unknowns.iter().map(|unknown| unknown.richer).collect() };
        let doubts = estimate.doubts.iter().map(ToString::to_string).collect();
        let assessment = self.weigh(&estimate, doubts, Some(richer), is_roughly_measured)?;
        Ok(Assessment { unknowns: self.unknowns(&unknowns), ..assessment })
    }

    /// The assessment of a series, which has measured its own error. There is no answer before the first step ends.
    pub(crate) fn judge_series(&self, answer: Option<&seamline_series::Answer>) -> Result<Assessment, Error> {
        let mut estimate = seamline_cells::Estimate::default();
        let mut doubts = Vec::new();
        match answer.map(|answer| answer.estimate.clone()) {
            Some(Ok(seamline_series::Estimate { error, source, place, .. })) => {
                estimate.errors = Some(vec![error]);
                estimate.source = Some(Source { misfit: source, subdomain: 0, place });
            }
            Some(Err(doubt)) => doubts.push(doubt.to_string()),
            None => {}
        }
        self.weigh(&estimate, doubts, answer.and_then(|answer| answer.perturbed().map(Model::Series)), false)
    }

    /// The assessment of a model with this estimate and these doubts, but for its unknown constants.
    fn weigh(
        &self,
        estimate: &seamline_cells::Estimate,
        doubts: Vec<String>,
        richer: Option<Model>,
        is_roughly_measured: bool,
    ) -> Result<Assessment, Error> {
        let mut verdict = doubts::of_statement(self.problem)?;
        verdict.doubts.extend(doubts);
        verdict.notes.extend(estimate.notes.iter().cloned());
        let tables = seamline_results::check_tables(self.problem, self.model);
        verdict.doubts.extend(tables.doubts);
        verdict.notes.extend(tables.notes);
        let is_measured = estimate.errors.is_some() && verdict.doubts.is_empty();
        verdict.checks = self.checks(estimate);
        if estimate.errors.is_none() || verdict.checks.iter().any(|check| !check.passes()) {
            let mut reason = self.shortfall(&verdict.checks, estimate);
            // More work is no cure for any other doubt.
            if verdict.doubts.is_empty() {
                reason = format!("{reason}; {}", self.advice(estimate.errors.is_none() || is_roughly_measured));
            }
            verdict.doubts.push(reason);
        }
        Ok(Assessment {
            verdict,
            unknowns: Vec::new(),
            estimated_error: self.by_field(estimate.errors.as_deref()),
            richer: richer.filter(|_| is_measured),
        })
    }

    /// The largest error of a `converged` run.
    fn limit(&self) -> f64 {
        self.tolerance.unwrap_or(TRUSTED)
    }

    fn by_field(&self, errors: Option<&[f64]>) -> Vec<(String, Option<f64>)> {
        let fields = self.problem.fields.iter().enumerate();
        fields.map(|(field, name)| (name.clone(), errors.map(|errors| errors[field]))).collect()
    }

    /// The model's own values, with the standard errors of a fit on cells.
    fn unknowns(&self, fitted: &[Inferred]) -> Vec<Estimate> {
        let values = self.problem.unknowns.iter().zip(self.model.inferred()).enumerate();
        Vec::from_iter(values.map(|(index, (unknown, value))| Estimate {
            name: unknown.name.clone(),
            value,
            standard_error: fitted.get(index).and_then(|fitted| fitted.standard_error),
        }))
    }
}
