#![doc = include_str!("../README.md")]

mod accuracy;
mod bench;
mod bench_optimizers;
mod bench_python;
mod bench_surgery;
mod cache;
mod calibrate;
mod gallery;
mod gpu_check;
mod libtorch;
mod package;
mod pages;
mod python;
mod regress;
mod reproduce;
mod results;
mod seamline;
mod test;
mod workspace;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use seamline_plot::{statistics, text};
use xshell::Shell;

/// Seamline's development tasks.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Check formatting, lints and types, and run every test on both engines.
    Test,
    /// Check and test the Python package alone.
    TestPython,
    /// Check short seeded runs against the committed errors.
    Regress(regress::Args),
    /// Train the paper's experiments, and print our errors beside the paper's.
    Reproduce(reproduce::Args),
    /// Time training steps against JAX and PyTorch, and update docs/performance.md.
    Bench(workspace::BenchArgs),
    /// Time BFGS and L-BFGS against SciPy and argmin, and update docs/performance.md.
    BenchOptimizers(workspace::BenchArgs),
    /// Time a wheel of the Python package against the command line and TorchJD.
    BenchPython(bench_python::Args),
    /// Time gradient surgery against TorchJD and conflictfree, and update docs/surgery-performance.md.
    BenchSurgery(bench_surgery::Args),
    /// Measure the default solver, also against NGSolve and DeepXDE, and update docs/accuracy.md.
    Accuracy(accuracy::Args),
    /// Compare the estimated errors with the true ones, on generated problems with known answers.
    Calibrate(calibrate::Args),
    /// Compare CUDA with the CPU and time it beside JAX, here or from a bundle on another host.
    GpuCheck(gpu_check::Args),
    /// Solve each built-in problem briefly, and update docs/gallery.md.
    Gallery(gallery::Args),
    /// Check reports in Chromium, and exports with independent readers.
    Pages(pages::Args),
    /// Run cargo with libtorch, which is installed if it is missing.
    Torch(libtorch::Args),
}

fn main() -> ExitCode {
    match run(Task::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(task: Task) -> Result<()> {
    let shell = Shell::new()?;
    // `torch` stands in for cargo, so the paths in its arguments are the caller's.
    if !matches!(task, Task::Torch(_)) {
        shell.change_dir(workspace::root());
    }
    match task {
        Task::Test => test::run(&shell),
        Task::TestPython => package::run(&shell),
        Task::Regress(args) => regress::run(&shell, args),
        Task::Reproduce(args) => reproduce::run(&shell, args),
        Task::Bench(args) => bench::run(&shell, args),
        Task::BenchOptimizers(args) => bench_optimizers::run(&shell, args),
        Task::BenchPython(args) => bench_python::run(&shell, args),
        Task::BenchSurgery(args) => bench_surgery::run(&shell, args),
        Task::Accuracy(args) => accuracy::run(&shell, args),
        Task::Calibrate(args) => calibrate::run(&shell, args),
        Task::GpuCheck(args) => gpu_check::run(&shell, args),
        Task::Gallery(args) => gallery::run(&shell, args),
        Task::Pages(args) => pages::run(&shell, args),
        Task::Torch(args) => libtorch::run(&shell, args),
    }
}
