//! Whether a jump stands still where it should spread into a fan.
//!
//! Cells are joined by their fluxes. Two states with the same flux, as a queue and the empty road at a green light are,
//! meet every condition side by side for ever, and both spaces agree on that. But the least smearing would open the jump,
//! if on the way from one state to the other a wave turns from running back to running on (Lax, 1957; Oleinik, 1959).

use std::collections::BTreeMap;

use seamline_geometry::Point;
use seamline_nets::Cells;
use seamline_sampling::Cloud;

use super::frozen::Frozen;
use super::inflow::points_on;
use super::span;
use crate::TRUSTED;
use crate::answer::{Answer, Doubt};
use crate::dense::{add_scaled, largest};
use crate::formulation::Formulation;
use crate::misfits::{Misfits, Values, space_order};
use crate::sites::gauss_points;

/// Faces are tried at so many times, and at as many more between the times at which the data jump.
const TIMES: usize = 8;

/// The way from one state to the other has so many steps.
const STEPS: usize = 16;

/// The most points between two subdomains, at one time, at which waves are counted.
const MOST_POINTS: usize = 32;

/// The doubt that a finished march holds a jump which should have spread. The data jump at the times in `stops`.
pub(super) fn standing_jump(formulation: &Formulation, stops: &[f64], answer: &Answer) -> Option<Doubt> {
    if !formulation.has_first_order {
        return None;
    }
    let [first, last] = span(formulation);
    let inside = stops.iter().copied().filter(|&stop| first < stop && stop < last);
    let ends = Vec::from_iter([first].into_iter().chain(inside).chain([last]));
    let middles = ends.windows(2).step_by(ends.len().div_ceil(TIMES)).map(|pair| pair[0].midpoint(pair[1]));
    middles.chain(gauss_points([first, last], TIMES)).find_map(|time| {
        let opening = |(&between, beside): (&[usize; 2], &[Cloud; 2])| {
            let point = opening_point(formulation, answer, between, beside)?;
            let mut place = beside[0].row(point);
            add_scaled(
                &mut place[..formulation.dimension],
                gap(formulation),
                &beside[0].normal(point).as_slice()[..formulation.dimension],
            );
            Some(Doubt::StandingJump(formulation.describe(&place)))
        };
        beside_faces(formulation, &answer.richer, time).iter().find_map(opening)
    })
}

/// How far from a face a point lies that is surely on one side of it.
fn gap(formulation: &Formulation) -> f64 {
    4.0 * formulation.geometry.tolerance()
}

/// By pair of subdomains, points just behind and just ahead of the faces of cells and the interfaces, at some time.
fn beside_faces(formulation: &Formulation, model: &Cells, time: f64) -> BTreeMap<[usize; 2], [Cloud; 2]> {
    let dimension = formulation.dimension;
    let mut faces: Vec<(Point, Point)> = Vec::new();
    for cell in model.cells().iter().filter(|cell| cell.time.is_some_and(|[from, to]| from <= time && time < to)) {
        let middle =
            Point::from_fn(|axis, _| cell.space.get(axis).map_or(0.0, |[lower, upper]| lower.midpoint(*upper)));
        for (axis, [lower, upper]) in cell.space.iter().enumerate() {
            let normal = Point::ith(axis, 1.0);
            faces.extend([-0.5, 0.5].map(|side| (middle + side * (upper - lower) * normal, normal)));
        }
    }
    faces.extend(formulation.seams.values().flat_map(|seam| &seam.surfaces).flat_map(|own| points_on(dimension, own)));

    let bounds = formulation.geometry.bounds();
    let wrapped = |mut position: Point| {
        for &axis in &formulation.problem.periodic {
            let [lower, upper] = bounds.interval(axis);
            position[axis] = lower + (position[axis] - lower).rem_euclid(upper - lower);
        }
        position
    };
    let mut groups: BTreeMap<[usize; 2], Vec<([Point; 2], Point)>> = BTreeMap::new();
    for (position, normal) in faces {
        let beside = [-1.0, 1.0].map(|side| wrapped(position + side * gap(formulation) * normal));
        if let [Some(behind), Some(ahead)] = beside.map(|position| formulation.locate(&position)) {
            groups.entry([behind, ahead]).or_default().push((beside, normal));
        }
    }
    let cloud = |faces: &[([Point; 2], Point)], side: usize| {
        let mut points = Cloud::from_points(dimension, faces.iter().map(|(beside, _)| beside[side]));
        points.normals = Cloud::from_points(dimension, faces.iter().map(|&(_, normal)| normal)).coordinates;
        points.coordinates.push(vec![time; faces.len()]);
        points
    };
    groups.into_iter().map(|(between, faces)| (between, [0, 1].map(|side| cloud(&faces, side)))).collect()
}

/// A point at which waves would run away from the face on both sides.
///
/// The two sides may have different coefficients. Then a turn between the two states counts only if both sides' have it.
fn opening_point(
    formulation: &Formulation,
    answer: &Answer,
    between: [usize; 2],
    beside: &[Cloud; 2],
) -> Option<usize> {
    let [behind, ahead] = [0, 1].map(|side| Way::new(formulation, &answer.richer, between, beside, side));
    let changes = |point: usize| {
        let along = (1..=STEPS).map(|step| behind.change(point, &behind, step));
        (largest(along.chain([behind.change(point, &ahead, STEPS)])), point)
    };
    let mut jumps = Vec::from_iter((0..beside[0].len()).map(changes).filter(|&(change, _)| change > TRUSTED));
    jumps.sort_by(|one, other| other.0.total_cmp(&one.0));

    let [first, last] = span(formulation);
    let opens = |point: usize, length: f64| {
        let normal = beside[0].normal(point);
        let waves = |way: &Way, step: usize| {
            let slopes = Vec::from_iter(way.slopes[step].iter().map(|term| term[point]));
            let (scales, dimension) = (&answer.estimate.scales, formulation.dimension);
            let frozen = Frozen { equations: way.equations, slopes: &slopes, scales, dimension };
            let [back, on] = [normal, -normal].map(|outward| frozen.entering(outward, length, last - first));
            Waves { back, on }
        };
        let turns_along = |way: &Way| {
            (1..=STEPS).any(|step| way.change(point, way, step) > TRUSTED)
                && has_turn(&Vec::from_iter((0..=STEPS).map(|step| waves(way, step))))
        };
        has_turn(&[waves(&behind, 0), waves(&ahead, STEPS)]) || (turns_along(&behind) && turns_along(&ahead))
    };
    // A fan of a hundredth of the domain already changes the field by more than is trusted. So slower waves count too.
    let lengths = [1.0, TRUSTED].map(|share| share * formulation.geometry.bounds().diagonal());
    let mut points = jumps.into_iter().map(|(_, point)| point).take(MOST_POINTS);
    points.find(|&point| lengths.iter().any(|&length| opens(point, length)))
}

/// How many kinds of wave run against a face's normal, and along it.
struct Waves {
    back: usize,
    on: usize,
}

fn has_turn(way: &[Waves]) -> bool {
    let turns_after =
        |(step, early): (usize, &Waves)| way[step..].iter().any(|late| late.back < early.back && late.on > early.on);
    way.iter().enumerate().any(turns_after)
}

/// The equations of one side of some faces, on the straight way from the state behind each to the state ahead of it.
struct Way<'a> {
    equations: &'a Misfits,
    /// By step, term and point.
    slopes: Vec<Vec<Vec<f64>>>,
    /// The terms that carry waves, each with its largest slope. They are the derivatives in equations of first order.
    carriers: Vec<(usize, f64)>,
}

impl<'a> Way<'a> {
    fn new(formulation: &'a Formulation, model: &Cells, between: [usize; 2], beside: &[Cloud; 2], side: usize) -> Self {
        let equations = &formulation.parts[&between[side]].equations;
        let wanted = Vec::from_iter(equations.inputs.iter().map(|input| (input.index, input.partial)));
        let [behind, ahead] = [0, 1].map(|side| model.evaluate(between[side], &wanted, &beside[side].coordinates));
        let data = equations.data(&beside[side]);
        let slopes_at = |step: usize| {
            let mixed = |(from, to): (&f64, &f64)| from + (to - from) * step as f64 / STEPS as f64;
            let inputs = behind.iter().zip(&ahead).map(|(from, to)| from.iter().zip(to).map(mixed).collect()).collect();
            let points = beside[side].len();
            equations.slopes(&Values { points, inputs, integrals: Vec::new(), data: &data, unknowns: &[] })
        };
        let slopes = Vec::from_iter((0..=STEPS).map(slopes_at));
        let carries = |&term: &usize| {
            let term = &equations.terms[term];
            equations.list[term.misfit].space_order == 1 && space_order(term.input.partial, formulation.dimension) == 1
        };
        let size = |term: usize| largest(slopes.iter().flat_map(|own| &own[term]).map(|slope| slope.abs()));
        let carriers = (0..equations.terms.len()).filter(carries).map(|term| (term, size(term))).collect();
        Self { equations, slopes, carriers }
    }

    /// The largest relative change in a carrier's slope, from the start of this way to a step of another, or of itself.
    fn change(&self, point: usize, other: &Self, step: usize) -> f64 {
        let change = |(&(own, size), &(theirs, their_size)): (&(usize, f64), &(usize, f64))| {
            let difference = self.slopes[0][own][point] - other.slopes[step][theirs][point];
            difference.abs() / size.max(their_size).max(f64::MIN_POSITIVE)
        };
        largest(self.carriers.iter().zip(&other.carriers).map(change))
    }
}
