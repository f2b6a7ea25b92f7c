//! Why a table cannot be read.

use std::io;

use crate::diagnostics::quoted;

/// Why a table cannot be read. Rows are the file's lines, counted from 1.
#[derive(Debug, thiserror::Error)]
pub enum TableError {
    /// The bytes could not be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// No line names all the required columns.
    #[error("expected a header with the columns {}, found {}", quoted(.expected), describe(.found))]
    MissingColumns {
        /// The required names.
        expected: Vec<String>,
        /// The cells of the line that comes closest.
        found: Vec<String>,
    },
    /// Two columns answer to one name.
    #[error("row {row}: both `{first}` and `{second}` could be the column `{column}`; rename one")]
    AmbiguousColumn {
        /// The header's row.
        row: u64,
        /// The name asked for.
        column: String,
        /// One heading that fits it.
        first: String,
        /// Another.
        second: String,
    },
    /// A column's unit is not plain SI, and nothing says how to take it.
    #[error("the column `{column}` is in `{unit}`, which is not plain SI, so its numbers are ambiguous")]
    Unit {
        /// The column's name, as asked for.
        column: String,
        /// Its unit.
        unit: String,
    },
    /// A heading and the row of units disagree.
    #[error("row {row}: the column `{column}` is in both `{}` and `{}`; remove one", .units[0], .units[1])]
    TwoUnits {
        /// The row of units.
        row: u64,
        /// The column's name, as asked for.
        column: String,
        /// The unit in its heading, and the one under that.
        units: [String; 2],
    },
    /// In a table with a column for each time, one quantity lacks a time that another has.
    #[error("row {row}: `{column}` has no column for the time {time}; put it in a table of its own")]
    MissingInstant {
        /// The header's row.
        row: u64,
        /// The quantity.
        column: String,
        /// The time, as a heading has it.
        time: String,
    },
    /// A row's cells do not line up with the header's.
    #[error("row {row}: expected {expected} cells, as in the header, found {found}")]
    RowLength {
        /// The row.
        row: u64,
        /// The header's cells.
        expected: usize,
        /// The row's cells.
        found: usize,
    },
    /// A cell holds no usable number.
    #[error("row {row}, column `{column}`: {cause}")]
    Cell {
        /// The row.
        row: u64,
        /// The column's name, as asked for.
        column: String,
        /// What it holds instead.
        cause: CellError,
    },
}

/// What a cell holds instead of a number.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum CellError {
    /// Nothing.
    #[error("expected a number, found an empty cell")]
    Empty,
    /// Text, an infinity or a NaN.
    #[error("expected a finite number, found `{0}`")]
    NotANumber(String),
    /// Digits with a mark that could be a decimal mark or a thousands separator.
    #[error("`{0}` is ambiguous; write one kind of decimal mark and no thousands separator")]
    Ambiguous(String),
}

fn describe(cells: &[String]) -> String {
    if cells.is_empty() { "nothing".to_owned() } else { quoted(cells) }
}
