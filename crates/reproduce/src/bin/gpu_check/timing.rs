//! The time of a step on the device, on the native engine, and in the JAX peer.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValuesParser;
use seamline_engine::{Backend, Device};
use seamline_plot::text::{BLANK, figure, render};
use seamline_trainer::{Options, bench};
use serde::Deserialize;

use crate::{NATIVE, problems};

struct Workload {
    name: &'static str,
    problem: &'static str,
    changes: &'static [&'static str],
    optimizer: &'static str,
    /// The peer's arguments, if it has this workload.
    peer: Option<&'static [&'static str]>,
}

/// Adam with Norm-PCGrad in `f32`.
const fn adam(problem: &'static str) -> Workload {
    Workload { name: problem, problem, changes: &[], optimizer: "adam", peer: Some(&[]) }
}

const SIXTEEN: Workload = Workload { name: "sixteen", changes: problems::SIXTEEN, peer: None, ..adam("poisson2d") };

const WORKLOADS: [Workload; 7] = [
    adam("poisson2d"),
    Workload { changes: &["net.frequency=null"], ..adam("helmholtz2d") },
    adam("sine-gordon3d"),
    adam("poisson3d"),
    Workload {
        name: "poisson2d-ssbroyden",
        optimizer: "ssbroyden",
        peer: Some(&["--optimizer=ssbroyden", "--precision=f64"]),
        ..adam("poisson2d")
    },
    SIXTEEN,
    Workload { name: "sixteen-gauss-newton", optimizer: "gauss-newton", ..SIXTEEN },
];

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Args {
    /// Time only this workload; may be repeated
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(WORKLOADS.map(|each| each.name)))]
    only: Vec<String>,
    /// The steps that each side is timed over, rounded up to tens
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    steps: u32,
    /// A Python that has JAX
    #[arg(long, hide = true)]
    python: PathBuf,
    /// The folder that holds the package `peer`
    #[arg(long, hide = true)]
    peer: PathBuf,
}

/// What `python -m peer` prints.
#[derive(Deserialize)]
struct Theirs {
    ms_per_step: f64,
    parameters: usize,
}

impl Args {
    pub(crate) fn table(&self, backend: Backend) -> Result<String> {
        let is_chosen = |each: &&Workload| self.only.is_empty() || self.only.iter().any(|name| name == each.name);
        let row = |workload: &Workload| self.row(workload, backend).context(workload.name);
        let rows: Vec<_> = WORKLOADS.iter().filter(is_chosen).map(row).collect::<Result<_>>()?;
        Ok(render(&["Workload", "Native, ms", "Device, ms", "JAX, ms", "JAX over device"], &rows))
    }

    fn row(&self, workload: &Workload, backend: Backend) -> Result<Vec<String>> {
        eprintln!("Timing {}", workload.name);
        let steps = self.steps.next_multiple_of(10) as usize;
        let phase = format!("optimizer: {}, steps: {steps}", workload.optimizer);
        let problem = problems::load(workload.problem, workload.changes, &phase)?;
        let time = |backend| bench(&problem, &Options { backend, ..Options::default() }, None, Some(steps));
        let (native, ours) = (time(NATIVE)?, time(backend)?);
        let mut theirs = None;
        if let Some(arguments) = workload.peer {
            let Theirs { ms_per_step, parameters } = self.time_peer(workload.problem, arguments, steps, backend)?;
            ensure!(parameters == ours.parameters, "we have {} parameters and the peer {parameters}", ours.parameters);
            theirs = Some(ms_per_step);
        }
        let figures =
            [Some(native.ms_per_step), Some(ours.ms_per_step), theirs, theirs.map(|ms| ms / ours.ms_per_step)];
        Ok([workload.name.to_owned()].into_iter().chain(figures.map(|ms| ms.map_or(BLANK.into(), figure))).collect())
    }

    fn time_peer(&self, problem: &str, arguments: &[&str], steps: usize, backend: Backend) -> Result<Theirs> {
        let output = Command::new(&self.python)
            .args(["-m", "peer", problem, "--timing-only", &format!("--steps={steps}")])
            .args(arguments)
            .current_dir(&self.peer)
            // With its platform named, JAX fails where it would fall back to the CPU.
            .env("JAX_PLATFORMS", if backend == Backend::Torch(Device::StandIn) { "cpu" } else { "cuda" })
            // libtorch holds some of the device's memory, and does not round the factors of a product to TF32.
            .env("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
            .env("JAX_DEFAULT_MATMUL_PRECISION", "highest")
            .stderr(Stdio::inherit())
            .output()
            .with_context(|| format!("cannot run {}", self.python.display()))?;
        ensure!(output.status.success(), "the JAX peer ended with {}", output.status);
        serde_json::from_slice(&output.stdout).context("cannot parse the JAX peer's output")
    }
}
