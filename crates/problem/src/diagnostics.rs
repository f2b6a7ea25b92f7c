//! What is wrong with a problem file, shown on the lines that it concerns.

use std::cell::RefCell;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::limits;
use crate::yaml::{Document, Place};

/// Everything found wrong with a problem. It displays as annotated source, and is never empty.
#[derive(Clone)]
pub struct Diagnostics(Vec<Diagnostic>);

/// One thing wrong with a problem.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    message: String,
    place: Option<Place>,
    help: Option<String>,
}

/// The text that a [`Diagnostic`] underlines.
#[derive(Clone, Debug)]
pub struct Location {
    document: Arc<Document>,
    span: Range<usize>,
}

impl Diagnostics {
    /// The diagnostics, in the order in which they were found.
    pub fn iter(&self) -> impl Iterator<Item = &Diagnostic> {
        self.0.iter()
    }

    /// The same faults, each after some words on when it arises.
    pub(crate) fn prefixed(mut self, words: &str) -> Self {
        self.0.iter_mut().for_each(|fault| fault.message = format!("{words}: {}", fault.message));
        self
    }
}

impl Diagnostic {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), place: None, help: None }
    }

    pub(crate) fn at(self, place: Place) -> Self {
        Self { place: Some(place), ..self }
    }

    pub(crate) fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Suggests the known word nearest to a misspelt one, or else lists them all.
    pub(crate) fn suggesting(self, word: &str, known: &[&str]) -> Self {
        let word = word.to_lowercase();
        // A first word that is known, as in `initial_conditions`, is a near miss.
        let distance = |other: &str| match word.split_once(['_', '-', ' ']) {
            Some((first, _)) if first == other => other.len().div_ceil(4),
            _ => strsim::damerau_levenshtein(&word, &other.to_lowercase()),
        };
        let nearest = known.iter().map(|other| (distance(other), other)).min();
        // A near miss is wrong in at most about a third of its letters.
        match nearest {
            Some((edits, other)) if 3 * edits <= other.len() + 1 => self.with_help(format!("did you mean `{other}`?")),
            Some(_) => self.with_help(format!("expected one of {}", quoted(known))),
            None => self,
        }
    }

    /// The cause.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do about it.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// The place, unless the fault lies with the file as a whole.
    pub fn location(&self) -> Option<Location> {
        let place = self.place.as_ref()?;
        Some(Location { document: Arc::clone(place.document()), span: place.span() })
    }
}

impl Location {
    /// The file's path, the built-in's name, or `--set`.
    pub fn file(&self) -> &str {
        &self.document.label
    }

    /// The line, counted from 1.
    pub fn line(&self) -> usize {
        1 + self.document.text[..self.span.start].matches('\n').count()
    }

    /// The column, in characters counted from 1.
    pub fn column(&self) -> usize {
        1 + self.document.text[..self.span.start].chars().rev().take_while(|&c| c != '\n').count()
    }

    /// The underlined text.
    pub fn text(&self) -> &str {
        &self.document.text[self.span.clone()]
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let location = self.location();
        let snippet = location.as_ref().map(|Location { document, span }| {
            Snippet::source(&document.text).path(&document.label).annotation(AnnotationKind::Primary.span(span.clone()))
        });
        let group = Group::with_title(Level::ERROR.primary_title(&self.message))
            .elements(snippet)
            .elements(self.help.iter().map(|help| Level::HELP.message(help)));
        f.write_str(&Renderer::plain().render(&[group]))
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown: Vec<String> = self.iter().map(Diagnostic::to_string).collect();
        f.write_str(&shown.join("\n\n"))
    }
}

/// The same as `Display`, so that `unwrap` and `main` show the source lines.
impl fmt::Debug for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Diagnostics {}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

/// Collects diagnostics, so that reading goes on past the first.
///
/// Throughout the crate, a reading function that returns `None` has added its reason here.
#[derive(Debug, Default)]
pub(crate) struct Report(RefCell<Vec<Diagnostic>>);

impl Report {
    /// Records a diagnostic, once: each subdomain reads the shared formulas again.
    pub(crate) fn add(&self, diagnostic: Diagnostic) {
        let mut found = self.0.borrow_mut();
        if found.len() < limits::DIAGNOSTICS && !found.contains(&diagnostic) {
            found.push(diagnostic);
        }
    }

    /// Records a diagnostic unless its place has one: one example of a fault is enough.
    pub(crate) fn add_once_here(&self, diagnostic: Diagnostic) {
        if self.0.borrow().iter().all(|other| other.place != diagnostic.place) {
            self.add(diagnostic);
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.borrow().is_empty()
    }

    /// Records a diagnostic and gives up on the value being read.
    pub(crate) fn refuse<T>(&self, diagnostic: Diagnostic) -> Option<T> {
        self.add(diagnostic);
        None
    }

    /// The value, unless anything was reported on the way to it.
    pub(crate) fn finish<T>(self, value: Option<T>) -> Result<T, Diagnostics> {
        let found = self.0.into_inner();
        value.filter(|_| found.is_empty()).ok_or(Diagnostics(found))
    }
}

/// Collects values that were each read on their own, visiting all even when one fails.
pub(crate) fn all<T>(values: impl IntoIterator<Item = Option<T>>) -> Option<Vec<T>> {
    let visited: Vec<Option<T>> = values.into_iter().collect();
    visited.into_iter().collect()
}

/// Turns the reading of a key that may be absent inside out: `None` if it failed, and `Some(None)` if it is absent.
pub(crate) fn optional<T>(reading: Option<Option<T>>) -> Option<Option<T>> {
    reading.map_or(Some(None), |value| value.map(Some))
}

/// Words in backticks, with commas between.
pub(crate) fn quoted(words: &[impl AsRef<str>]) -> String {
    words.iter().map(|word| format!("`{}`", word.as_ref())).collect::<Vec<_>>().join(", ")
}
