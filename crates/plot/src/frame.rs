//! The box that holds a panel's data: its place on the canvas, its axes and its title.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, ValueFormatter};
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use crate::Grid;
use crate::axis::{Span, Tick};
use crate::canvas::{Canvas, FONT_SIZE, INK, PIXEL, Position, Rect, fitted_size, font, text_width, wrapped};

pub(crate) const TICK_LENGTH: i32 = 4 * PIXEL;
pub(crate) const TICK_FONT_SIZE: i32 = 12 * PIXEL;
pub(crate) const LEFT_MARGIN: i32 = 68 * PIXEL;
pub(crate) const RIGHT_MARGIN: i32 = 22 * PIXEL;
const TOP_MARGIN: i32 = 42 * PIXEL;
/// The room under the frame for the tick labels and the name of the axis.
const BOTTOM_MARGIN: i32 = 46 * PIXEL;
const GRID: RGBColor = RGBColor(0xe6, 0xe8, 0xeb);
const STRIP_HEIGHT: i32 = 56 * PIXEL;

/// The shape of the frame around a picture of a plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aspect {
    /// A unit has one length on both axes.
    Equal,
    /// As wide as the panel, for axes whose units differ.
    Stretched,
    /// A low band, for a line: the vertical axis has no meaning.
    Strip,
    /// As `Equal` but without axes, for the projection of a solid.
    Bare,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    /// As wide as the panel, with grid lines.
    Chart,
    Plane(Aspect),
}

pub(crate) struct Frame {
    pub(crate) rect: Rect,
    pub(crate) x: Span,
    pub(crate) y: Span,
    shape: Shape,
}

impl Frame {
    /// Lays out a frame in a panel of `panel_width`.
    pub(crate) fn new(panel_width: i32, [mut x, mut y]: [Span; 2], shape: Shape) -> Self {
        let room = panel_width - LEFT_MARGIN - RIGHT_MARGIN;
        let (mut width, mut height) = (room, 130 * PIXEL + room / 3);
        if shape == Shape::Plane(Aspect::Strip) {
            height = STRIP_HEIGHT;
        } else if matches!(shape, Shape::Plane(Aspect::Equal | Aspect::Bare)) {
            let limits = [room, room.min(340 * PIXEL)].map(f64::from);
            let unit = (x.length() / limits[0]).max(y.length() / limits[1]);
            // A sliver of a frame would have no room for ticks, so its short axis is extended.
            let side = |span: Span| (span.length() / unit).max(f64::from(60 * PIXEL));
            (width, height) = (side(x) as i32, side(y) as i32);
            [x, y] = [x, y].map(|span| span.with_length(side(span) * unit));
        }
        Self { rect: Rect { left: LEFT_MARGIN + (room - width) / 2, top: TOP_MARGIN, width, height }, x, y, shape }
    }

    /// Where a point falls, from the top left corner, or `None` if an axis has no place for it.
    pub(crate) fn place(&self, [x, y]: [f64; 2]) -> Option<Position> {
        Some((self.column(x)?, offset(1.0 - self.y.fraction(y)?, self.rect.height)))
    }

    /// The places of a curve's points, broken wherever one has none.
    pub(crate) fn runs(&self, points: &[[f64; 2]]) -> Vec<Vec<Position>> {
        let places: Vec<_> = points.iter().map(|&point| self.place(point)).collect();
        places.split(Option::is_none).map(|run| run.iter().flatten().copied().collect()).collect()
    }

    /// The part of the canvas that a grid covers, unless it is too small to see.
    pub(crate) fn cover(&self, Grid { x, y, .. }: Grid) -> Option<Rect> {
        let ((left, top), (right, bottom)) = (self.place([x[0], y[1]])?, self.place([x[1], y[0]])?);
        let (width, height) = (right - left, bottom - top);
        (width > 0 && height > 0).then_some(Rect {
            left: self.rect.left + left,
            top: self.rect.top + top,
            width,
            height,
        })
    }

    pub(crate) fn column(&self, x: f64) -> Option<i32> {
        Some(offset(self.x.fraction(x)?, self.rect.width))
    }

    /// Draws the axes with their names, and the title.
    pub(crate) fn draw(&self, canvas: &mut Canvas, title: &str, [x_label, y_label]: [&str; 2]) {
        let rect = self.rect;
        let x_ticks = self.x_ticks();
        let is_strip = self.shape == Shape::Plane(Aspect::Strip);
        let y_ticks = if is_strip { Vec::new() } else { vertical_ticks(self.y, rect.height) };
        let y_label_x = (rect.left - widest(&y_ticks) - 22 * PIXEL).max(9 * PIXEL);
        let is_bare = self.shape == Shape::Plane(Aspect::Bare);
        if is_bare {
            canvas.down_to(rect.bottom() + 8 * PIXEL);
        } else {
            self.draw_axes(canvas, x_ticks, y_ticks);
        }

        let centre = rect.left + rect.width / 2;
        let room = 2 * centre.min(canvas.width - centre);
        let title_size = 14 * PIXEL;
        for (line, above) in wrapped(title, title_size, room * 19 / 20, 2).iter().rev().zip([15, 31]) {
            let bold = font(title_size).font.style(FontStyle::Bold).color(&INK);
            canvas.text(line, (centre, rect.top - above * PIXEL), HPos::Center, bold);
        }
        if is_bare {
            return;
        }
        let level = font(fitted_size(x_label, FONT_SIZE, room));
        canvas.text(x_label, (centre, rect.bottom() + 32 * PIXEL), HPos::Center, level);
        let upright =
            font(fitted_size(y_label, FONT_SIZE, rect.height + TOP_MARGIN)).transform(FontTransform::Rotate270);
        canvas.text(y_label, (y_label_x, rect.top + rect.height / 2), HPos::Center, upright);
    }

    /// Ticks far enough apart for their labels.
    fn x_ticks(&self) -> Vec<Tick> {
        let spaced = |spacing: i32| self.x.ticks(f64::from(self.rect.width) / f64::from(spacing));
        let close = 44 * PIXEL;
        spaced(close.max(widest(&spaced(close)) + 14 * PIXEL))
    }

    fn draw_axes(&self, canvas: &mut Canvas, x_ticks: Vec<Tick>, y_ticks: Vec<Tick>) {
        let rect = self.rect;
        let whole = canvas.down_to(rect.bottom() + BOTTOM_MARGIN);
        let grid = if self.shape == Shape::Chart { GRID.into() } else { TRANSPARENT };
        canvas.layer(whole, "", |area| {
            ChartBuilder::on(area)
                .margin_top(rect.top)
                .margin_right(whole.width - rect.right())
                .x_label_area_size(whole.height - rect.bottom())
                .y_label_area_size(rect.left)
                .build_cartesian_2d(Ruler(x_ticks), Ruler(y_ticks))?
                .configure_mesh()
                .light_line_style(TRANSPARENT)
                .bold_line_style(grid.stroke_width(4))
                .axis_style(INK.stroke_width(4))
                .set_all_tick_mark_size(TICK_LENGTH)
                .label_style(font(TICK_FONT_SIZE))
                .draw()
        });
    }
}

fn vertical_ticks(span: Span, height: i32) -> Vec<Tick> {
    span.ticks(f64::from(height) / f64::from(30 * PIXEL))
}

fn widest(ticks: &[Tick]) -> i32 {
    ticks.iter().map(|tick| text_width(&tick.label, TICK_FONT_SIZE)).max().unwrap_or(0)
}

/// `fraction` of `length`. Points far outside the frame are drawn nearer, where renderers are still exact.
pub(crate) fn offset(fraction: f64, length: i32) -> i32 {
    (fraction.clamp(-1e3, 1e3) * f64::from(length)).round() as i32
}

/// An axis from 0 to 1 with given ticks, for `plotters`.
struct Ruler(Vec<Tick>);

impl Ranged for Ruler {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, fraction: &f64, (start, end): (i32, i32)) -> i32 {
        start + offset(*fraction, end - start)
    }

    fn key_points<Hint: KeyPointHint>(&self, _: Hint) -> Vec<f64> {
        self.0.iter().map(|tick| tick.fraction).collect()
    }

    fn range(&self) -> Range<f64> {
        0.0..1.0
    }
}

impl ValueFormatter<f64> for Ruler {
    fn format_ext(&self, fraction: &f64) -> String {
        self.0.iter().find(|tick| tick.fraction == *fraction).map(|tick| tick.label.clone()).unwrap_or_default()
    }
}
