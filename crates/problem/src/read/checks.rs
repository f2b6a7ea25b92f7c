//! Faults that show only when formulas and settings meet the geometry. Most are found by probing
//! with a fixed, even spread of points.

use std::collections::BTreeSet;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use seamline_expr::{Equation, Expr, Field, Partial, Var};
use seamline_geometry::{Region, Surface};
use seamline_sampling::{Cloud, Sequence, Spread};

use super::File;
use super::conditions::written_conditions;
use super::layout::{Layout, Section};
use crate::problem::describe;
use crate::selector::evaluate;
use crate::settings::{InteriorSampling, SurfaceSampling};
use crate::subdomain::{Subdomain, SubdomainParts};
use crate::yaml::Node;

/// The points that test the `where` of the rules, over all subdomains.
pub(super) const BOUNDARY_PROBES: usize = 32_768;
/// The points at which a formula is evaluated, in a subdomain or on a surface.
pub(super) const FORMULA_PROBES: usize = 512;

/// The least number of probes on each of so many surfaces: 64, and down to 4 where there are thousands.
pub(super) fn least_probes(surfaces: usize) -> usize {
    (BOUNDARY_PROBES / surfaces.max(1)).clamp(4, 64)
}

impl File<'_> {
    /// Checks formulas, grids and rules against the geometry, and notes which rules apply to each wall.
    pub(super) fn check_by_probing(&self, layout: &Layout, subdomains: &mut [Subdomain]) {
        if let Some(convex) = &layout.convex {
            return self.probe_convex(layout, convex, &mut subdomains[0]);
        }
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let even = Spread { sequence: Sequence::LowDiscrepancy, span: layout.span() };
        let count = BOUNDARY_PROBES / subdomains.len();
        let mut probes = Vec::new();
        for (index, subdomain) in subdomains.iter().enumerate() {
            let section = &self.sections[layout.subdomains[index].1];
            let region = &layout.geometry.regions()[index];
            let walls = &subdomain.walls;
            self.check_grids(section, subdomain, region, walls);

            let clouds = seamline_sampling::interior(region, FORMULA_PROBES, even, &mut rng).and_then(|inside| {
                Ok((inside, seamline_sampling::surfaces(walls, count, least_probes(walls.len()), even, &mut rng)?))
            });
            match clouds {
                Ok((inside, on_walls)) => {
                    self.check_interior(section, subdomain, &inside);
                    self.check_first_time(layout, subdomain, inside);
                    probes.push(on_walls);
                }
                Err(error) => {
                    let place = section.get("shape").or(self.root.get("domain")).unwrap_or(self.root.node);
                    return self.report.add(place.error(error.to_string()));
                }
            }
        }
        self.free_the_axis(layout, subdomains, &probes);
        if self.has_confined_fields() {
            let at_ends = self.end_fields(layout, subdomains);
            self.confine_rules(subdomains);
            self.check_coverage(subdomains, &probes, &at_ends.rules);
            self.check_confined_rules(subdomains, at_ends.conditions);
        } else {
            self.check_coverage(subdomains, &probes, &BTreeSet::new());
        }
        self.check_interface_grids(layout, subdomains);
    }

    pub(super) fn check_interior(&self, section: &Section<'_>, subdomain: &Subdomain, points: &Cloud) {
        if let Some(list) = self.equations(section) {
            self.check_equations(list, &subdomain.equations, points);
        }
        self.check_by_field(self.root.get("guess"), &subdomain.guess, points);
        self.check_by_field(self.exact(), &subdomain.exact, points);
    }

    /// Checks the formulas that have been read from a map of fields.
    fn check_by_field(&self, map: Option<&Node>, formulas: &[Option<Expr>], points: &Cloud) {
        for field in self.declared.fields() {
            for index in field.components.clone() {
                let node = map.and_then(|map| map.get(&field.name).or(map.get(&self.fields[index])));
                if let Some((node, formula)) = node.zip(formulas[index].as_ref()) {
                    self.check_finite(node, formula, points);
                }
            }
        }
    }

    pub(super) fn check_first_time(&self, layout: &Layout, subdomain: &Subdomain, mut points: Cloud) {
        if let Some((list, [first, _])) = self.root.get("initial").zip(layout.span()) {
            points.coordinates[self.coordinates.len()].fill(first);
            self.check_equations(list, &subdomain.initial, &points);
        }
    }

    /// Checks each equation of a list that has been read.
    pub(super) fn check_equations(&self, list: &Node, equations: &[Equation], points: &Cloud) {
        let written = written_conditions(list);
        for equation in equations {
            self.check_finite(written[equation.item].node, &equation.residual(), points);
        }
    }

    /// Refuses a formula that is not finite at one of the points, whatever the fields and the unknowns are.
    fn check_finite(&self, node: &Node, formula: &Expr, points: &Cloud) {
        self.check_within_tables(node, formula, points);
        // An unknown or an integral is treated as one more field, of the side that only interfaces have.
        let as_field = |index| Var::Field(Field { side: 1, index, partial: Partial::VALUE }).into();
        let formula = formula.substitute(|var| match var {
            Var::Unknown(index) => Some(as_field(index)),
            Var::Integral(index) => Some(as_field(self.unknowns.len() + index)),
            _ => None,
        });
        // Neither test is enough alone: an `if` may guard the known parts, and a trial value of the
        // fields may be outside the range of a logarithm.
        let trial = formula.substitute(|var| matches!(var, Var::Field(_)).then(|| 0.5.into()));
        let values = evaluate(&[trial], points).remove(0);
        let suspects: Vec<usize> = (0..points.len()).filter(|&i| !values[i].is_finite()).collect();
        let suspects = points.select(&suspects);
        let mut known_parts = Vec::new();
        let _ = formula.extract_data(&mut known_parts);
        let parts = evaluate(&known_parts, &suspects);
        let Some(index) = (0..suspects.len()).find(|&i| parts.iter().any(|part| !part[i].is_finite())) else {
            return;
        };
        let text = node.as_text().filter(|text| text.len() <= 60);
        let subject = text.map_or("this formula".to_owned(), |text| format!("`{text}`"));
        let message = format!("{subject} is not a finite number at {}", self.describe(&suspects.row(index)));
        let help = "look for a root or a logarithm of a negative number, or a division by zero";
        self.report.add_once_here(node.error(message).with_help(help));
    }

    fn check_grids(&self, section: &Section<'_>, subdomain: &Subdomain, region: &Region, surfaces: &[Surface]) {
        let SubdomainParts { name, sampling, .. } = &subdomain.parts;
        let layers = self.layers(section, "sampling");
        if matches!(sampling.interior, Some(InteriorSampling::Grid(_))) && region.as_box().is_none() {
            self.refuse_grid(layers.get("interior"), &format!("`{name}` is not a box"));
        }
        if matches!(sampling.boundary, Some(SurfaceSampling::Grid(_))) && !are_faces(surfaces) {
            self.refuse_grid(layers.get("boundary"), &format!("the boundary of `{name}` is curved or slanted"));
        }
    }

    fn check_interface_grids(&self, layout: &Layout, subdomains: &[Subdomain]) {
        let node = self.root.get("sampling").and_then(|sampling| sampling.get("interface"));
        let (Some(node), Some(SurfaceSampling::Grid(count))) = (node, subdomains[0].sampling.interface) else {
            return;
        };
        for interface in layout.geometry.interfaces() {
            let [first, second] = interface.between.map(|index| &subdomains[index].name);
            if !are_faces(&interface.surfaces) {
                let cause = format!("the interface of `{first}` and `{second}` is curved or slanted");
                self.refuse_grid(Some(node), &cause);
            }
            if let Some(overlap) = &interface.overlap {
                self.report.limit_grid(node, std::iter::repeat_n(count, self.variables.len()));
                if overlap.as_box().is_none() {
                    self.refuse_grid(Some(node), &format!("the overlap of `{first}` and `{second}` is not a box"));
                }
            }
        }
    }

    fn refuse_grid(&self, node: Option<&Node>, cause: &str) {
        let error = node.unwrap_or(self.root.node).error(format!("a grid does not fit, as {cause}"));
        self.report.add_once_here(error.with_help("give a count of scattered points instead"));
    }

    pub(super) fn describe(&self, point: &[f64]) -> String {
        describe(&self.variables, point)
    }
}

fn are_faces(surfaces: &[Surface]) -> bool {
    surfaces.iter().all(|surface| surface.as_box().is_some())
}
