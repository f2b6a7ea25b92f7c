//! Meshes that follow the boundary, the material interfaces and the places where a condition changes.

mod curves;
mod grid;
mod lines;
mod planes;
mod triangles;

use nalgebra::Matrix3;
use seamline_expr::Equation;
use seamline_geometry::{Bounds, Point, Surface};
use seamline_pde_zoo::elliptic::Elliptic;
use seamline_pde_zoo::{Problem, describe};
use seamline_sampling::Cloud;

use crate::Error;
use crate::element::{Element, Shape};

pub(crate) struct Mesh {
    pub element: Element,
    /// The position of each node.
    pub points: Vec<Point>,
    /// The nodes of one cell after another.
    cells: Vec<usize>,
    /// The subdomain of each cell: the first that holds its centre.
    pub owners: Vec<usize>,
    /// In the order of their cells.
    pub facets: Vec<Facet>,
}

/// A side of a cell that lies on the boundary.
pub(crate) struct Facet {
    pub cell: usize,
    pub side: usize,
    pub subdomain: usize,
    pub rule: usize,
}

/// A surface that the mesh follows.
#[derive(Clone, Copy)]
struct Wall<'a> {
    problem: &'a Problem,
    surface: &'a Surface,
    /// The subdomain that it bounds, or `None` for a material interface.
    subdomain: Option<usize>,
}

impl Mesh {
    /// Cells are `factor` times smaller than by default.
    pub(crate) fn new(problem: &Problem, elliptic: &Elliptic, factor: f64) -> Result<Self, Error> {
        let outer = (0..problem.subdomains.len()).map(|q| (Some(q), problem.geometry.boundary(q)));
        let inner = elliptic.material_interfaces(problem).map(|interface| (None, &interface.surfaces[..]));
        let mut pieces = Vec::new();
        for (subdomain, surfaces) in outer.chain(inner) {
            for surface in surfaces {
                // A wall is smooth, so each edge of a chain is one.
                let whole = (!surface.is_faceted()).then(|| surface.clone());
                pieces.extend(surface.facets().chain(whole).map(|piece| (subdomain, piece)));
            }
        }
        let walls = Vec::from_iter(pieces.iter().map(|&(subdomain, ref surface)| Wall { problem, surface, subdomain }));
        match problem.coordinates.len() {
            2 => triangles::mesh(problem, &walls, factor),
            _ => grid::mesh(problem, &planes::marks(problem, elliptic, &walls), &walls, factor),
        }
    }

    fn empty(element: Element) -> Self {
        Self { element, points: Vec::new(), cells: Vec::new(), owners: Vec::new(), facets: Vec::new() }
    }

    pub(crate) fn nodes_of(&self, cell: usize) -> &[usize] {
        let count = self.element.node_count();
        &self.cells[cell * count..][..count]
    }

    /// The point of a cell at which the shape functions are these, and the Jacobian there.
    pub(crate) fn map(&self, cell: usize, shapes: &[Shape]) -> (Point, Matrix3<f64>) {
        let nodes = self.nodes_of(cell);
        let position = |shape: &Shape| self.points[nodes[shape.node]];
        let point: Point = shapes.iter().map(|shape| shape.value * position(shape)).sum();
        // With positions taken from the point, a box's Jacobian is exactly diagonal and the matrix stays sparse.
        let mut jacobian: Matrix3<f64> = shapes.iter().map(|s| (position(s) - point) * s.gradient.transpose()).sum();
        (self.element.dimension()..3).for_each(|axis| jacobian[(axis, axis)] = 1.0);
        (point, jacobian)
    }

    fn add_node(&mut self, point: Point) -> usize {
        self.points.push(point);
        self.points.len() - 1
    }

    /// Marks a side of the latest cell as boundary, if the wall is. Its middle is at those fractions of the wall.
    fn add_facet(&mut self, side: usize, wall: &Wall<'_>, middle: [f64; 2]) -> Result<(), Error> {
        let Some(subdomain) = wall.subdomain else { return Ok(()) };
        let uncovered = || Error::Uncovered { place: describe(&wall.problem.coordinates, &wall.at(middle).0) };
        let rule = wall.rules(&[middle])[0].ok_or_else(uncovered)?;
        self.facets.push(Facet { cell: self.owners.len() - 1, side, subdomain, rule });
        Ok(())
    }
}

impl Wall<'_> {
    /// A point and its normal.
    fn at(&self, fractions: [f64; 2]) -> (Point, Point) {
        self.surface.at(fractions).expect("only curved faces in 3D miss a point, and those are refused")
    }

    /// The rule at each pair of fractions.
    fn rules(&self, fractions: &[[f64; 2]]) -> Vec<Option<usize>> {
        let Some(q) = self.subdomain else { return vec![None; fractions.len()] };
        let (points, normals): (Vec<_>, Vec<_>) = fractions.iter().map(|&fractions| self.at(fractions)).unzip();
        let columns = |rows: Vec<Point>| Cloud::from_points(self.surface.dimension(), rows).coordinates;
        let cloud = Cloud { coordinates: columns(points), normals: columns(normals) };
        self.problem.subdomains[q].rules_at(self.surface, &cloud)
    }

    /// What holds at a point of the boundary, for comparison with another point.
    fn conditions(&self, fractions: [f64; 2]) -> Option<&[Equation]> {
        Some(&self.problem.subdomains[self.subdomain?].boundary[self.rules(&[fractions])[0]?].conditions)
    }
}

/// The box around some points.
pub(crate) fn hull(dimension: usize, points: impl Iterator<Item = Point>) -> Bounds {
    let nothing = Bounds { lower: Point::repeat(f64::INFINITY), upper: Point::repeat(f64::NEG_INFINITY), dimension };
    points.fold(nothing, |bounds, point| bounds.union(Bounds { lower: point, upper: point, dimension }))
}
