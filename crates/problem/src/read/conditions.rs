//! The `equations`, `boundary`, `initial` and `points` keys.

use seamline_expr::{Equation, Scope};
use seamline_sampling::Cloud;

use super::Reader;
use super::layout::Layout;
use crate::diagnostics::{Report, all, quoted};
use crate::problem::to_point;
use crate::selector::Selector;
use crate::subdomain::{BoundaryRule, PointCondition};
use crate::yaml::{Entry, Node, SEVERAL_EQUATIONS};
use crate::{limits, specification as spec};

/// One condition as the file has it: `left = right`, or an entry `left: right` of a map.
pub(super) struct WrittenCondition<'a> {
    entry: Option<&'a Entry>,
    /// The equation, or the right side.
    pub(super) node: &'a Node,
}

impl WrittenCondition<'_> {
    fn text(&self) -> String {
        let left = self.entry.map_or(String::new(), |entry| format!("{} = ", entry.key));
        left + Report::default().tensor_text(self.node).unwrap_or_default().trim()
    }
}

/// The conditions of a list, in order.
pub(super) fn written_conditions(list: &Node) -> Vec<WrittenCondition<'_>> {
    // In `{u = 0}`, YAML reads a key with no value. That is a fault to report, and not an absent key.
    let is_present = |entry: &&Entry| !entry.node.is_null() || entry.key.contains('=');
    let conditions = list.items().iter().flat_map(|node| {
        let entries = node.entries().iter().filter(is_present);
        let whole = (!node.is_map()).then_some(WrittenCondition { entry: None, node });
        entries.map(|entry| WrittenCondition { entry: Some(entry), node: &entry.node }).chain(whole)
    });
    conditions.collect()
}

/// The components of each item of a list, in one list.
fn numbered(items: Vec<Vec<Equation>>) -> Vec<Equation> {
    let each = items.into_iter().zip(0..);
    each.flat_map(|(components, item)| components.into_iter().map(move |own| Equation { item, ..own })).collect()
}

impl Reader<'_> {
    /// The list of `equations`: one for each field, or fewer if there are data.
    pub(super) fn equations(&self, node: &Node) -> Option<Vec<Equation>> {
        let equation = |item| self.equation(item, &self.names.scope, Scope::equations_with_deltas);
        let equations = numbered(self.report.list(node, "equations", 0..=limits::CONDITIONS, equation)?);
        self.require_living(node, &equations, "give that subdomain `equations` of its own, for its own fields")?;
        let fields = &Vec::from_iter(
            self.file.fields.iter().zip(&self.lives).filter(|(_, lives)| **lives).map(|(name, _)| name),
        );
        let least = if self.file.has_data() { 1 } else { fields.len() };
        if !(least..=fields.len()).contains(&equations.len()) {
            let message =
                format!("expected one equation for each field ({}), found {}", quoted(fields), equations.len());
            let help = "`fields` lists the unknown functions; one without an equation needs `data`";
            return self.report.refuse(node.error(message).with_help(help));
        }
        Some(equations)
    }

    /// A list of at least `least` conditions.
    pub(super) fn conditions(&self, node: &Node, scope: &Scope, least: usize) -> Option<Vec<Equation>> {
        let conditions = written_conditions(node);
        let most = limits::CONDITIONS;
        if !(least..=most).contains(&conditions.len()) {
            return self.report.refuse(node.expected(&format!("a list of {least} to {most} equations")));
        }
        let read = |WrittenCondition { entry, node }: &WrittenCondition<'_>| match entry {
            Some(entry) => self.sides(entry, scope),
            None => self.equation(node, scope, Scope::equations),
        };
        all(conditions.iter().map(read)).map(numbered)
    }

    /// The equation between a key and its value.
    fn sides(&self, entry: &Entry, scope: &Scope) -> Option<Vec<Equation>> {
        if entry.key.contains('=') {
            return self.report.refuse(entry.error("YAML reads this equation as a key").with_help(SEVERAL_EQUATIONS));
        }
        if spec::Rule::RECORD.keys().contains(&entry.key.as_str()) {
            let help = "list the equations themselves; one that differs from place to place takes `if(test, a, b)`";
            return self.report.refuse(entry.error(format!("`{}` has no meaning here", entry.key)).with_help(help));
        }
        let left = self.report.formula(&entry.place, scope.value(&entry.key));
        let right = self.parse_tensor(&entry.node, |text| scope.side(text));
        self.with_fields(&entry.node, self.report.formula(&entry.node.place, left?.equated(&right?))?)
    }

    /// One item of `boundary`.
    pub(super) fn rule(&self, node: &Node, item: Option<usize>, layout: Option<&Layout>) -> Option<BoundaryRule> {
        if let Some(text) = node.as_text().filter(|text| text.contains('=')) {
            let help = format!("write `{{condition: {text}}}`, with a `where` unless it is for all the rest");
            return self.report.refuse(node.expected("a rule").with_help(help));
        }
        let map = self.report.record(node, spec::Rule::RECORD)?;
        let scope = self.names.scope.with_normals();
        let selector = match map.get("where") {
            Some(node) => self.selector(node, &scope.without_fields(), layout),
            None => Some(Selector::All),
        };
        let list = map.require("condition")?;
        let conditions = self.conditions(list, &scope, 0)?;
        let texts = written_conditions(list);
        let written = conditions.iter().map(|condition| texts[condition.item].text()).collect();
        // A misspelt `where` must not pass for a rule that selects everything.
        map.is_sound().then_some(BoundaryRule { selector: selector?, conditions, written, item })
    }

    /// The `where` of a rule.
    fn selector(&self, node: &Node, scope: &Scope, layout: Option<&Layout>) -> Option<Selector> {
        const WHAT: &str = "a shape's name or a test";
        let text = self.report.text(node, WHAT)?;
        let shapes: Vec<&str> = layout.iter().flat_map(|layout| &layout.shape_names).map(String::as_str).collect();
        let is_subdomain = self.file.sections.iter().filter_map(|section| section.entry).any(|entry| entry.key == text);
        if shapes.contains(&text) || (is_subdomain && self.file.has_confined_fields()) {
            return Some(Selector::Named(text.to_owned()));
        }
        if text.contains(['=', '<', '>']) || scope.test(text).is_ok() {
            return self.parse(node, WHAT, |text| scope.test(text)).map(Selector::Test);
        }
        // Without a layout, the names of its shapes are unknown and its faults have been reported.
        layout?;
        if let Some(cause) = self.file.files.meshes.lost_group(text) {
            return self.report.refuse(node.error(cause.to_string()));
        }
        let error = node.error(format!("no shape is named `{text}`"));
        let error = error.with_help("give a shape a `name`, or write a test such as `x == 0`");
        self.report.refuse(error.suggesting(text, &shapes))
    }

    /// Reads an `at`: the coordinates and perhaps a time. Also gives the first subdomain that holds the point.
    pub(super) fn located_point(&self, node: &Node, layout: Option<&Layout>) -> Option<(Vec<f64>, usize)> {
        let variables = &self.file.variables;
        if node.is_map() {
            let order = variables.join(", ");
            return self.report.refuse(node.expected(&format!("a list of numbers in the order `[{order}]`")));
        }
        let lengths = self.file.coordinates.len().max(1)..=variables.len();
        let written = self.report.list(node, "coordinates", lengths, |x| self.number(x))?;
        let layout = layout?;
        let mut point = written.clone();
        point.extend(layout.span().filter(|_| written.len() < variables.len()).map(|[_, last]| last));
        let Some(subdomain) = layout.locate(&point) else {
            let message = format!("the point {} is outside the domain", self.file.describe(&point));
            return self.report.refuse(node.error(message));
        };
        Some((written, subdomain))
    }

    /// Each point condition, with the subdomain that holds it.
    pub(super) fn points(&self, sections: &[Self], layout: Option<&Layout>) -> Option<Vec<(usize, PointCondition)>> {
        let Some(node) = self.file.root.get("points") else { return Some(Vec::new()) };
        self.report.list(node, "points", 0..=limits::RULES, |item| {
            let map = self.report.record(item, spec::PointCondition::RECORD)?;
            let place = map.require("at")?;
            let condition = map.require("condition")?;
            let (mut point, subdomain) = self.located_point(place, layout)?;
            let layout = layout?;
            let dimension = self.file.coordinates.len();
            let at = to_point(&point[..dimension]);
            let instant = point.get(dimension).copied();
            point.extend(layout.span().filter(|_| instant.is_none()).map(|[_, last]| last));
            let reader = &sections[layout.subdomains[subdomain].1];
            let conditions = reader.conditions(condition, &reader.names.scope, 1)?;
            reader.require_living(condition, &conditions, "move the point to where that field lives")?;
            self.file.check_equations(condition, &conditions, &Cloud::new(point.iter().map(|&x| vec![x]).collect()));
            Some((subdomain, PointCondition { at, instant, conditions }))
        })
    }
}
