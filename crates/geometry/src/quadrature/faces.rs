//! Rules on faces in space.

use super::facet::Facet;
use super::shell::Shell;
use super::sweep::{Layer, Sweep};
use super::trimmed::TrimmedFace;
use super::window::Window;
use super::{Quadrature, gauss_on};
use crate::patch::{Patch, Trimmed};
use crate::primitive::Line;
use crate::{Bounds, Point};

/// The most points on a surface with many pieces, as a multiple of those on one piece.
const MULTIPLE: usize = 4;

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
    // The facets of a mesh that a ball or a cylinder trims share the points of a few faces.
    let share = (MULTIPLE as f64 / (faces.len() + facets.len()) as f64).min(1.0);
    let face_count = ((count as f64 * share.sqrt()).round() as usize).max(2).min(count);
    faces.iter().for_each(|face| add_trimmed(&mut rule, face, window.tolerance, face_count));
    add_facets(&mut rule, merge_coplanar(facets, window.tolerance), count);
    thin_out(rule, MULTIPLE * count * count, patches.len())
}

fn clip_facet(facet: Facet, window: &Window) -> Option<Facet> {
    let place = window.for_flat_piece(&facet.bounds(), &facet.normal)?;
    facet.clipped(&place).filter(|part| part.area() > window.least_margin() * part.bounds().diagonal() / 2.0)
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
    let mut tilt = face.tilt();
    if let Shell::Tube(tube) = face.shell {
        // Layers across the tube cut its silhouettes squarely.
        tilt[tube.axis.direction.iamax()] = -0.5;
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

fn merge_coplanar(facets: Vec<Facet>, _tolerance: f64) -> Vec<Facet> {
    facets
}

fn add_facets(rule: &mut Quadrature, facets: Vec<Facet>, count: usize) {
    let total: f64 = facets.iter().map(Facet::area).sum();
    for facet in &facets {
        let first = facet.corners[0];
        for i in (1..facet.corners.len() - 1).step_by(2) {
            let [b, c] = [i, i + 1].map(|i| facet.corners[i]);
            let d = facet.corners.get(i + 2).copied().unwrap_or(c);
            let share = (c - first).cross(&(d - b)).norm() / 2.0 / total;
            let count = ((count as f64 * (MULTIPLE as f64 * share).sqrt()) as usize).clamp(1, count);
            for (s, s_weight) in gauss_on([0.0, 1.0], count) {
                for (t, t_weight) in gauss_on([0.0, 1.0], count) {
                    let [near, far] = [first.lerp(&b, s), d.lerp(&c, s)];
                    let jacobian = (b - first).lerp(&(c - d), t).cross(&(far - near)).norm();
                    rule.push_with_normal(near + t * (far - near), s_weight * t_weight * jacobian, facet.normal);
                }
            }
        }
    }
}

fn thin_out(rule: Quadrature, _budget: usize, _patches: usize) -> Quadrature {
    rule
}
