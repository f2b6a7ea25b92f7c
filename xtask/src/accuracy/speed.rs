//! The time to reach a tolerance, beside that of the peer in `benchmarks/ngsolve_peer.py`.

use anyhow::{Context, Result};
use seamline_plot::statistics::median;
use seamline_plot::text::figure;
use serde::{Deserialize, Serialize};
use xshell::cmd;

use super::case::Case;
use super::run::Run;
use super::score::Expected;
use super::{Curve, Measurement, Tools};
use crate::workspace::read_json;

/// A time is the median of so many runs.
const ROUNDS: usize = 3;
/// The ladder of tolerances starts here, and falls by factors of ten to a tenth of the case's own.
const LOOSEST: f64 = 1e-1;

#[derive(Deserialize, Serialize)]
pub(super) struct Speed {
    pub(super) tolerance: f64,
    /// Our seconds to that tolerance.
    pub(super) one_thread: f64,
    pub(super) two_threads: f64,
    /// A point for each tolerance, on one thread.
    pub(super) ladder: Curve,
    pub(super) ngsolve: Ngsolve,
}

/// What `ngsolve_peer.py` prints.
#[derive(Deserialize, Serialize)]
pub(super) struct Ngsolve {
    pub(super) library: String,
    /// A point for each setting, on one thread.
    pub(super) curve: Curve,
}

impl Speed {
    /// The seconds and the error of NGSolve's quickest setting that is within the tolerance.
    pub(super) fn ngsolve_at_tolerance(&self) -> Option<[f64; 2]> {
        let within = self.ngsolve.curve.iter().filter(|[_, error]| *error <= self.tolerance);
        within.min_by(|a, b| a[0].total_cmp(&b[0])).copied()
    }
}

impl Tools<'_> {
    pub(super) fn race_ngsolve(&self, case: &Case) -> Result<Measurement> {
        let tolerance = Expected::read(case)?.error.context("expected a line `#= error = ...`")?;
        let run = self.time(case, 1, tolerance)?;
        let two_threads = self.time(case, 2, tolerance)?.seconds;

        let mut ladder = Vec::new();
        let decades = (LOOSEST / tolerance).log10().round() as i32;
        for decade in (-1..=decades).rev() {
            let other = (decade != 0).then(|| self.time(case, 1, tolerance * 10f64.powi(decade))).transpose()?;
            let rung = other.as_ref().unwrap_or(&run);
            ladder.push([rung.seconds, rung.error.context("expected a summary with `relative_l2`")?]);
        }

        let python = self.ngsolve.as_ref().context("NGSolve is not installed")?;
        let problem = &case.problem;
        let peer = cmd!(self.shell, "{python} benchmarks/ngsolve_peer.py {problem}");
        let ngsolve = read_json(peer.env("OMP_NUM_THREADS", "1").env("OPENBLAS_NUM_THREADS", "1"))?;
        let speed = Speed { tolerance, one_thread: run.seconds, two_threads, ladder, ngsolve };
        Ok(Measurement { run: Some(run), speed: Some(speed), ..Measurement::default() })
    }

    /// A run, with the median time of several.
    fn time(&self, case: &Case, threads: usize, tolerance: f64) -> Result<Run> {
        let solve = |_| self.solve_with(case, threads, &[format!("--tolerance={tolerance:.3e}")]).map(Run::from);
        let mut runs = (0..ROUNDS).map(solve).collect::<Result<Vec<_>>>()?;
        let seconds = median(runs.iter().map(|run| run.seconds));
        let run = Run { seconds, ..runs.swap_remove(0) };
        eprintln!("  tolerance {tolerance:.0e}, threads {threads}: {seconds:.3} s, {}", run.verdict);
        Ok(run)
    }
}

/// A sentence on the problems together, or nothing if NGSolve missed a tolerance.
pub(super) fn totals<'a>(speeds: impl Iterator<Item = &'a Speed>) -> String {
    let mut ours = 0.0;
    let mut theirs = 0.0;
    for speed in speeds {
        let Some([seconds, _]) = speed.ngsolve_at_tolerance() else { return String::new() };
        ours += speed.one_thread;
        theirs += seconds;
    }
    let [ours, theirs, ratio] = [ours, theirs, ours / theirs].map(figure);
    format!("\nTogether, on one thread, Seamline takes {ours} s and NGSolve {theirs} s: a ratio of {ratio}.\n")
}
