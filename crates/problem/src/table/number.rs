//! Cells to numbers, with either decimal mark.

use super::CellError;
use super::rows::Separator;

/// How programs write a value that is missing, in lower case.
const MISSING: [&str; 10] = ["", "nan", "-nan", "na", "n/a", "#n/a", "null", "none", "-", "--"];

/// What a table has shown of its decimal mark. `1,234` alone shows nothing, but `0,5` does.
pub(super) struct Notation {
    has_semicolons: bool,
    has_decimal_commas: bool,
    has_decimal_points: bool,
}

impl Notation {
    pub(super) fn new(separator: Separator) -> Self {
        let has_semicolons = separator == Separator::Semicolon;
        Self { has_semicolons, has_decimal_commas: false, has_decimal_points: false }
    }

    pub(super) fn learn(&mut self, cell: &[u8]) {
        let is_decimal = |mark| cell.contains(&mark) && !could_group_thousands(cell, mark);
        if read(cell).is_some() {
            self.has_decimal_commas |= is_decimal(b',');
            self.has_decimal_points |= is_decimal(b'.');
        }
    }

    pub(super) fn parse(&self, cell: &[u8]) -> Result<f64, CellError> {
        if cell.is_empty() {
            return Err(CellError::Empty);
        }
        let comma_is_decimal = (self.has_decimal_commas || self.has_semicolons) && !self.has_decimal_points;
        if (self.has_decimal_commas && could_group_thousands(cell, b'.'))
            || (!comma_is_decimal && could_group_thousands(cell, b','))
        {
            return Err(CellError::Ambiguous(excerpt(cell)));
        }
        read(cell).ok_or_else(|| not_a_number(cell))
    }
}

pub(super) fn not_a_number(cell: &[u8]) -> CellError {
    CellError::NotANumber(excerpt(cell))
}

fn excerpt(cell: &[u8]) -> String {
    String::from_utf8_lossy(cell).chars().take(40).collect()
}

/// Whether a cell is blank, or says that its value is missing.
pub(super) fn is_missing(cell: &[u8]) -> bool {
    MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes()))
}

/// A finite number, with either decimal mark, a typographic minus or Fortran's exponent `D`.
pub(super) fn read(cell: &[u8]) -> Option<f64> {
    let text = str::from_utf8(cell).ok()?;
    let respelt = |_| text.trim().replace(',', ".").replace('\u{2212}', "-").replace(['D', 'd'], "e").parse();
    text.parse().or_else(respelt).ok().filter(|value: &f64| value.is_finite())
}

/// Whether the cell is one to three digits, the mark and three more, as in `12,345`.
fn could_group_thousands(cell: &[u8], mark: u8) -> bool {
    let [leading @ .., found, b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'] = cell else { return false };
    let sign = leading.iter().take_while(|byte| !byte.is_ascii_digit()).count();
    *found == mark && matches!(leading[sign..], [b'1'..=b'9'] | [b'1'..=b'9', _] | [b'1'..=b'9', _, _])
}
