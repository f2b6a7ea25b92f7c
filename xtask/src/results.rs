//! Measured rows that are kept in a committed JSON file, and their tables in a page of the docs.

use std::path::PathBuf;
use std::{fs, thread};

use anyhow::{Context, Result};
use seamline_plot::text;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xshell::{Shell, cmd};

use crate::workspace;

#[derive(Deserialize, Serialize)]
pub(crate) struct Row<T> {
    pub(crate) name: String,
    #[serde(flatten)]
    pub(crate) measured: T,
    /// Kept by row, since `--only` can replace some rows on another day or machine.
    conditions: String,
}

pub(crate) struct Results<T> {
    path: PathBuf,
    rows: Vec<Row<T>>,
}

impl<T: DeserializeOwned + Serialize> Results<T> {
    /// `file` is a path from the root, and need not exist yet.
    pub(crate) fn load(file: &str) -> Result<Self> {
        let path = workspace::root().join(file);
        Ok(Self { rows: if path.exists() { workspace::read_data(&path)? } else { Vec::new() }, path })
    }

    pub(crate) fn save(&self) -> Result<()> {
        workspace::write_whole(&self.path, serde_json::to_string_pretty(&self.rows)? + "\n")
    }

    pub(crate) fn rows(&self) -> &[Row<T>] {
        &self.rows
    }

    /// Replaces one row. Rows follow the order of `names`, and go when their name does.
    pub(crate) fn record(&mut self, name: &str, measured: T, conditions: &str, names: &[&str]) {
        let place = |row: &Row<T>| names.iter().position(|&name| name == row.name);
        self.rows.retain(|row| row.name != name && place(row).is_some());
        self.rows.push(Row { name: name.to_owned(), measured, conditions: conditions.to_owned() });
        self.rows.sort_by_key(place);
    }

    /// The rows that have `cells`, and under them the conditions, numbered if the rows do not share them.
    pub(crate) fn table(&self, header: &[&str], cells: impl Fn(&Row<T>) -> Option<Vec<String>>) -> String {
        let shown = Vec::from_iter(self.rows.iter().filter_map(|row| Some((cells(row)?, row.conditions.as_str()))));
        let mut notes: Vec<&str> = Vec::new();
        for (_, conditions) in &shown {
            if !notes.contains(conditions) {
                notes.push(conditions);
            }
        }
        let mark = |conditions: &str| match notes.iter().position(|note| *note == conditions) {
            Some(index) if notes.len() > 1 => format!("({}) ", index + 1),
            _ => String::new(),
        };
        let marked = |(mut cells, conditions): (Vec<String>, &str)| {
            cells[0] = format!("{} {}", cells[0], mark(conditions)).trim_end().to_owned();
            cells
        };
        let table = text::render(header, &Vec::from_iter(shown.into_iter().map(marked)));
        notes.iter().fold(table, |text, note| format!("{text}\n{}{note}\n", mark(note)))
    }
}

/// Puts `text` between `<!-- MARKER:start -->` and `<!-- MARKER:end -->` in `page`, a path from the root.
pub(crate) fn publish(page: &str, marker: &str, text: &str) -> Result<()> {
    let path = workspace::root().join(page);
    let old = fs::read_to_string(&path).with_context(|| format!("cannot read {page}"))?;
    workspace::write_whole(&path, splice(&old, marker, text).with_context(|| format!("cannot update {page}"))?)
}

fn splice(page: &str, marker: &str, text: &str) -> Result<String> {
    let [start, end] = ["start", "end"].map(|edge| format!("<!-- {marker}:{edge} -->"));
    let around = page.split_once(&start).and_then(|(before, rest)| Some((before, rest.split_once(&end)?.1)));
    let (before, after) = around.with_context(|| format!("expected `{start}` and then `{end}`"))?;
    Ok(format!("{before}{start}\n\n{text}\n{end}{after}"))
}

/// The processor, its threads and the compiler.
pub(crate) fn describe_machine(shell: &Shell) -> Result<String> {
    let info = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    let cpu = model.map_or("An unnamed CPU", |(_, name)| name.trim());
    Ok(format!("{cpu}, {} threads; {}", thread::available_parallelism()?, cmd!(shell, "rustc --version").read()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_is_replaced_in_place_and_keeps_its_own_conditions() {
        let table = |results: &Results<u8>| results.table(&["Name"], |row| Some(vec![row.name.clone()]));
        let mut results = Results { path: PathBuf::new(), rows: Vec::new() };
        for name in ["gone", "a", "b"] {
            results.record(name, 1, "Here.", &["a", "b"]);
        }
        assert!(table(&results).ends_with("|\n\nHere.\n"));

        results.record("a", 2, "There.", &["a", "b"]);
        assert_eq!(Vec::from_iter(results.rows.iter().map(|row| (&*row.name, row.measured))), [("a", 2), ("b", 1)]);
        let table = table(&results);
        assert!(table.contains("b (2)") && table.ends_with("(1) There.\n\n(2) Here.\n"), "{table}");
    }

    #[test]
    fn only_the_text_between_the_markers_changes() {
        let (start, end) = ("<!-- a:start -->", "<!-- a:end -->");
        let page = format!("above\n{start}\nold\n{end}\nbelow\n");
        assert_eq!(splice(&page, "a", "new\n").unwrap(), format!("above\n{start}\n\nnew\n\n{end}\nbelow\n"));
        assert!(splice(&format!("{end}{start}"), "a", "new\n").is_err());
    }
}
