//! The names of a table's columns, for a reader that does not know them beforehand.

use std::io;

use super::header::{PREAMBLE_LINES, split};
use super::heading::Heading;
use super::number;
use super::rows::Separator;

/// The names in the header of a table of numbers; none if it has no header or no row of numbers.
///
/// The header is a line of words above the first row, with as many cells. Of two such lines, the first may be a title or
/// the second a row of units. The second counts as units unless it has more of the `likely` names, so a unit is never lost.
///
/// # Errors
///
/// If the bytes cannot be read.
pub fn column_names(bytes: &[u8], likely: &[&str]) -> io::Result<Vec<String>> {
    let (head, line_end, _) = super::read_head(bytes)?;
    let lines = Vec::from_iter(head.split_inclusive(|&byte| byte == line_end).take(PREAMBLE_LINES + 1));
    let is_number = |cell: &String| number::read(cell.as_bytes()).is_some();
    let cells = |line: &[u8], separator| {
        split(line.trim_ascii_end(), separator)
            .map(|cells| Vec::from_iter(cells.into_iter().filter(|cell| !cell.is_empty())))
    };
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| !line.starts_with(b"#") && !line.starts_with(b"%"))
    {
        for separator in [Separator::Tab, Separator::Semicolon, Separator::Comma, Separator::Spaces] {
            let row = cells(line, separator)?;
            if row.len() < 2 || !row.iter().all(is_number) {
                continue;
            }
            let mut above = Vec::new();
            for line in &lines[..index] {
                let own = cells(line, separator)?;
                // Pandas writes its index under an empty heading.
                let width = own.len() + usize::from(line.first() == Some(&(separator as u8)) && own.len() < row.len());
                if width == row.len()
                    && own.iter().all(|cell| cell == "1" || !is_number(cell))
                    && !own.iter().all(is_number)
                {
                    above.push(Vec::from_iter(
                        own.into_iter().map(|text| Heading { text }.name_before_slash().to_owned()),
                    ));
                }
            }
            let known = |names: &[String]| names.iter().filter(|name| likely.contains(&name.as_str())).count();
            let last = above.pop().unwrap_or_default();
            return Ok(above.pop().filter(|before| known(before) >= known(&last)).unwrap_or(last));
        }
    }
    Ok(Vec::new())
}
