//! `seamline resume`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use seamline_trainer::{Backend, Ranks, Run, RunFolder};

use crate::failure::Failure;
use crate::output;
use crate::training::TrainingArgs;

#[derive(Args)]
pub(crate) struct Resume {
    /// A folder that `seamline solve` was writing
    run: PathBuf,
    #[command(flatten)]
    training: TrainingArgs,
}

impl Resume {
    pub(crate) fn run(self, backend: Backend, ranks: &Ranks) -> Result<ExitCode, Failure> {
        let is_run = |name: &str| self.run.join(name).exists();
        if !is_run(RunFolder::CHECKPOINT) && !Run::FILES.into_iter().any(is_run) {
            return Err(Failure::BadInput(format!("`{}` holds no run to resume", self.run.display())));
        }
        let folder = if ranks.is_leader() {
            RunFolder::lock(&self.run)?.lead(ranks)
        } else {
            RunFolder::follow(&self.run, ranks)
        };
        self.training.watch(&folder, |observer| {
            if folder.can_resume() {
                return folder.resume(backend, self.training.time_limit, observer);
            }
            let run = Run::open(&self.run)?;
            if ranks.is_leader() {
                output::note("note: this run has finished; `seamline solve --from` goes on from its model");
            }
            Ok(run)
        })
    }
}
