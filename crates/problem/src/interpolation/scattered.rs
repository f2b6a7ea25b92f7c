//! A function from values at scattered points of a plane. It is defined on their convex hull.

use faer::Mat;
use faer::linalg::solvers::Solve;
use nalgebra::{Matrix3, Vector2, Vector3};
use seamline_expr::{Interpolant, Partial, Tabulated};
use spade::handles::{FaceHandle, InnerTag, VertexHandle};
use spade::{
    DelaunayTriangulation, HasPosition, HierarchyHintGenerator, Point2, PositionInTriangulation, Triangulation,
};

use super::roughness::{self, RoughPoint};
use super::{Rows, Unfit, range};
use crate::limits;

/// The hierarchy makes a search independent of earlier ones, so results do not depend on the order of the threads.
type Triangles = DelaunayTriangulation<Site, (), (), (), HierarchyHintGenerator<f64>>;
type Triangle<'a> = FaceHandle<'a, InnerTag, Site, (), (), ()>;
type Position = Vector2<f64>;

/// One row, at its scaled position.
#[derive(Clone, Copy)]
struct Site {
    position: Position,
    value: f64,
}

/// Linear on each of the Delaunay triangles, or else a polyharmonic spline.
struct Scattered {
    triangles: Triangles,
    /// A scaled position is `(x - origin)/units`.
    origin: Position,
    units: Position,
    spline: Option<Polyharmonic>,
}

/// `sum_k weight_k*|x - x_k|^3` plus a linear function, which has two continuous derivatives.
struct Polyharmonic {
    /// Each centre, with its weight as its value.
    centres: Vec<Site>,
    /// The linear function's value at the origin, and its two slopes.
    linear: [f64; 3],
}

/// `factor * x^powers[0] * y^powers[1] * r^power_of_r`.
#[derive(Clone, Copy)]
struct Term {
    factor: f64,
    powers: [i32; 2],
    power_of_r: i32,
}

pub(super) fn function(name: &str, rows: &Rows, is_smooth: bool) -> Result<Tabulated, Unfit> {
    let most = if is_smooth { limits::SMOOTH_SCATTERED_ROWS } else { limits::SCATTERED_ROWS };
    if rows.values.len() > most {
        let cause = format!("expected at most {most} scattered points, found {}", rows.values.len());
        return Err(Unfit::new(cause, "a full grid may have more, and `interpolation: linear` more than `smooth`"));
    }
    let ranges = Vec::from_iter(rows.arguments.iter().map(|column| range(column)));
    let origin = Position::from_fn(|axis, _| ranges[axis][0]);
    let extents = Position::from_fn(|axis, _| ranges[axis][1] - ranges[axis][0]);
    let units = if rows.are_positions { Position::repeat(extents.max()) } else { extents };
    let site = |(row, &value): (usize, &f64)| {
        let position = Position::from_fn(|axis, _| rows.arguments[axis][row]);
        Site { position: (position - origin).component_div(&units), value }
    };
    let sites = Vec::from_iter(rows.values.iter().enumerate().map(site));
    let triangles = Triangles::bulk_load(sites.clone()).ok().filter(|triangles| triangles.num_inner_faces() > 0);
    let on_a_line = || Unfit::new("its points lie on one line", "give it one argument: the position along that line");
    let mut scattered = Scattered { triangles: triangles.ok_or_else(on_a_line)?, origin, units, spline: None };
    if is_smooth {
        let too_close =
            || Unfit::new("its points are too close together for a smooth surface", "use `interpolation: linear`");
        scattered.spline = Some(Polyharmonic::through(sites).ok_or_else(too_close)?);
    }
    let [least, greatest] = range(&rows.values);
    let rough = scattered.triangles.vertices().filter_map(|vertex| scattered.rough_point(vertex, greatest - least));
    Ok(Tabulated {
        name: name.to_owned(),
        arguments: rows.names.clone(),
        spots: roughness::spots(rough.collect(), &ranges),
        ranges,
        interpolant: Box::new(scattered),
        highest_order: if is_smooth { 3 } else { 1 },
        knots: Vec::new(),
        kinks: vec![Vec::new(); 2],
    })
}

impl HasPosition for Site {
    type Scalar = f64;

    fn position(&self) -> Point2<f64> {
        as_point(self.position)
    }
}

fn as_point(position: Position) -> Point2<f64> {
    spade::mitigate_underflow(Point2::new(position.x, position.y))
}

impl Scattered {
    fn scaled(&self, point: &[f64]) -> Position {
        // The bound keeps a wild iterate of a solver within what the triangulation can compute with.
        (Position::from_column_slice(point) - self.origin).component_div(&self.units).map(|x| x.clamp(-1e6, 1e6))
    }

    /// The nearest point of the hull, with a triangle that holds it.
    fn nearest(&self, position: Position) -> (Position, Triangle<'_>) {
        let triangles = &self.triangles;
        let edge = match triangles.locate(as_point(position)) {
            PositionInTriangulation::OnFace(face) => return (position, triangles.face(face)),
            PositionInTriangulation::OnEdge(edge) => Some(triangles.directed_edge(edge)),
            PositionInTriangulation::OnVertex(vertex) => triangles.vertex(vertex).out_edge(),
            _ => None,
        };
        let on_hull = || {
            let projections = triangles.convex_hull().map(|edge| {
                let [from, to] = edge.vertices().map(|vertex| vertex.data().position);
                let share = (position - from).dot(&(to - from)) / (to - from).norm_squared();
                (from + (to - from) * share.clamp(0.0, 1.0), edge)
            });
            let nearest = projections.min_by(|a, b| (a.0 - position).norm().total_cmp(&(b.0 - position).norm()));
            nearest.expect("a triangulation has a hull")
        };
        let (nearest, edge) = edge.map_or_else(on_hull, |edge| (position, edge));
        (nearest, edge.face().as_inner().or(edge.rev().face().as_inner()).expect("an edge has a triangle"))
    }

    /// A vertex, with its distance from the plane that fits its neighbours best.
    fn rough_point(&self, vertex: VertexHandle<'_, Site, (), (), ()>, spread: f64) -> Option<RoughPoint> {
        let own = vertex.data();
        let reach = vertex.out_edges().map(|edge| edge.length_2()).fold(f64::INFINITY, f64::min).sqrt();
        let mut normal = Matrix3::zeros();
        let mut right = Vector3::zeros();
        for neighbour in vertex.out_edges().map(|edge| *edge.to().data()) {
            let offset = (neighbour.position - own.position) / reach;
            let row = offset.push(1.0) / offset.norm();
            normal += row * row.transpose();
            right += row * (neighbour.value - own.value) / offset.norm();
        }
        let is_inner = vertex.out_edges().all(|edge| !edge.is_outer_edge());
        let bend = normal.cholesky().filter(|_| is_inner)?.solve(&right).z.abs();
        let mut point = RoughPoint::new(None, bend / spread)?;
        point.position[..2].copy_from_slice((own.position.component_mul(&self.units) + self.origin).as_slice());
        let areas = vertex.out_edges().filter_map(|edge| edge.face().as_inner()).map(|triangle| triangle.area());
        point.volume = areas.sum::<f64>() / 3.0 * self.units.product();
        Some(point)
    }
}

impl Interpolant for Scattered {
    fn evaluate(&self, point: &[f64], partial: Partial) -> f64 {
        let (position, triangle) = self.nearest(self.scaled(point));
        let factor: f64 = partial.axes().map(|axis| self.units[axis].recip()).product();
        if let Some(spline) = &self.spline {
            return factor * spline.at(position, partial);
        }
        let [a, b, c] = triangle.vertices().map(|vertex| *vertex.data());
        let [ab, ac] = [b, c].map(|other| other.position - a.position);
        let rotated = ab * (c.value - a.value) - ac * (b.value - a.value);
        let gradient = Position::new(-rotated.y, rotated.x) / ab.perp(&ac);
        factor * of_plane([a.value, gradient.x, gradient.y], position - a.position, partial)
    }

    fn excess(&self, point: &[f64]) -> f64 {
        let position = self.scaled(point);
        (self.nearest(position).0 - position).norm()
    }
}

/// A derivative of the linear function with this value at the origin and these slopes.
fn of_plane([value, by_x, by_y]: [f64; 3], position: Position, partial: Partial) -> f64 {
    match partial.0[..2] {
        [0, 0] => value + by_x * position.x + by_y * position.y,
        [1, 0] => by_x,
        [0, 1] => by_y,
        _ => 0.0,
    }
}

impl Polyharmonic {
    /// `None` if rounding keeps it from passing through the sites.
    fn through(sites: Vec<Site>) -> Option<Self> {
        let count = sites.len();
        let monomial = |site: &Site, index: usize| [1.0, site.position.x, site.position.y][index - count];
        let matrix = Mat::from_fn(count + 3, count + 3, |row, column| match (sites.get(row), sites.get(column)) {
            (Some(a), Some(b)) => (a.position - b.position).norm().powi(3),
            (Some(site), None) => monomial(site, column),
            (None, Some(site)) => monomial(site, row),
            (None, None) => 0.0,
        });
        let values = Mat::from_fn(count + 3, 1, |row, _| sites.get(row).map_or(0.0, |site| site.value));
        let weights = matrix.partial_piv_lu().solve(&values);
        let fits = (&matrix * &weights - &values).norm_l2() <= 1e-8 * values.norm_l2();
        let centres = sites.iter().zip(0..).map(|(site, row)| Site { value: weights[(row, 0)], ..*site }).collect();
        fits.then(|| Self { centres, linear: [0, 1, 2].map(|index| weights[(count + index, 0)]) })
    }

    fn at(&self, position: Position, partial: Partial) -> f64 {
        let cube = vec![Term { factor: 1.0, powers: [0; 2], power_of_r: 3 }];
        let terms = partial.axes().fold(cube, |terms, axis| terms.iter().flat_map(|term| term.diff(axis)).collect());
        let of_centre = |centre: &Site| {
            let offset = position - centre.position;
            let r = offset.norm();
            if r > 0.0 { centre.value * terms.iter().map(|term| term.at(offset, r)).sum::<f64>() } else { 0.0 }
        };
        self.centres.iter().map(of_centre).sum::<f64>() + of_plane(self.linear, position, partial)
    }
}

impl Term {
    fn at(&self, offset: Position, r: f64) -> f64 {
        self.factor * offset.x.powi(self.powers[0]) * offset.y.powi(self.powers[1]) * r.powi(self.power_of_r)
    }

    /// The terms of its derivative, by the product rule.
    fn diff(self, axis: usize) -> impl Iterator<Item = Self> {
        let mut by_coordinate = Self { factor: self.factor * f64::from(self.powers[axis]), ..self };
        by_coordinate.powers[axis] -= 1;
        let mut by_r =
            Self { factor: self.factor * f64::from(self.power_of_r), power_of_r: self.power_of_r - 2, ..self };
        by_r.powers[axis] += 1;
        [by_coordinate, by_r].into_iter().filter(|term| term.factor != 0.0)
    }
}
