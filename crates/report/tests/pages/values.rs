//! The numbers on a run's page, and where it looks for the solution.

use std::f64::consts::TAU;

use seamline_model::Estimate;
use seamline_report::{Document, report};

use crate::{ODE, cells_after, extremes, run, solved, svg, texts};

const SQUARE: &str = "coordinates: [x, y]\ndomain: {box: {x: [0, 1], y: [0, 1]}}";

/// The time in the first title of each frame of the fields.
fn times(document: &Document) -> Vec<f64> {
    let frames = document.figures().iter().filter(|(name, _)| name.starts_with("fields-"));
    let time = |svg: String| texts(&svg, "text").iter().find_map(|text| text.split_once("t = ")?.1.parse().ok());
    frames.map(|(_, figure)| time(figure.to_svg()).unwrap()).collect()
}

#[test]
fn the_extremes_are_stated_with_their_places_and_end_the_colour_bar() {
    let problem = seamline_pde_zoo::Source::open("two-layer-slab").load().unwrap();
    let document = report(&solved(&problem.text));
    // The top is at 293.15 + 100/1.38 + 100/400.
    assert_eq!(extremes(&document, "T"), ["293.15", "x = 0.5, y = 0", "365.864", "x = 0.5, y = 1"]);
    let labels = texts(&svg(&document, "fields"), "text");
    assert!(["293.15", "365.864"].iter().all(|end| labels.contains(&end.to_string())), "{labels:?}");

    let rules = texts(&svg(&document, "geometry"), "text");
    assert!(rules.contains(&"k*dn(T) = 200 (where y == 1)".to_owned()) && rules.contains(&"dn(T) = 0".to_owned()));
    let names = texts(&document.to_html(), "dt");
    assert!(names.iter().any(|name| name.starts_with("Relative L2 error against the reference")), "{names:?}");
}

#[test]
fn an_extreme_is_followed_along_a_curved_boundary() {
    let disc = "coordinates: [x, y]\ndomain: {ball: {center: [0, 0], radius: 1}}";
    let run = solved(&format!("{disc}\nequations: [lap(u) = 0]\nboundary: [{{condition: u = 3*x + 4*y}}]"));
    assert_eq!(extremes(&report(&run), "u"), ["-5", "x = -0.6, y = -0.8", "5", "x = 0.6, y = 0.8"]);
}

#[test]
fn slices_start_at_a_peak_in_a_corner() {
    let run = solved(
        "coordinates: [x, y, z]
domain: {box: {x: [0, 1], y: [0, 1], z: [0, 1]}}
parameters: {peak: 300 + 500*(x*(1 - y)*z)^2}
equations: [lap(u) = lap(peak)]
boundary: [{condition: u = peak}]
training: {tolerance: 1e-2}",
    );
    let document = report(&run);
    let cells = extremes(&document, "u");
    assert!((cells[2].parse::<f64>().unwrap() - 800.0).abs() < 25.0 && cells[3] == "x = 1, y = 0, z = 1", "{cells:?}");
    let starts = texts(&document.to_html(), "output");
    let at = |slider: usize| starts[slider][4..].parse::<f64>().unwrap();
    assert!(at(0) >= 0.95 && at(1) <= 0.05 && at(2) >= 0.95, "{starts:?}");
}

#[test]
fn frames_catch_every_crest_and_trough_of_an_oscillation() {
    let run = solved(&format!(
        "{SQUARE}
time: {{t: [0, 10]}}
equations: [u_t = lap(u) + 2*pi*cos(2*pi*t)*x]
boundary: [{{condition: u = sin(2*pi*t)*x}}]
initial: [u = 0]
training: {{tolerance: 1e-2}}"
    ));
    let document = report(&run);
    let times = times(&document);
    for half_period in 0..20 {
        let is_near = |time: &f64| (2.0 * time) as i32 == half_period && (TAU * time).sin().abs() > 0.9;
        assert!(times.iter().any(is_near), "{half_period}: {times:?}");
    }
    assert_eq!(texts(&document.to_html(), "output").len(), 1, "one slider moves the fields and the residuals");
    assert!(texts(&svg(&document, "history"), "text").iter().any(|label| label.starts_with("x = 1, y = ")));
}

#[test]
fn an_observation_is_drawn_in_the_frame_of_its_time() {
    let data = "data: {table: \"x, y, t, u\\n0.3, 0.4, 0.37, 1\\n0.6, 0.2, 0.37, 1\\n\"}";
    let document = report(&run(&[SQUARE, crate::HEAT, data]));
    for (frame, time) in times(&document).into_iter().enumerate() {
        let has_dots = svg(&document, &format!("fields-{frame:02}")).contains("stroke-linecap=\"round\"");
        assert_eq!(has_dots, time == 0.37, "{time}");
    }
    assert!(times(&document).contains(&0.37));
}

#[test]
fn a_constant_has_the_digits_that_its_standard_error_calls_for() {
    let mut run = run(&[ODE]);
    let estimate = Estimate { name: "C".to_owned(), value: 1.000_000_312_45, standard_error: Some(1.1e-8) };
    run.solution.summary.unknowns.push(estimate);
    assert_eq!(cells_after(&report(&run), "C", 2), ["1.000000312", "1.1e-8"]);
}
