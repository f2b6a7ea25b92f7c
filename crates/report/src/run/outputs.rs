//! The numbers that a run found: unknown constants, eigenvalues and outputs, some of which are curves in time.

use seamline_model::{OutputValue, Run};
use seamline_plot::text::{measured, render};
use seamline_plot::{Axis, Figure, Lines, Page, Series, Table};

use super::verdict::short;
use crate::Document;

/// The most curves that are drawn.
const MOST_CURVES: usize = 12;
/// A curve with no more instants than this has a mark at each.
const MOST_MARKS: usize = 40;

/// A named value with its error.
type Number = (String, f64, Option<f64>);

/// The kinds of number: a name, that of its error, a caption, and the run's numbers of that kind.
fn kinds(run: &Run) -> [(&'static str, &'static str, &'static str, Vec<Number>); 3] {
    let summary = &run.solution.summary;
    let unknowns = summary.unknowns.iter().map(|own| (own.name.clone(), own.value, own.standard_error));
    let eigenvalues =
        (1..).zip(&summary.eigenvalues).map(|(mode, own)| (format!("of mode {mode}"), own.value, own.error));
    let outputs = single(run).map(|index| &summary.outputs[index]);
    [
        ("Unknown", "Standard error", "Inferred unknowns.", unknowns.collect()),
        ("Eigenvalue", "Estimated error", "Eigenvalues. An error is absolute.", eigenvalues.collect()),
        (
            "Output",
            "Estimated error",
            "Outputs. An error is absolute, and comes from comparing with a more exact solution.",
            outputs.map(|own| (own.name.clone(), own.value, own.error)).collect(),
        ),
    ]
}

/// The indices of the outputs that are single numbers, and no part of a curve in time.
pub(super) fn single(run: &Run) -> impl Iterator<Item = usize> {
    let outputs = &run.solution.summary.outputs;
    (0..outputs.len()).filter(move |&index| !curve_names(run).any(|name| is_on_curve(run, name, &outputs[index])))
}

/// A table for each kind of number that the run has.
pub(super) fn tables(page: &mut Page, run: &Run) {
    for (kind, error, caption, numbers) in kinds(run).into_iter().filter(|(.., numbers)| !numbers.is_empty()) {
        let rows = numbers.into_iter().map(cells).collect();
        page.table(caption, &Table { rows, ..Table::new([kind, "Value", error]) });
    }
}

/// All of those numbers, each as a name such as `Unknown h` and a text such as `25.01 ± 3.1e-1`.
pub(crate) fn numbers(run: &Run) -> Vec<(String, String)> {
    let named = |kind: &str, (name, value, error): Number| {
        let margin = error.map_or(String::new(), |error| format!(" ± {}", short(error)));
        (format!("{kind} {name}"), digits(value, error) + &margin)
    };
    kinds(run).into_iter().flat_map(|(kind, .., own)| own.into_iter().map(move |number| named(kind, number))).collect()
}

pub(super) fn cells((name, value, error): Number) -> Vec<String> {
    vec![name, digits(value, error), error.map_or("not known".to_owned(), short)]
}

fn digits(value: f64, error: Option<f64>) -> String {
    if value.is_finite() { measured(value, error) } else { "none".to_owned() }
}

/// The outputs that have `times`.
fn curve_names(run: &Run) -> impl Iterator<Item = &String> {
    run.problem.specification.outputs.iter().filter(|(_, output)| output.times.is_some()).map(|(name, _)| name)
}

/// A curve has an output for each instant, named like `sensor(t=0.5)`.
fn is_on_curve(run: &Run, curve: &str, output: &OutputValue) -> bool {
    let is_instant = output.name.strip_prefix(curve).is_some_and(|rest| rest.starts_with('('));
    is_instant && !run.problem.specification.outputs.contains_key(&output.name)
}

/// The instants of a curve, each with the output there.
fn instants<'a>(run: &'a Run, curve: &str) -> Vec<(f64, &'a OutputValue)> {
    let outputs = run.problem.outputs.iter().zip(&run.solution.summary.outputs);
    outputs
        .filter(|(_, found)| is_on_curve(run, curve, found))
        .filter_map(|(own, found)| Some((own.time?, found)))
        .collect()
}

/// A panel for each output that is a curve, with a line for each labelled run. A lone run's errors are drawn too.
pub(crate) fn curves(document: &mut Document, runs: &[(&str, &Run)]) {
    let mut names = Vec::new();
    for (name, run) in runs.iter().flat_map(|(_, run)| curve_names(run).map(move |name| (name, run))) {
        if !names.iter().any(|&(known, _)| known == name) {
            names.extend(run.problem.time.as_ref().map(|time| (name, &time.name)));
        }
    }
    if names.is_empty() {
        return;
    }
    let panel = |&(name, time): &(&String, &String)| {
        let mut lines = Lines::new(name, Axis::linear(time), Axis::linear(""));
        for (colour, (label, run)) in runs.iter().enumerate().filter(|(_, (_, run))| !instants(run, name).is_empty()) {
            let instants = instants(run, name);
            let line = Series::new(*label, instants.iter().map(|(time, own)| [*time, own.value])).colour(colour);
            lines = lines.series(if instants.len() <= MOST_MARKS { line.markers() } else { line });
            if runs.len() == 1 {
                lines = lines.series(error_bars(instants));
            }
        }
        lines
    };
    let mut caption = "Each output at the instants that the problem asks for, joined by straight lines.".to_owned();
    if runs.len() == 1 {
        caption += " Red bars are the estimated errors, which may be too small to see.";
    }
    if names.len() > MOST_CURVES {
        caption += &format!(" These are the first {MOST_CURVES}.");
    }
    document.page.heading("Outputs over time");
    document.figure("outputs", &caption, Figure::of(names.iter().take(MOST_CURVES).map(panel)));
    let [(_, run)] = runs else { return };
    for (name, time) in names {
        let row = |(time, own): (f64, &OutputValue)| cells((time.to_string(), own.value, own.error));
        let rows = Vec::from_iter(instants(run, name).into_iter().map(row));
        document
            .page
            .listing(&format!("The values of {name}"), &render(&[time.as_str(), "Value", "Estimated error"], &rows));
    }
}

/// A red bar for the error of each value, at its place along the horizontal axis.
pub(super) fn error_bars<'a>(values: impl IntoIterator<Item = (f64, &'a OutputValue)>) -> Series {
    let bar = |(place, own): (f64, &OutputValue)| {
        [-1.0, 1.0, f64::NAN].map(|sign| [place, own.value + sign * own.error.unwrap_or(f64::NAN)])
    };
    Series::new("", values.into_iter().flat_map(bar)).colour(1).unread()
}
