//! Graded constrained Delaunay meshes with curved edges, for plane domains.

use std::f64::consts::SQRT_2;

use seamline_geometry::Point;
use seamline_pde_zoo::{Problem, describe};
use spade::handles::{FixedUndirectedEdgeHandle, FixedVertexHandle};
use spade::{AngleLimit, DelaunayTriangulation, Point2, RefinementParameters, Triangulation};

use super::curves::{Curve, Outline};
use super::lines::{self, Grading};
use super::{Mesh, Wall};
use crate::element::Element;
use crate::{Error, MAX_NODES};

type Cdt = spade::ConstrainedDelaunayTriangulation<Point2<f64>>;

/// The default sizes, as fractions of the root of the domain's area.
const PLANE: Grading = Grading { least: 2e-5, slope: 0.1, most: 1.0 / 100.0 };
/// The angle through which a curved edge may turn, as a multiple of the grading's slope.
const TURN: f64 = 0.5;
/// With more corners than this, cells grow faster away from each, so that their number stays about the same.
const CORNER_BUDGET: f64 = 16.0;
/// How far a curved edge may bulge, as a fraction of the height of the triangles on it.
const BULGE: f64 = 1.0 / 8.0;
/// A quadratic mesh has about four nodes to a vertex.
const MAX_VERTICES: usize = MAX_NODES / 4;
const DIAGONALS: [Point; 4] =
    [Point::new(-1.0, -1.0, 0.0), Point::new(1.0, -1.0, 0.0), Point::new(1.0, 1.0, 0.0), Point::new(-1.0, 1.0, 0.0)];

pub(super) fn mesh(problem: &Problem, walls: &[Wall<'_>], factor: f64) -> Result<Mesh, Error> {
    let geometry = &problem.geometry;
    let mut outline = Outline::new(walls, geometry.tolerance());
    let corners = Sites::new(problem, outline.corners().into_iter().map(|corner| (corner, 0.0)))?;

    let area: f64 = geometry.regions().iter().map(|region| region.volume()).sum();
    let scale = area.min(geometry.bounds().measure()).sqrt().max(geometry.bounds().diagonal() / 8.0);
    let slope = (PLANE.slope * (corners.sizes.len() as f64 / CORNER_BUDGET).sqrt()).clamp(PLANE.slope, 1.0);
    let grading = Grading { least: PLANE.least * scale, slope, most: PLANE.most * scale };
    let grading = grading.refined(factor, geometry.tolerance());
    let turn = TURN * PLANE.slope / factor;
    outline.subdivide(|_, curve| {
        lines::divide(|fraction| {
            let graded = grading.size(corners.nearest(&curve.at(fraction)).0);
            graded.min((turn / curve.curvature(fraction)).max(grading.least)) / curve.length()
        })
    });

    let mut cdt = conform(problem, &mut outline, grading)?;
    for seed in seeds(problem, &outline, grading)? {
        insert(problem, &mut cdt, &seed)?;
    }
    let quality = RefinementParameters::new().keep_constraint_edges().with_angle_limit(AngleLimit::from_deg(20.0));
    let quality = quality.with_min_required_area(grading.least.powi(2) / 16.0);
    cdt.refine(quality.with_max_additional_vertices(cdt.num_vertices()));
    quadratic_mesh(problem, &outline, &cdt)
}

/// Triangulates the outline, first halving its curves until their chords neither cross nor crowd each other.
fn conform(problem: &Problem, outline: &mut Outline<'_>, grading: Grading) -> Result<Cdt, Error> {
    while outline.vertices.len() <= MAX_VERTICES {
        let mut cdt = Cdt::new();
        for (index, vertex) in outline.vertices.iter().enumerate() {
            if insert(problem, &mut cdt, vertex)?.index() != index {
                return Err(unmeshable(problem, vertex));
            }
        }
        // Without a frame, rounding would leave flat triangles between a slanted side and the convex hull.
        let bounds = problem.geometry.bounds();
        for corner in DIAGONALS {
            insert(problem, &mut cdt, &(bounds.center() + corner * bounds.diagonal()))?;
        }
        for curve in &outline.curves {
            let [from, to] = curve.ends.map(FixedVertexHandle::from_index);
            cdt.try_add_constraint(from, to);
        }
        let is_coarse = |curve: &Curve<'_>| match chord(&cdt, curve) {
            None => true,
            Some(edge) => {
                !can_bend(&cdt, edge, curve) || (curve.length() > grading.most / 16.0 && is_crowded(&cdt, edge))
            }
        };
        let halve =
            Vec::from_iter(outline.curves.iter().map(|curve| curve.length() > grading.least && is_coarse(curve)));
        if !halve.contains(&true) {
            let missing = outline.curves.iter().find(|curve| chord(&cdt, curve).is_none());
            return missing.map_or(Ok(cdt), |curve| Err(unmeshable(problem, &curve.at(0.5))));
        }
        outline.subdivide(|index, _| if halve[index] { vec![0.0, 0.5, 1.0] } else { vec![0.0, 1.0] });
    }
    Err(Error::TooLarge)
}

/// The centres of a quadtree's leaves, which grow with the distance from the nearest edge of the outline.
fn seeds(problem: &Problem, outline: &Outline<'_>, grading: Grading) -> Result<Vec<Point>, Error> {
    let edges = Sites::new(problem, outline.curves.iter().map(|curve| (curve.at(0.5), curve.length())))?;
    let bounds = problem.geometry.bounds();
    let depth = (bounds.diagonal() / grading.most).log2().ceil();
    let (mut seeds, mut pending) = (Vec::new(), vec![(bounds.center(), grading.most * depth.exp2())]);
    while let Some((center, width)) = pending.pop() {
        let (distance, length) = edges.nearest(&center);
        let is_inside = problem.geometry.locate(&center).is_some();
        if !is_inside && distance > width + grading.most {
            continue;
        }
        if width > SQRT_2 * (Grading { least: length, ..grading }).size(distance) {
            pending.extend(DIAGONALS.map(|corner| (center + corner * width / 4.0, width / 2.0)));
        } else if is_inside && distance > 0.7 * length {
            seeds.push(center);
        }
        if outline.vertices.len() + seeds.len() > MAX_VERTICES {
            return Err(Error::TooLarge);
        }
    }
    Ok(seeds)
}

/// Keeps the triangles that lie in the domain, and puts a node on each edge.
fn quadratic_mesh(problem: &Problem, outline: &Outline<'_>, cdt: &Cdt) -> Result<Mesh, Error> {
    let mut curves = vec![None; cdt.num_undirected_edges()];
    for curve in &outline.curves {
        curves[chord(cdt, curve).ok_or_else(|| unmeshable(problem, &curve.at(0.5)))?.index()] = Some(curve);
    }
    let mut mesh = Mesh::empty(Element::Triangle);
    let (mut on_vertices, mut on_edges) = (vec![None; cdt.num_vertices()], vec![None; curves.len()]);
    let enclosed = enclosed(cdt, &curves);
    for face in cdt.inner_faces() {
        let Some(nearby) = enclosed[face.index()] else { continue };
        mesh.owners.push(problem.geometry.locate(&lift(face.center())).unwrap_or(nearby));
        for vertex in face.adjacent_edges().map(|edge| edge.from()) {
            let node = *on_vertices[vertex.index()].get_or_insert_with(|| mesh.add_node(lift(vertex.position())));
            mesh.cells.push(node);
        }
        for (side, edge) in face.adjacent_edges().map(|edge| edge.as_undirected()).into_iter().enumerate() {
            let curve = curves[edge.index()];
            let bent = curve.filter(|curve| can_bend(cdt, edge.fix(), curve));
            let middle = bent.map_or(lift(edge.center()), |curve| curve.at(0.5));
            let node = *on_edges[edge.index()].get_or_insert_with(|| mesh.add_node(middle));
            mesh.cells.push(node);
            if let Some(curve) = curve {
                mesh.add_facet(side, &curve.wall, curve.on_wall(0.5))?;
            }
        }
    }
    Ok(mesh)
}

/// For each triangle within the boundary's chords, a subdomain that reaches them. In a cusp, the
/// centre of such a triangle may lie outside the domain. `curves` are by edge.
fn enclosed(cdt: &Cdt, curves: &[Option<&Curve<'_>>]) -> Vec<Option<usize>> {
    let boundary = |edge: usize| curves[edge].and_then(|curve| Some((curve, curve.wall.subdomain?)));
    let inwards = cdt.directed_edges().filter_map(|edge| {
        let (curve, subdomain) = boundary(edge.as_undirected().index())?;
        let ([from, to], normal) = (edge.positions().map(lift), curve.wall.at(curve.on_wall(0.5)).1);
        (normal.cross(&(to - from)).z > 0.0).then_some((edge.face(), subdomain))
    });
    let (mut pending, mut enclosed) = (Vec::from_iter(inwards), vec![None; cdt.num_all_faces()]);
    while let Some((face, subdomain)) = pending.pop() {
        let Some(face) = face.as_inner().filter(|face| enclosed[face.index()].is_none()) else { continue };
        enclosed[face.index()] = Some(subdomain);
        let open = face.adjacent_edges().into_iter().filter(|edge| boundary(edge.as_undirected().index()).is_none());
        pending.extend(open.map(|edge| (edge.rev().face(), subdomain)));
    }
    enclosed
}

/// Points that each have a size, and can be searched for the nearest.
struct Sites {
    points: DelaunayTriangulation<Point2<f64>>,
    sizes: Vec<f64>,
}

impl Sites {
    fn new(problem: &Problem, sites: impl Iterator<Item = (Point, f64)>) -> Result<Self, Error> {
        let (mut points, mut sizes) = (DelaunayTriangulation::new(), Vec::new());
        for (point, size) in sites {
            insert(problem, &mut points, &point)?;
            sizes.resize(points.num_vertices(), size);
        }
        Ok(Self { points, sizes })
    }

    /// The distance to the nearest site, and its size.
    fn nearest(&self, point: &Point) -> (f64, f64) {
        let site = self.points.nearest_neighbor(flatten(point));
        site.map_or((f64::INFINITY, 0.0), |site| ((lift(site.position()) - point).norm(), self.sizes[site.index()]))
    }
}

fn chord(cdt: &Cdt, curve: &Curve<'_>) -> Option<FixedUndirectedEdgeHandle> {
    let [from, to] = curve.ends.map(FixedVertexHandle::from_index);
    let edge = cdt.get_edge_from_neighbors(from, to).filter(|edge| edge.is_constraint_edge())?;
    Some(edge.as_undirected().fix())
}

/// For the apex of each triangle on an edge, the vectors from it to the ends of the edge.
fn legs(cdt: &Cdt, edge: FixedUndirectedEdgeHandle) -> impl Iterator<Item = [Point; 2]> {
    let edge = cdt.directed_edge(edge.as_directed());
    let apexes = [edge, edge.rev()].into_iter().filter_map(|edge| edge.opposite_position());
    apexes.map(move |apex| edge.positions().map(|end| lift(end) - lift(apex)))
}

/// Whether a vertex lies in the circle that has the edge for its diameter.
fn is_crowded(cdt: &Cdt, edge: FixedUndirectedEdgeHandle) -> bool {
    legs(cdt, edge).any(|[a, b]| a.dot(&b) < 0.0)
}

/// Whether an edge can take the shape of its curve without folding a triangle over.
fn can_bend(cdt: &Cdt, edge: FixedUndirectedEdgeHandle, curve: &Curve<'_>) -> bool {
    let bulge = curve.at(0.5) - curve.at(0.0).lerp(&curve.at(1.0), 0.5);
    // Both sides are the height times a length: the bulge towards the apex, and a fraction of the height.
    legs(cdt, edge).all(|[a, b]| -a.dot(&bulge) <= BULGE * a.cross(&b).norm_squared() / (a - b).norm_squared())
}

fn insert(
    problem: &Problem,
    triangulation: &mut impl Triangulation<Vertex = Point2<f64>>,
    point: &Point,
) -> Result<FixedVertexHandle, Error> {
    triangulation.insert(flatten(point)).map_err(|_| unmeshable(problem, point))
}

fn unmeshable(problem: &Problem, point: &Point) -> Error {
    Error::Mesh { place: describe(&problem.coordinates, point) }
}

fn flatten(point: &Point) -> Point2<f64> {
    spade::mitigate_underflow(Point2::new(point.x, point.y))
}

fn lift(point: Point2<f64>) -> Point {
    Point::new(point.x, point.y, 0.0)
}
