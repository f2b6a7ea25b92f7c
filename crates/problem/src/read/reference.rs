//! The `reference` key.

use seamline_expr::Expr;
use seamline_geometry::Point;

use super::layout::Layout;
use super::{File, Reader};
use crate::diagnostics::all;
use crate::elliptic::{Elliptic, Site};
use crate::problem::{Problem, Reference};
use crate::yaml::Node;
use crate::{format, limits};

impl File<'_> {
    /// `Some(None)` for a file that has no reference.
    pub(super) fn reference(&self, layout: Option<&Layout>) -> Option<Option<Reference>> {
        let Some(node) = self.root.get("reference") else { return Some(None) };
        if let Some(text) = node.as_text() {
            if !text.chars().all(char::is_alphabetic) {
                let error = node.expected("`fem` or a map");
                return self.report.refuse(error.with_help("write `{file: path}` or `{exact: {u: formula}}`"));
            }
            return self.report.word(node, &format::COMPUTED).map(|()| Some(Reference::Fem));
        }
        let entry = self.report.record(node, &format::REFERENCE)?.one_of(&format::REFERENCE.keys())?;
        if entry.key == "exact" {
            return Some(Some(Reference::Exact));
        }
        let (layout, mut is_near) = (layout?, false);
        let (bytes, mut rows) = (self.attach(&entry.node)?, 0..limits::REFERENCE_ROWS);
        let table = self.table(&entry.node, &bytes, |point| {
            rows.next().ok_or_else(|| format!("expected at most {} rows, found more", limits::REFERENCE_ROWS))?;
            is_near = is_near || layout.locate(point).is_some();
            Ok(())
        })?;
        if !is_near {
            return self.report.refuse(entry.node.error("this table has no point in the domain"));
        }
        Some(Some(Reference::Table { points: table.points, values: table.values }))
    }

    /// Refuses a problem that asks for finite elements and does not suit them. `points` are in file order.
    pub(super) fn check_fem(&self, problem: &Problem, layout: &Layout, points: &[Point]) -> Option<()> {
        let Some(Reference::Fem) = problem.reference else { return Some(()) };
        let Err(unfit) = Elliptic::new(problem) else { return Some(()) };
        let section = |q: usize| &self.sections[layout.subdomains[q].1];
        let item = |key, index: usize| self.root.get(key)?.items().get(index);
        let node = match unfit.site {
            Site::Fields => self.root.get("fields"),
            Site::Key(key) => self.root.get(key),
            Site::Shape(q) => self.root.get("domain").or(section(q).get("shape")),
            Site::Equation(q) => self.equations(section(q)).and_then(|list| list.items().first()),
            Site::Boundary => self.root.get("boundary"),
            Site::Rule(index) => item("boundary", index).and_then(|rule| rule.get("condition")),
            Site::Point(at) => points.iter().position(|point| *point == at).and_then(|index| item("points", index)),
        };
        let help = "`reference: fem` is for scalar linear elliptic problems; remove it, or give `exact` or `file`";
        self.report.refuse(node.unwrap_or(self.root.node).error(unfit.to_string()).with_help(help))
    }

    /// The map from fields to their exact solutions.
    pub(super) fn exact(&self) -> Option<&Node> {
        self.root.get("reference")?.get("exact")
    }

    pub(super) fn field_names(&self) -> Vec<&str> {
        self.fields.iter().map(String::as_str).collect()
    }
}

impl Reader<'_> {
    /// The exact solution, by field.
    pub(super) fn exact(&self) -> Option<Vec<Option<Expr>>> {
        let fields = self.file.field_names();
        let Some(node) = self.file.exact() else { return Some(vec![None; fields.len()]) };
        let map = self.report.map(node, &fields)?;
        if fields.iter().all(|field| map.get(field).is_none()) {
            return map.lacks("the formula of a field");
        }
        let scope = self.names.scope.without_fields();
        all(fields.iter().map(|field| match map.get(field) {
            Some(node) => self.parse(node, "a formula", |text| scope.formula(text)).map(Some),
            None => Some(None),
        }))
    }
}
