//! Chooses which cells to improve, and whether to raise their degree or to cut them.
//!
//! Where a solution is analytic its Legendre coefficients fall geometrically, and a higher degree is the cheap way on.
//! Where they fall slowly the cell is cut (Mavriplis, 1994), in layers towards a singularity if it has one.

use super::corners::{Corner, flat_axes};
use super::{Element, Shape, lowest_degree};
use crate::dense::largest;
use crate::formulation::Formulation;
use crate::solver::Context;

// These thresholds decide only how quickly the error falls. Whatever mesh comes of them, its error is measured.

/// About this share of a cell's error shows up in its neighbours, and goes when the cell is refined.
const ECHO: f64 = 0.1;

/// The factor by which coefficients fall with each degree. Up to `SMOOTH` a higher degree gains more than a cut, and
/// within `DEAR_DEGREES` of the highest degree only up to `VERY_SMOOTH`. From `SINGULAR` on, a cell is cut in layers.
const VERY_SMOOTH: f64 = 0.3;
const SMOOTH: f64 = 0.45;
const SINGULAR: f64 = 0.55;
const DEAR_DEGREES: usize = 4;

/// A corner is blamed if the misfits lean this far towards it, and the coefficients fall no faster than `ENTIRE`.
const LEANING: f64 = 0.25;
const ENTIRE: f64 = 0.25;

/// The factor that each halving towards a singularity gains. It is 2^(4/3) at the corner of an L, and more at milder ones.
const GAIN_A_LAYER: f64 = 3.0;

/// A cell is cut along each axis that holds this share of what the worst axis does.
const SHARE_OF_TAIL: f64 = 0.15;

/// What a refinement is to achieve, as factors on the sum of the cells' errors.
#[derive(Clone, Copy)]
pub(crate) struct Aim {
    /// The cells that are left alone cause at most half of this share of the error.
    pub(crate) next: f64,
    /// The share that is wanted in the end. A cell that is improved is taken towards it at once.
    pub(crate) last: f64,
    pub(crate) may_cut_time: bool,
}

/// A mesh on which the errors that the cells cause should fall as aimed.
pub(crate) fn refine(context: &Context, mesh: &[Element], errors: &[f64], shapes: &[Shape], aim: Aim) -> Vec<Element> {
    let own_error = |(error, shape): (&f64, &Shape)| {
        let echo = ECHO * largest(shape.neighbours.iter().map(|&other| errors[other]));
        (error - echo).max(0.0)
    };
    let errors = Vec::from_iter(errors.iter().zip(shapes).map(own_error));
    let total: f64 = errors.iter().sum();
    let mut sorted = errors.clone();
    sorted.sort_by(f64::total_cmp);
    let mut sum = 0.0;
    let left_alone = sorted.iter().take_while(|&error| {
        sum += error;
        sum <= aim.next * total / 2.0
    });
    let marked = (mesh.len() - left_alone.count()).max(1);
    // Cells whose errors differ only by rounding share their fate, so that a symmetric mesh stays so.
    let threshold = 0.99 * sorted[mesh.len() - marked];
    let allowance = aim.last * total / 2.0 / marked as f64;
    let improve = |((element, &error), shape): ((&Element, &f64), &Shape)| match error >= threshold && error > 0.0 {
        true => improve(context, element, shape, error / allowance, aim.may_cut_time),
        false => vec![element.clone()],
    };
    mesh.iter().zip(&errors).zip(shapes).flat_map(improve).collect()
}

/// What replaces a cell whose error should fall by the factor `excess`.
fn improve(context: &Context, element: &Element, shape: &Shape, excess: f64, may_cut_time: bool) -> Vec<Element> {
    let formulation = &context.formulation;
    let dimension = formulation.dimension;
    let mut element = element.clone();
    let mut axes = Vec::new();
    let all_axes = dimension + usize::from(element.cell.time.is_some());
    let most_steps = if all_axes < 3 { 3.0 } else { 2.0 };
    let steps = |decay: f64| (excess.ln() / -decay.min(SMOOTH).ln()).ceil().clamp(1.0, most_steps) as usize;
    let most_layers = if dimension < 3 { 4.0 } else { 2.0 };
    let layers = excess.log(GAIN_A_LAYER).round().clamp(1.0, most_layers) as usize;
    let [in_space, in_time] = shape.tails;
    if may_cut_time && element.cell.time.is_some() && in_time >= in_space / 3.0 {
        if shape.decay[1] < SMOOTH && element.cell.time_degree < highest_degree(dimension + 1) {
            element.cell.time_degree += steps(shape.decay[1]);
        } else if element.can_halve(formulation, dimension) {
            axes.push(dimension);
        }
    }
    if dimension > 0 && (!may_cut_time || in_space >= in_time / 3.0) {
        let corners = context.landmarks.corners.of(&element, &shape.focus);
        let nearest = largest(corners.iter().map(|&(_, nearness)| nearness));
        let room = highest_degree(all_axes).saturating_sub(element.cell.degree);
        if nearest > LEANING && shape.decay[0] > ENTIRE {
            let blamed = corners.iter().filter(|&&(_, nearness)| nearness > 0.7 * nearest).map(|&(corner, _)| corner);
            let blamed = Vec::from_iter(blamed);
            let is_across = |axis: usize| blamed.iter().any(|corner| flat_axes(corner).any(|flat| flat == axis));
            axes.extend(axes_with_tail(formulation, &element, shape).into_iter().filter(|&axis| !is_across(axis)));
            let parts = halved(formulation, element.clone(), &axes).into_iter();
            let parts = Vec::from_iter(parts.flat_map(|part| towards_corners(context, part, &blamed, layers)));
            if parts.len() > 1 {
                return parts;
            }
        }
        let cuts = axes_with_tail(formulation, &element, shape);
        let is_smooth =
            shape.decay[0] < VERY_SMOOTH || (room > DEAR_DEGREES && (shape.decay[0] < SMOOTH || shape.is_echo));
        if room > 0 && (is_smooth || cuts.is_empty()) {
            element.cell.degree += steps(shape.decay[0]).min(room);
        } else {
            axes.extend(cuts);
        }
    }
    let is_singular = shape.decay[0].max(shape.decay[1]) >= SINGULAR && !shape.is_echo;
    graded(formulation, element, &axes, &shape.peaks, if is_singular { layers.min(3) } else { 1 })
}

/// The axes of space that hold a good part of the tail, and along which the cell can be cut.
fn axes_with_tail(formulation: &Formulation, element: &Element, shape: &Shape) -> Vec<usize> {
    let holds_tail = |axis: usize| shape.shares[axis] >= SHARE_OF_TAIL * largest(shape.shares);
    (0..formulation.dimension).filter(|&axis| holds_tail(axis) && element.can_halve(formulation, axis)).collect()
}

pub(super) fn halved(formulation: &Formulation, element: Element, axes: &[usize]) -> Vec<Element> {
    let halve = |parts: Vec<Element>, &axis: &usize| {
        let halves =
            |part: Element| if part.can_halve(formulation, axis) { part.halves(formulation, axis) } else { vec![part] };
        parts.into_iter().flat_map(halves).collect()
    };
    axes.iter().fold(vec![element], halve)
}

/// Cuts a cell into layers around those of some corners that it touches. A long cell is first made square.
fn towards_corners(context: &Context, mut element: Element, corners: &[&Corner], layers: usize) -> Vec<Element> {
    let touched = corners.iter().filter(|corner| context.landmarks.corners.touches(&element, corner));
    let mut axes = Vec::new();
    for corner in touched {
        let widest = largest(flat_axes(corner).map(|axis| element.width(axis)));
        axes.extend(flat_axes(corner).filter(|&axis| element.width(axis) > 0.55 * widest));
    }
    axes.sort_unstable();
    axes.dedup();
    if layers == 0 || axes.is_empty() {
        return vec![element];
    }
    // The nearer a layer is to the singularity, the less it adds to the error, and the lower its degree can be.
    if layers.is_multiple_of(3) {
        element.cell.degree = element.cell.degree.saturating_sub(1).max(lowest_degree(&context.formulation));
    }
    let parts = halved(&context.formulation, element, &axes).into_iter();
    parts.flat_map(|part| towards_corners(context, part, corners, layers - 1)).collect()
}

/// Halves a cell along some axes, and again and again the part that lies at the peaks.
fn graded(
    formulation: &Formulation,
    element: Element,
    axes: &[usize],
    peaks: &[Option<usize>],
    layers: usize,
) -> Vec<Element> {
    let parts = halved(formulation, element.clone(), axes);
    let peaked = Vec::from_iter(axes.iter().copied().filter(|&axis| peaks[axis].is_some()));
    if layers == 1 || peaked.is_empty() {
        return parts;
    }
    let deeper = |part: Element| {
        let is_at_peak = |&axis: &usize| peaks[axis] == Some(usize::from(part.middle(axis) > element.middle(axis)));
        if peaked.iter().all(is_at_peak) { graded(formulation, part, &peaked, peaks, layers - 1) } else { vec![part] }
    };
    parts.into_iter().flat_map(deeper).collect()
}

/// Past this degree, with so many axes, a cell's dense matrices cost more than cutting it.
fn highest_degree(axes: usize) -> usize {
    [0, 20, 14, 9, 6][axes]
}
