//! The modes of an eigenvalue problem.

use seamline_model::Run;
use seamline_plot::Frames;
use seamline_plot::text::measured;

use super::deformation;
use super::fields::peak_positions;
use crate::Document;
use crate::plane::point_at;
use crate::scene::{Detail, Drawing, Positions, Scene};
use crate::shown::{Kind, Shown};
use crate::survey::Survey;

/// The most modes that are drawn.
const MOST_MODES: usize = 24;
/// About how many values their pictures hold together.
const VALUES: usize = 300_000;
/// The steps across a solid among which a mode's slices are chosen.
const SLICE_STEPS: usize = 10;

/// A panel for each mode, under its eigenvalue, and the deformed shape of any vector field.
pub(super) fn describe(document: &mut Document, run: &Run) {
    let eigenvalues = &run.solution.summary.eigenvalues;
    let (Some(constant), false) = (run.problem.unknowns.first(), eigenvalues.is_empty()) else { return };
    let drawn = &eigenvalues[..eigenvalues.len().min(MOST_MODES)];
    let mut pictures = Vec::new();
    let mut shapes = Vec::new();
    for (number, eigenvalue) in (1..).zip(drawn) {
        let Ok(mode) = run.mode(number) else { continue };
        let survey = Survey::new(Shown::new(&mode));
        // Seven digits are enough for a title, and the table has the rest.
        let error = eigenvalue.error.filter(|error| *error > 1e-5 * eigenvalue.value.abs());
        let prefix = format!("Mode {number}, {} = {}: ", constant.name, measured(eigenvalue.value, error));
        pictures.extend(panels(&survey, &prefix, VALUES / drawn.len()));
        shapes.extend(deformation::shapes(&survey, None, &prefix));
    }
    let mut caption =
        "The modes. The size and the sign of each are arbitrary, and so is the mix of any that share an eigenvalue."
            .to_owned();
    if drawn.len() < eigenvalues.len() {
        caption += &format!(" These are the first {MOST_MODES}.");
    }
    document.page.heading("Modes");
    document.frames("modes", &caption, pictures);
    document.frames("mode-shapes", deformation::CAPTION, shapes);
}

/// One quantity for each field. A solid's slices are the mode's own, since another's may be its nodal planes.
fn panels(survey: &Survey, prefix: &str, values: usize) -> Vec<Frames> {
    let shown = &survey.shown;
    let problem = &shown.run.problem;
    let chief = Vec::from_iter(shown.quantities.iter().enumerate().filter(|(_, quantity)| quantity.is_chief));
    let mut positions = Positions::default();
    if problem.coordinates.len() == 3 {
        positions.slices = survey.slices(None, SLICE_STEPS, &point_at(problem, 0.5));
    }
    let detail = Detail { points: values / chief.len(), through: &peak_positions(survey), window: None };
    let scene = Scene::new(problem, &positions.with_fixed_slices(), detail);
    let values = scene.evaluate(|located| shown.at(located));
    let mut panels = Vec::new();
    for (index, quantity) in chief {
        let plain = Drawing::new(format!("{prefix}{}", quantity.name), &values, index, false);
        let drawing = Drawing { arrows: shown.components(index), ..plain }.covering(survey.range(index));
        let is_signed = matches!(quantity.kind, Kind::Field(_));
        panels.extend(scene.draw(&values, &if is_signed { drawing.centred() } else { drawing }));
    }
    panels
}
