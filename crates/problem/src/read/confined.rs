//! Fields that live in some subdomains only: the `fields` key of a subdomain.
//!
//! Solvers see every field everywhere. So where a field does not live, it gets the equation `field = 0` and no condition.
//! Where it ends at a neighbour, its boundary rules become conditions of the interface; see `ends`.

use std::collections::BTreeSet;

use seamline_expr::{Equation, Expr};

use super::conditions::written_conditions;
use super::layout::{Layout, Section};
use super::{File, Reader};
use crate::diagnostics::{Diagnostic, all};
use crate::limits;
use crate::selector::Selector;
use crate::subdomain::{BoundaryRule, Subdomain};
use crate::yaml::Node;

/// A condition of a boundary rule: the positions of the rule in the file, and of the condition in the rule.
pub(super) type ConditionItem = (usize, usize);

impl<'a> File<'a> {
    /// For each section, whether each real field lives in it.
    pub(super) fn where_fields_live(&self) -> Option<Vec<Vec<bool>>> {
        let by_section = all(self.sections.iter().map(|section| self.fields_of(section)))?;
        if let Some(homeless) = (0..self.fields.len()).find(|&field| by_section.iter().all(|lives| !lives[field])) {
            let node = self.root.get("fields").unwrap_or(self.root.node);
            return self.report.refuse(node.error(format!("`{}` lives in no subdomain", self.owner(homeless))));
        }
        Some(by_section)
    }

    fn fields_of(&self, section: &Section<'a>) -> Option<Vec<bool>> {
        let Some(node) = section.get("fields") else { return Some(vec![true; self.fields.len()]) };
        if node.is_map() {
            let help = "declare every field and its kind in the top-level `fields`, and list names here";
            return self.report.refuse(node.expected("a list of names").with_help(help));
        }
        let choices =
            Vec::from_iter(self.declared.fields().iter().map(|own| (own.name.as_str(), own.components.clone())));
        let chosen =
            self.report.list(node, "fields", 1..=limits::FIELDS, |name| self.report.choice(name, "field", &choices))?;
        Some((0..self.fields.len()).map(|field| chosen.iter().any(|range| range.contains(&field))).collect())
    }

    /// Whether any field lives in some subdomains only.
    pub(super) fn has_confined_fields(&self) -> bool {
        self.lives.iter().flatten().any(|lives| !lives)
    }

    /// The name of the declared field of which a real field is a component.
    pub(super) fn owner(&self, field: usize) -> &str {
        let declared = self.declared.fields().iter().find(|own| own.components.contains(&field));
        &declared.expect("every real field is a component of a declared one").name
    }

    /// The error for a field that a formula uses in a subdomain where it does not live.
    pub(super) fn absent_field(&self, node: &Node, field: usize, subdomain: &str) -> Diagnostic {
        let name = self.owner(field);
        node.error(format!("this needs the field `{name}`, which does not live in the subdomain `{subdomain}`"))
    }

    /// Takes the conditions on absent fields out of each subdomain's boundary rules. A rule that has no others selects
    /// nothing there.
    pub(super) fn confine_rules(&self, subdomains: &mut [Subdomain]) {
        for subdomain in subdomains {
            let lives = subdomain.lives.clone();
            for rule in subdomain.parts.boundary.iter_mut().filter(|rule| !rule.conditions.is_empty()) {
                rule.retain(|condition| condition.residual().fields().any(|field| lives[field.index]));
                if rule.conditions.is_empty() {
                    rule.selector = Selector::Test(0.0.into());
                }
            }
        }
    }

    /// Refuses a condition that needs an absent field on a wall, or that holds nowhere though its rule applies. `at_ends`
    /// are the conditions that hold where a field ends at a neighbour.
    pub(super) fn check_confined_rules(&self, subdomains: &mut [Subdomain], at_ends: BTreeSet<ConditionItem>) {
        let nodes = self.root.get("boundary").map_or(&[][..], Node::items);
        let written = |rule: usize| nodes[rule].get("condition").map(written_conditions).unwrap_or_default();
        let mut held = at_ends;
        for subdomain in subdomains.iter_mut() {
            let applied = BTreeSet::from_iter(subdomain.shares.iter().flat_map(|shares| shares.keys().copied()));
            for rule in applied.into_iter().map(|rule| &subdomain.boundary[rule]) {
                for (item, condition) in
                    rule.item.into_iter().flat_map(|item| rule.conditions.iter().map(move |c| (item, c)))
                {
                    held.insert((item, condition.item));
                    if let Some(field) = subdomain.absent_field_in(&condition.residual()) {
                        self.report.add(self.absent_field(written(item)[condition.item].node, field, &subdomain.name));
                    }
                }
            }
            let lives = subdomain.lives.clone();
            for rule in &mut subdomain.parts.boundary {
                rule.retain(|condition| condition.residual().fields().all(|field| lives[field.index]));
            }
        }
        let applied = BTreeSet::from_iter(held.iter().map(|&(rule, _)| rule));
        for rule in applied.into_iter().filter(|&rule| nodes[rule].get("where").is_some()) {
            for (_, idle) in written(rule).iter().enumerate().filter(|&(item, _)| !held.contains(&(rule, item))) {
                let help = "its fields do not live where the rule applies, or they go on into the neighbour there";
                self.report.add(idle.node.error("this condition holds nowhere").with_help(help));
            }
        }
    }

    /// Refuses a period that joins subdomains with different fields.
    pub(super) fn check_periodic_fields(&self, layout: &Layout, subdomains: &[Subdomain], periodic: &[usize]) {
        let geometry = &layout.geometry;
        for &axis in periodic.iter().filter(|&&axis| axis < self.coordinates.len()) {
            for (index, subdomain) in subdomains.iter().enumerate() {
                let ends = geometry.boundary(index).iter().filter(|surface| geometry.end_of(surface, axis).is_some());
                let mut opposites = ends.filter_map(|end| end.at([0.43, 0.59])).filter_map(|(point, normal)| {
                    geometry.locate(&(point - normal * geometry.bounds().extent(axis))).map(|other| &subdomains[other])
                });
                if let Some(other) = opposites.find(|other| other.lives != subdomain.lives) {
                    let message =
                        format!("this joins `{}` and `{}`, which have different fields", subdomain.name, other.name);
                    return self.report.add(self.root.get("periodic").unwrap_or(self.root.node).error(message));
                }
            }
        }
    }
}

impl BoundaryRule {
    fn retain(&mut self, keeps: impl Fn(&Equation) -> bool) {
        let pairs = self.conditions.drain(..).zip(self.written.drain(..));
        (self.conditions, self.written) = pairs.filter(|(condition, _)| keeps(condition)).unzip();
    }
}

impl Reader<'_> {
    /// The first field in a formula that does not live in this reader's section.
    pub(super) fn absent_field_in(&self, formula: &Expr) -> Option<usize> {
        formula.fields().map(|field| field.index).find(|&field| !self.lives[field])
    }

    /// Refuses the equations of a list that need a field which does not live here.
    pub(super) fn require_living(&self, list: &Node, equations: &[Equation], help: &str) -> Option<()> {
        let written = written_conditions(list);
        let check = |equation: &Equation| match self.absent_field_in(&equation.residual()) {
            Some(field) => {
                let error = self.file.absent_field(written[equation.item].node, field, &self.section_name);
                self.report.refuse(error.with_help(help))
            }
            None => Some(()),
        };
        all(equations.iter().map(check)).map(drop)
    }

    /// The conditions of a list that concern the fields that live here.
    pub(super) fn living_conditions(&self, list: &Node) -> Option<Vec<Equation>> {
        let mut conditions = self.conditions(list, &self.names.scope, 0)?;
        conditions.retain(|condition| condition.residual().fields().any(|field| self.lives[field.index]));
        self.require_living(list, &conditions, "write a condition for each field alone").map(|()| conditions)
    }
}

/// Gives each field the equation `field = 0` where it does not live.
pub(super) fn add_placeholders(subdomain: &mut Subdomain) {
    let absent = Vec::from_iter((0..subdomain.lives.len()).filter(|&field| !subdomain.lives[field]));
    let placeholder = |field| Equation { item: usize::MAX, ..Equation::new(Expr::field(field), 0.0.into()) };
    subdomain.parts.equations.extend(absent.iter().copied().map(placeholder));
    for field in absent {
        subdomain.parts.guess[field] = None;
        subdomain.parts.exact[field] = None;
    }
}
