//! The fields of several runs, each in its own geometry and times, on common scales.

use seamline_plot::{Axis, Frames, Lines, Series};
use seamline_results::Located;

use crate::Document;
use crate::plane::{SLICES, point_at};
use crate::run::fields::{VALUES, peak_positions};
use crate::scene::{Detail, Drawing, Positions, Scene, Values, axes, range};
use crate::survey::{Stops, Survey};
use crate::values::{distances, pairs};

const MOST_FIGURES: usize = 4;
/// About the most frames of all the panels together, and the most times.
const MOST_FRAMES: usize = 400;
const MOST_TIMES: usize = 24;
/// The steps across a solid among which its slices are chosen.
const SLICE_STEPS: usize = 10;

/// A run with its label.
pub(super) struct Surveyed<'a> {
    pub(super) label: &'a str,
    pub(super) survey: Survey<'a>,
}

/// A run in one figure, with its colour and the index of the figure's quantity among its own.
struct Member<'a, 'run> {
    run: &'a Surveyed<'run>,
    colour: usize,
    quantity: usize,
}

pub(super) fn describe(document: &mut Document, runs: &[Surveyed]) {
    let groups = groups(runs);
    let drawn = &groups[..groups.len().min(MOST_FIGURES)];
    let slices = |member: &Member| if member.run.survey.shown.run.problem.coordinates.len() == 3 { 3 } else { 1 };
    let panels: usize = drawn.iter().flatten().map(|member| 2 * slices(member)).sum();
    let times = times(runs, (MOST_FRAMES / panels).min(MOST_TIMES));
    document.page.heading("Fields");
    if groups.len() > drawn.len() {
        document.page.paragraph(&format!("Figures show the first {MOST_FIGURES} fields."));
    }
    document.controls(&Positions { times: times.clone(), slices: Vec::new(), ..Positions::default() });
    for (number, members) in drawn.iter().enumerate() {
        let points = VALUES * 3 / 2 / drawn.len() / (2 * members.len() - 1);
        let (caption, frames) = figure(members, times.as_ref(), points);
        document.frames(&format!("field-{number}"), &caption, frames);
    }
    document.page.end_controls();
}

/// For each quantity, the runs that have it as a function of the same variables. The largest groups come first.
fn groups<'a, 'run>(runs: &'a [Surveyed<'run>]) -> Vec<Vec<Member<'a, 'run>>> {
    let mut keys = Vec::new();
    let mut groups: Vec<Vec<Member>> = Vec::new();
    for (colour, run) in runs.iter().enumerate() {
        let problem = &run.survey.shown.run.problem;
        for (quantity, own) in run.survey.shown.quantities.iter().enumerate() {
            let key = (&own.name, problem.variables(), problem.time.is_some());
            let member = Member { run, colour, quantity };
            match keys.iter().position(|known| *known == key) {
                Some(group) => groups[group].push(member),
                None => {
                    keys.push(key);
                    groups.push(vec![member]);
                }
            }
        }
    }
    groups.sort_by_key(|members| std::cmp::Reverse(members.len()));
    groups
}

/// About `count` times, of which each run that needs a slider chooses its share.
fn times(runs: &[Surveyed], count: usize) -> Option<Stops> {
    let timed = Vec::from_iter(runs.iter().filter_map(|run| {
        let problem = &run.survey.shown.run.problem;
        problem.time.as_ref().filter(|_| problem.coordinates.len() > 1).map(|time| (&run.survey, time))
    }));
    let own = Vec::from_iter(timed.iter().map(|(survey, time)| survey.times(time, (count / timed.len()).max(3), &[])));
    let all = own.iter().flat_map(|stops| &stops.values).copied().collect();
    Some(Stops::new(&timed.first()?.1.name, all, own[0].first_shown()))
}

/// The scene of each member. A solid takes the first member's slices, unless they would miss its solution.
fn scenes(members: &[Member], times: Option<&Stops>, points: usize) -> Vec<Scene> {
    let mut preferred = point_at(&members[0].run.survey.shown.run.problem, 0.5);
    let mut scenes = Vec::new();
    for member in members {
        let survey = &member.run.survey;
        let problem = &survey.shown.run.problem;
        let mut positions = Positions { times: times.cloned(), slices: Vec::new(), ..Positions::default() };
        if problem.coordinates.len() == 3 {
            let time = times.zip(problem.span()).map(|(times, [first, last])| times.first_shown().clamp(first, last));
            positions.slices = survey.slices(time, SLICE_STEPS, &preferred);
        }
        if scenes.is_empty() {
            SLICES.iter().zip(&positions.slices).for_each(|(&(_, axis), stops)| preferred[axis] = stops.first_shown());
        }
        let detail = Detail { points, through: &peak_positions(survey), window: None };
        scenes.push(Scene::new(problem, &positions.with_fixed_slices(), detail));
    }
    scenes
}

impl Member<'_, '_> {
    fn at(&self, located: &Located) -> Vec<f64> {
        self.run.survey.shown.at(located).swap_remove(self.quantity)
    }

    /// The distance from another member's quantity at this one's points. It is NaN outside the other's domain.
    fn distance(&self, other: &Member, located: &Located) -> Vec<f64> {
        let there = Located::new(&other.run.survey.shown.run.problem, located.points.clone());
        distances(&self.at(located), &other.at(&there))
    }
}

/// The caption and the panels: each member's quantity, and then each later member's distance from the first.
fn figure(members: &[Member], times: Option<&Stops>, points: usize) -> (String, Vec<Frames>) {
    let first = &members[0];
    let shown = &first.run.survey.shown;
    let name = &shown.quantities[first.quantity].name;
    let scenes = scenes(members, times, points);
    let own =
        members.iter().zip(&scenes).map(|(member, scene)| (member, scene, scene.evaluate(|at| vec![member.at(at)])));
    let apart = members.iter().zip(&scenes).skip(1);
    let apart = apart.map(|(member, scene)| (member, scene, scene.evaluate(|at| vec![member.distance(first, at)])));
    let mut apart = Vec::from_iter(apart);
    apart.retain(|(.., values)| values.column(0).any(f64::is_finite));

    let mut caption = format!("{name} in each run that has it.");
    if !apart.is_empty() {
        caption += &format!(" Its distance from {} is shown where and when both runs have a value.", first.run.label);
    }
    if times.is_some() && shown.run.problem.variables().len() > 2 && shown.run.problem.time.is_some() {
        caption += " A run that does not reach the slider's time is shown at its nearest, which its title gives.";
    }
    let variable = &shown.run.problem.variables()[0];
    let mut frames = panels(name, variable, false, &Vec::from_iter(own));
    frames.extend(panels(&format!("Distance from {}", first.run.label), variable, true, &apart));
    (caption, frames)
}

/// Several runs' values on one scale: curves in one panel, or rasters side by side.
fn panels(title: &str, variable: &str, is_log: bool, runs: &[(&Member, &Scene, Values)]) -> Vec<Frames> {
    let extremes = runs.iter().filter(|_| !is_log).flat_map(|(member, ..)| member.run.survey.range(member.quantity));
    let range = range(runs.iter().flat_map(|(.., values)| values.column(0)).chain(extremes), is_log);
    let curve = |(member, scene, values): &(&Member, &Scene, Values)| {
        let points = pairs(scene.line()?, &Vec::from_iter(values.column(0)));
        Some(Series::new(member.run.label, points).colour(member.colour))
    };
    let curves = Vec::from_iter(runs.iter().filter_map(curve));
    if !curves.is_empty() {
        return vec![Frames::still(
            curves.into_iter().fold(axes(title, Axis::linear(variable), is_log, range), Lines::series),
        )];
    }
    let rasters = |(member, scene, values): &(&Member, &Scene, Values)| {
        let drawing = Drawing::new(format!("{title}: {}", member.run.label), values, 0, is_log);
        scene.draw(values, &Drawing { range, ..drawing })
    };
    runs.iter().flat_map(rasters).collect()
}
