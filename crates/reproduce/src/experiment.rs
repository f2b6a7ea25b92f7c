//! The files of `benchmarks/experiments`: sweeps whose notes say what the paper has to compare them with.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use seamline_pde_zoo::Problem;
use seamline_sweep::Plan;
use serde::Deserialize;
use serde_yaml::Value;

use crate::claims::Claim;
use crate::counts::Counts;
use crate::figures::Sketch;
use crate::interval::LOOKS;
use crate::measure::Measure;
use crate::results::Findings;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Budget {
    /// One seed, and a share of each phase's steps.
    Short,
    Full,
}

pub(crate) struct Experiment {
    /// The file's stem.
    pub(crate) name: String,
    pub(crate) notes: Notes,
    /// The rows and seeds of the budget.
    pub(crate) plan: Plan,
    /// One for each of the plan's rows.
    pub(crate) row_notes: Vec<RowNotes>,
    budget: Budget,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Notes {
    pub(crate) title: String,
    pub(crate) text: String,
    /// The share of the steps that the short budget takes; by default, all.
    short: Option<f64>,
    /// Whether the short budget leaves it out, unless it is asked for by name.
    #[serde(default)]
    on_request: bool,
    pub(crate) columns: Vec<Measure>,
    /// Whether a measure has one column, for its mean over the subdomains.
    #[serde(default)]
    pub(crate) pooled: bool,
    /// Whether the table has the error alone, with a column for each ending of the labels after their last comma.
    #[serde(default)]
    pub(crate) crossed: bool,
    pub(crate) counts: Option<Counts>,
    #[serde(default)]
    pub(crate) figures: Vec<Sketch>,
    pub(crate) claims: Vec<Claim>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct RowNotes {
    /// Replaces the experiment's share.
    short: Option<f64>,
    short_only: bool,
    /// The published cells under each measure.
    pub(crate) paper: BTreeMap<Measure, Vec<Value>>,
}

impl Experiment {
    pub(crate) fn load_all(budget: Budget) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for entry in fs::read_dir(crate::root().join("benchmarks/experiments"))? {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension == "yaml") {
                all.push(Self::load(&path, budget).with_context(|| format!("in {}", path.display()))?);
            }
        }
        all.sort_by_key(|experiment| place(&experiment.name));
        Ok(all)
    }

    fn load(path: &Path, budget: Budget) -> Result<Self> {
        let mut plan = Plan::open(path)?;
        let notes: Notes = serde_yaml::from_value(plan.notes.clone())?;
        let mut row_notes = Vec::new();
        for row in std::mem::take(&mut plan.rows) {
            let notes = serde_yaml::from_value::<Option<RowNotes>>(row.notes.clone())?.unwrap_or_default();
            if budget == Budget::Short || !notes.short_only {
                plan.rows.push(row);
                row_notes.push(notes);
            }
        }
        if budget == Budget::Short {
            plan.seeds.truncate(1);
        }
        let drawn = notes.figures.iter().flat_map(|sketch| sketch.rows.iter().map(String::as_str));
        for label in notes.claims.iter().flat_map(Claim::labels).chain(drawn) {
            ensure!(plan.rows.iter().any(|row| row.label == label), "the notes name `{label}`, which is not a row");
        }
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { name, notes, plan, row_notes, budget })
    }

    /// The measures that its table or its claims need.
    pub(crate) fn measures(&self) -> impl Iterator<Item = Measure> {
        self.notes.columns.iter().copied().chain(self.notes.claims.iter().map(|claim| claim.measure))
    }

    pub(crate) fn is_trained(&self) -> bool {
        self.measures().any(|measure| measure != Measure::Time)
    }

    /// Whether it is run when no experiment is asked for by name.
    pub(crate) fn is_default(&self) -> bool {
        self.budget == Budget::Full || !self.notes.on_request
    }

    /// The seeds that every row is trained with. The others are for inconclusive claims.
    pub(crate) fn first_seeds(&self) -> &[u64] {
        self.seeds_up_to(LOOKS[0].seeds)
    }

    fn seeds_up_to(&self, count: usize) -> &[u64] {
        &self.plan.seeds[..count.min(self.plan.seeds.len())]
    }

    /// Whether a run is missing that its table, or the next look at an inconclusive claim, needs.
    pub(crate) fn wants(&self, label: &str, seed: u64, findings: Findings) -> bool {
        let looks = self.notes.claims.iter().flat_map(|claim| claim.next_looks(findings));
        let count = looks.filter(|&(row, _)| row == label).map(|(_, seeds)| seeds).fold(LOOKS[0].seeds, usize::max);
        self.seeds_up_to(count).contains(&seed) && findings.run(label, seed).is_none()
    }

    /// The problem of each row, with the steps of the budget.
    pub(crate) fn problems(&self) -> Result<Vec<Problem>> {
        let problems = self.plan.problems()?;
        if self.budget == Budget::Full {
            return Ok(problems);
        }
        let mut plan = self.plan.clone();
        for ((row, notes), problem) in plan.rows.iter_mut().zip(&self.row_notes).zip(problems) {
            let share = notes.short.or(self.notes.short).unwrap_or(1.0);
            for (index, phase) in problem.training.phases.iter().flatten().enumerate() {
                let steps = phase.steps.with_context(|| format!("`{}` has a phase with no `steps`", row.label))?;
                row.assignments.push(format!("training.phases.{index}.steps={:.0}", share * steps as f64));
            }
        }
        Ok(plan.problems()?)
    }

    /// Makes the short budget this share of every row's steps.
    #[cfg(test)]
    pub(crate) fn shorten(&mut self, share: f64) {
        self.row_notes.iter_mut().for_each(|notes| notes.short = Some(share));
    }

    /// The plan with no reference, which can be costly, for uses that score nothing.
    pub(crate) fn unscored(&self) -> Plan {
        let mut plan = self.plan.clone();
        plan.set("reference=null");
        plan
    }
}

/// Orders the paper's tables by number, each with its variants such as `table5-smooth`, and the studies after them.
pub(crate) fn place(name: &str) -> (usize, String) {
    let number = name.strip_prefix("table").and_then(|rest| rest.split('-').next()?.parse().ok());
    (number.unwrap_or(usize::MAX), name.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_a_problem_and_the_short_budget_takes_a_share_of_each_phase() {
        let all = Experiment::load_all(Budget::Short).unwrap();
        let problems = Vec::from_iter(all.iter().map(|experiment| experiment.problems().unwrap()));
        let table4 = all.iter().position(|experiment| experiment.name == "table4").unwrap();
        let warm = all[table4].plan.rows.iter().position(|row| row.label == "Long warm-up, SSBroyden").unwrap();
        let phases = problems[table4][warm].training.phases.iter().flatten();
        assert_eq!(Vec::from_iter(phases.filter_map(|phase| phase.steps)), [15_000, 1_800]);
        assert_eq!(all[table4].plan.seeds, [12]);
    }
}
