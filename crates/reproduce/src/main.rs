#![doc = include_str!("../README.md")]

mod claims;
mod counts;
mod experiment;
mod figures;
mod interval;
mod measure;
mod report;
mod results;
mod tables;
mod timing;
mod training;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};
use seamline_sweep::{Shard, Store};
use seamline_trainer::{Backend, Device, GridFree};

use crate::experiment::{Budget, Experiment};
use crate::figures::Drawn;
use crate::report::Report;
use crate::results::Results;
use crate::training::Training;

/// Trains the paper's experiments, prints our errors beside the paper's, and writes an HTML report.
#[derive(Parser)]
#[command(bin_name = "cargo xtask reproduce")]
struct Args {
    /// Use the full budgets and three to ten seeds, which takes hours, and update the committed results and their page
    #[arg(long)]
    full: bool,
    /// Update one part of what --full commits
    #[arg(long, value_enum, value_name = "PART", conflicts_with = "full")]
    update: Option<Part>,
    /// Only this table or study, such as table4; may be repeated
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// cpu trains on the native engine, and cuda on the torch engine
    #[arg(long, value_enum, default_value_t = Processor::Cpu)]
    device: Processor,
    /// Keep runs here, and trust those that are here whatever code trained them
    /// [default: a folder of target/reproduce, named for the solver's sources]
    #[arg(long, value_name = "FOLDER")]
    runs: Option<PathBuf>,
    /// Only train, and only the Ith of N shares of the runs, counted from 1
    #[arg(long, value_name = "I/N", conflicts_with = "update")]
    shard: Option<Shard>,
    /// Train and time nothing: report on the runs of the shards, or fail if one is missing
    #[arg(long, conflicts_with_all = ["update", "shard"])]
    merge: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// The errors and figures, from the runs that have finished
    Errors,
    /// The same, after training the further seeds that the committed results lack
    Seeds,
    /// The time of a step in each row, which wants a quiet machine
    Times,
    /// Only docs/reproduction.md, from the committed results
    Page,
}

#[derive(Clone, Copy, ValueEnum)]
enum Processor {
    Cpu,
    Cuda,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let budget = if args.full || args.update.is_some() { Budget::Full } else { Budget::Short };
    let backend = match args.device {
        Processor::Cpu => Backend::Native(GridFree::default()),
        Processor::Cuda => Backend::Torch(Device::Cuda),
    };
    let trains = !args.merge && args.update.is_none_or(|part| part == Part::Seeds);
    if trains {
        backend.check()?;
    }
    let all = Experiment::load_all(budget)?;
    let names = Vec::from_iter(all.iter().map(|experiment| experiment.name.as_str()).chain(counts::NAMES));
    for name in &args.only {
        ensure!(names.contains(&name.as_str()), "--only: expected one of {}; found `{name}`", names.join(", "));
    }
    let is_chosen = |name: &str| match args.only.as_slice() {
        [] => all.iter().all(|experiment| experiment.name != name || experiment.is_default()),
        only => only.iter().any(|only| only == name),
    };
    let chosen = Vec::from_iter(all.iter().filter(|experiment| is_chosen(&experiment.name)));
    let does = |part| args.update.is_none_or(|only| only == part);
    let training = || {
        let store = Store::new(args.runs.clone().map_or_else(training::folder_for_sources, Ok)?);
        Training::new(store, &chosen, backend)
    };
    if let Some(shard) = args.shard {
        return training()?.run(shard);
    }

    let mut results = if budget == Budget::Full { Results::committed(&all)? } else { Results::default() };
    let mut drawn = Vec::new();
    if does(Part::Times) && !args.merge {
        for experiment in &chosen {
            results.times.extend(timing::measure(experiment, backend)?.map(|times| (experiment.name.clone(), times)));
        }
    }
    let gathers = does(Part::Errors) || does(Part::Seeds);
    if gathers {
        let training = training()?;
        if args.update.is_none() {
            if trains {
                training.run(Shard::WHOLE)?;
            }
            let missing = training.list_missing();
            ensure!(missing == 0, "missing runs: {missing}; they are listed above");
            results.records.retain(|name, _| !is_chosen(name));
        }
        drawn = gather(&training, &chosen, &mut results)?;
        while trains && training.run_wanted(&results)? {
            drawn = gather(&training, &chosen, &mut results)?;
        }
    }
    if budget == Budget::Full {
        results.commit()?;
        drawn.iter().try_for_each(Drawn::commit)?;
        write(report::PAGE, &Report::new(&all, &results, budget, |_| true)?.page()?)?;
    }

    let report = Report::new(&all, &results, budget, is_chosen)?;
    println!("{}", report.text());
    if gathers {
        let path = if budget == Budget::Full { "target/reproduce/full.html" } else { "target/reproduce/short.html" };
        write(path, &report.html(&drawn))?;
        println!("Report: {}", root().join(path).display());
    }
    Ok(())
}

/// Measures and draws the finished runs. The results of other runs are kept.
fn gather<'a>(training: &Training, experiments: &[&'a Experiment], results: &mut Results) -> Result<Vec<Drawn<'a>>> {
    let mut drawn = Vec::new();
    for experiment in experiments {
        let runs = training.finished(experiment);
        if !runs.is_empty() {
            let record = |(label, run): &(&str, _)| measure::record(experiment, label, run);
            results.add(experiment, runs.iter().map(record).collect::<Result<_>>()?);
            drawn.extend(figures::draw_all(experiment, &runs)?);
        }
    }
    Ok(drawn)
}

/// The checkout.
fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this crate is in the workspace's `crates`")
}

/// A file of the checkout.
fn read(path: &str) -> Result<String> {
    fs::read_to_string(root().join(path)).with_context(|| format!("cannot read {path}"))
}

fn write(path: &str, contents: &str) -> Result<()> {
    let file = root().join(path);
    let written = fs::create_dir_all(file.with_file_name("")).and_then(|()| fs::write(&file, contents));
    written.with_context(|| format!("cannot write {path}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn after_a_few_steps_every_row_can_be_measured_drawn_and_reported() -> Result<()> {
        let mut all = Experiment::load_all(Budget::Short)?;
        all.retain(Experiment::is_default);
        all.iter_mut().for_each(|experiment| experiment.shorten(1e-3));
        let chosen = Vec::from_iter(&all);
        let scratch = tempfile::tempdir()?;
        let training = Training::new(Store::new(scratch.path()), &chosen, Backend::Native(GridFree::default()))?;
        training.run(Shard::WHOLE)?;
        let mut results = Results::default();
        let drawn = gather(&training, &chosen, &mut results)?;
        assert_eq!(drawn.len(), all.iter().map(|experiment| experiment.notes.figures.len()).sum::<usize>());
        let page = Report::new(&all, &results, Budget::Short, |_| true)?.html(&drawn);
        assert!(page.contains("Overlapping, values") && page.contains("<svg"));
        Ok(())
    }
}
