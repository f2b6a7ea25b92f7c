//! `seamline solve`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Args;
use seamline_trainer::{Backend, Options, Run};

use crate::failure::{Failure, UNTRUSTED};
use crate::folder::Folder;
use crate::options::{self, ProblemArgs};
use crate::progress::Meter;
use crate::{output, summary};

#[derive(Args)]
pub(crate) struct Solve {
    #[command(flatten)]
    problem: ProblemArgs,
    /// The folder to save the run in [default: runs/NAME, numbered if that is taken]
    #[arg(long, value_name = "RUN")]
    out: Option<PathBuf>,
    /// Replaces a run that is already in RUN, and leaves other files there alone
    #[arg(long)]
    force: bool,
    /// Decides the initial parameters and the points
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    seed: u64,
    /// Ends training after this long; the run is still judged and saved
    #[arg(long, value_name = "SECONDS", value_parser = options::seconds, allow_negative_numbers = true)]
    time_limit: Option<Duration>,
    /// Prints the summary as one JSON object
    #[arg(long)]
    json: bool,
    /// Shows no progress
    #[arg(long)]
    quiet: bool,
}

impl Solve {
    pub(crate) fn run(self, backend: Backend) -> Result<ExitCode, Failure> {
        let problem = self.problem.load()?;
        let folder = match &self.out {
            Some(path) => Folder::at(path, self.force, &self.problem.path)?,
            None => Folder::named_after(&problem.name)?,
        };
        let options = Options { seed: self.seed, backend, time_limit: self.time_limit };
        let solution = if self.quiet {
            seamline_trainer::solve(&problem, &options, &mut ())?
        } else {
            seamline_trainer::solve(&problem, &options, &mut Meter::new(self.time_limit))?
        };
        let run = Run { problem, solution };
        run.save(folder.path())?;

        let Run { solution, .. } = run;
        if self.json {
            output::print(summary::json(&solution, folder.path()))?;
        } else {
            output::print(summary::text(&solution.summary, folder.path()))?;
        }
        Ok(if solution.summary.verdict.is_converged() { ExitCode::SUCCESS } else { UNTRUSTED.into() })
    }
}
