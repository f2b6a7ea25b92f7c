//! What has been measured, and its files in `benchmarks/reproduction`.

use std::collections::BTreeMap;

use anyhow::{Context, Result};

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

    /// Adds an experiment's records, each in place of any with its row and seed. They are kept in the plan's order.
    pub(crate) fn add(&mut self, Experiment { name, plan, .. }: &Experiment, new: Vec<Record>) {
        let records = self.records.entry(name.clone()).or_default();
        let place = |record: Record| {
            let row = plan.rows.iter().position(|row| row.label == record.row)?;
            let seed = plan.seeds.iter().position(|&seed| seed == record.seed)?;
            Some(((row, seed), record))
        };
        let placed = BTreeMap::from_iter(records.drain(..).chain(new).filter_map(place));
        records.extend(placed.into_values());
    }

    pub(crate) fn of(&self, Experiment { name, .. }: &Experiment) -> Findings<'_> {
        Findings { records: self.records.get(name).map_or(&[], Vec::as_slice), times: self.times.get(name) }
    }
}

impl<'a> Findings<'a> {
    pub(crate) fn runs(self, label: &str) -> impl Iterator<Item = &'a Record> {
        self.records.iter().filter(move |record| record.row == label)
    }

    pub(crate) fn run(self, label: &str, seed: u64) -> Option<&'a Record> {
        self.runs(label).find(|record| record.seed == seed)
    }

    pub(crate) fn time(self, label: &str) -> Option<f64> {
        self.times?.ms_per_step.get(label).copied()
    }

    /// A row's [`Record::value`] for each seed, or its one time.
    pub(crate) fn values(self, label: &str, measure: Measure, part: Option<usize>) -> Vec<f64> {
        if measure == Measure::Time {
            return Vec::from_iter(self.time(label));
        }
        self.runs(label).filter_map(|record| record.value(measure, part)).collect()
    }
}

#[cfg(test)]
mod tests {
    use seamline_trainer::Stop;

    use super::*;
    use crate::experiment::Budget;

    #[test]
    fn new_records_join_the_old_ones_and_are_no_longer_wanted() {
        let all = Experiment::load_all(Budget::Full).unwrap();
        let table7 = all.iter().find(|experiment| experiment.name == "table7").unwrap();
        let record = |row: &str, seed, error| {
            let measures = [(Measure::Error, vec![error])].into();
            Record { row: row.to_owned(), seed, steps: 0, stop: Stop::Steps, measures }
        };
        let mut results = Results::default();
        results.add(table7, vec![record("PCGrad", 1234, 1.0), record("PCGrad", 123, 2.0)]);
        results.add(table7, vec![record("PCGrad", 1234, 3.0), record("PCGrad", 12, 4.0)]);
        let findings = results.of(table7);
        assert_eq!(findings.values("PCGrad", Measure::Error, None), [4.0, 2.0, 3.0]);
        assert!(!table7.wants("PCGrad", 12, findings));
        assert!(table7.wants("ConFIG", 12, findings));
        assert!(!table7.wants("ConFIG", 12345, findings));
    }
}
