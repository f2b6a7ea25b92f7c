//! Holds a run against the `#=` lines at the top of its problem file, which `benchmarks/README.md` explains.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::case::Case;
use super::{Measurement, Tools};
use crate::seamline::Summary;

/// A trusted answer that misses its target by less than this error is only loose.
const WRONG: f64 = 0.02;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Expected {
    accept: Option<Accept>,
    /// The largest `relative_l2` against the file's reference.
    pub(super) error: Option<f64>,
    probes: Vec<Probe>,
    integrals: Vec<Integral>,
    summary: Vec<Entry>,
    args: Vec<String>,
}

/// What passes besides a right answer.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Accept {
    /// The verdict `untrusted`.
    Doubt,
}

#[derive(Deserialize)]
struct Probe {
    at: BTreeMap<String, f64>,
    formula: String,
    #[serde(flatten)]
    target: Target,
}

#[derive(Deserialize)]
struct Integral {
    formula: String,
    on: String,
    #[serde(flatten)]
    target: Target,
}

#[derive(Deserialize)]
struct Entry {
    /// A path into the summary, with dots.
    key: String,
    #[serde(flatten)]
    target: Target,
}

#[derive(Deserialize)]
struct Target {
    value: f64,
    /// The relative error that is allowed.
    within: f64,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Score {
    pub(super) outcome: Outcome,
    pub(super) checks: Vec<Check>,
}

/// A relative error and its target.
#[derive(Deserialize, Serialize)]
pub(super) struct Check {
    /// `None` if the run gave no number.
    pub(super) error: Option<f64>,
    pub(super) target: f64,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Outcome {
    Ok,
    /// Trusted and within 2%, but short of a target.
    Loose,
    /// No trusted answer.
    Failed,
    /// Trusted, and neither within its target nor within 2%.
    Wrong,
}

impl Outcome {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Loose => "loose",
            Self::Failed => "failed",
            Self::Wrong => "WRONG",
        }
    }
}

impl Target {
    fn check(&self, found: Option<f64>) -> Check {
        let error = found.map(|found| (found / self.value - 1.0).abs()).filter(|error| error.is_finite());
        Check { error, target: self.within }
    }
}

impl Expected {
    pub(super) fn read(case: &Case) -> Result<Self> {
        let text = case.text()?;
        let lines = Vec::from_iter(text.lines().filter_map(|line| line.strip_prefix("#= ")));
        let expected: Self = toml::from_str(&lines.join("\n")).context("cannot parse the `#=` lines")?;
        let targets =
            expected.error.iter().len() + expected.probes.len() + expected.integrals.len() + expected.summary.len();
        ensure!(targets > 0, "expected a `#=` line with a target");
        Ok(expected)
    }

    fn outcome(&self, converged: bool, checks: &[Check]) -> Outcome {
        let all_within =
            |floor: f64| checks.iter().all(|check| check.error.is_some_and(|error| error <= check.target.max(floor)));
        match (converged, &self.accept) {
            (false, Some(Accept::Doubt)) => Outcome::Ok,
            (false, None) => Outcome::Failed,
            (true, _) if all_within(0.0) => Outcome::Ok,
            (true, _) if all_within(WRONG) => Outcome::Loose,
            (true, _) => Outcome::Wrong,
        }
    }
}

impl Tools<'_> {
    /// Solves on one thread, and times the whole command in CPU seconds. A run that gives no answer is a result too.
    pub(super) fn score(&self, case: &Case) -> Result<Measurement> {
        let expected = Expected::read(case)?;
        let before = cpu_seconds_of_children()?;
        let (run, score) = match self.solve_with(case, 1, &expected.args) {
            Ok(mut summary) => {
                summary.seconds = cpu_seconds_of_children()? - before;
                let checks = self.checks(case, &expected, &summary)?;
                let outcome = expected.outcome(summary.verdict == "converged", &checks);
                eprintln!("  {} in {:.2} s", outcome.name(), summary.seconds);
                (Some(summary.into()), Score { outcome, checks })
            }
            Err(error) => {
                eprintln!("  failed: {error:#}");
                (None, Score { outcome: Outcome::Failed, checks: Vec::new() })
            }
        };
        Ok(Measurement { run, score: Some(score), ..Measurement::default() })
    }

    fn checks(&self, case: &Case, expected: &Expected, summary: &Summary) -> Result<Vec<Check>> {
        let seamline = self.on_threads(1);
        let run = self.run_folder(case);
        let mut checks = Vec::from_iter(expected.error.map(|target| Check { error: summary.error(), target }));
        for Entry { key, target } in &expected.summary {
            let entry = summary.rest.pointer(&format!("/{}", key.replace('.', "/")));
            checks.push(target.check(entry.and_then(serde_json::Value::as_f64)));
        }
        for Probe { at, formula, target } in &expected.probes {
            let (axes, point): (Vec<String>, Vec<f64>) = at.clone().into_iter().unzip();
            let columns = seamline.eval_at(&run, &axes, &[point], std::slice::from_ref(formula))?;
            checks.push(target.check(columns.rows.first().and_then(|row| row.last().copied())));
        }
        for Integral { formula, on, target } in &expected.integrals {
            checks.push(target.check(Some(seamline.integral(&run, formula, on)?)));
        }
        Ok(checks)
    }
}

/// The processor time of all commands that have ended.
#[cfg(unix)]
fn cpu_seconds_of_children() -> Result<f64> {
    use nix::sys::resource::{UsageWho, getrusage};
    use nix::sys::time::TimeValLike;

    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    Ok((usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6)
}

#[cfg(not(unix))]
fn cpu_seconds_of_children() -> Result<f64> {
    anyhow::bail!("processor time is measured only on Unix")
}

/// A sentence that counts the outcomes.
pub(super) fn totals<'a>(scores: impl Iterator<Item = &'a Score>) -> String {
    let outcomes = Vec::from_iter(scores.map(|score| score.outcome));
    let count = |wanted: Outcome| {
        format!("{} {}", outcomes.iter().filter(|&&outcome| outcome == wanted).count(), wanted.name())
    };
    format!("\nIn all: {}.\n", [Outcome::Ok, Outcome::Loose, Outcome::Failed, Outcome::Wrong].map(count).join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_outcome_follows_the_verdict_and_the_worst_check() {
        let target = Target { value: -2.0, within: 1e-3 };
        let outcome = |accept, converged, found| {
            Expected { accept, ..Expected::default() }
                .outcome(converged, &[target.check(Some(-2.0)), target.check(found)])
        };
        assert_eq!(outcome(None, true, Some(-2.001)), Outcome::Ok);
        assert_eq!(outcome(None, true, Some(-2.01)), Outcome::Loose);
        assert_eq!(outcome(None, true, Some(f64::NAN)), Outcome::Wrong);
        assert_eq!(outcome(None, false, Some(-2.0)), Outcome::Failed);
        assert_eq!(outcome(Some(Accept::Doubt), false, None), Outcome::Ok);
        assert_eq!(outcome(Some(Accept::Doubt), true, Some(-2.1)), Outcome::Wrong);
    }
}
