//! Regions and their edges.

use plotters::style::RGBColor;
use plotters::style::text_anchor::HPos;

use crate::axis::Span;
use crate::canvas::{Canvas, Dash, FIXED_INK, INK, MASKED, PIXEL, Pen, font, indexed_png, series_colour};
use crate::frame::{Aspect, Frame, Shape, TICK_FONT_SIZE};
use crate::legend::{self, Entry};
use crate::{Grid, GridMismatch};

/// Pale enough for curves and names to stand out. Their number is prime, so that the rows of a regular split differ.
const TINTS: [u32; 11] =
    [0xd6e6f5, 0xfbe0c8, 0xd5edd5, 0xead9ef, 0xfaf3c0, 0xd0eeee, 0xf8d5dc, 0xe6dccd, 0xdcdcf7, 0xe6f0c2, 0xe2e4e7];
const GUIDE_COLOUR: RGBColor = RGBColor(0x8c, 0x95, 0x9f);

/// Tinted regions, labelled curves and names, in a rectangle.
#[derive(Clone, Debug, PartialEq)]
pub struct Map {
    title: String,
    labels: [String; 2],
    aspect: Aspect,
    grid: Grid,
    regions: Vec<Option<usize>>,
    curves: Vec<(String, Vec<[f64; 2]>)>,
    guides: Vec<[f64; 2]>,
    names: Vec<(String, [f64; 2])>,
}

impl Map {
    /// An empty map of the rectangle of `grid`, on axes with these names.
    pub fn new(title: impl Into<String>, grid: Grid, labels: [String; 2], aspect: Aspect) -> Self {
        let (regions, curves, guides, names) = Default::default();
        Self { title: title.into(), labels, aspect, grid, regions, curves, guides, names }
    }

    /// Tints each cell by the number of the region that holds its [centre](Grid::centres).
    pub fn regions(self, regions: Vec<Option<usize>>) -> Result<Self, GridMismatch> {
        self.grid.check(&self.title, regions.len())?;
        Ok(Self { regions, ..self })
    }

    /// Adds a curve in the next colour. A point that is not finite is a gap in it.
    pub fn curve(mut self, label: impl Into<String>, points: Vec<[f64; 2]>) -> Self {
        self.curves.push((label.into(), points));
        self
    }

    /// Adds a thin grey curve, which is not in the legend.
    pub fn guide(mut self, points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        self.guides.extend(points.into_iter().chain([[f64::NAN; 2]]));
        self
    }

    /// Writes a name, centred on a point.
    pub fn name(mut self, name: impl Into<String>, at: [f64; 2]) -> Self {
        self.names.push((name.into(), at));
        self
    }

    pub(crate) fn draw(&self, canvas: &mut Canvas) {
        let spans = [self.grid.x, self.grid.y].map(|edges| Span::covering(edges, false).widened(1.06));
        let frame = Frame::new(canvas.width, spans, Shape::Plane(self.aspect));
        frame.draw(canvas, &self.title, self.labels.each_ref().map(String::as_str));
        if let Some(rect) = frame.cover(self.grid).filter(|_| !self.regions.is_empty()) {
            canvas.image(rect, Some(&self.raster()));
        }
        canvas.strokes_of_width(frame.rect, &frame.runs(&self.guides), GUIDE_COLOUR, Dash::Solid, 4);
        let mut entries = Vec::new();
        for (index, (label, points)) in self.curves.iter().enumerate() {
            let (lines, dots): (Vec<_>, Vec<_>) = frame.runs(points).into_iter().partition(|run| run.len() > 1);
            let (colour, width) = (series_colour(index), if self.aspect == Aspect::Bare { 4 } else { 9 });
            canvas.strokes_of_width(frame.rect, &lines, colour, Dash::Solid, width);
            canvas.dots(frame.rect, &dots.concat(), colour, 2 * PIXEL);
            entries.push(Entry { label: label.clone(), pen: Pen::line(colour, Dash::Solid) });
        }
        for (name, (x, y)) in self.names.iter().filter_map(|(name, at)| Some((name, frame.place(*at)?))) {
            let style = font(TICK_FONT_SIZE).color(if self.regions.is_empty() { &INK } else { &FIXED_INK });
            canvas.text(name, (frame.rect.left + x, frame.rect.top + y), HPos::Center, style);
        }
        legend::draw(canvas, frame.rect, &entries);
    }

    fn raster(&self) -> Vec<u8> {
        let index = |region: &Option<usize>| region.map_or(MASKED, |region| (region % TINTS.len()) as u8);
        let indices = Vec::from_iter(self.regions.rchunks(self.grid.columns).flatten().map(index));
        indexed_png(self.grid.columns, &indices, |index| {
            let [_, colour @ ..] = TINTS[usize::from(index) % TINTS.len()].to_be_bytes();
            colour
        })
    }
}
