//! Finding the header among the first lines, and the wanted columns in it.

use std::io;

use super::TableError;
use super::rows::{Rows, Separator};

/// How many lines may come before the numbers.
const PREAMBLE_LINES: usize = 200;

pub(super) struct Header {
    /// Its line, counted from 1.
    pub(super) row: u64,
    /// The byte after that line.
    pub(super) end: usize,
    pub(super) separator: Separator,
    pub(super) width: usize,
    pub(super) columns: Vec<Column>,
}

pub(super) struct Column {
    pub(super) name: String,
    pub(super) index: usize,
}

/// One line, split one way.
struct Candidate {
    row: u64,
    end: usize,
    separator: Separator,
    headings: Vec<String>,
    /// How many of the required columns it names.
    score: usize,
}

impl Header {
    /// The header is the last line before the numbers that names every required column: a title
    /// above it may happen to name them too.
    pub(super) fn find(head: &[u8], line_end: u8, required: &[&str], optional: &[&str]) -> Result<Self, TableError> {
        let wanted = [required, optional].concat();
        let mut best: Option<Candidate> = None;
        let mut end = 0;
        let lines = head.split_inclusive(|&byte| byte == line_end).take(PREAMBLE_LINES);
        for (line, row) in lines.zip(1..) {
            end += line.len();
            let is_found = best.as_ref().is_some_and(|best| best.score == required.len());
            if is_found && holds_number(line) {
                break;
            }
            // From the least likely separator to the most, as a later full match wins.
            for separator in [Separator::Spaces, Separator::Comma, Separator::Semicolon, Separator::Tab] {
                if separator != Separator::Spaces && !line.contains(&(separator as u8)) {
                    continue;
                }
                let headings = split(line, separator)?;
                let is_named = |name: &&&str| !matches(&headings, name, &wanted).is_empty();
                let score = required.iter().filter(is_named).count();
                let is_better = |best: &Candidate| score > best.score || (score == best.score && row == best.row);
                let is_best = score == required.len() || best.as_ref().is_none_or(is_better);
                if is_best && !headings.is_empty() {
                    best = Some(Candidate { row, end, separator, headings, score });
                }
            }
        }
        match best {
            Some(best) if best.score == required.len() => best.into_header(&wanted),
            other => Err(TableError::MissingColumns {
                expected: required.iter().map(ToString::to_string).collect(),
                found: other.map_or(Vec::new(), |best| excerpt(&best.headings)),
            }),
        }
    }
}

impl Candidate {
    fn into_header(self, wanted: &[&str]) -> Result<Header, TableError> {
        let Self { row, end, separator, headings, .. } = self;
        let mut columns = Vec::new();
        for &name in wanted {
            match matches(&headings, name, wanted)[..] {
                [] => {}
                [index] => columns.push(Column { name: name.to_owned(), index }),
                [first, second, ..] => {
                    let (first, second) = (headings[first].clone(), headings[second].clone());
                    let column = name.to_owned();
                    return Err(TableError::AmbiguousColumn { row, column, first, second });
                }
            }
        }
        Ok(Header { row, end, separator, width: headings.len(), columns })
    }
}

/// Whether a line that is no comment has a number between any separators.
fn holds_number(line: &[u8]) -> bool {
    let line = String::from_utf8_lossy(line.trim_ascii());
    let is_number = |cell: &str| cell.trim().parse::<f64>().is_ok();
    let mut cells = line.split([',', ';', '\t', '"']);
    !line.starts_with(['#', '%']) && (cells.any(is_number) || line.split(' ').next().is_some_and(is_number))
}

fn split(line: &[u8], separator: Separator) -> io::Result<Vec<String>> {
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

/// Whether a word belongs to the heading before it, as in `p (N / m^2)` or COMSOL's `u @ Re=100`.
fn continues(heading: &str, word: &str) -> bool {
    word.starts_with(['(', '[', '@']) || word.contains('=') || heading.rfind(['(', '[']) > heading.rfind([')', ']'])
}

/// The columns that answer to a name. Letter case counts only where it tells two apart, and `time` does for `t`.
fn matches(headings: &[String], name: &str, wanted: &[&str]) -> Vec<usize> {
    let select = |fits: &dyn Fn(&str) -> bool| -> Vec<usize> {
        (0..headings.len()).filter(|&index| fits(without_unit(&headings[index]))).collect()
    };
    let caseless = |word: &str| select(&|heading| heading.to_lowercase() == word && !wanted.contains(&heading));
    let spelt_out = if name == "t" { caseless("time") } else { Vec::new() };
    let readings = [select(&|heading| heading == name), spelt_out, caseless(&name.to_lowercase())];
    readings.into_iter().find(|columns| !columns.is_empty()).unwrap_or_default()
}

fn without_unit(heading: &str) -> &str {
    heading.split(['(', '[', '@']).next().unwrap_or(heading).trim()
}

/// Enough of a line to recognise it, should the file not be a table at all.
fn excerpt(headings: &[String]) -> Vec<String> {
    let shorten = |heading: &String| heading.chars().filter(|c| !c.is_control()).take(40).collect();
    headings.iter().take(12).map(shorten).collect()
}
