//! Scalar fields on a rectangle.

use plotters::prelude::{Color, PathElement};
use plotters::style::text_anchor::HPos;

use crate::axis::{Span, extent};
use crate::canvas::{Canvas, INK, PIXEL, Rect, fitted_size, font};
use crate::frame::{Frame, Shape, TICK_FONT_SIZE, TICK_LENGTH, offset, vertical_ticks};

/// The palette index of a masked cell. The colours have the indices below it.
const MASKED: u8 = u8::MAX;
/// The room that the colour bar and its labels take.
const BAR_ROOM: i32 = 56 * PIXEL;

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
    fn colour(self, fraction: f64) -> [u8; 3] {
        match self {
            Self::Sequential => colorous::VIRIDIS.eval_continuous(fraction),
            Self::Diverging => colorous::RED_BLUE.eval_continuous(1.0 - fraction),
            Self::Logarithmic => colorous::MAGMA.eval_continuous(fraction),
        }
        .into_array()
    }

    /// A PNG of palette indices, given from the top row down.
    fn png(self, columns: usize, indices: &[u8]) -> Vec<u8> {
        let palette = (0..=MASKED).flat_map(|index| self.colour(f64::from(index) / f64::from(MASKED - 1)));
        let opacity = (0..=MASKED).map(|index| if index == MASKED { 0 } else { u8::MAX });
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, columns as u32, (indices.len() / columns) as u32);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(palette.collect::<Vec<_>>());
        encoder.set_trns(opacity.collect::<Vec<_>>());
        encoder.set_compression(png::Compression::High);
        let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(indices));
        written.expect("the indices are whole rows, and there is at least one");
        bytes
    }
}

/// A raster at equal aspect, with a colour bar. Cells that are not finite are transparent.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    title: String,
    labels: [String; 2],
    grid: Grid,
    values: Vec<f64>,
    scale: ColourScale,
    range: Option<[f64; 2]>,
}

impl Field {
    /// A field with `values` at [`Grid::centres`], in sequential colours, on axes named x and y.
    pub fn new(title: impl Into<String>, grid: Grid, values: Vec<f64>) -> Result<Self, GridMismatch> {
        let title = title.into();
        if grid.columns.checked_mul(grid.rows) != Some(values.len()) {
            return Err(GridMismatch { title, columns: grid.columns, rows: grid.rows, found: values.len() });
        }
        Ok(Self { title, labels: ["x".into(), "y".into()], grid, values, scale: ColourScale::Sequential, range: None })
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

    /// Gives all `fields` the one range that covers them, so that their colours can be compared.
    pub fn share_range(fields: &mut [Self]) {
        let range = extent(fields.iter().filter_map(Self::colour_range).flatten());
        fields.iter_mut().for_each(|field| field.range = range);
    }

    fn colour_range(&self) -> Option<[f64; 2]> {
        let values = self.values.iter().copied();
        self.range.or_else(|| match self.scale {
            ColourScale::Sequential => extent(values),
            ColourScale::Diverging => extent(values.flat_map(|value| [-value, value])),
            ColourScale::Logarithmic => extent(values.filter(|&value| value > 0.0)),
        })
    }

    pub(crate) fn draw(&self, canvas: &mut Canvas) {
        let Grid { x, y, .. } = self.grid;
        let spans = [x, y].map(|edges| Span::covering(edges, false));
        let frame = Frame::new(canvas.width, BAR_ROOM, spans, Shape::EqualAspect);
        let colours = Span::covering(self.colour_range().into_iter().flatten(), self.scale == ColourScale::Logarithmic);
        if let (Some((left, top)), Some((right, bottom))) = (frame.place([x[0], y[1]]), frame.place([x[1], y[0]]))
            && left < right
            && top < bottom
            && self.values.iter().any(|value| value.is_finite())
        {
            let Rect { left: x0, top: y0, .. } = frame.rect;
            let rect = Rect { left: x0 + left, top: y0 + top, width: right - left, height: bottom - top };
            canvas.image(rect, &self.raster(colours));
            self.draw_bar(canvas, frame.rect, colours);
        }
        frame.draw(canvas, &self.title, self.labels.each_ref().map(String::as_str));
    }

    fn raster(&self, colours: Span) -> Vec<u8> {
        let index = |&value: &f64| match value.is_finite() {
            true => (colours.fraction(value).unwrap_or(0.0).clamp(0.0, 1.0) * f64::from(MASKED - 1)).round() as u8,
            false => MASKED,
        };
        let indices: Vec<u8> = self.values.rchunks(self.grid.columns).flatten().map(index).collect();
        self.scale.png(self.grid.columns, &indices)
    }

    fn draw_bar(&self, canvas: &mut Canvas, frame: Rect, colours: Span) {
        let bar = Rect { left: frame.right() + 12 * PIXEL, width: 11 * PIXEL, ..frame };
        canvas.image(bar, &self.scale.png(1, &(0..MASKED).rev().collect::<Vec<_>>()));
        let end = bar.right() + TICK_LENGTH;
        for tick in vertical_ticks(colours, bar.height) {
            let y = bar.bottom() - offset(tick.fraction, bar.height);
            let size = fitted_size(&tick.label, TICK_FONT_SIZE, canvas.width - end - TICK_LENGTH);
            canvas.text(&tick.label, (end + TICK_LENGTH, y), HPos::Left, font(size));
            let whole = canvas.down_to(bar.bottom());
            canvas.layer(whole, "", |area| {
                area.draw(&PathElement::new([(bar.right(), y), (end, y)], INK.stroke_width(4)))
            });
        }
    }
}
