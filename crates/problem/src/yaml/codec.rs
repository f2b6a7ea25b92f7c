//! Text to tree and back, through serde_yaml.
//!
//! serde_yaml gives no positions, except in errors. So each node is numbered in reading order, and
//! is found later by reading again with a budget that runs out at that number. The same budget
//! stops aliases from expanding without bound.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde::de::{self, DeserializeSeed, EnumAccess, MapAccess, SeqAccess, Visitor};
use serde::{Serialize, Serializer};

use super::{Document, Entry, Node, Place, Value};
use crate::diagnostics::Diagnostic;
use crate::limits;

pub(super) fn parse(document: &Arc<Document>) -> Result<Node, Diagnostic> {
    refuse_deep_brackets(document)?;
    read(document, limits::YAML_NODES).map_err(|error| {
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or(&message);
        let start = offset_of(&error, document);
        let diagnostic = Diagnostic::new(format!("invalid YAML: {cause}")).at(Place::character(document, start));
        match advice(&message, &document.text, start) {
            Some(help) => diagnostic.with_help(help),
            None => diagnostic,
        }
    })
}

/// The tree of a value that was never text. For diagnostics to show, its document is the value written out.
pub(crate) fn from_value(label: &str, value: &serde_yaml::Value) -> Result<Node, Diagnostic> {
    if depth(value) > limits::YAML_DEPTH {
        return Err(Diagnostic::new(format!("the {label} nests more than {} deep", limits::YAML_DEPTH)));
    }
    let invalid = |error: serde_yaml::Error| Diagnostic::new(format!("invalid {label}: {error}"));
    let text = serde_yaml::to_string(value).map_err(invalid)?;
    let document = Arc::new(Document { label: label.to_owned(), text, start: 0, directory: PathBuf::new() });
    let mut builder = Builder { document: &document, budget: limits::YAML_NODES, nodes: 0, bytes: 0 };
    builder.deserialize(value).map_err(invalid)
}

fn depth(value: &serde_yaml::Value) -> usize {
    match value {
        serde_yaml::Value::Sequence(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        serde_yaml::Value::Mapping(entries) => 1 + entries.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// A text as YAML is to have it. It is a bare number only if reading that gives the same text again.
pub(crate) fn scalar(text: &str) -> serde_yaml::Value {
    match (text.parse::<i64>(), text.parse::<f64>()) {
        (Ok(whole), _) if whole.to_string() == text => whole.into(),
        (_, Ok(real)) if format!("{real:?}") == text => real.into(),
        _ => text.into(),
    }
}

/// The byte at which the node with that number starts.
pub(super) fn start_of(document: &Arc<Document>, number: usize) -> usize {
    read(document, number).err().map_or(document.start, |error| offset_of(&error, document))
}

pub(crate) fn to_text(node: &Node) -> String {
    serde_yaml::to_string(node).expect("a tree of text, lists and maps has a YAML form")
}

fn read(document: &Arc<Document>, budget: usize) -> Result<Node, serde_yaml::Error> {
    let mut builder = Builder { document, budget, nodes: 0, bytes: 0 };
    builder.deserialize(serde_yaml::Deserializer::from_str(&document.text[document.start..]))
}

fn offset_of(error: &serde_yaml::Error, document: &Document) -> usize {
    let offset = document.start + error.location().map_or(0, |location| location.index());
    (0..=offset).rev().find(|&byte| document.text.is_char_boundary(byte)).unwrap_or(0)
}

/// Help for the commonest causes of a syntax error, given its message and the byte at which it is.
fn advice(message: &str, text: &str, start: usize) -> Option<String> {
    if text[start..].starts_with('\t') {
        Some("indent with spaces, not tabs".to_owned())
    } else if let Some(line) = text.lines().position(|line| line.contains('\u{a0}')) {
        Some(format!("line {} has a no-break space, which YAML does not take for a space", line + 1))
    } else if message.contains("mapping values are not allowed") {
        Some("check the indentation, and quote any text that contains `: `".to_owned())
    } else {
        let (_, context) = message.split_once(", while ")?;
        Some(format!("check the brackets, quotes and indentation: this came up while {context}"))
    }
}

/// The YAML scanner takes time quadratic in the depth of brackets, before any limit of its own.
fn refuse_deep_brackets(document: &Arc<Document>) -> Result<(), Diagnostic> {
    let mut depth = 0_usize;
    for (offset, byte) in document.text.bytes().enumerate() {
        match byte {
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > limits::YAML_DEPTH {
            let message = format!("brackets nest more than {} deep", limits::YAML_DEPTH);
            return Err(Diagnostic::new(message).at(Place::character(document, offset)));
        }
    }
    Ok(())
}

/// Builds a tree from what serde reads, and numbers its nodes.
struct Builder<'a> {
    document: &'a Arc<Document>,
    /// The number of the node at which to fail.
    budget: usize,
    /// The nodes so far.
    nodes: usize,
    /// The length of their texts.
    bytes: usize,
}

impl Builder<'_> {
    fn next_place<E: de::Error>(&mut self) -> Result<Place, E> {
        if self.nodes == self.budget || self.bytes > limits::FILE_BYTES {
            return Err(E::custom(format_args!(
                "with its aliases expanded, the file passes the limit of {} values or {} bytes",
                limits::YAML_NODES,
                limits::FILE_BYTES
            )));
        }
        self.nodes += 1;
        Ok(Place::node(self.document, self.nodes - 1))
    }

    fn text<E: de::Error>(&mut self, text: String) -> Result<Node, E> {
        self.bytes += text.len();
        let place = self.next_place()?.holding(&text);
        Ok(Node { value: Value::Text(text), place })
    }
}

impl<'de> DeserializeSeed<'de> for &mut Builder<'_> {
    type Value = Node;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Builder<'_> {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text, a number, a list or a map")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Node, E> {
        Ok(Node { value: Value::Null, place: self.next_place()? })
    }

    fn visit_none<E: de::Error>(self) -> Result<Node, E> {
        self.visit_unit()
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Node, E> {
        self.text(value.to_string())
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Node, E> {
        self.visit_i128(value.into())
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Node, E> {
        self.visit_u128(value.into())
    }

    fn visit_i128<E: de::Error>(self, value: i128) -> Result<Node, E> {
        self.text(value.to_string())
    }

    fn visit_u128<E: de::Error>(self, value: u128) -> Result<Node, E> {
        self.text(value.to_string())
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Node, E> {
        self.text(format!("{value:?}"))
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<Node, E> {
        self.text(value.to_owned())
    }

    fn visit_enum<A: EnumAccess<'de>>(self, _: A) -> Result<Node, A::Error> {
        Err(de::Error::custom("text that starts with `!` must be in quotes"))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let place = self.next_place()?;
        let mut items = Vec::new();
        while let Some(item) = access.next_element_seed(&mut *self)? {
            items.push(item);
        }
        Ok(Node { value: Value::List(items), place })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let place = self.next_place()?;
        let mut entries = Vec::new();
        while let Some(Key { text, place, is_bare }) = access.next_key_seed(KeyReader(&mut *self))? {
            let node = access.next_value_seed(&mut *self)?;
            entries.push(Entry { key: text, place, is_bare: is_bare && node.is_null(), node });
        }
        Ok(Node { value: Value::Map(entries), place })
    }
}

/// A map's key.
struct Key {
    text: String,
    place: Place,
    /// Whether a comma or a closing brace follows it, and no colon.
    is_bare: bool,
}

/// Reads a key as it is written, even if it looks like a number.
struct KeyReader<'b, 'a>(&'b mut Builder<'a>);

impl<'de> DeserializeSeed<'de> for KeyReader<'_, '_> {
    type Value = Key;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Key, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl<'de> Visitor<'de> for KeyReader<'_, '_> {
    type Value = Key;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a name as the key")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Key, E> {
        Ok(Key { place: self.0.text(text.to_owned())?.place, text: text.to_owned(), is_bare: false })
    }

    /// serde_yaml lends a key out of the document where it can, and so shows what comes after it.
    fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> Result<Key, E> {
        let source = self.0.document.text.as_str();
        let start = text.as_ptr().addr().checked_sub(source.as_ptr().addr());
        let after = start.and_then(|start| source.get(start + text.len()..)).unwrap_or(":");
        let after = after.trim_start_matches(['"', '\'']).trim_start();
        Ok(Key { is_bare: after.starts_with([',', '}', '#']), ..self.visit_str(text)? })
    }
}

impl Serialize for Node {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.value {
            Value::Null => serializer.serialize_unit(),
            Value::Text(text) => scalar(text).serialize(serializer),
            Value::List(items) => serializer.collect_seq(items),
            Value::Map(entries) => serializer.collect_map(entries.iter().map(|entry| (&entry.key, &entry.node))),
        }
    }
}
