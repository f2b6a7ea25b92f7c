//! How the solutions on the two sides of an interface meet.

use std::cmp::Reverse;

use seamline_geometry::{Interface, Point, Surface};
use seamline_model::{History, Run, Term};
use seamline_pde_zoo::{Problem, describe as describe_point};
use seamline_plot::{Axis, Figure, Lines, Series};
use seamline_sampling::Cloud;

use crate::Document;
use crate::shown::MOST_QUANTITIES;
use crate::values::{by_subdomain, distances, line, pairs};

/// The most interfaces that are drawn.
const SHOWN: usize = 4;
const POINTS: usize = 241;

pub(super) fn describe(document: &mut Document, run: &Run) {
    let problem = &run.problem;
    let mut interfaces = Vec::from_iter(problem.geometry.interfaces());
    if interfaces.is_empty() {
        return;
    }
    let History { terms, records } = &run.solution.history;
    let loss = |interface: &Interface| {
        let name = Term::Interface(interface.between).name(problem);
        let last = terms.iter().position(|term| *term == name).zip(records.last());
        last.and_then(|(term, record)| record.losses.get(term).copied()).unwrap_or(0.0)
    };
    // Losses are not negative, so their bits are in their order.
    interfaces.sort_by_cached_key(|interface| Reverse(loss(interface).to_bits()));
    let mut caption = format!("Both sides' {} on a line across each interface", problem.fields[0]);
    let panels = Vec::from_iter(interfaces.iter().take(SHOWN).filter_map(|interface| panels(run, interface)).flatten());
    let has_course = problem.variables().len() > 1;
    caption += if has_course { ", and the jump in each field along it." } else { "." };
    if let Some(time) = &problem.time {
        caption += &format!(
            " Where time is not an axis, {}.",
            describe_point(std::slice::from_ref(&time.name), [&time.span[1]])
        );
    }
    if interfaces.len() > SHOWN {
        let which = if run.solution.model.as_networks().is_some() { "have the largest losses" } else { "come first" };
        caption += &format!(" These are the {SHOWN} of {} that {which}.", interfaces.len());
    }
    document.page.heading("Interfaces");
    document.figure("interfaces", &caption, Figure::new(2).panels(panels));
}

fn panels(run: &Run, interface: &Interface) -> Option<Vec<Lines>> {
    let problem = &run.problem;
    let place = Term::Interface(interface.between).place(&run.problem);
    let Paths { centre, normal, reach, course } = Paths::new(problem, interface)?;
    let [from, to] = [-reach, reach].map(|distance| at_last_time(problem, centre + distance * normal));
    let across = line(&from, &to, POINTS);
    let offsets = line(&[-reach], &[reach], POINTS).coordinates.swap_remove(0);
    let side = |subdomain: usize| {
        Series::new(&problem.subdomains[subdomain].name, pairs(&offsets, &by_subdomain(run, subdomain, &across)[0]))
    };
    let x = Axis::linear(format!("distance from {}", describe_point(&problem.coordinates, &centre)));
    let mut panels = vec![
        Lines::new(format!("Across {place}"), x, Axis::linear(&problem.fields[0]))
            .series(side(interface.between[0]))
            .series(side(interface.between[1]).dashed()),
    ];
    if let Some((label, positions, points)) = course {
        let [near, far] = interface.between.map(|subdomain| run.solution.model.fields(subdomain).at(&points));
        let goes_on =
            |&(field, _): &(usize, _)| interface.between.iter().all(|&own| problem.subdomains[own].lives[field]);
        let jump = |(field, name): (usize, &String)| {
            Series::new(name, pairs(&positions, &distances(&near[field], &far[field])))
        };
        let jumps = problem.fields.iter().enumerate().filter(goes_on).take(MOST_QUANTITIES).map(jump);
        panels.push(
            jumps.fold(Lines::new(format!("Along {place}"), Axis::linear(label), Axis::log("jump")), Lines::series),
        );
    }
    Some(panels)
}

/// The lines on which an interface is looked at.
struct Paths {
    centre: Point,
    normal: Point,
    /// How far the line across it goes to each side.
    reach: f64,
    /// The name of the position along it, that of each point, and the points.
    course: Option<(String, Vec<f64>, Cloud)>,
}

impl Paths {
    fn new(problem: &Problem, interface: &Interface) -> Option<Self> {
        let dimension = problem.coordinates.len();
        let largest = interface.surfaces.iter().max_by(|a, b| a.measure().total_cmp(&b.measure()));
        let (centre, normal, width, along) = match (largest, &interface.overlap) {
            (Some(surface), _) => {
                let (centre, normal) = surface.at([0.5, 0.5])?;
                (centre, normal, 0.0, if dimension == 2 { on_curves(&interface.surfaces) } else { on_surface(surface) })
            }
            (None, overlap) => {
                let (overlap, bounds) = overlap.as_ref().map(|overlap| (overlap, overlap.bounds()))?;
                let mut axes = Vec::from_iter(0..dimension);
                axes.sort_by(|&a, &b| bounds.extent(a).total_cmp(&bounds.extent(b)));
                let short = axes[0];
                let long = axes[dimension - 1];
                let point = |fraction: f64| bounds.center() + Point::ith(long, (fraction - 0.5) * bounds.extent(long));
                let along = fractions()
                    .map(|fraction| (fraction, Some(point(fraction)).filter(|point| overlap.contains(point))));
                (bounds.center(), Point::ith(short, 1.0), bounds.extent(short), along.collect())
            }
        };
        let depth = |subdomain: usize| {
            let bounds = problem.geometry.regions()[subdomain].bounds();
            (bounds.upper - bounds.lower).dot(&normal.abs())
        };
        let reach =
            (0.5 * width + 0.3 * depth(interface.between[0]).min(depth(interface.between[1]))).max(f64::MIN_POSITIVE);
        Some(Self { centre, normal, reach, course: course(problem, centre, &along) })
    }
}

/// An interface on a line is a point, so it is followed through time.
fn course(problem: &Problem, centre: Point, along: &[(f64, Option<Point>)]) -> Option<(String, Vec<f64>, Cloud)> {
    if problem.coordinates.len() == 1 {
        let time = problem.time.as_ref()?;
        let points = line(&[centre.x, time.span[0]], &[centre.x, time.span[1]], POINTS);
        return Some((time.name.clone(), points.coordinates[1].clone(), points));
    }
    let (positions, found): (Vec<f64>, Vec<Point>) =
        along.iter().filter_map(|&(position, point)| Some((position, point?))).unzip();
    let mut points = Cloud::from_points(problem.coordinates.len(), found);
    points.coordinates.extend(problem.span().map(|[_, last]| vec![last; positions.len()]));
    Some(("fraction of the way".to_owned(), positions, points))
}

fn fractions() -> impl Iterator<Item = f64> {
    (0..POINTS).map(|index| index as f64 / (POINTS - 1) as f64)
}

/// Evenly by length, through one curve after another.
fn on_curves(curves: &[Surface]) -> Vec<(f64, Option<Point>)> {
    let total: f64 = curves.iter().map(Surface::measure).sum();
    let place = |fraction: f64| {
        let mut left = fraction * total;
        let holder = curves.iter().find(|curve| {
            left -= curve.measure();
            left <= 0.0
        })?;
        Some(holder.at([1.0 + left / holder.measure(), 0.0])?.0)
    };
    fractions().map(|fraction| (fraction, place(fraction))).collect()
}

fn on_surface(surface: &Surface) -> Vec<(f64, Option<Point>)> {
    fractions().map(|fraction| (fraction, surface.at([0.45, fraction]).map(|(point, _)| point))).collect()
}

fn at_last_time(problem: &Problem, point: Point) -> Vec<f64> {
    point.iter().copied().take(problem.coordinates.len()).chain(problem.span().map(|[_, last]| last)).collect()
}
