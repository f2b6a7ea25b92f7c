//! An SVG fragment made of layers, most of them drawn by `plotters`.

use base64::prelude::{BASE64_STANDARD, Engine};
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::axis::Span;

/// `plotters` has whole-number coordinates, so a pixel is this many of its units and curves stay smooth.
pub(crate) const PIXEL: i32 = 4;
pub(crate) const FONT_SIZE: i32 = 13 * PIXEL;
/// The dark theme in `page.css` replaces this colour, as it does those of grid lines and of black curves.
pub(crate) const INK: RGBColor = RGBColor(0x24, 0x29, 0x2f);
/// For marks on a raster, whose colours are the same in both themes.
pub(crate) const FIXED_INK: RGBColor = RGBColor(0x1f, 0x23, 0x28);

pub(crate) type Position = (i32, i32);
pub(crate) type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub(crate) type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// The palette of Okabe and Ito, which stays distinct under colour blindness. Yellow, faint on white, is last.
pub(crate) fn series_colour(index: usize) -> RGBColor {
    const PALETTE: [u32; 8] = [0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x000000, 0xf0e442];
    let [_, red, green, blue] = PALETTE[index % PALETTE.len()].to_be_bytes();
    RGBColor(red, green, blue)
}

/// The palette index of a transparent cell. Colours have the indices below it.
pub(crate) const MASKED: u8 = u8::MAX;

/// A PNG of palette indices, given from the top row down.
pub(crate) fn indexed_png(columns: usize, indices: &[u8], colour: impl Fn(u8) -> [u8; 3]) -> Vec<u8> {
    let opacity = (0..=MASKED).map(|index| if index == MASKED { 0 } else { u8::MAX });
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, columns as u32, (indices.len() / columns) as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette((0..=MASKED).flat_map(colour).collect::<Vec<_>>());
    encoder.set_trns(opacity.collect::<Vec<_>>());
    encoder.set_compression(png::Compression::Balanced);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(indices));
    written.expect("the indices are whole rows, and there is at least one");
    bytes
}

/// An estimate from the mean width of a sans-serif letter: the viewer chooses the font.
pub(crate) fn text_width(text: &str, size: i32) -> i32 {
    (0.56 * text.chars().count() as f64 * f64::from(size)) as i32
}

/// `size`, or the smaller one at which `text` fits in `room`.
pub(crate) fn fitted_size(text: &str, size: i32, room: i32) -> i32 {
    size.min(size * room / text_width(text, size).max(1))
}

/// `text` in at most `most_lines` lines that fit in `room`, with the rest cut off.
///
/// It is broken at spaces where it has them, but not beside an equals sign.
pub(crate) fn wrapped(text: &str, size: i32, room: i32, most_lines: usize) -> Vec<String> {
    let length = (100 * room / text_width(&"x".repeat(100), size)).max(2) as usize;
    let mut rest = Vec::from_iter(text.chars());
    let mut lines = Vec::new();
    while rest.len() > length {
        if lines.len() + 1 == most_lines {
            rest.truncate(length - 1);
            rest.push('…');
            break;
        }
        let is_break = |&at: &usize| rest[at] == ' ' && rest[at - 1] != '=' && rest[at + 1] != '=';
        let space = (length / 2..length).rfind(is_break);
        lines.push(String::from_iter(rest.drain(..space.map_or(length, |space| space + 1))).trim_end().to_owned());
    }
    lines.push(String::from_iter(rest));
    lines
}

pub(crate) fn font(size: i32) -> TextStyle<'static> {
    // The SVG back end divides sizes by 1.24.
    ("Helvetica, Arial, sans-serif", 1.24 * f64::from(size)).into_font().color(&INK)
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Rect {
    pub(crate) left: i32,
    pub(crate) top: i32,
    pub(crate) width: i32,
    pub(crate) height: i32,
}

impl Rect {
    pub(crate) fn right(self) -> i32 {
        self.left + self.width
    }

    pub(crate) fn bottom(self) -> i32 {
        self.top + self.height
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Dash {
    Solid,
    Dashed,
    Dotted,
    Alternating,
}

/// How a set of data is drawn, in a frame and in the legend.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pen {
    pub(crate) colour: RGBColor,
    pub(crate) line: Option<Dash>,
    /// The diameter of the marks.
    pub(crate) dot: Option<i32>,
}

impl Pen {
    pub(crate) fn line(colour: RGBColor, dash: Dash) -> Self {
        Self { colour, line: Some(dash), dot: None }
    }
}

/// Where a panel has put its data, so that a page's script can find the value under the pointer.
#[derive(Clone, Copy)]
pub(crate) enum Placement {
    Raster { rect: Rect, colours: Span },
    Curves { rect: Rect, x: Span, y: Span },
}

/// One panel's SVG. It grows downwards to hold what is drawn.
pub(crate) struct Canvas {
    /// One SVG element each, from the bottom up.
    pub(crate) layers: Vec<String>,
    pub(crate) width: i32,
    pub(crate) height: i32,
    /// Whether a field's raster is left blank, for a page's script to paint from the values.
    pub(crate) defers_raster: bool,
    pub(crate) placement: Option<Placement>,
}

impl Canvas {
    pub(crate) fn new(width: i32) -> Self {
        Self { layers: Vec::new(), width, height: 0, defers_raster: false, placement: None }
    }

    /// The whole canvas, grown to at least `height`.
    pub(crate) fn down_to(&mut self, height: i32) -> Rect {
        self.height = self.height.max(height);
        Rect { left: 0, top: 0, width: self.width, height: self.height }
    }

    /// Adds a layer that is clipped to `clip` and has its origin there. Its marks inherit the SVG `attributes`.
    pub(crate) fn layer(&mut self, clip: Rect, attributes: &str, draw: impl FnOnce(&Area) -> Drawn) {
        let mut svg = format!("<g transform=\"translate({} {})\" {attributes}>", clip.left, clip.top);
        let size = (clip.width.unsigned_abs(), clip.height.unsigned_abs());
        draw(&SVGBackend::with_string(&mut svg, size).into_drawing_area()).expect("a string takes any drawing");
        self.layers.push(svg + "</g>\n");
    }

    /// Writes one line of text, centred vertically on `at`.
    pub(crate) fn text(&mut self, text: &str, at: Position, align: HPos, style: TextStyle) {
        // XML has no escape for these characters.
        let text = text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
        let whole = self.down_to(at.1 + FONT_SIZE);
        self.layer(whole, "", |area| area.draw_text(&text, &style.pos(Pos::new(align, VPos::Center)), at));
    }

    /// Draws a line through each of `runs`, whose positions are relative to `clip`.
    pub(crate) fn strokes(&mut self, clip: Rect, runs: &[Vec<Position>], colour: RGBColor, dash: Dash) {
        self.strokes_of_width(clip, runs, colour, dash, 6);
    }

    pub(crate) fn strokes_of_width(
        &mut self,
        clip: Rect,
        runs: &[Vec<Position>],
        colour: RGBColor,
        dash: Dash,
        width: u32,
    ) {
        let pattern = match dash {
            Dash::Solid => "none",
            Dash::Dashed => "26 14",
            Dash::Dotted => "7 11",
            Dash::Alternating => "36 11 7 11",
        };
        self.layer(clip, &format!("stroke-linejoin=\"round\" stroke-dasharray=\"{pattern}\""), |area| {
            runs.iter().try_for_each(|run| area.draw(&PathElement::new(run.as_slice(), colour.stroke_width(width))))
        });
    }

    /// Draws those of `centres` that are in `clip`, as one path: a tenth of the size of as many circles.
    pub(crate) fn dots(&mut self, clip: Rect, centres: &[Position], colour: RGBColor, diameter: i32) {
        let inside = centres.iter().filter(|(x, y)| (0..=clip.width).contains(x) && (0..=clip.height).contains(y));
        let path: String = inside.map(|(x, y)| format!("M{} {}h0", clip.left + x, clip.top + y)).collect();
        let RGBColor(red, green, blue) = colour;
        self.layers.push(format!(
            "<path stroke=\"rgb({red},{green},{blue})\" stroke-width=\"{diameter}\" stroke-linecap=\"round\" \
             d=\"{path}\"/>\n"
        ));
    }

    /// Draws an arrow about each centre, along a unit direction on the canvas. They are white with a dark rim.
    pub(crate) fn arrows(&mut self, arrows: impl Iterator<Item = (Position, [f64; 2])>, length: i32) {
        /// The corners of an arrow of length 1, along it and across it.
        const CORNERS: [[f64; 2]; 7] =
            [[0.5, 0.0], [0.05, 0.22], [0.05, 0.07], [-0.5, 0.07], [-0.5, -0.07], [0.05, -0.07], [0.05, -0.22]];
        let mut path = String::new();
        for ((x, y), direction) in arrows {
            let [right, down] = direction.map(|component| component * f64::from(length));
            let corner = |[along, across]: [f64; 2]| {
                let offset = [along * right - across * down, along * down + across * right];
                format!("{} {}", x + offset[0].round() as i32, y + offset[1].round() as i32)
            };
            path += &format!("M{}z", CORNERS.map(corner).join(" "));
        }
        self.layers.push(format!(
            "<path class=\"arrows\" fill=\"white\" stroke=\"#1f2328\" stroke-width=\"2\" d=\"{path}\"/>\n"
        ));
    }

    /// Stretches a PNG over `rect`. Without one, it leaves a blank image there.
    pub(crate) fn image(&mut self, Rect { left, top, width, height }: Rect, png: Option<&[u8]>) {
        let link = |png| format!("href=\"data:image/png;base64,{}\"", BASE64_STANDARD.encode(png));
        self.layers.push(format!(
            "<image x=\"{left}\" y=\"{top}\" width=\"{width}\" height=\"{height}\" preserveAspectRatio=\"none\" {}/>\n",
            png.map(link).unwrap_or_default()
        ));
    }
}
