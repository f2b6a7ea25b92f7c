//! The lines and planes on which a report evaluates a run, for each setting of its sliders.

mod drawing;

pub(crate) use drawing::{Drawing, Samples, axes, range};
use rayon::prelude::*;
use seamline_model::{Model, Run};
use seamline_pde_zoo::Problem;
use seamline_plot::{Axis, Slider};
use seamline_results::Located;

use crate::plane::{OFF_CENTRE, Plane, SLICES, along, intervals, point_at};
use crate::problem::edges;
use crate::shown::Columns;
use crate::survey::{Stops, cloud};

/// The points along a line that is shown alone, and along one of a slider.
const LINE_POINTS: [usize; 2] = [4000, 400];
/// The fewest points along a line, where a page has very many.
const LEAST_LINE_POINTS: usize = 100;
/// The fewest and the most cells along a side of a plane.
const CELLS: [usize; 2] = [12, 300];
/// How many times as many cells a slice has where its slider starts.
const EMPHASIS: usize = 6;
/// A family with this many members gets all the values that a page has room for.
const CHEAP_MEMBERS: usize = 4;
/// The most points of the subdomains' edges in all the frames together.
const MOST_EDGE_POINTS: usize = 100_000;

/// Where the sliders of a page stop.
#[derive(Clone, Default)]
pub(crate) struct Positions {
    /// For each of the problem's ranges.
    pub(crate) ranges: Vec<Slider>,
    /// `None` unless the problem has both space and time.
    pub(crate) times: Option<Stops>,
    /// For each of [`SLICES`], if the problem is a solid.
    pub(crate) slices: Vec<Stops>,
}

impl Positions {
    /// The sliders of the ranges, of time and of the slices.
    pub(crate) fn sliders(&self) -> Vec<Slider> {
        self.ranges.iter().cloned().chain(self.times.iter().chain(&self.slices).filter_map(Stops::slider)).collect()
    }

    /// The same positions, with each slice held where it starts.
    pub(crate) fn with_fixed_slices(&self) -> Self {
        Self { slices: self.slices.iter().map(Stops::fixed).collect(), ..self.clone() }
    }
}

/// What one frame of one panel looks at.
pub(crate) struct View {
    shape: Shape,
    /// What its title says of the variables that it holds fixed, such as `z = 1, t = 0.5`.
    place: String,
    /// For each of those variables, the values that are nearer to this view than to the next.
    windows: Vec<(usize, [f64; 2])>,
}

enum Shape {
    /// Along the first variable.
    Line(Located),
    Plane(Plane),
}

impl View {
    pub(crate) fn located(&self) -> &Located {
        match &self.shape {
            Shape::Line(located) | Shape::Plane(Plane { located, .. }) => located,
        }
    }
}

/// The views of one panel, in the order in which the last slider moves fastest.
struct Track {
    sliders: Vec<Slider>,
    views: Vec<View>,
}

/// The views of one panel, or of a panel for each slice.
pub(crate) struct Scene {
    tracks: Vec<Track>,
    /// The horizontal axis of curves, which is the first variable.
    across: Axis,
    outline: Vec<[f64; 2]>,
}

/// Columns at the points of a scene: by panel, and then by view.
pub(crate) struct Values(pub(crate) Vec<Vec<Columns>>);

impl Values {
    /// One column in all the views.
    pub(crate) fn column(&self, column: usize) -> impl Iterator<Item = f64> {
        self.0.iter().flatten().flat_map(move |columns| &columns[column]).copied()
    }
}

/// How finely a scene is resolved.
#[derive(Clone, Copy)]
pub(crate) struct Detail<'a> {
    /// About how many points its planes have together.
    pub(crate) points: usize,
    /// Values of the first variable that a line must pass through, such as those of narrow peaks.
    pub(crate) through: &'a [f64],
    /// The interval of each variable that the pictures span, if it is not the problem's own.
    pub(crate) window: Option<&'a [[f64; 2]]>,
}

impl Detail<'_> {
    fn plane(&self, problem: &Problem, axes: [usize; 2], through: &[f64], points: usize) -> Shape {
        let own = intervals(problem);
        Shape::Plane(Plane::across(problem, self.window.unwrap_or(&own), axes, through, cells(points)))
    }
}

/// How many of the values that a page has room for are taken of a run. Networks take longer to evaluate than cells,
/// and a family takes as long as all its members.
pub(crate) fn affordable(run: &Run, values: usize) -> usize {
    match &run.solution.model {
        Model::Cells { .. } | Model::Series(_) => values,
        Model::Networks(_) => values / 3,
        Model::Family { family, .. } => values / family.members().len().div_ceil(CHEAP_MEMBERS),
    }
}

impl Scene {
    /// All of a problem with one or two variables at once. With more, sliders go through time and through a solid.
    pub(crate) fn new(problem: &Problem, positions: &Positions, detail: Detail) -> Self {
        match problem.variables().len() {
            1 | 2 => Self::flat(problem, detail),
            _ => Self::sliding(problem, positions, detail),
        }
    }

    /// One view, along the first one or two variables.
    pub(crate) fn flat(problem: &Problem, detail: Detail) -> Self {
        let through = point_at(problem, OFF_CENTRE);
        let shape = match through.len() {
            1 => Shape::Line(line(problem, None, detail.points.clamp(LEAST_LINE_POINTS, LINE_POINTS[0]), detail)),
            _ => detail.plane(problem, [0, 1], &through, detail.points),
        };
        let views = vec![View { shape, place: String::new(), windows: Vec::new() }];
        Self::of(problem, vec![Track { sliders: Vec::new(), views }], detail)
    }

    /// For a problem with space and time, or a solid. A position outside the problem stands for the nearest inside.
    pub(crate) fn sliding(problem: &Problem, Positions { times, slices, .. }: &Positions, detail: Detail) -> Self {
        let dimension = problem.coordinates.len();
        let intervals = intervals(problem);
        let times = times.as_ref().filter(|_| problem.time.is_some());
        let frames = times.map_or(1, |times| times.values.len());
        let shares: usize = slices.iter().map(|stops| stops.values.len() - 1 + EMPHASIS).sum();
        let track = |axes: [usize; 2], slice: Option<(usize, &Stops)>| {
            let moving = Vec::from_iter(slice.into_iter().chain(times.map(|times| (dimension, times))));
            let view = |number: usize| {
                let indices = if slice.is_some() { [number / frames, number % frames] } else { [number, 0] };
                let mut through = point_at(problem, OFF_CENTRE);
                let mut labels = Vec::new();
                let mut windows = Vec::new();
                for (&(axis, stops), index) in moving.iter().zip(indices) {
                    through[axis] = stops.values[index].clamp(intervals[axis][0], intervals[axis][1]);
                    labels.push(stops.label(through[axis]));
                    windows.push((axis, stops.window(index)));
                }
                let points = match slice {
                    Some((_, stops)) if stops.start == indices[0] => EMPHASIS * detail.points / shares,
                    Some(_) => detail.points / shares,
                    None => detail.points,
                };
                let shape = match dimension {
                    1 => Shape::Line(line(problem, Some(through[1]), LINE_POINTS[1], detail)),
                    _ => detail.plane(problem, axes, &through, points / frames),
                };
                View { shape, place: labels.join(", "), windows }
            };
            let count: usize = moving.iter().map(|(_, stops)| stops.values.len()).product();
            let sliders = moving.iter().filter_map(|(_, stops)| stops.slider()).collect();
            Track { sliders, views: (0..count).into_par_iter().map(view).collect() }
        };
        let tracks = match dimension {
            3 => SLICES.iter().zip(slices).map(|(&(axes, across), stops)| track(axes, Some((across, stops)))).collect(),
            _ => vec![track([0, 1], None)],
        };
        Self::of(problem, tracks, detail)
    }

    fn of(problem: &Problem, tracks: Vec<Track>, detail: Detail) -> Self {
        let outline = if problem.coordinates.len() == 2 { edges(problem) } else { Vec::new() };
        // The edges of many subdomains would hide the values, and take long to draw in every frame.
        let drawn = outline.len() * tracks[0].views.len() * problem.fields.len();
        let is_light = drawn < MOST_EDGE_POINTS && problem.subdomains.len() <= 100;
        let across = Axis::linear(problem.variables().swap_remove(0));
        let across = detail.window.into_iter().fold(across, |axis, window| axis.range(window[0]));
        Self { tracks, across, outline: if is_light { outline } else { Vec::new() } }
    }

    fn views(&self) -> impl Iterator<Item = &View> {
        self.tracks.iter().flat_map(|track| &track.views)
    }

    /// The number of points in all the views.
    pub(crate) fn points(&self) -> usize {
        self.views().map(|view| view.located().points.len()).sum()
    }

    /// The values of the first variable, if the scene is made of lines.
    pub(crate) fn line(&self) -> Option<&[f64]> {
        let Shape::Line(located) = &self.tracks[0].views[0].shape else { return None };
        Some(&located.points.coordinates[0])
    }

    pub(crate) fn evaluate(&self, columns: impl Fn(&Located) -> Columns + Sync) -> Values {
        let track = |track: &Track| track.views.par_iter().map(|view| columns(view.located())).collect();
        Values(self.tracks.iter().map(track).collect())
    }
}

/// The cells along a side of a plane with about so many points.
fn cells(points: usize) -> usize {
    points.isqrt().clamp(CELLS[0], CELLS[1])
}

/// Points along the first variable, at a time if there is a second.
fn line(problem: &Problem, time: Option<f64>, steps: usize, detail: Detail) -> Located {
    let interval = intervals(problem)[0];
    let even = (0..=steps).map(|step| along(interval, step as f64 / steps as f64));
    let mut positions = Vec::from_iter(even.chain(detail.through.iter().copied()));
    positions.sort_by(f64::total_cmp);
    let points = Vec::from_iter(positions.into_iter().map(|position| [position].into_iter().chain(time).collect()));
    Located::new(problem, cloud(problem, &points))
}
