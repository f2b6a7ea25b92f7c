//! What `solve` and `resume` do around training: show progress, stop on a signal, and say what came of it.

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use clap::Args;
use seamline_trainer::{Error, Observer, Progress, Run, RunFolder, Stop};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::commands::report;
use crate::failure::{Failure, UNTRUSTED};
use crate::progress::Meter;
use crate::{options, output, summary};

#[derive(Args)]
pub(crate) struct TrainingArgs {
    /// Ends solving after this long; the run is still judged and saved, and can be resumed
    #[arg(long, value_name = "SECONDS", value_parser = options::seconds, allow_negative_numbers = true)]
    pub(crate) time_limit: Option<Duration>,
    /// Prints the summary as one JSON object
    #[arg(long)]
    json: bool,
    /// Shows no progress
    #[arg(long)]
    pub(crate) quiet: bool,
}

impl TrainingArgs {
    /// Runs `train`, which saves its run in `folder`.
    pub(crate) fn watch(
        &self,
        folder: &RunFolder,
        train: impl FnOnce(&mut dyn Observer) -> Result<Run, Error>,
    ) -> Result<ExitCode, Failure> {
        let is_leader = folder.ranks().is_leader();
        let meter = (is_leader && !self.quiet).then(|| Meter::new(self.time_limit));
        let run = train(&mut Watcher { meter, is_interrupted: interruption_flag()? })?;
        if !is_leader {
            return Ok(ExitCode::SUCCESS);
        }
        let summary = &run.solution.summary;
        let path = folder.path();
        if self.json {
            output::print(summary::json(&run.solution, Some(path)))?;
        } else {
            output::print(summary::text(summary, Some(path)))?;
        }
        if let Some(page) = report::write_beside(&run, path).filter(|_| !self.json) {
            output::print(format!("report: {}", page.display()))?;
        }
        if summary.stop_reason == Stop::Interrupted {
            return Err(Failure::Other(format!("interrupted; `seamline resume {}` goes on", path.display())));
        }
        Ok(if summary.verdict.is_converged() { ExitCode::SUCCESS } else { UNTRUSTED.into() })
    }
}

/// A flag that Ctrl-C or SIGTERM sets. A second Ctrl-C ends the process at once. A second SIGTERM does not, since job
/// schedulers and wrappers send it to a process and to its group.
fn interruption_flag() -> Result<Arc<AtomicBool>, Failure> {
    let signalled = Arc::new(AtomicBool::new(false));
    let pressed = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register_conditional_default(SIGINT, Arc::clone(&pressed))
        .and_then(|_| signal_hook::flag::register(SIGINT, pressed))
        .and_then(|_| signal_hook::flag::register(SIGINT, Arc::clone(&signalled)))
        .and_then(|_| signal_hook::flag::register(SIGTERM, Arc::clone(&signalled)))
        .map_err(|error| Failure::Other(format!("cannot listen for Ctrl-C: {error}")))?;
    Ok(signalled)
}

/// Follows a solve for someone who waits for it, and may stop it.
pub struct Watcher {
    /// What shows the progress, if anything does.
    pub meter: Option<Meter>,
    /// Once this is set, the solve stops with the model that it has.
    pub is_interrupted: Arc<AtomicBool>,
}

impl Observer for Watcher {
    fn progress(&mut self, progress: Progress) {
        self.meter.iter_mut().for_each(|meter| meter.progress(progress));
    }

    fn interruption_flag(&self) -> Option<&AtomicBool> {
        Some(&self.is_interrupted)
    }
}
