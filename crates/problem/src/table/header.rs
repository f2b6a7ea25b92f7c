//! Finding the header among a table's first lines, with any row of units under it.

use std::io;

use super::heading::{Heading, matches};
use super::rows::{Rows, Separator};
use super::{Request, TableError, number, units};

/// How many lines may come before the numbers.
pub(super) const PREAMBLE_LINES: usize = 200;

/// One line, split into headings one way.
pub(super) struct Header {
    /// Its line, counted from 1.
    pub(super) row: u64,
    /// The last line before the numbers: this one, or the row of units.
    pub(super) last_row: u64,
    /// The byte after that last line.
    pub(super) end: usize,
    pub(super) separator: Separator,
    pub(super) headings: Vec<Heading>,
    /// The cells of the row of units; none if there is no such row.
    pub(super) units: Vec<String>,
    /// The unit of the coordinates, if a line above the header gives it as COMSOL does.
    pub(super) length_unit: Option<String>,
}

impl Header {
    /// The header is the last line before the numbers that names every required column: a title
    /// above it may happen to name them too.
    pub(super) fn find(head: &[u8], line_end: u8, request: &Request<'_>) -> Result<Self, TableError> {
        let required = request.required.len();
        // The best line so far, and how many of the required columns it has.
        let mut best: Option<(Self, usize)> = None;
        let mut length_unit = None;
        let mut end = 0;
        let lines = head.split_inclusive(|&byte| byte == line_end).take(PREAMBLE_LINES);
        for (line, row) in lines.zip(1..) {
            end += line.len();
            if best.as_ref().is_some_and(|&(_, score)| score == required) && holds_number(line) {
                break;
            }
            length_unit = length_unit.or_else(|| stated_length_unit(line));
            // From the least likely separator to the most, as a later full match wins.
            for separator in [Separator::Spaces, Separator::Comma, Separator::Semicolon, Separator::Tab] {
                if separator != Separator::Spaces && !line.contains(&(separator as u8)) {
                    continue;
                }
                let headings = Vec::from_iter(split(line, separator)?.into_iter().map(|text| Heading { text }));
                let score = count_required(&headings, request);
                let is_better = |(other, most): &(Self, usize)| score > *most || (score == *most && row == other.row);
                if !headings.is_empty() && (score == required || best.as_ref().is_none_or(is_better)) {
                    let units = Vec::new();
                    let header = Self { row, last_row: row, end, separator, headings, units, length_unit: None };
                    best = Some((header, score));
                }
            }
        }
        match best {
            Some((mut header, score)) if score == required => {
                header.length_unit = length_unit;
                header.take_units(head, line_end, request)?;
                Ok(header)
            }
            other => Err(TableError::MissingColumns {
                expected: request.required.iter().map(ToString::to_string).collect(),
                found: other.map_or(Vec::new(), |(closest, _)| excerpt(&closest.headings)),
            }),
        }
    }

    /// Takes the next line that is not blank as a row of units, if it is one.
    fn take_units(&mut self, head: &[u8], line_end: u8, request: &Request<'_>) -> io::Result<()> {
        let mut end = self.end;
        for (line, row) in head[self.end..].split_inclusive(|&byte| byte == line_end).zip(self.row + 1..) {
            end += line.len();
            if line.iter().all(|&byte| byte.is_ascii_whitespace() || byte == self.separator as u8) {
                continue;
            }
            let is_comment = line.starts_with(b"# ") || line.starts_with(b"% ");
            let cells = split(line, self.separator)?;
            let cells = if self.separator == Separator::Spaces { words_in_brackets(&cells.join(" ")) } else { cells };
            if self.are_units(&cells, is_comment, request) {
                self.units = cells;
                self.last_row = row;
                self.end = end;
            }
            break;
        }
        Ok(())
    }

    /// Units are no numbers, though `1` may be that of a quantity. In a comment, they are in brackets or are symbols.
    fn are_units(&self, cells: &[String], is_comment: bool, request: &Request<'_>) -> bool {
        if (is_comment || self.separator == Separator::Spaces) && cells.len() != self.headings.len() {
            return false;
        }
        let wanted = request.wanted();
        let under = |names: &[&str]| {
            let indices = names.iter().flat_map(|name| matches(&self.headings, name, &wanted));
            Vec::from_iter(indices.filter_map(|index| cells.get(index)).map(String::as_str))
        };
        let (axes, others): (Vec<_>, Vec<_>) = wanted.iter().copied().partition(|name| request.is_axis(name));
        let axes = under(&axes);
        let quantities = under(&others);
        let is_number = |cell: &&str| number::read(cell.as_bytes()).is_some();
        let is_word = |cell: &&str| !is_number(cell) && !number::is_missing(cell.as_bytes());
        let is_symbol = |cell: &&str| cell.starts_with(['(', '[']) || units::is_symbol_of_an_axis(cell);
        !axes.iter().any(is_number)
            && quantities.iter().all(|cell| *cell == "1" || !is_number(cell))
            && axes.iter().chain(&quantities).any(is_word)
            && (!is_comment || axes.iter().all(is_symbol))
    }
}

/// How many of the required columns some headings give. The time may be in those of the optional ones.
fn count_required(headings: &[Heading], request: &Request<'_>) -> usize {
    let wanted = request.wanted();
    let is_in_headings = |name: &str| {
        let mut optional = request.optional.iter().flat_map(|other| matches(headings, other, &wanted));
        request.time == Some(name) && optional.any(|index| headings[index].setting(name).is_some())
    };
    request.required.iter().filter(|name| !matches(headings, name, &wanted).is_empty() || is_in_headings(name)).count()
}

/// The unit in a line such as `% Length unit: mm`.
fn stated_length_unit(line: &[u8]) -> Option<String> {
    let line = String::from_utf8_lossy(line);
    let (_, rest) = line.split_once("Length unit")?;
    let unit = rest.trim_matches(|c: char| c.is_whitespace() || ":,;\"".contains(c));
    (!unit.is_empty()).then(|| unit.to_owned())
}

/// Whether a line that is no comment has a number between any separators.
fn holds_number(line: &[u8]) -> bool {
    let line = String::from_utf8_lossy(line.trim_ascii());
    let is_number = |cell: &str| number::read(cell.as_bytes()).is_some();
    let mut cells = line.split([',', ';', '\t', '"']);
    !line.starts_with(['#', '%']) && (cells.any(is_number) || line.split(' ').next().is_some_and(is_number))
}

/// The cells of a line, less any mark of a comment before them.
pub(super) fn split(line: &[u8], separator: Separator) -> io::Result<Vec<String>> {
    let marks = line.iter().take_while(|byte| matches!(byte, b'#' | b'%' | b' ')).count();
    let mut rows = Rows::new(&line[marks..], separator, b'\n');
    let mut headings: Vec<String> = Vec::new();
    if rows.advance()? {
        for cell in rows.cells().map(String::from_utf8_lossy) {
            match headings.last_mut() {
                Some(last) if separator == Separator::Spaces && continues(last, &cell) => {
                    last.push(' ');
                    last.push_str(&cell);
                }
                _ => headings.push(cell.into_owned()),
            }
        }
    }
    Ok(headings)
}

/// Whether a word belongs to the heading before it, as in `p (N / m^2)`, `x / m` or COMSOL's `u @ Re=100`.
fn continues(heading: &str, word: &str) -> bool {
    word.starts_with(['(', '[', '@', '/']) || word.contains('=') || heading.ends_with('/') || is_open(heading)
}

/// The words of a line, where those inside one pair of brackets count as one.
fn words_in_brackets(line: &str) -> Vec<String> {
    let mut cells: Vec<String> = Vec::new();
    for word in line.split(' ') {
        match cells.last_mut() {
            Some(last) if is_open(last) => *last = format!("{last} {word}"),
            _ => cells.push(word.to_owned()),
        }
    }
    cells
}

/// Whether a bracket is yet to be closed.
fn is_open(text: &str) -> bool {
    text.matches(['(', '[']).count() > text.matches([')', ']']).count()
}

/// Enough of a line to recognise it, should the file not be a table at all.
fn excerpt(headings: &[Heading]) -> Vec<String> {
    let shorten = |heading: &Heading| heading.text.chars().filter(|c| !c.is_control()).take(40).collect();
    headings.iter().take(12).map(shorten).collect()
}
