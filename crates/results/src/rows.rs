//! Points and their values as CSV.

use rayon::prelude::*;

use crate::Located;

/// The rows that one thread takes at a time.
const CHUNK: usize = 1 << 12;

/// A line of text cells, quoted where they need it.
pub fn csv_line(cells: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<u8> {
    // A spreadsheet would run a cell that starts with a sign. In brackets it is text, and the same formula.
    let safe = |text: &str| if text.starts_with(['+', '-']) { format!("({text})") } else { text.to_owned() };
    let mut line = Vec::new();
    let cells = cells.into_iter().map(|cell| safe(cell.as_ref()));
    csv::Writer::from_writer(&mut line).write_record(cells).expect("writing to memory cannot fail");
    line
}

/// A line for each point: its coordinates, and then its values, which are empty outside the domain.
///
/// Each number has the fewest digits that read back as itself.
pub fn csv_rows(located: &Located, columns: &[Vec<f64>]) -> Vec<u8> {
    let chunk = |first: usize| {
        let mut text = Vec::new();
        let mut digits = ryu::Buffer::new();
        for (row, subdomain) in located.subdomains.iter().enumerate().skip(first).take(CHUNK) {
            let coordinates = located.points.coordinates.iter().map(|column| Some(column[row]));
            for cell in coordinates.chain(columns.iter().map(|column| subdomain.map(|_| column[row]))) {
                text.extend_from_slice(cell.map_or("", |number| digits.format(number)).as_bytes());
                text.push(b',');
            }
            text.pop();
            text.push(b'\n');
        }
        text
    };
    (0..located.subdomains.len()).into_par_iter().step_by(CHUNK).map(chunk).collect::<Vec<_>>().concat()
}
