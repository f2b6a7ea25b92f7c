//! Graded tensor grids, for intervals and for unions of boxes.

use seamline_geometry::{Bounds, Point};
use seamline_pde_zoo::{Problem, describe};

use super::lines::{self, Grading};
use super::planes::{Edge, Mark};
use super::{Mesh, Wall};
use crate::element::{DEGREE, Element, LOBATTO, digits};
use crate::{Error, MAX_NODES};

/// The default sizes, as fractions of the domain's longest side.
const LINE: Grading = Grading { least: 1e-4, slope: 0.25, most: 1.0 / 256.0 };
const SPACE: Grading = Grading { least: 1e-3, slope: 1.2, most: 1.0 / 8.0 };
/// The least size at an edge where the condition stays the same, over that where it changes.
const CORNER_SIZE: f64 = 16.0;
/// The default grid is coarsened until it has at most this many nodes, those outside the domain included.
const NODE_BUDGET: usize = 250_000;

/// The ends of the cells along each axis. An axis that is not in use has one flat cell.
struct Grid {
    ticks: [Vec<f64>; 3],
    dimension: usize,
}

pub(super) fn mesh(problem: &Problem, marks: &[Vec<Mark>], walls: &[Wall<'_>], factor: f64) -> Result<Mesh, Error> {
    let (bounds, tolerance) = (problem.geometry.bounds(), problem.geometry.tolerance());
    let (side, unit) = ((bounds.upper - bounds.lower).max(), if marks.len() == 1 { LINE } else { SPACE });
    let mut grading = Grading { least: unit.least * side, most: unit.most * side, ..unit };
    while grading.least < grading.most && Grid::new(marks, grading).node_count() > NODE_BUDGET {
        if grading.most < side / 4.0 {
            grading.most *= 2.0;
        } else {
            grading.least *= 2.0;
        }
    }
    let grid = Grid::new(marks, grading.refined(factor, tolerance));
    if grid.node_count() > MAX_NODES {
        return Err(Error::TooLarge);
    }

    let mut mesh = Mesh::empty(Element::Box { dimension: grid.dimension });
    let owned = Vec::from_iter(
        grid.cells().filter_map(|cell| Some((cell, problem.geometry.locate(&grid.bounds(cell).center())?))),
    );
    let numbers = grid.number_nodes(&mut mesh, owned.iter().map(|(cell, _)| *cell));
    for &(cell, owner) in &owned {
        mesh.cells.extend((0..mesh.element.node_count()).filter_map(|node| numbers[grid.slot(cell, node)]));
        mesh.owners.push(owner);
        for side in 0..mesh.element.side_count() {
            let (axis, bounds) = (side / 2, grid.bounds(cell));
            let mut beyond = cell;
            beyond[axis] = cell[axis].wrapping_add_signed([-1, 1][side % 2]);
            if owned.binary_search_by_key(&beyond, |(cell, _)| *cell).is_err() {
                let mut middle = bounds.center();
                middle[axis] = [bounds.lower, bounds.upper][side % 2][axis];
                let found = walls.iter().find_map(|wall| Some((wall, fractions_on(wall, &middle, axis, tolerance)?)));
                let (wall, at) = found.ok_or_else(|| Error::Mesh { place: describe(&problem.coordinates, &middle) })?;
                mesh.add_facet(side, wall, at)?;
            }
        }
    }
    Ok(mesh)
}

impl Grid {
    fn new(marks: &[Vec<Mark>], grading: Grading) -> Self {
        let ticks = [0, 1, 2].map(|axis| marks.get(axis).map_or(vec![0.0; 2], |marks| ticks(marks, grading)));
        Self { ticks, dimension: marks.len() }
    }

    fn nodes_along(&self, axis: usize) -> usize {
        if axis < self.dimension { DEGREE * (self.ticks[axis].len() - 1) + 1 } else { 1 }
    }

    fn node_count(&self) -> usize {
        (0..3).map(|axis| self.nodes_along(axis)).product()
    }

    /// In ascending order.
    fn cells(&self) -> impl Iterator<Item = [usize; 3]> {
        let [x, y, z] = self.ticks.each_ref().map(|ticks| ticks.len() - 1);
        (0..x * y * z).map(move |number| [number / (y * z), number / z % y, number % z])
    }

    fn bounds(&self, cell: [usize; 3]) -> Bounds {
        let corner = |end: usize| Point::from_fn(|axis, _| self.ticks[axis][cell[axis] + end]);
        Bounds { lower: corner(0), upper: corner(1), dimension: self.dimension }
    }

    /// The position of a cell's node among all nodes of the grid.
    fn slot(&self, cell: [usize; 3], node: usize) -> usize {
        (0..3).fold(0, |slot, axis| slot * self.nodes_along(axis) + DEGREE * cell[axis] + digits(node)[axis])
    }

    /// Adds the nodes of some cells to a mesh line by line, which suits the incomplete factorisation,
    /// and gives the number of the node in each slot.
    fn number_nodes(&self, mesh: &mut Mesh, cells: impl Iterator<Item = [usize; 3]>) -> Vec<Option<usize>> {
        let mut points = vec![None; self.node_count()];
        for cell in cells {
            let bounds = self.bounds(cell);
            for node in 0..mesh.element.node_count() {
                let point = Point::from_fn(|axis, _| bounds.interpolate(axis, LOBATTO[digits(node)[axis]].0));
                points[self.slot(cell, node)] = Some(point);
            }
        }
        points.iter().map(|point| Some(mesh.add_node((*point)?))).collect()
    }
}

fn ticks(marks: &[Mark], grading: Grading) -> Vec<f64> {
    let near = |mark: &Mark, at: f64| match mark.edge {
        Edge::Smooth => grading.most,
        Edge::Corner => Grading { least: CORNER_SIZE * grading.least, ..grading }.size((mark.at - at).abs()),
        Edge::Change => grading.size((mark.at - at).abs()),
    };
    let size = |at: f64| marks.iter().map(|mark| near(mark, at)).fold(grading.most, f64::min);
    let mut ticks = Vec::new();
    for pair in marks.windows(2) {
        let (start, length) = (pair[0].at, pair[1].at - pair[0].at);
        ticks.extend(lines::divide(|t| size(start + t * length) / length).iter().map(|t| start + t * length));
        ticks.pop();
    }
    ticks.extend(marks.last().map(|mark| mark.at));
    ticks
}

/// Where on a boundary face across `axis` a point lies, if it does.
fn fractions_on(wall: &Wall<'_>, point: &Point, axis: usize, tolerance: f64) -> Option<[f64; 2]> {
    let bounds = wall.surface.bounds();
    let distance = (point.sup(&bounds.lower).inf(&bounds.upper) - point).norm();
    let fraction = |other: usize| (point[other] - bounds.lower[other]) / bounds.extent(other);
    let fractions = [[1, 2], [0, 2], [0, 1]][axis].map(fraction);
    (wall.subdomain.is_some() && bounds.is_flat(axis) && distance <= 3.0 * tolerance).then_some(fractions)
}
