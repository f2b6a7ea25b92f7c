//! The gate on the errors: the short seeded runs of `benchmarks/regress`, against the committed results.
//!
//! A band is two-sided, since a change that lowers an error has changed the method too.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use seamline_plot::text::{figure, render};
use seamline_sweep::{Job, Plan, Store};
use seamline_trainer::{Backend, GridFree, Options, Solution};

/// A measure may be this many times its committed value, or that many times less.
const BAND: f64 = 1.05;

/// By row, then by measure.
type Measures = BTreeMap<String, BTreeMap<String, f64>>;

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../benchmarks/regress")
}

#[test]
fn native_errors_stay_in_their_bands() -> Result<()> {
    let found = train(Backend::Native(GridFree::default()), |_| true)?;
    if env::var_os("SEAMLINE_BLESS").is_some() {
        fs::write(folder().join("expected.json"), serde_json::to_string_pretty(&found)? + "\n")?;
    }
    let expected = expected()?;
    ensure!(found.keys().eq(expected.keys()), "the rows have changed: run `cargo xtask regress --bless`");
    compare(&found, &expected)
}

#[cfg(feature = "torch")]
#[test]
fn torch_errors_stay_in_the_same_bands() -> Result<()> {
    let found = train(Backend::Torch(seamline_trainer::Device::Cpu), |row| row.notes["torch"] == true)?;
    compare(&found, &expected()?)
}

fn expected() -> Result<Measures> {
    Ok(serde_json::from_str(&fs::read_to_string(folder().join("expected.json"))?)?)
}

fn train(backend: Backend, is_chosen: impl Fn(&seamline_sweep::Row) -> bool) -> Result<Measures> {
    let mut rows = BTreeMap::new();
    for entry in fs::read_dir(folder())? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "yaml") {
            let plan = Plan::open(&path)?;
            let chosen = plan.rows.iter().zip(plan.problems()?).filter(|(row, _)| is_chosen(row));
            rows.extend(chosen.map(|(row, problem)| (format!("{}, {}", problem.name, row.label), problem)));
        }
    }
    let options = Options { backend, judges_networks: false, ..Options::default() };
    let jobs = Vec::from_iter(rows.iter().map(|(label, problem)| Job { label, problem, options }));
    let scratch = tempfile::tempdir()?;
    let store = Store::new(scratch.path());
    let failures = store.train(&jobs, |event| eprintln!("{event}"))?;
    ensure!(!jobs.is_empty() && failures.is_empty(), "{} of {} runs failed", failures.len(), jobs.len());
    jobs.iter().map(|job| Ok((job.label.to_owned(), measures(&store.open(job)?.solution)?))).collect()
}

/// The errors of eq. 22 and 23, and the loss at the end.
fn measures(Solution { summary, history, .. }: &Solution) -> Result<BTreeMap<String, f64>> {
    let scores = summary.scores.as_ref().context("a row has no reference")?;
    let loss = history.records.last().map(|record| record.losses.iter().sum());
    let all = scores.relative_l2.iter().chain(&scores.interface_l2).cloned().chain([("loss".to_owned(), loss)]);
    all.map(|(name, value)| Ok((name, format!("{:.4e}", value.context("a run is not finite")?).parse()?))).collect()
}

fn compare(found: &Measures, expected: &Measures) -> Result<()> {
    let (mut table, mut outside) = (Vec::new(), 0);
    for (label, measures) in found {
        let mut drifts = Vec::new();
        for (name, &value) in measures {
            let committed = expected.get(label).and_then(|row| row.get(name));
            let &committed = committed.with_context(|| format!("`{label}` has no committed `{name}`"))?;
            drifts.push(((value / committed).max(committed / value), name, value, committed));
        }
        let (drift, name, value, committed) =
            drifts.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).context("no measure")?;
        let status = if drift <= BAND { "ok" } else { "OUTSIDE" };
        outside += usize::from(status != "ok");
        table.push(vec![
            label.clone(),
            name.clone(),
            figure(value),
            figure(committed),
            format!("{drift:.4}"),
            status.into(),
        ]);
    }
    println!("{}", render(&["Row", "Farthest measure", "Found", "Committed", "Factor", "Band"], &table));
    ensure!(
        outside == 0,
        "{outside} of {} rows are outside a factor of {BAND}; if the change is meant, run `cargo xtask regress --bless`",
        table.len()
    );
    Ok(())
}
