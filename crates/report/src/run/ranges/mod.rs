//! The report of a run with ranges, in which a slider for each range moves the outputs and the fields.

mod fields;
mod outputs;
mod settings;

use std::borrow::Cow;

use seamline_model::{Family, Model, Run};
use seamline_pde_zoo::Range;
use seamline_plot::text::within;
use seamline_plot::{Page, Table};

use self::fields::Pictures;
use super::verdict;
use crate::shown::Shown;
use crate::survey::Survey;
use crate::{Document, problem};

pub(super) fn report(run: &Run, family: &Family) -> Document {
    let mut document = Document::new(&run.problem.name);
    let (setting, middle) = &at_middle(run);
    let survey = Survey::new(Shown::new(middle));
    let pictures = Pictures::new(run, family, &survey);
    let single = Vec::from_iter(super::outputs::single(middle));
    verdict::headline(&mut document.page, run);
    table(&mut document.page, family);

    document.page.heading("Fields");
    document.controls(&pictures.positions);
    outputs::table(&mut document.page, run, &pictures.settings, &single);
    pictures.describe(&mut document);
    document.page.end_controls();
    super::fields::extremes(&mut document.page, &survey, setting);

    outputs::curves(&mut document, run, &pictures.settings, &single);
    super::outputs::curves(&mut document, &[(setting, middle)]);
    verdict::tables(&mut document.page, run);
    document.page.heading("Problem");
    if family.has_moving_shapes() {
        document.page.paragraph(&format!("The shapes are drawn at {setting}."));
    }
    problem::describe_with_text(&mut document, &middle.problem, None, &run.problem.text);
    document
}

/// The solve at the middle of a run's ranges as an ordinary run, with a label such as `h = 55`. A run without ranges
/// is given back as it is, with an empty label.
pub(crate) fn at_middle(run: &Run) -> (String, Cow<'_, Run>) {
    let of_family = |family: &Family| {
        let values = family.values_at(0);
        let mut middle = run.at(&values).ok()?;
        middle.solution.model = Model::Cells { cells: family.members()[0].cells.clone(), unknowns: Vec::new() };
        Some((label(family.ranges(), &values), Cow::Owned(middle)))
    };
    run.family().and_then(|family| of_family(family)).unwrap_or((String::new(), Cow::Borrowed(run)))
}

/// Such as `L = 0.1, h = 55`.
fn label(ranges: &[Range], values: &[f64]) -> String {
    let part = |(range, &value): (&Range, &f64)| format!("{} = {}", range.name, number(range, value));
    Vec::from_iter(ranges.iter().zip(values).map(part)).join(", ")
}

/// A value of a range, with enough digits to tell it from others on the range's scale.
fn number(range: &Range, value: f64) -> String {
    within(value, [0.0, range.slope(value).recip()])
}

/// The ranges, and the values at which the estimated error is largest.
fn table(page: &mut Page, family: &Family) {
    let row = |(index, range): (usize, &Range)| {
        let [from, to] = range.span.map(|end| number(range, end));
        let scale = if range.is_logarithmic { "log" } else { "linear" };
        let worst = family.accuracy.as_ref().map(|accuracy| number(range, accuracy.worst[index]));
        vec![range.name.clone(), from, to, scale.to_owned(), worst.unwrap_or("not known".to_owned())]
    };
    let rows = family.ranges().iter().enumerate().map(row).collect();
    let caption =
        "The ranges. The verdict is for all their values, and the estimated error is that at the worst ones found.";
    page.table(caption, &Table { rows, ..Table::new(["Range", "From", "To", "Scale", "Worst value"]) });
}
