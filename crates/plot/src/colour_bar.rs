//! The colour bar. It lies under the frame, where the values at its ends have room for all their digits.

use plotters::prelude::{Color, PathElement};
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::ColourScale;
use crate::axis::{Span, number};
use crate::canvas::{Canvas, INK, MASKED, PIXEL, Rect, font, text_width};
use crate::frame::{LEFT_MARGIN, RIGHT_MARGIN, TICK_FONT_SIZE, TICK_LENGTH, offset};
use crate::text::within;

const HEIGHT: i32 = 10 * PIXEL;
/// The least gap between two labels.
const GAP: i32 = 10 * PIXEL;

/// Adds the bar to the foot of the canvas, with labels at both ends and at the round values that fit between them.
pub(crate) fn draw(canvas: &mut Canvas, scale: ColourScale, colours: Span) {
    let width = canvas.width - LEFT_MARGIN - RIGHT_MARGIN;
    let bar = Rect { left: LEFT_MARGIN, top: canvas.height + 2 * PIXEL, width, height: HEIGHT };
    canvas.image(bar, Some(&scale.png(MASKED.into(), &Vec::from_iter(0..MASKED))));

    let ends = colours.ends();
    let [low, high] = ends.map(|end| if colours.is_log() { number(end, 2, true) } else { within(end, ends) });
    let mut free_from = text_width(&low, TICK_FONT_SIZE) + GAP;
    let free_to = width - text_width(&high, TICK_FONT_SIZE) - GAP;
    let mut labels = vec![(0, HPos::Left, low), (width, HPos::Right, high)];
    for tick in colours.ticks(5.0) {
        let x = offset(tick.fraction, width);
        let half = text_width(&tick.label, TICK_FONT_SIZE) / 2;
        if free_from <= x - half && x + half <= free_to {
            free_from = x + half + GAP;
            labels.push((x, HPos::Center, tick.label));
        }
    }

    let foot = bar.bottom() + TICK_LENGTH;
    let whole = canvas.down_to(foot + 20 * PIXEL);
    canvas.layer(whole, "class=\"bar\"", |area| {
        labels.iter().try_for_each(|(x, align, label)| {
            let x = bar.left + x;
            area.draw(&PathElement::new([(x, bar.bottom()), (x, foot)], INK.stroke_width(4)))?;
            area.draw_text(label, &font(TICK_FONT_SIZE).pos(Pos::new(*align, VPos::Center)), (x, foot + 9 * PIXEL))
        })
    });
}
