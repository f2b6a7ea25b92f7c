#![doc = include_str!("../README.md")]

mod commands;
mod comparison;
mod failure;
mod folder;
mod options;
mod output;
mod progress;
mod summary;
mod training;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;
use crate::failure::Failure;
use crate::options::Machine;

/// Solves partial differential equations with domain-decomposed physics-informed networks.
#[derive(Parser)]
#[command(name = "seamline", version)]
#[command(after_help = "Exit status: 0 done; 2 bad input; 3 trained and saved, but untrusted; 1 anything else.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    machine: Machine,
}

fn main() -> ExitCode {
    run(Cli::parse()).unwrap_or_else(Failure::report)
}

fn run(Cli { command, machine }: Cli) -> Result<ExitCode, Failure> {
    let backend = machine.backend()?;
    // Work handed to the pool from outside it would wake a worker, and sleep, at every step.
    machine.pool()?.install(|| command.run(backend))
}
