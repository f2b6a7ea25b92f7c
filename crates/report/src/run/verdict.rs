//! Whether to trust the run, and the numbers that it found.

use seamline_model::{Check, Estimate, Run};
use seamline_plot::text::figure;
use seamline_plot::{Page, Table, Tone};

use super::training::largest;

/// The most rows of a table, and the most failing checks in the banner.
const ROWS: usize = 12;
const FAILURES: usize = 3;

pub(super) fn headline(page: &mut Page, run: &Run) {
    let summary = &run.solution.summary;
    let verdict = &summary.verdict;
    let failing = Vec::from_iter(verdict.failing_misfits());
    let mut lines = Vec::from_iter(verdict.doubts.iter().map(|doubt| format!("Doubt: {doubt}.")));
    lines.extend(failing.iter().take(FAILURES).map(|check| format!("Failed: {check}.")));
    if verdict.is_converged() {
        lines.push("Every check passes, on points that training never saw.".to_owned());
    } else if failing.len() > FAILURES {
        lines.push(format!("In all, {} of {} checks fail.", failing.len(), verdict.checks.len()));
    }
    lines.extend(verdict.notes.iter().map(|note| format!("Note: {note}.")));
    lines.push(format!("Training ended because {}.", summary.stop_reason));
    let (tone, title) = if verdict.is_converged() { (Tone::Good, "Converged") } else { (Tone::Bad, "Untrusted") };
    page.banner(tone, title, &lines).facts(&facts(run));
    if !summary.unknowns.is_empty() {
        let row = |table: Table, unknown: &Estimate| {
            table.row([
                unknown.name.clone(),
                value(unknown),
                unknown.standard_error.map_or("not known".to_owned(), short),
            ])
        };
        page.table(
            "Inferred unknowns.",
            &summary.unknowns.iter().fold(Table::new(["Unknown", "Value", "Standard error"]), row),
        );
    }
}

/// A few numbers, each with its name.
pub(crate) fn facts(Run { problem, solution }: &Run) -> Vec<(&'static str, String)> {
    let summary = &solution.summary;
    let slabs = solution.model.slabs();
    let errors = summary.scores.iter().flat_map(|scores| &scores.relative_l2).filter_map(|(_, error)| *error);
    let estimates = summary.estimated_error.iter().filter_map(|(_, error)| *error);
    let effects = summary.verdict.checks.iter().map(|check| check.effect);
    let known = |value: f64| Some(value).filter(|value| !value.is_nan()).map(short);
    let facts = [
        ("Estimated error", known(largest(estimates)).or_else(|| known(largest(effects)))),
        ("Tolerance", summary.tolerance.map(short)),
        ("Largest error against the reference", known(largest(errors))),
        ("Seconds", Some(figure(summary.seconds))),
        ("Steps", Some(summary.steps.to_string())),
        ("Subdomains", Some(problem.subdomains.len().to_string())),
        ("Slabs of time", (slabs > 1).then(|| slabs.to_string())),
        ("Parameters", Some(solution.model.parameters().len().to_string())),
        ("Seed", Some(summary.seed.to_string())),
    ];
    facts.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}

/// To seven significant digits.
pub(crate) fn value(Estimate { value, .. }: &Estimate) -> String {
    match value.abs().log10().floor() as i32 {
        exponent @ -3..6 => format!("{value:.*}", (6 - exponent) as usize),
        _ => format!("{value:.6e}"),
    }
}

pub(crate) fn short(value: f64) -> String {
    format!("{value:.1e}")
}

pub(super) fn tables(page: &mut Page, run: &Run) {
    let summary = &run.solution.summary;
    let row = |check @ Check { quantity, term, relative_size, effect, worst_at, .. }: &Check| {
        let outcome = if check.passes() { "✓ passes" } else { "✗ fails" };
        vec![
            outcome.to_owned(),
            term.clone(),
            quantity.to_string(),
            short(*effect),
            short(*relative_size),
            worst_at.clone(),
        ]
    };
    let header = ["Check", "Term", "Quantity", "Effect", "Relative size", "Largest at"];
    let caption = "The effect estimates the relative error that a misfit causes, and passes up to 0.01. The relative size is the misfit's against that of its formula's terms.";
    page.heading("Checks");
    first_rows(page, caption, Table::new(header), summary.verdict.checks.iter().map(row).collect());
    let Some(scores) = &summary.scores else { return };
    let of_kind =
        |kind: &'static str| move |(name, error): &(String, Option<f64>)| Some((format!("{kind} {name}"), (*error)?));
    let errors = scores.relative_l2.iter().filter_map(of_kind("error in"));
    let mut errors = Vec::from_iter(errors.chain(scores.interface_l2.iter().filter_map(of_kind("jump at"))));
    errors.sort_by(|a, b| b.1.total_cmp(&a.1));
    if errors.len() > 1 {
        let rows = errors.into_iter().map(|(place, error)| vec![place, short(error)]).collect();
        first_rows(page, "Against the reference.", Table::new(["Measure", "Relative L2 norm"]), rows);
    }
}

fn first_rows(page: &mut Page, caption: &str, table: Table, mut rows: Vec<Vec<String>>) {
    let more = if rows.len() > ROWS {
        format!(" These are the largest {ROWS} of {}; run.json has all.", rows.len())
    } else {
        String::new()
    };
    rows.truncate(ROWS);
    page.table(&format!("{caption}{more}"), &Table { rows, ..table });
}
