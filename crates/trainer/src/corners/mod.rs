//! Finds the corners at which a solution is likely to be singular, from the shapes and the boundary conditions.

mod boundary;
mod holes;
mod junctions;
mod onset;

use holes::holes;
use rand::Rng;
use seamline_collocation::Slab;
use seamline_geometry::{Point, Region};
use seamline_model::Term;
use seamline_nets::Corner;
use seamline_pde_zoo::Problem;
use seamline_sampling::Cloud;

use crate::error::Error;
use crate::scales::Scales;

/// The exponent below which a corner is sharp: nearly that of a right angle.
const SHARP: f64 = 1.9;

/// The largest exponent that a corner of a system is taken to have. A flow is singular at a right angle too.
const IN_A_SYSTEM: f64 = 1.5;

/// The shortest distance at which a branch cut is tested, as a fraction of the subdomain's size.
const TOUCHING: f64 = 1e-4;

/// The most corners that one network takes as inputs.
const MOST_A_NETWORK: usize = 12;

/// A corner, or in 3D an edge between faces of boxes.
#[derive(Clone, Debug)]
struct Singularity {
    axes: [usize; 2],
    edge: [Point; 2],
    inward: Point,
    /// Near it the solution goes as the distance to this power.
    exponent: f64,
    /// The effect of a source near it goes as the distance to this power: zero unless a value is given there.
    influence_exponent: f64,
    /// The one subdomain that `inward` is meant for, if it is not for all.
    subdomain: Option<usize>,
}

/// The singularities of a problem.
pub(crate) struct Corners {
    /// Those that last, strongest first.
    lasting: Vec<Singularity>,
    /// Those at the first time, by subdomain.
    onsets: Vec<Option<onset::Onset>>,
}

impl Corners {
    pub(crate) fn find(slab: &Slab, scales: &Scales) -> Result<Self, Error> {
        let problem = slab.problem;
        let (arms, tolerance) = (boundary::arms(problem, scales), 1e-7 * problem.geometry.bounds().diagonal());
        let pairs = arms.iter().enumerate().flat_map(|(index, a)| arms[..index].iter().map(move |b| (a, b)));
        let mut found: Vec<Singularity> = pairs.filter_map(|(a, b)| a.meet(b, scales, tolerance)).collect();
        found.extend(junctions::find(problem, scales, &arms));
        found.sort_by(|a, b| a.exponent.total_cmp(&b.exponent));
        Ok(Self { lasting: found, onsets: onset::find(slab, scales)? })
    }

    /// Inputs for a subdomain's network: its sharp corners, its holes and, last and if asked for, its `mild` corners.
    pub(crate) fn inputs(&self, problem: &Problem, subdomain: usize, mild: bool) -> Vec<Corner> {
        let region = &problem.geometry.regions()[subdomain];
        let own = |wanted: fn(f64) -> bool| {
            self.lasting
                .iter()
                .filter(move |found| wanted(found.exponent) && found.subdomain.is_none_or(|only| only == subdomain))
                .filter_map(|found| found.input(region))
        };
        let mild = own(|exponent| (SHARP..=2.0).contains(&exponent)).filter(|_| mild);
        let mut corners: Vec<Corner> = Vec::new();
        for corner in own(|exponent| exponent < SHARP).chain(holes(problem, subdomain)).chain(mild) {
            let gap = |known: &Corner| (known.apex[0] - corner.apex[0]).hypot(known.apex[1] - corner.apex[1]);
            if !corners.iter().any(|known| known.axes == corner.axes && gap(known) < 1e-6 * region.bounds().diagonal())
            {
                corners.push(corner);
            }
        }
        // A singular input does not repeat.
        corners.retain(|corner| !corner.axes.iter().any(|axis| problem.periodic.contains(axis)));
        corners.truncate(MOST_A_NETWORK);
        corners
    }

    /// The [tapers](Self::taper) of points to train on, some of which it first moves to where a layer is born.
    pub(crate) fn crowd(
        &self,
        slab: &Slab,
        term: Term,
        cloud: &mut Cloud,
        order: usize,
        rng: &mut impl Rng,
    ) -> Vec<f64> {
        let (subdomain, mut factors) = (term.subdomains()[0], vec![1.0; cloud.len()]);
        let is_at_points = matches!(term, Term::Boundary(_) | Term::Interface(_)) && cloud.normals.is_empty();
        if let Some(Some(onset)) = self.onsets.get(subdomain).filter(|_| slab.past.is_none() && !is_at_points) {
            onset.crowd(&slab.problem.geometry.regions()[subdomain], cloud, &mut factors, rng);
        }
        self.taper(slab.problem, term, cloud, order).iter().zip(factors).map(|(taper, factor)| taper * factor).collect()
    }

    /// For each point, a factor that takes a misfit with derivatives of `order` to zero at the corners, as fast
    /// as such derivatives of a singular solution grow there. What happens that close has next to no effect.
    pub(crate) fn taper(&self, problem: &Problem, term: Term, cloud: &Cloud, order: usize) -> Vec<f64> {
        let subdomain = term.subdomains()[0];
        let (bounds, mut factors) = (problem.geometry.regions()[subdomain].bounds(), vec![1.0; cloud.len()]);
        let thickness = (0..bounds.dimension).map(|axis| bounds.extent(axis)).fold(f64::INFINITY, f64::min);
        let reach = thickness / 4.0;
        for found in self.lasting.iter().filter(|found| found.distance(&bounds.center()) < bounds.diagonal()) {
            // It must not fall so fast that a source could hide at the corner.
            let exponent = if problem.fields.len() > 1 && found.exponent <= 2.0 {
                found.exponent.min(IN_A_SYSTEM)
            } else {
                found.exponent
            };
            let power = order.min(2) as f64 - exponent.max(1.25 - found.influence_exponent);
            for (point, factor) in factors.iter_mut().enumerate().filter(|_| power > 0.0) {
                let closeness = found.distance(&cloud.position(point, bounds.dimension)) / reach;
                if closeness < 1.0 {
                    *factor = f64::min(*factor, closeness.powf(power));
                }
            }
        }
        if let Some(Some(onset)) = self.onsets.get(subdomain) {
            onset.taper(term, order, (cloud, bounds.dimension), &mut factors);
        }
        factors
    }
}

impl Singularity {
    fn distance(&self, point: &Point) -> f64 {
        (point - point.sup(&self.edge[0]).inf(&self.edge[1])).norm()
    }

    /// As an input for a region that it is near, with a branch cut that keeps out of the region.
    fn input(&self, region: &Region) -> Option<Corner> {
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
        let (mut clearance, mut ends) = (first_inside(bounds.lower[third], bounds.upper[third]), [None; 2]);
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

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use seamline_pde_zoo::Source;

    use super::*;

    /// The exponents of the first subdomain's inputs, to four places.
    fn exponents(text: &str) -> Vec<f64> {
        let problem = Source::from_text("test", text, ".").load().unwrap();
        let slab = Slab::whole(&problem);
        let inputs = Corners::find(&slab, &Scales::estimate(&slab).unwrap()).unwrap().inputs(&problem, 0, false);
        inputs.iter().map(|corner| (corner.exponent * 1e4).round() / 1e4).collect()
    }

    #[test]
    fn a_boundary_has_jumps_changes_of_condition_sharp_corners_and_holes() {
        let text = "
            coordinates: [x, y]
            domain:
              difference:
                - {box: {x: [-1, 1], y: [-1, 1]}}
                - {box: {x: [0, 1], y: [0, 1]}}
                - {ball: {center: [-0.5, -0.5], radius: 0.2}}
            equations: [lap(u) = 0]
            boundary:
              - {where: y == 1, condition: u = 1}
              - {where: y == -1 and abs(x) < 0.3, condition: dn(u) = 0}
              - {condition: u = 0}";
        assert_eq!(exponents(text), [0.0, 0.0, 0.5, 0.5, 0.6667, -1.0]);
    }

    /// Kellogg's exponent for a checkerboard is 4 atan(sqrt(k1 / k2)) / pi.
    #[test]
    fn a_checkerboard_has_kelloggs_exponent() {
        let text = "
            coordinates: [x, y]
            subdomains:
              a: {shape: {box: {x: [-1, 0], y: [-1, 0]}}, parameters: {k: 9}}
              b: {shape: {box: {x: [0, 1], y: [-1, 0]}}, parameters: {k: 1}}
              c: {shape: {box: {x: [-1, 0], y: [0, 1]}}, parameters: {k: 1}}
              d: {shape: {box: {x: [0, 1], y: [0, 1]}}, parameters: {k: 9}}
            equations: [div(k*grad(u)) = 1]
            boundary: [{condition: u = 0}]";
        let found = exponents(text);
        assert!(found.len() == 1 && (found[0] - 4.0 * (1.0f64 / 3.0).atan() / PI).abs() < 2e-4, "{found:?}");
        assert_eq!(exponents(&text.replace("k: 9", "k: 1")), [0.0; 0]);
    }
}
