//! What came of a run, for programs and for people.

use std::path::Path;

use seamline_trainer::{Balance, Eigenvalue, Estimate, Model, OutputValue, Run, Solution, Summary};
use serde_json::{Value, json};

use crate::failure::Failure;
use crate::output;

/// The most errors of one kind, and the most failing checks, that the text lists.
const LISTED: usize = 8;

/// The object that `solve --json` prints.
pub fn json(Solution { model, summary, .. }: &Solution, folder: Option<&Path>) -> Value {
    let by_unknown = |number: fn(&Estimate) -> Option<f64>| {
        Value::from_iter(summary.unknowns.iter().map(|unknown| (unknown.name.clone(), number(unknown))))
    };
    let output =
        |OutputValue { name, value, error }: &OutputValue| (name.clone(), json!({"value": value, "error": error}));
    let mut object = json!({
        "verdict": summary.verdict.name(),
        "estimated_error": Value::from_iter(summary.estimated_error.iter().cloned()),
        "tolerance": summary.tolerance,
        "stop_reason": summary.stop_reason,
        "seconds": summary.seconds,
        "steps": summary.steps,
        "ms_per_step": summary.ms_per_step,
        "parameters": model.size(),
        "seed": summary.seed,
        "slabs": model.slabs(),
        "unknowns": by_unknown(|unknown| Some(unknown.value)),
        "standard_errors": by_unknown(|unknown| unknown.standard_error),
        "outputs": Value::from_iter(summary.outputs.iter().map(output)),
        "balances": summary.balances,
        "doubts": summary.verdict.doubts,
        "notes": summary.verdict.notes,
        "checks": summary.verdict.checks,
        "run": folder.map(Path::to_string_lossy),
    });
    if !summary.eigenvalues.is_empty() {
        object["eigenvalues"] = summary.eigenvalues.iter().map(|eigenvalue| eigenvalue.value).collect();
        object["eigenvalue_errors"] = summary.eigenvalues.iter().map(|eigenvalue| eigenvalue.error).collect();
    }
    if let Model::Family { family, .. } = model {
        let names = || family.ranges().iter().map(|range| range.name.clone());
        let worst = family.accuracy.as_ref().map(|own| Value::from_iter(names().zip(own.worst.iter().copied())));
        object["ranges"] = names().zip(family.ranges().iter().map(|range| json!(range.span))).collect();
        object["worst_values"] = json!(worst);
        object["solves"] = family.members().len().into();
    }
    if let Some(scores) = &summary.scores {
        object["relative_l2"] = scores.relative_l2.iter().cloned().collect();
        object["interface_l2"] = scores.interface_l2.iter().cloned().collect();
    }
    object
}

/// A few lines: the verdict, why solving ended, the numbers found, the errors, the balances and where the run is.
pub fn text(summary: &Summary, folder: Option<&Path>) -> String {
    let Summary { verdict, stop_reason, steps, seconds, scores, .. } = summary;
    let mut lines =
        vec![format!("verdict: {}", verdict.name()), format!("stopped: {stop_reason} ({steps} steps, {seconds:.1} s)")];
    let estimate = |Estimate { name, value, standard_error }: &Estimate| {
        standard_error.map_or(format!("{name} = {value:.7e}"), |error| with_error(name, *value, error))
    };
    lines.extend(verdict.doubts.iter().map(|doubt| format!("doubt: {doubt}")));
    lines.extend(verdict.notes.iter().map(|note| format!("note: {note}")));
    lines.extend(summary.unknowns.iter().map(estimate));
    lines.extend(
        summary
            .eigenvalues
            .iter()
            .zip(1..)
            .map(|(&Eigenvalue { value, error }, mode)| value_line(&format!("eigenvalue {mode}"), value, error)),
    );
    lines.extend(summary.outputs.iter().map(|output| value_line(&output.name, output.value, output.error)));
    lines.extend(section("estimated relative L2 error", largest_first(&summary.estimated_error)));
    if let Some(scores) = scores {
        lines.extend(section("relative L2 error", largest_first(&scores.relative_l2)));
        lines.extend(section("relative L2 jump", largest_first(&scores.interface_l2)));
    }
    lines.extend(summary.balances.iter().map(balance_line));
    lines.extend(section("failing checks", verdict.failing_misfits().map(ToString::to_string).collect()));
    lines.extend(folder.map(|folder| format!("run: {}", folder.display())));
    lines.join("\n")
}

/// To eight digits, or down to the second digit of the error if that takes more.
fn with_error(name: &str, value: f64, error: f64) -> String {
    let needed = value.abs().log10().floor() - error.log10().floor() + 1.0;
    let decimals = if needed.is_finite() { needed.clamp(7.0, 16.0) as usize } else { 7 };
    format!("{name} = {value:.decimals$e} ± {error:.1e}")
}

/// A named number with its error.
pub(crate) fn value_line(name: &str, value: f64, error: Option<f64>) -> String {
    match error {
        _ if !value.is_finite() => format!("{name} has no finite value"),
        Some(error) => with_error(name, value, error),
        None => format!("{name} = {value:.7e}, with an unknown error"),
    }
}

/// The terms of a balance that are not zero, and how far they are from adding up.
fn balance_line(balance: &Balance) -> String {
    let terms = balance.terms().into_iter().filter(|&(_, value)| value != 0.0);
    let terms = String::from_iter(terms.map(|(name, value)| format!("{name} {value:.4e}, ")));
    format!("balance of equation {}: {terms}relative imbalance {:.1e}", balance.equation, balance.imbalance)
}

/// The run in a folder, or one mode of it. If it is untrusted, standard error gets a warning.
pub(crate) fn open_run(folder: &Path, mode: Option<usize>) -> Result<Run, Failure> {
    let run = Run::open(folder)?;
    warn_if_untrusted(&run.solution.summary, folder);
    let Some(number) = mode else { return Ok(run) };
    run.mode(number).map_err(|error| Failure::BadInput(error.to_string()))
}

/// Warns on standard error if values are about to be taken from a run that is untrusted, and gives the first reason.
pub(crate) fn warn_if_untrusted(Summary { verdict, .. }: &Summary, folder: &Path) {
    if !verdict.is_converged() {
        let failing = verdict.failing_misfits().next().map(ToString::to_string);
        let reason = verdict.doubts.first().cloned().or(failing).map_or(String::new(), |reason| format!(": {reason}"));
        output::note(format!(
            "warning: the run in {} is untrusted, so its values may be wrong{reason}",
            folder.display()
        ));
    }
}

fn largest_first(errors: &[(String, Option<f64>)]) -> Vec<String> {
    let mut known = Vec::from_iter(errors.iter().filter_map(|(name, error)| Some((name, (*error)?))));
    known.sort_by(|(_, one), (_, other)| other.total_cmp(one));
    known.iter().map(|(name, error)| format!("{name}: {error:.2e}")).collect()
}

fn section(title: &str, mut items: Vec<String>) -> Option<String> {
    if items.len() > LISTED {
        let rest = items.split_off(LISTED).len();
        items.push(format!("and {rest} smaller, which run.json lists"));
    }
    (!items.is_empty()).then(|| format!("{title}:\n  {}", items.join("\n  ")))
}

#[cfg(test)]
mod tests {
    use super::with_error;

    #[test]
    fn a_value_keeps_the_digits_that_its_error_calls_for() {
        assert_eq!(with_error("C", 1.000_000_000_312, 1.1e-11), "C = 1.000000000312e0 ± 1.1e-11");
        assert_eq!(with_error("h", 25.0, 0.3), "h = 2.5000000e1 ± 3.0e-1");
    }
}
