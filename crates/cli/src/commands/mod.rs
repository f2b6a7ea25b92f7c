//! The commands, one a file.

mod bench;
mod check;
mod completions;
mod eval;
mod export;
mod optimize;
pub(crate) mod report;
mod resume;
mod schema;
mod solve;
mod sweep;
mod zoo;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Subcommand;
use seamline_trainer::{Backend, Ranks};

use crate::failure::Failure;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Solves a problem, measures the error and saves the run
    Solve(solve::Solve),
    /// Goes on with a run that was killed, interrupted or out of time
    Resume(resume::Resume),
    /// Validates a problem without solving it, and lists what it was understood to say
    Check(check::Check),
    /// Evaluates a run at the points of a table, or integrates formulas, and prints CSV
    Eval(eval::Eval),
    /// Writes a run's values as VTU, CSV or NPZ
    Export(export::Export),
    /// Finds the best values of a run's ranges, and confirms them with a fresh solve
    Optimize(optimize::Optimize),
    /// Draws a run, or compares several, as one HTML page
    Report(report::Report),
    /// Solves a grid of settings and seeds, and prints a table of the errors
    Sweep(sweep::Sweep),
    /// Times the training steps of one phase
    Bench(bench::Bench),
    /// Lists the built-in problems, or prints one
    Zoo(zoo::Zoo),
    /// Prints a JSON Schema of the problem file, for editors
    Schema,
    /// Prints a script that completes commands and options in a shell
    Completions(completions::Completions),
}

impl Command {
    /// Whether several ranks work on it together. Any other command runs on each by itself.
    pub(crate) fn shares_subdomains(&self) -> bool {
        matches!(self, Self::Solve(_) | Self::Resume(_) | Self::Bench(_))
    }

    pub(crate) fn run(
        self,
        backend: Backend,
        program: io::Result<PathBuf>,
        ranks: &Ranks,
    ) -> Result<ExitCode, Failure> {
        if self.shares_subdomains() || matches!(self, Self::Sweep(sweep::Sweep { merge: false, .. })) {
            backend.check().map_err(seamline_trainer::Error::from)?;
        }
        match self {
            Self::Solve(solve) => return solve.run(backend, ranks),
            Self::Resume(resume) => return resume.run(backend, ranks),
            Self::Optimize(optimize) => return optimize.run(),
            Self::Check(check) => check.run()?,
            Self::Eval(eval) => eval.run()?,
            Self::Export(export) => export.run()?,
            Self::Report(report) => report.run()?,
            Self::Sweep(sweep) => sweep.run(backend, program)?,
            Self::Bench(bench) => bench.run(backend, ranks)?,
            Self::Zoo(zoo) => zoo.run()?,
            Self::Schema => schema::run()?,
            Self::Completions(completions) => completions.run()?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
