//! The report of one run.

mod fields;
mod interfaces;
pub(crate) mod scene;
pub(crate) mod training;
pub(crate) mod verdict;

use seamline_model::Run;
pub use training::{curve_by_step, mark_phases};

use crate::{Document, problem};

/// The verdict, and then the geometry, the fields, their residuals and errors, the interfaces and the training.
pub fn report(run: &Run) -> Document {
    let mut document = Document::new(&run.problem.name);
    verdict::headline(&mut document.page, run);
    verdict::tables(&mut document.page, run);
    document.page.heading("Problem");
    problem::describe(&mut document, &run.problem, run.solution.summary.seed);
    fields::describe(&mut document, run);
    interfaces::describe(&mut document, run);
    training::describe(&mut document, run);
    document
}
