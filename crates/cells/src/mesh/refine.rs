//! Chooses which cells to improve, and whether to raise their degree or to cut them.
//!
//! Where a solution is analytic its Legendre coefficients fall geometrically, and a higher degree is the cheap way on.
//! Where they fall slowly, the cell is cut (Mavriplis, 1994).

use std::collections::BTreeMap;

use seamline_expr::{MAX_AXES, Partial};
use seamline_nets::cells::{Products, total_degree};

use super::{ENRICHMENT, Element, Landmarks, lowest_degree};
use crate::dense::{dot, largest};
use crate::formulation::Formulation;
use crate::space::Space;

/// How the richer solution behaves in one cell. Its tail is the part that the poorer space lacks.
#[derive(Clone, Debug)]
pub(crate) struct Shape {
    /// The root mean square of the tail in space, and of that in time, over the fields' scales.
    pub(crate) tails: [f64; 2],
    /// The factor by which the coefficients fall with each degree, in space and in time.
    pub(crate) decay: [f64; 2],
    /// How much of the tail in space belongs to each axis.
    shares: [f64; MAX_AXES],
    /// For each axis of space and time, the end at which the tail is by far the largest, if there is one.
    peaks: [Option<usize>; MAX_AXES],
}

impl Shape {
    /// That of a function in a cell of an [enriched](super::enriched) space, given the scale of each field.
    pub(crate) fn new(space: &Space, index: usize, function: &[f64], scales: &[f64]) -> Self {
        let cell = &space.mesh[index].cell;
        let dimension = cell.space.len();
        let modes = cell.modes();
        let mut coefficients = space.orthonormal(index, function);
        for (own, scale) in coefficients.chunks_mut(cell.size()).zip(scales) {
            own.iter_mut().for_each(|coefficient| *coefficient /= scale);
        }
        // By space and time: the energy of the tail, and that of as many degrees below it.
        let mut energies = [[0.0; 2]; 2];
        let mut shares = [0.0; MAX_AXES];
        for (row, coefficients) in coefficients.chunks(modes.len()).enumerate() {
            let time_degree = row % (cell.time_degree + 1);
            for (mode, coefficient) in modes.iter().zip(coefficients) {
                let energy = coefficient * coefficient;
                let degree = total_degree(mode);
                for (energies, (degree, top)) in
                    energies.iter_mut().zip([(degree, cell.degree), (time_degree, cell.time_degree)])
                {
                    energies
                        .get_mut((top - degree) / ENRICHMENT)
                        .filter(|_| top > 0)
                        .into_iter()
                        .for_each(|sum| *sum += energy);
                }
                if degree + ENRICHMENT > cell.degree {
                    (0..dimension)
                        .for_each(|axis| shares[axis] += energy * (f64::from(mode[axis]) / degree as f64).powi(2));
                }
            }
        }
        let decay = energies.map(|[tail, below]| (tail / below).powf(0.5 / ENRICHMENT as f64));
        let peaks = peaks(&space.mesh[index], &coefficients);
        Self { tails: energies.map(|[tail, _]| tail.sqrt()), decay, shares, peaks }
    }
}

/// Compares the tail at the corners of a box. A singularity in a corner or on a side shows as a peak there.
fn peaks(element: &Element, coefficients: &[f64]) -> [Option<usize>; MAX_AXES] {
    let cell = &element.cell;
    let dimension = cell.space.len();
    if !element.is_full {
        return [None; MAX_AXES];
    }
    let count = 1 << dimension;
    let corners = Vec::from_iter(
        (0..dimension).map(|axis| (0..count).map(|corner| cell.space[axis][corner >> axis & 1]).collect()),
    );
    let values = Products::new(&cell.space, cell.degree, 0, count, &corners).columns(Partial::VALUE);
    let tail = cell.modes().iter().position(|mode| total_degree(mode) + ENRICHMENT > cell.degree).unwrap_or(0);
    let mut at_ends = [[0.0; 2]; MAX_AXES];
    for corner in 0..count {
        let at_corner = Vec::from_iter(values.iter().skip(tail * count + corner).step_by(count).copied());
        let energy: f64 =
            coefficients.chunks(cell.modes().len()).map(|own| dot(&own[tail..], &at_corner).powi(2)).sum();
        (0..dimension).for_each(|axis| at_ends[axis][corner >> axis & 1] += energy);
    }
    at_ends.map(|ends| (0..2).find(|&end| ends[end] > crate::knob("PK", 4.0) * ends[1 - end]))
}

/// A mesh on which the sum of `errors` should fall to `goal`. Cells are cut in time only if `may_cut_time`.
pub(crate) fn refine(
    formulation: &Formulation,
    mesh: &[Element],
    errors: &[f64],
    shape: impl Fn(usize) -> Shape,
    goal: f64,
    may_cut_time: bool,
) -> Vec<Element> {
    // The cells with the least errors are left alone as long as they take no more than half of the goal.
    let mut sorted = errors.to_vec();
    sorted.sort_by(f64::total_cmp);
    let mut sum = 0.0;
    let left_alone = sorted.iter().take_while(|&error| {
        sum += error;
        sum <= goal / 2.0
    });
    let marked = (mesh.len() - left_alone.count()).max(1);
    // Cells whose errors differ only by rounding share their fate, so that a symmetric mesh stays so.
    let threshold = 0.99 * sorted[mesh.len() - marked];
    let allowance = goal / 2.0 / marked as f64;
    let improve = |(index, element): (usize, &Element)| match errors[index] >= threshold && errors[index] > 0.0 {
        true => improve(formulation, element, &shape(index), errors[index] / allowance, may_cut_time),
        false => vec![element.clone()],
    };
    mesh.iter().enumerate().flat_map(improve).collect()
}

/// What replaces a cell whose error should fall by the factor `excess`.
fn improve(
    formulation: &Formulation,
    element: &Element,
    shape: &Shape,
    excess: f64,
    may_cut_time: bool,
) -> Vec<Element> {
    let dimension = formulation.dimension;
    let mut element = element.clone();
    let mut axes = Vec::new();
    let smooth = crate::knob("SM", 0.4);
    let steps = |decay: f64| (excess.ln() / -decay.ln()).ceil().clamp(1.0, crate::knob("DP", 3.0)) as usize;
    let [in_space, in_time] = shape.tails;
    if may_cut_time && element.cell.time.is_some() && in_time >= in_space / 3.0 {
        if shape.decay[1] < smooth && element.cell.time_degree < highest_degree(dimension + 1) {
            element.cell.time_degree += steps(shape.decay[1]);
        } else if element.can_halve(formulation, dimension) {
            axes.push(dimension);
        }
    }
    if dimension > 0 && (!may_cut_time || in_space >= in_time / 3.0) {
        let most = largest(shape.shares);
        let cuts = (0..dimension).filter(|&axis| {
            shape.shares[axis] >= crate::knob("AN", 0.1) * most && element.can_halve(formulation, axis)
        });
        let cuts = Vec::from_iter(cuts);
        let room =
            highest_degree(dimension + usize::from(element.cell.time.is_some())).saturating_sub(element.cell.degree);
        if room > 0 && (shape.decay[0] < smooth || cuts.is_empty()) {
            element.cell.degree += steps(shape.decay[0].min(smooth)).min(room);
        } else {
            axes.extend(cuts);
        }
    }
    // Each halving towards a singularity gains a factor of about three.
    let layers = (excess.ln() / 3f64.ln()).round().clamp(1.0, crate::knob("LY", 3.0)) as usize;
    graded(formulation, element, &axes, &shape.peaks, layers)
}

/// Halves a cell along some axes, and again and again the part that lies at the peaks.
fn graded(
    formulation: &Formulation,
    element: Element,
    axes: &[usize],
    peaks: &[Option<usize>],
    layers: usize,
) -> Vec<Element> {
    let halve = |parts: Vec<Element>, &axis: &usize| {
        let halves =
            |part: Element| if part.can_halve(formulation, axis) { part.halves(formulation, axis) } else { vec![part] };
        parts.into_iter().flat_map(halves).collect()
    };
    let parts = axes.iter().fold(vec![element.clone()], halve);
    let peaked = Vec::from_iter(axes.iter().copied().filter(|&axis| peaks[axis].is_some()));
    if layers == 1 || peaked.is_empty() {
        return parts;
    }
    let deeper = |part: Element| {
        let touches =
            |&axis: &usize| peaks[axis].is_some_and(|end| part.interval(axis)[end] == element.interval(axis)[end]);
        if peaked.iter().all(touches) { graded(formulation, part, &peaked, peaks, layers - 1) } else { vec![part] }
    };
    parts.into_iter().flat_map(deeper).collect()
}

/// Past this degree, with so many axes, a cell's dense matrices cost more than cutting it.
fn highest_degree(axes: usize) -> usize {
    [0, 20, 14, 9, 6][axes]
}

/// Joins halves, or lowers degrees, where the tail would stay below `allowance`.
pub(crate) fn coarsen(
    formulation: &Formulation,
    landmarks: &Landmarks,
    mesh: &[Element],
    shapes: &[Shape],
    allowance: impl Fn(usize) -> f64,
) -> Vec<Element> {
    let mut parents = BTreeMap::<Vec<u64>, (Element, Vec<usize>)>::new();
    for (index, element) in mesh.iter().enumerate() {
        // Doubling a cell's width multiplies its tail by about 2^(degree + 1).
        let has_room = shapes[index].tails[0] * 2f64.powi(element.cell.degree as i32 + 1) < allowance(index);
        if let Some(&(axis, interval)) = element.ancestry.last().filter(|_| has_room && element.is_full) {
            let mut parent = element.clone();
            parent.ancestry.pop();
            *parent.interval_mut(axis) = interval;
            let key = parent.cell.space.iter().flatten().map(|end| end.to_bits()).chain([parent.cell.subdomain as u64]);
            parents.entry(key.collect()).or_insert((parent, Vec::new())).1.push(index);
        }
    }
    let mut coarser = Vec::from_iter(mesh.iter().enumerate().map(|(index, element)| {
        let Shape { tails, decay, .. } = &shapes[index];
        let mut element = element.clone();
        if element.cell.degree > lowest_degree(formulation) + 2 && tails[0] / decay[0].powi(2) < allowance(index) {
            element.cell.degree -= 1;
        }
        Some(element)
    }));
    for (mut parent, halves) in parents.into_values() {
        if let [first, second] = halves[..] {
            parent.cell.degree = mesh[first].cell.degree.max(mesh[second].cell.degree);
            if let [parent] = &landmarks.apply(formulation, vec![parent], formulation.dimension)[..] {
                coarser[first] = Some(parent.clone());
                coarser[second] = None;
            }
        }
    }
    coarser.into_iter().flatten().collect()
}
