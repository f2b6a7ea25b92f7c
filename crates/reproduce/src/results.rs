//! What has been measured, and its files in `benchmarks/reproduction`.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use seamline_plot::statistics::mean;

use crate::experiment::Experiment;
use crate::measure::{Measure, Record};
use crate::timing::Times;

const TIMES: &str = "benchmarks/reproduction/times.json";

/// Both maps are by the experiment's name.
#[derive(Default)]
pub(crate) struct Results {
    pub(crate) records: BTreeMap<String, Vec<Record>>,
    pub(crate) times: BTreeMap<String, Times>,
}

/// The results of one experiment.
#[derive(Clone, Copy)]
pub(crate) struct Findings<'a> {
    pub(crate) records: &'a [Record],
    pub(crate) times: Option<&'a Times>,
}

fn records_file(name: &str) -> String {
    format!("benchmarks/reproduction/{name}.jsonl")
}

impl Results {
    pub(crate) fn committed(experiments: &[Experiment]) -> Result<Self> {
        let exists = |path: &str| crate::root().join(path).exists();
        let mut results = Self::default();
        if exists(TIMES) {
            results.times = serde_json::from_str(&crate::read(TIMES)?).context(TIMES)?;
        }
        for Experiment { name, .. } in experiments {
            let path = records_file(name);
            if exists(&path) {
                let records: Result<_, _> = crate::read(&path)?.lines().map(serde_json::from_str).collect();
                results.records.insert(name.clone(), records.context(path)?);
            }
        }
        Ok(results)
    }

    pub(crate) fn commit(&self) -> Result<()> {
        for (name, records) in &self.records {
            let lines: Result<String> =
                records.iter().map(|record| Ok(serde_json::to_string(record)? + "\n")).collect();
            crate::write(&records_file(name), &lines?)?;
        }
        crate::write(TIMES, &(serde_json::to_string_pretty(&self.times)? + "\n"))
    }

    pub(crate) fn of(&self, Experiment { name, .. }: &Experiment) -> Findings<'_> {
        Findings { records: self.records.get(name).map_or(&[], Vec::as_slice), times: self.times.get(name) }
    }
}

impl<'a> Findings<'a> {
    pub(crate) fn runs(self, label: &str) -> impl Iterator<Item = &'a Record> {
        self.records.iter().filter(move |record| record.row == label)
    }

    /// A row's measure for each seed: in the subdomain or interface numbered `part` from 0, or else the mean over all.
    pub(crate) fn values(self, label: &str, measure: Measure, part: Option<usize>) -> Vec<f64> {
        if measure == Measure::Time {
            return Vec::from_iter(self.times.and_then(|times| times.ms_per_step.get(label)).copied());
        }
        let parts = self.runs(label).filter_map(|record| record.measures.get(&measure));
        parts.filter_map(|parts| part.map_or(Some(mean(parts)), |part| parts.get(part).copied())).collect()
    }
}
