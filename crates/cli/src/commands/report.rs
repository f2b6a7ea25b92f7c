//! `seamline report`.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use clap::Args;
use seamline_trainer::Run;

use crate::failure::Failure;
use crate::output;

const REPORT: &str = "report.html";
const COMPARISON: &str = "comparison.html";

#[derive(Args)]
pub(crate) struct Report {
    /// Folders that `seamline solve` wrote; several are compared
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<PathBuf>,
    /// The HTML page to write [default: RUN/report.html, or comparison.html for several runs]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replaces the page, and the SVG files in its folder of figures, even if they are not from an earlier report
    #[arg(long)]
    force: bool,
}

impl Report {
    pub(crate) fn run(self) -> Result<(), Failure> {
        let open = |folder: &PathBuf| Ok((folder.display().to_string(), Run::open(folder)?));
        let runs = self.runs.iter().map(open).collect::<Result<Vec<_>, Failure>>()?;
        let (document, default) = match &runs[..] {
            [(_, run)] => (seamline_report::report(run), self.runs[0].join(REPORT)),
            _ => (seamline_report::compare(&runs), COMPARISON.into()),
        };
        let path = self.out.unwrap_or(default);
        document.save(&path, self.force)?;
        output::print(path.display())
    }
}

/// Writes the report of a run that is saved in `folder`. The run stands without it, so any failure is only a warning.
pub fn write_beside(run: &Run, folder: &Path) -> Option<PathBuf> {
    let path = folder.join(REPORT);
    let cause = match catch_unwind(AssertUnwindSafe(|| seamline_report::report(run).save(&path, false))) {
        Ok(Ok(())) => return Some(path),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "it could not be drawn".to_owned(),
    };
    output::note(format!("warning: the run is saved, but has no new report: {cause}"));
    None
}

/// Removes the report of a run that is about to be replaced.
pub fn remove_beside(folder: &Path) {
    if let Err(error) = seamline_report::Document::remove(&folder.join(REPORT)) {
        output::note(format!("warning: the earlier run's report cannot be removed: {error}"));
    }
}
