//! The outputs of a run with ranges: at the sliders' values, and as curves against each range.

use seamline_model::{OutputValue, Run};
use seamline_pde_zoo::Range;
use seamline_plot::{Axis, Figure, Lines, Page, Series, Table, extent};

use super::label;
use super::settings::Settings;
use crate::Document;
use crate::run::outputs::{cells, error_bars};

/// The most rows of the table, and the most curves.
const MOST: usize = 24;
/// The steps along a curve, and those from one error bar to the next.
const STEPS: usize = 60;
const STEPS_BETWEEN_BARS: usize = 6;

/// A table that follows the sliders. `single` has the indices of the outputs that are no part of a curve in time.
pub(super) fn table(page: &mut Page, run: &Run, settings: &Settings, single: &[usize]) {
    let listed = &single[..single.len().min(MOST)];
    if listed.is_empty() {
        return;
    }
    let more = if single.len() > MOST { format!(" These are the first {MOST}.") } else { String::new() };
    let frame = |values: &Vec<f64>| {
        let outputs = outputs_at(run, values);
        let row = |&index: &usize| cells((outputs[index].name.clone(), outputs[index].value, outputs[index].error));
        let table =
            Table { rows: listed.iter().map(row).collect(), ..Table::new(["Output", "Value", "Estimated error"]) };
        (format!("Outputs at {}. An error is absolute.{more}", label(&run.problem.ranges, values)), table)
    };
    page.tables(&settings.sliders, &Vec::from_iter(settings.values.iter().map(frame)));
}

/// A panel for each of those outputs and each range.
pub(super) fn curves(document: &mut Document, run: &Run, settings: &Settings, single: &[usize]) {
    let ranges = &run.problem.ranges;
    let drawn = &single[..single.len().min(MOST / ranges.len())];
    if drawn.is_empty() {
        return;
    }
    let sweeps = Vec::from_iter((0..ranges.len()).map(|range| Sweep::new(run, settings, range)));
    let panels = drawn.iter().flat_map(|&output| sweeps.iter().map(move |sweep| sweep.panel(output)));
    let mut caption = "Each output against each range.".to_owned();
    if ranges.len() > 1 {
        caption += &format!(
            " On the solid curve the other ranges are held at {}. The dashed curves are the least and the greatest values over the settings of the other sliders.",
            label(ranges, &settings.start)
        );
    }
    caption += " Red bars are the estimated errors, which may be too small to see.";
    if single.len() > drawn.len() {
        caption += &format!(" These are the first {} outputs.", drawn.len());
    }
    document.page.heading("Outputs over the ranges");
    document.figure("ranges", &caption, Figure::of(panels));
}

/// The outputs along one range.
struct Sweep<'a> {
    range: &'a Range,
    along: Vec<f64>,
    /// By value along the range, and then by output, with the other ranges where their sliders start.
    at_start: Vec<Vec<OutputValue>>,
    /// The same for each setting of the other sliders.
    at_others: Vec<Vec<Vec<OutputValue>>>,
}

impl<'a> Sweep<'a> {
    fn new(run: &'a Run, settings: &Settings, index: usize) -> Self {
        let range = &run.problem.ranges[index];
        let along = Vec::from_iter((0..=STEPS).map(|step| range.value(2.0 * step as f64 / STEPS as f64 - 1.0)));
        let sweep = |held: &Vec<f64>| {
            let at = |&value: &f64| outputs_at(run, &[&held[..index], &[value], &held[index + 1..]].concat());
            along.iter().map(at).collect()
        };
        let others = settings.values.iter().filter(|values| values[index] == settings.start[index]);
        Self { range, at_start: sweep(&settings.start), at_others: others.map(sweep).collect(), along }
    }

    fn panel(&self, output: usize) -> Lines {
        let Range { name, is_logarithmic, .. } = self.range;
        let across = if *is_logarithmic { Axis::log(name) } else { Axis::linear(name) };
        let mut lines = Lines::new(&self.at_start[0][output].name, across, Axis::linear(""));
        if self.at_others.len() > 1 {
            let ends = |step: usize| extent(self.at_others.iter().map(|sweep| sweep[step][output].value));
            for end in 0..2 {
                let point = |(step, &value): (usize, &f64)| [value, ends(step).map_or(f64::NAN, |ends| ends[end])];
                lines = lines.series(Series::new("", self.along.iter().enumerate().map(point)).dashed().colour(2));
            }
        }
        let own = || self.along.iter().zip(&self.at_start).map(|(&value, outputs)| (value, &outputs[output]));
        let curve = Series::new("", own().map(|(value, found)| [value, found.value])).colour(0);
        lines.series(curve).series(error_bars(own().step_by(STEPS_BETWEEN_BARS)))
    }
}

fn outputs_at(run: &Run, values: &[f64]) -> Vec<OutputValue> {
    run.outputs_at(values).expect("the values are within the ranges")
}
