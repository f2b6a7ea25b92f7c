//! Figures and pages, read back by an XML parser and a PNG decoder.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use roxmltree::{Document, ParsingOptions};
use seamline_plot::{Axis, ColourScale, Density, Field, Figure, Grid, Lines, Page, Panel, Points, Series, Table};

const SCALES: [ColourScale; 3] = [ColourScale::Sequential, ColourScale::Diverging, ColourScale::Logarithmic];
const FIRST_COLOUR: &str = "#0072B2";

fn parse(markup: &str) -> Document<'_> {
    Document::parse_with_options(markup, ParsingOptions { allow_dtd: true, ..Default::default() }).unwrap()
}

fn svg(panel: impl Into<Panel>) -> String {
    Figure::new(1).panel(panel).to_svg()
}

fn grid(columns: usize, rows: usize) -> Grid {
    Grid { x: [0.0, 2.0], y: [0.0, 1.0], columns, rows }
}

fn attributes(svg: &str, tag: &str, name: &str) -> Vec<String> {
    let document = parse(svg);
    document
        .descendants()
        .filter(|node| node.has_tag_name(tag))
        .filter_map(|node| node.attribute(name))
        .map(Into::into)
        .collect()
}

/// The heights of the vertices of each line of the first series.
fn heights(svg: &str) -> Vec<Vec<i32>> {
    let lines = attributes(svg, "polyline", "stroke").into_iter().zip(attributes(svg, "polyline", "points"));
    let height = |vertex: &str| vertex.split_once(',').unwrap().1.parse().unwrap();
    lines
        .filter(|(stroke, _)| stroke == FIRST_COLOUR)
        .map(|(_, line)| line.split_whitespace().map(height).collect())
        .collect()
}

fn raster(field: Field) -> Vec<u8> {
    let address = attributes(&svg(field), "image", "href").remove(0);
    BASE64_STANDARD.decode(address.strip_prefix("data:image/png;base64,").unwrap()).unwrap()
}

fn pixels(field: Field) -> Vec<[u8; 4]> {
    let mut decoder = png::Decoder::new(Cursor::new(raster(field)));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut bytes).unwrap();
    bytes.as_chunks().0.to_vec()
}

/// One panel of every kind, with `text` in every place that takes text and `values` in every place that takes numbers.
fn everything(text: &str, values: &[f64]) -> Figure {
    let points = || values.iter().map(|&value| [value, value]);
    let ends = [values.first(), values.last()].map(|end| end.copied().unwrap_or(0.0));
    let lines = [Axis::linear(text), Axis::log(text), Axis::log(text).range(ends)]
        .map(|axis| Lines::new(text, axis.clone(), axis).series(Series::new(text, points())).rule(text, ends[0]));
    let densities = [[-1.0, 1.0], ends].map(|range| Density::new(text, text, range).samples(text, values.to_vec()));
    let field = |grid| Field::new(text, grid, values.to_vec()).unwrap().labels(text, text);
    let row = grid(values.len(), 1);
    Figure::new(3)
        .panels(lines)
        .panels(densities)
        .panel(Points::new(text).labels(text, text).set(text, points()))
        .panels(SCALES.map(|scale| field(row).scale(scale)))
        .panels([field(Grid { x: ends, ..row }), field(Grid { x: ends, y: ends, ..row })])
}

#[test]
fn text_stays_text() {
    let text = "</style><script>\"a\" & 'b'</script>";
    let mut page = Page::new(text);
    page.heading(text).subheading(text).paragraph(text).table(text, &Table::new([text]).row([text]));
    let html = page.figure(text, &everything(text, &[1.0, 2.0])).to_html();
    let document = parse(&html);
    assert!(!document.descendants().any(|node| node.has_tag_name("script")));
    for tag in ["title", "h1", "h2", "h3", "a", "p", "th", "td", "figcaption", "text"] {
        let mut nodes = document.descendants().filter(|node| node.has_tag_name(tag));
        assert!(nodes.any(|node| node.text().map(str::trim) == Some(text)), "{tag}");
    }
    parse(&everything("\0\u{1b}\u{ffff}", &[1.0]).to_svg());
}

#[test]
fn a_page_links_only_to_itself() {
    let mut page = Page::new("Report");
    let html = page.heading("Same").heading("Same").figure("", &everything("", &[1.0, 2.0])).to_html();
    assert_eq!(attributes(&html, "h2", "id"), ["section-1", "section-2"]);
    assert_eq!(attributes(&html, "a", "href"), ["#section-1", "#section-2"]);
    let document = parse(&html);
    let mut addresses = document.descendants().filter_map(|node| node.attribute("href").or(node.attribute("src")));
    assert!(addresses.all(|address| address.starts_with('#') || address.starts_with("data:")));
}

#[test]
fn degenerate_data_still_has_frames() {
    let (max, tiny) = (f64::MAX, 5e-324);
    let edges =
        [0.0, tiny, 1e-300, 2e-300, 1.0, 1.0 + f64::EPSILON, 1.0 + 1e-8, -3.0, max, -max, f64::INFINITY, f64::NAN];
    let pairs = edges.iter().flat_map(|&a| edges.map(|b| vec![a, b]));
    for values in pairs.chain([vec![]]) {
        let svg = everything("name", &values).to_svg();
        let document = parse(&svg);
        let titles = document.descendants().filter(|node| node.attribute("font-weight") == Some("bold"));
        assert_eq!(titles.count(), 11, "{values:?}");
        let mut texts = document.descendants().filter_map(|node| node.text());
        assert!(!texts.any(|text| text.contains("NaN") || text.contains("inf")), "{values:?}");
    }
    parse(&Figure::new(0).to_svg());
}

#[test]
fn values_that_an_axis_cannot_show_are_gaps() {
    let values = [1.0, 2.0, f64::NAN, 3.0, 4.0, 0.0, 5.0, 6.0];
    let series = Series::new("", (0..).zip(values).map(|(x, y)| [f64::from(x), y]));
    let runs = |y| {
        heights(&svg(Lines::new("", Axis::linear(""), y).series(series.clone())))
            .iter()
            .map(Vec::len)
            .collect::<Vec<_>>()
    };
    assert_eq!(runs(Axis::linear("")), [2, 5]);
    assert_eq!(runs(Axis::log("")), [2, 2, 2]);
}

#[test]
fn a_long_series_is_reduced_but_keeps_its_spike() {
    let series = Series::new("", (0..200_000).map(|x| [f64::from(x), f64::from(x == 123_457)]));
    let heights =
        heights(&svg(Lines::new("", Axis::linear(""), Axis::linear("").range([0.0, 1.0])).series(series))).concat();
    assert!(heights.len() < 2000);
    assert_eq!(heights.iter().filter(|&&height| height == 0).count(), 1);
}

#[test]
fn only_large_point_sets_are_thinned() {
    let line = |count| (0..count).map(|x| [f64::from(x), 0.0]);
    let paths = attributes(&svg(Points::new("").set("", line(100_000)).set("", line(50))), "path", "d");
    let counts: Vec<_> = paths.iter().map(|path| path.matches('M').count()).collect();
    assert_eq!(counts, [3950, 50]);
}

#[test]
fn a_field_is_upright_masked_and_at_equal_aspect() {
    let field = Field::new("", grid(2, 2), vec![0.0, 0.0, 1.0, f64::NAN]).unwrap();
    let size = |name| attributes(&svg(field.clone()), "image", name)[0].parse::<i32>().unwrap();
    assert_eq!(size("width"), 2 * size("height"));
    let pixels = pixels(field);
    // The two ends of viridis.
    assert_eq!([pixels[0], pixels[2]], [[0xfd, 0xe7, 0x25, 0xff], [0x44, 0x01, 0x54, 0xff]]);
    assert_eq!(pixels[1][3], 0);
}

#[test]
fn a_shared_range_gives_a_value_one_colour() {
    for scale in SCALES {
        let mut fields =
            [[1.0, 2.0], [2.0, 8.0]].map(|row| Field::new("", grid(2, 1), row.to_vec()).unwrap().scale(scale));
        let [first, second] = fields.clone().map(pixels);
        assert_ne!(first[1], second[0]);
        Field::share_range(&mut fields);
        let [first, second] = fields.map(pixels);
        assert_eq!(first[1], second[0]);
    }
}

#[test]
fn a_colour_bar_is_labelled_at_both_ends() {
    let svg = svg(Field::new("", grid(2, 1), vec![293.15, 365.863_77]).unwrap());
    let document = parse(&svg);
    let bar = document.descendants().find(|node| node.attribute("class") == Some("bar")).unwrap();
    let labels = Vec::from_iter(bar.descendants().filter(|node| node.has_tag_name("text")).map(|node| node.text()));
    assert_eq!([0, 1].map(|end| labels[end].unwrap().trim()), ["293.15", "365.864"]);
}

#[test]
fn arrows_point_along_their_vectors() {
    let field = Field::new("", grid(4, 4), vec![1.0; 16]).unwrap();
    let path = attributes(&svg(field.arrows(vec![[0.0, 1.0]; 16]).unwrap()), "path", "d").remove(0);
    let numbers = Vec::from_iter(path.trim_matches(['M', 'z']).split(' ').map(|text| text.parse::<i32>().unwrap()));
    let [tip, _, _, left, right, ..] = numbers.as_chunks::<2>().0 else { panic!("{path}") };
    assert!(2 * tip[0] == left[0] + right[0] && tip[1] < left[1], "{path}");
}

#[test]
fn a_smooth_field_is_small() {
    let values = grid(150, 150).centres().map(|[x, y]| (6.0 * x).sin() * (8.0 * y).cos()).collect();
    let bytes = raster(Field::new("", grid(150, 150), values).unwrap()).len();
    assert!(bytes < 10_000, "{bytes}");
}

#[test]
fn a_field_needs_a_value_for_each_cell() {
    let error = Field::new("u", grid(3, 2), vec![0.0; 5]).unwrap_err();
    assert_eq!(error.to_string(), "the field `u` needs 3 x 2 values, found 5");
}
