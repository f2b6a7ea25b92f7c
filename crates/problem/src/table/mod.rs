//! Tables of numbers as people save them, read one row at a time in constant memory.
//!
//! Cells may be separated by commas, semicolons, tabs or spaces. Titles and comments may come
//! before the header, whose names may be in any order and letter case, with units after them.
//!
//! ```
//! use seamline_pde_zoo::table::Table;
//!
//! let file = "Probe positions\nNote;Y (m);X (m)\nfirst;0,5;2\n";
//! let mut table = Table::new(file.as_bytes(), &["x", "y"], &["u"])?;
//! assert!(!table.has("u"));
//! assert_eq!(table.next_row()?, Some(&[2.0, 0.5][..]));
//! assert_eq!(table.next_row()?, None);
//! # Ok::<(), seamline_pde_zoo::table::TableError>(())
//! ```

mod header;
mod number;
mod rows;

use std::io::{self, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use self::header::Header;
use self::number::Notation;
use self::rows::{Rows, Separator};
use crate::diagnostics::quoted;

/// How much of a table is searched for its header and its decimal mark.
const HEAD_BYTES: u64 = 1 << 18;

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

/// A table being read.
pub struct Table<'a> {
    rows: Rows<'a>,
    header: Header,
    notation: Notation,
    values: Vec<f64>,
}

impl<'a> Table<'a> {
    /// Finds the header, which must have all the `required` columns and may have `optional` ones.
    /// Any others are ignored.
    ///
    /// # Errors
    ///
    /// If the bytes cannot be read, or a wanted column is missing or named twice.
    pub fn new(bytes: impl Read + 'a, required: &[impl AsRef<str>], optional: &[&str]) -> Result<Self, TableError> {
        let mut text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        let mut head = Vec::new();
        text.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
        let line_end = if head.contains(&b'\n') { b'\n' } else { b'\r' };

        let required: Vec<&str> = required.iter().map(AsRef::as_ref).collect();
        let header = Header::find(&head, line_end, &required, optional)?;
        let body = head.split_off(header.end);

        let mut notation = Notation::new(header.separator);
        let mut sample = Rows::new(&body[..], header.separator, line_end);
        while sample.advance()? {
            let cells = header.columns.iter().filter_map(|column| sample.cells().nth(column.index));
            cells.for_each(|cell| notation.learn(cell));
        }
        drop(sample);

        let rows = Rows::new(Cursor::new(body).chain(text), header.separator, line_end);
        Ok(Self { rows, header, notation, values: Vec::new() })
    }

    /// Whether the table has that one of the columns asked for.
    pub fn has(&self, name: &str) -> bool {
        self.header.columns.iter().any(|column| column.name == name)
    }

    /// The next row that is not blank: the required columns, then the optional ones that the table
    /// has, each in the order asked for.
    ///
    /// # Errors
    ///
    /// If a wanted cell holds no usable number, or the row does not line up with the header.
    pub fn next_row(&mut self) -> Result<Option<&[f64]>, TableError> {
        if !self.rows.advance()? {
            return Ok(None);
        }
        let (row, expected, found) = (self.row(), self.header.width, self.rows.width());
        // Between spaces an empty cell leaves no trace, so a short row could be shifted.
        if found > expected || (found < expected && self.header.separator == Separator::Spaces) {
            return Err(TableError::RowLength { row, expected, found });
        }
        self.values.clear();
        for column in &self.header.columns {
            let cell = self.rows.cells().nth(column.index).unwrap_or_default();
            let locate = |cause| TableError::Cell { row, column: column.name.clone(), cause };
            self.values.push(self.notation.parse(cell).map_err(locate)?);
        }
        Ok(Some(&self.values))
    }

    /// The line of the file, counted from 1, that the latest row was on.
    pub fn row(&self) -> u64 {
        self.header.row + self.rows.line()
    }
}
