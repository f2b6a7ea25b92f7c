//! Losses, errors and gradient conflicts through training.

use std::collections::BTreeMap;

use seamline_model::{Conflict, Record, Run};
use seamline_plot::statistics::mean;
use seamline_plot::{Axis, Figure, Lines, Series};

use crate::Document;

/// The plots have this many colours, so more curves are pooled.
const MOST_CURVES: usize = 8;
const MOST_RULES: usize = 4;

/// A measure of each record, against its step.
pub fn curve_by_step(label: impl Into<String>, run: &Run, measure: impl Fn(&Record) -> f64) -> Series {
    Series::new(label, run.solution.history.records.iter().map(|record| [record.step as f64, measure(record)]))
}

/// Adds a rule where the optimizer changes, unless it often does.
pub fn mark_phases(lines: Lines, run: &Run) -> Lines {
    let switches =
        Vec::from_iter(run.solution.history.records.windows(2).filter(|pair| pair[0].phase != pair[1].phase));
    let shown = if switches.len() <= MOST_RULES { &switches[..] } else { &[] };
    shown
        .iter()
        .fold(lines, |lines, pair| lines.rule(format!("{} to {}", pair[0].phase, pair[1].phase), pair[0].step as f64))
}

pub(crate) fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(f64::NAN, f64::max)
}

pub(super) fn describe(document: &mut Document, run: &Run) {
    let records = &run.solution.history.records;
    if records.is_empty() {
        return;
    }
    let plot = |title: &str, y: Axis, curves: Vec<Series>| {
        let marked = curves.into_iter().map(|curve| if records.len() < 30 { curve.markers() } else { curve });
        mark_phases(marked.fold(Lines::new(title, Axis::linear("step"), y), Lines::series), run)
    };
    let mut figure = Figure::new(2).panel(plot("Losses", Axis::log("weighted loss"), losses(run)));
    if run.solution.history.has_errors() {
        let errors = by_subdomain(run, |record| record.relative_l2.clone());
        figure = figure.panel(plot("Errors", Axis::log("relative L2 error"), errors));
    }
    let mut caption = "Each term of the loss, with its weight.".to_owned();
    if run.problem.training.phases.is_none() {
        caption += " The solver tries several networks and draws new points, so the curves may jump.";
    }
    if run.solution.model.slabs() > 1 {
        caption += " Each slab of time starts afresh.";
    }
    document.page.heading("Training");
    document.figure("training", &caption, figure);
    if !run.solution.history.has_conflicts() {
        return;
    }

    let cosines = |title: &str, cosine: fn(&Conflict) -> f64| {
        let curves = by_subdomain(run, |record| record.conflicts.iter().map(cosine).collect());
        plot(title, Axis::linear("mean cosine").range([-1.05, 1.05]), curves)
    };
    let panels = [
        cosines("Between the terms' gradients", |conflict| conflict.between_terms),
        cosines("Between each gradient and the update", |conflict| conflict.with_update),
    ];
    let caption = "Gradient conflicts in each subdomain. A negative cosine means that terms pull against each other, as they do at any minimum of their sum.";
    document.figure("conflicts", caption, Figure::of(panels));
}

/// A curve for each term, or for each kind of term.
fn losses(run: &Run) -> Vec<Series> {
    let terms = &run.solution.history.terms;
    let mut groups = BTreeMap::<_, Vec<usize>>::new();
    for (index, term) in terms.iter().enumerate() {
        let kind = term.split(' ').next().unwrap_or_default();
        let label = match terms.len() {
            _ if run.problem.subdomains.len() == 1 => kind.to_owned(),
            ..=MOST_CURVES => term.clone(),
            _ => format!("all {kind} terms"),
        };
        groups.entry(label).or_default().push(index);
    }
    let curve = |(label, terms): (String, Vec<usize>)| {
        curve_by_step(label, run, |record| terms.iter().filter_map(|&term| record.losses.get(term)).sum())
    };
    groups.into_iter().map(curve).collect()
}

/// A curve for each subdomain, or a few statistics of them all.
fn by_subdomain(run: &Run, measures: impl Fn(&Record) -> Vec<f64>) -> Vec<Series> {
    let curve =
        |label: &str, pick: &dyn Fn(Vec<f64>) -> f64| curve_by_step(label, run, |record| pick(measures(record)));
    let own = |(index, name): (usize, &str)| curve(name, &|values| values.get(index).copied().unwrap_or(f64::NAN));
    match run.problem.subdomains.len() {
        1 => vec![own((0, ""))],
        ..=MOST_CURVES => {
            run.problem.subdomains.iter().map(|subdomain| subdomain.name.as_str()).enumerate().map(own).collect()
        }
        _ => vec![
            curve("highest subdomain", &largest),
            curve("mean", &|values| mean(&values)),
            curve("lowest", &|values| -largest(values.iter().map(|value| -value))),
        ],
    }
}
