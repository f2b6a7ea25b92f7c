//! The tables of `docs/accuracy.md`, and its figure.

use std::collections::BTreeMap;

use anyhow::Result;
use seamline_plot::statistics::median;
use seamline_plot::text::{BLANK, figure};
use seamline_plot::{Axis, Figure, Lines, Series};
use xshell::Shell;

use super::case::Table;
use super::run::{Run, largest};
use super::{Measurement, Race};
use crate::results::{self, Results, Row};

const PAGE: &str = "docs/accuracy.md";
/// From the page's folder.
const FIGURE: &str = "figures/accuracy/error-against-time.svg";

pub(super) fn publish(shell: &Shell, results: &Results<Measurement>) -> Result<()> {
    let panels = Vec::from_iter(results.rows().iter().filter_map(|row| Some(panel(row, row.measured.race.as_ref()?))));
    for table in Table::ALL {
        let mut text = results.table(header(table), |row| (row.measured.table == table).then(|| cells(row)));
        println!("\n{text}");
        if table == Table::DeepXde && !panels.is_empty() {
            shell.write_file(format!("docs/{FIGURE}"), Figure::new(3).panels(panels.clone()).to_svg())?;
            text += &format!("\n![Relative L2 error against time]({FIGURE})\n");
        }
        results::publish(PAGE, table.name(), &text)?;
    }
    Ok(())
}

fn header(table: Table) -> &'static [&'static str] {
    match table {
        Table::Targets => &["Problem", "Median error", "Worst error", "Median, s", "Longest, s", "Verdicts"],
        Table::Cases | Table::Further => &["Problem", "Error", "Seconds", "Verdict"],
        Table::DeepXde => &[
            "Problem",
            "Adam + L-BFGS steps",
            "DeepXDE's error",
            "DeepXDE, s",
            "Ours to that error, s",
            "Ratio",
            "Our final error",
            "Ours, s",
        ],
    }
}

fn cells(row: &Row<Measurement>) -> Vec<String> {
    let Measurement { table, runs, description, race } = &row.measured;
    let name = description.iter().fold(format!("`{}`", problem(row)), |name, text| format!("{name}: {text}"));
    let (errors, seconds) = (runs.iter().map(|run| run.error), runs.iter().map(|run| run.seconds));
    let (error, time) = (scientific(median(errors.clone())), figure(median(seconds.clone())));
    match (table, race) {
        (Table::Targets, _) => {
            vec![name, error, scientific(largest(errors)), time, figure(largest(seconds)), verdicts(runs)]
        }
        (_, None) => vec![name, error, time, runs[0].verdict.clone()],
        (_, Some(race)) => [name].into_iter().chain(race_cells(race)).chain([error, time]).collect(),
    }
}

fn race_cells(Race { seamline, deepxde, .. }: &Race) -> [String; 5] {
    let [_, error] = deepxde.curve.last().copied().unwrap_or([f64::NAN; 2]);
    // The peer is not charged for the steps that it takes once it has all but settled.
    let seconds = deepxde.curve.iter().find(|[_, theirs]| *theirs <= 1.1 * error).map_or(f64::NAN, |[time, _]| *time);
    let reached = seamline.iter().find(|[_, ours]| *ours <= error).map(|[ours, _]| *ours);
    [
        format!("{} + {}", deepxde.adam, deepxde.lbfgs),
        scientific(error),
        figure(seconds),
        reached.map_or("never".to_owned(), figure),
        reached.map_or(BLANK.to_owned(), |ours| format!("{}x", figure(seconds / ours))),
    ]
}

/// The prefix only keeps a row's name apart from those of the other tables.
fn problem(row: &Row<Measurement>) -> &str {
    row.name.trim_start_matches("deepxde-")
}

fn scientific(error: f64) -> String {
    format!("{error:.1e}")
}

fn verdicts(runs: &[Run]) -> String {
    let mut counts = BTreeMap::new();
    for run in runs {
        *counts.entry(&run.verdict).or_insert(0) += 1;
    }
    Vec::from_iter(counts.iter().map(|(verdict, count)| format!("{count} {verdict}"))).join(", ")
}

fn panel(row: &Row<Measurement>, race: &Race) -> Lines {
    let title = format!("{}, against {}", problem(row), race.reference);
    let lines = Lines::new(title, Axis::log("seconds"), Axis::log("relative L2 error"))
        .series(Series::new("Seamline", race.seamline.clone()))
        .series(Series::new(&race.deepxde.library, race.deepxde.curve.clone()));
    if race.finite_elements.is_empty() {
        return lines;
    }
    lines.series(Series::new("Finite elements, one thread", race.finite_elements.clone()).dashed().markers())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cells_of(text: &str) -> Vec<String> {
        let row: Row<Measurement> = serde_yaml::from_str(text).unwrap();
        let cells = cells(&row);
        assert_eq!(cells.len(), header(row.measured.table).len());
        cells
    }

    fn run(error: f64, seconds: f64, verdict: &str) -> String {
        format!("{{seed: 1, error: {error:e}, seconds: {seconds}, verdict: {verdict}, stop_reason: stalled}}")
    }

    #[test]
    fn seeds_give_the_median_and_the_worst() {
        let runs = [run(1e-6, 9.0, "converged"), run(3e-2, 1.0, "untrusted"), run(2e-6, 2.0, "converged")].join(",");
        let cells = cells_of(&format!("{{name: a, conditions: c, table: targets, runs: [{runs}]}}"));
        assert_eq!(cells, ["`a`", "2.0e-6", "3.0e-2", "2.00", "9.00", "2 converged, 1 untrusted"]);
    }

    #[test]
    fn the_ratio_counts_to_our_first_record_at_the_peers_final_error() {
        let race = |error: f64| {
            let near = 1.05 * error;
            let peer = format!(
                "{{library: d, threads: 2, adam: 1, lbfgs: 2, curve: [[1, 0.9], [80, {near:e}], [99, {error:e}]]}}"
            );
            let ours = "[[1, 0.5], [2, 0.01], [3, 0.2], [4, 1e-5]]";
            let race = format!("{{reference: r, seamline: {ours}, deepxde: {peer}, finite_elements: []}}");
            let run = run(1e-5, 4.0, "converged");
            cells_of(&format!("{{name: deepxde-a, conditions: c, table: deepxde, runs: [{run}], race: {race}}}"))
        };
        assert_eq!(race(0.02), ["`a`", "1 + 2", "2.0e-2", "80.0", "2.00", "40.0x", "1.0e-5", "4.00"]);
        assert_eq!(race(1e-6)[4..6], ["never", BLANK]);
    }
}
