//! Runs side by side.

use std::collections::BTreeSet;

use seamline_model::{Record, Run};
use seamline_pde_zoo::describe;
use seamline_plot::{Axis, Figure, Lines, Page, Panel, Series, Table};
use seamline_results::{Located, Quantities};

use crate::plane::{OFF_CENTRE, point_at};
use crate::run::scene::{Scene, View, range};
use crate::run::training::largest;
use crate::run::verdict::{digits, facts, short};
use crate::values::{distances, pairs};
use crate::{Document, curve_by_step};

/// The plots have this many colours.
const MOST_DRAWN: usize = 8;
const MOST_FIELDS: usize = 3;

/// Labelled runs in a table, and the first eight in figures: their training, their fields and how their problems differ.
pub fn compare(runs: &[(String, Run)]) -> Document {
    let mut document = Document::new(&format!("{} runs compared", runs.len()));
    let Some((first, others)) = runs.split_first() else { return document };
    document.page.table("The estimated error uses no reference.", &table(runs));
    for (label, run) in runs {
        for doubt in &run.solution.summary.verdict.doubts {
            document.page.paragraph(&format!("Doubt about {label}: {doubt}."));
        }
    }
    if runs.len() > MOST_DRAWN {
        document.page.paragraph(&format!("Figures show the first {MOST_DRAWN} runs."));
    }
    let drawn = &runs[..runs.len().min(MOST_DRAWN)];
    training(&mut document, drawn);
    fields(&mut document, drawn);
    differences(&mut document.page, first, others);
    document
}

/// A row a run, and a column for each fact that any has.
fn table(runs: &[(String, Run)]) -> Table {
    let cells = |(label, run): &(String, Run)| {
        let summary = &run.solution.summary;
        let named =
            [("Run", label.clone()), ("Verdict", summary.verdict.name().to_owned())].into_iter().chain(facts(run));
        let unknowns = summary.unknowns.iter().map(|unknown| {
            let error = unknown.standard_error.map_or(String::new(), |error| format!(" ± {}", short(error)));
            (format!("Unknown {}", unknown.name), digits(unknown.value) + &error)
        });
        let outputs = summary.outputs.iter().map(|output| {
            let error = output.error.map_or(String::new(), |error| format!(" ± {}", short(error)));
            (format!("Output {}", output.name), digits(output.value) + &error)
        });
        Vec::from_iter(named.map(|(name, value)| (name.to_owned(), value)).chain(unknowns).chain(outputs))
    };
    let rows = Vec::from_iter(runs.iter().map(cells));
    let mut seen = BTreeSet::new();
    let header = Vec::from_iter(rows.iter().flatten().map(|(name, _)| name).filter(|name| seen.insert(*name)));
    rows.iter().fold(Table::new(header.iter().copied()), |table, row| {
        table.row(header.iter().map(|&name| row.iter().find(|cell| cell.0 == *name).map_or("", |cell| &cell.1)))
    })
}

fn training(document: &mut Document, runs: &[(String, Run)]) {
    let losses = runs.iter().map(|(label, run)| curve_by_step(label, run, |record| record.losses.iter().sum()));
    let mut figure = Figure::new(2)
        .panel(losses.fold(Lines::new("Loss", Axis::linear("step"), Axis::log("sum of the terms")), Lines::series));
    if runs.iter().any(|(_, run)| run.solution.summary.scores.is_some()) {
        let point = |record: &Record| [record.seconds, largest(record.relative_l2.iter().copied())];
        let errors = runs.iter().map(|(label, run)| Series::new(label, run.solution.history.records.iter().map(point)));
        let axes = Lines::new("Error in the worst subdomain", Axis::linear("seconds"), Axis::log("relative L2 error"));
        figure = figure.panel(errors.fold(axes, Lines::series));
    }
    document.page.heading("Progress");
    document.figure("training", "Losses compare only between networks with the same weights and scales. The terms of a run on cells are its fields' estimated errors.", figure);
}

fn fields(document: &mut Document, runs: &[(String, Run)]) {
    let first = &runs[0].0;
    let problem = &runs[0].1.problem;
    let variables = problem.variables();
    let runs = Vec::from_iter(
        runs.iter().filter(|(_, run)| run.problem.variables() == variables && run.problem.fields == problem.fields),
    );
    document.page.heading("Fields");
    if runs.len() < 2 {
        document.page.paragraph(&format!("No other run has the variables and fields of {first}."));
        return;
    }
    let scene = Scene::flat(problem);
    let view = &scene.frames[0].1[0];
    let evaluate = |(_, run): &&(String, Run)| {
        Quantities::fields(run).at(&Located::new(&run.problem, view.located().points.clone()))
    };
    let values = Vec::from_iter(runs.iter().map(evaluate));
    let place = match variables.get(2..) {
        None | Some([]) => String::new(),
        Some(rest) => format!(" at {}", describe(rest, &point_at(problem, OFF_CENTRE)[2..])),
    };
    for (field, name) in problem.fields.iter().enumerate().take(MOST_FIELDS) {
        let own = Vec::from_iter(
            runs.iter().zip(&values).map(|((label, _), columns)| (label.as_str(), columns[field].clone())),
        );
        let apart = Vec::from_iter(own[1..].iter().map(|(label, values)| (*label, distances(values, &own[0].1))));
        let panels = [
            panels(&scene, view, name, false, own),
            panels(&scene, view, &format!("Distance from {first}"), true, apart),
        ];
        let caption = format!("The field {name}{place} in each run, and then its distance from that of {first}.");
        document.figure(&format!("field-{field}"), &caption, Figure::of(panels.concat()));
    }
}

/// The runs' values on one scale: curves in one panel, or a raster each.
fn panels(scene: &Scene, view: &View, title: &str, is_log: bool, columns: Vec<(&str, Vec<f64>)>) -> Vec<Panel> {
    let range = range(columns.iter().flat_map(|(_, values)| values).copied(), is_log);
    match view {
        View::Line(located) => {
            // The first run has no distance from itself, and the others keep their colours.
            let curves = columns.iter().zip(usize::from(is_log)..).map(|((label, values), colour)| {
                Series::new(*label, pairs(&located.points.coordinates[0], values)).colour(colour)
            });
            vec![curves.fold(scene.axes(title, is_log, range), Lines::series).into()]
        }
        View::Plane(plane, _) => {
            let raster =
                |(label, values)| scene.field(plane, format!("{title}: {label}"), values, is_log).range(range).into();
            columns.into_iter().map(raster).collect()
        }
    }
}

fn differences(page: &mut Page, (first, base): &(String, Run), others: &[(String, Run)]) {
    page.heading("Problems").listing(&format!("The problem of {first}"), &base.problem.text);
    for (label, run) in others {
        let only_in = |sign: char, one: &Run, other: &Run| {
            let known = BTreeSet::from_iter(other.problem.text.lines());
            String::from_iter(
                one.problem.text.lines().filter(|line| !known.contains(line)).map(|line| format!("{sign} {line}\n")),
            )
        };
        if run.problem.text == base.problem.text {
            page.paragraph(&format!("{label} has the same problem file."));
        } else {
            page.listing(
                &format!("Lines that {label} lacks (−) and adds (+)"),
                &(only_in('−', base, run) + &only_in('+', run, base)),
            );
        }
    }
}
