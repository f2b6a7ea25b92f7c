//! `seamline sweep`.

use std::path::PathBuf;
use std::time::Duration;
use std::{fs, io};

use clap::{ArgGroup, Args};
use seamline_pde_zoo::Problem;
use seamline_sweep::{Error, Job, Plan, Shard, Store, fingerprint};
use seamline_trainer::{Backend, Options};
use serde_yaml::Value;

use crate::comparison::Comparison;
use crate::failure::Failure;
use crate::{options, output};

#[derive(Args)]
#[command(group(ArgGroup::new("plan").required(true).args(["problem", "file"])))]
pub(crate) struct Sweep {
    /// A problem file, or a built-in that `seamline zoo` lists
    problem: Option<PathBuf>,
    /// A sweep file, which names the problem and lists labelled rows
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,
    /// Overrides a value in every row, as in training.phases.0.steps=1000; may be repeated
    #[arg(long = "set", value_name = "KEY=VALUE")]
    assignments: Vec<String>,
    /// Tries each value of a key, as in net.rank=8,16; repeated, it tries every combination
    #[arg(long = "vary", value_name = "KEY=VALUES", value_parser = variation)]
    variations: Vec<(String, Vec<Value>)>,
    /// The seeds of each row, as in 1,2,3 [default: the file's, or else 12]
    #[arg(long, value_name = "SEEDS", value_delimiter = ',')]
    seeds: Option<Vec<u64>>,
    /// The folder that keeps the runs, in a subfolder for each build of seamline
    #[arg(long, value_name = "FOLDER", default_value = "runs/sweep")]
    out: PathBuf,
    /// Ends each run after this long
    #[arg(long, value_name = "SECONDS", value_parser = options::seconds, allow_negative_numbers = true)]
    time_limit: Option<Duration>,
    /// The relative L2 error to reach in every field; overrides the problem's training.tolerance
    #[arg(long, value_name = "X", value_parser = options::tolerance, allow_negative_numbers = true)]
    tolerance: Option<f64>,
    /// Solves only the Ith of N shares of the runs, counted from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Solves nothing, and fails if a run is missing from the table
    #[arg(long, conflicts_with = "shard")]
    pub(super) merge: bool,
    /// Prints the table, and every run, as one JSON object
    #[arg(long, conflicts_with = "csv")]
    json: bool,
    /// Prints the table as CSV
    #[arg(long)]
    csv: bool,
    /// Shows no progress
    #[arg(long)]
    quiet: bool,
}

impl Sweep {
    pub(crate) fn run(self, backend: Backend, program: io::Result<PathBuf>) -> Result<(), Failure> {
        let plan = self.plan()?;
        let problems = plan.problems()?;
        let options = |&seed| Options {
            seed,
            backend,
            time_limit: self.time_limit,
            tolerance: self.tolerance,
            judges_networks: true,
        };
        let options = Vec::from_iter(plan.seeds.iter().map(options));
        let rows = plan.rows.iter().zip(&problems).map(|(row, problem)| jobs(&row.label, problem, &options));
        let rows = Vec::from_iter(rows);

        let store = Store::new(self.out.join(build_name(program)?));
        let failures = if self.merge { Vec::new() } else { self.train(&store, &rows.concat())? };
        let comparison = Comparison::gather(&store, &rows);
        match (self.json, self.csv) {
            (true, _) => output::print(comparison.json())?,
            (_, true) => drop(output::write(&comparison.csv())?),
            _ => output::print(format_args!("{}\nruns: {}", comparison.text(), store.root().display()))?,
        }
        if let (true, missing @ [first, ..]) = (self.merge, comparison.missing().as_slice()) {
            let count = missing.len();
            let root = store.root().display();
            return Err(Failure::Other(format!("runs missing from {root}: {count}; the first is {first}")));
        }
        let Some((Job { label, options, .. }, error)) = failures.first() else { return Ok(()) };
        let message =
            format!("failed runs: {}; the first is `{label}`, seed {}: {error}", failures.len(), options.seed);
        Err(Failure::new(error.is_bad_input(), message))
    }

    /// Returns the runs that failed.
    fn train<'a>(&self, store: &Store, jobs: &[Job<'a>]) -> Result<Vec<(Job<'a>, Error)>, Error> {
        store.train(&store.share(jobs, self.shard.unwrap_or(Shard::WHOLE)), |event| {
            if !self.quiet {
                output::note(event);
            }
        })
    }

    fn plan(&self) -> Result<Plan, Failure> {
        let mut plan = match (&self.file, &self.problem) {
            (Some(file), _) => Plan::open(file)?,
            (None, problem) => Plan::new(problem.clone().expect("clap requires a problem or a file")),
        };
        self.assignments.iter().for_each(|assignment| plan.set(assignment));
        self.variations.iter().try_for_each(|(key, values)| plan.vary(key, values))?;
        plan.seeds = self.seeds.clone().unwrap_or(plan.seeds);
        for row in plan.rows.iter_mut().filter(|row| row.label.is_empty()) {
            row.label = plan.problem.display().to_string();
        }
        Ok(plan)
    }
}

fn jobs<'a>(label: &'a str, problem: &'a Problem, options: &[Options]) -> Vec<Job<'a>> {
    options.iter().map(|&options| Job { label, problem, options }).collect()
}

/// Parses `key=a,b`. The values are the items of a YAML list, so `[8, 8],[16, 16]` is two of them.
fn variation(text: &str) -> Result<(String, Vec<Value>), String> {
    let (key, values) = text.split_once('=').ok_or("expected `key.path=first,second`")?;
    let values = serde_yaml::from_str(&format!("[{values}]"));
    Ok((key.to_owned(), values.map_err(|error| format!("expected YAML values with commas between them: {error}"))?))
}

/// A name that changes with this program, so that one build never shows another's runs as its own.
fn build_name(program: io::Result<PathBuf>) -> Result<String, Failure> {
    let program = program.and_then(fs::read);
    Ok(fingerprint(program.map_err(|error| Failure::Other(format!("cannot read this program's file: {error}")))?))
}
