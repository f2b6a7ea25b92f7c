//! Reading a text line by line and word by word, with errors that name the line.

use std::str::{FromStr, Lines};

use super::MeshError;
use crate::Point;

/// How much of an unexpected word an error shows.
const SHOWN: usize = 40;

pub(super) struct Text<'a> {
    lines: Lines<'a>,
    /// The number of the current line.
    line: usize,
    /// What is left of it.
    rest: &'a str,
}

impl<'a> Text<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { lines: text.lines(), line: 0, rest: "" }
    }

    /// The next word on this line or a later one.
    pub(super) fn word(&mut self) -> Option<&'a str> {
        while self.rest.is_empty() {
            self.rest = self.lines.next()?.trim();
            self.line += 1;
        }
        let (word, rest) = self.rest.split_once(char::is_whitespace).unwrap_or((self.rest, ""));
        self.rest = rest.trim_start();
        Some(word)
    }

    pub(super) fn rest_of_line(&mut self) -> &'a str {
        std::mem::take(&mut self.rest)
    }

    /// What `read` makes of the next word.
    pub(super) fn take<T>(
        &mut self,
        expected: &'static str,
        read: impl FnOnce(&'a str) -> Option<T>,
    ) -> Result<T, MeshError> {
        let word = self.word();
        word.and_then(read).ok_or_else(|| self.unexpected(expected, word))
    }

    pub(super) fn number<T: FromStr>(&mut self, expected: &'static str) -> Result<T, MeshError> {
        self.take(expected, |word| word.parse().ok())
    }

    pub(super) fn point(&mut self) -> Result<Point, MeshError> {
        let mut coordinate = || self.take("a coordinate", |word| word.parse().ok().filter(|x: &f64| x.is_finite()));
        Ok(Point::new(coordinate()?, coordinate()?, coordinate()?))
    }

    /// Takes a keyword in any letter case. It is given in backticks.
    pub(super) fn keyword(&mut self, quoted: &'static str) -> Result<(), MeshError> {
        self.take(quoted, |word| word.eq_ignore_ascii_case(quoted.trim_matches('`')).then_some(()))
    }

    pub(super) fn unexpected(&self, expected: &'static str, word: Option<&str>) -> MeshError {
        let show = |word: &str| format!("`{}`", String::from_iter(word.chars().take(SHOWN)).escape_debug());
        MeshError::Syntax { line: self.line, expected, found: word.map_or("the end of the file".to_owned(), show) }
    }
}
