//! The `fields` key, and maps that give something for each field.

use seamline_expr::{Expr, Rank, Scope, Shape};

use super::Reader;
use crate::diagnostics::{Report, all};
use crate::format::Map;
use crate::yaml::{Node, Place};
use crate::{limits, specification as spec};

/// Adds the file's fields to a scope that has its coordinates and time.
pub(super) fn declare(root: &Map<'_>, mut scope: Scope, report: &Report) -> Option<Scope> {
    let Some(node) = root.get("fields") else {
        return if scope.check_name("u").is_ok() {
            Some(scope.with_field("u", Shape::default()))
        } else {
            root.lacks("`fields`")
        };
    };
    let mut add = |name: &str, place: &Place, shape: Shape| {
        report.formula(place, scope.check_name(name))?;
        scope = scope.clone().with_field(name, shape);
        Some(())
    };
    if node.is_map() {
        let entries = report.named(node, "kinds of field", limits::FIELDS)?;
        all(entries.iter().map(|entry| add(&entry.key, &entry.place, shape(&entry.node, report)?)))?;
    } else {
        report.list(node, "names", 1..=limits::FIELDS, |item| {
            if item.is_map() {
                let help = "to give kinds, make all of `fields` a map: `{u: vector, p: scalar}`";
                return report.refuse(item.expected("a name").with_help(help));
            }
            add(report.text(item, "a name")?, &item.place, Shape::default())
        })?;
    }
    if let Some(empty) = scope.fields().iter().find(|field| field.components.is_empty()) {
        let message = format!("`{}` is a vector, which needs `coordinates`", empty.name);
        return report.refuse(node.error(message).with_help("in time alone, list its components as fields"));
    }
    let count = component_names(&scope).len();
    if !(1..=limits::FIELDS).contains(&count) {
        let message = format!("expected fields with 1 to {} real components in all, found {count}", limits::FIELDS);
        return report.refuse(node.error(message));
    }
    Some(scope)
}

/// The names of the real components of all fields, such as `u.x` and `real(psi)`.
pub(super) fn component_names(scope: &Scope) -> Vec<String> {
    scope.fields().iter().flat_map(|field| scope.component_names(&field.name, field.shape)).collect()
}

fn shape(node: &Node, report: &Report) -> Option<Shape> {
    let (rank, is_complex) = match report.word(node, spec::FieldKind::WORDS)? {
        spec::FieldKind::Scalar => (Rank::Scalar, false),
        spec::FieldKind::Vector => (Rank::Vector, false),
        spec::FieldKind::Complex => (Rank::Scalar, true),
        spec::FieldKind::ComplexVector => (Rank::Vector, true),
    };
    Some(Shape { rank, is_complex })
}

impl Reader<'_> {
    /// By real component, the formulas in a map whose keys are fields or their components.
    pub(super) fn by_component(&self, node: &Node, scope: &Scope) -> Option<Vec<Option<Expr>>> {
        let mut keys = Vec::from_iter(scope.fields().iter().map(|field| field.name.as_str()));
        let parts = Vec::from_iter(self.file.field_names().into_iter().filter(|name| !keys.contains(name)));
        keys.extend(parts);
        let map = self.report.map(node, &keys)?;
        let by_field = all(scope.fields().iter().map(|field| {
            let names = &self.file.fields[field.components.clone()];
            let Some(whole) = map.get(&field.name) else {
                let read = |node| self.parse(node, "a formula", |text| scope.formula(text)).map(Some);
                return all(names.iter().map(|name| map.get(name).map_or(Some(None), read)));
            };
            if let Some(part) = names.iter().filter(|name| **name != field.name).find_map(|name| node.entry(name)) {
                return self.report.refuse(part.error(format!("`{}` gives this already", field.name)));
            }
            Some(self.components(whole, field.shape, scope)?.into_iter().map(Some).collect())
        }))?;
        Some(by_field.concat())
    }

    /// The real components of a formula that must have a given shape.
    pub(super) fn components(&self, node: &Node, shape: Shape, scope: &Scope) -> Option<Vec<Expr>> {
        let value = self.parse_tensor(node, |text| scope.value(text))?;
        scope.components(&value, shape).or_else(|| {
            self.report.refuse(node.error(format!("expected {shape}, as the field is, found {}", value.shape())))
        })
    }
}
