//! Where a report looks at a run, and how values there become panels.

use rayon::prelude::*;
use seamline_pde_zoo::{Problem, describe};
use seamline_plot::{Axis, ColourScale, Field, Figure, Lines, Panel, Series, extent};
use seamline_results::Located;
use seamline_sampling::Cloud;

use crate::plane::{OFF_CENTRE, Plane, SLICES, along, intervals, point_at};
use crate::problem::edges;
use crate::values::{line, pairs};

/// The points along a line that is shown alone, and along one of a slider.
const LINE_POINTS: [usize; 2] = [4000, 400];
/// About how many points the planes of a scene have together.
const PLANE_POINTS: usize = 300_000;
const MOST_CELLS: usize = 300;
/// About how many panels the frames of a slider have together.
const PANELS: usize = 64;
/// The most fields or equations in a figure.
pub(crate) const MOST_QUANTITIES: usize = 9;
/// How far below its largest value a logarithmic scale reaches.
const DEPTH: f64 = 1e-4;
/// The plots' black and vermilion.
const REFERENCE_COLOUR: usize = 6;
const SAMPLE_COLOUR: usize = 1;

/// What one panel looks at.
pub(crate) enum View {
    /// Along the first variable.
    Line(Located),
    /// With what its title says of it.
    Plane(Plane, String),
}

impl View {
    pub(crate) fn located(&self) -> &Located {
        match self {
            Self::Line(located) | Self::Plane(Plane { located, .. }, _) => located,
        }
    }
}

/// Views in one frame, or in several for a slider.
pub(crate) struct Scene {
    /// Each with its label.
    pub(crate) frames: Vec<(String, Vec<View>)>,
    /// The frame to show first.
    pub(crate) start: usize,
    variable: String,
    outline: Vec<[f64; 2]>,
}

/// One column a quantity.
pub(crate) type Columns = Vec<Vec<f64>>;

/// What to draw in a scene.
#[derive(Clone, Copy)]
pub(crate) struct Layer<'a> {
    pub(crate) titles: &'a [String],
    /// Whether the values are magnitudes, for a logarithmic scale.
    pub(crate) is_log: bool,
    pub(crate) values: &'a (dyn Fn(&Located) -> Columns + Sync),
    /// Drawn dashed beside curves.
    pub(crate) reference: Option<&'a (dyn Fn(&Located) -> Columns + Sync)>,
    /// Values at scattered points, drawn as dots by their first variables.
    pub(crate) samples: Option<(&'a str, &'a Cloud, &'a Columns)>,
}

impl<'a> Layer<'a> {
    pub(crate) fn new(titles: &'a [String], is_log: bool, values: &'a (dyn Fn(&Located) -> Columns + Sync)) -> Self {
        Self { titles, is_log, values, reference: None, samples: None }
    }

    fn samples_of(&self, quantity: usize) -> Option<(&'a str, &'a Cloud, &'a [f64])> {
        self.samples.map(|(label, points, columns)| (label, points, &columns[quantity][..]))
    }
}

impl Scene {
    /// All of a problem with one or two variables at once. With more, a slider goes through time, or through a solid.
    pub(crate) fn new(problem: &Problem) -> Self {
        match problem.variables().len() {
            1 | 2 => Self::flat(problem),
            _ => Self::sliding(problem),
        }
    }

    /// One view, along the first one or two variables.
    pub(crate) fn flat(problem: &Problem) -> Self {
        let through = point_at(problem, OFF_CENTRE);
        let view = match through.len() {
            1 => line_view(problem, &through, LINE_POINTS[0]),
            _ => View::Plane(
                Plane::new(problem, [0, 1], &through, cells(problem.fields.len().div_ceil(3))),
                String::new(),
            ),
        };
        Self::of(problem, vec![(String::new(), vec![view])], 0)
    }

    /// For a problem with time, or a solid.
    pub(crate) fn sliding(problem: &Problem) -> Self {
        let variables = problem.variables();
        let dimension = problem.coordinates.len();
        let views = if dimension == 3 { SLICES.len() } else { 1 };
        // With ten or twenty steps, the times of a round span are round.
        let steps = [20, 10].into_iter().find(|steps| steps * views * problem.fields.len() <= PANELS && dimension < 3);
        let steps = steps.unwrap_or(if problem.fields.len() <= 2 { 10 } else { 4 });
        let frame = |step: usize| {
            let (label, through) = match problem.span() {
                Some(span) => {
                    let mut through = point_at(problem, OFF_CENTRE);
                    through[dimension] = along(span, step as f64 / steps as f64);
                    (describe(&variables[dimension..], &through[dimension..]), through)
                }
                None => {
                    let fraction = (step as f64 + 0.5) / steps as f64;
                    (format!("slices {:.0}% of the way along each axis", 100.0 * fraction), point_at(problem, fraction))
                }
            };
            let plane = |axes| Plane::new(problem, axes, &through, cells(steps * views));
            let slice = |(axes, across): (_, usize)| {
                View::Plane(plane(axes), format!(", {}", describe(&variables[across..], [&through[across]])))
            };
            match dimension {
                1 => (label, vec![line_view(problem, &through, LINE_POINTS[1])]),
                2 => (label, vec![View::Plane(plane([0, 1]), String::new())]),
                _ => (label, SLICES.map(slice).into()),
            }
        };
        let (count, start) = if problem.time.is_some() { (steps + 1, steps / 5) } else { (steps, (steps - 1) / 2) };
        Self::of(problem, (0..count).into_par_iter().map(frame).collect(), start)
    }

    fn of(problem: &Problem, frames: Vec<(String, Vec<View>)>, start: usize) -> Self {
        let outline = if problem.coordinates.len() == 2 { edges(problem) } else { Vec::new() };
        // The edges of many subdomains would hide the values, and are repeated in every panel.
        let is_light = outline.len() * frames.len() * problem.fields.len() < 30_000 && problem.subdomains.len() <= 100;
        Self {
            frames,
            start,
            variable: problem.variables().swap_remove(0),
            outline: if is_light { outline } else { Vec::new() },
        }
    }

    /// A figure for each frame. A quantity has one scale in all of them.
    pub(crate) fn draw(&self, layer: Layer) -> Vec<(String, Figure)> {
        let evaluate =
            |(_, views): &(String, Vec<View>)| Vec::from_iter(views.iter().map(|view| (layer.values)(view.located())));
        let values: Vec<Vec<Columns>> = self.frames.par_iter().map(evaluate).collect();
        let range = |quantity: usize| {
            let samples = layer.samples_of(quantity).map_or(&[][..], |(.., values)| values);
            range(values.iter().flatten().flat_map(|columns| &columns[quantity]).chain(samples).copied(), layer.is_log)
        };
        let ranges = Vec::from_iter((0..layer.titles.len().min(MOST_QUANTITIES)).map(range));
        let figure = |((label, views), values): (&(String, Vec<View>), &Vec<Columns>)| {
            let row = |(quantity, &range): (usize, &[f64; 2])| {
                views
                    .iter()
                    .zip(values)
                    .map(move |(view, columns)| self.panel(view, layer, quantity, &columns[quantity], range))
            };
            (label.clone(), Figure::of(ranges.iter().enumerate().flat_map(row)))
        };
        self.frames.iter().zip(&values).map(figure).collect()
    }

    fn panel(&self, view: &View, layer: Layer, quantity: usize, values: &[f64], range: [f64; 2]) -> Panel {
        let title = &layer.titles[quantity];
        let samples = layer.samples_of(quantity);
        match view {
            View::Plane(plane, place) => {
                let field = self.field(plane, format!("{title}{place}"), values.to_vec(), layer.is_log).range(range);
                let Some((_, points, values)) = samples else { return field.into() };
                field
                    .samples(
                        pairs(&points.coordinates[0], &points.coordinates[1]).into_iter().zip(values.iter().copied()),
                    )
                    .into()
            }
            View::Line(located) => {
                let is_known = |values: &[f64]| values.iter().any(|value| value.is_finite());
                let curve =
                    |label: &str, values: &[f64]| Series::new(label, pairs(&located.points.coordinates[0], values));
                let exact = layer
                    .reference
                    .map(|reference| reference(located).swap_remove(quantity))
                    .filter(|exact| is_known(exact));
                let dots = samples.filter(|(.., values)| is_known(values));
                let dots =
                    dots.map(|(label, points, values)| Series::new(label, pairs(&points.coordinates[0], values)));
                let label = if (exact.is_some() || dots.is_some()) && is_known(values) { "model" } else { "" };
                let series = (dots.map(|dots| dots.scattered().colour(SAMPLE_COLOUR)).into_iter())
                    .chain([curve(label, values).colour(0)])
                    .chain(exact.map(|exact| curve("reference", &exact).dashed().colour(REFERENCE_COLOUR)));
                series.fold(self.axes(title, layer.is_log, range), Lines::series).into()
            }
        }
    }

    pub(crate) fn field(&self, plane: &Plane, title: String, values: Vec<f64>, is_log: bool) -> Field {
        let scale = if is_log { ColourScale::Logarithmic } else { ColourScale::Sequential };
        plane.field(title, values).scale(scale).outline(self.outline.clone())
    }

    pub(crate) fn axes(&self, title: &str, is_log: bool, [low, high]: [f64; 2]) -> Lines {
        let margin = 0.05 * (high - low);
        let y = if is_log {
            Axis::log("").range([low, 1.5 * high])
        } else {
            Axis::linear("").range([low - margin, high + margin])
        };
        Lines::new(title, Axis::linear(&self.variable), y)
    }
}

/// The ends of a scale for these values.
pub(crate) fn range(values: impl Iterator<Item = f64>, is_log: bool) -> [f64; 2] {
    let [low, high] = extent(values.filter(|&value| !is_log || value > 0.0)).unwrap_or([f64::NAN; 2]);
    [if is_log { low.max(DEPTH * high) } else { low }, high]
}

/// The cells along a side of each of so many planes.
fn cells(planes: usize) -> usize {
    (PLANE_POINTS / planes).isqrt().min(MOST_CELLS)
}

fn line_view(problem: &Problem, through: &[f64], count: usize) -> View {
    let [from, to] = intervals(problem)[0].map(|end| [&[end], &through[1..]].concat());
    View::Line(Located::new(problem, line(&from, &to, count)))
}
