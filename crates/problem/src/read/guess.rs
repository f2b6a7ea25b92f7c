//! The `guess` key.

use seamline_expr::Expr;

use super::{File, Reader};
use crate::problem::Problem;

impl Reader<'_> {
    /// The first guess, by field.
    pub(super) fn guess(&self) -> Option<Vec<Option<Expr>>> {
        let Some(node) = self.file.root.get("guess") else { return Some(vec![None; self.file.fields.len()]) };
        self.by_component(node, &self.names.scope.without_fields())
    }
}

impl File<'_> {
    /// Refuses a guess that no solver would read.
    pub(super) fn check_guess(&self, problem: &Problem) {
        let Some(entry) = self.root.node.entry("guess").filter(|_| problem.has_guess()) else { return };
        if problem.is_causal() {
            let error = entry.error("`guess` cannot go with a problem that is marched through time");
            self.report.add(error.with_help("each time follows from `initial`; remove `guess`"));
        } else if problem.eigenvalue.is_some() {
            let error = entry.error("`guess` cannot go with `eigenvalue`");
            self.report.add(error.with_help("choose the modes with `near`"));
        }
    }
}
