//! The measured rows in `benchmarks/results.json`, and their table in `docs/performance.md`.

use std::fs;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::workload::Workload;
use crate::table::{self, BLANK, figure};
use crate::workspace;

const RESULTS: &str = "benchmarks/results.json";
const PAGE: &str = "docs/performance.md";
const START: &str = "<!-- bench:start -->";
const END: &str = "<!-- bench:end -->";

#[derive(Deserialize, Serialize)]
pub(super) struct Measurement {
    pub(super) ms: f64,
    pub(super) grid_ms: Option<f64>,
    pub(super) peer: Option<PeerTime>,
    pub(super) share_of_peak: f64,
    pub(super) peak_memory_mb: f64,
    /// Kept by row, since `--only` can replace some rows on another day or machine.
    pub(super) conditions: String,
}

#[derive(Deserialize, Serialize)]
pub(super) struct PeerTime {
    pub(super) library: String,
    pub(super) ms: f64,
}

#[derive(Deserialize, Serialize)]
struct Row {
    name: String,
    #[serde(flatten)]
    measured: Measurement,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(transparent)]
pub(super) struct Results {
    rows: Vec<Row>,
}

impl Results {
    pub(super) fn load() -> Result<Self> {
        let path = workspace::root().join(RESULTS);
        if path.exists() { workspace::read_data(&path) } else { Ok(Self::default()) }
    }

    pub(super) fn save(&self) -> Result<()> {
        let text = serde_json::to_string_pretty(self)? + "\n";
        workspace::write_whole(&workspace::root().join(RESULTS), text)
    }

    /// Replaces one row. Rows follow the order of `workloads`, and go when their workload does.
    pub(super) fn record(&mut self, name: &str, measured: Measurement, workloads: &[Workload]) {
        let place = |row: &Row| workloads.iter().position(|workload| workload.name == row.name);
        self.rows.retain(|row| row.name != name && place(row).is_some());
        self.rows.push(Row { name: name.to_owned(), measured });
        self.rows.sort_by_key(place);
    }

    /// The table, and under it the conditions, numbered if the rows do not share them.
    pub(super) fn table(&self) -> String {
        let mut notes: Vec<&str> = Vec::new();
        for Row { measured, .. } in &self.rows {
            if !notes.contains(&measured.conditions.as_str()) {
                notes.push(&measured.conditions);
            }
        }
        let mark = |conditions: &str| match notes.iter().position(|note| *note == conditions) {
            Some(index) if notes.len() > 1 => format!("({}) ", index + 1),
            _ => String::new(),
        };
        let header =
            ["Workload", "Ours, ms", "Peer, ms", "Peer", "Ratio", "Ratio on grids", "Share of peak", "Memory, MB"];
        let cells = |row: &Row| row.cells(&mark(&row.measured.conditions));
        let table = table::render(&header, &self.rows.iter().map(cells).collect::<Vec<_>>());
        notes.iter().fold(table, |text, note| format!("{text}\n{}{note}\n", mark(note)))
    }

    pub(super) fn publish(&self) -> Result<()> {
        let path = workspace::root().join(PAGE);
        let page = fs::read_to_string(&path).with_context(|| format!("cannot read {PAGE}"))?;
        let page = splice(&page, &self.table())
            .with_context(|| format!("{PAGE} needs `{START}` and then `{END}` around the table"))?;
        workspace::write_whole(&path, page)
    }
}

impl Row {
    fn cells(&self, mark: &str) -> Vec<String> {
        let (measured, peer) = (&self.measured, self.measured.peer.as_ref());
        let ratio = |ms: Option<f64>| Some(format!("{}x", figure(peer?.ms / ms?)));
        let cells = [
            Some(format!("`{}` {mark}", self.name).trim_end().to_owned()),
            Some(figure(measured.ms)),
            peer.map(|peer| figure(peer.ms)),
            peer.map(|peer| peer.library.clone()),
            ratio(Some(measured.ms)),
            ratio(measured.grid_ms),
            Some(format!("{:.0}%", 100.0 * measured.share_of_peak)),
            Some(format!("{:.0}", measured.peak_memory_mb)),
        ];
        cells.into_iter().map(|cell| cell.unwrap_or(BLANK.into())).collect()
    }
}

fn splice(page: &str, table: &str) -> Option<String> {
    let (before, rest) = page.split_once(START)?;
    let (_, after) = rest.split_once(END)?;
    Some(format!("{before}{START}\n\n{table}\n{END}{after}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn measured(ms: f64, conditions: &str) -> Measurement {
        Measurement {
            ms,
            grid_ms: Some(4.0),
            peer: Some(PeerTime { library: "JAX".into(), ms: 10.0 }),
            share_of_peak: 0.5,
            peak_memory_mb: 12.3,
            conditions: conditions.into(),
        }
    }

    #[test]
    fn ratios_are_the_peers_time_over_ours() {
        let mut row = Row { name: "a".into(), measured: measured(2.0, "") };
        assert_eq!(row.cells(""), ["`a`", "2.00", "10.0", "JAX", "5.00x", "2.50x", "50%", "12"]);
        row.measured.peer = None;
        assert_eq!(row.cells("")[2..6], [BLANK; 4]);
    }

    #[test]
    fn a_row_is_replaced_in_place_and_keeps_its_own_conditions() {
        let text = "[{name: a, problem: p, steps: 1}, {name: b, problem: p, steps: 1}]";
        let workloads: Vec<Workload> = serde_yaml::from_str(text).unwrap();
        let mut results = Results::default();
        for name in ["gone", "a", "b"] {
            results.record(name, measured(1.0, "Here."), &workloads);
        }
        assert!(results.table().ends_with("|\n\nHere.\n"));

        results.record("a", measured(2.0, "There."), &workloads);
        let rows: Vec<_> = results.rows.iter().map(|row| (&*row.name, row.measured.ms)).collect();
        assert_eq!(rows, [("a", 2.0), ("b", 1.0)]);
        let table = results.table();
        assert!(table.contains("`b` (2)") && table.ends_with("(1) There.\n\n(2) Here.\n"), "{table}");
    }

    #[test]
    fn only_the_text_between_the_markers_changes() {
        let page = format!("above\n{START}\nold\n{END}\nbelow\n");
        assert_eq!(splice(&page, "new\n"), Some(format!("above\n{START}\n\nnew\n\n{END}\nbelow\n")));
        assert_eq!(splice(&format!("{END}{START}"), "new\n"), None);
    }
}
