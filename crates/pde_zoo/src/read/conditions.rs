//! The `equations`, `boundary`, `points` and `interfaces` keys.

use seamline_expr::{Equation, Expr, Scope, names_in};
use seamline_geometry::Point;
use seamline_sampling::Cloud;

use super::layout::Layout;
use super::{File, Reader};
use crate::diagnostics::{all, quoted};
use crate::limits;
use crate::problem::{BoundaryRule, PointCondition};
use crate::selector::Selector;
use crate::settings::{Coupling, InterfaceSettings};
use crate::yaml::Node;

impl Reader<'_> {
    pub(super) fn equations(&self, node: &Node) -> Option<Vec<Equation>> {
        let equations = self.conditions(node, &self.names.scope, 0)?;
        let fields = &self.file.fields;
        if equations.len() != fields.len() {
            let message =
                format!("expected one equation for each field ({}), found {}", quoted(fields), equations.len());
            return self.report.refuse(node.error(message).with_help("`fields` lists the unknown functions"));
        }
        Some(equations)
    }

    fn conditions(&self, node: &Node, scope: &Scope, least: usize) -> Option<Vec<Equation>> {
        self.report.list(node, "equations", least..=limits::CONDITIONS, |item| self.equation(item, scope))
    }

    pub(super) fn rule(&self, node: &Node, layout: Option<&Layout>) -> Option<BoundaryRule> {
        let map = self.report.map(node, &["where", "condition"])?;
        let scope = self.names.scope.with_normals();
        let selector = match map.get("where") {
            Some(node) => self.selector(node, &scope.without_fields(), layout),
            None => Some(Selector::All),
        };
        let conditions = self.conditions(map.require("condition")?, &scope, 0)?;
        // A misspelt `where` must not pass for a rule that selects everything.
        map.is_sound().then_some(BoundaryRule { selector: selector?, conditions })
    }

    fn selector(&self, node: &Node, scope: &Scope, layout: Option<&Layout>) -> Option<Selector> {
        const WHAT: &str = "a shape's name or a test";
        let text = self.report.text(node, WHAT)?;
        let shapes: Vec<&str> = layout.iter().flat_map(|l| &l.shape_names).map(String::as_str).collect();
        if shapes.contains(&text) {
            return Some(Selector::Named(text.to_owned()));
        }
        if text.contains(['=', '<', '>']) || scope.test(text).is_ok() {
            return self.parse(node, WHAT, |text| scope.test(text)).map(Selector::Test);
        }
        // Without a layout, the names of its shapes are unknown and its faults have been reported.
        layout?;
        let error = node.error(format!("no shape is named `{text}`"));
        let error = error.with_help("give a shape a `name`, or write a test such as `x == 0`");
        self.report.refuse(error.suggesting(text, &shapes))
    }

    /// Each point condition, with the subdomain that holds it.
    pub(super) fn points(&self, sections: &[Self], layout: Option<&Layout>) -> Option<Vec<(usize, PointCondition)>> {
        let Some(node) = self.file.root.get("points") else { return Some(Vec::new()) };
        self.report.list(node, "points", 0..=limits::RULES, |item| {
            let map = self.report.map(item, &["at", "condition"])?;
            let (place, condition) = (map.require("at")?, map.require("condition")?);
            let (position, layout) = (self.point(place)?, layout?);
            let at = Point::from_fn(|axis, _| position.get(axis).copied().unwrap_or(0.0));
            let Some(subdomain) = layout.geometry.locate(&at) else {
                let message = format!("the point {} is outside the domain", self.file.describe(&at));
                return self.report.refuse(place.error(message));
            };
            let reader = &sections[layout.subdomains[subdomain].1];
            let conditions = reader.conditions(condition, &reader.names.scope, 1)?;
            self.file.check_equations(condition, &conditions, &Cloud::from_points(position.len(), [at]));
            Some((subdomain, PointCondition { at, conditions }))
        })
    }

    /// A formula whose jump across an interface is to vanish.
    fn jump(&self, node: &Node) -> Option<Expr> {
        let formula = self.parse(node, "a formula", |text| self.names.scope.with_normals().formula(text))?;
        if formula.has_fields() { Some(formula) } else { self.refuse_without_fields(node) }
    }
}

impl File<'_> {
    pub(super) fn interfaces(&self, sections: &[Reader<'_>], layout: Option<&Layout>) -> Option<InterfaceSettings> {
        let Some(node) = self.root.get("interfaces") else { return Some(InterfaceSettings::default()) };
        let couplings = self.report.map(node, &["match"])?.get("match").and_then(|list| {
            let coupling = |item| self.coupling(item, sections, layout);
            self.report.list(list, "quantities", 1..=limits::CONDITIONS, coupling)
        });
        Some(InterfaceSettings { couplings })
    }

    fn coupling(&self, node: &Node, sections: &[Reader<'_>], layout: Option<&Layout>) -> Option<Coupling> {
        let named = [
            ("value", Coupling::Value),
            ("flux", Coupling::Flux),
            ("gradient", Coupling::Gradient),
            ("hessian", Coupling::Hessian),
            ("residual", Coupling::Residual),
        ];
        let text = self.report.text(node, "a coupling or a formula")?;
        let is_word = names_in(text) == [text.trim()] && !text.contains('_');
        let is_formula = || sections.iter().any(|reader| reader.names.scope.formula(text).is_ok());
        if named.iter().any(|(name, _)| *name == text) || (is_word && !is_formula()) {
            return self.report.choice(node, "coupling", &named);
        }
        let formulas = all(sections.iter().map(|reader| reader.jump(node)))?;
        let by_subdomain = layout?.subdomains.iter().map(|(_, section)| formulas[*section].clone());
        Some(Coupling::Formula(by_subdomain.collect()))
    }
}
