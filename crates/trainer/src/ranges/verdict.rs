//! Whether a family can be trusted, in words.

use seamline_cells::TRUSTED;
use seamline_model::{Check, Quantity, Stop};
use seamline_pde_zoo::Range;

use super::Interpolation;
use crate::error::Error;
use crate::verdict::{Assessment, of_statement};

/// A position in each range that is not special, as the middle and the ends may be: a source may vanish there.
const ORDINARY: f64 = 0.381_966;

impl Interpolation<'_> {
    /// The assessment of the [model](Self::model). `tolerance` is the error that the user asked for.
    pub(crate) fn assess(&self, stop: Stop, tolerance: Option<f64>) -> Result<Assessment, Error> {
        let problem = self.solver.problem;
        let ranges = &problem.ranges;
        let mut verdict = of_statement(&problem.at(&Range::values(ranges, &vec![ORDINARY; ranges.len()]))?)?;
        if verdict.doubts.is_empty() {
            verdict.doubts.clone_from(&self.state.doubts);
        }
        verdict.notes.extend(self.state.notes.iter().cloned());
        let measured = self.measured();
        if let Some(round) = measured {
            let worst = Range::describe(ranges, &round.accuracy.worst);
            let check = |(field, &error): (&String, &f64)| Check {
                quantity: Quantity::Error,
                field: Some(field.clone()),
                term: "the interpolation over the ranges".to_owned(),
                relative_size: error,
                effect: error,
                limit: tolerance.unwrap_or(TRUSTED),
                worst_at: worst.clone(),
            };
            verdict.checks = problem.fields.iter().zip(&round.errors).map(check).collect();
            verdict.checks.sort_by(|one, other| other.effect.total_cmp(&one.effect));
            verdict.notes.push(format!(
                "the estimate is that at the worst values found, {worst}; {} solves are interpolated, and {} others \
                 measured the error",
                round.members, round.accuracy.checks
            ));
        }
        let shortfall = match verdict.checks.first() {
            Some(check) if check.passes() => None,
            Some(check @ Check { limit, worst_at, .. }) => {
                Some(format!("{check} at {worst_at}, which is over {limit:e}"))
            }
            None => verdict.doubts.is_empty().then(|| "the error could not be measured".to_owned()),
        };
        verdict.doubts.extend(shortfall.map(|shortfall| format!("{shortfall}; {}", self.advice(stop))));
        let by_field = |(field, name): (usize, &String)| (name.clone(), measured.map(|round| round.errors[field]));
        let estimated_error = problem.fields.iter().enumerate().map(by_field).collect();
        Ok(Assessment { verdict, unknowns: Vec::new(), estimated_error, richer: None })
    }

    fn advice(&self, stop: Stop) -> &'static str {
        match stop {
            Stop::TimeLimit | Stop::Interrupted => "the run was cut short, and `seamline resume` gives it more time",
            Stop::Budget => "the run needs narrower ranges or more time, and `--time-limit` replaces its budget",
            _ if self.aim() > self.settings.tolerance.max(self.measured().map_or(0.0, |round| round.largest()[0])) => {
                "a single solve is too inexact, and solving for those values alone shows why"
            }
            _ => {
                "the solution seems not to be a smooth function of the ranges; narrow them, try `scale: log`, and look \
                 for a resonance, a change of branch, or a jump or a front that moves with a range"
            }
        }
    }
}
