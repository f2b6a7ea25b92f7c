//! The `times` of an output, which make it a curve: one output for each instant.

use super::outputs::OutputReader;
use crate::output::Output;
use crate::yaml::{Entry, Node};
use crate::{limits, specification as spec};

impl OutputReader<'_> {
    /// An output at each of its `times`, named like `sensor(t=0.5)`. `room` is how many instants the file has left.
    pub(super) fn curve(&self, output: &Output, node: &Node, times: &Entry, room: &mut usize) -> Option<Vec<Output>> {
        let report = self.file.report;
        let span = self.span(times)?;
        let at_has_time = node.get("at").is_some_and(|at| at.items().len() > self.file.coordinates.len());
        if at_has_time || node.get("time").is_some() {
            return report.refuse(times.error("this output has one instant already").with_help("keep one of them"));
        }
        let instants = match times.node.is_map() {
            true => self.even_instants(&times.node, span)?,
            false => report.list(&times.node, "instants", 2..=limits::INSTANTS, |time| self.instant(time, span))?,
        };
        if !instants.is_sorted_by(|earlier, later| earlier < later) {
            return report.refuse(times.node.error("expected each instant to be later than the one before"));
        }
        *room = room.checked_sub(instants.len()).or_else(|| {
            report.refuse(times.error(format!("the outputs have more than {} instants in all", limits::INSTANTS)))
        })?;
        let variable = self.file.variables.last()?;
        let at = |time: f64| Output {
            name: format!("{}({variable}={time:?})", output.name),
            time: Some(time),
            ..output.clone()
        };
        Some(instants.into_iter().map(at).collect())
    }

    fn even_instants(&self, node: &Node, span: [f64; 2]) -> Option<Vec<f64>> {
        let map = self.file.report.record(node, spec::EvenInstants::RECORD)?;
        let end = |key: &str, default: f64| map.get(key).map_or(Some(default), |time| self.instant(time, span));
        let first = end("from", span[0]);
        let last = end("to", span[1]);
        let count = self.top.count(map.require("count")?, 2..=limits::INSTANTS)?;
        let [first, last] = [first?, last?];
        // Twelve digits give 0.3 in a name, and not 0.30000000000000004.
        let rounded = |time: f64| format!("{time:.11e}").parse().unwrap_or(time).clamp(span[0], span[1]);
        Some((0..count).map(|step| rounded(first + (last - first) * step as f64 / (count - 1) as f64)).collect())
    }
}
