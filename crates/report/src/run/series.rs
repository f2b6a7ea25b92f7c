//! The report of a run with more than three coordinates, whose field is shown on planes through the domain.

use seamline_model::Run;
use seamline_plot::{Field, Figure};
use seamline_results::Quantities;

use super::{cells, outputs, verdict};
use crate::plane::{OFF_CENTRE, along, intervals};
use crate::{Document, Plane};

/// The cells along each side of a slice.
const CELLS: usize = 64;

/// The verdict, the outputs, the slices, the checks, the problem and how the error fell.
pub(super) fn report(run: &Run) -> Document {
    let mut document = Document::new(&run.problem.name);
    verdict::headline(&mut document.page, run);
    outputs::tables(&mut document.page, run);
    outputs::curves(&mut document, &[("", run)]);
    document.page.heading("Fields");
    let place = seamline_pde_zoo::describe(&run.problem.variables(), &pivot(run));
    let caption = format!("{} on planes through {place}. The extremes may lie elsewhere.", run.problem.fields[0]);
    document.figure("slices", &caption, slices(run));
    verdict::tables(&mut document.page, run);
    document.page.heading("Problem");
    document.page.listing("The problem file", &run.problem.text);
    if !run.solution.history.records.is_empty() {
        document.page.heading("Refinement");
        let caption = "A step adds terms to the series, and each mark is a better solution.";
        document.figure("refinement", caption, Figure::new(2).panel(cells::errors(run)));
    }
    document
}

/// The field on one scale, on a plane for each pair of variables, so that every variable is in one.
pub(super) fn slices(run: &Run) -> Figure {
    let through = pivot(run);
    let values = Quantities::fields(run);
    let slice = |first: usize| {
        let second = (first + 1).min(through.len() - 1);
        let plane = Plane::new(&run.problem, [second - 1, second], &through, CELLS);
        plane.field(&run.problem.fields[0], values.at(&plane.located).swap_remove(0))
    };
    let mut panels = Vec::from_iter((0..through.len()).step_by(2).map(slice));
    Field::share_range(&mut panels);
    Figure::of(panels)
}

/// The point that all slices pass through: near the middle, at any last time.
fn pivot(run: &Run) -> Vec<f64> {
    let fraction = |axis: usize| if axis < run.problem.coordinates.len() { OFF_CENTRE } else { 1.0 };
    intervals(&run.problem).into_iter().enumerate().map(|(axis, interval)| along(interval, fraction(axis))).collect()
}
