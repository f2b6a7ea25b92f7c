//! The options that several commands take.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum, value_parser};
use rayon::{ThreadPool, ThreadPoolBuilder};
use seamline_pde_zoo::{Diagnostics, Problem, Range, Source};
use seamline_trainer::{Backend, Device, GridFree, Ranks, Run};

use crate::failure::Failure;

const MAX_THREADS: i64 = 1024;
/// Commands run on a worker, so workers get the stack that a main thread has.
const STACK_BYTES: usize = 8 << 20;

/// Where to compute.
#[derive(Args)]
#[command(next_help_heading = "Machine")]
pub(crate) struct Machine {
    /// Worker threads [default: one a core, or under MPI one a rank]
    #[arg(long, global = true, value_name = "N", value_parser = value_parser!(u16).range(1..=MAX_THREADS))]
    threads: Option<u16>,
    /// What trains; auto is torch for large steps where CUDA works, and native otherwise
    #[arg(long, global = true, value_enum, default_value_t = EngineName::Auto)]
    engine: EngineName,
    /// Where to train: cpu, cuda, cuda:INDEX or stand-in; all but cpu imply the torch engine
    #[arg(long, global = true)]
    device: Option<Device>,
}

#[derive(Clone, Copy, ValueEnum)]
enum EngineName {
    Auto,
    Native,
    Torch,
}

impl Machine {
    pub(crate) fn backend(&self) -> Result<Backend, Failure> {
        let refuse = |message: &str| Err(Failure::BadInput(message.to_owned()));
        let backend = match (self.engine, self.device) {
            (EngineName::Auto, None) => Backend::fastest(),
            (EngineName::Torch, None | Some(Device::Cpu)) => Backend::Torch(Device::Cpu),
            (_, None | Some(Device::Cpu)) => Backend::Native(GridFree::default()),
            (EngineName::Native, Some(_)) => {
                return refuse("the native engine runs on the CPU alone; any other `--device` needs `--engine torch`");
            }
            (_, Some(device)) => Backend::Torch(device),
        };
        if matches!(backend, Backend::Torch(_)) && !cfg!(feature = "torch") {
            return refuse("`--engine torch` and `--device cuda` need a build with the feature `torch`");
        }
        Ok(backend)
    }

    pub(crate) fn pool(&self, ranks: &Ranks) -> Result<ThreadPool, Failure> {
        let threads = self.threads.map_or(if ranks.is_alone() { 0 } else { 1 }, usize::from);
        thread_pool(threads).map_err(Failure::Other)
    }
}

/// Starts so many worker threads, or for 0 one a core. The error is a message.
pub fn thread_pool(threads: usize) -> Result<ThreadPool, String> {
    let builder = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
    builder.build().map_err(|error| format!("cannot start the worker threads: {error}"))
}

/// A problem, with changes.
#[derive(Args)]
pub(crate) struct ProblemArgs {
    /// A problem file, or a built-in that `seamline zoo` lists
    #[arg(value_name = "PROBLEM")]
    path: PathBuf,
    /// Overrides a value of the file, as in training.phases.0.steps=1000; may be repeated
    #[arg(long = "set", value_name = "KEY=VALUE")]
    assignments: Vec<String>,
}

impl ProblemArgs {
    pub(crate) fn source(&self) -> Source {
        self.assignments.iter().fold(Source::open(&self.path), Source::set)
    }

    pub(crate) fn load(&self) -> Result<Problem, Diagnostics> {
        self.source().load()
    }
}

/// Values for the ranges of a run.
#[derive(Args)]
pub(crate) struct RangeValues {
    /// Fixes a range, as in h=20; may be repeated, or list several with commas between them
    #[arg(long = "at", value_name = "RANGE=VALUE", value_delimiter = ',', value_parser = range_value)]
    pub(crate) given: Vec<(String, f64)>,
}

impl RangeValues {
    /// The value of each range that has one.
    pub(crate) fn by_range(&self, run: &Run) -> Result<Vec<Option<f64>>, Failure> {
        Ok(Range::by_name(&run.problem.ranges, &self.given)?)
    }

    /// The value of every range.
    pub(crate) fn all(&self, run: &Run) -> Result<Vec<f64>, Failure> {
        let values = run.problem.ranges.iter().zip(self.by_range(run)?);
        let missing = |range: &Range| seamline_results::Error::FreeRange(range.name.clone()).into();
        values.map(|(range, value)| value.ok_or_else(|| missing(range))).collect()
    }

    /// The run with every range fixed.
    pub(crate) fn fix(&self, run: Run) -> Result<Run, Failure> {
        let values = self.all(&run)?;
        Ok(if values.is_empty() { run } else { run.at(&values)? })
    }
}

fn range_value(argument: &str) -> Result<(String, f64), &'static str> {
    let (name, value) = argument.split_once('=').ok_or("expected a range and its value, such as h=20")?;
    let value = value.trim().parse().ok().filter(|value: &f64| value.is_finite());
    Ok((name.trim().to_owned(), value.ok_or("expected a number after `=`")?))
}

/// Parses a time limit.
pub(crate) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a positive number of seconds")
}

/// Parses a relative error to reach.
pub(crate) fn tolerance(text: &str) -> Result<f64, &'static str> {
    let tolerance = text.parse().ok().filter(|&tolerance: &f64| tolerance > 0.0 && tolerance < 1.0);
    tolerance.ok_or("expected a relative error between 0 and 1, such as 1e-4")
}
