//! Whether every part of the boundary has a rule, and every rule a part. Both are found by probing with points.

use std::collections::{BTreeMap, BTreeSet};

use seamline_expr::Var;
use seamline_geometry::Surface;
use seamline_sampling::Cloud;

use super::File;
use super::checks::FORMULA_PROBES;
use crate::diagnostics::Diagnostic;
use crate::limits;
use crate::selector::{Selector, first_matches};
use crate::subdomain::{BoundaryRule, Subdomain};
use crate::yaml::Node;

impl File<'_> {
    /// Checks the rules on `probes`, a cloud for each wall of each subdomain, and notes which apply to each wall.
    /// `at_ends` are the rules that apply where a field ends at a neighbour.
    pub(super) fn check_coverage(
        &self,
        subdomains: &mut [Subdomain],
        probes: &[Vec<Cloud>],
        at_ends: &BTreeSet<usize>,
    ) {
        let nodes = self.root.get("boundary").map_or(&[][..], Node::items);
        let mut uncovered = None;
        for (subdomain, clouds) in subdomains.iter_mut().zip(probes) {
            let owners =
                first_matches(subdomain.boundary.iter().map(|rule| &rule.selector), &probed(subdomain, clouds));
            // By rule, the points at which its conditions are evaluated.
            let mut samples = BTreeMap::<usize, Cloud>::new();
            for (points, owners) in clouds.iter().zip(owners) {
                let mut owned = BTreeMap::<Option<usize>, Vec<usize>>::new();
                owners.into_iter().enumerate().for_each(|(point, rule)| owned.entry(rule).or_default().push(point));
                uncovered = uncovered.or_else(|| owned.get(&None).map(|free| points.row(free[free.len() / 2])));
                let mut shares = BTreeMap::new();
                for (rule, owned) in owned.into_iter().filter_map(|(rule, owned)| Some((rule?, owned))) {
                    shares.insert(rule, owned.len() as f64 / points.len() as f64);
                    let spread = Vec::from_iter(owned.iter().copied().step_by(owned.len().div_ceil(FORMULA_PROBES)));
                    samples.entry(rule).or_default().append(points.select(&spread));
                }
                subdomain.parts.shares.push(shares);
            }
            for (rule, points) in samples {
                if let Some(list) = subdomain.boundary[rule].item.and_then(|item| nodes[item].get("condition")) {
                    self.check_equations(list, &subdomain.boundary[rule].conditions, &points);
                }
            }
        }
        self.refuse_idle_rules(nodes, subdomains, probes, at_ends);
        if let Some(point) = uncovered {
            self.refuse_uncovered(&point);
        }
    }

    /// Reports a point of the boundary that no rule takes.
    pub(super) fn refuse_uncovered(&self, point: &[f64]) {
        let message = format!("no condition covers the boundary at {}", self.describe(point));
        let help = "a last rule without `where` covers the rest; `condition: []` leaves it free";
        let place = self.root.node.entry("boundary").map_or(&self.root.node.place, |entry| &entry.place);
        self.report.add(Diagnostic::new(message).at(place.clone()).with_help(help));
    }

    /// Refuses the rules that have no share of any wall.
    fn refuse_idle_rules(
        &self,
        nodes: &[Node],
        subdomains: &[Subdomain],
        probes: &[Vec<Cloud>],
        at_ends: &BTreeSet<usize>,
    ) {
        let rules = &subdomains[0].boundary;
        let mut is_used = vec![false; rules.len()];
        for &rule in subdomains.iter().flat_map(|subdomain| &subdomain.shares).flat_map(BTreeMap::keys).chain(at_ends) {
            is_used[rule] = true;
        }
        // The first rule for all the rest does no harm if there is no rest, unless there is no boundary at all.
        let has_boundary = subdomains.iter().any(|subdomain| !subdomain.walls.is_empty());
        let takes_rest =
            |rule: &usize| subdomains.iter().any(|own| matches!(own.boundary[*rule].selector, Selector::All));
        let harmless = (0..rules.len()).find(takes_rest).filter(|_| has_boundary);
        let idle = (0..rules.len()).filter(|&rule| !is_used[rule] && Some(rule) != harmless);
        for (rule, item) in idle.filter_map(|rule| Some((rule, rules[rule].item?))).take(limits::DIAGNOSTICS) {
            let is_shadowed = subdomains.iter().zip(probes).any(|(subdomain, clouds)| {
                let matches = first_matches([&subdomain.boundary[rule].selector], &probed(subdomain, clouds));
                matches.iter().flatten().any(Option::is_some)
            });
            self.report.add(self.idle_rule(&nodes[item], &rules[rule], is_shadowed));
        }
    }

    /// Why a rule applies nowhere. It `is_shadowed` if it selects only what earlier rules have taken.
    pub(super) fn idle_rule(&self, node: &Node, rule: &BoundaryRule, is_shadowed: bool) -> Diagnostic {
        let node = node.get("where").unwrap_or(node);
        if is_shadowed {
            let help = "the first match wins: move this rule up, or list several conditions in one rule";
            return node.error("earlier rules already take all that this one selects").with_help(help);
        }
        let time = Var::Coordinate(self.coordinates.len());
        let help = if matches!(&rule.selector, Selector::Test(test) if test.vars().contains(&time)) {
            "rules are for the boundary in space, over stretches of time; the first time has `initial`; for a condition at the \
             end, write the problem in the time that is left"
        } else if self.has_confined_fields() {
            "a rule applies only where its fields live, and on an interface only to those that end there"
        } else if self.root.get("periodic").is_some_and(|axes| !axes.is_empty()) {
            "compare it with the shapes; the ends that `periodic` joins take no rule"
        } else {
            "compare it with the shapes; a condition at a single point belongs in `points`"
        };
        node.error("this selects no part of the boundary").with_help(help)
    }
}

/// Each wall of a subdomain with its cloud.
fn probed<'a>(subdomain: &'a Subdomain, clouds: &'a [Cloud]) -> Vec<(&'a Surface, &'a Cloud)> {
    subdomain.walls.iter().zip(clouds).collect()
}
