//! The `reference` key.

use seamline_expr::Expr;
use seamline_geometry::Point;

use super::layout::Layout;
use super::tables::{Columns, TableSource};
use super::{File, Reader};
use crate::elliptic::{Elliptic, Site};
use crate::problem::{Problem, Reference};
use crate::yaml::Node;
use crate::{limits, specification as spec};

impl File<'_> {
    /// Refuses a problem that asks for finite elements and does not suit them. `points` are in file order.
    pub(super) fn check_fem(&self, problem: &Problem, layout: &Layout, points: &[Point]) -> Option<()> {
        let Some(Reference::Fem) = problem.reference else { return Some(()) };
        if problem.subdomains.iter().any(|subdomain| !subdomain.loads.is_empty() || !subdomain.point_sources.is_empty())
        {
            return self.report.refuse(self.root.get("reference")?.error("`reference: fem` cannot go with a `delta`"));
        }
        let Err(unfit) = Elliptic::new(problem) else { return Some(()) };
        let section = |q: usize| &self.sections[layout.subdomains[q].1];
        let item = |key, index: usize| self.root.get(key)?.items().get(index);
        let node = match unfit.site {
            Site::Fields => self.root.get("fields"),
            Site::Key(key) => self.root.get(key),
            Site::Shape(q) => self.root.get("domain").or(section(q).get("shape")),
            Site::Equation(q) => self.equations(section(q)).and_then(|list| list.items().first()),
            Site::Boundary => self.root.get("boundary"),
            Site::Rule(index) => {
                problem.subdomains[0].boundary[index].item.and_then(|index| item("boundary", index)?.get("condition"))
            }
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
    /// `Some(None)` for a file that has no reference.
    pub(super) fn reference(&self, layout: Option<&Layout>) -> Option<Option<Reference>> {
        let Some(node) = self.file.root.get("reference") else { return Some(None) };
        if let Some(text) = node.as_text() {
            if !text.chars().all(char::is_alphabetic) {
                let error = node.expected("`fem` or a map");
                return self.report.refuse(error.with_help("write `{file: path}` or `{exact: {u: formula}}`"));
            }
            return self.report.word(node, spec::Reference::WORDS).map(|_| Some(Reference::Fem));
        }
        let entry = self.report.record(node, spec::KnownSolution::RECORD)?.one_of(&["exact", "file"])?;
        match (entry.key.as_str(), node.entry("units")) {
            ("exact", None) => Some(Some(Reference::Exact)),
            ("exact", Some(units)) => {
                self.report.refuse(units.error("`units` is for a table, and cannot go with `exact`"))
            }
            _ => self.reference_table(&self.table_file(&entry.node, node.get("units"))?, layout?).map(Some),
        }
    }

    fn reference_table(&self, source: &TableSource<'_>, layout: &Layout) -> Option<Reference> {
        let variables = self.file.variables.len();
        let mut table = self.open_table(source, &[], &[], false)?;
        let mut columns = Columns::new(&table, variables + self.file.ranges.len(), &self.file.field_names());
        // With ranges, each row has a domain of its own.
        let mut meets_domain = false;
        while let Some(row) = self.of_table(source, table.next_row())? {
            meets_domain = meets_domain || !self.file.ranges.is_empty() || layout.locate(&row[..variables]).is_some();
            columns.push(row);
            if columns.points.len() > limits::REFERENCE_ROWS {
                let cause = format!("expected at most {} rows, found more", limits::REFERENCE_ROWS);
                return self.report.refuse(source.error(cause));
            }
        }
        if !meets_domain {
            let cause = if columns.points.is_empty() { "it has no rows" } else { "it has no point in the domain" };
            return self.report.refuse(source.error(cause));
        }
        Some(Reference::Table { points: columns.points, values: columns.values })
    }

    /// The exact solution, by field.
    pub(super) fn exact(&self) -> Option<Vec<Option<Expr>>> {
        let Some(node) = self.file.exact() else { return Some(vec![None; self.file.fields.len()]) };
        let exact = self.by_component(node, &self.names.scope.without_fields())?;
        if node.entries().iter().all(|entry| entry.node.is_null()) {
            return self.report.map(node, &[])?.lacks("the formula of a field");
        }
        Some(exact)
    }
}
