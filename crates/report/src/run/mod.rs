//! The report of one run.

mod cells;
mod fields;
mod interfaces;
pub(crate) mod scene;
pub(crate) mod training;
pub(crate) mod verdict;

pub use fields::draw_fields;
use seamline_model::{Model, Run};
pub use training::{curve_by_step, mark_phases};

use crate::{Document, problem};

/// The verdict, and then the geometry, the fields, their residuals and errors, the interfaces, and the cells or the training.
pub fn report(run: &Run) -> Document {
    let mut document = Document::new(&run.problem.name);
    verdict::headline(&mut document.page, run);
    verdict::tables(&mut document.page, run);
    document.page.heading("Problem");
    let seed = run.solution.model.as_networks().map(|_| run.solution.summary.seed);
    problem::describe(&mut document, &run.problem, seed);
    fields::describe(&mut document, run);
    interfaces::describe(&mut document, run);
    match &run.solution.model {
        Model::Networks(_) => training::describe(&mut document, run),
        Model::Cells { cells, .. } => cells::describe(&mut document, run, cells),
    }
    document
}
