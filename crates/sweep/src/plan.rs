//! What to train: labelled rows of settings, and seeds.

use std::collections::BTreeSet;
use std::path::PathBuf;

use seamline_pde_zoo::{Problem, Source, one_line};
use seamline_trainer::Options;
use serde_yaml::Value;

use crate::Error;

/// The most runs in one plan.
const MOST_RUNS: usize = 10_000;

/// A problem, the settings to try on it, and the seeds to try them with.
#[derive(Clone, Debug)]
pub struct Plan {
    /// A built-in's name, or a problem file.
    pub problem: PathBuf,
    /// The seeds. Each row is solved once with each.
    pub seeds: Vec<u64>,
    /// The rows, in the order of the table.
    pub rows: Vec<Row>,
    /// Whatever the file keeps for other tools.
    pub notes: Value,
}

/// One setting of a plan.
#[derive(Clone, Debug, Default)]
pub struct Row {
    /// Its name in the table.
    pub label: String,
    /// Overrides of the problem, as `key.path=value`, in the order in which they apply.
    pub assignments: Vec<String>,
    /// Whatever the file keeps for other tools.
    pub notes: Value,
}

impl Plan {
    /// The problem as it is, in one row with no label, with the default seed.
    pub fn new(problem: impl Into<PathBuf>) -> Self {
        let seeds = vec![Options::default().seed];
        Self { problem: problem.into(), seeds, rows: vec![Row::default()], notes: Value::Null }
    }

    /// Overrides a value in every row, as in `training.phases.0.steps=1000`.
    pub fn set(&mut self, assignment: &str) {
        self.rows.iter_mut().for_each(|row| row.assignments.push(assignment.to_owned()));
    }

    /// Replaces each row by one for each value of `key`.
    pub fn vary(&mut self, key: &str, values: &[Value]) -> Result<(), Error> {
        if values.is_empty() {
            return Err(Error::Plan(format!("expected at least one value of `{key}`, found an empty list")));
        }
        limit(self.rows.len().saturating_mul(values.len()))?;
        let mut rows = Vec::new();
        for row in &self.rows {
            for value in values {
                let mut row = row.clone();
                let (separator, short) = (if row.label.is_empty() { "" } else { ", " }, one_line(value));
                row.label += &format!("{separator}{key}={short}");
                row.assignments.push(assignment(key, value)?);
                rows.push(row);
            }
        }
        self.rows = rows;
        Ok(())
    }

    /// The problem of each row. The whole plan is checked here, before anything is trained.
    pub fn problems(&self) -> Result<Vec<Problem>, Error> {
        if self.rows.is_empty() || self.seeds.is_empty() {
            return Err(Error::Plan("expected at least one row and one seed, found an empty list".to_owned()));
        }
        limit(self.rows.len().saturating_mul(self.seeds.len()))?;
        if let Some(seed) = repeated(&self.seeds) {
            return Err(Error::Plan(format!("expected distinct seeds, found {seed} twice")));
        }
        if let Some(label) = repeated(self.rows.iter().map(|row| &row.label)) {
            return Err(Error::Plan(format!("expected distinct rows, found `{label}` twice")));
        }
        let load = |row: &Row| {
            let source = row.assignments.iter().fold(Source::open(&self.problem), Source::set);
            source.load().map_err(|diagnostics| Error::Row { label: row.label.clone(), diagnostics })
        };
        self.rows.iter().map(load).collect()
    }
}

pub(crate) fn assignment(key: &str, value: &Value) -> Result<String, Error> {
    let text =
        serde_yaml::to_string(value).map_err(|error| Error::Plan(format!("in the value of `{key}`: {error}")))?;
    Ok(format!("{key}={}", text.trim_end()))
}

fn limit(runs: usize) -> Result<(), Error> {
    match runs {
        ..=MOST_RUNS => Ok(()),
        _ => Err(Error::Plan(format!("expected at most {MOST_RUNS} runs in a sweep, found {runs} or more"))),
    }
}

fn repeated<T: Copy + Ord>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut seen = BTreeSet::new();
    items.into_iter().find(|&item| !seen.insert(item))
}
