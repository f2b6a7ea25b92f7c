//! A subdomain's settings laid over the top-level ones.

use crate::diagnostics::Report;
use crate::format::Record;
use crate::yaml::{Entry, Node};

/// One settings map as a subdomain sees it. Its own keys win whole, and a null hides a shared key.
#[derive(Clone, Copy)]
pub(super) struct Layers<'a> {
    pub(super) shared: Option<&'a Node>,
    pub(super) own: Option<&'a Node>,
}

impl<'a> Layers<'a> {
    /// Checks the keys of both maps.
    pub(super) fn check(&self, report: &Report, record: &Record) {
        for node in self.shared.into_iter().chain(self.own) {
            report.record(node, record);
        }
    }

    /// Whether the subdomain has the key itself, even as a null.
    pub(super) fn is_own(&self, key: &str) -> bool {
        self.own.is_some_and(|own| own.entries().iter().any(|entry| entry.key == key))
    }

    pub(super) fn entry(&self, key: &str) -> Option<&'a Entry> {
        if self.is_own(key) { self.own } else { self.shared }?.entry(key)
    }

    pub(super) fn get(&self, key: &str) -> Option<&'a Node> {
        self.entry(key).map(|entry| &entry.node)
    }
}
