//! The table of a sweep: each row's measures over its seeds, as text, CSV or JSON.

use seamline_plot::statistics::{deviation, mean};
use seamline_plot::text;
use seamline_sweep::{Job, Store};
use seamline_trainer::Solution;
use serde_json::{Map, Value, json};

use crate::summary;

pub(crate) struct Comparison<'a> {
    /// Every measure that some run has, in order of appearance.
    names: Vec<String>,
    rows: Vec<Row<'a>>,
}

/// The finished runs of one setting.
struct Row<'a> {
    label: &'a str,
    converged: usize,
    /// What `solve --json` prints for each.
    runs: Vec<Value>,
    measures: Vec<(String, f64)>,
    /// The jobs that have no run, and so no part in the measures.
    missing: Vec<Job<'a>>,
}

impl<'a> Comparison<'a> {
    /// Each of `rows` holds one setting's jobs, and at least one.
    pub(crate) fn gather(store: &Store, rows: &[Vec<Job<'a>>]) -> Self {
        let rows = Vec::from_iter(rows.iter().map(|jobs| Row::gather(store, jobs)));
        let mut names = Vec::new();
        for (name, _) in rows.iter().flat_map(|row| &row.measures) {
            if !names.contains(name) {
                names.push(name.clone());
            }
        }
        Self { names, rows }
    }

    pub(crate) fn missing(&self) -> Vec<Job<'a>> {
        self.rows.iter().flat_map(|row| &row.missing).copied().collect()
    }

    pub(crate) fn text(&self) -> String {
        let spreads = |row: &Row| self.cells(row, self.names.iter().map(|name| text::spread(&row.values(name))));
        text::render(&self.header(self.names.iter().cloned()), &Vec::from_iter(self.rows.iter().map(spreads)))
    }

    pub(crate) fn csv(&self) -> Vec<u8> {
        let names = self.names.iter().flat_map(|name| [format!("mean {name}"), format!("deviation {name}")]);
        let record = |row: &Row| {
            let numbers = self.names.iter().flat_map(|name| row.statistics(name));
            let mut cells =
                self.cells(row, numbers.map(|number| number.map_or(String::new(), |number| format!("{number:?}"))));
            // A spreadsheet would run a label that starts like a formula. After an apostrophe it is text.
            if row.label.starts_with(['=', '+', '-', '@']) {
                cells[0].insert(0, '\'');
            }
            cells
        };
        let mut writer = csv::Writer::from_writer(Vec::new());
        for record in [self.header(names)].into_iter().chain(self.rows.iter().map(record)) {
            writer.write_record(record).expect("records of one length are written to memory");
        }
        writer.into_inner().expect("it is written to memory")
    }

    pub(crate) fn json(&self) -> Value {
        let row = |row: &Row| {
            let column = |index: usize| {
                Map::from_iter(self.names.iter().map(|name| (name.clone(), json!(row.statistics(name)[index]))))
            };
            let Row { label, converged, runs, .. } = row;
            json!({
                "label": label, "converged": converged, "mean": column(0), "deviation": column(1), "runs": runs,
                "missing_seeds": Vec::from_iter(row.missing_seeds()),
            })
        };
        json!({"rows": Vec::from_iter(self.rows.iter().map(row))})
    }

    fn has_gaps(&self) -> bool {
        self.rows.iter().any(|row| !row.missing.is_empty())
    }

    fn header(&self, measures: impl Iterator<Item = String>) -> Vec<String> {
        let missing = self.has_gaps().then(|| "missing seeds".to_owned());
        ["row", "runs", "converged"].map(String::from).into_iter().chain(measures).chain(missing).collect()
    }

    fn cells(&self, row: &Row, measures: impl Iterator<Item = String>) -> Vec<String> {
        let counts = [row.label.to_owned(), row.runs.len().to_string(), row.converged.to_string()];
        let seeds = Vec::from_iter(row.missing_seeds().map(|seed| seed.to_string()));
        counts.into_iter().chain(measures).chain(self.has_gaps().then(|| seeds.join(" "))).collect()
    }
}

impl<'a> Row<'a> {
    fn gather(store: &Store, jobs: &[Job<'a>]) -> Self {
        let mut row =
            Self { label: jobs[0].label, converged: 0, runs: Vec::new(), measures: Vec::new(), missing: Vec::new() };
        for job in jobs {
            let Ok(run) = store.open(job) else {
                row.missing.push(*job);
                continue;
            };
            row.converged += usize::from(run.solution.summary.verdict.is_converged());
            row.runs.push(summary::json(&run.solution, Some(&store.folder(job))));
            row.measures.extend(measures(&run.solution));
        }
        row
    }

    fn values(&self, name: &str) -> Vec<f64> {
        self.measures.iter().filter(|(other, _)| other == name).map(|&(_, value)| value).collect()
    }

    /// The mean and the deviation.
    fn statistics(&self, name: &str) -> [Option<f64>; 2] {
        let values = self.values(name);
        [(!values.is_empty()).then(|| mean(&values)), deviation(&values)]
    }

    fn missing_seeds(&self) -> impl Iterator<Item = u64> {
        self.missing.iter().map(|job| job.options.seed)
    }
}

fn measures(Solution { model, summary, history, .. }: &Solution) -> Vec<(String, f64)> {
    let mut measures = Vec::new();
    for (eigenvalue, mode) in summary.eigenvalues.iter().zip(1..) {
        measures.push((format!("eigenvalue {mode}"), eigenvalue.value));
        measures.extend(eigenvalue.error.map(|error| (format!("eigenvalue_error {mode}"), error)));
    }
    for output in summary.outputs.iter().filter(|output| output.value.is_finite()) {
        measures.push((format!("output {}", output.name), output.value));
        measures.extend(output.error.map(|error| (format!("output_error {}", output.name), error)));
    }
    if let Some(scores) = &summary.scores {
        for (kind, errors) in [("relative_l2", &scores.relative_l2), ("interface_l2", &scores.interface_l2)] {
            measures.extend(errors.iter().filter_map(|(name, error)| Some((format!("{kind} {name}"), (*error)?))));
        }
    }
    let estimates = summary.estimated_error.iter();
    measures.extend(estimates.filter_map(|(field, error)| Some((format!("estimated_error {field}"), (*error)?))));
    let last_of_networks = model.as_networks().and(history.records.last());
    measures.extend(last_of_networks.map(|record| ("loss".to_owned(), record.losses.iter().sum())));
    measures.push(("seconds".to_owned(), summary.seconds));
    measures
}
