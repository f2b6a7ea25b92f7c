//! Runs side by side.

mod differences;
mod fields;

use std::collections::BTreeSet;

use seamline_model::{Record, Run};
use seamline_plot::text::within;
use seamline_plot::{Axis, Figure, Lines, Page, Series, Table};

use self::differences::{Difference, differences};
use self::fields::Surveyed;
use crate::run::training::largest;
use crate::run::verdict::facts;
use crate::run::{outputs, ranges};
use crate::shown::Shown;
use crate::survey::Survey;
use crate::{Document, curve_by_step};

/// The plots have this many colours.
const MOST_DRAWN: usize = 8;
/// The most runs in one table, which must fit on paper.
const MOST_COLUMNS: usize = 4;
/// The most keys that are listed for one run.
const MOST_DIFFERENCES: usize = 100;

/// Labelled runs: their numbers in tables, the keys in which their problems differ, and the first eight in figures.
///
/// A run with ranges is shown at the middle of each.
pub fn compare<'a>(runs: &'a [(String, Run)]) -> Document {
    let mut document = Document::new(&format!("{} runs compared", runs.len()));
    let Some((first, others)) = runs.split_first() else { return document };
    let fixed = |(label, run): &'a (String, Run)| match ranges::at_middle(run) {
        (setting, run) if setting.is_empty() => (label.clone(), run),
        (setting, run) => (format!("{label} at {setting}"), run),
    };
    let held = Vec::from_iter(runs.iter().map(fixed));
    let fixed = Vec::from_iter(held.iter().map(|(label, run)| (label.as_str(), &**run)));
    // Fields of more than three coordinates are not surveyed.
    let surveyed = fixed.iter().filter(|(_, run)| run.problem.convex.is_none());
    let surveyed =
        Vec::from_iter(surveyed.map(|&(label, run)| Surveyed { label, survey: Survey::new(Shown::new(run)) }));
    for some in fixed.chunks(MOST_COLUMNS) {
        document.page.table("The estimated error uses no reference.", &table(some, &surveyed));
    }
    for (label, run) in runs {
        for doubt in &run.solution.summary.verdict.doubts {
            document.page.paragraph(&format!("Doubt about {label}: {doubt}."));
        }
    }
    if runs.len() > MOST_DRAWN {
        document.page.paragraph(&format!("Figures show the first {MOST_DRAWN} runs."));
    }
    let drawn = runs.len().min(MOST_DRAWN);
    problems(&mut document.page, first, others);
    outputs::curves(&mut document, &fixed[..drawn]);
    let with_fields = runs[..drawn].iter().filter(|(_, run)| run.problem.convex.is_none()).count();
    if with_fields > 0 {
        fields::describe(&mut document, &surveyed[..with_fields]);
    }
    progress(&mut document, &runs[..drawn]);
    document
}

/// A column for each run, and a row for each number that any of them has.
fn table(runs: &[(&str, &Run)], surveyed: &[Surveyed]) -> Table {
    let survey = |run| surveyed.iter().map(|own| &own.survey).find(|survey| std::ptr::eq(survey.shown.run, run));
    let columns = Vec::from_iter(runs.iter().map(|&(_, run)| numbers(run, survey(run))));
    let mut seen = BTreeSet::new();
    let names = columns.iter().flatten().map(|(name, _)| name).filter(|name| seen.insert(*name));
    names.fold(Table::new(["Run"].into_iter().chain(runs.iter().map(|&(label, _)| label))), |table, name| {
        let cells = columns.iter().map(|column| column.iter().find(|cell| cell.0 == *name).map_or("", |cell| &cell.1));
        table.row([name.as_str()].into_iter().chain(cells))
    })
}

/// What a run found and what it took, each with its name.
fn numbers(run: &Run, survey: Option<&Survey>) -> Vec<(String, String)> {
    let summary = &run.solution.summary;
    let mut numbers = vec![("Verdict".to_owned(), summary.verdict.name().to_owned())];
    numbers.extend(outputs::numbers(run));
    for (quantity, range) in
        survey.iter().flat_map(|own| own.shown.quantities.iter().zip((0..).map(|index| own.range(index))))
    {
        for (kind, end) in ["Minimum", "Maximum"].into_iter().zip(range) {
            numbers.push((format!("{kind} of {}", quantity.name), within(end, range)));
        }
    }
    numbers.extend(facts(run).into_iter().map(|(name, value)| (name.to_owned(), value)));
    numbers
}

fn problems(page: &mut Page, (first, base): &(String, Run), others: &[(String, Run)]) {
    page.heading("Problems");
    for (label, run) in others {
        let differences = differences([&base.problem, &run.problem]);
        if differences.is_empty() {
            page.paragraph(&format!("{label} has the same problem as {first}, and the same contents in any files."));
            continue;
        }
        let mut caption = format!("How {label} differs from {first}. Each key is named as --set names it.");
        if differences.len() > MOST_DIFFERENCES {
            caption += &format!(" These are the first {MOST_DIFFERENCES} of {}.", differences.len());
        }
        let row = |table: Table, Difference { path, values: [one, other] }| table.row([path, one, other]);
        page.table(
            &caption,
            &differences.into_iter().take(MOST_DIFFERENCES).fold(Table::new(["Key", first, label]), row),
        );
    }
    page.listing(&format!("The problem of {first}"), &base.problem.text);
}

/// The estimated errors of runs on cells, the losses of networks, and the errors of both against any reference.
fn progress(document: &mut Document, runs: &[(String, Run)]) {
    let panel = |axes: Lines, curve: &dyn Fn(&String, &Run) -> Option<Series>| {
        let coloured = |(colour, (label, run)): (usize, &(String, Run))| Some(curve(label, run)?.colour(colour));
        let curves = Vec::from_iter(runs.iter().enumerate().filter_map(coloured));
        (!curves.is_empty()).then(|| curves.into_iter().fold(axes, Lines::series))
    };
    let has_networks = |run: &Run| run.solution.model.as_networks().is_some();
    let error_axis = || Axis::log("relative L2 error");
    let estimates = panel(Lines::new("Estimated error", Axis::linear("step"), error_axis()), &|label, run| {
        let worst = |record: &Record| largest(record.losses.iter().copied());
        (!has_networks(run)).then(|| curve_by_step(label, run, worst).markers())
    });
    let losses = panel(Lines::new("Loss", Axis::linear("step"), Axis::log("sum of the terms")), &|label, run| {
        has_networks(run).then(|| curve_by_step(label, run, |record| record.losses.iter().sum()))
    });
    let errors =
        panel(Lines::new("Error against the reference", Axis::linear("seconds"), error_axis()), &|label, run| {
            let point = |record: &Record| [record.seconds, largest(record.relative_l2.iter().copied())];
            let history = &run.solution.history;
            let curve = Series::new(label, history.records.iter().map(point));
            history.has_errors().then(|| if has_networks(run) { curve } else { curve.markers() })
        });
    let mut caption = "An error is that of the worst field or subdomain.".to_owned();
    if losses.is_some() {
        caption += " Losses compare only between networks with the same weights and scales.";
    }
    document.page.heading("Progress");
    document.figure("training", &caption, Figure::of([estimates, losses, errors].into_iter().flatten()));
}
