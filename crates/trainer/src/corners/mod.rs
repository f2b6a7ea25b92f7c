//! Finds the corners at which a solution is likely to be singular, from the shapes and the boundary conditions.

mod boundary;
mod holes;
mod junctions;
mod onset;
mod singularity;

use holes::holes;
use rand::Rng;
use seamline_collocation::Slab;
use seamline_model::Term;
use seamline_nets::Corner;
use seamline_pde_zoo::Problem;
use seamline_sampling::Cloud;

use self::singularity::{SHARP, Singularity};
use crate::error::Error;
use crate::scales::Scales;

/// The largest exponent that a corner of a system is taken to have. A flow is singular at a right angle too.
const IN_A_SYSTEM: f64 = 1.5;

/// The most corners that one network takes as inputs.
const MOST_A_NETWORK: usize = 12;

/// The singularities of a problem. The default is none.
#[derive(Default)]
pub(crate) struct Corners {
    /// The singularities that last through time, strongest first.
    lasting: Vec<Singularity>,
    /// The layers that start at the first time, by subdomain.
    onsets: Vec<Option<onset::Onset>>,
}

impl Corners {
    pub(crate) fn find(slab: &Slab, scales: &Scales) -> Result<Self, Error> {
        let problem = slab.problem;
        let arms = boundary::arms(problem, scales);
        let mut found = boundary::corners(&arms, scales, 1e-7 * problem.geometry.bounds().diagonal());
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
        // A singular input does not repeat.
        let can_serve = |corner: &Corner| !corner.axes.iter().any(|axis| problem.periodic.contains(axis));
        for corner in own(|exponent| exponent < SHARP).chain(holes(problem, subdomain)).chain(mild).filter(can_serve) {
            let gap = |known: &Corner| (known.apex[0] - corner.apex[0]).hypot(known.apex[1] - corner.apex[1]);
            if !corners.iter().any(|known| known.axes == corner.axes && gap(known) < 1e-6 * region.bounds().diagonal())
            {
                corners.push(corner);
            }
            if corners.len() == MOST_A_NETWORK {
                break;
            }
        }
        corners
    }

    /// Moves some points of a term towards where a layer starts, and gives the [taper](Self::taper) of every point.
    pub(crate) fn crowd(
        &self,
        slab: &Slab,
        term: Term,
        cloud: &mut Cloud,
        order: usize,
        rng: &mut impl Rng,
    ) -> Vec<f64> {
        let subdomain = term.subdomains()[0];
        let mut factors = vec![1.0; cloud.len()];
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
        let bounds = problem.geometry.regions()[subdomain].bounds();
        let mut factors = vec![1.0; cloud.len()];
        let thickness = (0..bounds.dimension).map(|axis| bounds.extent(axis)).fold(f64::INFINITY, f64::min);
        let reach = thickness / 4.0;
        for found in self.lasting.iter().filter(|found| found.distance(&bounds.center()) < bounds.diagonal()) {
            // The factor must not fall so fast that a spurious source at the corner would go unseen.
            let exponent = if problem.fields.len() > 1 && found.exponent <= 2.0 {
                found.exponent.min(IN_A_SYSTEM)
            } else {
                found.exponent
            };
            let power = order.min(2) as f64 - exponent.max(1.25 - found.influence_exponent);
            if power <= 0.0 {
                continue;
            }
            for (point, factor) in factors.iter_mut().enumerate() {
                let closeness = found.distance(&cloud.position(point, bounds.dimension)) / reach;
                if closeness < 1.0 {
                    *factor = f64::min(*factor, closeness.powf(power));
                }
            }
        }
        if let Some(Some(onset)) = self.onsets.get(subdomain) {
            onset.taper(term, order, cloud, bounds.dimension, &mut factors);
        }
        factors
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
