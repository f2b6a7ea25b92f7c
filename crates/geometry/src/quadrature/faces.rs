//! Rules on faces in space.

use super::facet::{Facet, merge_coplanar};
use super::shell::Shell;
use super::sweep::{Layer, Sweep};
use super::thinning::thin_out;
use super::trimmed::TrimmedFace;
use super::window::Window;
use super::{Quadrature, gauss_on};
use crate::patch::{Patch, Trimmed};
use crate::primitive::Line;
use crate::{Bounds, Point};

/// The most points on a surface with many pieces, as a multiple of those on one piece.
const MULTIPLE: usize = 4;
/// How much closer the points on a small piece are than those of one Gauss rule over all pieces would be.
const DENSITY: f64 = 1.25;
/// The rule on this many pieces is never thinned, and so keeps its order.
const MOST_EXACT: usize = 32;
/// Fewer nodes than this along an axis cannot follow a curved edge.
const FEWEST_ON_TRIMMED: usize = 4;

/// The rule on the parts of some faces that lie in a box.
pub(super) fn rule(patches: &[&Patch], window: &Window, count: usize) -> Quadrature {
    let mut rule = Quadrature::default();
    let mut facets = Vec::new();
    let mut faces = Vec::new();
    for patch in patches {
        match patch {
            Patch::Trimmed(trimmed) => faces.extend(clip_trimmed(trimmed, window)),
            _ => facets.extend(Facet::new(patch).and_then(|facet| clip_facet(facet, window))),
        }
    }
    let quadrangles = Vec::from_iter(merge_coplanar(facets).iter().flat_map(Facet::quadrangles));
    let corners = quadrangles.iter().flat_map(|(corners, _)| *corners);
    let Some(hull) = Bounds::hull(corners.chain(faces.iter().flat_map(|face| [face.place.lower, face.place.upper])), 3)
    else {
        return rule;
    };

    // Many pieces share the points of a few, but a long piece needs enough of them along its length.
    let pieces = faces.len() + quadrangles.len();
    let fewest = (count as f64 * (MULTIPLE as f64 / pieces as f64).sqrt()) as usize;
    let count_along = |stretch: Point| {
        let share = hull.open_axes().map(|axis| stretch[axis].abs() / hull.extent(axis)).fold(0.0, f64::max);
        ((DENSITY * share * count as f64).ceil() as usize).max(fewest).clamp(1, count)
    };
    for face in &faces {
        let count = count_along(face.place.upper - face.place.lower).max(FEWEST_ON_TRIMMED).min(count);
        add_trimmed(&mut rule, face, window.tolerance, count);
    }
    for &(corners @ [a, b, c, d], normal) in &quadrangles {
        let counts = [count_along(b - a).max(count_along(c - d)), count_along(d - a).max(count_along(c - b))];
        add_quadrangle(&mut rule, corners, normal, counts);
    }
    let budget = MULTIPLE * count * count;
    if pieces > MOST_EXACT && rule.points.len() > 2 * budget { thin_out(&rule, &hull, budget) } else { rule }
}

fn clip_facet(facet: Facet, window: &Window) -> Option<Facet> {
    let place = window.for_flat_piece(&facet.bounds(), &facet.normal)?;
    facet.clipped(&place).filter(|part| part.area() > window.negligible() * part.bounds().diagonal() / 2.0)
}

fn clip_trimmed<'a>(trimmed: &'a Trimmed, window: &Window) -> Option<TrimmedFace<'a>> {
    let carrier = trimmed.carrier();
    let place = match carrier.plane() {
        Some(plane) => window.for_flat_piece(&carrier.bounds(), &plane.normal)?,
        None => window.flat_axis().is_none().then_some(window.bounds)?,
    };
    TrimmedFace::new(trimmed, &place)
}

/// The face as a graph over two axes, whose area element is the reciprocal of the normal's third component.
fn add_trimmed(rule: &mut Quadrature, face: &TrimmedFace, tolerance: f64, count: usize) {
    let Some(hull) = Bounds::hull(face.extremes(), 3) else { return };
    // A curved face is judged as if its box were a cube, so that a thin box is cut into layers across its width.
    let extents = face.place.upper - face.place.lower;
    let mut tilt = match face.shell {
        Shell::Plane(plane) => plane.normal.abs(),
        _ => face.tilt().component_mul(&extents).normalize(),
    };
    if let Shell::Tube(tube) = face.shell {
        // Layers across the tube cut its silhouettes squarely.
        tilt[tube.axis.direction.component_div(&extents).iamax()] = -0.5;
    }
    let inner = tilt.imax();
    let bounds = hull.with_interval(inner, face.place.grown(tolerance).interval(inner));
    if (0..3).any(|axis| axis != inner && bounds.extent(axis) <= tolerance.min(face.place.extent(axis) / 8.0)) {
        return;
    }
    tilt[inner] += 1.0;
    let mut sweep = Sweep::new(Window { bounds, tolerance }, tilt);
    sweep.add_face(face);
    sweep.run(
        count,
        |_| Graph { face, inner },
        |graph, foot, weight| {
            for point in graph.hits(foot) {
                let normal = face.shell.normal(&point);
                rule.push_with_normal(
                    point - face.shell.distance(&point) * normal,
                    weight / normal[inner].abs(),
                    normal,
                );
            }
        },
    );
}

/// A face as seen along the rays, which run along the axis `inner`.
struct Graph<'a> {
    face: &'a TrimmedFace<'a>,
    inner: usize,
}

impl Graph<'_> {
    fn hits(&self, foot: &Point) -> impl Iterator<Item = Point> {
        let ray = Line { origin: *foot, direction: Point::ith(self.inner, 1.0) };
        let [lower, upper] = self.face.place.interval(self.inner);
        let points = self.face.shell.crossings(&ray).map(move |length| ray.at(length));
        points.filter(move |point| (lower..=upper).contains(&point[self.inner]) && self.face.covers(point))
    }
}

impl Layer for Graph<'_> {
    fn is_occupied(&self, foot: &Point) -> bool {
        self.hits(foot).next().is_some()
    }
}

/// The product of Gauss rules under the bilinear map from the unit square.
fn add_quadrangle(rule: &mut Quadrature, [a, b, c, d]: [Point; 4], normal: Point, counts: [usize; 2]) {
    // One Gauss node would be off the centroid, and all facets of a regular mesh would err the same way.
    if counts == [1, 1] {
        let [first, second] = [b, d].map(|corner| (corner - a).cross(&(c - a)).norm() / 2.0);
        let centroid = a + (c - a + (first * (b - a) + second * (d - a)) / (first + second)) / 3.0;
        return rule.push_with_normal(centroid, first + second, normal);
    }
    let counts = counts.map(|count| count.max(2));
    for (s, s_weight) in gauss_on([0.0, 1.0], counts[0]) {
        let start = a + s * (b - a);
        let across = d + s * (c - d) - start;
        for (t, t_weight) in gauss_on([0.0, 1.0], counts[1]) {
            let jacobian = (b - a).lerp(&(c - d), t).cross(&across).norm();
            rule.push_with_normal(start + t * across, s_weight * t_weight * jacobian, normal);
        }
    }
}
