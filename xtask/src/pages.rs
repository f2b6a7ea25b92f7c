//! `cargo xtask pages`: checks reports in Chromium, and exports with readers that share no code with Seamline.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::{python, text, workspace};

const CHECKS: &str = "benchmarks/checks";
const NO_CHROMIUM: &str = "the checks of reports need chromium on PATH";

/// The runs that are checked: a name, a problem, and the options that make it quick.
const RUNS: [(&str, &str, &[&str]); 11] = [
    ("slab", "two-layer-slab", &[]),
    (
        "swapped",
        "two-layer-slab",
        &["--set=subdomains.glass.parameters.k=400", "--set=subdomains.copper.parameters.k=1"],
    ),
    ("line", "inverse-diffusivity", &[]),
    ("plate", "cooling-plate", &["--tolerance=1e-3"]),
    ("solid", "benchmarks/checks/problems/warming-block.yaml", &["--tolerance=1e-2"]),
    ("networks", "paper/helmholtz2d", &["--set=training.phases=[{optimizer: adam, steps: 20}]"]),
    ("vectors", "benchmarks/checks/problems/shaken-sheet.yaml", &["--tolerance=1e-2"]),
    ("modes", "benchmarks/checks/problems/drum.yaml", &["--tolerance=1e-2"]),
    ("oscillator", "benchmarks/checks/problems/spring.yaml", &[]),
    ("ranges", "benchmarks/checks/problems/growing-plate.yaml", &["--tolerance=1e-3"]),
    ("many-ranges", "benchmarks/checks/problems/loaded-rod.yaml", &["--tolerance=1e-3"]),
];
/// The runs that are compared with each other.
const COMPARISONS: [&[&str]; 2] = [&["slab", "swapped", "ranges"], &["plate", "solid", "line", "slab", "networks"]];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Instead, print the size of each built-in problem's report and the time that it takes to make.
    #[arg(long)]
    measure: bool,
    /// The `seamline` to use [default: a release build].
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
}

pub(crate) fn run(shell: &Shell, args: Args) -> Result<()> {
    let seamline = workspace::given_or_built(shell, args.binary.as_deref(), &workspace::target(shell)?.join("pages"))?;
    if args.measure { measure(shell, &seamline) } else { check(shell, &seamline) }
}

/// Without Chromium this warns and leaves out the reports, unless `CI` is set.
pub(crate) fn check(shell: &Shell, seamline: &Path) -> Result<()> {
    let folder = workspace::target(shell)?.join("pages/runs");
    shell.remove_path(&folder)?;
    for (name, problem, options) in RUNS {
        solve(shell, seamline, problem, &folder.join(name), options)?;
    }
    let runs = RUNS.map(|(name, ..)| folder.join(name));
    let mut pages = Vec::from_iter(runs.iter().map(|run| run.join("report.html")));
    for names in COMPARISONS {
        let page = folder.join(format!("{}.html", names.join("-")));
        let _runs = shell.push_dir(&folder);
        cmd!(shell, "{seamline} report {names...} --out {page}").ignore_stdout().run()?;
        pages.push(page);
    }

    let python = python::interpreter(shell, &["readers"])?;
    cmd!(shell, "{python} {CHECKS}/readers.py {seamline} {runs...}").run()?;
    let answers = |program: &&str| cmd!(shell, "{program} --version").ignore_stderr().read().is_ok();
    if ["chromium", "chromium-browser"].iter().any(answers) {
        cmd!(shell, "{python} -B {CHECKS}/browser.py {seamline} {pages...}").run()?;
    } else {
        ensure!(shell.var_os("CI").is_none(), NO_CHROMIUM);
        eprintln!("\nWARNING: REPORTS WERE NOT TESTED IN A BROWSER: {NO_CHROMIUM}");
    }
    Ok(())
}

/// A run that is untrusted will do.
fn solve(shell: &Shell, seamline: &Path, problem: &str, out: &Path, options: &[&str]) -> Result<()> {
    let output =
        cmd!(shell, "{seamline} solve {problem} --out {out} --force --quiet {options...}").ignore_status().output()?;
    ensure!(matches!(output.status.code(), Some(0 | 3)), "{problem}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}

fn measure(shell: &Shell, seamline: &Path) -> Result<()> {
    let run = workspace::target(shell)?.join("pages/measured");
    let listing = cmd!(shell, "{seamline} zoo").read()?;
    let mut rows = Vec::new();
    for name in listing.lines().filter_map(|line| line.split_whitespace().next()) {
        solve(shell, seamline, name, &run, &["--time-limit=5"])?;
        let start = Instant::now();
        cmd!(shell, "{seamline} report {run}").read()?;
        let seconds = start.elapsed().as_secs_f64();
        let megabytes = fs::metadata(run.join("report.html"))?.len() as f64 / 1e6;
        rows.push(vec![name.to_owned(), text::figure(megabytes), text::figure(seconds)]);
    }
    print!("{}", text::render(&["Problem", "MB", "Seconds"], &rows));
    Ok(())
}
