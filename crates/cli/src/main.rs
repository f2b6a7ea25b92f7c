#![doc = include_str!("../README.md")]

mod commands;
mod comparison;
mod failure;
mod folder;
mod job;
mod options;
mod output;
mod progress;
mod summary;
mod training;

use std::process::ExitCode;

use clap::Parser;
use seamline_trainer::Ranks;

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
    let cli = Cli::parse();
    match cli.command.shares_subdomains().then(job::launched_size).flatten() {
        Some(size) => job::run(size, |ranks| run(cli, ranks)),
        None => run(cli, &Ranks::default()).unwrap_or_else(Failure::report),
    }
}

fn run(Cli { command, machine }: Cli, ranks: &Ranks) -> Result<ExitCode, Failure> {
    let backend = machine.backend()?;
    // Work handed to the pool from outside it would wake a worker, and sleep, at every step.
    machine.pool(ranks)?.install(|| command.run(backend, ranks))
}
