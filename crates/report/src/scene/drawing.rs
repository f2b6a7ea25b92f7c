//! How values in a scene become panels.

use std::ops::Range;

use seamline_plot::{Axis, ColourScale, Field, Frames, Lines, Panel, Series, extent};
use seamline_sampling::Cloud;

use super::{Scene, Shape, Track, Values, View};
use crate::plane::Plane;
use crate::shown::Columns;
use crate::values::pairs;

/// How far below its largest value a logarithmic scale reaches.
const DEPTH: f64 = 1e-4;
/// The plots' black and vermilion.
const REFERENCE_COLOUR: usize = 6;
const SAMPLE_COLOUR: usize = 1;

/// One quantity to draw in a scene.
pub(crate) struct Drawing<'a> {
    pub(crate) title: String,
    /// The values of any ranges, such as `h = 20`.
    pub(crate) setting: &'a str,
    /// Its column among the scene's values.
    pub(crate) column: usize,
    pub(crate) scale: ColourScale,
    /// The ends of the scale that all its frames have in common.
    pub(crate) range: [f64; 2],
    /// The same column of these values is drawn dashed beside curves.
    pub(crate) reference: Option<&'a Values>,
    pub(crate) samples: Option<Samples<'a>>,
    /// The columns of a vector that is drawn as arrows, one for each coordinate.
    pub(crate) arrows: Option<Range<usize>>,
}

/// Values at scattered points. Each is drawn as a dot in the view that is nearest to it.
#[derive(Clone, Copy)]
pub(crate) struct Samples<'a> {
    pub(crate) label: &'a str,
    pub(crate) points: &'a Cloud,
    pub(crate) values: &'a [f64],
}

impl<'a> Drawing<'a> {
    /// A column on the scale that holds all its values.
    pub(crate) fn new(title: String, values: &Values, column: usize, is_log: bool) -> Self {
        let range = range(values.column(column), is_log);
        let scale = if is_log { ColourScale::Logarithmic } else { ColourScale::Sequential };
        Self { title, setting: "", column, scale, range, reference: None, samples: None, arrows: None }
    }

    fn is_log(&self) -> bool {
        self.scale == ColourScale::Logarithmic
    }

    /// Puts zero in the middle of the scale, so that the sign of a value shows.
    pub(crate) fn centred(self) -> Self {
        let opposite = self.range.map(|end| -end);
        Self { scale: ColourScale::Diverging, ..self }.covering(opposite)
    }

    /// Widens the scale to hold more values.
    pub(crate) fn covering(self, values: impl IntoIterator<Item = f64>) -> Self {
        Self { range: range(self.range.into_iter().chain(values), self.is_log()), ..self }
    }

    /// Adds dots, and widens the scale to hold them.
    pub(crate) fn with_samples(self, samples: Samples<'a>) -> Self {
        Self { samples: Some(samples), ..self }.covering(samples.values.iter().copied())
    }
}

impl Samples<'_> {
    /// The indices of the finite ones that belong to a view.
    fn within(self, view: &View) -> impl Iterator<Item = usize> {
        (0..self.values.len()).filter(move |&index| {
            let is_near =
                |&(axis, [from, to]): &(usize, [f64; 2])| (from..to).contains(&self.points.coordinates[axis][index]);
            self.values[index].is_finite() && view.windows.iter().all(is_near)
        })
    }
}

impl Scene {
    /// A quantity in each of the scene's panels.
    pub(crate) fn draw(&self, values: &Values, drawing: &Drawing) -> Vec<Frames> {
        let frames = |(panel, Track { sliders, views }): (usize, &Track)| {
            let frame = |(frame, view): (usize, &View)| {
                let reference = drawing.reference.map(|reference| &reference.0[panel][frame][drawing.column][..]);
                self.panel(view, drawing, &values.0[panel][frame], reference)
            };
            Frames::new(sliders.clone(), views.iter().enumerate().map(frame).collect())
        };
        self.tracks.iter().enumerate().map(frames).collect()
    }

    fn panel(&self, view: &View, drawing: &Drawing, columns: &Columns, reference: Option<&[f64]>) -> Panel {
        let title = match [drawing.setting, &view.place] {
            ["", ""] => drawing.title.clone(),
            [place, ""] | ["", place] => format!("{} at {place}", drawing.title),
            [setting, place] => format!("{} at {setting}, {place}", drawing.title),
        };
        match &view.shape {
            Shape::Plane(plane) => raster(view, plane, title, drawing, columns).outline(self.outline.clone()).into(),
            Shape::Line(_) => {
                let axes = axes(&title, self.across.clone(), drawing.is_log(), drawing.range);
                curves(view, drawing, &columns[drawing.column], reference).fold(axes, Lines::series).into()
            }
        }
    }
}

fn raster(view: &View, plane: &Plane, title: String, drawing: &Drawing, columns: &Columns) -> Field {
    let mut field = plane.field(title, columns[drawing.column].clone()).scale(drawing.scale).range(drawing.range);
    if let Some(components) = drawing.arrows.clone().filter(|components| plane.axes[1] < components.len()) {
        let [across, up] = plane.axes.map(|axis| &columns[components.start + axis]);
        field = field.arrows(pairs(across, up)).expect("there is a vector for each centre");
    }
    let Some(samples) = drawing.samples else { return field };
    let dot = |index: usize| (plane.axes.map(|axis| samples.points.coordinates[axis][index]), samples.values[index]);
    field.samples(samples.within(view).map(dot))
}

fn curves(view: &View, drawing: &Drawing, values: &[f64], reference: Option<&[f64]>) -> impl Iterator<Item = Series> {
    let is_known = |values: &[f64]| values.iter().any(|value| value.is_finite());
    let curve = |label: &str, values: &[f64]| Series::new(label, pairs(&view.located().points.coordinates[0], values));
    let reference = reference.filter(|values| is_known(values));
    let dots = drawing.samples.filter(|samples| is_known(samples.values)).map(|samples| {
        let dot = |index: usize| [samples.points.coordinates[0][index], samples.values[index]];
        Series::new(samples.label, samples.within(view).map(dot)).scattered().colour(SAMPLE_COLOUR)
    });
    let label = if (reference.is_some() || dots.is_some()) && is_known(values) { "model" } else { "" };
    let reference = reference.map(|values| curve("reference", values).dashed().colour(REFERENCE_COLOUR));
    dots.into_iter().chain([curve(label, values).colour(0)]).chain(reference)
}

/// Axes for curves along a variable, with room above and below a range.
pub(crate) fn axes(title: &str, across: Axis, is_log: bool, [low, high]: [f64; 2]) -> Lines {
    let margin = 0.05 * (high - low);
    let y = if is_log {
        Axis::log("").range([low, 1.5 * high])
    } else {
        Axis::linear("").range([low - margin, high + margin])
    };
    Lines::new(title, across, y)
}

/// The ends of a scale for these values.
pub(crate) fn range(values: impl Iterator<Item = f64>, is_log: bool) -> [f64; 2] {
    let [low, high] = extent(values.filter(|&value| !is_log || value > 0.0)).unwrap_or([f64::NAN; 2]);
    [if is_log { low.max(DEPTH * high) } else { low }, high]
}
