//! The files of `benchmarks/experiments`, one for each table of the paper.

use std::fs;

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::workspace;

#[derive(Clone, Copy)]
pub(super) enum Budget {
    Short,
    Full,
}

impl Budget {
    pub(super) fn seeds(self) -> &'static [u64] {
        match self {
            Budget::Short => &[12],
            Budget::Full => &[12, 123, 1234],
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Experiment {
    /// The file's stem.
    #[serde(skip)]
    pub(super) name: String,
    pub(super) title: String,
    pub(super) problem: String,
    /// Headings of the errors: every subdomain's in order, then as many interfaces' as are wanted.
    pub(super) errors: Vec<String>,
    pub(super) rows: Vec<Row>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Row {
    pub(super) label: String,
    /// Arguments of `--set`.
    #[serde(default)]
    set: Vec<String>,
    phases: Vec<Phase>,
    pub(super) paper: Option<Published>,
}

#[derive(Deserialize)]
struct Phase {
    budget: Steps,
    /// The other keys go to the problem file's phase as they are.
    #[serde(flatten)]
    settings: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Steps {
    full: u64,
    short: u64,
    /// A rough time a step on one thread. It only orders the runs.
    ms: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Published {
    /// Mean and standard deviation, under each of the experiment's headings.
    pub(super) errors: Vec<(f64, f64)>,
    pub(super) ms_per_step: f64,
}

impl Phase {
    fn steps(&self, budget: Budget) -> u64 {
        match budget {
            Budget::Short => self.budget.short,
            Budget::Full => self.budget.full,
        }
    }
}

impl Row {
    pub(super) fn steps(&self, budget: Budget) -> u64 {
        self.phases.iter().map(|phase| phase.steps(budget)).sum()
    }

    pub(super) fn estimated_seconds(&self, budget: Budget) -> f64 {
        self.phases.iter().map(|phase| phase.steps(budget) as f64 * phase.budget.ms / 1e3).sum()
    }

    /// Every argument of `--set`, the phases included.
    pub(super) fn settings(&self, budget: Budget) -> Vec<String> {
        let phase = |phase: &Phase| {
            let mut settings = phase.settings.clone();
            settings.insert("steps".into(), phase.steps(budget).into());
            settings
        };
        let phases: Value = self.phases.iter().map(phase).collect();
        self.set.iter().cloned().chain([format!("training.phases={phases}")]).collect()
    }
}

pub(super) fn load_all() -> Result<Vec<Experiment>> {
    let mut experiments = Vec::new();
    for entry in fs::read_dir(workspace::root().join("benchmarks/experiments"))? {
        let path = entry?.path();
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        let Some(name) = file.strip_suffix(".yaml") else { continue };
        let experiment = Experiment { name: name.to_owned(), ..workspace::read_data(&path)? };
        let expected = experiment.errors.len();
        for Row { label, paper, .. } in &experiment.rows {
            let found = paper.as_ref().map_or(expected, |paper| paper.errors.len());
            ensure!(found == expected, "{file}, {label}: expected {expected} errors, found {found}");
        }
        experiments.push(experiment);
    }
    experiments.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(experiments)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_files_parse_and_plan_under_eight_minutes_for_two_cores() {
        let experiments = load_all().unwrap();
        let rows: Vec<&Row> = experiments.iter().flat_map(|table| &table.rows).collect();
        let seconds: f64 = rows.iter().map(|row| row.estimated_seconds(Budget::Short)).sum();
        assert!(seconds > 0.0 && seconds / 2.0 < 8.0 * 60.0, "{seconds} s on one core");
        assert!(rows.iter().all(|row| row.steps(Budget::Short) <= row.steps(Budget::Full)));
    }

    #[test]
    fn a_phase_gets_the_steps_of_its_budget() {
        let text = "
            label: any
            set: [net.rank=4]
            phases: [{optimizer: adam, budget: {full: 90, short: 9, ms: 1}}]";
        let row: Row = serde_yaml::from_str(text).unwrap();
        let phases = r#"training.phases=[{"optimizer":"adam","steps":9}]"#;
        assert_eq!(row.settings(Budget::Short), ["net.rank=4", phases]);
        assert_eq!(row.steps(Budget::Full), 90);
    }
}
