//! What `data`, `functions` and `reference` share: opening a table, with the `units` that say how to take its columns.

use std::fmt::Display;
use std::sync::Arc;

use seamline_sampling::Cloud;

use super::Reader;
use crate::diagnostics::{Diagnostic, all, quoted};
use crate::format::Record;
use crate::table::{Conversion, Request, Table, TableError};
use crate::yaml::{Entry, Node};
use crate::{limits, specification as spec};

/// A table that the problem file names or holds.
pub(super) struct TableSource<'a> {
    /// The node with the path, or with the table's text.
    node: &'a Node,
    /// What a message calls the table.
    pub(super) label: String,
    pub(super) bytes: Arc<[u8]>,
    /// The entries of `units`.
    units: Vec<(&'a Entry, Conversion)>,
}

/// Values of some fields at points.
pub(super) struct Columns {
    pub(super) points: Cloud,
    /// By field, a value for each point; `None` for a field that the table lacks.
    pub(super) values: Vec<Option<Vec<f64>>>,
}

impl TableSource<'_> {
    /// A diagnostic that names the table, and points at it.
    pub(super) fn error(&self, cause: impl Display) -> Diagnostic {
        self.node.error(format!("{}: {cause}", self.label))
    }

    /// How to take each of the `units`.
    pub(super) fn conversions(&self) -> Vec<(&str, Conversion)> {
        self.units.iter().map(|(entry, conversion)| (entry.key.as_str(), *conversion)).collect()
    }

    /// A fault of the table, with what to write if it is an ambiguous unit.
    pub(super) fn explain(&self, error: &TableError) -> Diagnostic {
        let TableError::Unit { unit, .. } = error else { return self.error(error) };
        self.error(error).with_help(format!(
            "beside `file` or `table`, add `units: {{\"{unit}\": size}}` with the size of this unit in the problem's \
             own: 1 if they are the same; for a shifted zero, `{{scale: 1, offset: 273.15}}` in place of the size"
        ))
    }
}

impl Columns {
    /// No rows yet, of a table that has been opened for these fields.
    pub(super) fn new(table: &Table<'_>, variables: usize, fields: &[&str]) -> Self {
        let values = fields.iter().map(|field| table.has(field).then(Vec::new)).collect();
        Self { points: Cloud::new(vec![Vec::new(); variables]), values }
    }

    /// Adds a row of that table, and returns its cells that come after the fields.
    pub(super) fn push<'r>(&mut self, row: &'r [f64]) -> &'r [f64] {
        let mut cells = row.iter();
        for (column, &cell) in
            self.points.coordinates.iter_mut().chain(self.values.iter_mut().flatten()).zip(&mut cells)
        {
            column.push(cell);
        }
        cells.as_slice()
    }
}

impl Reader<'_> {
    /// The table that a path names, or a map with `file` or `table`. Messages call one that the map holds `label`.
    pub(super) fn table_source<'n>(
        &'n self,
        item: &'n Node,
        record: &Record,
        label: String,
    ) -> Option<TableSource<'n>> {
        if !item.is_map() {
            return self.table_file(item, None);
        }
        let entry = self.report.record(item, record)?.one_of(&["file", "table"])?;
        match entry.key.as_str() {
            "file" => self.table_file(&entry.node, item.get("units")),
            _ => self.table_text(&entry.node, item.get("units"), label),
        }
    }

    /// The table in the file whose path is at a node.
    pub(super) fn table_file<'n>(&self, path: &'n Node, units: Option<&'n Node>) -> Option<TableSource<'n>> {
        let units = self.units(units);
        let bytes = self.file.attach(path)?;
        Some(TableSource { node: path, label: format!("`{}`", path.as_text()?), bytes, units: units? })
    }

    /// The table that is the text of a node. Messages call it `label`.
    fn table_text<'n>(&self, node: &'n Node, units: Option<&'n Node>, label: String) -> Option<TableSource<'n>> {
        let units = self.units(units);
        let bytes = self.report.text(node, "a table as a block of text")?.as_bytes().into();
        Some(TableSource { node, label, bytes, units: units? })
    }

    /// Opens a table for the coordinates, the time, any ranges, the fields, the `observed_columns` and then the
    /// `noise_columns`.
    pub(super) fn open_table<'s>(
        &self,
        source: &'s TableSource<'_>,
        observed_columns: &[&str],
        noise_columns: &[&str],
        allows_gaps: bool,
    ) -> Option<Table<'s>> {
        let file = self.file;
        let fields = file.field_names();
        let ranges = file.ranges.iter().map(|(name, _)| name);
        let request = Request {
            required: &Vec::from_iter(file.variables.iter().chain(ranges).map(String::as_str)),
            optional: &[&fields, observed_columns, noise_columns].concat(),
            time: file.time.as_ref().map(|time| time.key.as_str()),
            units: &source.conversions(),
            differences: noise_columns,
            takes_any_unit: file.is_saved,
            allows_gaps,
            ..Request::default()
        };
        let table = self.of_table(source, Table::open(&source.bytes[..], &request))?;
        if observed_columns.is_empty() && !fields.iter().any(|field| table.has(field)) {
            let cause = format!("expected a column for a field ({}), found none", quoted(&fields));
            return self.report.refuse(source.error(cause));
        }
        self.check_units(source, &table).map(|()| table)
    }

    /// Refuses a conversion that applies to nothing. It would leave the numbers as they are, against the writer's intent.
    pub(super) fn check_units(&self, source: &TableSource<'_>, table: &Table<'_>) -> Option<()> {
        let units = Vec::from_iter(table.units());
        if let Some((idle, _)) = source.units.iter().find(|(entry, _)| !units.contains(&entry.key.as_str())) {
            let error = idle.error(format!("no column that is read of {} is in `{}`", source.label, idle.key));
            return self
                .report
                .refuse(error.with_help("the keys are units that the header gives, as `mm` is in `x (mm)`"));
        }
        Some(())
    }

    /// The result of reading from a table.
    pub(super) fn of_table<T>(&self, source: &TableSource<'_>, result: Result<T, TableError>) -> Option<T> {
        result.map_err(|error| self.report.add(source.explain(&error))).ok()
    }

    fn units<'n>(&self, node: Option<&'n Node>) -> Option<Vec<(&'n Entry, Conversion)>> {
        let Some(node) = node else { return Some(Vec::new()) };
        let entries = self.report.named(node, "sizes of units", limits::UNITS)?;
        all(entries.into_iter().map(|entry| Some((entry, self.conversion(&entry.node)?))))
    }

    /// A conversion from the scale alone, or from a map.
    fn conversion(&self, node: &Node) -> Option<Conversion> {
        if !node.is_map() {
            return Some(Conversion { scale: self.positive(node)?, offset: 0.0 });
        }
        let map = self.report.record(node, spec::Conversion::RECORD)?;
        let scale = map.get("scale").map_or(Some(1.0), |scale| self.positive(scale));
        let offset = map.get("offset").map_or(Some(0.0), |offset| self.number(offset));
        Some(Conversion { scale: scale?, offset: offset? })
    }
}
