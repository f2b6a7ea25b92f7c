//! Cells that fill the domain.
//!
//! Each subdomain has its own points, so a jump between two stays sharp. A box gets a grid. Any other shape gets a grid
//! of simplices, each clipped where its edges leave the shape.

use std::collections::HashMap;

use rayon::prelude::*;
use seamline_geometry::{Decomposition, Point};
use seamline_sampling::Grid;

use crate::part::{Part, bisect, subdivide};

/// By dimension, the corners of a grid's cell in VTK's order, with a bit for each axis.
const BOXES: [&[usize]; 3] = [&[0, 1], &[0, 1, 3, 2], &[0, 1, 3, 2, 4, 5, 7, 6]];
/// By dimension, Kuhn's simplices of such a cell, whose faces match those of the next cell.
const SIMPLICES: [&[&[usize]]; 3] = [
    &[&[0, 1]],
    &[&[0, 1, 3], &[0, 2, 3]],
    &[&[0, 1, 3, 7], &[0, 1, 5, 7], &[0, 2, 3, 7], &[0, 2, 6, 7], &[0, 4, 5, 7], &[0, 4, 6, 7]],
];
/// By dimension, VTK's numbers for a box and for a simplex.
const CELL_TYPES: [[u8; 2]; 3] = [[3, 3], [9, 5], [12, 10]];
/// The fewest cells along an axis of a subdomain, however thin it is.
const FEWEST_CELLS: f64 = 4.0;

/// An unstructured grid, laid out as VTK has it.
#[derive(Default)]
pub(super) struct Mesh {
    pub(super) points: Vec<Point>,
    /// The subdomain of each point.
    pub(super) subdomains: Vec<usize>,
    /// The points of each cell in turn.
    pub(super) connectivity: Vec<usize>,
    /// By cell, where its points end in `connectivity`.
    pub(super) offsets: Vec<usize>,
    /// VTK's number for the type of each cell.
    pub(super) types: Vec<u8>,
}

/// The lines of each subdomain's grid: at its faces, and between them at most `step` apart.
pub(super) fn grids(geometry: &Decomposition, step: f64) -> Vec<(Part<'_>, Grid)> {
    let grid = |subdomain| {
        let part = Part::new(geometry, subdomain);
        let bounds = part.region.bounds();
        let lines = |axis| {
            let step = step.min(bounds.extent(axis) / FEWEST_CELLS);
            subdivide(&part.marks(axis, (bounds.extent(axis) / step / 2.0) as usize + 2), step)
        };
        let grid = Grid { axes: (0..bounds.dimension).map(lines).collect() };
        (part, grid)
    };
    (0..geometry.regions().len()).map(grid).collect()
}

impl Mesh {
    pub(super) fn new(grids: &[(Part, Grid)]) -> Self {
        let pieces: Vec<_> = grids.par_iter().map(|(part, grid)| Mesher::new(part, grid).finish()).collect();
        let mut mesh = Self::default();
        for (subdomain, piece) in pieces.into_iter().enumerate() {
            // Points that no cell uses are left behind.
            let mut numbers = vec![None; piece.points.len()];
            mesh.offsets.extend(piece.offsets.iter().map(|offset| mesh.connectivity.len() + offset));
            mesh.types.extend(piece.types);
            for point in piece.connectivity {
                mesh.connectivity.push(*numbers[point].get_or_insert_with(|| {
                    mesh.points.push(piece.points[point]);
                    mesh.points.len() - 1
                }));
            }
            mesh.subdomains.resize(mesh.points.len(), subdomain);
        }
        mesh
    }

    fn push(&mut self, cell_type: u8, points: &[usize]) {
        self.connectivity.extend(points);
        self.offsets.push(self.connectivity.len());
        self.types.push(cell_type);
    }
}

/// The mesh of one subdomain, as it is made. Its first points are those of the grid.
struct Mesher<'a> {
    part: &'a Part<'a>,
    counts: Vec<usize>,
    is_inside: Vec<bool>,
    /// The point at which each edge from the inside to the outside leaves the shape.
    crossings: HashMap<[usize; 2], usize>,
    mesh: Mesh,
}

impl<'a> Mesher<'a> {
    fn new(part: &'a Part, grid: &Grid) -> Self {
        let cloud = grid.to_cloud();
        let points = Vec::from_iter((0..cloud.len()).map(|point| cloud.point(point)));
        let is_inside = points.par_iter().map(|point| part.contains(point)).collect();
        let counts = grid.axes.iter().map(Vec::len).collect();
        Self { part, counts, is_inside, crossings: HashMap::new(), mesh: Mesh { points, ..Mesh::default() } }
    }

    fn finish(mut self) -> Mesh {
        let counts = self.counts.clone();
        let dimension = self.counts.len();
        let strides = Vec::from_iter((0..dimension).map(|axis| counts[axis + 1..].iter().product::<usize>()));
        let starts_cell =
            |first: &usize| (0..dimension).all(|axis| first / strides[axis] % counts[axis] + 1 < counts[axis]);
        for first in (0..self.is_inside.len()).filter(starts_cell) {
            let corner =
                |bits: &usize| first + (0..dimension).map(|axis| (bits >> axis & 1) * strides[axis]).sum::<usize>();
            if self.part.is_box() {
                self.mesh.push(CELL_TYPES[dimension - 1][0], &Vec::from_iter(BOXES[dimension - 1].iter().map(corner)));
            } else {
                SIMPLICES[dimension - 1].iter().for_each(|simplex| self.clip(simplex.iter().map(corner).collect()));
            }
        }
        self.mesh
    }

    fn clip(&mut self, simplex: Vec<usize>) {
        let (inside, outside): (Vec<usize>, Vec<usize>) = simplex.iter().partition(|&&point| self.is_inside[point]);
        let edges = inside.iter().flat_map(|&from| outside.iter().map(move |&to| [from, to]));
        let cuts = Vec::from_iter(edges.map(|edge| self.crossing(edge)));
        match (&inside[..], &cuts[..]) {
            ([], _) => {}
            (_, []) | ([_], _) => self.add([inside, cuts].concat()),
            (&[a, b], &[from_a, from_b]) => {
                [[a, b, from_b], [a, from_b, from_a]].iter().for_each(|own| self.add(own.to_vec()))
            }
            (&[a, b], _) => self.add_prism([[a, cuts[0], cuts[1]], [b, cuts[2], cuts[3]]]),
            _ => self.add_prism([[0, 1, 2].map(|i| inside[i]), [0, 1, 2].map(|i| cuts[i])]),
        }
    }

    fn crossing(&mut self, edge: [usize; 2]) -> usize {
        let part = self.part;
        let points = &mut self.mesh.points;
        *self.crossings.entry(edge).or_insert_with(|| {
            let [from, to] = edge.map(|point| points[point]);
            let width = part.tolerance / (to - from).norm();
            let [fraction, _] = bisect([0.0, 1.0], width, |fraction| part.contains(&from.lerp(&to, fraction)));
            match [fraction, 1.0 - fraction].iter().position(|&distance| distance < 16.0 * width) {
                Some(end) => edge[end],
                None => {
                    points.push(from.lerp(&to, fraction));
                    points.len() - 1
                }
            }
        })
    }

    /// Three tetrahedra. Each side is cut from its lowest-numbered corner, so the neighbour cuts it the same way.
    fn add_prism(&mut self, mut ends: [[usize; 3]; 2]) {
        let lowest = (0..6).min_by_key(|&corner| ends[corner / 3][corner % 3]).unwrap_or(0);
        ends.rotate_left(lowest / 3);
        ends.iter_mut().for_each(|end| end.rotate_left(lowest % 3));
        let [[a, b, c], [d, e, f]] = ends;
        let pair = if b.min(f) < c.min(e) { [[a, b, c, f], [a, b, f, e]] } else { [[a, b, c, e], [a, e, c, f]] };
        pair.into_iter().chain([[a, e, f, d]]).for_each(|tetrahedron| self.add(tetrahedron.to_vec()));
    }

    /// Adds a simplex with a positive orientation, unless it is flat or bridges a notch.
    fn add(&mut self, mut simplex: Vec<usize>) {
        let corner = |index: usize| self.mesh.points[simplex[index]];
        let edge =
            |axis: usize| if axis + 1 < simplex.len() { corner(axis + 1) - corner(0) } else { Point::ith(axis, 1.0) };
        let [u, v, w] = [0, 1, 2].map(edge);
        let volume = u.cross(&v).dot(&w);
        let is_cut = simplex.iter().any(|&point| point >= self.is_inside.len());
        let centre = (0..simplex.len()).map(corner).sum::<Point>() / simplex.len() as f64;
        if volume.abs() > 1e-12 * u.norm() * v.norm() * w.norm() && (is_cut || self.part.contains(&centre)) {
            if volume < 0.0 {
                simplex.swap(0, 1);
            }
            self.mesh.push(CELL_TYPES[simplex.len() - 2][1], &simplex);
        }
    }
}
