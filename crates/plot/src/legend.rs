//! The legend. It goes under the frame, where it cannot hide data.

use plotters::style::text_anchor::HPos;

use crate::canvas::{Canvas, PIXEL, Pen, Rect, font, text_width, wrapped};
use crate::frame::TICK_FONT_SIZE;

const MARGIN: i32 = 16 * PIXEL;
const LINE_HEIGHT: i32 = 18 * PIXEL;
/// The most lines of one label.
const MOST_LINES: usize = 4;
const GAP: i32 = 6 * PIXEL;

pub(crate) struct Entry {
    pub(crate) label: String,
    pub(crate) pen: Pen,
}

impl Entry {
    fn sample_width(&self) -> i32 {
        if self.pen.line.is_some() { 26 * PIXEL } else { 8 * PIXEL }
    }

    fn width(&self) -> i32 {
        self.sample_width() + 4 * GAP + text_width(&self.label, TICK_FONT_SIZE)
    }

    /// Gives the height that it takes.
    fn draw(&self, canvas: &mut Canvas, left: i32, top: i32) -> i32 {
        let sample = Rect { left, top, width: self.sample_width(), height: LINE_HEIGHT };
        let middle = LINE_HEIGHT / 2;
        if let Some(dash) = self.pen.line {
            canvas.strokes(sample, &[vec![(0, middle), (sample.width, middle)]], self.pen.colour, dash);
        }
        if self.pen.dot.is_some() {
            canvas.dots(sample, &[(sample.width / 2, middle)], self.pen.colour, 6 * PIXEL);
        }
        let start = sample.right() + GAP;
        let lines = wrapped(&self.label, TICK_FONT_SIZE, canvas.width - start, MOST_LINES);
        for (line, row) in lines.iter().zip(0..) {
            canvas.text(line, (start, top + middle + row * LINE_HEIGHT), HPos::Left, font(TICK_FONT_SIZE));
        }
        lines.len() as i32 * LINE_HEIGHT
    }
}

/// Adds the entries that have a label to the foot of the canvas, in lines centred under `frame`.
pub(crate) fn draw(canvas: &mut Canvas, frame: Rect, entries: &[Entry]) {
    let width = |line: &[&Entry]| line.iter().map(|entry| entry.width()).sum::<i32>();
    let mut lines: Vec<Vec<&Entry>> = Vec::new();
    for entry in entries.iter().filter(|entry| !entry.label.is_empty()) {
        match lines.last_mut() {
            Some(line) if width(line) + entry.width() <= canvas.width - 2 * MARGIN => line.push(entry),
            _ => lines.push(vec![entry]),
        }
    }
    let mut top = canvas.height;
    for line in lines {
        let centred = frame.left + (frame.width - width(&line)) / 2 + GAP;
        let mut left = centred.min(canvas.width - width(&line)).max(MARGIN);
        let mut height = 0;
        for entry in line {
            height = height.max(entry.draw(canvas, left, top));
            left += entry.width();
        }
        top += height;
    }
}
