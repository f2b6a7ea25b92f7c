//! The program behind `cargo xtask gpu-check`, which `docs/cluster.md` describes. It compares a device of libtorch with
//! the native engine, and then times both beside the JAX peer. `run.sh` starts it in a bundle.

mod agreement;
mod problems;
// The objectives on which the engines' own tests agree.
#[path = "../../../../engine/tests/engines/random.rs"]
mod random;
mod timing;

use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Parser;
use seamline_engine::{Backend, Device, GridFree};

const NATIVE: Backend = Backend::Native(GridFree::WhenCheaper);

/// Compares a CUDA device's losses, gradients and steps with the CPU's, and times it beside JAX.
#[derive(Parser)]
struct Args {
    /// Run the CUDA code on libtorch's CPU device, and JAX on the CPU
    #[arg(long)]
    stand_in: bool,
    #[command(flatten)]
    timing: timing::Args,
}

fn main() -> ExitCode {
    let args = Args::parse();
    let backend = Backend::Torch(if args.stand_in { Device::StandIn } else { Device::Cuda });
    if let Err(error) = backend.check() {
        eprintln!("error: {error}; --stand-in runs the same code without a GPU");
        return ExitCode::from(2);
    }
    // Work handed to a pool from outside it would wake a worker, and sleep, at every step.
    match rayon::scope(|_| run(&args, backend)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(args: &Args, backend: Backend) -> Result<()> {
    let device = if args.stand_in { "libtorch's CPU device, standing in. No GPU is used." } else { "CUDA." };
    println!("Device: {device}\n");
    let comparisons = agreement::compare(backend)?;
    println!("{}", agreement::table(&comparisons));
    ensure!(comparisons.iter().all(agreement::Comparison::holds), "the device disagrees with the native engine");
    println!("{}", args.timing.table(backend)?);
    Ok(())
}
