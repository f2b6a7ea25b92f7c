//! The time of a step in each row, measured as `seamline bench` does it.

use std::collections::BTreeMap;

use anyhow::Result;
use seamline_pde_zoo::Problem;
use seamline_trainer::{Backend, Options, bench};
use serde::{Deserialize, Serialize};
use sysinfo::{CpuRefreshKind, RefreshKind, System};

use crate::experiment::Experiment;
use crate::measure::{Measure, rounded};

/// About how long each row is timed for.
const MILLISECONDS: f64 = 300.0;
/// The steps of the trial that tells how many fit in that time, and the fewest that are timed.
const FEWEST_STEPS: usize = 10;

#[derive(Deserialize, Serialize)]
pub(crate) struct Times {
    pub(crate) machine: String,
    /// By row.
    pub(crate) ms_per_step: BTreeMap<String, f64>,
}

/// `None` for an experiment that shows no times.
pub(crate) fn measure(experiment: &Experiment, backend: Backend) -> Result<Option<Times>> {
    if !experiment.measures().any(|measure| measure == Measure::Time) {
        return Ok(None);
    }
    eprintln!("Timing the steps of {}", experiment.name);
    let options = Options { backend, ..Options::default() };
    let pool = rayon::ThreadPoolBuilder::new().build()?;
    let mut ms_per_step = BTreeMap::new();
    for (row, problem) in experiment.plan.rows.iter().zip(experiment.unscored().problems()?) {
        // Work handed to a pool from outside it would wake a worker, and sleep, at every step.
        ms_per_step.insert(row.label.clone(), pool.install(|| time(&problem, &options))?);
    }
    Ok(Some(Times { machine: machine(backend, pool.current_num_threads()), ms_per_step }))
}

fn time(problem: &Problem, options: &Options) -> Result<f64> {
    let trial = bench(problem, options, None, Some(FEWEST_STEPS))?;
    let steps = FEWEST_STEPS.max((MILLISECONDS / trial.ms_per_step) as usize);
    Ok(rounded(bench(problem, options, None, Some(steps))?.ms_per_step))
}

fn machine(backend: Backend, threads: usize) -> String {
    let system = System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
    let cpu = system.cpus().first().map_or("an unnamed CPU", |cpu| cpu.brand());
    match backend {
        Backend::Native(_) => format!("the native engine, on {threads} threads of {cpu}"),
        Backend::Torch(_) => format!("the torch engine, on a CUDA device beside {cpu}"),
        Backend::Auto => format!("{threads} threads of {cpu}, and a CUDA device for large steps"),
    }
}
