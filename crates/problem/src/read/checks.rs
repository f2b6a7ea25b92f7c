//! Faults that show only when formulas and settings meet the geometry. Most are found by probing
//! with a fixed, even spread of points.

use std::collections::BTreeMap;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use seamline_expr::{Equation, Expr, Field, Partial, Var};
use seamline_geometry::{Region, Surface};
use seamline_sampling::{Cloud, Sequence, Spread};

use super::File;
use super::conditions::statements;
use super::layout::{Layout, Section};
use crate::diagnostics::Diagnostic;
use crate::problem::{BoundaryRule, Subdomain, describe};
use crate::selector::{Selector, evaluate};
use crate::settings::{InteriorSampling, SurfaceSampling};
use crate::yaml::Node;

/// The points that test the `where` of the rules, over all subdomains, and the least on a surface.
pub(super) const BOUNDARY_PROBES: usize = 32_768;
pub(super) const SURFACE_PROBES: usize = 64;
/// The points at which a formula is evaluated, in a subdomain or on a surface.
const FORMULA_PROBES: usize = 512;

/// How much of the boundary a rule gets.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    Nothing,
    /// It selects only what earlier rules have taken.
    Shadowed,
    Something,
}

impl File<'_> {
    /// Also notes which rules apply to each wall.
    pub(super) fn check(&self, layout: &Layout, subdomains: &mut [Subdomain]) {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let geometry = &layout.geometry;
        let mut probed = Vec::new();
        for (index, subdomain) in subdomains.iter().enumerate() {
            let section = &self.sections[layout.subdomains[index].1];
            let (region, surfaces) = (&geometry.regions()[index], &subdomain.walls[..]);
            self.check_grids(section, subdomain, region, surfaces);

            let count = BOUNDARY_PROBES / subdomains.len();
            let even = Spread { sequence: Sequence::LowDiscrepancy, span: layout.span() };
            let clouds = seamline_sampling::interior(region, FORMULA_PROBES, even, &mut rng).and_then(|inside| {
                Ok((inside, seamline_sampling::surfaces(surfaces, count, SURFACE_PROBES, even, &mut rng)?))
            });
            match clouds {
                Ok((inside, around)) => {
                    self.check_interior(section, subdomain, &inside);
                    self.check_first_time(layout, subdomain, inside);
                    probed.extend(surfaces.iter().zip(around).map(|(surface, points)| (subdomain, surface, points)));
                }
                Err(error) => {
                    let place = section.get("shape").or(self.root.get("domain")).unwrap_or(self.root.node);
                    return self.report.add(place.error(error.to_string()));
                }
            }
        }
        let mut shares = self.check_boundary(&subdomains[0].boundary, &probed).into_iter();
        subdomains.iter_mut().for_each(|q| q.shares = shares.by_ref().take(q.walls.len()).collect());
        self.check_interface_grids(layout, subdomains);
    }

    fn check_interior(&self, section: &Section<'_>, subdomain: &Subdomain, points: &Cloud) {
        if let Some(list) = self.equations(section) {
            self.check_equations(list, &subdomain.equations, points);
        }
        for (field, exact) in self.fields.iter().zip(&subdomain.exact) {
            if let Some((node, exact)) = self.exact().and_then(|map| map.get(field)).zip(exact.as_ref()) {
                self.check_finite(node, exact, points);
            }
        }
    }

    fn check_first_time(&self, layout: &Layout, subdomain: &Subdomain, mut points: Cloud) {
        if let Some((list, [first, _])) = self.root.get("initial").zip(layout.span()) {
            points.coordinates[self.coordinates.len()].fill(first);
            self.check_equations(list, &subdomain.initial, &points);
        }
    }

    /// Returns the share of each surface that each rule takes.
    fn check_boundary(
        &self,
        rules: &[BoundaryRule],
        probed: &[(&Subdomain, &Surface, Cloud)],
    ) -> Vec<BTreeMap<usize, f64>> {
        let nodes = self.root.get("boundary").map_or(&[][..], Node::items);
        let mut reach = vec![Reach::Nothing; nodes.len()];
        let mut uncovered = None;
        let mut shares = vec![BTreeMap::new(); probed.len()];
        for ((subdomain, surface, points), shares) in probed.iter().zip(&mut shares) {
            let owners = subdomain.rules_at(surface, points);
            let owned_by = |rule| (0..points.len()).filter(|&i| owners[i] == rule).collect::<Vec<_>>();
            let free = owned_by(None);
            uncovered = uncovered.or(free.get(free.len() / 2).map(|&i| points.row(i)));
            for (index, (rule, node)) in subdomain.boundary.iter().zip(nodes).enumerate() {
                let owned = owned_by(Some(index));
                if let Some(list) = node.get("condition").filter(|_| !owned.is_empty()) {
                    reach[index] = Reach::Something;
                    shares.insert(index, owned.len() as f64 / points.len() as f64);
                    let spread = owned.iter().copied().step_by(owned.len().div_ceil(FORMULA_PROBES));
                    self.check_equations(list, &rule.conditions, &points.select(&spread.collect::<Vec<_>>()));
                } else if rule.selector.select(surface, points).contains(&true) {
                    reach[index] = reach[index].max(Reach::Shadowed);
                }
            }
        }
        let first_for_all = rules.iter().position(|rule| matches!(rule.selector, Selector::All));
        // The first rule for all the rest does no harm if there is no rest, unless there is no boundary at all.
        let used = (0..nodes.len()).filter(|&index| Some(index) != first_for_all || probed.is_empty());
        for diagnostic in used.filter_map(|index| self.idle_rule(&nodes[index], &rules[index], reach[index])) {
            self.report.add(diagnostic);
        }
        if let Some(point) = uncovered {
            let message = format!("no condition covers the boundary at {}", self.describe(&point));
            let help = "a last rule without `where` covers the rest; `condition: []` leaves it free";
            let place = self.root.node.entry("boundary").map_or(&self.root.node.place, |entry| &entry.place);
            self.report.add(Diagnostic::new(message).at(place.clone()).with_help(help));
        }
        shares
    }

    fn idle_rule(&self, node: &Node, rule: &BoundaryRule, reach: Reach) -> Option<Diagnostic> {
        const NOTHING: &str = "this selects no part of the boundary";
        let time = Var::Coordinate(self.coordinates.len());
        let is_in_time = matches!(&rule.selector, Selector::Test(test) if test.vars().contains(&time));
        let is_periodic = self.root.get("periodic").is_some_and(|axes| !axes.is_empty());
        let (message, help) = match reach {
            Reach::Something => return None,
            Reach::Nothing if is_in_time => {
                (NOTHING, "rules are for the boundary in space, over stretches of time; the first time has `initial`")
            }
            Reach::Nothing if is_periodic => {
                (NOTHING, "compare it with the shapes; the ends that `periodic` joins take no rule")
            }
            Reach::Nothing => {
                (NOTHING, "compare it with the shapes; a condition at a single point belongs in `points`")
            }
            Reach::Shadowed => (
                "earlier rules already take all that this one selects",
                "the first match wins: move this rule up, or list several conditions in one rule",
            ),
        };
        Some(node.get("where").unwrap_or(node).error(message).with_help(help))
    }

    /// Checks each equation of a list that has been read.
    pub(super) fn check_equations(&self, list: &Node, equations: &[Equation], points: &Cloud) {
        for (statement, equation) in statements(list).iter().zip(equations) {
            self.check_finite(statement.node, &equation.residual(), points);
        }
    }

    /// Refuses a formula that is not finite at one of the points, whatever the fields and the unknowns are.
    fn check_finite(&self, node: &Node, formula: &Expr, points: &Cloud) {
        let as_field = |index| Var::Field(Field { side: 1, index, partial: Partial::VALUE }).into();
        let formula =
            formula.substitute(|var| if let Var::Unknown(index) = var { Some(as_field(index)) } else { None });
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
        let (name, sampling) = (&subdomain.name, &subdomain.sampling);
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
