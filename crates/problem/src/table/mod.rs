//! Tables of numbers as people save them, read one row at a time in constant memory.
//!
//! Cells may be separated by commas, semicolons, tabs or spaces. Titles and comments may come
//! before the header, whose names may be in any order and letter case, with units after or under them.
//! A unit that is not plain SI is refused, unless the [`Request`] says how to take it.
//!
//! ```
//! use seamline_problem::table::Table;
//!
//! let file = "Probe positions\nNote;Y (m);X (m)\nfirst;0,5;2\n";
//! let mut table = Table::new(file.as_bytes(), &["x", "y"], &["u"])?;
//! assert!(!table.has("u"));
//! assert_eq!(table.next_row()?, Some(&[2.0, 0.5][..]));
//! assert_eq!(table.next_row()?, None);
//! # Ok::<(), seamline_problem::table::TableError>(())
//! ```

mod columns;
mod error;
mod header;
mod heading;
mod names;
mod number;
mod rows;
mod units;

use std::io::{self, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use self::columns::{Column, Origin};
pub use self::error::{CellError, TableError};
use self::header::Header;
pub use self::names::column_names;
use self::number::Notation;
use self::rows::{Rows, Separator};
pub use self::units::Conversion;

/// How much of a table is searched for its header and its decimal mark.
const HEAD_BYTES: usize = 1 << 18;

/// What to read of a table.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request<'a> {
    /// The columns that it must have: the coordinates and any time.
    pub required: &'a [&'a str],
    /// Which of the required columns are no coordinates, and so may be in any plain SI unit.
    pub quantities: &'a [&'a str],
    /// The columns that it may have.
    pub optional: &'a [&'a str],
    /// Which of the required columns is the time. A table may give it in headings such as `u @ t=0.5` instead.
    pub time: Option<&'a str>,
    /// How to take each of some units.
    pub units: &'a [(&'a str, Conversion)],
    /// Which of the optional columns hold differences, such as standard deviations, to which no offset applies.
    pub differences: &'a [&'a str],
    /// Whether other units that are not plain SI are taken as the problem's own, and not refused.
    pub takes_any_unit: bool,
    /// Whether a blank, `NaN` or `NA` in an optional column is read as NaN, and not refused.
    pub allows_gaps: bool,
}

impl<'a> Request<'a> {
    /// The required names, and then the optional ones.
    fn wanted(&self) -> Vec<&'a str> {
        [self.required, self.optional].concat()
    }

    /// Whether a column is that of a coordinate or the time.
    fn is_axis(&self, name: &str) -> bool {
        self.required.contains(&name) && !self.quantities.contains(&name)
    }
}

/// A table being read.
pub struct Table<'a> {
    rows: Rows<'a>,
    header: Header,
    /// The wanted columns: one list, or one for each time that the headings give.
    column_sets: Vec<Vec<Column>>,
    /// The index of the list to read next. At 0, the next row of the file is due.
    next_set: usize,
    /// The cells of a row that come before those of the header: 1 if there are row names, and otherwise 0.
    unnamed_cells: usize,
    notation: Notation,
    values: Vec<f64>,
}

impl<'a> Table<'a> {
    /// Finds the header, which must have all the `required` columns and may have `optional` ones.
    /// Any others are ignored.
    ///
    /// # Errors
    ///
    /// As [`Table::open`].
    pub fn new(bytes: impl Read + 'a, required: &[impl AsRef<str>], optional: &[&str]) -> Result<Self, TableError> {
        let required = &Vec::from_iter(required.iter().map(AsRef::as_ref));
        let time = required.contains(&"t").then_some("t");
        Self::open(bytes, &Request { required, optional, time, ..Request::default() })
    }

    /// Finds the header, and the columns that are asked for in it.
    ///
    /// # Errors
    ///
    /// If the bytes cannot be read, or a wanted column is missing, named twice or in an ambiguous unit.
    pub fn open(bytes: impl Read + 'a, request: &Request<'_>) -> Result<Self, TableError> {
        let (mut head, line_end, text) = read_head(bytes)?;
        let is_cut_short = head.len() == HEAD_BYTES;

        let header = Header::find(&head, line_end, request)?;
        let column_sets = columns::select(&header, request)?;
        let body = head.split_off(header.end);
        let last_line_end = body.iter().rposition(|&byte| byte == line_end).filter(|_| is_cut_short);
        let sample = &body[..last_line_end.unwrap_or(body.len())];
        let unnamed_cells = usize::from(rows::have_names(sample, header.separator, line_end, header.headings.len())?);

        let mut notation = Notation::new(header.separator);
        let mut sample = Rows::new(sample, header.separator, line_end);
        while sample.advance()? {
            for column in column_sets.iter().flatten() {
                if let Origin::Cell(index) = column.origin {
                    notation.learn(sample.cell(unnamed_cells + index));
                }
            }
        }
        drop(sample);

        let rows = Rows::new(Cursor::new(body).chain(text), header.separator, line_end);
        Ok(Self { rows, header, column_sets, next_set: 0, unnamed_cells, notation, values: Vec::new() })
    }

    /// Whether the table has that one of the columns asked for.
    pub fn has(&self, name: &str) -> bool {
        self.column(name).is_some()
    }

    /// How the numbers of that column are converted, if the table gives it a unit.
    pub fn conversion(&self, name: &str) -> Option<Conversion> {
        self.column(name).filter(|column| column.unit.is_some()).map(|column| column.conversion)
    }

    /// The unit of each wanted column that has one.
    pub fn units(&self) -> impl Iterator<Item = &str> {
        self.column_sets.iter().flatten().filter_map(|column| column.unit.as_deref())
    }

    /// The first heading that was not asked for and plainly names an uncertainty, as `sigma` and `u_err` do.
    pub fn unread_uncertainty(&self) -> Option<&str> {
        let names = Vec::from_iter(self.column_sets[0].iter().map(|column| column.name.as_str()));
        let is_read = |index| self.column_sets.iter().flatten().any(|column| column.origin == Origin::Cell(index));
        let mut headings = self.header.headings.iter().zip(0..);
        let (heading, _) = headings.find(|(heading, index)| heading.is_uncertainty(&names) && !is_read(*index))?;
        Some(&heading.text)
    }

    /// The next row that is not blank: the required columns, then the optional ones that the table
    /// has, each in the order asked for. With a column for each time, a row of the file gives one for each time.
    ///
    /// # Errors
    ///
    /// If a wanted cell holds no usable number, or the row does not line up with the header.
    pub fn next_row(&mut self) -> Result<Option<&[f64]>, TableError> {
        if self.next_set == 0 && !self.advance()? {
            return Ok(None);
        }
        let row = self.row();
        self.values.clear();
        for column in &self.column_sets[self.next_set] {
            let locate = |cause| TableError::Cell { row, column: column.name.clone(), cause };
            let number = match column.origin {
                Origin::Heading(number) => number,
                Origin::Cell(index) => match self.rows.cell(self.unnamed_cells + index) {
                    cell if column.allows_gaps && number::is_missing(cell) => f64::NAN,
                    cell => self.notation.parse(cell).map_err(locate)?,
                },
            };
            let value = column.conversion.apply(number);
            if value.is_infinite() {
                return Err(locate(CellError::NotANumber(value.to_string())));
            }
            self.values.push(value);
        }
        self.next_set = (self.next_set + 1) % self.column_sets.len();
        Ok(Some(&self.values))
    }

    /// The line of the file, counted from 1, that the latest row was on.
    pub fn row(&self) -> u64 {
        self.header.last_row + self.rows.line()
    }

    fn column(&self, name: &str) -> Option<&Column> {
        self.column_sets[0].iter().find(|column| column.name == name)
    }

    /// Moves to the next row of the file, and says whether there was one.
    fn advance(&mut self) -> Result<bool, TableError> {
        if !self.rows.advance()? {
            return Ok(false);
        }
        let expected = self.unnamed_cells + self.header.headings.len();
        let found = self.rows.width();
        // Between spaces an empty cell leaves no trace, so a short row could be shifted.
        if found > expected || (found < expected && self.header.separator == Separator::Spaces) {
            return Err(TableError::RowLength { row: self.row(), expected, found });
        }
        Ok(true)
    }
}

/// The start of a table as UTF-8, the byte that ends its lines, and the rest of it.
fn read_head(bytes: impl Read) -> io::Result<(Vec<u8>, u8, impl Read)> {
    let mut text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    let mut head = Vec::new();
    text.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut head)?;
    let line_end = if head.contains(&b'\n') { b'\n' } else { b'\r' };
    Ok((head, line_end, text))
}
