//! Reading maps, lists and words from a tree, with a diagnostic for whatever does not fit.

use std::ops::RangeInclusive;

use super::{Choice, Record};
use crate::diagnostics::{Report, all, quoted};
use crate::yaml::{Entry, Node, advice_on_key};

/// A map whose keys have been checked.
pub(crate) struct Map<'a> {
    pub(crate) node: &'a Node,
    report: &'a Report,
    has_unknown_keys: bool,
}

impl<'a> Map<'a> {
    pub(crate) fn get(&self, key: &str) -> Option<&'a Node> {
        self.node.get(key)
    }

    /// Whether every key is a known one.
    pub(crate) fn is_sound(&self) -> bool {
        !self.has_unknown_keys
    }

    pub(crate) fn require(&self, key: &str) -> Option<&'a Node> {
        self.get(key).or_else(|| self.lacks(&format!("`{key}`")))
    }

    /// The one entry that has one of these keys.
    pub(crate) fn one_of(&self, keys: &[&str]) -> Option<&'a Entry> {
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
    pub(crate) fn lacks<T>(&self, what: &str) -> Option<T> {
        if !self.has_unknown_keys {
            self.report.add(self.node.error(format!("{what} is missing")));
        }
        None
    }
}

impl Report {
    pub(crate) fn record<'a>(&'a self, node: &'a Node, record: &Record) -> Option<Map<'a>> {
        self.map(node, &record.keys())
    }

    pub(crate) fn word<T: Clone + PartialEq>(&self, node: &Node, choice: &Choice<T>) -> Option<T> {
        self.choice(node, choice.name, &choice.values())
    }

    /// A map whose keys are among those given, such as the names of the problem's coordinates.
    pub(crate) fn map<'a>(&'a self, node: &'a Node, keys: &[&str]) -> Option<Map<'a>> {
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
    pub(crate) fn named<'a>(&self, node: &'a Node, what: &str, most: usize) -> Option<Vec<&'a Entry>> {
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
    pub(crate) fn list<'a, T>(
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

    pub(crate) fn text<'a>(&self, node: &'a Node, what: &str) -> Option<&'a str> {
        node.as_text().or_else(|| self.refuse(node.expected(what)))
    }

    /// The text of a formula that may be a vector or a matrix. YAML reads one in square brackets as a list.
    pub(crate) fn tensor_text(&self, node: &Node) -> Option<String> {
        if !node.is_list() {
            return self.text(node, "a number or a formula").map(str::to_owned);
        }
        let items = all(node.items().iter().map(|item| self.tensor_text(item)))?;
        Some(format!("[{}]", items.join(", ")))
    }

    pub(crate) fn choice<T: Clone>(&self, node: &Node, what: &str, choices: &[(&str, T)]) -> Option<T> {
        let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
        let word = self.text(node, &format!("one of {}", quoted(&names)))?;
        match choices.iter().find(|(name, _)| *name == word) {
            Some((_, choice)) => Some(choice.clone()),
            None => self.refuse(node.error(format!("unknown {what} `{word}`")).suggesting(word, &names)),
        }
    }
}
