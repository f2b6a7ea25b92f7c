//! Line plots.

use plotters::style::RGBColor;

use crate::Axis;
use crate::canvas::{Canvas, Dash, PIXEL, Pen, Placement, Position, series_colour};
use crate::frame::{Frame, Shape};
use crate::legend::{self, Entry};
use crate::points::{MARKS, thinned};

const RULE_COLOUR: RGBColor = RGBColor(0x6e, 0x77, 0x81);
const RULE_DASHES: [Dash; 4] = [Dash::Dotted, Dash::Alternating, Dash::Dashed, Dash::Solid];

/// A curve. A point that is not finite, or not positive on a logarithmic axis, is a gap in it.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    pub(crate) label: String,
    points: Vec<[f64; 2]>,
    /// `None` for marks alone.
    dash: Option<Dash>,
    markers: bool,
    is_read: bool,
    colour: Option<usize>,
}

impl Series {
    /// A solid line through `[x, y]` points. With an empty label it stays out of the legend.
    pub fn new(label: impl Into<String>, points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        let points = points.into_iter().collect();
        Self { label: label.into(), points, dash: Some(Dash::Solid), markers: false, is_read: true, colour: None }
    }

    /// Makes the line dashed.
    pub fn dashed(self) -> Self {
        Self { dash: Some(Dash::Dashed), ..self }
    }

    /// Marks every point.
    pub fn markers(self) -> Self {
        Self { markers: true, ..self }
    }

    /// Marks every point, and draws no line.
    pub fn scattered(self) -> Self {
        Self { dash: None, ..self.markers() }
    }

    /// Keeps the pointer from reading its points, as suits an error bar or an outline.
    pub fn unread(self) -> Self {
        Self { is_read: false, ..self }
    }

    /// Picks one of the eight colours, which otherwise go by the order of the series.
    pub fn colour(self, index: usize) -> Self {
        Self { colour: Some(index), ..self }
    }

    /// The points that the pointer can read: about `limit` at most, among them the highest and the lowest.
    pub(crate) fn readable_points(&self, limit: usize) -> Vec<[f64; 2]> {
        let finite = Vec::from_iter(self.points.iter().copied().filter(|[x, y]| x.is_finite() && y.is_finite()));
        if !self.is_read {
            return Vec::new();
        }
        if finite.len() <= limit {
            return finite;
        }
        let by_height = |one: &&[f64; 2], other: &&[f64; 2]| one[1].total_cmp(&other[1]);
        let groups = finite.chunks(finite.len().div_ceil(limit / 2));
        let ends = groups.flat_map(|group| [group.iter().min_by(by_height), group.iter().max_by(by_height)]);
        ends.flatten().copied().collect()
    }

    fn draw(&self, canvas: &mut Canvas, frame: &Frame, index: usize) -> Entry {
        let colour = series_colour(self.colour.unwrap_or(index));
        let diameter = if self.dash.is_some() || self.points.len() <= 100 { 6 * PIXEL } else { 4 * PIXEL };
        let pen = Pen { colour, line: self.dash, dot: self.markers.then_some(diameter) };
        let runs = if self.dash.is_some() {
            frame.runs(&self.points)
        } else {
            frame.runs(&Vec::from_iter(thinned(&self.points, MARKS)))
        };
        if let Some(dash) = self.dash {
            let lines: Vec<_> = runs.iter().filter(|run| run.len() > 1).map(|run| envelope(run)).collect();
            canvas.strokes(frame.rect, &lines, colour, dash);
        }
        // A point between two gaps has no line to show it.
        let dots: Vec<_> = runs.into_iter().filter(|run| self.markers || run.len() == 1).flatten().collect();
        canvas.dots(frame.rect, &dots, colour, pen.dot.unwrap_or(3 * PIXEL));
        Entry { label: self.label.clone(), pen }
    }
}

/// Keeps the first, highest, lowest and last point in each column of pixels, which look the same as all of them.
fn envelope(run: &[Position]) -> Vec<Position> {
    let mut kept = Vec::new();
    for column in run.chunk_by(|a, b| a.0 / PIXEL == b.0 / PIXEL) {
        let mut indices: Vec<usize> = (0..column.len()).collect();
        indices.sort_by_key(|&index| column[index].1);
        let mut corners = [0, indices[0], indices[column.len() - 1], column.len() - 1];
        corners.sort_unstable();
        kept.extend(corners.map(|index| column[index]));
    }
    kept.dedup();
    kept
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Rule {
    pub(crate) label: String,
    pub(crate) x: f64,
    /// The colour of the series that the rule belongs to; it is grey otherwise.
    pub(crate) colour: Option<usize>,
}

impl Rule {
    fn draw(&self, canvas: &mut Canvas, frame: &Frame, index: usize) -> Option<Entry> {
        let (colour, dash) = match self.colour {
            Some(colour) => (series_colour(colour), Dash::Dashed),
            None => (RULE_COLOUR, RULE_DASHES[index % RULE_DASHES.len()]),
        };
        let x = frame.column(self.x)?;
        canvas.strokes(frame.rect, &[vec![(x, frame.rect.height), (x, 0)]], colour, dash);
        Some(Entry { label: self.label.clone(), pen: Pen::line(colour, dash) })
    }
}

/// Curves and vertical rules on common axes, with a legend underneath.
#[derive(Clone, Debug, PartialEq)]
pub struct Lines {
    title: String,
    pub(crate) x: Axis,
    pub(crate) y: Axis,
    pub(crate) series: Vec<Series>,
    pub(crate) rules: Vec<Rule>,
}

impl Lines {
    /// A plot with no curves yet.
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self { title: title.into(), x, y, series: Vec::new(), rules: Vec::new() }
    }

    /// Adds a curve.
    pub fn series(mut self, series: Series) -> Self {
        self.series.push(series);
        self
    }

    /// Adds a grey vertical rule at `x`, named in the legend.
    pub fn rule(mut self, label: impl Into<String>, x: f64) -> Self {
        self.rules.push(Rule { label: label.into(), x, colour: None });
        self
    }

    pub(crate) fn draw(&self, canvas: &mut Canvas) {
        let points = || self.series.iter().flat_map(|series| &series.points);
        let x = self.x.span(points().map(|point| point[0]).chain(self.rules.iter().map(|rule| rule.x)), 0.02);
        let y = self.y.span(points().map(|point| point[1]), 0.04);
        let frame = Frame::new(canvas.width, [x, y], Shape::Chart);
        canvas.placement = Some(Placement::Curves { rect: frame.rect, x: frame.x, y: frame.y });
        frame.draw(canvas, &self.title, [&self.x.label, &self.y.label]);
        let mut entries: Vec<_> =
            self.series.iter().enumerate().map(|(index, series)| series.draw(canvas, &frame, index)).collect();
        entries.extend(self.rules.iter().enumerate().filter_map(|(index, rule)| rule.draw(canvas, &frame, index)));
        legend::draw(canvas, frame.rect, &entries);
    }
}
