//! YAML as a tree whose nodes know where they were written.

mod codec;
mod edit;
mod lint;
mod merge_keys;
mod one_line;
mod place;

use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use codec::{from_value, scalar, to_text};
pub(crate) use edit::{assign, merge};
pub(crate) use lint::{NO_FINAL_CONDITION, SEVERAL_EQUATIONS, advice_on_key};
pub use one_line::one_line;
pub(crate) use place::Place;

use crate::diagnostics::{Diagnostic, Diagnostics, Report};

/// A text that holds YAML: a file, a built-in or a `--set` argument.
#[derive(Debug, PartialEq)]
pub(crate) struct Document {
    /// What diagnostics call it.
    pub(crate) label: String,
    pub(crate) text: String,
    /// Where in the text the YAML starts: after the `=` of a `--set`.
    pub(crate) start: usize,
    /// What the paths in it are relative to.
    pub(crate) directory: PathBuf,
}

/// A value, with where it was written.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(crate) value: Value,
    pub(crate) place: Place,
}

#[derive(Clone, Debug)]
pub(crate) enum Value {
    Null,
    /// Numbers too, since a formula does wherever a number is expected.
    Text(String),
    List(Vec<Node>),
    Map(Vec<Entry>),
}

/// A key of a map, with its value.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) key: String,
    /// Where the key is.
    pub(crate) place: Place,
    pub(crate) node: Node,
    /// Whether the key stands in braces with no colon after it, as `800` does in `{rho: 7,800}`.
    is_bare: bool,
}

/// Parses a document and applies its merge keys. Refuses duplicate keys, and values that YAML has split at a comma.
pub(crate) fn parse(document: &Arc<Document>) -> Result<Node, Diagnostics> {
    let mut root = codec::parse(document)?;
    let report = Report::default();
    lint::check(&root, &report);
    merge_keys::apply(&mut root, &report);
    report.finish(Some(root))
}

impl Node {
    pub(crate) fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(message).at(self.place.clone())
    }

    /// An error that says what was expected here, and what was found.
    pub(crate) fn expected(&self, what: &str) -> Diagnostic {
        let found = match &self.value {
            Value::Null => "nothing".to_owned(),
            Value::Text(text) if text.len() <= 60 => format!("`{text}`"),
            Value::Text(_) => "text".to_owned(),
            Value::List(items) => format!("a list of {}", items.len()),
            Value::Map(_) => "a map".to_owned(),
        };
        self.error(format!("expected {what}, found {found}"))
    }

    pub(crate) fn as_text(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    pub(crate) fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    pub(crate) fn is_list(&self) -> bool {
        matches!(self.value, Value::List(_))
    }

    /// Whether it is `[]` or `{}`.
    pub(crate) fn is_empty(&self) -> bool {
        self.items().is_empty() || (self.is_map() && self.entries().is_empty())
    }

    /// The entries of a map; none for anything else.
    pub(crate) fn entries(&self) -> &[Entry] {
        match &self.value {
            Value::Map(entries) => entries,
            _ => &[],
        }
    }

    /// The entry with that key. One whose value is null counts as absent.
    pub(crate) fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries().iter().find(|entry| entry.key == key && !entry.node.is_null())
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.node)
    }

    pub(crate) fn remove(&mut self, key: &str) -> Option<Node> {
        let Value::Map(entries) = &mut self.value else { return None };
        let index = entries.iter().position(|entry| entry.key == key)?;
        Some(entries.remove(index).node)
    }

    /// The items of a list. Anything else stands for a list of itself.
    pub(crate) fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }
}

impl Entry {
    pub(crate) fn new(key: impl Into<String>, place: Place, node: Node) -> Self {
        Self { key: key.into(), place, node, is_bare: false }
    }

    /// An error that points at the key.
    pub(crate) fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(message).at(self.place.clone())
    }
}
