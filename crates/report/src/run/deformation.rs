//! The shape that the domain takes if a vector field is a displacement.

use std::ops::Range;

use seamline_plot::text::within;
use seamline_plot::{Frames, Panel};
use seamline_results::Located;

use crate::Document;
use crate::problem::projection::{Projection, Trace};
use crate::survey::{Stops, Survey, faces, round_below};

/// The most that a point is moved, as a share of the domain's diagonal.
const REACH: f64 = 0.15;
/// The most points of the faces' curves in all the frames together.
const MOST_POINTS: usize = 60_000;
pub(super) const CAPTION: &str = "The domain with each point moved by the vector there, times a factor. If the vector is a displacement, this is the deformed shape.";

pub(super) fn describe(document: &mut Document, survey: &Survey, times: Option<&Stops>) {
    document.frames("deformation", CAPTION, shapes(survey, times, "The "));
}

/// A panel for each vector field of a plane or a solid. `prefix` starts their titles.
pub(super) fn shapes(survey: &Survey, times: Option<&Stops>, prefix: &str) -> Vec<Frames> {
    let shown = &survey.shown;
    let problem = &shown.run.problem;
    let vectors = Vec::from_iter((0..shown.quantities.len()).filter_map(|own| Some((own, shown.components(own)?))));
    if vectors.is_empty() || problem.coordinates.len() < 2 {
        return Vec::new();
    }
    let projection = Projection::new(problem).coarse();
    let traces = |(subdomain, face)| projection.traces(face, false).into_iter().map(move |trace| (subdomain, trace));
    let traces = Vec::from_iter(faces(problem).into_iter().flat_map(traces));
    let points = vectors.len() * traces.iter().map(|(_, trace)| trace.marks.len()).sum::<usize>();
    let times = times.map(|all| if points * all.values.len() <= MOST_POINTS { all.clone() } else { all.fixed() });
    let at_rest = Vec::from_iter(traces.iter().flat_map(|(_, trace)| trace.curve(|_| true)));
    let frames = |(quantity, components): (usize, Range<usize>)| {
        let factor = round_below(REACH * problem.geometry.bounds().diagonal() / survey.range(quantity)[1]);
        if !factor.is_normal() || points > MOST_POINTS {
            return None;
        }
        let shape = |time: Option<f64>| {
            let moved = |(subdomain, trace): &(usize, Trace)| {
                let mut points = trace.points.clone();
                if let Some((time, column)) = time.zip(points.coordinates.last_mut()) {
                    column.fill(time);
                }
                let columns = shown.at(&Located { subdomains: vec![Some(*subdomain); points.len()], points });
                projection.displaced(trace, &columns[components.clone()], factor)
            };
            Vec::from_iter(traces.iter().flat_map(moved))
        };
        let instants = times.as_ref().map_or(vec![None], |times| times.values.iter().copied().map(Some).collect());
        let shapes = Vec::from_iter(instants.iter().copied().map(shape));
        let name = shown.quantities[quantity].name.trim_matches('|');
        let title = format!("{prefix}domain moved by {} × {name}", within(factor, [0.0, factor]));
        let panel = |(time, shape): (&Option<f64>, &Vec<[f64; 2]>)| {
            let when = time.zip(times.as_ref()).map_or(String::new(), |(time, all)| format!(" at {}", all.label(time)));
            let map = projection.map_around(&format!("{title}{when}"), shapes.iter().flatten());
            Panel::from(map.guide(at_rest.iter().copied()).curve("", shape.clone()))
        };
        let sliders = times.iter().filter_map(Stops::slider).collect();
        Some(Frames::new(sliders, instants.iter().zip(&shapes).map(panel).collect()))
    };
    vectors.into_iter().filter_map(frames).collect()
}
