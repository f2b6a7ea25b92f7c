//! The `equations`, `boundary` and `points` keys.

use seamline_expr::{Equation, Scope};
use seamline_sampling::Cloud;

use super::Reader;
use super::layout::Layout;
use crate::diagnostics::quoted;
use crate::limits;
use crate::problem::{BoundaryRule, PointCondition, to_point};
use crate::selector::Selector;
use crate::yaml::Node;

impl Reader<'_> {
    pub(super) fn equations(&self, node: &Node) -> Option<Vec<Equation>> {
        let equations = self.conditions(node, &self.names.scope, 0)?;
        let fields = &self.file.fields;
        let least = if self.file.root.get("data").is_some() { 1 } else { fields.len() };
        if !(least..=fields.len()).contains(&equations.len()) {
            let message =
                format!("expected one equation for each field ({}), found {}", quoted(fields), equations.len());
            return self.report.refuse(
                node.error(message)
                    .with_help("`fields` lists the unknown functions; one without an equation needs `data`"),
            );
        }
        Some(equations)
    }

    pub(super) fn conditions(&self, node: &Node, scope: &Scope, least: usize) -> Option<Vec<Equation>> {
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
            let (dimension, variables) = (self.file.coordinates.len(), self.file.variables.len());
            let mut point = self.report.list(place, "coordinates", dimension.max(1)..=variables, |x| self.number(x))?;
            let (at, instant, layout) = (to_point(&point[..dimension]), point.get(dimension).copied(), layout?);
            point.extend(layout.span().filter(|_| instant.is_none()).map(|[_, last]| last));
            let Some(subdomain) = layout.locate(&point) else {
                let message = format!("the point {} is outside the domain", self.file.describe(&point));
                return self.report.refuse(place.error(message));
            };
            let reader = &sections[layout.subdomains[subdomain].1];
            let conditions = reader.conditions(condition, &reader.names.scope, 1)?;
            self.file.check_equations(condition, &conditions, &Cloud::new(point.iter().map(|&x| vec![x]).collect()));
            Some((subdomain, PointCondition { at, instant, conditions }))
        })
    }
}
