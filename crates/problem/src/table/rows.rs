//! Bytes to rows of cells.

use std::io::{self, Read};

use csv::{ByteRecord, ReaderBuilder, Terminator};

use super::number;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(super) enum Separator {
    Tab = b'\t',
    Semicolon = b';',
    Comma = b',',
    /// Any run of spaces and tabs.
    Spaces = b' ',
}

/// The rows that are neither blank nor comments.
pub(super) struct Rows<'a> {
    reader: csv::Reader<Box<dyn Read + 'a>>,
    record: ByteRecord,
    /// The indices in the record of its cells. Between spaces, the record has empty items that are none.
    cells: Vec<usize>,
    separator: Separator,
}

impl<'a> Rows<'a> {
    pub(super) fn new(bytes: impl Read + 'a, separator: Separator, line_end: u8) -> Self {
        // The csv crate counts line feeds. With one after every row, its count gives the row's line.
        let fed = Normalised { bytes, separator, line_end }.chain(&b"\n"[..]);
        let reader = ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(separator as u8)
            .terminator(Terminator::Any(b'\n'))
            .from_reader(Box::new(fed) as Box<dyn Read>);
        Self { reader, record: ByteRecord::new(), cells: Vec::new(), separator }
    }

    /// Moves to the next row, and says whether there was one.
    pub(super) fn advance(&mut self) -> io::Result<bool> {
        while self.reader.read_byte_record(&mut self.record)? {
            let is_cell =
                |index: &usize| self.separator != Separator::Spaces || !self.record[*index].trim_ascii().is_empty();
            self.cells.clear();
            self.cells.extend((0..self.record.len()).filter(is_cell));
            // A mark with no space after it may start a value, such as `#N/A`.
            let first = self.cell(0);
            if self.width() > 0 && !matches!(first, [b'#' | b'%'] | [b'#' | b'%', b' ', ..]) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = &[u8]> {
        self.cells.iter().map(|&index| self.record[index].trim_ascii())
    }

    /// One cell of the row; empty past its end.
    pub(super) fn cell(&self, index: usize) -> &[u8] {
        self.cells.get(index).map_or(&[], |&index| self.record[index].trim_ascii())
    }

    /// The number of cells, up to the last that is not empty.
    pub(super) fn width(&self) -> usize {
        self.cells().zip(1..).filter(|(cell, _)| !cell.is_empty()).last().map_or(0, |(_, n)| n)
    }

    /// The line on which the row ends, counted from 1.
    pub(super) fn line(&self) -> u64 {
        self.reader.position().line() - 1
    }
}

/// Whether each row starts with a name for which the header has no cell, as R's `write.table` writes them.
///
/// A name is a word, or a whole number in quotes. A bare number could as well be a value, with the last column unnamed.
pub(super) fn have_names(body: &[u8], separator: Separator, line_end: u8, headings: usize) -> io::Result<bool> {
    let mut lines = body.split(|&byte| byte == line_end).map(<[u8]>::trim_ascii).filter(|line| !line.is_empty());
    let are_quoted = lines.all(|line| line.starts_with(b"\""));
    let mut rows = Rows::new(body, separator, line_end);
    let mut has_full_row = false;
    while rows.advance()? {
        let first = rows.cell(0);
        let is_name = number::read(first).is_none() || (are_quoted && first.iter().all(u8::is_ascii_digit));
        if !is_name || rows.cells().count() <= headings {
            return Ok(false);
        }
        has_full_row |= rows.width() == headings + 1;
    }
    Ok(has_full_row)
}

/// Ends lines with a line feed and, where spaces separate cells, turns tabs into spaces.
struct Normalised<R> {
    bytes: R,
    separator: Separator,
    line_end: u8,
}

impl<R: Read> Read for Normalised<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.bytes.read(buffer)?;
        let tab = if self.separator == Separator::Spaces { b' ' } else { b'\t' };
        for byte in &mut buffer[..length] {
            *byte = match *byte {
                b'\t' => tab,
                other if other == self.line_end => b'\n',
                other => other,
            };
        }
        Ok(length)
    }
}
