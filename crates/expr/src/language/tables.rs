//! Calls of a problem's own functions, which come from tables.

use std::sync::Arc;

use super::expand::Expander;
use super::parser::{Kind, Syntax};
use super::{Error, Result, Span};
use crate::tabulated::{Lookup, Query};
use crate::{Expr, Partial, TABLE_SLACK, Tabulated};

impl<'a> Expander<'a> {
    pub(super) fn look_up(&mut self, table: &Arc<Tabulated>, arguments: &[Syntax<'a>], span: &Span) -> Result<Expr> {
        let Tabulated { name, arguments: columns, .. } = &**table;
        let usage = format!("`{name}({})`", columns.join(", "));
        if arguments.len() != columns.len() {
            let plural = if arguments.len() == 1 { "" } else { "s" };
            let error = Error::new(span, format!("expected {usage}, found {} argument{plural}", arguments.len()));
            return Err(error.help("the last column of the table is the value, and all others are arguments"));
        }
        for (argument, column) in arguments.iter().zip(columns) {
            let Kind::Name(given) = argument.kind else { continue };
            if !column.eq_ignore_ascii_case(given) && columns.iter().any(|other| other == given) {
                let error =
                    Error::new(&argument.span, format!("`{given}` stands in the place of the column `{column}`"));
                return Err(error
                    .help(format!("arguments go in the order of the columns, {usage}; `1*{given}` overrides this")));
            }
        }
        let values = arguments.iter().map(|argument| self.scalar(argument)).collect::<Result<Vec<_>>>()?;
        let ask = |query| Expr::look_up(&Lookup { table: Arc::clone(table), query }, &values);
        if self.reachable && ask(Query::Excess).as_constant() > Some(TABLE_SLACK) {
            return Err(Error::new(
                span,
                format!("this lies outside the table of `{name}`, which has {}", table.extent()),
            ));
        }
        Ok(ask(Query::Derivative(Partial::VALUE)))
    }
}

/// Refuses a derivative that would have a delta function at every row of a table.
pub(super) fn check_smoothness(formula: &Expr, axis: usize, span: &Span) -> Result<()> {
    let Some(table) = formula.table_that_jumps_along(axis) else { return Ok(()) };
    let (times, help) = match table.highest_order {
        1 => ("once", "`interpolation: smooth` has more derivatives"),
        _ => ("three times", "make a lower derivative a field too"),
    };
    Err(Error::new(span, format!("`{}` comes from a table, and can be differentiated only {times}", table.name))
        .help(help))
}
