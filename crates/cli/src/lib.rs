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

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use seamline_trainer::Ranks;

use crate::commands::Command;
pub use crate::commands::report::{remove_beside as remove_report, write_beside as write_report};
use crate::failure::Failure;
use crate::options::Machine;
pub use crate::options::thread_pool;
pub use crate::progress::Meter;
pub use crate::summary::{json as summary_json, text as summary_text};
pub use crate::training::Watcher;

/// Solves partial differential equations on adaptive cells or with physics-informed networks, and measures the error.
#[derive(Parser)]
#[command(name = "seamline", version)]
#[command(after_help = "Exit status: 0 done; 2 bad input; 3 solved and saved, but untrusted; 1 anything else.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    machine: Machine,
}

/// Runs the command that `arguments` give, after the program's name. It ends the process if they cannot be parsed.
///
/// `program` is the file that holds this code: the executable, or a library that Python has loaded.
pub fn main(arguments: impl IntoIterator<Item = OsString>, program: io::Result<PathBuf>) -> ExitCode {
    let cli = Cli::parse_from(arguments);
    match cli.command.shares_subdomains().then(job::launched_size).flatten() {
        Some(size) => job::run(size, |ranks| run(cli, program, ranks)),
        None => run(cli, program, &Ranks::default()).unwrap_or_else(Failure::report),
    }
}

fn run(Cli { command, machine }: Cli, program: io::Result<PathBuf>, ranks: &Ranks) -> Result<ExitCode, Failure> {
    let backend = machine.backend()?;
    // Work handed to the pool from outside it would wake a worker, and sleep, at every step.
    machine.pool(ranks)?.install(|| command.run(backend, program, ranks))
}
