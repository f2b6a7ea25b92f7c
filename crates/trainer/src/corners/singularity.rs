//! A place at which a solution has an unbounded derivative.

use seamline_geometry::{Point, Region};
use seamline_nets::Corner;

/// The exponent below which a corner is sharp: nearly that of a right angle.
pub(super) const SHARP: f64 = 1.9;

/// The shortest distance at which a branch cut is tested, as a fraction of the subdomain's size.
const TOUCHING: f64 = 1e-4;

/// A corner, or in 3D an edge between faces of boxes.
#[derive(Clone, Debug)]
pub(super) struct Singularity {
    /// The two axes of the plane across the edge.
    pub(super) axes: [usize; 2],
    /// The two ends of the edge. In 2D they are one point.
    pub(super) edge: [Point; 2],
    /// The unit vector along the bisector, into the domain.
    pub(super) inward: Point,
    /// Near it the solution goes as the distance to this power.
    pub(super) exponent: f64,
    /// The effect of a source near it goes as the distance to this power: zero unless a value is given there.
    pub(super) influence_exponent: f64,
    /// The one subdomain that `inward` is meant for, if it is not for all.
    pub(super) subdomain: Option<usize>,
}

impl Singularity {
    pub(super) fn distance(&self, point: &Point) -> f64 {
        (point - point.sup(&self.edge[0]).inf(&self.edge[1])).norm()
    }

    /// The singularity as a network's input, if it is near the network's region, with a branch cut that keeps out of the region.
    pub(super) fn input(&self, region: &Region) -> Option<Corner> {
        let bounds = region.bounds();
        let radius = bounds.extent(self.axes[0]).hypot(bounds.extent(self.axes[1]));
        let nearest = self.edge[0].lerp(&self.edge[1], 0.5).sup(&bounds.lower).inf(&bounds.upper);
        if self.distance(&nearest) > 0.1 * radius {
            return None;
        }
        let third = 3 - self.axes[0] - self.axes[1];
        let first_inside = |from: f64, to: f64| {
            let enters = |distance: &f64| {
                let mut point = self.edge[0] - self.inward * *distance * radius;
                (0..16).any(|level| {
                    point[third] = from + (to - from) * (f64::from(level) + 0.5) / 16.0;
                    region.contains(&point)
                })
            };
            (0..=1000).map(|step| TOUCHING * 1.01f64.powi(step)).find(enters)
        };
        let mut clearance = first_inside(bounds.lower[third], bounds.upper[third]);
        let mut ends = [None; 2];
        if clearance == Some(TOUCHING) && self.exponent < SHARP {
            // The edge's line goes on into the solid.
            let [from, to] = self.edge.map(|end| end[third]);
            clearance = first_inside(from, to);
            ends = [(from > bounds.lower[third]).then_some(from), (to < bounds.upper[third]).then_some(to)];
        }
        let [apex, inward] = [self.edge[0], self.inward * radius].map(|vector| self.axes.map(|axis| vector[axis]));
        let shortness = clearance.map_or(0.0, |distance| 2.0 / distance);
        (clearance != Some(TOUCHING)).then_some(Corner {
            axes: self.axes,
            apex,
            inward,
            shortness,
            exponent: self.exponent,
            ends,
        })
    }
}
