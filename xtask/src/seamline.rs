//! Calls of a `seamline` binary, and what they print.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;

use crate::workspace;

/// The exit status of a run that was saved with the verdict `untrusted`.
const UNTRUSTED: i32 = 3;
const POLL: Duration = Duration::from_millis(2);

pub(crate) struct Seamline {
    pub(crate) binary: PathBuf,
    pub(crate) threads: usize,
    /// A `solve` that takes longer is ended, and counts as failed.
    pub(crate) patience: Duration,
}

/// What `seamline solve --json` prints.
#[derive(Deserialize)]
pub(crate) struct Summary {
    pub(crate) verdict: String,
    pub(crate) stop_reason: String,
    pub(crate) seconds: f64,
    #[serde(default)]
    pub(crate) estimated_error: BTreeMap<String, Option<f64>>,
    /// The other keys.
    #[serde(flatten)]
    pub(crate) rest: Value,
}

/// What `seamline eval` prints. A cell that holds no number is NaN.
pub(crate) struct Columns {
    pub(crate) header: Vec<String>,
    pub(crate) rows: Vec<Vec<f64>>,
}

impl Seamline {
    /// Solves into the folder `run`, and leaves what was printed beside it. `arguments` start with the problem.
    pub(crate) fn solve(&self, arguments: impl IntoIterator<Item: AsRef<OsStr>>, run: &Path) -> Result<Summary> {
        let printed = run.with_extension("stdout");
        let complaints = run.with_extension("stderr");
        let mut child = self
            .command("solve")
            .args(arguments)
            .args(["--force", "--quiet", "--json", "--out"])
            .arg(run)
            .stdout(File::create(&printed)?)
            .stderr(File::create(&complaints)?)
            .spawn()
            .with_context(|| format!("cannot start {}", self.binary.display()))?;
        let started = Instant::now();
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            }
            if started.elapsed() > self.patience {
                child.kill()?;
                child.wait()?;
                bail!("`solve` had not ended after {} s", self.patience.as_secs());
            }
            thread::sleep(POLL);
        };
        let complaint = fs::read_to_string(&complaints)?;
        ensure!(matches!(status.code(), Some(0 | UNTRUSTED)), "`solve` ended with {status}: {}", complaint.trim());
        serde_json::from_str(&fs::read_to_string(&printed)?).context("cannot parse the summary")
    }

    /// What `seamline check --json` says of a valid problem.
    pub(crate) fn check(&self, problem: &Path) -> Result<Vec<u8>> {
        output(self.command("check").arg(problem).arg("--json"))
    }

    /// The coordinates, the fields and then the formulas, at each point. `axes` names the points' columns.
    pub(crate) fn eval_at(
        &self,
        run: &Path,
        axes: &[String],
        points: &[Vec<f64>],
        formulas: &[String],
    ) -> Result<Columns> {
        let table = run.with_extension("points.csv");
        let mut writer = csv::Writer::from_path(&table)?;
        writer.write_record(axes)?;
        for point in points {
            writer.serialize(point)?;
        }
        writer.flush()?;
        let formulas = formulas.iter().map(|formula| format!("--expr={formula}"));
        let printed = output(self.command("eval").arg(run).arg("--points").arg(&table).args(formulas))?;
        fs::remove_file(table)?;
        Columns::parse(&printed)
    }

    /// The integral of a formula over some faces, at the last time.
    pub(crate) fn integral(&self, run: &Path, formula: &str, faces: &str) -> Result<f64> {
        let options = [format!("--integral={formula}"), format!("--on={faces}")];
        let columns = Columns::parse(&output(self.command("eval").arg(run).args(options))?)?;
        Ok(columns.rows.first().context("expected a row")?[columns.find("integral")?])
    }

    fn command(&self, name: &str) -> Command {
        let mut command = Command::new(&self.binary);
        command.current_dir(workspace::root()).arg(format!("--threads={}", self.threads)).arg(name);
        command
    }
}

fn output(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
    let complaint = String::from_utf8_lossy(if output.stderr.is_empty() { &output.stdout } else { &output.stderr });
    ensure!(output.status.success(), "{command:?} ended with {}: {}", output.status, complaint.trim());
    Ok(output.stdout)
}

impl Summary {
    /// The largest estimate, if every field has one.
    pub(crate) fn estimate(&self) -> Option<f64> {
        let estimates: Vec<f64> = self.estimated_error.values().copied().collect::<Option<_>>()?;
        estimates.into_iter().max_by(f64::total_cmp)
    }

    /// The largest relative L2 error of a subdomain, if there is a reference.
    pub(crate) fn error(&self) -> Option<f64> {
        self.rest["relative_l2"].as_object()?.values().filter_map(Value::as_f64).max_by(f64::total_cmp)
    }
}

impl Columns {
    fn parse(text: &[u8]) -> Result<Self> {
        let mut reader = csv::Reader::from_reader(text);
        let header = reader.headers()?.iter().map(str::to_owned).collect();
        let numbers = |row: csv::StringRecord| row.iter().map(|cell| cell.parse().unwrap_or(f64::NAN)).collect();
        let rows = reader.records().map(|row| row.map(numbers)).collect::<Result<_, _>>()?;
        Ok(Self { header, rows })
    }

    /// The index of the first column of this name.
    pub(crate) fn find(&self, name: &str) -> Result<usize> {
        self.header.iter().position(|column| column == name).with_context(|| format!("expected a column `{name}`"))
    }
}
