//! Reading numbers that must lie in some range.

use std::ops::RangeInclusive;

use super::Reader;
use crate::diagnostics::all;
use crate::yaml::Node;

impl Reader<'_> {
    pub(super) fn positive(&self, node: &Node) -> Option<f64> {
        self.number_that(node, "a number above 0", |value| value > 0.0)
    }

    pub(super) fn count(&self, node: &Node, range: RangeInclusive<usize>) -> Option<usize> {
        let what = format!("a whole number from {} to {}", range.start(), range.end());
        let fits = |value: f64| value >= 0.0 && value.fract() == 0.0 && range.contains(&(value as usize));
        self.number_that(node, &what, fits).map(|value| value as usize)
    }

    pub(super) fn number_that(&self, node: &Node, what: &str, fits: impl Fn(f64) -> bool) -> Option<f64> {
        self.report.text(node, what)?;
        let value = self.number(node)?;
        if fits(value) { Some(value) } else { self.report.refuse(node.expected(what)) }
    }

    /// A count for each coordinate and any time, from a map such as `{x: 2}`; 1 for those left out.
    pub(super) fn counts_by_axis(&self, node: &Node, most: usize) -> Option<Vec<usize>> {
        let axes = Vec::from_iter(self.file.variables.iter().map(String::as_str));
        let map = self.report.map(node, &axes)?;
        all(axes.iter().map(|axis| map.get(axis).map_or(Some(1), |n| self.count(n, 1..=most))))
    }
}
