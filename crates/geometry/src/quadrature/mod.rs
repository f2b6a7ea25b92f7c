//! Quadrature on the part of a region or a surface that lies in a box.
//!
//! Volumes are integrated one axis after another. Rays along the inner axis are cut exactly by the outline. The other
//! axes are broken into bands wherever the pattern of those cuts changes, so that each band has a smooth integrand.

mod bands;
mod curves;
mod cut;
mod faces;
mod facet;
mod gauss;
mod shell;
mod sweep;
mod thinning;
mod trimmed;
mod volume;
mod window;
mod wire;

pub(crate) use gauss::gauss_on;
pub use gauss::{MAX_GAUSS_NODES, gauss_legendre};

use crate::patch::Patch;
use crate::{Bounds, Point, Region, Surface};
use cut::Cut;
use window::Window;

/// The cosine of the turn, 20 degrees, from which a vertex or an edge is a corner and not a step along a curve.
const CORNER_COSINE: f64 = 0.9397;

/// A rule that approximates an integral by a weighted sum over points.
#[derive(Clone, Debug, Default)]
pub struct Quadrature {
    /// Where to evaluate the integrand.
    pub points: Vec<Point>,
    /// A positive weight for each point.
    pub weights: Vec<f64>,
    /// On a surface, the unit normal at each point. Otherwise empty.
    pub normals: Vec<Point>,
}

/// Where in a box a region lies.
#[derive(Clone, Copy, Debug)]
pub struct Clip {
    /// The tight box around the part of the region in the box.
    pub bounds: Bounds,
    /// Whether the region fills `bounds`.
    pub is_full: bool,
}

impl Quadrature {
    fn push(&mut self, point: Point, weight: f64) {
        if weight > 0.0 {
            self.points.push(point);
            self.weights.push(weight);
        }
    }

    fn push_with_normal(&mut self, point: Point, weight: f64, normal: Point) {
        self.push(point, weight);
        self.normals.resize(self.points.len(), normal);
    }

    /// The product of Gauss rules along the axes of a box that are not flat.
    fn tensor(bounds: &Bounds, count: usize) -> Self {
        let mut rule = Self { points: vec![bounds.lower], weights: vec![1.0], normals: Vec::new() };
        for axis in bounds.open_axes() {
            let Self { points, weights, .. } = std::mem::take(&mut rule);
            for (mut point, weight) in points.into_iter().zip(weights) {
                for (node, factor) in gauss_on(bounds.interval(axis), count) {
                    point[axis] = node;
                    rule.push(point, weight * factor);
                }
            }
        }
        rule
    }
}

impl Region {
    /// Where in a box the region lies. `None` if they share no volume: contact within the tolerance does not count.
    pub fn clip(&self, cell: &Bounds) -> Option<Clip> {
        let is_solid = (0..cell.dimension).all(|axis| !cell.is_flat(axis));
        is_solid.then(|| Cut::new(self, cell)).flatten()?.clip()
    }

    /// A rule for the part of the region in a box, with `count` Gauss points along each axis of each smooth piece.
    ///
    /// Where there are many pieces, they share a few times as many points as one would get.
    ///
    /// A box that is flat along one axis gives the section: the part of the box that has the region on both sides,
    /// weighted by its length or area, or by 1 on a line.
    pub fn quadrature(&self, cell: &Bounds, count: usize) -> Quadrature {
        Cut::new(self, cell).map_or_else(Quadrature::default, |cut| cut.quadrature(count))
    }
}

impl Surface {
    /// A rule for the part of the surface in a closed box, with `count` Gauss points along each axis of each smooth
    /// piece. Where there are many pieces, they share a few times as many points as one would get.
    ///
    /// A flat face counts if it is within the tolerance of the box. If the box is flat along an axis, only what lies
    /// in that plane counts.
    pub fn quadrature(&self, cell: &Bounds, count: usize) -> Quadrature {
        let window = Window { bounds: *cell, tolerance: self.tolerance };
        let mut rule = match &self.patch {
            Patch::Aligned { bounds, axis } => aligned_rule(bounds, *axis, &window, count),
            Patch::Arc { curve, angles } => curves::arc_rule(curve, *angles, &window, count),
            patch => {
                let mut patches = Vec::new();
                patch.gather(&cell.grown(self.tolerance), &mut patches);
                let rule = if self.dimension() == 2 { curves::chain_rule } else { faces::rule };
                rule(&patches, &window, count)
            }
        };
        rule.normals.iter_mut().for_each(|normal| *normal *= self.sign);
        rule
    }

    /// In the plane, the ends of an open curve and the vertices at which a chain of edges turns by more than
    /// 20 degrees. In other dimensions there are none.
    pub fn corners(&self) -> Vec<Point> {
        curves::corners(&self.patch, self.tolerance)
    }
}

/// The rule for a point, segment or rectangle whose normal is the positive direction of an axis.
fn aligned_rule(face: &Bounds, axis: usize, window: &Window, count: usize) -> Quadrature {
    let normal = Point::ith(axis, 1.0);
    let part = window.for_flat_piece(face, &normal).and_then(|place| face.intersection(place));
    let has_measure = |part: &Bounds| face.open_axes().all(|axis| part.extent(axis) > window.margin(axis));
    let mut rule = part.filter(has_measure).map_or_else(Quadrature::default, |part| Quadrature::tensor(&part, count));
    rule.normals.resize(rule.points.len(), normal);
    rule
}
