//! An estimate in words: which field is too inexact, where that comes from, and what to try.

use seamline_cells::{Estimate, Source, TRUSTED};
use seamline_model::{Check, Quantity, Stop};

use super::Finished;

impl Finished<'_> {
    /// A check for each field, from the largest error down. There is none without an estimate.
    pub(super) fn checks(&self, estimate: &Estimate) -> Vec<Check> {
        let check = |(field, &error): (&String, &f64)| Check {
            quantity: Quantity::Error,
            field: Some(field.clone()),
            term: estimate.source.as_ref().map_or(String::new(), |source| self.term(source)),
            relative_size: error,
            effect: error,
            limit: self.limit(),
            worst_at: estimate.source.as_ref().map_or(String::new(), |source| source.place.clone()),
        };
        let mut checks = Vec::from_iter(self.problem.fields.iter().zip(estimate.errors.iter().flatten()).map(check));
        checks.sort_by(|one, other| other.effect.total_cmp(&one.effect));
        checks
    }

    /// The equation or condition that most of the error comes from.
    fn term(&self, source: &Source) -> String {
        match (self.largest_term, &self.problem.subdomains[..]) {
            (Some(term), _) => term.to_owned(),
            (None, [_]) => source.misfit.clone(),
            (None, subdomains) => format!("{} in `{}`", source.misfit, subdomains[source.subdomain].name),
        }
    }

    /// A sentence on the largest error, or on there being no estimate.
    pub(super) fn shortfall(&self, checks: &[Check], estimate: &Estimate) -> String {
        let Some(Check { field: Some(field), effect, term, worst_at, .. }) = checks.first() else {
            return "the error could not be measured".to_owned();
        };
        let limit = self
            .tolerance
            .map_or(format!("{}%", 100.0 * TRUSTED), |tolerance| format!("the tolerance of {tolerance:e}"));
        let origin = match (&estimate.source, self.model.as_networks(), self.largest_term) {
            (None, ..) => String::new(),
            (_, None, _) => format!("; most of it comes from {term} near {worst_at}"),
            (_, Some(_), None) => format!("; it is largest near {worst_at}"),
            (_, Some(_), Some(_)) => format!("; it is largest near {worst_at}, and the largest loss is `{term}`"),
        };
        format!("the estimated error of {field} is {effect:.1e}, which is over {limit}{origin}")
    }

    /// What to try for a model that has no fault but its error, which may be known only roughly or not at all.
    pub(super) fn advice(&self, is_roughly_measured: bool) -> String {
        let is_networks = self.model.as_networks().is_some();
        let cure = match self.stop {
            Stop::TimeLimit | Stop::Interrupted => "the run was cut short, and `seamline resume` gives it more time",
            _ if is_networks && is_roughly_measured => {
                "the cells that measure the networks' error did not resolve the problem within their share of the work, \
                 so the networks may be better than this; train for longer, or remove `net` and `phases` to solve on cells"
            }
            _ if is_networks => {
                "train for longer or with larger networks, or remove `net` and `phases` to solve on cells"
            }
            Stop::Budget => "the run needs more time, and `--time-limit` replaces its budget",
            Stop::Memory if self.problem.convex.is_some() => "more terms need more memory than is free",
            Stop::Memory => "a finer mesh needs more memory than is free, so use a larger machine or a smaller problem",
            _ => {
                "refining no longer lowers the error, so look for a singularity, for conditions that disagree where they \
                 meet, or for terms that cancel down to rounding errors"
            }
        };
        let can_loosen = self.tolerance.is_some() && !is_roughly_measured;
        format!("{cure}{}", if can_loosen { "; or accept the error with a looser `--tolerance`" } else { "" })
    }
}
