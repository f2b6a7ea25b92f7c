//! Panels in rows and columns.

use plotters::style::text_anchor::HPos;

use crate::canvas::{Canvas, FONT_SIZE, PIXEL, font};
use crate::{Density, Field, Lines, Map, Points};

/// One plot of a figure.
#[derive(Clone, Debug, PartialEq)]
pub enum Panel {
    /// Curves.
    Lines(Lines),
    /// Point sets.
    Points(Points),
    /// A raster.
    Field(Field),
    /// Regions and their edges.
    Map(Map),
}

impl From<Lines> for Panel {
    fn from(lines: Lines) -> Self {
        Self::Lines(lines)
    }
}

impl From<Density> for Panel {
    fn from(density: Density) -> Self {
        Self::Lines(density.to_lines())
    }
}

impl From<Points> for Panel {
    fn from(points: Points) -> Self {
        Self::Points(points)
    }
}

impl From<Field> for Panel {
    fn from(field: Field) -> Self {
        Self::Field(field)
    }
}

impl From<Map> for Panel {
    fn from(map: Map) -> Self {
        Self::Map(map)
    }
}

impl Panel {
    pub(crate) fn draw(&self, mut canvas: Canvas) -> Canvas {
        match self {
            Self::Lines(lines) => lines.draw(&mut canvas),
            Self::Points(points) => points.draw(&mut canvas),
            Self::Field(field) => field.draw(&mut canvas),
            Self::Map(map) => map.draw(&mut canvas),
        }
        canvas
    }

    /// The same panel, with its colours or its vertical axis fitted to its own values.
    pub(crate) fn with_own_scale(mut self) -> Self {
        match &mut self {
            Self::Lines(lines) => lines.y.range = None,
            Self::Field(field) => field.range = None,
            Self::Points(_) | Self::Map(_) => {}
        }
        self
    }
}

/// Panels that fill rows from left to right. Up to three columns read well at the width of a page.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    columns: usize,
    pub(crate) panels: Vec<Panel>,
    pub(crate) note: Option<String>,
}

impl Figure {
    /// A figure with at most `columns` panels in a row.
    pub fn new(columns: usize) -> Self {
        Self { columns, panels: Vec::new(), note: None }
    }

    /// A figure of these panels: up to three in a row, and four as a square.
    pub fn of(panels: impl IntoIterator<Item = impl Into<Panel>>) -> Self {
        let figure = Self::new(3).panels(panels);
        Self { columns: if figure.panels.len() == 4 { 2 } else { 3 }, ..figure }
    }

    /// Adds a panel.
    pub fn panel(self, panel: impl Into<Panel>) -> Self {
        self.panels([panel])
    }

    /// Adds several panels.
    pub fn panels(mut self, panels: impl IntoIterator<Item = impl Into<Panel>>) -> Self {
        self.panels.extend(panels.into_iter().map(Into::into));
        self
    }

    /// Adds a line of text under the panels.
    pub fn note(self, note: impl Into<String>) -> Self {
        Self { note: Some(note.into()), ..self }
    }

    /// Its panels.
    pub fn contents(&self) -> &[Panel] {
        &self.panels
    }

    /// The number of panels in a full row.
    pub fn columns(&self) -> usize {
        self.columns.min(self.panels.len()).max(1)
    }

    /// A standalone SVG document. Its background is white, so that it can be read on a dark page.
    pub fn to_svg(&self) -> String {
        let columns = self.columns();
        let panel_width = PIXEL * [620, 470, 350][columns.min(3) - 1];
        let (mut body, mut height) = (String::new(), 0);
        for row in self.panels.chunks(columns) {
            let top = height;
            for (panel, column) in row.iter().zip(0..) {
                let canvas = panel.draw(Canvas::new(panel_width));
                let layers = canvas.layers.concat();
                body += &format!("<g transform=\"translate({} {top})\">\n{layers}</g>\n", column * panel_width);
                height = height.max(top + canvas.height);
            }
        }
        if let Some(note) = &self.note {
            let mut canvas = Canvas::new(columns as i32 * panel_width);
            canvas.text(note, (canvas.width / 2, height + FONT_SIZE), HPos::Center, font(FONT_SIZE));
            body += &canvas.layers.concat();
            height = canvas.height;
        }
        let (width, height) = (columns as i32 * panel_width, height + 6 * PIXEL);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{}\" height=\"{}\" viewBox=\"0 0 {width} {height}\">\n\
             <rect width=\"{width}\" height=\"{height}\" fill=\"white\"/>\n{body}</svg>\n",
            width / PIXEL,
            height / PIXEL,
        )
    }

    /// Whether a text begins as [`to_svg`](Self::to_svg) begins every figure.
    pub fn is_own_svg(text: &str) -> bool {
        let mut lines = text.lines();
        lines.next().is_some_and(|root| root.starts_with("<svg xmlns=\"http://www.w3.org/2000/svg\" width="))
            && lines
                .next()
                .is_some_and(|paper| paper.starts_with("<rect width=") && paper.ends_with("fill=\"white\"/>"))
    }
}
