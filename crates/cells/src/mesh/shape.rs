//! How a solution behaves in each cell: how smooth it is, along which axes it varies, and where it is singular.

use rayon::prelude::*;
use seamline_expr::{MAX_AXES, Partial};
use seamline_nets::cells::{Products, total_degree};

use super::{ENRICHMENT, Element, time_enrichment};
use crate::dense::{dot, largest};
use crate::space::Space;

/// One tail dominates another if it is this many times as large.
const DOMINANCE: f64 = 4.0;

/// Misfits gather at one end of an axis if their centre is this far from the middle.
const OFF_CENTRE: f64 = 0.4;

/// By axis of space and time, the centre of a cell's squared misfits: -1 at its lower end, and 1 at its upper end.
pub(crate) type Focus = [f64; MAX_AXES];

/// How the richer solution behaves in one cell. Its tail is the part that the poorer space lacks.
#[derive(Clone, Debug)]
pub(crate) struct Shape {
    /// The root mean square of the tail in space, and of that in time, over the fields' scales.
    pub(crate) tails: [f64; 2],
    /// The factor by which the coefficients fall with each degree, in space and in time.
    pub(crate) decay: [f64; 2],
    /// How much of the tail in space belongs to each axis.
    pub(super) shares: [f64; MAX_AXES],
    /// For each axis of space and time, the end at which the misfits or the tail gather, if there is one.
    pub(super) peaks: [Option<usize>; MAX_AXES],
    pub(super) focus: Focus,
    /// The cells that share a face with it.
    pub(super) neighbours: Vec<usize>,
    /// Whether a neighbour's tail is far larger. Least squares hands some of a misfit on to the neighbours, so this
    /// cell's tail may then be no more than an echo, whose slow decay means nothing.
    pub(super) is_echo: bool,
}

impl Shape {
    /// Those of a function in an [enriched](super::enriched) space, given the scales of the fields in each cell.
    pub(crate) fn all<'a>(
        space: &Space,
        function: &[f64],
        scales: impl Fn(usize) -> &'a [f64] + Sync,
        foci: &[Focus],
    ) -> Vec<Self> {
        let shape = |cell: usize| Self::new(space, cell, function, scales(cell), &foci[cell]);
        let mut shapes: Vec<_> = (0..space.mesh.len()).into_par_iter().map(shape).collect();
        let tails = Vec::from_iter(shapes.iter().map(|shape| shape.tails[0]));
        for shape in &mut shapes {
            shape.is_echo = largest(shape.neighbours.iter().map(|&other| tails[other])) > DOMINANCE * shape.tails[0];
        }
        shapes
    }

    fn new(space: &Space, index: usize, function: &[f64], scales: &[f64], focus: &Focus) -> Self {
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
        let tops = [cell.degree, cell.time_degree];
        let widths = [ENRICHMENT, time_enrichment(dimension)];
        for (row, coefficients) in coefficients.chunks(modes.len()).enumerate() {
            let time_degree = row % (cell.time_degree + 1);
            for (mode, coefficient) in modes.iter().zip(coefficients) {
                let energy = coefficient * coefficient;
                let degree = total_degree(mode);
                let bands = [(cell.degree - degree) / widths[0], (cell.time_degree - time_degree) / widths[1]];
                for (kind, band) in bands.into_iter().enumerate().filter(|&(kind, band)| band < 2 && tops[kind] > 0) {
                    energies[kind][band] += energy;
                }
                if degree + ENRICHMENT > cell.degree {
                    (0..dimension)
                        .for_each(|axis| shares[axis] += energy * (f64::from(mode[axis]) / degree as f64).powi(2));
                }
            }
        }
        let decay = [0, 1].map(|kind| (energies[kind][0] / energies[kind][1]).powf(0.5 / widths[kind] as f64));
        let of_tail = peaks(&space.mesh[index], &coefficients);
        let of_misfits = focus.map(|centre| (centre.abs() > OFF_CENTRE).then_some(usize::from(centre > 0.0)));
        let peaks = std::array::from_fn(|axis| of_misfits[axis].or(of_tail[axis]));
        let sides = space.sites_of[index].iter().flat_map(|&(site, _)| &space.sites[site].sides);
        let neighbours = sides.map(|side| side.index).filter(|&other| other != index).collect();
        Self {
            tails: energies.map(|[tail, _]| tail.sqrt()),
            decay,
            shares,
            peaks,
            focus: *focus,
            neighbours,
            is_echo: false,
        }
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
    at_ends.map(|ends| (0..2).find(|&end| ends[end] > DOMINANCE * ends[1 - end]))
}
