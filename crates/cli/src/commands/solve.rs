//! `seamline solve`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use seamline_trainer::{Backend, Options, Ranks, Run};

use crate::failure::Failure;
use crate::folder::Folder;
use crate::options::{self, ProblemArgs};
use crate::output;
use crate::training::TrainingArgs;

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
    /// Decides the initial parameters and the points of trained networks
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    seed: u64,
    /// The relative L2 error to reach in every field; overrides the problem's training.tolerance
    #[arg(long, value_name = "X", value_parser = options::tolerance, allow_negative_numbers = true)]
    tolerance: Option<f64>,
    /// Starts from the fields and unknowns of an earlier run of a similar problem
    #[arg(long, value_name = "RUN")]
    from: Option<PathBuf>,
    #[command(flatten)]
    training: TrainingArgs,
}

impl Solve {
    pub(crate) fn run(self, backend: Backend, ranks: &Ranks) -> Result<ExitCode, Failure> {
        let problem = self.problem.load()?;
        let from = self.from.as_deref().map(Run::open).transpose()?;
        if !self.training.quiet {
            problem.warnings.iter().for_each(|warning| output::note(format_args!("warning: {warning}")));
        }
        let folder = match &self.out {
            _ if !ranks.is_leader() => Folder::follow(ranks),
            Some(path) => Folder::at(path, self.force, &problem)?.lead(ranks),
            None => Folder::named_after(&problem.name)?.lead(ranks),
        };
        let options = Options {
            seed: self.seed,
            backend,
            time_limit: self.training.time_limit,
            tolerance: self.tolerance,
            judges_networks: true,
        };
        self.training.watch(&folder.held, |observer| folder.held.solve(problem, from.as_ref(), &options, observer))
    }
}
