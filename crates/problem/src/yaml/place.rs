//! Where something was written, worked out only when a diagnostic is shown.

use std::ops::Range;
use std::sync::Arc;

use super::{Document, codec};

/// Where in which document a node, a key or a part of a formula is.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    document: Arc<Document>,
    spot: Spot,
}

#[derive(Clone, Debug, PartialEq)]
enum Spot {
    /// Bytes of the document.
    Bytes(Range<usize>),
    /// A node, by its number in reading order.
    Node(usize),
    /// Bytes of the text that a scalar node holds.
    Text { node: usize, text: Arc<str>, part: Range<usize> },
}

impl PartialEq for Place {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.document, &other.document) && self.spot == other.spot
    }
}

impl Place {
    pub(super) fn bytes(document: &Arc<Document>, span: Range<usize>) -> Self {
        Self { document: Arc::clone(document), spot: Spot::Bytes(span) }
    }

    pub(super) fn character(document: &Arc<Document>, start: usize) -> Self {
        let character = document.text[start..].chars().next().filter(|c| !matches!(c, '\n' | '\r'));
        Self::bytes(document, start..start + character.map_or(0, char::len_utf8))
    }

    pub(super) fn node(document: &Arc<Document>, number: usize) -> Self {
        Self { document: Arc::clone(document), spot: Spot::Node(number) }
    }

    /// The place of all the text that this node holds.
    pub(super) fn holding(self, text: &str) -> Self {
        let Spot::Node(node) = self.spot else { return self };
        Self { spot: Spot::Text { node, text: text.into(), part: 0..text.len() }, ..self }
    }

    /// Narrows a scalar's place to some bytes of its text.
    pub(crate) fn within(&self, bytes: Range<usize>) -> Self {
        let mut narrowed = self.clone();
        if let Spot::Text { part, .. } = &mut narrowed.spot {
            *part = bytes;
        }
        narrowed
    }

    pub(crate) fn document(&self) -> &Arc<Document> {
        &self.document
    }

    /// The bytes of the document to underline.
    pub(crate) fn span(&self) -> Range<usize> {
        let (node, scalar) = match &self.spot {
            Spot::Bytes(span) => return span.clone(),
            Spot::Node(node) => (node, None),
            Spot::Text { node, text, part } => (node, Some((text, part))),
        };
        let start = codec::start_of(&self.document, *node);
        let source = &self.document.text[start..];
        let span = scalar.and_then(|(text, part)| align(text, part, source));
        let span = span.unwrap_or_else(|| 0..extent(source));
        start + span.start..start + span.end
    }
}

/// Finds part of a scalar's text in its source, which may add quotes, escapes and line folds.
/// Fails on a number that is spelt another way.
fn align(text: &str, part: &Range<usize>, source: &str) -> Option<Range<usize>> {
    let body = if source.starts_with(['|', '>']) { source.find('\n')? } else { 0 };
    let mut written = source.char_indices().skip_while(|&(offset, _)| offset < body);
    let is_layout = |c: char| c.is_whitespace() || matches!(c, '"' | '\'' | '\\');
    let mut start = None;
    let mut end = 0;
    for (index, wanted) in text.char_indices().filter(|(_, c)| !c.is_whitespace()) {
        let (offset, found) = written.find(|&(_, c)| c == wanted || !is_layout(c))?;
        if found != wanted {
            return None;
        }
        if index < part.end {
            end = offset + found.len_utf8();
            if index >= part.start {
                start.get_or_insert(offset);
            }
        }
    }
    Some(start.unwrap_or(end)..end)
}

/// The length of the value that starts the source, as far as it is on that line.
fn extent(source: &str) -> usize {
    let line = source.lines().next().unwrap_or_default();
    let line = line.split(" #").next().unwrap_or_default().trim_end();
    let mut depth = 0_usize;
    for (offset, byte) in line.bytes().enumerate() {
        match byte {
            b'[' | b'{' => depth += 1,
            b',' | b']' | b'}' if depth == 0 => return offset,
            b']' | b'}' => depth -= 1,
            _ => {}
        }
    }
    line.len()
}
