//! Numbers as text, and Markdown tables that also line up in a terminal.

use crate::statistics::{deviation, mean};

/// Stands for a figure that does not exist.
pub const BLANK: &str = "-";

/// The first column is aligned left and the others right.
pub fn render(header: &[impl AsRef<str>], rows: &[Vec<String>]) -> String {
    let escape = |cell: &str| cell.replace('|', "\\|");
    let header: Vec<String> = header.iter().map(|title| escape(title.as_ref())).collect();
    let rows: Vec<Vec<String>> = rows.iter().map(|row| row.iter().map(|cell| escape(cell)).collect()).collect();
    let width = |column: usize| rows.iter().chain([&header]).map(|row| row[column].chars().count()).fold(3, usize::max);
    let widths: Vec<usize> = (0..header.len()).map(width).collect();
    let rule = widths.iter().enumerate().map(|(column, &width)| match column {
        0 => "-".repeat(width),
        _ => format!("{:->width$}", ":"),
    });
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| match column {
            0 => format!("| {cell:<width$} "),
            _ => format!("| {cell:>width$} "),
        });
        cells.collect::<String>() + "|\n"
    };
    [&header, &rule.collect()].into_iter().chain(&rows).map(line).collect()
}

/// Three significant digits, or all of those before the point.
pub fn figure(value: f64) -> String {
    if !value.is_normal() {
        return value.to_string();
    }
    match value.abs().log10().floor() as i32 {
        exponent @ -3..6 => format!("{value:.*}", (2 - exponent).max(0) as usize),
        _ => format!("{value:.2e}"),
    }
}

/// A value down to the second digit of its error, so that rounding adds little to that. Without one, to seven digits.
pub fn measured(value: f64, error: Option<f64>) -> String {
    let last = match error.filter(|error| error.is_normal()) {
        Some(error) => exponent(error) - 1,
        None if error == Some(0.0) => i32::MIN,
        None => exponent(value) - 6,
    };
    // A value that is smaller than its error still shows its first two digits.
    down_to(value, last.clamp(exponent(value) - 16, exponent(value) - 1))
}

/// A value from a range, down to the fifth digit of the range's length and with no zeros at its end.
pub fn within(value: f64, [low, high]: [f64; 2]) -> String {
    let length = (high - low).max(1e-6 * low.abs().max(high.abs()));
    let text = down_to(value, exponent(length) - 4);
    let (digits, power) = text.split_at(text.find('e').unwrap_or(text.len()));
    let digits = if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { digits };
    format!("{digits}{power}")
}

/// The power of ten of a number's first digit, or 0 if it has none.
fn exponent(value: f64) -> i32 {
    if value.is_normal() { value.abs().log10().floor() as i32 } else { 0 }
}

/// A value whose last digit is that of `10^last`, unless it has more before the point.
fn down_to(value: f64, last: i32) -> String {
    match exponent(value) {
        _ if !value.is_finite() => value.to_string(),
        first if first < last || !value.is_normal() => "0".to_owned(),
        -3..6 => format!("{value:.*}", (-last).max(0) as usize),
        first => format!("{value:.*e}", (first - last).min(16) as usize),
    }
}

/// The mean of any number of values, with their deviation if they have one.
pub fn spread(values: &[f64]) -> String {
    match deviation(values) {
        _ if values.is_empty() => BLANK.to_owned(),
        Some(deviation) => format!("{} ± {}", figure(mean(values)), figure(deviation)),
        None => figure(mean(values)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_line_up_by_characters() {
        let rows = [vec!["first".to_owned(), "1 ± 2".to_owned()], vec!["b".into(), "3".into()]];
        let expected = "\
| Name  |    Ω1 |
| ----- | ----: |
| first | 1 ± 2 |
| b     |     3 |
";
        assert_eq!(render(&["Name", "Ω1"], &rows), expected);
    }

    #[test]
    fn rounding_moves_a_value_by_a_small_share_of_its_error() {
        assert_eq!(measured(1.234_567_891_23, Some(3.2e-9)), "1.2345678912");
        assert_eq!(measured(25.0123, Some(0.31)), "25.01");
        assert_eq!(measured(2.1e11 + 12.3, Some(4.0)), "2.100000000123e11");
        assert_eq!(measured(0.0123, Some(5.0)), "0.012");
        assert_eq!(measured(1.0 / 3.0, None), "0.3333333");
    }

    #[test]
    fn the_ends_of_a_narrow_range_differ() {
        let ends = |range: [f64; 2]| range.map(|end| within(end, range));
        assert_eq!(ends([293.15, 365.863_77]), ["293.15", "365.864"]);
        assert_eq!(ends([300.000_01, 300.000_32]), ["300.00001", "300.00032"]);
        assert_eq!(ends([-3e-9, 0.999_999_9]), ["0", "1"]);
        assert_eq!(ends([-2.5e-7, 1e-6]), ["-2.5e-7", "1e-6"]);
    }

    #[test]
    fn figures_keep_three_digits() {
        let shown = [0.015984, 7.4712, 1234.4, 3.216e-5, 0.0, f64::NAN].map(figure);
        assert_eq!(shown, ["0.0160", "7.47", "1234", "3.22e-5", "0", "NaN"]);
    }
}
