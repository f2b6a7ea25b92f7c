//! Markdown tables that also line up in a terminal.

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
    fn figures_keep_three_digits() {
        let shown = [0.015984, 7.4712, 1234.4, 3.216e-5, 0.0, f64::NAN].map(figure);
        assert_eq!(shown, ["0.0160", "7.47", "1234", "3.22e-5", "0", "NaN"]);
    }
}
