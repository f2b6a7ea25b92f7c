//! The `noise` of a table in `data`: the standard deviation of its readings.

use super::tables::TableSource;
use super::{File, Reader};
use crate::diagnostics::all;
use crate::table::Table;
use crate::yaml::Node;

/// The word for noise that the solver is to estimate, whatever columns the table has.
const UNKNOWN: &str = "unknown";

/// The `noise` key, before the table shows which of its texts are columns.
pub(super) struct WrittenNoise<'a> {
    /// The names of the fields, and then of the columns of `observes`.
    quantities: &'a [&'a str],
    /// By quantity, a number, a column's name or [`UNKNOWN`].
    by_quantity: Vec<Option<&'a Node>>,
    /// Whether the key is a map, which names each quantity itself.
    names_quantities: bool,
}

/// The standard deviation of one field's readings.
pub(super) enum Noise {
    /// The same in every row.
    Constant(f64),
    /// A factor times the cell with this index among a row's columns of noise.
    Column { index: usize, factor: f64 },
}

impl WrittenNoise<'_> {
    /// The texts that are a column's name if the table has such a column, each once.
    pub(super) fn possible_columns(&self, file: &File<'_>) -> Vec<&str> {
        let mut names = Vec::new();
        for text in self.by_quantity.iter().flatten().filter_map(|node| node.as_text()) {
            let is_taken = file.variables.iter().any(|name| name == text) || self.quantities.contains(&text);
            if !is_taken && text.parse::<f64>().is_err() && !names.contains(&text) {
                names.push(text);
            }
        }
        names
    }
}

impl Noise {
    /// The standard deviation in a row, given its cells in the columns of noise.
    pub(super) fn in_row(&self, cells: &[f64]) -> f64 {
        match *self {
            Self::Constant(deviation) => deviation,
            Self::Column { index, factor } => factor * cells[index],
        }
    }
}

impl Reader<'_> {
    pub(super) fn written_noise<'n>(
        &self,
        node: Option<&'n Node>,
        quantities: &'n [&'n str],
    ) -> Option<WrittenNoise<'n>> {
        let map = node.filter(|node| node.is_map());
        if let Some(map) = map {
            self.report.map(map, quantities)?.is_sound().then_some(())?;
        }
        let by_quantity = quantities.iter().map(|name| map.map_or(node, |map| map.get(name))).collect();
        Some(WrittenNoise { quantities, by_quantity, names_quantities: map.is_some() })
    }

    /// By quantity, the noise of its readings in a table that was opened with [`WrittenNoise::possible_columns`].
    pub(super) fn noise(
        &self,
        written: &WrittenNoise<'_>,
        table: &Table<'_>,
        source: &TableSource<'_>,
    ) -> Option<Vec<Option<Noise>>> {
        let fields = written.quantities.iter().zip(&written.by_quantity);
        let is_unsaid = fields.clone().any(|(field, node)| table.has(field) && node.is_none());
        if let Some(heading) = table.unread_uncertainty().filter(|_| is_unsaid && !self.file.is_saved) {
            let error = source.error(format!("the column `{heading}` looks like an uncertainty, and nothing uses it"));
            return self.report.refuse(error.with_help(format!(
                "if it is the readings' standard deviation, add `noise: \"{heading}\"` beside `file` or `table`, or a \
                 map with each field's noise; `noise: {UNKNOWN}` ignores it"
            )));
        }
        let mut columns = written.possible_columns(self.file);
        columns.retain(|name| table.has(name));
        all(fields.map(|(field, node)| match *node {
            Some(node) if table.has(field) => self.noise_of_field(node, field, &columns, table),
            Some(node) if written.names_quantities => {
                self.report.refuse(node.error(format!("{} has no readings of `{field}`", source.label)))
            }
            _ => Some(None),
        }))
    }

    /// The noise of one field's readings; `Some(None)` if it is unknown. `columns` are the table's columns of noise.
    fn noise_of_field(&self, node: &Node, field: &str, columns: &[&str], table: &Table<'_>) -> Option<Option<Noise>> {
        let text = self.report.text(node, "a number or a column's name")?;
        if let Some(index) = columns.iter().position(|column| *column == text) {
            // A column with no unit of its own is in that of the readings.
            let inherited = table.conversion(field).filter(|_| table.conversion(text).is_none());
            return Some(Some(Noise::Column { index, factor: inherited.map_or(1.0, |conversion| conversion.scale) }));
        }
        if text == UNKNOWN {
            return Some(None);
        }
        if text.parse::<f64>().is_err() && self.names.scope.formula(text).is_err() {
            let error = node.error(format!("the table has no column `{text}`, and it is no constant either"));
            return self.report.refuse(error);
        }
        self.positive(node).map(|deviation| Some(Noise::Constant(deviation)))
    }
}
