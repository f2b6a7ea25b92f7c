//! Whether to trust the run.

use seamline_model::{Balance, Check, Model, Run, Verdict};
use seamline_plot::text::figure;
use seamline_plot::{Page, Table, Tone};

use super::training::largest;

/// The most rows of a table, and the most failing checks in the banner.
const ROWS: usize = 12;
const FAILURES: usize = 3;

pub(super) fn headline(page: &mut Page, run: &Run) {
    let summary = &run.solution.summary;
    let verdict = &summary.verdict;
    let mut lines = Vec::from_iter(verdict.doubts.iter().map(|doubt| format!("Doubt: {doubt}.")));
    lines.extend(verdict.failing_misfits().take(FAILURES).map(|check| format!("Failed: {check}.")));
    if verdict.is_converged() {
        lines.push(match verdict.checks.first().filter(|_| has_estimates(verdict)) {
            Some(Check { limit, .. }) => match summary.tolerance {
                Some(_) => format!("The estimated error of every field is within the tolerance of {limit:e}."),
                None => format!("The estimated error of every field is within {}%.", 100.0 * limit),
            },
            None => "Every check passes, on points that training never saw.".to_owned(),
        });
    }
    lines.extend(verdict.notes.iter().map(|note| format!("Note: {note}.")));
    lines.push(format!("Solving ended because {}.", summary.stop_reason));
    let (tone, title) = if verdict.is_converged() { (Tone::Good, "Converged") } else { (Tone::Bad, "Untrusted") };
    page.banner(tone, title, &lines).facts(&facts(run));
}

/// Whether the checks are the fields' errors. Runs of formats 1 and 2 checked misfits instead.
fn has_estimates(verdict: &Verdict) -> bool {
    verdict.checks.iter().all(|check| check.field.is_some())
}

/// A few numbers, each with its name.
pub(crate) fn facts(Run { problem, solution }: &Run) -> Vec<(&'static str, String)> {
    let summary = &solution.summary;
    let slabs = solution.model.slabs();
    let cells = if let Model::Cells { cells, .. } = &solution.model { Some(cells.cells().len()) } else { None };
    let has_networks = solution.model.as_networks().is_some();
    let solves = if let Model::Family { family, .. } = &solution.model { Some(family.members().len()) } else { None };
    let errors = summary.scores.iter().flat_map(|scores| &scores.relative_l2).filter_map(|(_, error)| *error);
    let effects = summary.verdict.checks.iter().map(|check| check.effect);
    let known = |value: f64| Some(value).filter(|value| !value.is_nan()).map(short);
    let against_reference = match problem.subdomains.len() {
        1 => "Relative L2 error against the reference",
        _ => "Relative L2 error against the reference, in the worst subdomain",
    };
    let facts = [
        ("Estimated relative L2 error", known(largest(effects))),
        ("Tolerance", summary.tolerance.map(short)),
        (against_reference, known(largest(errors))),
        ("Seconds", Some(figure(summary.seconds))),
        ("Steps", Some(summary.steps.to_string())),
        ("Solves interpolated", solves.map(|solves| solves.to_string())),
        ("Subdomains", Some(problem.subdomains.len().to_string())),
        ("Slabs of time", (slabs > 1).then(|| slabs.to_string())),
        ("Cells", cells.map(|cells| cells.to_string())),
        (if has_networks { "Parameters" } else { "Coefficients" }, Some(solution.model.size().to_string())),
        ("Seed", (cells.is_none() && solves.is_none()).then(|| summary.seed.to_string())),
    ];
    facts.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}

pub(super) fn short(value: f64) -> String {
    format!("{value:.1e}")
}

pub(super) fn tables(page: &mut Page, run: &Run) {
    let summary = &run.solution.summary;
    page.heading("Checks");
    match &summary.verdict.checks[..] {
        [] => drop(page.paragraph("There is no estimate of the error.")),
        checks if has_estimates(&summary.verdict) => estimates(page, checks, &run.solution.model),
        checks => misfits(page, checks),
    }
    balances(page, &summary.balances);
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

fn outcome(check: &Check) -> String {
    if check.passes() { "✓ passes" } else { "✗ fails" }.to_owned()
}

fn estimates(page: &mut Page, checks: &[Check], model: &Model) {
    let Check { term, worst_at, .. } = &checks[0];
    let how = if matches!(model, Model::Series(_)) { "by random walks" } else { "against a more exact solution" };
    let mut caption = format!("The relative L2 error, measured {how} and with no reference.");
    match model {
        _ if worst_at.is_empty() => {}
        Model::Networks(_) | Model::Family { .. } => caption += &format!(" It is largest near {worst_at}."),
        Model::Cells { .. } | Model::Series(_) => caption += &format!(" Its largest source is {term} near {worst_at}."),
    }
    let row = |check: &Check| {
        vec![outcome(check), check.field.clone().unwrap_or_default(), short(check.effect), short(check.limit)]
    };
    let header = ["Check", "Field", "Estimated error", "Limit"];
    first_rows(page, &caption, Table::new(header), checks.iter().map(row).collect());
}

/// The checks of a run of format 1 or 2.
fn misfits(page: &mut Page, checks: &[Check]) {
    let row = |check @ Check { quantity, term, relative_size, effect, worst_at, .. }: &Check| {
        vec![
            outcome(check),
            term.clone(),
            quantity.to_string(),
            short(*effect),
            short(*relative_size),
            worst_at.clone(),
        ]
    };
    let header = ["Check", "Term", "Quantity", "Effect", "Relative size", "Largest at"];
    let caption = format!(
        "The effect estimates the relative error that a misfit causes, and passes up to {}. The relative size is the misfit's against that of its formula's terms.",
        checks[0].limit
    );
    first_rows(page, &caption, Table::new(header), checks.iter().map(row).collect());
}

fn balances(page: &mut Page, balances: &[Balance]) {
    if balances.is_empty() {
        return;
    }
    let row = |table: Table, balance: &Balance| {
        let terms =
            balance.terms().map(|(_, value)| if value == 0.0 { "0".to_owned() } else { format!("{value:.4e}") });
        table.row([balance.equation.to_string()].into_iter().chain(terms).chain([short(balance.imbalance)]))
    };
    let header = ["Equation", "Inflow", "Outflow", "Sources", "Jumps", "Storage", "Relative imbalance"];
    let caption =
        "Each conservation law over the whole domain and any time: inflow − outflow + sources + jumps = storage.";
    page.table(caption, &balances.iter().fold(Table::new(header), row));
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
