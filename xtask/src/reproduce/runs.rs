//! Trains runs side by side, and keeps what each printed so that none is trained twice.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, ensure};
use rayon::ThreadPoolBuilder;
use rayon::iter::{ParallelBridge, ParallelIterator};
use serde::Deserialize;
use serde_json::{Map, Value};
use xshell::{Shell, cmd};

use super::experiment::{Budget, Experiment, Row};
use crate::libtorch::Device;
use crate::{cache, workspace};

/// The exit status of a run that trained but is not trusted, as most of the paper's are not.
const UNTRUSTED: i32 = 3;

pub(super) struct Run<'a> {
    pub(super) experiment: &'a Experiment,
    pub(super) row: &'a Row,
    pub(super) budget: Budget,
    pub(super) seed: u64,
}

/// What `seamline solve --json` prints.
#[derive(Deserialize)]
pub(super) struct Outcome {
    pub(super) steps: u64,
    pub(super) ms_per_step: f64,
    relative_l2: Map<String, Value>,
    interface_l2: Map<String, Value>,
}

impl Outcome {
    /// Counts through the subdomains and then the interfaces. JSON's null is a diverged run's NaN.
    pub(super) fn error(&self, index: usize) -> f64 {
        let mut errors = self.relative_l2.values().chain(self.interface_l2.values());
        errors.nth(index).and_then(Value::as_f64).unwrap_or(f64::NAN)
    }
}

pub(super) struct Runner {
    binary: PathBuf,
    binary_key: String,
    device: Device,
    folder: PathBuf,
    library_path: Option<OsString>,
}

impl Runner {
    pub(super) fn build(shell: &Shell, device: Device) -> Result<Self> {
        let folder = workspace::target(shell)?.join("reproduce");
        let binary = workspace::build(shell, (device == Device::Cuda).then_some(device), &folder)?;
        let binary_key = cache::key(fs::read(&binary)?);
        let library_path = shell.var_os("LD_LIBRARY_PATH");
        Ok(Self { binary, binary_key, device, folder, library_path })
    }

    /// Trains the runs that have no outcome yet, longest first, and returns how many failed.
    pub(super) fn train(&self, runs: &[Run], workers: usize) -> Result<usize> {
        let mut pending: Vec<&Run> = runs.iter().filter(|run| self.outcome(run).is_err()).collect();
        let seconds = |run: &Run| run.row.estimated_seconds(run.budget);
        pending.sort_by(|a, b| seconds(b).total_cmp(&seconds(a)));
        let total = pending.len();
        eprintln!("Training {total} of {} runs, into {}", runs.len(), self.folder.display());

        let finished = AtomicUsize::new(0);
        let fails = |run: &&Run| {
            let result = self.solve(run);
            let count = finished.fetch_add(1, Ordering::Relaxed) + 1;
            let status = result.as_ref().map_or_else(|error| format!("{error:#}"), |()| "done".into());
            let (name, label, seed) = (&run.experiment.name, &run.row.label, run.seed);
            eprintln!("[{count}/{total}] {name}, {label}, seed {seed}: {status}");
            result.is_err()
        };
        // A bridged iterator hands out its items in order, to whichever worker is free.
        let pool = ThreadPoolBuilder::new().num_threads(workers).build()?;
        Ok(pool.install(|| pending.into_iter().par_bridge().filter(fails).count()))
    }

    pub(super) fn outcome(&self, run: &Run) -> Result<Outcome> {
        let printed = fs::read(self.run_folder(run).with_extension("json"))?;
        serde_json::from_slice(&printed).context("cannot parse the run's output")
    }

    fn solve(&self, run: &Run) -> Result<()> {
        // A shell cannot be shared between threads.
        let shell = Shell::new()?;
        let (binary, arguments, out) = (&self.binary, self.arguments(run), self.run_folder(run));
        let output = cmd!(shell, "{binary} solve {arguments...} --out {out} --force --json --quiet")
            .envs(self.library_path.iter().map(|path| ("LD_LIBRARY_PATH", path)))
            .ignore_status()
            .output()?;
        let (status, complaint) = (output.status, String::from_utf8_lossy(&output.stderr));
        ensure!(matches!(status.code(), Some(0 | UNTRUSTED)), "failed with {status}\n{complaint}");
        workspace::write_whole(&out.with_extension("json"), output.stdout)?;
        self.outcome(run).map(drop)
    }

    fn arguments(&self, run: &Run) -> Vec<String> {
        let engine = if self.device == Device::Cuda { "torch" } else { "native" };
        let mut arguments = vec![
            run.experiment.problem.clone(),
            format!("--seed={}", run.seed),
            format!("--engine={engine}"),
            format!("--device={}", self.device),
            "--threads=1".to_owned(),
        ];
        arguments.extend(run.row.settings(run.budget).iter().map(|set| format!("--set={set}")));
        arguments
    }

    fn run_folder(&self, run: &Run) -> PathBuf {
        let key = cache::key((&self.binary_key, self.arguments(run)));
        self.folder.join(format!("{}-{key}", run.experiment.name))
    }
}
