//! How well the estimates did: the figures, their targets, and the runs that count against them.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use seamline_plot::text::{self, BLANK};

use super::{FieldError, Measured, Outcome, Trial};

/// The true errors at which an estimate is judged. Below is rounding, and above there is no answer to speak of.
const JUDGED: RangeInclusive<f64> = 1e-9..=0.3;
/// A run above this error must not be `converged`.
const WRONG: f64 = 0.02;
/// A run below this error should not be `untrusted`.
const RIGHT: f64 = 1e-3;
/// The standard error of a true error, as a share of it, above which the run is listed.
const UNCERTAIN: f64 = 0.1;

type Row<'a> = (&'a Trial<'a>, &'a Outcome);

impl Measured {
    /// That of the worst field.
    fn error(&self) -> f64 {
        self.fields.iter().map(|field| field.error).fold(0.0, f64::max)
    }

    /// The largest estimate, if every field has one.
    fn estimate(&self) -> Option<f64> {
        self.fields.iter().try_fold(0.0, |largest, field| Some(field.estimate?.max(largest)))
    }

    fn is_judged(&self) -> bool {
        JUDGED.contains(&self.error())
    }

    /// A missing estimate is not within a factor 3 either.
    fn is_off(&self) -> bool {
        let is_close = |estimate: f64| (1.0 / 3.0..=3.0).contains(&(estimate / self.error()));
        self.is_judged() && !self.estimate().is_some_and(is_close)
    }

    /// Each field is held to this, and not only the worst.
    fn is_under_a_tenth(&self) -> bool {
        let is_under = |field: &FieldError| field.estimate.is_some_and(|estimate| estimate < field.error / 10.0);
        self.fields.iter().filter(|field| JUDGED.contains(&field.error)).any(is_under)
    }

    fn is_wrongly_trusted(&self) -> bool {
        self.converged && self.error() > WRONG
    }

    fn is_wrongly_doubted(&self) -> bool {
        !self.converged && self.error() < RIGHT
    }

    fn is_uncertain(&self) -> bool {
        self.is_judged() && self.fields.iter().any(|field| field.uncertainty > UNCERTAIN)
    }
}

/// Counts of runs.
pub(super) struct Figures {
    runs: usize,
    failed: usize,
    judged: usize,
    within_3: usize,
    under_a_tenth: usize,
    wrong: usize,
    wrongly_trusted: usize,
    right: usize,
    wrongly_doubted: usize,
}

impl Figures {
    pub(super) fn of<'a>(outcomes: impl Iterator<Item = &'a Outcome> + Clone) -> Self {
        let count = |test: fn(&Measured) -> bool| outcomes.clone().flatten().filter(|run| test(run)).count();
        Self {
            runs: outcomes.clone().count(),
            failed: outcomes.clone().filter(|outcome| outcome.is_err()).count(),
            judged: count(Measured::is_judged),
            within_3: count(|run| run.is_judged() && !run.is_off()),
            under_a_tenth: count(Measured::is_under_a_tenth),
            wrong: count(|run| run.error() > WRONG),
            wrongly_trusted: count(Measured::is_wrongly_trusted),
            right: count(|run| run.error() < RIGHT),
            wrongly_doubted: count(Measured::is_wrongly_doubted),
        }
    }

    /// Each figure's meaning, its value, its target, and whether that is met.
    fn targets(&self) -> [(&'static str, String, &'static str, bool); 5] {
        [
            (
                "Estimate within a factor 3, of runs with an error from 1e-9 to 0.3",
                share(self.within_3, self.judged),
                "90% or more",
                10 * self.within_3 >= 9 * self.judged,
            ),
            (
                "Estimate under a tenth of such an error, in any field",
                self.under_a_tenth.to_string(),
                "0",
                self.under_a_tenth == 0,
            ),
            ("`converged`, of runs above 2%", share(self.wrongly_trusted, self.wrong), "0", self.wrongly_trusted == 0),
            (
                "`untrusted`, of runs below 0.1%",
                share(self.wrongly_doubted, self.right),
                "under 2%",
                50 * self.wrongly_doubted < self.right.max(1),
            ),
            ("No answer, of all runs", share(self.failed, self.runs), "0", self.failed == 0),
        ]
    }

    pub(super) fn meet_targets(&self) -> bool {
        self.targets().iter().all(|(.., is_met)| *is_met)
    }

    pub(super) fn against_targets(&self) -> String {
        let rows = self.targets().map(|(meaning, value, target, is_met)| {
            vec![meaning.to_owned(), value, target.to_owned(), if is_met { "met" } else { "missed" }.to_owned()]
        });
        text::render(&["Figure", "Measured", "Target", "Result"], &rows)
    }
}

fn share(part: usize, whole: usize) -> String {
    if whole == 0 {
        return BLANK.to_owned();
    }
    format!("{part} of {whole} ({:.1}%)", 100.0 * part as f64 / whole as f64)
}

/// The figures of each group of trials.
pub(super) fn table<'a>(rows: &[Row<'a>], heading: &str, group: impl Fn(&'a Trial) -> &'a str) -> String {
    let mut groups: BTreeMap<&str, Vec<&Outcome>> = BTreeMap::new();
    for (trial, outcome) in rows {
        groups.entry(group(trial)).or_default().push(outcome);
    }
    let cells = |(name, outcomes): (&str, Vec<&Outcome>)| {
        let values = Figures::of(outcomes.into_iter()).targets().map(|(_, value, ..)| value);
        [format!("`{name}`")].into_iter().chain(values).collect()
    };
    let header = [heading, "Within 3x", "Under a tenth", "Above 2%, converged", "Below 0.1%, untrusted", "No answer"];
    text::render(&header, &Vec::from_iter(groups.into_iter().map(cells)))
}

/// The runs that count against each figure, gravest last, with the arguments of `seamline solve` that repeat them.
pub(super) fn offenders(rows: &[Row]) -> String {
    let list = |title: &str, offends: &dyn Fn(&Outcome) -> bool| {
        let entry = |(trial, outcome): &Row| {
            let options = Vec::from_iter(trial.options.iter().map(|option| format!("'{option}'"))).join(" ");
            format!("  {} {options}\n      {}\n", trial.file.display(), describe(outcome))
        };
        let entries = String::from_iter(rows.iter().filter(|(_, outcome)| offends(outcome)).map(entry));
        if entries.is_empty() { entries } else { format!("{title}:\n{entries}") }
    };
    let among_answers = |title, test: fn(&Measured) -> bool| list(title, &|outcome| outcome.as_ref().is_ok_and(test));
    [
        among_answers("The true error is itself uncertain by over 10%", Measured::is_uncertain),
        among_answers("The estimate is not within a factor 3", Measured::is_off),
        among_answers("Below 0.1%, and untrusted", Measured::is_wrongly_doubted),
        among_answers("The estimate is under a tenth of the error", Measured::is_under_a_tenth),
        among_answers("Above 2%, and converged", Measured::is_wrongly_trusted),
        list("No answer", &Outcome::is_err),
    ]
    .concat()
}

pub(super) fn describe(outcome: &Outcome) -> String {
    let field = |field: &FieldError| {
        let estimate = field.estimate.map_or("none".to_owned(), |estimate| format!("{estimate:.1e}"));
        format!("{} error {:.1e}, estimate {estimate}; ", field.name, field.error)
    };
    match outcome {
        Err(reason) => reason.clone(),
        Ok(run) => {
            let verdict = if run.converged { "converged" } else { "untrusted" };
            let fields = String::from_iter(run.fields.iter().map(field));
            format!("{fields}{verdict} ({}) in {:.2} s", run.stop_reason, run.seconds)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A run whose fields have these errors and estimates.
    fn run(converged: bool, fields: &[(f64, Option<f64>)]) -> Outcome {
        let field = |&(error, estimate): &(f64, Option<f64>)| FieldError {
            name: "u".into(),
            estimate,
            error,
            uncertainty: 0.0,
        };
        Ok(Measured { converged, stop_reason: String::new(), seconds: 0.0, fields: fields.iter().map(field).collect() })
    }

    /// The targets that are missed by so many good runs and one other.
    fn missed(good: usize, other: Outcome) -> Vec<usize> {
        let outcomes = Vec::from_iter((0..good).map(|_| run(true, &[(1e-5, Some(2e-5))])).chain([other]));
        let targets = Figures::of(outcomes.iter()).targets();
        (0..targets.len()).filter(|&index| !targets[index].3).collect()
    }

    #[test]
    fn each_kind_of_bad_run_misses_its_own_target() {
        assert_eq!(missed(8, run(true, &[(1e-5, Some(4e-5))])), [0]);
        assert_eq!(missed(8, run(false, &[(0.1, None)])), [0]);
        assert_eq!(missed(99, run(true, &[(1e-4, Some(1e-4)), (1e-6, Some(9e-8))])), [1]);
        assert_eq!(missed(99, run(true, &[(0.9, Some(1e-3))])), [2]);
        assert_eq!(missed(49, run(false, &[(1e-5, Some(1e-5))])), [3]);
        assert_eq!(missed(99, Err("a crash".into())), [4]);
    }

    #[test]
    fn a_few_loose_estimates_and_errors_at_rounding_are_allowed() {
        assert!(missed(9, run(true, &[(1e-5, Some(4e-5))])).is_empty());
        assert!(missed(50, run(false, &[(1e-5, Some(1e-5))])).is_empty());
        assert!(missed(1, run(true, &[(1e-12, Some(1e-15))])).is_empty());
    }
}
