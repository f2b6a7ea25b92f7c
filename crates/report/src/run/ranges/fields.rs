//! The fields of a run with ranges, at each setting of the sliders.

use std::collections::BTreeMap;

use rayon::prelude::*;
use seamline_model::{Family, Run};
use seamline_pde_zoo::{Diagnostics, Problem};
use seamline_plot::Frames;
use seamline_results::Located;

use super::label;
use super::settings::Settings;
use crate::Document;
use crate::plane::{intervals, point_at};
use crate::run::fields::{VALUES, caption};
use crate::scene::{Detail, Drawing, Positions, Scene, Values, range};
use crate::shown::Columns;
use crate::survey::{Stops, Survey};

/// About the most pictures in all the frames together. Each takes some kilobytes beside its values.
const MOST_PICTURES: usize = 250;
/// About how many points all the curves have together. Each takes ten times the bytes of a value in a map.
const CURVE_POINTS: usize = VALUES / 16;
/// The most points at which members are evaluated, all together: about a second's worth.
const MOST_EVALUATIONS: usize = 3_000_000;
/// The frames in time of a problem with two or three coordinates.
const TIMES: usize = 5;
/// The steps across a solid among which its slices are chosen.
const SLICE_STEPS: usize = 10;

/// The pictures that a page has room for.
pub(super) struct Pictures<'a> {
    run: &'a Run,
    family: &'a Family,
    /// That of the middle of the ranges, which chooses the times and the slices.
    survey: &'a Survey<'a>,
    /// How many of its quantities are drawn.
    quantities: usize,
    pub(super) settings: Settings,
    pub(super) positions: Positions,
}

/// The settings in which the shapes are the same, with the problem that has those shapes.
struct Shape {
    problem: Problem,
    settings: Vec<usize>,
}

impl<'a> Pictures<'a> {
    pub(super) fn new(run: &'a Run, family: &'a Family, survey: &'a Survey<'a>) -> Self {
        let problem = &survey.shown.run.problem;
        let dimension = problem.coordinates.len();
        let times = problem.time.as_ref().filter(|_| dimension > 1).map(|time| survey.times(time, TIMES, &[]));
        let slices = match dimension {
            3 => survey.slices(times.as_ref().map(Stops::first_shown), SLICE_STEPS, &point_at(problem, 0.5)),
            _ => Vec::new(),
        };
        let views = slices.len().max(1) * times.as_ref().map_or(1, |times| times.values.len());
        let all = survey.shown.quantities.len();
        let settings = Settings::new(family.ranges(), MOST_PICTURES / (views * all));
        let quantities = (MOST_PICTURES / (views * settings.values.len())).clamp(1, all);
        let positions = Positions { ranges: settings.sliders.clone(), times, slices }.with_fixed_slices();
        Self { run, family, survey, quantities, settings, positions }
    }

    pub(super) fn describe(&self, document: &mut Document) {
        let shown = &self.survey.shown;
        let mut caption = caption(shown, false);
        if self.quantities < shown.quantities.len() {
            caption += &format!(" The sliders leave room for only the first {}.", self.quantities);
        }
        if self.settings.move_alone {
            caption += " The ranges are many, so moving one slider puts the others back in the middle.";
        }
        match self.shapes() {
            Ok(shapes) => document.frames("fields", &caption, self.frames(&shapes)),
            Err(faults) => drop(document.page.paragraph(&format!("The fields are not shown: {faults}"))),
        }
    }

    fn shapes(&self) -> Result<Vec<Shape>, Diagnostics> {
        let mut by_shape = BTreeMap::<Vec<u64>, Vec<usize>>::new();
        for (setting, values) in self.settings.values.iter().enumerate() {
            let moving = self.family.ranges().iter().zip(values).filter(|(range, _)| range.moves_shapes);
            by_shape.entry(moving.map(|(_, value)| value.to_bits()).collect()).or_default().push(setting);
        }
        let shape = |(_, settings): (_, Vec<usize>)| {
            Ok(Shape { problem: self.run.problem.at(&self.settings.values[settings[0]])?, settings })
        };
        by_shape.into_par_iter().map(shape).collect()
    }

    /// Each quantity, on one scale and in one window for all the settings.
    fn frames(&self, shapes: &[Shape]) -> Vec<Frames> {
        let count = self.settings.values.len();
        let window = window(shapes);
        let room = if window.len() == 1 { CURVE_POINTS } else { VALUES } / (count * self.quantities);
        let points = room.min(MOST_EVALUATIONS / (shapes.len() * self.family.members().len()));
        let detail = Detail { points, through: &[], window: Some(&window) };
        let scenes: Vec<_> =
            shapes.par_iter().map(|shape| Scene::new(&shape.problem, &self.positions, detail)).collect();
        let of_shape = |(shape, scene): (&Shape, &Scene)| self.evaluate(shape, scene);
        let values: Vec<_> = shapes.par_iter().zip(&scenes).map(of_shape).collect();
        let mut by_setting = Vec::new();
        for ((shape, scene), values) in shapes.iter().zip(&scenes).zip(&values) {
            by_setting.extend(shape.settings.iter().zip(values).map(|(&setting, values)| (setting, scene, values)));
        }
        by_setting.sort_by_key(|&(setting, ..)| setting);

        let shown = &self.survey.shown;
        let draw = |quantity: usize| {
            let pictured = values.iter().flatten().flat_map(|values| values.column(quantity));
            let ends = range(pictured.chain(self.survey.range(quantity)), false);
            let mut panels = Vec::<Vec<Frames>>::new();
            for &(setting, scene, values) in &by_setting {
                let setting = &label(self.family.ranges(), &self.settings.values[setting]);
                let plain = Drawing::new(shown.quantities[quantity].name.clone(), values, quantity, false);
                let own =
                    scene.draw(values, &Drawing { setting, range: ends, arrows: shown.components(quantity), ..plain });
                panels.resize(own.len(), Vec::new());
                panels.iter_mut().zip(own).for_each(|(parts, part)| parts.push(part));
            }
            panels.into_iter().map(|parts| Frames::join(&self.settings.sliders, parts))
        };
        (0..self.quantities).flat_map(draw).collect()
    }

    /// The quantities in a shape's scene, for each of its settings.
    fn evaluate(&self, shape: &Shape, scene: &Scene) -> Vec<Values> {
        let sets = Vec::from_iter(shape.settings.iter().map(|&setting| &self.settings.values[setting][..]));
        let fields = shape.problem.fields.len();
        let all = scene.evaluate(|located: &Located| {
            located.gather(sets.len() * fields, |subdomain, points| {
                self.family.fields_for_each(subdomain, &points.coordinates, &sets)
            })
        });
        let of_set = |set: usize| {
            let in_view =
                |columns: &Columns| self.survey.shown.with_quantities(columns[set * fields..][..fields].to_vec());
            Values(all.0.iter().map(|views| views.iter().map(in_view).collect()).collect())
        };
        (0..sets.len()).map(of_set).collect()
    }
}

/// The interval of each variable that holds all the shapes.
fn window(shapes: &[Shape]) -> Vec<[f64; 2]> {
    let union = |all: Vec<[f64; 2]>, own: Vec<[f64; 2]>| {
        all.iter().zip(own).map(|(all, own)| [all[0].min(own[0]), all[1].max(own[1])]).collect()
    };
    shapes.iter().map(|shape| intervals(&shape.problem)).reduce(union).unwrap_or_default()
}
