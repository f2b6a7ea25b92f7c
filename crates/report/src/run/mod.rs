//! The report of one run.

mod cells;
mod deformation;
mod errors;
pub(crate) mod fields;
mod interfaces;
mod modes;
mod observations;
pub(crate) mod outputs;
pub(crate) mod ranges;
mod series;
pub(crate) mod training;
pub(crate) mod verdict;

pub use fields::draw_fields;
use seamline_model::{Model, Run};
pub use training::{curve_by_step, mark_phases};

use crate::shown::Shown;
use crate::survey::Survey;
use crate::values::SharedOracle;
use crate::{Document, problem};

/// The verdict and the numbers found, and then the fields, their residuals and errors, the checks, the problem, the
/// interfaces, and the cells or the training.
pub fn report(run: &Run) -> Document {
    if run.problem.convex.is_some() {
        return series::report(run);
    }
    if let Some(family) = run.family() {
        return ranges::report(run, family);
    }
    let oracle = SharedOracle::new(&run.problem);
    // Finite elements take one thread, so the others draw meanwhile.
    rayon::join(|| oracle.get(), || describe(run, &oracle)).1
}

fn describe(run: &Run, oracle: &SharedOracle) -> Document {
    let mut document = Document::new(&run.problem.name);
    let survey = Survey::new(Shown::new(run));
    verdict::headline(&mut document.page, run);
    outputs::tables(&mut document.page, run);
    fields::extremes(&mut document.page, &survey, "");
    outputs::curves(&mut document, &[("", run)]);
    modes::describe(&mut document, run);
    fields::describe(&mut document, &survey, oracle);
    verdict::tables(&mut document.page, run);
    document.page.heading("Problem");
    let seed = run.solution.model.as_networks().map(|_| run.solution.summary.seed);
    problem::describe(&mut document, &run.problem, seed);
    interfaces::describe(&mut document, run);
    match &run.solution.model {
        Model::Networks(_) => training::describe(&mut document, run),
        Model::Cells { cells, .. } => cells::describe(&mut document, run, cells),
        Model::Family { .. } | Model::Series(_) => {}
    }
    document
}
