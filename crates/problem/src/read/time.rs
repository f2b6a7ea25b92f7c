//! The `time` key.

use seamline_expr::Scope;

use super::{File, Reader};
use crate::diagnostics::Report;
use crate::format::Map;
use crate::problem::{Problem, Time};
use crate::specification as spec;
use crate::yaml::{Entry, NO_FINAL_CONDITION};

/// The time's name and interval; `Some(None)` for a steady problem.
pub(super) fn entry(root: &Map<'_>, report: &Report) -> Option<Option<Entry>> {
    let Some(node) = root.get("time") else { return Some(None) };
    let entry = spec::Time::entry(node, report)?;
    report.formula(&entry.place, Scope::new(&[], &[]).check_name(&entry.key)).map(|()| Some(entry))
}

impl Reader<'_> {
    /// The time and its slabs. `counts` are those of `split`, by axis.
    pub(super) fn time(&self, entry: &Entry, counts: Option<&[usize]>) -> Option<Time> {
        let ends = self.report.list(&entry.node, "ends", 2..=2, |end| self.number(end))?;
        let (first, last) = (ends[0], ends[1]);
        if !(last - first).is_normal() || last - first < 1e-9 * first.abs().max(last.abs()) {
            let error = entry.node.error(format!("expected an end clearly after {first:?}, found {last:?}"));
            return self.report.refuse(if last < first { error.with_help(NO_FINAL_CONDITION) } else { error });
        }
        let is_split = self.file.root.get("split").is_some_and(|split| split.get(&entry.key).is_some());
        let slabs = counts.and_then(<[usize]>::last).copied().filter(|_| is_split);
        Some(Time { name: entry.key.clone(), span: [first, last], slabs })
    }
}

impl File<'_> {
    /// Refuses a `split` in time of a problem whose later times bear on its earlier ones.
    pub(super) fn check_slabs(&self, problem: &Problem) {
        let time = problem.time.as_ref().filter(|time| time.slabs > Some(1) && !problem.is_causal());
        if let Some(slabs) = time.and_then(|time| self.root.get("split")?.entry(&time.name)) {
            let help = "`data`, `unknowns`, a period in time and conditions at an instant tie all times together";
            self.report.add(slabs.error("this problem cannot be solved slab after slab").with_help(help));
        }
    }
}
