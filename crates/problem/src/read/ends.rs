//! The boundary rules that hold where a field ends at a neighbouring subdomain.

use std::collections::BTreeSet;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use seamline_expr::{Expr, Field, Var};
use seamline_geometry::{Interface, Surface};
use seamline_sampling::{Cloud, Sequence, Spread};

use super::File;
use super::checks::{FORMULA_PROBES, least_probes};
use super::conditions::written_conditions;
use super::confined::ConditionItem;
use super::layout::Layout;
use crate::diagnostics::Diagnostic;
use crate::selector::{Selector, first_matches};
use crate::subdomain::{BoundaryRule, EndCondition, Subdomain};
use crate::yaml::Node;

/// The rules and conditions that apply where fields end.
#[derive(Default)]
pub(super) struct UsedAtEnds {
    /// Indices among the subdomains' rules.
    pub(super) rules: BTreeSet<usize>,
    pub(super) conditions: BTreeSet<ConditionItem>,
}

/// One side of an interface, at which some of that side's fields end.
struct End<'a> {
    file: &'a File<'a>,
    own: &'a Subdomain,
    neighbour: &'a Subdomain,
    /// The surfaces with points on them.
    probes: Vec<(&'a Surface, &'a Cloud)>,
    /// Whether the surfaces' normals point into this side.
    is_reversed: bool,
}

impl File<'_> {
    /// Gives each subdomain the conditions on its fields where they end at a neighbour.
    pub(super) fn end_fields(&self, layout: &Layout, subdomains: &mut [Subdomain]) -> UsedAtEnds {
        let mut used = UsedAtEnds::default();
        for Interface { between, surfaces, overlap } in layout.geometry.interfaces() {
            let [first, second] = between.map(|index| &subdomains[index]);
            if first.lives == second.lives {
                continue;
            }
            let spread = Spread { sequence: Sequence::LowDiscrepancy, span: layout.span() };
            let mut rng = ChaCha8Rng::seed_from_u64(0);
            let least = least_probes(surfaces.len());
            let clouds = seamline_sampling::surfaces(surfaces, 8 * FORMULA_PROBES, least, spread, &mut rng).ok();
            let Some(clouds) = clouds.filter(|_| overlap.is_none()) else {
                let message =
                    format!("`{}` and `{}` have different fields, so they must not overlap", first.name, second.name);
                self.report.add(self.root.get("subdomains").unwrap_or(self.root.node).error(message));
                continue;
            };
            for (side, is_reversed) in [(0, false), (1, true)] {
                let [own, other] = [between[side], between[1 - side]];
                let probes = surfaces.iter().zip(&clouds).collect();
                let end = End { file: self, own: &subdomains[own], neighbour: &subdomains[other], probes, is_reversed };
                let conditions = end.conditions(other, &mut used).unwrap_or_default();
                subdomains[own].parts.ends.extend(conditions);
            }
        }
        used
    }
}

impl End<'_> {
    fn ends_here(&self, field: usize) -> bool {
        self.own.lives[field] && !self.neighbour.lives[field]
    }

    fn names_neighbour(&self, rule: &BoundaryRule) -> bool {
        matches!(&rule.selector, Selector::Named(name) if *name == self.neighbour.name)
    }

    /// The conditions of all rules that apply. Where several do, each condition chooses among theirs by their tests.
    fn conditions(&self, neighbour: usize, used: &mut UsedAtEnds) -> Option<Vec<EndCondition>> {
        let Some(ending) = (0..self.own.lives.len()).find(|&field| self.ends_here(field)) else {
            return Some(Vec::new());
        };
        let mut slots: Vec<EndCondition> = Vec::new();
        let mut is_last = true;
        for index in self.rules(ending)?.into_iter().rev() {
            let rule = &self.own.boundary[index];
            used.rules.insert(index);
            let test = match &rule.selector {
                Selector::Test(test) if !is_last => test.clone(),
                Selector::Named(_) if !is_last => {
                    let error = self.rule_node(rule).error("a shape's name selects only a part of the interface");
                    return self.file.report.refuse(error.with_help("select that part with a test, such as `x == 0`"));
                }
                _ => 1.0.into(),
            };
            is_last = false;
            let own = self.formulas(rule, used)?;
            for (_, written) in own.iter().skip(slots.len()) {
                slots.push(EndCondition { neighbour, formula: 0.0.into(), written: written.clone() });
            }
            let formulas = own.into_iter().map(|(formula, _)| formula).chain(std::iter::repeat(0.0.into()));
            slots
                .iter_mut()
                .zip(formulas)
                .for_each(|(slot, formula)| slot.formula = test.select(&formula, &slot.formula));
        }
        Some(slots)
    }

    /// The rules that apply somewhere on the interface, in order. One that is silent on the ending fields is passed over.
    fn rules(&self, ending: usize) -> Option<BTreeSet<usize>> {
        let selector = |rule: &BoundaryRule| {
            let mut fields = rule.conditions.iter().flat_map(|condition| condition.residual().fields());
            let is_relevant = rule.conditions.is_empty() || fields.any(|field| self.ends_here(field.index));
            match &rule.selector {
                _ if !is_relevant => Selector::Test(0.0.into()),
                _ if self.names_neighbour(rule) => Selector::All,
                selector if self.is_reversed => selector.with_reversed_normal(),
                selector => selector.clone(),
            }
        };
        let selectors = Vec::from_iter(self.own.boundary.iter().map(selector));
        let matches = first_matches(&selectors, &self.probes);
        for ((_, points), rules) in self.probes.iter().zip(&matches) {
            if let Some(point) = rules.iter().position(Option::is_none) {
                return self.file.report.refuse(self.uncovered(ending, &points.row(point)));
            }
        }
        Some(matches.into_iter().flatten().flatten().collect())
    }

    fn uncovered(&self, field: usize, point: &[f64]) -> Diagnostic {
        let file = self.file;
        let name = file.owner(field);
        let neighbour = &self.neighbour.name;
        let message = format!(
            "`{name}` ends where `{}` meets `{neighbour}`, and no rule gives it a condition at {}",
            self.own.name,
            file.describe(point)
        );
        let place = file.root.node.entry("boundary").map_or(&file.root.node.place, |entry| &entry.place);
        Diagnostic::new(message)
            .at(place.clone())
            .with_help(format!("add one such as `{{where: {neighbour}, condition: {name} = 0}}`"))
    }

    /// A rule's conditions on the fields that end, each with its text.
    fn formulas(&self, rule: &BoundaryRule, used: &mut UsedAtEnds) -> Option<Vec<(Expr, String)>> {
        let mut formulas = Vec::new();
        for (condition, text) in rule.conditions.iter().zip(&rule.written) {
            let residual = condition.residual();
            if !residual.fields().any(|field| self.ends_here(field.index)) {
                continue;
            }
            used.conditions.extend(rule.item.map(|item| (item, condition.item)));
            let node = written_conditions(self.rule_node(rule).get("condition")?)[condition.item].node;
            let is_known =
                |field: usize| self.own.lives[field] || (self.names_neighbour(rule) && self.neighbour.lives[field]);
            if let Some(field) = residual.fields().find(|field| !is_known(field.index)) {
                let help = "a condition may use the fields of the neighbour that its `where` names";
                return self
                    .file
                    .report
                    .refuse(self.file.absent_field(node, field.index, &self.own.name).with_help(help));
            }
            let formula = residual.substitute(|var| match var {
                Var::Field(field) if !self.own.lives[field.index] => {
                    Some(Var::Field(Field { side: 1, ..field }).into())
                }
                _ => None,
            });
            formulas.push((formula, text.clone()));
        }
        Some(formulas)
    }

    fn rule_node(&self, rule: &BoundaryRule) -> &Node {
        let root = self.file.root.node;
        root.get("boundary").zip(rule.item).map_or(root, |(list, item)| &list.items()[item])
    }
}
