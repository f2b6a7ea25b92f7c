//! The tables of `docs/accuracy.md`, and its figures.

use anyhow::Result;
use seamline_plot::text::{BLANK, figure};
use seamline_plot::{Axis, Figure, Lines, Series};
use xshell::Shell;

use super::case::{Case, Table};
use super::run::Run;
use super::score::{self, Score};
use super::speed::{self, Speed};
use super::{Measurement, Race};
use crate::results::{self, Results, Row};

const PAGE: &str = "docs/accuracy.md";

/// Rewrites each table in which a row of `chosen` stands.
pub(super) fn publish(shell: &Shell, results: &Results<Measurement>, all: &[Case], chosen: &[&Case]) -> Result<()> {
    let mut texts = Vec::new();
    for table in Table::ALL.into_iter().filter(|&table| chosen.iter().any(|case| case.table == table)) {
        let rows = || results.rows().iter().filter(|row| row.measured.table == table);
        let mut text = results.table(header(table), |row| (row.measured.table == table).then(|| cells(row)));
        text += &match table {
            Table::Speed => speed::totals(rows().filter_map(|row| row.measured.speed.as_ref())),
            Table::Hard | Table::Outside => score::totals(rows().filter_map(|row| row.measured.score.as_ref())),
            _ => String::new(),
        };
        println!("\n{text}");
        if table == Table::DeepXde {
            let panels = rows().filter_map(|row| Some(deepxde_panel(row, row.measured.race.as_ref()?)));
            text += &draw(shell, "error-against-time", panels)?;
        } else if table == Table::Speed {
            let deepxde = |row: &Row<Measurement>| {
                let name = all.iter().find(|case| case.name == row.name)?.same_as.as_ref()?;
                results.rows().iter().find(|other| other.name == *name)?.measured.race.as_ref()
            };
            let panels = rows().filter_map(|row| Some(speed_panel(row, row.measured.speed.as_ref()?, deepxde(row))));
            text += &draw(shell, "speed", panels)?;
        }
        texts.push((table, text));
    }
    texts.iter().try_for_each(|(table, text)| results::publish(PAGE, table.name(), text))
}

/// Writes a figure, and returns the line that shows it in the page.
fn draw(shell: &Shell, name: &str, panels: impl Iterator<Item = Lines>) -> Result<String> {
    let path = format!("figures/accuracy/{name}.svg");
    shell.write_file(format!("docs/{path}"), Figure::new(3).panels(panels).to_svg())?;
    Ok(format!("\n![Relative L2 error against time]({path})\n"))
}

fn header(table: Table) -> &'static [&'static str] {
    match table {
        Table::Targets | Table::Cases | Table::Further => &["Problem", "Error", "Estimate", "Seconds", "Verdict"],
        Table::DeepXde => &[
            "Problem",
            "Adam + L-BFGS steps",
            "DeepXDE's error",
            "DeepXDE, s",
            "Ours to that error, s",
            "Ratio",
            "Our final error",
            "Our estimate",
            "Ours, s",
        ],
        Table::Speed => &[
            "Problem",
            "Tolerance",
            "Our error",
            "Our estimate",
            "Ours, s",
            "NGSolve's error",
            "NGSolve, s",
            "Ratio",
            "Ours on two threads, s",
            "Gain",
        ],
        Table::Hard | Table::Outside => &["Problem", "Errors (targets)", "Estimate", "CPU, s", "Verdict", "Result"],
    }
}

fn cells(row: &Row<Measurement>) -> Vec<String> {
    let Measurement { run, description, race, speed, score, .. } = &row.measured;
    let name = description.iter().fold(format!("`{}`", problem(row)), |name, text| format!("{name}: {text}"));
    let [error, estimate, seconds, verdict] = run_cells(run.as_ref());
    let mut cells = vec![name];
    if let Some(race) = race {
        cells.extend(race_cells(race));
        cells.extend([error, estimate, seconds]);
    } else if let Some(speed) = speed {
        cells.extend([format!("{:e}", speed.tolerance), error, estimate]);
        cells.extend(speed_cells(speed));
    } else if let Some(score) = score {
        cells.extend([checks_cell(score), estimate, seconds, verdict, score.outcome.name().to_owned()]);
    } else {
        cells.extend([error, estimate, seconds, verdict]);
    }
    cells
}

fn run_cells(run: Option<&Run>) -> [String; 4] {
    [
        or_blank(run.and_then(|run| run.error), scientific),
        or_blank(run.and_then(|run| run.estimate), scientific),
        or_blank(run.map(|run| run.seconds), figure),
        or_blank(run, |run| run.verdict.clone()),
    ]
}

fn speed_cells(speed: &Speed) -> [String; 6] {
    let peer = speed.ngsolve_at_tolerance();
    [
        figure(speed.one_thread),
        or_blank(peer, |[_, error]| scientific(error)),
        or_blank(peer, |[seconds, _]| figure(seconds)),
        or_blank(peer, |[seconds, _]| times(speed.one_thread / seconds)),
        figure(speed.two_threads),
        times(speed.one_thread / speed.two_threads),
    ]
}

fn checks_cell(score: &Score) -> String {
    let check = |check: &score::Check| format!("{} ({:e})", or_blank(check.error, scientific), check.target);
    Vec::from_iter(score.checks.iter().map(check)).join(", ")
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
        or_blank(reached, |ours| times(seconds / ours)),
    ]
}

/// The prefix only keeps a row's name apart from those of the other tables.
fn problem(row: &Row<Measurement>) -> &str {
    row.name.strip_prefix(&format!("{}-", row.measured.table.name())).unwrap_or(&row.name)
}

fn scientific(error: f64) -> String {
    format!("{error:.1e}")
}

fn times(ratio: f64) -> String {
    format!("{}x", figure(ratio))
}

fn or_blank<T>(value: Option<T>, write: impl FnOnce(T) -> String) -> String {
    value.map_or(BLANK.to_owned(), write)
}

fn error_against_time(title: String) -> Lines {
    Lines::new(title, Axis::log("seconds"), Axis::log("relative L2 error"))
}

fn deepxde_panel(row: &Row<Measurement>, race: &Race) -> Lines {
    let lines = error_against_time(format!("{}, against {}", problem(row), race.reference))
        .series(Series::new("Seamline", race.seamline.clone()))
        .series(Series::new(&race.deepxde.library, race.deepxde.curve.clone()));
    if race.finite_elements.is_empty() {
        return lines;
    }
    lines.series(Series::new("Finite elements, one thread", race.finite_elements.clone()).dashed().markers())
}

fn speed_panel(row: &Row<Measurement>, speed: &Speed, deepxde: Option<&Race>) -> Lines {
    let lines = error_against_time(problem(row).to_owned())
        .series(Series::new("Seamline", speed.ladder.clone()).markers())
        .series(Series::new(&speed.ngsolve.library, speed.ngsolve.curve.clone()).dashed().markers());
    match deepxde {
        Some(Race { deepxde, .. }) => lines.series(Series::new(&deepxde.library, deepxde.curve.clone())),
        None => lines,
    }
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

    const RUN: &str = "{error: 1e-5, estimate: 2e-5, seconds: 4, verdict: converged, stop_reason: converged}";

    #[test]
    fn a_run_shows_its_estimate_beside_its_error() {
        let cells = cells_of(&format!("{{name: a, conditions: c, table: targets, run: {RUN}}}"));
        assert_eq!(cells, ["`a`", "1.0e-5", "2.0e-5", "4.00", "converged"]);
    }

    #[test]
    fn ngsolve_is_timed_at_its_quickest_setting_within_the_tolerance() {
        let ngsolve = "{library: n, curve: [[1, 1e-3], [8, 1e-5], [2, 9e-5]]}";
        let speed = format!("{{tolerance: 1e-4, one_thread: 4, two_threads: 2.5, ladder: [], ngsolve: {ngsolve}}}");
        let cells = cells_of(&format!("{{name: speed-a, conditions: c, table: speed, run: {RUN}, speed: {speed}}}"));
        assert_eq!(cells, ["`a`", "1e-4", "1.0e-5", "2.0e-5", "4.00", "9.0e-5", "2.00", "2.00x", "2.50", "1.60x"]);
    }

    #[test]
    fn a_case_with_no_answer_keeps_its_row() {
        let cells = cells_of("{name: hard-a, conditions: c, table: hard, score: {outcome: failed, checks: []}}");
        assert_eq!(cells, ["`a`", "", BLANK, BLANK, BLANK, "failed"]);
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
            cells_of(&format!("{{name: deepxde-a, conditions: c, table: deepxde, run: {RUN}, race: {race}}}"))
        };
        assert_eq!(race(0.02), ["`a`", "1 + 2", "2.0e-2", "80.0", "2.00", "40.0x", "1.0e-5", "2.0e-5", "4.00"]);
        assert_eq!(race(1e-6)[4..6], ["never", BLANK]);
    }
}
