//! Whether a family can be trusted, in words.

use seamline_cells::TRUSTED;
use seamline_model::{Check, Quantity, Stop};
use seamline_pde_zoo::Range;

use super::{Interpolation, margin};
use crate::error::Error;
use crate::verdict::{Assessment, of_statement};

impl Interpolation<'_> {
    /// The assessment of the [model](Self::model). `tolerance` is the error that the user asked for.
    pub(crate) fn assess(&self, stop: Stop, tolerance: Option<f64>) -> Result<Assessment, Error> {
        let problem = self.solver.problem;
        let ranges = &problem.ranges;
        let mut verdict = of_statement(&problem.at(&Vec::from_iter(ranges.iter().map(Range::ordinary)))?)?;
        if verdict.doubts.is_empty() {
            verdict.doubts.clone_from(&self.state.doubts);
        }
        if problem.narrow_values().is_none() {
            verdict.doubts.push(
                "the formulas have too many jumps, kinks or narrow peaks along a range to check them all; narrow the \
                 range, or give a table `interpolation: smooth`"
                    .to_owned(),
            );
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
            // Near a pole, an error that has stalled may be of any size between the checks.
            Some(check) if check.passes() && self.is_rough(check.effect) => Some(format!(
                "{check} where it was measured, but more solves do not lower it, so it may be larger elsewhere"
            )),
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

    /// Whether the error has stalled, above both the aim and what the members' own errors explain.
    fn is_rough(&self, error: f64) -> bool {
        self.has_stalled(0)
            && error > self.settings.tolerance.max(margin(self.solver.problem) * self.error_of_members())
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
