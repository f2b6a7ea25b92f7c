//! The `reference` key.

use seamline_expr::Expr;
use seamline_geometry::Point;
use seamline_sampling::Cloud;

use super::layout::Layout;
use super::{File, Reader};
use crate::diagnostics::{all, quoted};
use crate::elliptic::{Elliptic, Site};
use crate::limits;
use crate::problem::{Problem, Reference};
use crate::table::{Table, TableError};
use crate::yaml::Node;

const KINDS: [&str; 2] = ["exact", "file"];

/// Why a table is no use as a reference.
#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error(transparent)]
    Table(#[from] TableError),
    #[error("expected a column for a field ({0}), found none")]
    NoField(String),
    #[error("expected at most {} rows, found more", limits::REFERENCE_ROWS)]
    TooLong,
    #[error("it has no point in the domain")]
    NoPoints,
}

impl File<'_> {
    /// `Some(None)` for a file that has no reference.
    pub(super) fn reference(&self, layout: Option<&Layout>) -> Option<Option<Reference>> {
        let Some(node) = self.root.get("reference") else { return Some(None) };
        if node.as_text().is_some() {
            return self.report.choice(node, "reference", &[("fem", ())]).map(|()| Some(Reference::Fem));
        }
        let entry = self.report.map(node, &KINDS)?.one_of(&KINDS)?;
        if entry.key == "exact" {
            return Some(Some(Reference::Exact));
        }
        let (bytes, name) = (self.attach(&entry.node)?, entry.node.as_text()?);
        let report = |fault| self.report.add(entry.node.error(format!("`{name}`: {fault}")));
        self.table(&bytes, layout?).map(Some).map_err(report).ok()
    }

    /// Refuses a problem that asks for finite elements and does not suit them. `points` are in file order.
    pub(super) fn check_fem(&self, problem: &Problem, layout: &Layout, points: &[Point]) -> Option<()> {
        let Some(Reference::Fem) = problem.reference else { return Some(()) };
        let Err(unfit) = Elliptic::new(problem) else { return Some(()) };
        let section = |q: usize| &self.sections[layout.subdomains[q].1];
        let item = |key, index: usize| self.root.get(key)?.items().get(index);
        let node = match unfit.site {
            Site::Fields => self.root.get("fields"),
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

    fn table(&self, bytes: &[u8], layout: &Layout) -> Result<Reference, Fault> {
        let fields = self.field_names();
        let mut table = Table::new(bytes, &self.coordinates, &fields)?;
        let mut values: Vec<_> = fields.iter().map(|field| table.has(field).then(Vec::new)).collect();
        if values.iter().all(Option::is_none) {
            return Err(Fault::NoField(quoted(&fields)));
        }
        let mut points = Cloud { coordinates: vec![Vec::new(); self.coordinates.len()], normals: Vec::new() };
        while let Some(row) = table.next_row()? {
            if points.len() == limits::REFERENCE_ROWS {
                return Err(Fault::TooLong);
            }
            let columns = points.coordinates.iter_mut().chain(values.iter_mut().flatten());
            columns.zip(row).for_each(|(column, &value)| column.push(value));
        }
        if (0..points.len()).all(|i| layout.geometry.locate(&points.point(i)).is_none()) {
            return Err(Fault::NoPoints);
        }
        Ok(Reference::Table { points, values })
    }

    fn field_names(&self) -> Vec<&str> {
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
