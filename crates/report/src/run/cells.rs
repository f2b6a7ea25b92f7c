//! The cells of a run, and how its error fell as they were refined.

use seamline_model::{Record, Run};
use seamline_nets::{Cell, Cells};
use seamline_plot::{Axis, Figure, Lines, Series};

use super::training::{curve_by_step, largest};
use crate::Document;

/// The most boxes that are drawn. More could not be told apart, and would make the page large.
const MOST_BOXES: usize = 5000;

/// The plots have eight colours, and the reference takes one.
const MOST_FIELDS: usize = 7;

/// What parts one piece of a curve from the next.
const GAP: [f64; 2] = [f64::NAN; 2];

pub(super) fn describe(document: &mut Document, run: &Run, cells: &Cells) {
    let variables = run.problem.variables();
    let mut caption = String::new();
    let mut panels = Vec::new();
    if !run.solution.history.records.is_empty() {
        caption += "A step is a level of refinement or a slab of time, and each mark is a better solution of the whole problem. ";
        panels.push(errors(run));
    }
    match &variables[..] {
        [variable] => panels.push(degrees(variable, cells.cells())),
        [first, second, rest @ ..] => {
            let boxes = boxes(cells.cells());
            if boxes.len() <= MOST_BOXES {
                caption += "A cell is the part of its box that lies in its subdomain.";
                if !rest.is_empty() {
                    caption +=
                        &format!(" The boxes at all values of {} are drawn over each other.", rest.join(" and "));
                }
                let outline = |[[left, right], [bottom, top]]: [[f64; 2]; 2]| {
                    [[left, bottom], [right, bottom], [right, top], [left, top], [left, bottom], GAP]
                };
                let axes = Lines::new("Cells", Axis::linear(first), Axis::linear(second));
                panels.push(axes.series(Series::new("", boxes.into_iter().flat_map(outline)).unread()));
            }
        }
        [] => {}
    }
    if !panels.is_empty() {
        document.page.heading("Refinement");
        document.figure("refinement", caption.trim_end(), Figure::new(2).panels(panels));
    }
}

/// Each field's estimated error, and the worst subdomain's error against any reference.
pub(super) fn errors(run: &Run) -> Lines {
    let estimate = |(field, name): (usize, &String)| {
        let error = |record: &Record| record.losses.get(field).copied().unwrap_or(f64::NAN);
        curve_by_step(format!("estimate for {name}"), run, error).markers()
    };
    let estimates = (0..MOST_FIELDS).zip(&run.problem.fields).map(estimate);
    let against_reference = run.solution.history.has_errors().then(|| {
        curve_by_step("against the reference", run, |record| largest(record.relative_l2.iter().copied()))
            .dashed()
            .markers()
    });
    let axes = Lines::new("Errors", Axis::linear("step"), Axis::log("relative L2 error"));
    estimates.chain(against_reference).fold(axes, Lines::series)
}

/// The cells of a problem with one variable, each as a bar as high as its degree.
fn degrees(variable: &str, cells: &[Cell]) -> Lines {
    let bar = |cell: &Cell| {
        let [left, right] = cell.bounds()[0];
        let degree = if cell.time.is_some() { cell.time_degree } else { cell.degree } as f64;
        [[left, 0.0], [left, degree], [right, degree], [right, 0.0], GAP]
    };
    Lines::new("Cells", Axis::linear(variable), Axis::linear("degree"))
        .series(Series::new("", cells.iter().flat_map(bar)).unread())
}

/// The distinct boxes of the cells along the first two variables.
fn boxes(cells: &[Cell]) -> Vec<[[f64; 2]; 2]> {
    let mut boxes = Vec::from_iter(cells.iter().map(Cell::bounds).map(|bounds| [bounds[0], bounds[1]]));
    boxes.sort_unstable_by_key(|sides| sides.map(|ends| ends.map(f64::to_bits)));
    boxes.dedup();
    boxes
}
