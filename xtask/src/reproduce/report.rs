//! An experiment's table: our figures beside the paper's.

use super::experiment::{Budget, Experiment, Row};
use super::runs::Outcome;
use crate::libtorch::Device;
use crate::statistics::{deviation, mean};
use crate::table::{self, BLANK, figure};

/// `outcomes` holds each row's runs, one a seed, or nothing if any of them failed.
pub(super) fn render(experiment: &Experiment, budget: Budget, outcomes: &[Option<Vec<Outcome>>]) -> String {
    let mut header = vec!["Method".to_owned(), "Steps".to_owned()];
    for quantity in experiment.errors.iter().map(String::as_str).chain(["ms"]) {
        header.extend([format!("{quantity} ours"), format!("{quantity} paper")]);
    }
    let rows = experiment.rows.iter().zip(outcomes);
    let rows: Vec<_> = rows.map(|(row, runs)| cells(row, experiment.errors.len(), budget, runs.as_deref())).collect();
    let seeds: Vec<String> = budget.seeds().iter().map(u64::to_string).collect();
    let seeds = format!("{} {}", if seeds.len() == 1 { "seed" } else { "seeds" }, seeds.join(", "));
    format!("{} ({seeds})\n\n{}", experiment.title, table::render(&header, &rows))
}

pub(super) fn legend(device: Device) -> String {
    let ours = if device == Device::Cuda { "this GPU" } else { "one CPU thread" };
    format!(
        "Errors are relative L2: the mean over seeds ± the standard deviation.\n\
         Times are for one step: ours on {ours}, the paper's on its authors' GPU.\n\
         A shortened row has fewer steps than its full budget, which `--full` gives it."
    )
}

fn cells(row: &Row, errors: usize, budget: Budget, runs: Option<&[Outcome]>) -> Vec<String> {
    let ours = |quantity: &dyn Fn(&Outcome) -> f64, show: fn(&[f64]) -> String| match runs {
        Some(runs) => show(&runs.iter().map(quantity).collect::<Vec<_>>()),
        None => "failed".to_owned(),
    };
    let mut steps = ours(&|run| run.steps as f64, |steps| format!("{:.0}", mean(steps)));
    if row.steps(budget) < row.steps(Budget::Full) {
        steps += &format!(" (shortened from {})", row.steps(Budget::Full));
    }

    let (paper, mut cells) = (row.paper.as_ref(), vec![row.label.clone(), steps]);
    for index in 0..errors {
        cells.push(ours(&|run| run.error(index), |errors| spread(mean(errors), deviation(errors))));
        let published = paper.map(|paper| paper.errors[index]);
        cells.push(published.map_or(BLANK.into(), |(mean, deviation)| spread(mean, Some(deviation))));
    }
    cells.push(ours(&|run| run.ms_per_step, |times| figure(mean(times))));
    cells.push(paper.map_or(BLANK.into(), |paper| figure(paper.ms_per_step)));
    cells
}

fn spread(mean: f64, deviation: Option<f64>) -> String {
    match deviation {
        Some(deviation) => format!("{} ± {}", figure(mean), figure(deviation)),
        None => figure(mean),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn row() -> Row {
        let text = "
            label: PCGrad
            phases: [{budget: {full: 500, short: 50, ms: 1}}]
            paper: {errors: [[0.5, 0.25], [0.125, 0.75]], ms_per_step: 8.11}";
        serde_yaml::from_str(text).unwrap()
    }

    fn outcome(steps: u64, error: Value) -> Outcome {
        let printed = json!({
            "steps": steps, "ms_per_step": 2.0,
            "relative_l2": {"a": error}, "interface_l2": {"a|b": 4.0},
        });
        serde_json::from_value(printed).unwrap()
    }

    #[test]
    fn seeds_are_summarised_beside_the_paper() {
        let runs = [1.0, 3.0, 5.0].map(|error| outcome(500, json!(error)));
        assert_eq!(
            cells(&row(), 2, Budget::Full, Some(&runs)).join("; "),
            "PCGrad; 500; 3.00 ± 2.00; 0.500 ± 0.250; 4.00 ± 0; 0.125 ± 0.750; 2.00; 8.11"
        );
    }

    #[test]
    fn shortened_diverged_and_failed_runs_say_so() {
        let diverged = cells(&row(), 1, Budget::Short, Some(&[outcome(50, Value::Null)]));
        assert_eq!(diverged[1..3], ["50 (shortened from 500)", "NaN"]);
        assert_eq!(cells(&row(), 1, Budget::Full, None)[1..4], ["failed", "failed", "0.500 ± 0.250"]);
    }
}
