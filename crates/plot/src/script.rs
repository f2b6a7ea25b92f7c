//! What `page.js` needs to change a page's frames and to read their values.
//!
//! The frames of a panel have most of their SVG layers in common, so each distinct layer is stored once, and a frame
//! is a list of their numbers. A raster is stored as its values, from which the script paints it on either scale.

use base64::prelude::{BASE64_STANDARD, Engine};
use indexmap::IndexSet;
use serde_json::{Value, json};

use crate::axis::{Span, extent};
use crate::canvas::{Canvas, MASKED, PIXEL, Placement, Rect};
use crate::{ColourScale, Field, Frames, Lines, Panel, Slider, Table};

/// The width at which a page's panels are drawn. A phone shows them at about this size, so that text stays legible.
const PANEL_WIDTH: i32 = 390 * PIXEL;
/// The most points of a curve that the pointer can read.
const READABLE_POINTS: usize = 1000;
/// A raster's values are 16-bit codes. Those up to this one divide its range evenly.
const TOP_CODE: u16 = u16::MAX - 2;
/// The code of a value that has no logarithm, on a logarithmic scale.
const NOT_POSITIVE: u16 = u16::MAX - 1;
const NOT_FINITE: u16 = u16::MAX;

/// The data of a page's script.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Script {
    pub(crate) sliders: Vec<Slider>,
    panels: Vec<Value>,
    tables: Vec<Value>,
    layers: IndexSet<String>,
    /// Little-endian numbers, in Base64.
    arrays: IndexSet<String>,
}

impl Script {
    /// The SVG element of a panel that the script leaves alone.
    pub(crate) fn still(panel: &Panel) -> String {
        svg(&panel.draw(Canvas::new(PANEL_WIDTH)), "")
    }

    /// Stores some frames, and gives the SVG element that shows them, with the first in it.
    pub(crate) fn add(&mut self, frames: &Frames) -> String {
        let first = frames.panel(None).draw(Canvas::new(PANEL_WIDTH));
        let draw = |panel: &Panel| panel.draw(Canvas { defers_raster: true, ..Canvas::new(PANEL_WIDTH) });
        let describe = |panel: &Panel| {
            let values = self.values(panel);
            if frames.sliders.is_empty() {
                return json!({"values": values, "common": {"placement": first.placement.map(placement)}});
            }
            let [common, own] = [draw(panel), draw(&panel.clone().with_own_scale())].map(|canvas| self.drawing(canvas));
            json!({"values": values, "common": common, "own": own})
        };
        let described = Vec::from_iter(frames.panels.iter().map(describe));
        let sliders = Vec::from_iter(frames.sliders.iter().map(|slider| &slider.name));
        self.panels.push(json!({"sliders": sliders, "frames": described}));
        svg(&first, &format!(" data-panel=\"{}\"", self.panels.len() - 1))
    }

    /// Stores the texts of a table that follows some sliders, and gives its number.
    pub(crate) fn add_tables(&mut self, sliders: &[Slider], frames: &[(String, Table)]) -> usize {
        let texts = |(caption, table): &(String, Table)| json!({"caption": caption, "cells": table.rows.concat()});
        let names = Vec::from_iter(sliders.iter().map(|slider| &slider.name));
        self.tables.push(json!({"sliders": names, "frames": Vec::from_iter(frames.iter().map(texts))}));
        self.tables.len() - 1
    }

    /// The elements that end the page's body. A page without frames has none.
    pub(crate) fn to_html(&self) -> String {
        if self.panels.is_empty() && self.tables.is_empty() {
            return String::new();
        }
        let labels = Value::from_iter(self.sliders.iter().map(|slider| (slider.name.clone(), slider.labels.clone())));
        let alone = Vec::from_iter(self.sliders.iter().filter(|slider| slider.moves_alone).map(|slider| &slider.name));
        let arrays = Vec::from_iter(&self.arrays);
        let data =
            json!({"labels": labels, "alone": alone, "panels": self.panels, "tables": self.tables, "arrays": arrays});
        // With these characters escaped, no text in the data can end its element.
        let data = data.to_string().replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026");
        format!(
            "<template id=\"layers\"><svg>\n{}</svg></template>\n\
             <script id=\"data\" type=\"application/json\">{data}</script>\n\
             <script>//<![CDATA[\n{}//]]></script>\n",
            String::from_iter(self.layers.iter().map(String::as_str)),
            include_str!("page.js"),
        )
    }

    fn drawing(&mut self, canvas: Canvas) -> Value {
        let view_box = view_box(&canvas);
        let layers = Vec::from_iter(canvas.layers.into_iter().map(|layer| self.layers.insert_full(layer).0));
        json!({"viewBox": view_box, "layers": layers, "placement": canvas.placement.map(placement)})
    }

    fn values(&mut self, panel: &Panel) -> Value {
        match panel {
            Panel::Field(field) => self.raster(field),
            Panel::Lines(lines) => self.curves(lines),
            Panel::Points(_) | Panel::Map(_) => Value::Null,
        }
    }

    fn raster(&mut self, field: &Field) -> Value {
        let is_log = field.scale == ColourScale::Logarithmic;
        let levels = Vec::from_iter(field.values.iter().map(|&value| if is_log { value.log10() } else { value }));
        let Some([low, high]) = extent(levels.iter().copied()).or(extent(field.values.iter().copied())) else {
            return Value::Null;
        };
        let step = (high - low) / f64::from(TOP_CODE);
        let code = |(value, level): (&f64, &f64)| match (value.is_finite(), level.is_finite()) {
            (false, _) => NOT_FINITE,
            (true, false) => NOT_POSITIVE,
            (true, true) => (((level - low) / step).round() as u16).min(TOP_CODE),
        };
        json!({
            "codes": self.array(field.values.iter().zip(&levels).map(code).flat_map(u16::to_le_bytes)),
            "palette": self.array((0..MASKED).flat_map(|index| field.scale.shade(index))),
            "low": low,
            "step": step,
            "log": is_log,
            "names": field.labels,
            "edges": [field.grid.x, field.grid.y],
            "size": [field.grid.columns, field.grid.rows],
        })
    }

    fn curves(&mut self, lines: &Lines) -> Value {
        let mut curves = Vec::new();
        for series in &lines.series {
            let points = series.readable_points(READABLE_POINTS);
            let [x, y] = [0, 1].map(|axis| self.array(points.iter().flat_map(|point| point[axis].to_le_bytes())));
            curves.push(json!({"label": series.label, "x": x, "y": y}));
        }
        json!({"names": [lines.x.label, lines.y.label], "curves": curves})
    }

    /// Stores some bytes, and gives their number.
    fn array(&mut self, bytes: impl Iterator<Item = u8>) -> usize {
        self.arrays.insert_full(BASE64_STANDARD.encode(Vec::from_iter(bytes))).0
    }
}

fn placement(placement: Placement) -> Value {
    let sides = |Rect { left, top, width, height }| [left, top, width, height];
    let scale = |span: Span| json!({"ends": span.ends(), "log": span.is_log()});
    match placement {
        Placement::Raster { rect, colours } => json!({"rect": sides(rect), "colours": scale(colours)}),
        Placement::Curves { rect, x, y } => json!({"rect": sides(rect), "axes": [scale(x), scale(y)]}),
    }
}

fn view_box(canvas: &Canvas) -> String {
    format!("0 0 {} {}", canvas.width, canvas.height + 6 * PIXEL)
}

fn svg(canvas: &Canvas, attributes: &str) -> String {
    format!("<svg viewBox=\"{}\"{attributes}>\n{}</svg>", view_box(canvas), canvas.layers.concat())
}
