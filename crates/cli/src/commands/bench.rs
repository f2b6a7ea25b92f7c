//! `seamline bench`.

use std::fs;
use std::num::NonZeroUsize;

use clap::Args;
use seamline_trainer::{Backend, GridFree, Options, Timing};
use serde_json::json;

use crate::failure::Failure;
use crate::options::ProblemArgs;
use crate::output;

#[derive(Args)]
pub(crate) struct Bench {
    #[command(flatten)]
    problem: ProblemArgs,
    /// The steps to time, after a warm-up [default: about two seconds' worth]
    #[arg(long, value_name = "N")]
    steps: Option<NonZeroUsize>,
    /// The phase to time, counted from 0 [default: the last]
    #[arg(long, value_name = "K")]
    phase: Option<usize>,
    /// Decides the initial parameters and the points
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    seed: u64,
    /// Forms the whole grid of a separable network, even for a linear residual
    #[arg(long)]
    no_grid_free: bool,
    /// Prints one JSON object
    #[arg(long)]
    json: bool,
}

impl Bench {
    pub(crate) fn run(self, backend: Backend) -> Result<(), Failure> {
        let backend = match backend {
            Backend::Native(_) if self.no_grid_free => Backend::Native(GridFree::Never),
            other => other,
        };
        let options = Options { seed: self.seed, backend, time_limit: None };
        let timing = seamline_trainer::bench(&self.problem.load()?, &options, self.phase, self.steps.map(usize::from))?;
        let memory = peak_memory_mb();
        if self.json {
            let mut object = json!(timing);
            object["peak_memory_mb"] = json!(memory);
            return output::print(object);
        }
        let Timing { ms_per_step, parameters, steps, gflop_per_step, .. } = timing;
        let mut lines =
            vec![format!("{ms_per_step:.4} ms a step, over {steps} steps"), format!("{parameters} parameters")];
        lines.extend(gflop_per_step.map(|gflop| format!("{gflop:.4} GFLOP a step in matrix products")));
        lines.extend(memory.map(|memory| format!("{memory:.1} MiB of memory at the peak")));
        output::print(lines.join("\n"))
    }
}

/// The most memory that this process has had resident, in MiB, where the system keeps count.
fn peak_memory_mb() -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"))?;
    Some(kibibytes.trim().parse::<f64>().ok()? / 1024.0)
}
