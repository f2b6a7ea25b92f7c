//! `seamline bench`.

use std::fs;
use std::num::NonZeroUsize;

use clap::{Args, ValueEnum};
use seamline_trainer::{Backend, GridFree, Iterations, LinearSolver, Options, Ranks, StepTraffic, Timing};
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
    /// Makes Gauss-Newton solve by conjugate gradients, with or without their coarse level
    #[arg(long, value_enum, value_name = "LEVELS")]
    iterate: Option<Levels>,
    /// Prints one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Levels {
    TwoLevel,
    OneLevel,
}

impl Bench {
    pub(crate) fn run(self, backend: Backend, ranks: &Ranks) -> Result<(), Failure> {
        let backend = match backend {
            Backend::Native(_) | Backend::Auto if self.no_grid_free => Backend::Native(GridFree::Never),
            other => other,
        };
        let options = Options { seed: self.seed, backend, ..Options::default() };
        let linear_solver = match self.iterate {
            None => LinearSolver::Cheapest,
            Some(Levels::TwoLevel) => LinearSolver::TwoLevel,
            Some(Levels::OneLevel) => LinearSolver::OneLevel,
        };
        let phase = self.phase;
        let steps = self.steps.map(usize::from);
        let bench = seamline_trainer::Bench { phase, steps, ranks: ranks.clone(), linear_solver };
        let timing = bench.run(&self.problem.load()?, &options)?;
        if !ranks.is_leader() {
            return Ok(());
        }
        let memory = peak_memory_mb();
        if self.json {
            let mut object = json!(timing);
            object["peak_memory_mb"] = json!(memory);
            return output::print(object);
        }
        let Timing { ms_per_step, parameters, steps, gflop_per_step, conjugate_gradients, traffic } = timing;
        let mut lines =
            vec![format!("{ms_per_step:.4} ms a step, over {steps} steps"), format!("{parameters} parameters")];
        lines.extend(gflop_per_step.map(|gflop| format!("{gflop:.4} GFLOP a step in matrix products")));
        lines.extend(conjugate_gradients.map(
            |Iterations { solves_per_step, iterations_per_solve, coarse_unknowns }| {
                format!(
                    "{solves_per_step:.1} solves a step, of {iterations_per_solve:.1} iterations each, \
                 with {coarse_unknowns} coarse unknowns"
                )
            },
        ));
        lines.extend(traffic.map(|StepTraffic { exchanges, sent_bytes, sums, summed_bytes }| {
            format!(
                "a rank sends {sent_bytes:.0} bytes a step in {exchanges:.1} exchanges, \
                 and sums {summed_bytes:.0} in {sums:.1} sums"
            )
        }));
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
