//! `cargo xtask calibrate`: compares the errors that runs estimate with their true errors.

mod family;
mod figures;
mod mode;
mod sample;
mod true_error;

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rayon::iter::{ParallelBridge, ParallelIterator};
use serde::{Deserialize, Serialize};
use xshell::Shell;

use self::family::Problem;
use self::figures::Figures;
use self::mode::Mode;
use self::true_error::Statement;
use crate::seamline::Seamline;
use crate::{cache, results, workspace};

/// The families that `--quick` runs. Each is solved in a moment without a time limit.
const QUICK: [&str; 12] = [
    "outflow",
    "interior",
    "hartmann",
    "narrow-source",
    "fin",
    "cantilever",
    "rail",
    "seasons",
    "bratu",
    "hidden-mode",
    "decay-chain",
    "round-inclusion",
];
/// How long a run may go on past its time limit before it counts as hanging.
const GRACE: Duration = Duration::from_secs(120);

#[derive(clap::Parser)]
pub(crate) struct Args {
    /// Decides the problems' sizes and parameters, and is the seed of the runs.
    #[arg(long, default_value = "1")]
    seed: u64,
    /// How many problems to generate. The families take turns.
    #[arg(long, default_value = "300")]
    count: usize,
    /// Keep only the problems of this kind or family: a folder or a file's stem in benchmarks/calibration. May be repeated.
    #[arg(long, value_name = "KIND")]
    only: Vec<String>,
    /// Run the problems only in this way. May be repeated.
    #[arg(long)]
    mode: Vec<Mode>,
    /// The `seamline` to run, in place of a release build.
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
    /// How many runs go on at once, each on one thread.
    #[arg(long, default_value = "2")]
    jobs: NonZeroUsize,
    /// The time limit of a run.
    #[arg(long, default_value = "2", value_name = "SECONDS")]
    time_limit: f64,
    /// Write the problem files to this folder, and run nothing.
    #[arg(long, value_name = "DIR")]
    write: Option<PathBuf>,
    /// Run the slice of `cargo xtask test`: one problem from each of a few families, with no time limits.
    #[arg(long, conflicts_with_all = ["count", "only", "mode", "time_limit", "publish"])]
    quick: bool,
    /// Update the table in docs/accuracy.md.
    #[arg(long, conflicts_with_all = ["only", "mode", "write"])]
    publish: bool,
}

/// One problem, run in one way.
struct Trial<'a> {
    problem: &'a Problem,
    file: PathBuf,
    mode: Mode,
    /// The arguments of `solve` after the file.
    options: Vec<String>,
}

/// A trial's result, or why it has none.
type Outcome = Result<Measured, String>;

#[derive(Deserialize, Serialize)]
struct Measured {
    converged: bool,
    stop_reason: String,
    seconds: f64,
    fields: Vec<FieldError>,
}

/// Relative L2 errors of the worst subdomain over all of the time, leaving out an offset.
#[derive(Deserialize, Serialize)]
struct FieldError {
    name: String,
    estimate: Option<f64>,
    error: f64,
    /// The standard error of `error`, as a share of it.
    uncertainty: f64,
}

pub(crate) fn quick(shell: &Shell, binary: &Path) -> Result<()> {
    let args = <Args as clap::Parser>::parse_from(["calibrate", "--quick"]);
    run(shell, Args { binary: Some(binary.to_owned()), ..args })
}

pub(crate) fn run(shell: &Shell, args: Args) -> Result<()> {
    ensure!(args.time_limit > 0.0 && args.time_limit <= 1e6, "--time-limit: expected seconds above 0, up to 1e6");
    let problems = generate(&args)?;
    let home = workspace::target(shell)?.join("calibration");
    let folder = args
        .write
        .as_ref()
        .map(std::path::absolute)
        .transpose()?
        .unwrap_or_else(|| home.join(format!("seed-{}", args.seed)));
    let mut trials = Vec::new();
    for problem in &problems {
        let file = folder.join(format!("{}.yaml", problem.name));
        shell.write_file(&file, &problem.text)?;
        let time_limit = (!args.quick).then_some(args.time_limit);
        for mode in Mode::of(problem, args.quick).filter(|mode| args.mode.is_empty() || args.mode.contains(mode)) {
            trials.push(Trial { problem, file: file.clone(), mode, options: mode.options(problem, time_limit) });
        }
    }
    if args.write.is_some() {
        println!("Wrote {} problems to {}", problems.len(), folder.display());
        return Ok(());
    }
    ensure!(!trials.is_empty(), "these options leave nothing to run");

    let binary = workspace::given_or_built(shell, args.binary.as_deref(), &home)?;
    // This program's own build decides how the true errors are measured.
    let read = |path: &Path| fs::read(path).with_context(|| format!("cannot read {}", path.display()));
    let build = cache::key((read(&binary)?, read(&std::env::current_exe()?)?));
    let runs = shell.create_dir(home.join(format!("build-{build}")))?;
    let seamline = Seamline { binary, threads: 1, patience: Duration::from_secs_f64(args.time_limit) + GRACE };
    let outcomes = measure_all(&seamline, &trials, &runs, args.jobs)?;

    let rows = Vec::from_iter(trials.iter().zip(&outcomes));
    println!("\n{}", figures::table(&rows, "Family", |trial| &trial.problem.family));
    let by_kind = figures::table(&rows, "Kind", |trial| &trial.problem.kind);
    let by_mode = figures::table(&rows, "Run", |trial| trial.mode.name());
    let overall = Figures::of(outcomes.iter());
    println!("{by_kind}\n{by_mode}\n{}\n{}", figures::offenders(&rows), overall.against_targets());
    if args.publish {
        let machine = results::describe_machine(shell)?;
        let conditions =
            format!("{} problems from seed {}, with {} s a run", problems.len(), args.seed, args.time_limit);
        let text = format!("{}\n{by_mode}\n{by_kind}\n{conditions}. {machine}.\n", overall.against_targets());
        results::publish("docs/accuracy.md", "calibration", &text)?;
    }
    ensure!(overall.meet_targets(), "the estimates miss a target");
    Ok(())
}

fn generate(args: &Args) -> Result<Vec<Problem>> {
    let families = family::load_all()?;
    if args.quick {
        return family::generate(&families, args.seed, families.len(), &QUICK.map(String::from));
    }
    family::generate(&families, args.seed, args.count, &args.only)
}

/// The outcomes, in the order of the trials.
fn measure_all(seamline: &Seamline, trials: &[Trial], runs: &Path, jobs: NonZeroUsize) -> Result<Vec<Outcome>> {
    let measure = |(index, trial): (usize, &Trial)| {
        let outcome = trial.outcome(seamline, runs)?;
        let name = &trial.problem.name;
        eprintln!("[{}/{}] {name}, {}: {}", index + 1, trials.len(), trial.mode.name(), figures::describe(&outcome));
        Ok((index, outcome))
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.get()).build()?;
    let mut outcomes: Vec<_> =
        pool.install(|| trials.iter().enumerate().par_bridge().map(measure).collect::<Result<_>>())?;
    outcomes.sort_by_key(|(index, _)| *index);
    Ok(outcomes.into_iter().map(|(_, outcome)| outcome).collect())
}

impl Trial<'_> {
    /// A result that `runs` already holds is used again. A failure is not kept, since an interruption looks like one.
    fn outcome(&self, seamline: &Seamline, runs: &Path) -> Result<Outcome> {
        let key = cache::key((&self.problem.text, &self.options));
        let name = format!("{}-{}-{key}", self.problem.name, self.mode.name());
        let record = runs.join(format!("{name}.json"));
        if record.exists() {
            return Ok(Ok(workspace::read_data(&record)?));
        }
        let scratch = runs.join(name);
        fs::create_dir_all(&scratch)?;
        let outcome = self.measure(seamline, &scratch.join("run"));
        fs::remove_dir_all(&scratch)?;
        if let Ok(measured) = &outcome {
            workspace::write_whole(&record, serde_json::to_string(measured)?)?;
        }
        Ok(outcome.map_err(|error| format!("{error:#}")))
    }

    fn measure(&self, seamline: &Seamline, run: &Path) -> Result<Measured> {
        let statement = Statement::read(seamline, &self.file)?;
        // The solver is not shown the answer.
        let problem = [self.file.display().to_string(), "--set=reference=null".to_owned()];
        let summary = seamline.solve(problem.iter().chain(&statement.labels()).chain(&self.options), run)?;
        let errors = statement.true_errors(seamline, run)?;
        let field = |(name, found): (&String, true_error::TrueError)| FieldError {
            name: name.clone(),
            estimate: summary.estimated_error.get(name).copied().flatten(),
            error: found.error,
            uncertainty: found.uncertainty,
        };
        Ok(Measured {
            fields: statement.fields.iter().zip(errors).map(field).collect(),
            converged: summary.verdict == "converged",
            stop_reason: summary.stop_reason,
            seconds: summary.seconds,
        })
    }
}
