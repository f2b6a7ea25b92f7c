//! The grammar of a problem file: which keys and words there are, and what may be written for each.
//!
//! The types of [`crate::specification`] declare their keys in these terms. The reader checks a file against them, and the
//! JSON Schema is made from them.

mod reading;
mod schema;
mod words;

pub(crate) use reading::Map;
pub use schema::json_schema;
pub(crate) use words::{NET_KINDS, PRECISIONS, SCALINGS, SEQUENCES, SURGERIES};

use crate::diagnostics::quoted;
use crate::yaml::Node;

/// What may be written for a key.
pub(crate) enum Syntax {
    /// A name, a path, a number or a formula.
    Scalar,
    /// One of some words, each listed with its meaning.
    Word(Vec<(&'static str, &'static str)>),
    /// A map with fixed keys.
    Map(&'static Record),
    /// A map whose keys the user chooses.
    Named(Box<Syntax>),
    /// A list, or a lone item.
    List(Box<Syntax>),
    /// Any of several.
    Either(Vec<Syntax>),
}

impl Syntax {
    pub(crate) fn or(self, other: Self) -> Self {
        Self::Either(vec![self, other])
    }

    pub(crate) fn any_of(mut options: Vec<Self>) -> Self {
        if options.len() == 1 { options.remove(0) } else { Self::Either(options) }
    }

    /// Whether a node looks like this from the outside, whatever a list or a map holds.
    pub(crate) fn admits(&self, node: &Node) -> bool {
        match self {
            Self::Scalar => node.as_text().is_some(),
            Self::Word(words) => words.iter().any(|&(word, _)| node.as_text() == Some(word)),
            Self::Map(_) | Self::Named(_) => node.is_map(),
            Self::List(_) => true,
            Self::Either(options) => options.iter().any(|option| option.admits(node)),
        }
    }

    /// What a diagnostic says was expected.
    pub(crate) fn describe(&self) -> String {
        match self {
            Self::Scalar => "a number or a formula".to_owned(),
            Self::Word(words) => format!("one of {}", quoted(&Vec::from_iter(words.iter().map(|&(word, _)| word)))),
            Self::Map(_) | Self::Named(_) => "a map".to_owned(),
            Self::List(_) => "a list".to_owned(),
            Self::Either(options) => Vec::from_iter(options.iter().map(Self::describe)).join(" or "),
        }
    }
}

/// A map with fixed keys.
pub(crate) struct Record {
    /// Its name in the schema, which is unique among records.
    pub(crate) name: &'static str,
    pub(crate) keys: &'static [Key],
}

/// One key of a [`Record`].
pub(crate) struct Key {
    pub(crate) name: &'static str,
    pub(crate) syntax: fn() -> Syntax,
    /// A sentence for an editor to show.
    pub(crate) meaning: &'static str,
}

impl Record {
    pub(crate) fn keys(&self) -> Vec<&'static str> {
        self.keys.iter().map(|key| key.name).collect()
    }
}

/// A closed set of words, each of which stands for a value.
pub(crate) struct Choice<T: 'static> {
    /// What a diagnostic calls one of them.
    pub(crate) name: &'static str,
    /// Each word, its value and its meaning.
    pub(crate) words: &'static [(&'static str, T, &'static str)],
}

impl<T: Clone + PartialEq> Choice<T> {
    pub(crate) fn has(&self, word: &str) -> bool {
        self.words.iter().any(|(known, ..)| *known == word)
    }

    pub(crate) fn values(&self) -> Vec<(&'static str, T)> {
        self.words.iter().map(|(word, value, _)| (*word, value.clone())).collect()
    }

    /// The first word that stands for a value.
    pub(crate) fn word_for(&self, value: &T) -> &'static str {
        self.words.iter().find(|(_, known, _)| known == value).expect("every variant has a word").0
    }

    pub(crate) fn syntax(&self) -> Syntax {
        Syntax::Word(self.words.iter().map(|&(word, _, meaning)| (word, meaning)).collect())
    }
}
