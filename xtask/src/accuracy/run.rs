//! One run of `seamline solve` with its defaults, on all cores.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use xshell::cmd;

use super::case::Case;
use super::reference::Reference;
use super::{Curve, Tools};

/// The exit status of a run that was saved with the verdict `untrusted`.
const UNTRUSTED: i32 = 3;

#[derive(Deserialize, Serialize)]
pub(super) struct Run {
    pub(super) seed: u64,
    /// The largest relative L2 error of a subdomain.
    pub(super) error: f64,
    pub(super) seconds: f64,
    pub(super) verdict: String,
    pub(super) stop_reason: String,
}

/// What `seamline solve --json` prints.
#[derive(Deserialize)]
struct Summary {
    relative_l2: BTreeMap<String, f64>,
    seconds: f64,
    verdict: String,
    stop_reason: String,
}

impl Tools<'_> {
    /// Scores against `reference` if there is one, and otherwise against the problem's own.
    pub(super) fn solve(&self, case: &Case, seed: u64, reference: Option<&Reference>) -> Result<Run> {
        let (seamline, problem, folder) = (&self.seamline, case.arguments(), self.run_folder(case, seed));
        let mut command = cmd!(self.shell, "{seamline} solve {problem...} --out {folder} --force --quiet --json");
        if let Some(Reference { path, .. }) = reference {
            command = command.arg(format!("--set=reference={{file: {}}}", serde_json::to_string(path)?));
        }
        let output = command.arg(format!("--seed={seed}")).ignore_status().output()?;
        let (status, complaint) = (output.status, String::from_utf8_lossy(&output.stderr));
        ensure!(matches!(status.code(), Some(0 | UNTRUSTED)), "seed {seed} ended with {status}:\n{complaint}");
        let Summary { relative_l2, seconds, verdict, stop_reason } =
            serde_json::from_slice(&output.stdout).context("expected a summary with an error for every subdomain")?;

        let error = match case.offset {
            None => largest(relative_l2.into_values()),
            Some(offset) => {
                let reference = Reference::tabulate(self, case)?;
                let points = &reference.path;
                reference
                    .error_of_csv(&cmd!(self.shell, "{seamline} eval {folder} --points {points}").read()?, offset)?
            }
        };
        eprintln!("  seed {seed}: {error:.1e} in {seconds:.1} s, {verdict}");
        Ok(Run { seed, error, seconds, verdict, stop_reason })
    }

    /// The largest error of a subdomain against time, in a finished run.
    pub(super) fn history(&self, case: &Case, seed: u64) -> Result<Curve> {
        let path = self.run_folder(case, seed).join("history.csv");
        curve(&self.shell.read_file(&path)?).with_context(|| format!("cannot parse {}", path.display()))
    }

    fn run_folder(&self, case: &Case, seed: u64) -> PathBuf {
        self.folder.join(format!("{}-seed{seed}", case.name))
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
