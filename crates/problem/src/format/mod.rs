//! The keys and words of a problem file, each with its form and a line on what it means.
//!
//! The reader takes the keys and words that it knows from these tables, and the JSON Schema is made from them.

mod problem;
mod schema;
mod settings;
mod shapes;

pub(crate) use problem::*;
pub use schema::json_schema;
pub(crate) use settings::*;
pub(crate) use shapes::*;

/// What may be written for a key.
pub(crate) enum Form {
    /// A name, a path, a number or a formula.
    Scalar,
    Word(&'static dyn Words),
    Map(&'static Record),
    /// A map whose keys the user chooses.
    Named(&'static Form),
    /// A list, or a lone item.
    List(&'static Form),
    Either(&'static [Form]),
}

/// A map with fixed keys.
pub(crate) struct Record {
    /// Unique among records.
    name: &'static str,
    /// Each key, its form and its meaning.
    keys: &'static [(&'static str, Form, &'static str)],
}

impl Record {
    pub(crate) fn keys(&self) -> Vec<&'static str> {
        self.keys.iter().map(|&(key, ..)| key).collect()
    }
}

/// A closed set of words, each of which stands for a value.
pub(crate) struct Choice<T: 'static> {
    /// What a diagnostic calls one of them.
    pub(crate) name: &'static str,
    /// Each word, its value and its meaning.
    words: &'static [(&'static str, T, &'static str)],
}

impl<T: Clone> Choice<T> {
    pub(crate) fn has(&self, word: &str) -> bool {
        self.words.iter().any(|(known, ..)| *known == word)
    }

    pub(crate) fn values(&self) -> Vec<(&'static str, T)> {
        self.words.iter().map(|(word, value, _)| (*word, value.clone())).collect()
    }
}

/// A [`Choice`] of any type.
pub(crate) trait Words: Sync {
    /// Each word and its meaning.
    fn meanings(&self) -> Vec<(&'static str, &'static str)>;
}

impl<T: Sync> Words for Choice<T> {
    fn meanings(&self) -> Vec<(&'static str, &'static str)> {
        self.words.iter().map(|&(word, _, meaning)| (word, meaning)).collect()
    }
}
