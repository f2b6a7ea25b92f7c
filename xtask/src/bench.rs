//! `cargo xtask bench`: times training steps against the peers, and writes the table in the docs.

mod measurement;
mod workload;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use xshell::{Shell, cmd};

use self::measurement::{HEADER, Measurement, PeerTime};
use self::workload::{Engine, Precision, Workload};
use crate::libtorch::Device;
use crate::python;
use crate::results::{self, Results};
use crate::statistics::median;
use crate::workspace::{self, BenchArgs, read_json};

/// What `seamline bench --json` prints.
#[derive(Deserialize)]
struct Ours {
    ms_per_step: f64,
    parameters: u64,
    /// The torch engine does not count its operations.
    gflop_per_step: Option<f64>,
    peak_memory_mb: f64,
}

/// What `python -m peer` prints.
#[derive(Deserialize)]
struct Theirs {
    ms_per_step: f64,
    parameters: u64,
    library: String,
}

/// The machine's best large matrix product on all threads.
#[derive(Deserialize)]
struct Peak {
    f32_gflops: f64,
    f64_gflops: f64,
}

pub(crate) fn run(shell: &Shell, args: BenchArgs) -> Result<()> {
    let all = workload::load_all()?;
    let chosen = workspace::select(&all, &args.only, |workload| &workload.name)?;
    let names = Vec::from_iter(all.iter().map(|workload| workload.name.as_str()));
    let mut results = Results::load("benchmarks/results.json")?;

    let bench = Bench::prepare(shell, &chosen, args.rounds.get())?;
    for (index, workload) in chosen.iter().enumerate() {
        eprintln!("[{}/{}] {}", index + 1, chosen.len(), workload.name);
        let measurement = bench.measure(workload).with_context(|| workload.name.clone())?;
        results.record(&workload.name, measurement, &bench.conditions, &names);
        results.save()?;
    }
    let table = results.table(&HEADER, |row| Some(row.measured.cells(&row.name)));
    println!("\n{table}");
    results::publish("docs/performance.md", "bench", &table)
}

struct Bench<'a> {
    shell: &'a Shell,
    rounds: usize,
    binaries: BTreeMap<Engine, PathBuf>,
    interpreters: BTreeMap<Engine, PathBuf>,
    jax_cache: PathBuf,
    peak: Peak,
    conditions: String,
}

impl<'a> Bench<'a> {
    /// Does every build and download, so that none runs beside a timing.
    fn prepare(shell: &'a Shell, workloads: &[&Workload], rounds: usize) -> Result<Self> {
        let folder = workspace::target(shell)?.join("bench");
        let mut binaries = BTreeMap::new();
        let mut interpreters = BTreeMap::new();
        for &Workload { engine, peer, .. } in workloads {
            // The native rows use a plain build, whose memory does not include libtorch's.
            if !binaries.contains_key(engine) {
                let torch = (*engine == Engine::Torch).then_some(Device::Cpu);
                binaries.insert(*engine, workspace::build(shell, torch, &folder)?);
            }
            if peer.is_some() && !interpreters.contains_key(engine) {
                interpreters.insert(*engine, python::interpreter(shell, &[engine.peer_library()])?);
            }
        }
        let peak_bench = || cmd!(shell, "cargo bench --package seamline-engine --bench peak");
        peak_bench().arg("--no-run").run()?;
        let peak: Peak = read_json(peak_bench())?;
        let conditions = describe_conditions(shell, &peak, rounds)?;
        let jax_cache = folder.join("jax");
        Ok(Self { shell, rounds, binaries, interpreters, jax_cache, peak, conditions })
    }

    /// The sides take turns, so that a slow spell of the machine falls on both.
    fn measure(&self, workload: &Workload) -> Result<Measurement> {
        let (mut ours, mut theirs, mut on_grids) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..self.rounds {
            let our_run = self.time_ours(workload, workload.steps, None)?;
            if let Some(peer) = &workload.peer {
                let their_run = self.time_theirs(workload, peer)?;
                let (here, there) = (our_run.parameters, their_run.parameters);
                ensure!(here == there, "we have {here} parameters and the peer has {there}");
                theirs.push(their_run);
            }
            if let Some(steps) = workload.grid_steps {
                on_grids.push(self.time_ours(workload, steps, Some("--no-grid-free"))?);
            }
            ours.push(our_run);
        }

        let time = |runs: &[Ours]| median(runs.iter().map(|run| run.ms_per_step));
        let peak = match workload.precision {
            Precision::F32 => self.peak.f32_gflops,
            Precision::F64 => self.peak.f64_gflops,
        };
        Ok(Measurement {
            ms: time(&ours),
            grid_ms: workload.grid_steps.map(|_| time(&on_grids)),
            peer: theirs.first().map(|first| PeerTime {
                library: first.library.clone(),
                ms: median(theirs.iter().map(|run| run.ms_per_step)),
            }),
            share_of_peak: ours[0].gflop_per_step.map(|gflop| 1e3 * gflop / time(&ours) / peak),
            peak_memory_mb: median(ours.iter().map(|run| run.peak_memory_mb)),
        })
    }

    fn time_ours(&self, workload: &Workload, steps: u64, flag: Option<&str>) -> Result<Ours> {
        let binary = &self.binaries[&workload.engine];
        let arguments = workload.our_arguments(steps);
        read_json(cmd!(self.shell, "{binary} bench {arguments...} {flag...} --json"))
    }

    fn time_theirs(&self, workload: &Workload, peer: &workload::Peer) -> Result<Theirs> {
        let python = &self.interpreters[&workload.engine];
        let arguments = workload.peer_arguments(peer);
        // A fresh environment, so that PyTorch loads its own libraries and not our pruned ones.
        let shell = Shell::new()?;
        shell.change_dir(workspace::root().join("benchmarks"));
        read_json(
            cmd!(shell, "{python} -m peer {arguments...} --timing-only")
                .env("JAX_COMPILATION_CACHE_DIR", &self.jax_cache)
                .env("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0"),
        )
    }
}

fn describe_conditions(shell: &Shell, peak: &Peak, rounds: usize) -> Result<String> {
    let machine = results::describe_machine(shell)?;
    let Peak { f32_gflops, f64_gflops } = peak;
    Ok(format!("{machine}; peak {f32_gflops:.0} GFLOP/s in f32 and {f64_gflops:.0} in f64; median of {rounds}."))
}
