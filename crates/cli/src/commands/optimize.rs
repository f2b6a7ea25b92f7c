//! `seamline optimize`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ArgGroup, Args};
use seamline_trainer::{Goal, Optimum, Options, Run};
use serde_json::{Value, json};

use crate::failure::{Failure, UNTRUSTED};
use crate::folder::Folder;
use crate::options::{self, RangeValues};
use crate::{output, summary};

#[derive(Args)]
#[command(group = ArgGroup::new("objective").required(true).args(["minimize", "maximize"]))]
pub(crate) struct Optimize {
    /// The folder of a run with ranges
    run: PathBuf,
    /// A formula of outputs, ranges and parameters to make least
    #[arg(long, alias = "minimise", value_name = "FORMULA", allow_hyphen_values = true)]
    minimize: Option<String>,
    /// Such a formula to make greatest
    #[arg(long, alias = "maximise", value_name = "FORMULA", allow_hyphen_values = true)]
    maximize: Option<String>,
    /// A bound such as 'peak <= 350' or 'L*d = 1e-4'; may be repeated
    #[arg(long = "subject-to", value_name = "BOUND", allow_hyphen_values = true)]
    bounds: Vec<String>,
    #[command(flatten)]
    at: RangeValues,
    /// The relative L2 error that the fresh solve is to reach
    #[arg(long, value_name = "X", value_parser = options::tolerance, allow_negative_numbers = true)]
    tolerance: Option<f64>,
    /// A folder to save the fresh solve in
    #[arg(long, value_name = "RUN")]
    out: Option<PathBuf>,
    /// Replaces a run that is already in that folder
    #[arg(long, requires = "out")]
    force: bool,
    /// Prints the result as JSON
    #[arg(long)]
    json: bool,
}

impl Optimize {
    pub(crate) fn run(self) -> Result<ExitCode, Failure> {
        let run = Run::open(&self.run)?;
        if self.out.as_ref().is_some_and(|out| out.canonicalize().ok() == self.run.canonicalize().ok()) {
            return Err(Failure::BadInput("`--out` would replace the run with ranges; choose another".to_owned()));
        }
        let folder = self.out.as_deref().map(|path| Folder::at(path, self.force, &run.problem)).transpose()?;
        let maximizes = self.maximize.is_some();
        let objective = self.maximize.or(self.minimize).expect("the group of arguments is required");
        let goal = Goal { objective, maximizes, bounds: self.bounds, fixed: self.at.given };
        let options = Options { tolerance: self.tolerance, ..Options::default() };
        let optimum = seamline_trainer::optimize(&run, &goal, &options, &mut ())?;
        if let Some(folder) = &folder {
            folder.held.put(&optimum.run)?;
        }

        let Optimum { values, interpolated, objective, error, run: fresh, doubts, notes } = &optimum;
        let verdict = if doubts.is_empty() { "confirmed" } else { "untrusted" };
        let values = run.problem.ranges.iter().map(|range| &range.name).zip(values);
        if self.json {
            output::print(json!({
                "verdict": verdict,
                "values": Value::from_iter(values.map(|(name, &value)| (name.clone(), value))),
                "objective": {"value": objective, "error": error, "interpolated": interpolated},
                "doubts": doubts,
                "notes": notes,
                "solve": summary::json(&fresh.solution, self.out.as_deref()),
            }))?;
        } else {
            let mut lines = vec![format!("verdict: {verdict}")];
            lines.extend(doubts.iter().map(|doubt| format!("doubt: {doubt}")));
            lines.extend(notes.iter().map(|note| format!("note: {note}")));
            lines.extend(values.map(|(name, value)| format!("{name} = {value:.7e}")));
            lines.push(summary::value_line("objective", *objective, *error));
            let outputs = &fresh.solution.summary.outputs;
            lines.extend(outputs.iter().map(|own| summary::value_line(&own.name, own.value, own.error)));
            lines.extend(self.out.map(|folder| format!("run: {}", folder.display())));
            output::print(lines.join("\n"))?;
        }
        Ok(if doubts.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(UNTRUSTED) })
    }
}
