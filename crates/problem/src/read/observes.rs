//! The `observes` of a table in `data`: columns that hold a formula of the fields, such as a strain.

use seamline_expr::Expr;

use super::outputs::OutputReader;
use super::{File, Reader};
use crate::diagnostics::all;
use crate::limits;
use crate::problem::Problem;
use crate::yaml::{Entry, Node};

/// One entry of `observes`.
pub(super) struct ObservedColumn<'a> {
    pub(super) entry: &'a Entry,
    /// The formula as each subdomain reads it.
    pub(super) formulas: Vec<Expr>,
}

impl OutputReader<'_> {
    /// The entries of an `observes`, if the table has one.
    pub(super) fn observed_columns<'n>(&self, node: Option<&'n Node>) -> Option<Vec<ObservedColumn<'n>>> {
        let Some(node) = node else { return Some(Vec::new()) };
        let entries = self.file.report.named(node, "columns with their formulas", limits::OBSERVED_COLUMNS)?;
        all(entries.into_iter().map(|entry| self.observed_column(entry)))
    }

    fn observed_column<'n>(&self, entry: &'n Entry) -> Option<ObservedColumn<'n>> {
        let file = self.file;
        if file.variables.iter().chain(&file.fields).any(|name| *name == entry.key) {
            let error = entry.error(format!("the column `{}` has a meaning already", entry.key));
            return file.report.refuse(error.with_help("give the column another heading"));
        }
        let read = |reader: &Reader<'_>| {
            let formula = reader.parse(&entry.node, "a formula", |text| reader.names.scope.formula(text))?;
            if formula.has_fields() { Some(formula) } else { reader.refuse_without_fields(&entry.node) }
        };
        let formulas = self.by_subdomain(None, read)?.into_iter().flatten().collect();
        Some(ObservedColumn { entry, formulas })
    }
}

impl File<'_> {
    /// Refuses `observes` in a problem that asks for networks.
    pub(super) fn check_observes(&self, problem: &Problem) {
        let mut tables = self.root.get("data").into_iter().flat_map(Node::items);
        let Some(entry) = tables.find_map(|table| table.entry("observes")) else { return };
        if problem.trains_networks() && problem.observes_formulas() {
            let error = entry.error("trained networks can be fitted only to observations of the fields themselves");
            self.report.add(error.with_help("remove `net` and `phases`, to solve on cells"));
        }
    }
}
