//! An experiment's table: our measures over the seeds, each beside the paper's.

use seamline_plot::Table;
use seamline_plot::statistics::mean;
use seamline_plot::text::{BLANK, spread};
use serde_yaml::Value;

use crate::experiment::{Experiment, RowNotes};
use crate::measure::Measure;
use crate::results::Findings;

struct Column {
    measure: Measure,
    /// The subdomain or interface, unless the measure is pooled over them.
    part: Option<usize>,
}

pub(crate) fn table(experiment: &Experiment, findings: Findings) -> Table {
    if experiment.notes.crossed {
        return crossed(experiment, findings);
    }
    let rows = &experiment.plan.rows;
    let mut columns = vec![("Row".to_owned(), Vec::from_iter(rows.iter().map(|row| row.label.clone())))];
    if experiment.is_trained() {
        let runs = |label| findings.runs(label).count().to_string();
        columns.push(("Seeds".to_owned(), rows.iter().map(|row| runs(&row.label)).collect()));
        columns.push(("Steps".to_owned(), rows.iter().map(|row| steps(findings, &row.label)).collect()));
    }
    for column in experiment.notes.columns.iter().flat_map(|&measure| Column::all(experiment, findings, measure)) {
        let ours = rows.iter().map(|row| spread(&findings.values(&row.label, column.measure, column.part)));
        columns.push((column.heading(), ours.collect()));
        let theirs = Vec::from_iter(experiment.row_notes.iter().map(|notes| column.published(notes)));
        if theirs.iter().any(|cell| cell != BLANK) {
            columns.push(("Paper".to_owned(), theirs));
        }
    }
    let header = Table::new(columns.iter().map(|(heading, _)| heading));
    (0..rows.len()).fold(header, |table, row| table.row(columns.iter().map(|(_, cells)| &cells[row])))
}

/// The errors of rows with labels such as `PCGrad, sine`: a line for each start, and a column for each ending.
fn crossed(experiment: &Experiment, findings: Findings) -> Table {
    let mut starts = Vec::new();
    let mut endings = Vec::new();
    for (start, ending) in experiment.plan.rows.iter().filter_map(|row| row.label.rsplit_once(", ")) {
        starts.extend((!starts.contains(&start)).then_some(start));
        endings.extend((!endings.contains(&ending)).then_some(ending));
    }
    let header = endings.iter().flat_map(|ending| [format!("Error, {ending}"), "Seeds".to_owned()]);
    let mut table = Table::new(["Row".to_owned()].into_iter().chain(header));
    for start in starts {
        let cells = endings.iter().flat_map(|ending| {
            let errors = findings.values(&format!("{start}, {ending}"), Measure::Error, None);
            [spread(&errors), errors.len().to_string()]
        });
        table = table.row([start.to_owned()].into_iter().chain(cells));
    }
    table
}

/// The mean over the seeds, since SSBroyden may stall before its cap.
fn steps(findings: Findings, label: &str) -> String {
    let steps = Vec::from_iter(findings.runs(label).map(|record| record.steps as f64));
    if steps.is_empty() { BLANK.to_owned() } else { format!("{:.0}", mean(&steps)) }
}

impl Column {
    fn all(experiment: &Experiment, findings: Findings, measure: Measure) -> Vec<Self> {
        if experiment.notes.pooled || measure == Measure::Time {
            return vec![Self { measure, part: None }];
        }
        let ours = findings.records.iter().filter_map(|record| record.measures.get(&measure)).map(Vec::len);
        let theirs = experiment.row_notes.iter().filter_map(|notes| notes.paper.get(&measure)).map(Vec::len);
        (0..ours.chain(theirs).max().unwrap_or(0)).map(|part| Self { measure, part: Some(part) }).collect()
    }

    fn heading(&self) -> String {
        let mut name = self.measure.name();
        name[..1].make_ascii_uppercase();
        match (self.measure, self.part) {
            (Measure::Time, _) => "ms a step".to_owned(),
            (Measure::Jump | Measure::FluxJump, Some(0)) | (_, None) => name,
            (Measure::Jump | Measure::FluxJump, Some(interface)) => format!("{name} {}", interface + 1),
            (_, Some(subdomain)) => format!("{name} {}", omega(subdomain)),
        }
    }

    fn published(&self, notes: &RowNotes) -> String {
        match notes.paper.get(&self.measure).and_then(|cells| cells.get(self.part.unwrap_or(0))) {
            Some(Value::String(text)) => text.clone(),
            Some(Value::Number(number)) => number.to_string(),
            _ => BLANK.to_owned(),
        }
    }
}

/// The paper's name for a subdomain.
pub(crate) fn omega(subdomain: usize) -> String {
    format!("Ω{}", subdomain + 1)
}
