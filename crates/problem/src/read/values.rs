//! Reading maps, lists, words and numbers, with a diagnostic for whatever does not fit.

use std::ops::RangeInclusive;

use super::Reader;
use crate::diagnostics::{Report, all, quoted};
use crate::format::{Choice, Record};
use crate::yaml::{Entry, Node, advice_on_key};

/// A map whose keys have been checked.
pub(super) struct Map<'a> {
    pub(super) node: &'a Node,
    report: &'a Report,
    has_unknown_keys: bool,
}

impl<'a> Map<'a> {
    pub(super) fn get(&self, key: &str) -> Option<&'a Node> {
        self.node.get(key)
    }

    /// Whether every key is a known one.
    pub(super) fn is_sound(&self) -> bool {
        !self.has_unknown_keys
    }

    pub(super) fn require(&self, key: &str) -> Option<&'a Node> {
        self.get(key).or_else(|| self.lacks(&format!("`{key}`")))
    }

    /// The one entry that has one of these keys.
    pub(super) fn one_of(&self, keys: &[&str]) -> Option<&'a Entry> {
        let is_one = |entry: &&Entry| keys.contains(&entry.key.as_str()) && !entry.node.is_null();
        let mut found = self.node.entries().iter().filter(is_one);
        match (found.next(), found.next()) {
            (None, _) => self.lacks(&format!("one of {}", quoted(keys))),
            (Some(first), Some(second)) => {
                let message = format!("`{}` cannot go with `{}`", second.key, first.key);
                self.report.refuse(second.error(message).with_help("keep one of them"))
            }
            (first, None) => first,
        }
    }

    /// Gives up for want of a key. If another was misspelt, that has been said and is enough.
    pub(super) fn lacks<T>(&self, what: &str) -> Option<T> {
        if !self.has_unknown_keys {
            self.report.add(self.node.error(format!("{what} is missing")));
        }
        None
    }
}

impl Report {
    pub(super) fn record<'a>(&'a self, node: &'a Node, record: &Record) -> Option<Map<'a>> {
        self.map(node, &record.keys())
    }

    pub(super) fn word<T: Clone>(&self, node: &Node, choice: &Choice<T>) -> Option<T> {
        self.choice(node, choice.name, &choice.values())
    }

    /// A map whose keys are among those given, such as the names of the problem's coordinates.
    pub(super) fn map<'a>(&'a self, node: &'a Node, keys: &[&str]) -> Option<Map<'a>> {
        if !node.is_map() {
            return self.refuse(node.expected(&format!("a map with keys among {}", quoted(keys))));
        }
        let mut has_unknown_keys = false;
        for entry in node.entries().iter().filter(|entry| !keys.contains(&entry.key.as_str())) {
            has_unknown_keys = true;
            let error = entry.error(format!("unknown key `{}`", entry.key));
            self.add(match advice_on_key(&entry.key) {
                Some(help) => error.with_help(help),
                None => error.suggesting(&entry.key, keys),
            });
        }
        Some(Map { node, report: self, has_unknown_keys })
    }

    /// The entries of a map whose keys the user chooses.
    pub(super) fn named<'a>(&self, node: &'a Node, what: &str, most: usize) -> Option<Vec<&'a Entry>> {
        if !node.is_map() {
            return self.refuse(node.expected(&format!("a map from names to {what}")));
        }
        let entries: Vec<_> = node.entries().iter().filter(|entry| !entry.node.is_null()).collect();
        if entries.len() > most {
            let message = format!("expected at most {most} {what}, found {}", entries.len());
            return self.refuse(node.error(message));
        }
        Some(entries)
    }

    /// Reads each item of a list, or a lone item.
    pub(super) fn list<'a, T>(
        &self,
        node: &'a Node,
        what: &str,
        lengths: RangeInclusive<usize>,
        item: impl FnMut(&'a Node) -> Option<T>,
    ) -> Option<Vec<T>> {
        if lengths.contains(&node.items().len()) {
            return all(node.items().iter().map(item));
        }
        let (least, most) = lengths.into_inner();
        let length = if least == most { least.to_string() } else { format!("{least} to {most}") };
        self.refuse(node.expected(&format!("a list of {length} {what}")))
    }

    pub(super) fn text<'a>(&self, node: &'a Node, what: &str) -> Option<&'a str> {
        node.as_text().or_else(|| self.refuse(node.expected(what)))
    }

    pub(super) fn choice<T: Clone>(&self, node: &Node, what: &str, choices: &[(&str, T)]) -> Option<T> {
        let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
        let word = self.text(node, &format!("one of {}", quoted(&names)))?;
        match choices.iter().find(|(name, _)| *name == word) {
            Some((_, choice)) => Some(choice.clone()),
            None => self.refuse(node.error(format!("unknown {what} `{word}`")).suggesting(word, &names)),
        }
    }
}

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
