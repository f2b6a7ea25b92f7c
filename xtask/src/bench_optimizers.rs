//! `cargo xtask bench-optimizers`: times an iteration of BFGS and L-BFGS against SciPy's and argmin's, and writes the
//! table in the docs.

use std::thread;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use xshell::{Shell, cmd};

use crate::python;
use crate::results::{self, Results, Row};
use crate::statistics::median;
use crate::text::{BLANK, figure};
use crate::workspace::{self, BenchArgs, read_json};

/// Each case's parameters, the pairs that L-BFGS remembers or 0 for BFGS, and the iterations skipped and then timed.
const CASES: [[usize; 4]; 10] = [
    [10, 0, 2, 20],
    [100, 0, 2, 20],
    [1_000, 0, 2, 4],
    [3_000, 0, 1, 2],
    [8_000, 0, 2, 20],
    [10, 10, 10, 20],
    [1_000, 10, 10, 20],
    [10_000, 50, 50, 20],
    [100_000, 10, 10, 20],
    [1_000_000, 10, 10, 5],
];
/// Both peers' BFGS multiplies whole matrices, which above this size takes seconds an iteration.
const MAX_DENSE_PEER: usize = 3_000;

const HEADER: [&str; 7] = ["Case", "Ours, µs", "SciPy, µs", "argmin, µs", "Ratio", "Stream, µs", "Ours over stream"];

/// What each side prints. Only ours measures the stream.
#[derive(Deserialize)]
struct Timing {
    seconds: f64,
    bound: Option<f64>,
}

/// Seconds.
#[derive(Deserialize, Serialize)]
struct Measurement {
    ours: f64,
    stream: f64,
    scipy: Option<f64>,
    argmin: Option<f64>,
}

pub(crate) fn run(shell: &Shell, args: BenchArgs) -> Result<()> {
    let all = CASES.map(|case @ [n, memory, ..]| match memory {
        0 => (format!("bfgs-{n}"), case),
        _ => (format!("lbfgs{memory}-{n}"), case),
    });
    let chosen = workspace::select(&all, &args.only, |(name, _)| name)?;
    let names = all.each_ref().map(|(name, _)| name.as_str());
    let mut results = Results::load("benchmarks/optimizer-results.json")?;

    // Every build and download comes first, so that none runs beside a timing.
    let python = python::interpreter(shell, &["jax"])?;
    let target = workspace::target(shell)?.join("argmin-peer");
    cmd!(
        shell,
        "cargo build --release --locked --manifest-path benchmarks/argmin_peer/Cargo.toml --target-dir {target}"
    )
    .run()?;
    let our_bench = || cmd!(shell, "cargo bench --package seamline-quasi-newton --bench iteration");
    our_bench().arg("--no-run").run()?;
    for variable in ["RAYON_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MATMUL_NUM_THREADS"] {
        shell.set_var(variable, thread::available_parallelism()?.to_string());
    }
    let conditions = format!("{}; median of {}.", results::describe_machine(shell)?, args.rounds);

    for (name, case @ [n, memory, ..]) in chosen {
        eprintln!("{name}");
        let arguments = &case.map(|number| number.to_string());
        // The sides take turns, so that a slow spell of the machine falls on all.
        let (mut ours, mut scipy, mut argmin) = (Vec::<Timing>::new(), Vec::new(), Vec::new());
        for _ in 0..args.rounds.get() {
            ours.push(read_json(our_bench().arg("--").args(arguments))?);
            if *memory > 0 || *n <= MAX_DENSE_PEER {
                scipy.push(read_json(cmd!(shell, "{python} benchmarks/scipy_peer.py {arguments...}"))?);
                argmin.push(read_json(cmd!(shell, "{target}/release/argmin-peer {arguments...}"))?);
            }
        }
        let time = |runs: &[Timing]| median(runs.iter().map(|run| run.seconds));
        let bounds: Vec<_> = ours.iter().map(|run| run.bound).collect::<Option<_>>().context("no bound was printed")?;
        let [scipy, argmin] = [scipy, argmin].map(|runs| (!runs.is_empty()).then(|| time(&runs)));
        let measurement = Measurement { ours: time(&ours), stream: median(bounds), scipy, argmin };
        results.record(name, measurement, &conditions, &names);
        results.save()?;
    }
    let table = results.table(&HEADER, |row| Some(cells(row)));
    println!("\n{table}");
    results::publish("docs/performance.md", "optimizers", &table)
}

fn cells(row: &Row<Measurement>) -> Vec<String> {
    let Measurement { ours, stream, scipy, argmin } = row.measured;
    let micros = |seconds: Option<f64>| seconds.map_or(BLANK.into(), |seconds| figure(1e6 * seconds));
    let times = |ratio: f64| format!("{}x", figure(ratio));
    let ratio = scipy.zip(argmin).map_or(BLANK.into(), |(scipy, argmin)| times(scipy.min(argmin) / ours));
    let name = format!("`{}`", row.name);
    vec![name, micros(Some(ours)), micros(scipy), micros(argmin), ratio, micros(Some(stream)), times(ours / stream)]
}
