//! The fields: their extremes, their pictures, and their course in time.

use seamline_model::Run;
use seamline_pde_zoo::{Problem, Time};
use seamline_plot::text::within;
use seamline_plot::{Axis, Figure, Frames, Page, Series, Table};

use super::observations::{self, Observed};
use super::{deformation, errors, ranges};
use crate::Document;
use crate::plane::{intervals, point_at};
use crate::scene::{Detail, Drawing, Positions, Samples, Scene, affordable, axes};
use crate::shown::{MOST_QUANTITIES, Shown};
use crate::survey::{Extreme, Survey};
use crate::values::{SharedOracle, pairs, reference};

/// About how many values the pictures of the fields hold together. Each takes 2.7 bytes of the page.
pub(crate) const VALUES: usize = 600_000;

pub(super) fn describe(document: &mut Document, survey: &Survey, oracle: &SharedOracle) {
    let Survey { shown, .. } = survey;
    let problem = &shown.run.problem;
    let observed = observations::of_quantities(shown);
    let positions = positions(survey, observed.as_ref());
    let through = peak_positions(survey);
    let detail =
        Detail { points: affordable(shown.run, VALUES) / shown.quantities.len(), through: &through, window: None };

    document.page.heading("Fields");
    document.controls(&positions);
    let draw = |scene: &Scene| pictures(survey, scene, "", Some(oracle), observed.as_ref());
    document.frames("fields", &caption(shown, observed.is_some()), draw(&Scene::new(problem, &positions, detail)));
    if problem.coordinates.len() == 1 && problem.time.is_some() {
        document.frames("profiles", "The solution at one time.", draw(&Scene::sliding(problem, &positions, detail)));
    }
    deformation::describe(document, survey, positions.times.as_ref());
    if let Some(time) = problem.time.as_ref().filter(|_| !problem.coordinates.is_empty()) {
        courses(document, survey, time);
    }
    observations::misfits(document, shown.run);
    errors::describe(document, shown.run, &positions, oracle);
    document.page.end_controls();
}

/// The fields in one figure. Where the report has sliders, this is the frame that it shows first.
///
/// A run with ranges is drawn at the middle of each.
pub fn draw_fields(run: &Run) -> Figure {
    if run.problem.convex.is_some() {
        return super::series::slices(run);
    }
    let (setting, run) = &ranges::at_middle(run);
    let survey = Survey::new(Shown::new(run));
    let mut positions = positions(&survey, None).with_fixed_slices();
    positions.times = positions.times.map(|times| times.fixed());
    let through = peak_positions(&survey);
    let detail = Detail {
        points: affordable(run, VALUES).min(VALUES / 2) / survey.shown.quantities.len(),
        through: &through,
        window: None,
    };
    let frames = pictures(&survey, &Scene::new(&run.problem, &positions, detail), setting, None, None);
    Figure::of(frames.iter().map(|frames| frames.panel(None).clone()))
}

/// The first variable of each extreme.
pub(crate) fn peak_positions(survey: &Survey) -> Vec<f64> {
    survey.peaks().map(|peak| peak.point[0]).collect()
}

/// Where the sliders stop. The more quantities there are, the fewer frames each gets.
fn positions(survey: &Survey, observed: Option<&Observed>) -> Positions {
    let problem = &survey.shown.run.problem;
    let quantities = survey.shown.quantities.len();
    let dimension = problem.coordinates.len();
    let times = problem.time.as_ref().filter(|_| dimension > 0).map(|time| {
        let count = match dimension {
            1 => (80 / quantities).clamp(9, 41),
            2 => (60 / quantities).clamp(9, 25),
            _ => (22 / quantities).clamp(5, 11),
        };
        // Observations at a few times get frames of their own.
        let mut observed = observed.map_or(Vec::new(), |(points, _)| points.coordinates[dimension].clone());
        observed.sort_by(f64::total_cmp);
        observed.dedup();
        survey.times(time, count, if observed.len() <= count / 2 { &observed } else { &[] })
    });
    let steps = match times {
        Some(_) => 5,
        None if quantities <= 2 => 20,
        None => 10,
    };
    let start = times.as_ref().map(|times| times.first_shown());
    let slices = if dimension == 3 { survey.slices(start, steps, &point_at(problem, 0.5)) } else { Vec::new() };
    Positions { times, slices, ..Positions::default() }
}

/// What a run's model stands for.
fn subject(problem: &Problem) -> &'static str {
    if problem.eigenvalue.is_some() { "first mode" } else { "solution" }
}

pub(super) fn caption(shown: &Shown, has_observations: bool) -> String {
    let problem = &shown.run.problem;
    let mut caption = format!("The {}. Point at a picture, or tap it, to read a value.", subject(problem));
    if problem.coordinates.len() > 1 && (0..shown.quantities.len()).any(|own| shown.components(own).is_some()) {
        caption += " Arrows show a vector's direction in the plane of the picture, and colours its length.";
    }
    if has_observations {
        caption += " Dots are observations, on the same scale.";
        if problem.variables().len() > 2 {
            caption += " Each is in the frame that is nearest to it.";
        }
    }
    if shown.is_cut_short {
        caption += &format!(" The page shows the first {MOST_QUANTITIES} quantities.");
    }
    caption
}

/// Every quantity in a scene, each on a scale from its minimum to its maximum.
fn pictures(
    survey: &Survey,
    scene: &Scene,
    setting: &str,
    oracle: Option<&SharedOracle>,
    observed: Option<&Observed>,
) -> Vec<Frames> {
    let shown = &survey.shown;
    let values = scene.evaluate(|located| shown.at(located));
    let exact = oracle
        .filter(|_| scene.line().is_some())
        .and_then(|oracle| oracle.get().ok())
        .map(|oracle| scene.evaluate(|located| shown.with_quantities(reference(&shown.run.problem, oracle, located))));
    let draw = |quantity: usize| {
        let plain = Drawing::new(shown.quantities[quantity].name.clone(), &values, quantity, false);
        let mut drawing = Drawing { setting, reference: exact.as_ref(), arrows: shown.components(quantity), ..plain };
        if let Some((points, columns)) = observed {
            drawing = drawing.with_samples(Samples { label: "observed", points, values: &columns[quantity] });
        }
        scene.draw(&values, &drawing.covering(survey.range(quantity)))
    };
    (0..shown.quantities.len()).flat_map(draw).collect()
}

/// A table of each quantity's minimum and maximum. `setting` has the values of any ranges.
pub(super) fn extremes(page: &mut Page, survey: &Survey, setting: &str) {
    let problem = &survey.shown.run.problem;
    let mut table = Table::new(["Extreme", "Value", "At"]);
    for (index, quantity) in survey.shown.quantities.iter().enumerate() {
        for (end, kind) in ["Minimum", "Maximum"].into_iter().enumerate() {
            let name = format!("{kind} of {}", quantity.name);
            table = table.row(match survey.extremes[index].as_ref().map(|extremes| &extremes[end]) {
                Some(Extreme { value, point, .. }) => {
                    [name, within(*value, survey.range(index)), place(problem, point)]
                }
                None => [name, "not finite".to_owned(), String::new()],
            });
        }
    }
    let caption = format!(
        "The extremes of the {}{}, each with one place where it is reached. For an error bar, ask for a max or a min in the problem's outputs.",
        subject(problem),
        if setting.is_empty() { String::new() } else { format!(" at {setting}") },
    );
    page.table(&caption, &table);
}

/// Such as `x = 0.5, y = 1`.
fn place(problem: &Problem, point: &[f64]) -> String {
    let parts = problem.variables().into_iter().zip(point).zip(intervals(problem));
    let part = |((name, &value), interval)| format!("{name} = {}", within(value, interval));
    Vec::from_iter(parts.map(part)).join(", ")
}

/// Each quantity against time, in the places of its extremes.
fn courses(document: &mut Document, survey: &Survey, time: &Time) {
    let problem = &survey.shown.run.problem;
    let times = survey.close_times(time);
    let dimension = problem.coordinates.len();
    let panel = |(quantity, extremes): (usize, &Option<[Extreme; 2]>)| {
        let [low, high] = extremes.as_ref()?;
        let curve = |end: &Extreme| {
            Series::new(place(problem, &end.point[..dimension]), pairs(&times, &survey.course(end, &times)[quantity]))
        };
        let title = format!("{} over time", survey.shown.quantities[quantity].name);
        let lines = axes(&title, Axis::linear(&time.name), false, survey.range(quantity)).series(curve(high));
        let is_elsewhere = place(problem, &low.point[..dimension]) != place(problem, &high.point[..dimension]);
        Some(if is_elsewhere { lines.series(curve(low)) } else { lines })
    };
    let panels = survey.extremes.iter().enumerate().filter_map(panel);
    document.figure(
        "history",
        "The solution in the places where it reaches its maximum and its minimum.",
        Figure::of(panels),
    );
}
