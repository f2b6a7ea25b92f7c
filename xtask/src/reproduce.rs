//! `cargo xtask reproduce`: trains the paper's experiments and prints both sets of errors.

mod experiment;
mod report;
mod runs;

use std::thread;

use anyhow::{Result, ensure};
use xshell::Shell;

use self::experiment::Budget;
use self::runs::{Run, Runner};
use crate::libtorch::Device;
use crate::workspace;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Use the paper's step counts and three seeds, which takes hours.
    #[arg(long)]
    full: bool,
    /// Run only this file of benchmarks/experiments, such as `table4`. May be repeated.
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// `cpu` trains on the native engine, and `cuda` on the torch engine.
    #[arg(long, default_value_t = Device::Cpu)]
    device: Device,
}

pub(crate) fn run(shell: &Shell, args: Args) -> Result<()> {
    let budget = if args.full { Budget::Full } else { Budget::Short };
    let all = experiment::load_all()?;
    let experiments = workspace::select(&all, &args.only, |experiment| &experiment.name)?;

    let mut runs = Vec::new();
    for experiment in &experiments {
        for row in &experiment.rows {
            runs.extend(budget.seeds().iter().map(|&seed| Run { experiment, row, budget, seed }));
        }
    }
    // Runs that shared the GPU would slow each other, and their times would mean little.
    let workers = match args.device {
        Device::Cpu => thread::available_parallelism()?.get(),
        Device::Cuda => 1,
    };
    let runner = Runner::build(shell, args.device)?;
    let failures = runner.train(&runs, workers)?;

    for experiment in experiments {
        let outcomes = |row| {
            let run = |&seed| runner.outcome(&Run { experiment, row, budget, seed }).ok();
            budget.seeds().iter().map(run).collect()
        };
        let outcomes: Vec<_> = experiment.rows.iter().map(outcomes).collect();
        println!("\n{}", report::render(experiment, budget, &outcomes));
    }
    println!("{}", report::legend(args.device));
    ensure!(failures == 0, "{failures} of {} runs failed; their messages are above", runs.len());
    Ok(())
}
