//! `cargo xtask accuracy`: measures the default solver, and writes the tables and the figures in the docs.

mod case;
mod deepxde;
mod reference;
mod report;
mod run;
mod score;
mod speed;

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use xshell::{Shell, cmd};

use self::case::{Case, Table};
use self::deepxde::DeepXde;
use self::reference::Reference;
use self::run::Run;
use self::score::Score;
use self::speed::Speed;
use crate::results::{self, Results};
use crate::{python, workspace};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Measure only this table, or this row of benchmarks/accuracy.yaml, or a file such as `hard-cook`. May be repeated.
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// The `seamline` to run, in place of a release build.
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
    /// Keep DeepXDE's stored curves, which take twenty minutes to measure. They must be from this kind of machine.
    #[arg(long)]
    keep_deepxde: bool,
}

/// Points of `[seconds, relative L2 error]`.
type Curve = Vec<[f64; 2]>;

#[derive(Default, Deserialize, Serialize)]
struct Measurement {
    table: Table,
    /// A row that is scored may have none, if `solve` gave no answer.
    run: Option<Run>,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    race: Option<Race>,
    #[serde(skip_serializing_if = "Option::is_none")]
    speed: Option<Speed>,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<Score>,
}

/// Errors against time, all on the same points and against the same reference.
#[derive(Deserialize, Serialize)]
struct Race {
    /// What the reference is, in words.
    reference: String,
    seamline: Curve,
    deepxde: deepxde::Training,
    finite_elements: Curve,
}

pub(crate) fn run(shell: &Shell, args: Args) -> Result<()> {
    let all = case::load_all()?;
    let chosen = case::select(&all, &args.only)?;
    let names = Vec::from_iter(all.iter().map(|case| case.name.as_str()));
    let mut results: Results<Measurement> = Results::load("benchmarks/accuracy-results.json")?;

    let tools = Tools::prepare(shell, &chosen, &args)?;
    let conditions = format!("{}.", results::describe_machine(shell)?);
    for (index, case) in chosen.iter().enumerate() {
        eprintln!("[{}/{}] {}", index + 1, chosen.len(), case.name);
        let stored = results.rows().iter().find(|row| row.name == case.name).and_then(|row| row.measured.race.as_ref());
        let measurement = tools.measure(case, stored).with_context(|| case.name.clone())?;
        results.record(&case.name, measurement, &conditions, &names);
        results.save()?;
    }
    report::publish(shell, &results, &all, &chosen)
}

struct Tools<'a> {
    shell: &'a Shell,
    folder: PathBuf,
    seamline: PathBuf,
    tabulate: PathBuf,
    deepxde: Option<DeepXde>,
    /// The interpreter that has NGSolve.
    ngsolve: Option<PathBuf>,
}

impl<'a> Tools<'a> {
    /// Does every build and download, so that none runs beside a timing.
    fn prepare(shell: &'a Shell, cases: &[&Case], args: &Args) -> Result<Self> {
        let target = workspace::target(shell)?;
        let folder = shell.create_dir(target.join("accuracy"))?;
        let seamline = workspace::given_or_built(shell, args.binary.as_deref(), &folder)?;
        if cases.iter().any(|case| case.offset.is_some() || case.deepxde.is_some()) {
            cmd!(shell, "cargo build --release --package xtask --example tabulate").run()?;
        }
        let needs_deepxde = !args.keep_deepxde && cases.iter().any(|case| case.deepxde.is_some());
        let deepxde = needs_deepxde.then(|| DeepXde::install(shell)).transpose()?;
        let needs_ngsolve = cases.iter().any(|case| case.table == Table::Speed);
        let ngsolve = needs_ngsolve.then(|| python::interpreter(shell, &["ngsolve"])).transpose()?;
        Ok(Self { shell, folder, seamline, tabulate: target.join("release/examples/tabulate"), deepxde, ngsolve })
    }

    /// `stored` is the case's last race against DeepXDE, if it has one.
    fn measure(&self, case: &Case, stored: Option<&Race>) -> Result<Measurement> {
        let description = case.table.has_descriptions().then(|| case.description()).transpose()?;
        let measured = match case.table {
            Table::Targets | Table::Cases | Table::Further => {
                Measurement { run: Some(self.solve(case, None)?), ..Measurement::default() }
            }
            Table::DeepXde => self.race_deepxde(case, stored)?,
            Table::Speed => self.race_ngsolve(case)?,
            Table::Hard | Table::Outside => self.score(case)?,
        };
        Ok(Measurement { table: case.table, description, ..measured })
    }

    fn race_deepxde(&self, case: &Case, stored: Option<&Race>) -> Result<Measurement> {
        let settings = case.deepxde.as_ref().context("expected the key `deepxde`")?;
        let reference = Reference::tabulate(self, case)?;
        let run = self.solve(case, Some(&reference))?;
        let race = Race {
            seamline: self.history(case)?,
            deepxde: match &self.deepxde {
                Some(deepxde) => deepxde.train(self.shell, settings, &reference.path, run::SEED)?,
                None => stored.context("there is no curve of DeepXDE to keep")?.deepxde.clone(),
            },
            finite_elements: reference.finite_elements(),
            reference: reference.source,
        };
        Ok(Measurement { run: Some(run), race: Some(race), ..Measurement::default() })
    }
}
