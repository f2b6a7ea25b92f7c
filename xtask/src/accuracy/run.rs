//! One run of `seamline solve`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use xshell::cmd;

use super::case::Case;
use super::reference::Reference;
use super::{Curve, Tools};
use crate::seamline::{Seamline, Summary};

/// Cells use no random numbers, so one seed is enough.
pub(super) const SEED: u64 = 12;
/// A run that takes longer is ended.
const PATIENCE: Duration = Duration::from_secs(400);

#[derive(Deserialize, Serialize)]
pub(super) struct Run {
    /// The largest relative L2 error of a subdomain, if there is a reference.
    pub(super) error: Option<f64>,
    /// The largest estimated error of a field.
    pub(super) estimate: Option<f64>,
    pub(super) seconds: f64,
    pub(super) verdict: String,
    pub(super) stop_reason: String,
}

impl From<Summary> for Run {
    fn from(summary: Summary) -> Self {
        Self {
            error: summary.error(),
            estimate: summary.estimate(),
            seconds: summary.seconds,
            verdict: summary.verdict,
            stop_reason: summary.stop_reason,
        }
    }
}

impl Tools<'_> {
    pub(super) fn on_threads(&self, threads: usize) -> Seamline {
        Seamline { binary: self.seamline.clone(), threads, patience: PATIENCE }
    }

    /// Solves into the case's folder, with these further arguments.
    pub(super) fn solve_with(&self, case: &Case, threads: usize, options: &[String]) -> Result<Summary> {
        let arguments = case.arguments().chain([format!("--seed={SEED}")]).chain(options.iter().cloned());
        self.on_threads(threads).solve(arguments, &self.run_folder(case))
    }

    /// Solves with default settings on all cores. Scores against `reference` if there is one, and otherwise against
    /// the problem's own.
    pub(super) fn solve(&self, case: &Case, reference: Option<&Reference>) -> Result<Run> {
        let mut options = Vec::new();
        if let Some(Reference { path, .. }) = reference {
            options.push(format!("--set=reference={{file: {}}}", serde_json::to_string(path)?));
        }
        let mut run = Run::from(self.solve_with(case, thread::available_parallelism()?.get(), &options)?);
        if let Some(offset) = case.offset {
            let reference = Reference::tabulate(self, case)?;
            let seamline = &self.seamline;
            let eval =
                cmd!(self.shell, "{seamline} eval").arg(self.run_folder(case)).arg("--points").arg(&reference.path);
            run.error = Some(reference.error_of_csv(&eval.read()?, offset)?);
        }
        let error = run.error.context("expected a summary with `relative_l2`")?;
        eprintln!("  {error:.1e} in {:.2} s, {}", run.seconds, run.verdict);
        Ok(run)
    }

    /// The largest error of a subdomain against time, in a finished run.
    pub(super) fn history(&self, case: &Case) -> Result<Curve> {
        let path = self.run_folder(case).join("history.csv");
        curve(&self.shell.read_file(&path)?).with_context(|| format!("cannot parse {}", path.display()))
    }

    pub(super) fn run_folder(&self, case: &Case) -> PathBuf {
        self.folder.join(&case.name)
    }
}

fn curve(history: &str) -> Result<Curve> {
    let point = |row: csv::Result<BTreeMap<String, String>>| {
        let row = row?;
        let errors = row.iter().filter(|(name, _)| name.starts_with("relative_l2 ")).map(|(_, error)| error.parse());
        Ok([
            row.get("seconds").context("expected `seconds`")?.parse()?,
            largest(errors.collect::<Result<Vec<_>, _>>()?),
        ])
    };
    csv::Reader::from_reader(history.as_bytes()).deserialize().map(point).collect()
}

/// NaN if there are no values.
pub(super) fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().max_by(f64::total_cmp).unwrap_or(f64::NAN)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_curve_follows_the_worst_subdomain() {
        let history =
            "step,seconds,phase,loss a,relative_l2 a,relative_l2 b\n1,0.5,adam,9,0.1,0.3\n2,1,adam,9,0.2,1e-3\n";
        assert_eq!(curve(history).unwrap(), [[0.5, 0.3], [1.0, 0.2]]);
    }
}
