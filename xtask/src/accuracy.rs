//! `cargo xtask accuracy`: measures the default solver, and writes the tables and the figure in the docs.

mod case;
mod deepxde;
mod reference;
mod report;
mod run;

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use xshell::{Shell, cmd};

use self::case::{Case, Table};
use self::deepxde::DeepXde;
use self::reference::Reference;
use self::run::Run;
use crate::results::{self, Results};
use crate::workspace;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Measure only this row or table of benchmarks/accuracy.yaml. May be repeated.
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
}

/// Points of `[seconds, relative L2 error]`.
type Curve = Vec<[f64; 2]>;

#[derive(Deserialize, Serialize)]
struct Measurement {
    table: Table,
    /// One for each seed.
    runs: Vec<Run>,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    race: Option<Race>,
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
    let mut results = Results::load("benchmarks/accuracy-results.json")?;

    let tools = Tools::prepare(shell, &chosen)?;
    let conditions = format!("{}.", results::describe_machine(shell)?);
    for (index, case) in chosen.iter().enumerate() {
        eprintln!("[{}/{}] {}", index + 1, chosen.len(), case.name);
        let measurement = tools.measure(case).with_context(|| case.name.clone())?;
        results.record(&case.name, measurement, &conditions, &names);
        results.save()?;
    }
    report::publish(shell, &results)
}

struct Tools<'a> {
    shell: &'a Shell,
    folder: PathBuf,
    seamline: PathBuf,
    tabulate: PathBuf,
    deepxde: Option<DeepXde>,
}

impl<'a> Tools<'a> {
    /// Does every build and download, so that none runs beside a timing.
    fn prepare(shell: &'a Shell, cases: &[&Case]) -> Result<Self> {
        let target = workspace::target(shell)?;
        let folder = target.join("accuracy");
        let seamline = workspace::build(shell, None, &folder)?;
        if cases.iter().any(|case| case.offset.is_some() || case.deepxde.is_some()) {
            cmd!(shell, "cargo build --release --package xtask --example tabulate").run()?;
        }
        let deepxde = cases.iter().any(|case| case.deepxde.is_some()).then(|| DeepXde::install(shell)).transpose()?;
        Ok(Self { shell, folder, seamline, tabulate: target.join("release/examples/tabulate"), deepxde })
    }

    fn measure(&self, case: &Case) -> Result<Measurement> {
        let description = (case.table == Table::Further).then(|| case.description()).transpose()?;
        let (runs, race) = match case.deepxde.as_ref().zip(self.deepxde.as_ref()) {
            None => (case.table.seeds().iter().map(|&seed| self.solve(case, seed, None)).collect::<Result<_>>()?, None),
            Some((settings, deepxde)) => {
                let (reference, seed) = (Reference::tabulate(self, case)?, case.table.seeds()[0]);
                let run = self.solve(case, seed, Some(&reference))?;
                let race = Race {
                    seamline: self.history(case, seed)?,
                    deepxde: deepxde.train(self.shell, settings, &reference.path, seed)?,
                    finite_elements: reference.finite_elements(),
                    reference: reference.source,
                };
                (vec![run], Some(race))
            }
        };
        Ok(Measurement { table: case.table, runs, description, race })
    }
}
