//! Scalar fields on a rectangle.

use plotters::prelude::{RGBColor, WHITE};

use crate::axis::{Span, extent};
use crate::canvas::{Canvas, Dash, FIXED_INK, INK, MASKED, PIXEL, Placement, Position, Rect, indexed_png};
use crate::colour_bar;
use crate::frame::{Aspect, Frame, Shape};
use crate::points::{MARKS, thinned};

/// The most samples that leave a raster under them in sight.
const MARKS_OVER_RASTER: usize = 400;
/// The least distance between arrows: on the canvas, and in cells of the raster.
const ARROW_SPACING: i32 = 21 * PIXEL;
const CELLS_BETWEEN_ARROWS: usize = 4;
/// A vector below this share of the top of the colour bar gets no arrow, since its direction may be noise.
const FAINTEST_ARROW: f64 = 1e-3;

/// A rectangle divided into equal cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    /// The left and the right edge.
    pub x: [f64; 2],
    /// The bottom and the top edge.
    pub y: [f64; 2],
    /// The number of cells along x.
    pub columns: usize,
    /// The number of cells along y.
    pub rows: usize,
}

impl Grid {
    /// The centres of the cells in the order of a field's values: row by row from the bottom, x varying fastest.
    pub fn centres(self) -> impl Iterator<Item = [f64; 2]> {
        let along = |[low, high]: [f64; 2], cells: usize| {
            (0..cells).map(move |cell| low + (high - low) * (cell as f64 + 0.5) / cells as f64)
        };
        along(self.y, self.rows).flat_map(move |y| along(self.x, self.columns).map(move |x| [x, y]))
    }

    pub(crate) fn check(self, title: &str, found: usize) -> Result<(), GridMismatch> {
        let Self { columns, rows, .. } = self;
        let mismatch = || GridMismatch { title: title.to_owned(), columns, rows, found };
        if columns.checked_mul(rows) == Some(found) { Ok(()) } else { Err(mismatch()) }
    }
}

/// A field was not given one value for each cell.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the field `{title}` needs {columns} x {rows} values, found {found}")]
pub struct GridMismatch {
    title: String,
    columns: usize,
    rows: usize,
    found: usize,
}

/// How values become colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColourScale {
    /// Viridis.
    Sequential,
    /// Blue through white to red, centred on zero.
    Diverging,
    /// Magma, by the logarithm. Zero and negative values have the lowest colour.
    Logarithmic,
}

impl ColourScale {
    pub(crate) fn shade(self, index: u8) -> [u8; 3] {
        let fraction = f64::from(index) / f64::from(MASKED - 1);
        match self {
            Self::Sequential => colorous::VIRIDIS.eval_continuous(fraction),
            Self::Diverging => colorous::RED_BLUE.eval_continuous(1.0 - fraction),
            Self::Logarithmic => colorous::MAGMA.eval_continuous(fraction),
        }
        .into_array()
    }

    /// A PNG of palette indices, given from the top row down.
    pub(crate) fn png(self, columns: usize, indices: &[u8]) -> Vec<u8> {
        indexed_png(columns, indices, |index| self.shade(index))
    }
}

/// A raster with a colour bar, by default at equal aspect. Cells that are not finite are transparent.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    title: String,
    pub(crate) labels: [String; 2],
    pub(crate) grid: Grid,
    pub(crate) values: Vec<f64>,
    pub(crate) scale: ColourScale,
    pub(crate) range: Option<[f64; 2]>,
    aspect: Aspect,
    outline: Vec<[f64; 2]>,
    samples: Vec<([f64; 2], f64)>,
    /// A vector for each cell, or none.
    vectors: Vec<[f64; 2]>,
}

impl Field {
    /// A field with `values` at [`Grid::centres`], in sequential colours, on axes named x and y.
    pub fn new(title: impl Into<String>, grid: Grid, values: Vec<f64>) -> Result<Self, GridMismatch> {
        let title = title.into();
        grid.check(&title, values.len())?;
        Ok(Self {
            title,
            labels: ["x".into(), "y".into()],
            grid,
            values,
            scale: ColourScale::Sequential,
            range: None,
            aspect: Aspect::Equal,
            outline: Vec::new(),
            samples: Vec::new(),
            vectors: Vec::new(),
        })
    }

    /// Names the axes.
    pub fn labels(self, x: impl Into<String>, y: impl Into<String>) -> Self {
        Self { labels: [x.into(), y.into()], ..self }
    }

    /// Chooses the colours.
    pub fn scale(self, scale: ColourScale) -> Self {
        Self { scale, ..self }
    }

    /// Fixes the range of the colour bar. A value outside it has the colour of the nearer end.
    pub fn range(self, range: [f64; 2]) -> Self {
        Self { range: Some(range), ..self }
    }

    /// Chooses the shape of the frame.
    pub fn aspect(self, aspect: Aspect) -> Self {
        Self { aspect, ..self }
    }

    /// Draws a thin curve over the raster. A point that is not finite is a gap in it.
    pub fn outline(self, outline: Vec<[f64; 2]>) -> Self {
        Self { outline, ..self }
    }

    /// Adds finite values at scattered points, as dots in the same colours: at most 400 over a raster, or else 4,000.
    pub fn samples(mut self, samples: impl IntoIterator<Item = ([f64; 2], f64)>) -> Self {
        self.samples.extend(samples.into_iter().filter(|(_, value)| value.is_finite()));
        self
    }

    /// Draws arrows of one length in the directions of `vectors`, of which there is one at each centre.
    ///
    /// The field's values should be their magnitudes.
    pub fn arrows(self, vectors: Vec<[f64; 2]>) -> Result<Self, GridMismatch> {
        self.grid.check(&self.title, vectors.len())?;
        Ok(Self { vectors, ..self })
    }

    /// Gives all `fields` the one range that covers them, so that their colours can be compared.
    pub fn share_range(fields: &mut [Self]) {
        let range = extent(fields.iter().filter_map(Self::colour_range).flatten());
        fields.iter_mut().for_each(|field| field.range = range);
    }

    fn colour_range(&self) -> Option<[f64; 2]> {
        let values = self.values.iter().copied().chain(self.samples.iter().map(|sample| sample.1));
        self.range.or_else(|| match self.scale {
            ColourScale::Sequential => extent(values),
            ColourScale::Diverging => extent(values.flat_map(|value| [-value, value])),
            ColourScale::Logarithmic => extent(values.filter(|&value| value > 0.0)),
        })
    }

    pub(crate) fn draw(&self, canvas: &mut Canvas) {
        let spans = [self.grid.x, self.grid.y].map(|edges| Span::covering(edges, false));
        let frame = Frame::new(canvas.width, spans, Shape::Plane(self.aspect));
        let colours = Span::covering(self.colour_range().into_iter().flatten(), self.scale == ColourScale::Logarithmic);
        let has_raster = self.values.iter().any(|value| value.is_finite());
        let raster = frame.cover(self.grid).filter(|_| has_raster);
        if let Some(rect) = raster {
            let png = || {
                let indices = self.values.rchunks(self.grid.columns).flatten().map(|&value| index(value, colours));
                self.scale.png(self.grid.columns, &Vec::from_iter(indices))
            };
            canvas.image(rect, (!canvas.defers_raster).then(png).as_deref());
            canvas.placement = Some(Placement::Raster { rect, colours });
        }
        if !self.outline.is_empty() {
            canvas.strokes_of_width(frame.rect, &frame.runs(&self.outline), INK, Dash::Solid, 4);
        }
        if let Some(rect) = raster.filter(|_| !self.vectors.is_empty()) {
            self.draw_arrows(canvas, rect, FAINTEST_ARROW * colours.ends()[1]);
        }
        self.draw_samples(canvas, &frame, colours, has_raster);
        frame.draw(canvas, &self.title, self.labels.each_ref().map(String::as_str));
        if has_raster || !self.samples.is_empty() {
            colour_bar::draw(canvas, self.scale, colours);
        }
    }

    /// `rect` is what the raster covers. A vector that is no longer than `least` gets no arrow.
    fn draw_arrows(&self, canvas: &mut Canvas, rect: Rect, least: f64) {
        let Grid { x, y, columns, rows } = self.grid;
        // Evenly spread cells along a side, each with the distance of its centre from the side's start.
        let spread = |cells: usize, length: i32| {
            let count = ((length / ARROW_SPACING) as usize).min(cells / CELLS_BETWEEN_ARROWS).max(1);
            let chosen = (0..count).map(move |arrow| (2 * arrow + 1) * cells / (2 * count));
            chosen.map(move |cell| (cell, ((cell as f64 + 0.5) / cells as f64 * f64::from(length)) as i32))
        };
        let arrow = |(column, right): (usize, i32), (row, up): (usize, i32)| {
            let [along_x, along_y] = self.vectors[row * columns + column];
            let rightwards = along_x / (x[1] - x[0]) * f64::from(rect.width);
            let downwards = -along_y / (y[1] - y[0]) * f64::from(rect.height);
            let length = rightwards.hypot(downwards);
            let centre = (rect.left + right, rect.bottom() - up);
            (along_x.hypot(along_y) > least && length.is_normal())
                .then_some((centre, [rightwards / length, downwards / length]))
        };
        let arrows = spread(rows, rect.height)
            .flat_map(|row| spread(columns, rect.width).filter_map(move |column| arrow(column, row)));
        canvas.arrows(arrows, ARROW_SPACING * 3 / 4);
    }

    /// From the lowest value up, so that the highest stay in sight.
    fn draw_samples(&self, canvas: &mut Canvas, frame: &Frame, colours: Span, has_raster: bool) {
        let mark = |(point, value)| Some((index(value, colours), frame.place(point)?));
        let mut marks =
            Vec::from_iter(thinned(&self.samples, if has_raster { MARKS_OVER_RASTER } else { MARKS }).filter_map(mark));
        marks.sort_unstable();
        let places = |marks: &[(u8, Position)]| Vec::from_iter(marks.iter().map(|mark| mark.1));
        if !marks.is_empty() {
            if has_raster {
                canvas.dots(frame.rect, &places(&marks), FIXED_INK, 9 * PIXEL);
            }
            let (rim, diameter) = if has_raster { (WHITE, 8 * PIXEL) } else { (INK, 7 * PIXEL) };
            canvas.dots(frame.rect, &places(&marks), rim, diameter);
        }
        for alike in marks.chunk_by(|a, b| a.0 == b.0) {
            let [red, green, blue] = self.scale.shade(alike[0].0);
            canvas.dots(frame.rect, &places(alike), RGBColor(red, green, blue), 6 * PIXEL);
        }
    }
}

fn index(value: f64, colours: Span) -> u8 {
    match value.is_finite() {
        true => (colours.fraction(value).unwrap_or(0.0).clamp(0.0, 1.0) * f64::from(MASKED - 1)).round() as u8,
        false => MASKED,
    }
}
