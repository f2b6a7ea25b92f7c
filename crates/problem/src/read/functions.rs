//! The `functions` key.

use std::sync::Arc;

use seamline_expr::{Binary, Expr, MAX_AXES, TABLE_SLACK, Tabulated, Var};
use seamline_sampling::Cloud;

use super::tables::TableSource;
use super::{File, Reader};
use crate::diagnostics::all;
use crate::interpolation::{Rows, Unfit};
use crate::selector::evaluate;
use crate::table::{Request, Table, column_names};
use crate::yaml::{Entry, Node};
use crate::{limits, specification as spec};

impl Reader<'_> {
    /// The functions from tables. This reader has no parameters, since those may call them.
    pub(super) fn functions(&self) -> Option<Vec<Arc<Tabulated>>> {
        let Some(node) = self.file.root.get("functions").filter(|node| !node.is_empty()) else {
            return Some(Vec::new());
        };
        all(self.report.named(node, "functions", limits::FUNCTIONS)?.into_iter().map(|entry| self.function(entry)))
    }

    fn function(&self, entry: &Entry) -> Option<Arc<Tabulated>> {
        let Entry { key: name, node, .. } = entry;
        self.report.formula(&entry.place, self.names.scope.check_name(name))?;
        if node.as_text().is_some_and(|text| text.contains(['*', '^', '+'])) {
            let error =
                node.expected("a table").with_help("a formula belongs in `parameters`, where it may use the fields");
            return self.report.refuse(error);
        }
        let source = self.table_source(node, spec::Function::RECORD, format!("the table of `{name}`"))?;
        let kind = node.get("interpolation").map(|word| self.report.word(word, spec::Interpolation::WORDS));
        let is_smooth = kind.unwrap_or(Some(spec::Interpolation::Linear))? == spec::Interpolation::Smooth;
        match self.rows(name, &source)?.interpolate(name, is_smooth) {
            Ok(function) => Some(Arc::new(function)),
            Err(Unfit { cause, help }) => self.report.refuse(source.error(cause).with_help(help)),
        }
    }

    fn rows(&self, name: &str, source: &TableSource<'_>) -> Option<Rows> {
        let file = self.file;
        let likely = Vec::from_iter(file.variables.iter().chain(&file.fields).map(String::as_str).chain([name]));
        let mut names = self.of_table(source, column_names(&source.bytes, &likely).map_err(Into::into))?;
        if !(2..=MAX_AXES + 1).contains(&names.len()) {
            let error = source.error(format!("expected a header over 2 to {} columns of numbers", MAX_AXES + 1));
            return self
                .report
                .refuse(error.with_help(format!("the arguments come first and the value last, as in `x, {name}`")));
        }
        if names[..names.len() - 1].iter().any(|column| column == name) {
            let error = source.error(format!("the column `{name}` is not the last one, so it would be an argument"));
            return self.report.refuse(error.with_help("the arguments come first and the value last"));
        }
        let is_among = |list: &[String], name: &str| list.iter().any(|other| other.eq_ignore_ascii_case(name));
        let required = Vec::from_iter(names.iter().map(String::as_str));
        let is_quantity = |name: &&str| !is_among(&file.coordinates, name);
        let request = Request {
            required: &required,
            quantities: &Vec::from_iter(required.iter().copied().filter(is_quantity)),
            units: &source.conversions(),
            takes_any_unit: file.is_saved,
            ..Request::default()
        };
        let mut table = self.of_table(source, Table::open(&source.bytes[..], &request))?;
        self.check_units(source, &table)?;
        let mut columns = vec![Vec::new(); names.len()];
        let mut lines = Vec::new();
        while let Some(row) = self.of_table(source, table.next_row())? {
            columns.iter_mut().zip(row).for_each(|(column, &cell)| column.push(cell));
            lines.push(table.row());
            if lines.len() > limits::FUNCTION_ROWS {
                return self
                    .report
                    .refuse(source.error(format!("expected at most {} rows, found more", limits::FUNCTION_ROWS)));
            }
        }
        names.pop();
        let are_positions = names.iter().all(|name| is_among(&file.coordinates, name));
        Some(Rows { names, values: columns.pop()?, arguments: columns, lines, are_positions })
    }
}

impl File<'_> {
    /// Refuses a formula that asks a table for a value outside it at one of the points. What depends on the solution
    /// can be checked only on that.
    pub(super) fn check_within_tables(&self, node: &Node, formula: &Expr, points: &Cloud) {
        for table in formula.tables() {
            let excess = formula.excess_over(&table);
            if excess.has_integrals() {
                let error = node
                    .error(format!("whether this stays within the table of `{}` depends on an integral", table.name));
                return self
                    .report
                    .add_once_here(error.with_help("that cannot be checked, so write the function as a formula"));
            }
            if !excess.vars().iter().all(|var| matches!(var, Var::Coordinate(_) | Var::Normal(_))) {
                continue;
            }
            let excesses = evaluate(&[excess.combine(Binary::Max, &0.0.into())], points).remove(0);
            let worst = (0..points.len()).max_by(|&a, &b| excesses[a].total_cmp(&excesses[b]));
            if let Some(index) = worst.filter(|&index| excesses[index] > TABLE_SLACK) {
                let place = self.describe(&points.row(index));
                let error = node.error(format!("at {place}, this asks for `{}` outside its table", table.name));
                self.report.add_once_here(error.with_help(table.advice()));
            }
        }
    }
}
