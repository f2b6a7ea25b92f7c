//! `cargo xtask bench-surgery`: times gradient surgery against TorchJD and conflictfree, and writes the tables in the
//! docs.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use xshell::{Shell, cmd};

use crate::python;
use crate::results::{self, Results, Row};
use crate::text::{BLANK, figure};
use crate::workspace::{self, read_json};

const COUNTS: [usize; 3] = [2, 4, 16];
/// The powers of ten that the gradients' lengths are.
const EXPONENTS: [u32; 3] = [3, 5, 7];
const PAGE: &str = "docs/surgery-performance.md";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Measure only this row of the tables, such as 4x1e5. May be repeated.
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
}

/// What the surgery crate's benchmark prints. Times are in microseconds, by method.
#[derive(Deserialize, Serialize)]
struct Ours {
    read: f64,
    write: f64,
    times: Times,
}

/// What `python -m surgery_peer` prints.
#[derive(Deserialize, Serialize)]
struct Theirs {
    versions: String,
    torchjd: Times,
    conflictfree: Times,
}

/// Keeps its keys in order.
type Times = serde_json::Map<String, serde_json::Value>;

#[derive(Deserialize, Serialize)]
struct Measurement {
    ours: Ours,
    theirs: Theirs,
}

pub(crate) fn run(shell: &Shell, args: Args) -> Result<()> {
    let shape = |count, exponent| (format!("{count}x1e{exponent}"), [count, 10_usize.pow(exponent)]);
    let all = EXPONENTS.map(|exponent| COUNTS.map(|count| shape(count, exponent))).concat();
    let chosen = workspace::select(&all, &args.only, |(name, _)| name)?;
    let names = Vec::from_iter(all.iter().map(|(name, _)| name.as_str()));
    let mut results = Results::load("benchmarks/surgery-results.json")?;

    // Every build and download comes first, so that none runs beside a timing.
    let (python, packages) = python::beside_torch(shell, "surgery")?;
    let our_bench = || cmd!(shell, "cargo bench --package seamline-surgery --bench combine");
    our_bench().arg("--no-run").run()?;
    let machine = results::describe_machine(shell)?;

    for (name, shape) in chosen {
        eprintln!("{name}");
        let sizes = &shape.map(|size| size.to_string());
        let ours = read_json(our_bench().arg("--").args(sizes))?;
        let _folder = shell.push_dir("benchmarks");
        let peer = cmd!(shell, "{python} -m surgery_peer {sizes...}");
        let theirs: Theirs = read_json(peer.env("PYTHONPATH", &packages).env("OMP_NUM_THREADS", "1"))?;
        let conditions = format!("{machine}; {}; one thread a side.", theirs.versions);
        results.record(name, Measurement { ours, theirs }, &conditions, &names);
        results.save()?;
    }
    publish(&results)
}

fn publish(results: &Results<Measurement>) -> Result<()> {
    let rows = results.rows().iter().take(1);
    let methods = Vec::from_iter(rows.flat_map(|row| row.measured.ours.times.keys().map(String::as_str)));
    let name = |row: &Row<Measurement>| format!("`{}`", row.name);
    let cell = |value: Option<f64>| value.map_or(BLANK.into(), figure);

    let ratios = results.table(&[&["Shape"], &methods[..]].concat(), |row| {
        let ratios = methods.iter().map(|method| cell(row.measured.ratio(method)));
        Some([name(row)].into_iter().chain(ratios).collect())
    });
    let times = results.table(&[&["Shape", "Memory bound"], &methods[..]].concat(), |row| {
        let Ours { read, write, times } = &row.measured.ours;
        let times = methods.iter().map(|method| cell(time(times, method)));
        Some([name(row), figure(2.0 * read + write)].into_iter().chain(times).collect())
    });
    println!("\nThe faster peer's time over ours:\n\n{ratios}\nOur microseconds:\n\n{times}");
    results::publish(PAGE, "ratios", &ratios)?;
    results::publish(PAGE, "times", &times)
}

fn time(times: &Times, method: &str) -> Option<f64> {
    times.get(method)?.as_f64()
}

impl Measurement {
    /// The faster peer's time over ours. Neither has Norm-PCGrad, so it meets their PCGrad, which does less.
    fn ratio(&self, method: &str) -> Option<f64> {
        let nearest = if method == "norm-pcgrad" { "pcgrad" } else { method };
        let peers = [&self.theirs.torchjd, &self.theirs.conflictfree].map(|times| time(times, nearest));
        Some(peers.into_iter().flatten().reduce(f64::min)? / time(&self.ours.times, method)?)
    }
}
