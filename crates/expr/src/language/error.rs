//! What is wrong with a formula, and where.

use std::ops::Range;

/// A fault in the text of a formula.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// The bytes at fault. It is empty where something is missing.
    pub span: Range<usize>,
    /// What is wrong.
    pub message: String,
    /// How to put it right.
    pub help: Option<String>,
}

impl Error {
    pub(super) fn new(span: &Range<usize>, message: impl Into<String>) -> Self {
        Self { span: span.clone(), message: message.into(), help: None }
    }

    pub(super) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Offers the candidate that `name` is most likely a misspelling of, if there is one.
    pub(super) fn suggest<'a>(self, name: &str, candidates: impl Iterator<Item = &'a str>) -> Self {
        let name = name.to_lowercase();
        let tolerated = (name.chars().count() / 3).min(3);
        let nearest = candidates
            .map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate))
            .filter(|&(distance, _)| distance <= tolerated)
            .min_by_key(|&(distance, _)| distance);
        match nearest {
            Some((_, candidate)) => self.help(format!("did you mean `{candidate}`?")),
            None => self,
        }
    }
}
