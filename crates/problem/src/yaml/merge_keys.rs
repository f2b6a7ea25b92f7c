//! YAML's merge key, as in `{<<: *steel, k: 40}`.

use std::collections::HashSet;

use super::{Entry, Node, Value};
use crate::diagnostics::Report;

const MERGE_KEY: &str = "<<";

/// Replaces each `<<` by the entries of the map, or list of maps, that it holds.
///
/// A map's own keys win over merged ones, and those of an earlier map in the list over those of a later one.
pub(super) fn apply(node: &mut Node, report: &Report) {
    let entries = match &mut node.value {
        Value::Null | Value::Text(_) => return,
        Value::List(items) => return items.iter_mut().for_each(|item| apply(item, report)),
        Value::Map(entries) => entries,
    };
    entries.iter_mut().for_each(|entry| apply(&mut entry.node, report));
    let Some(position) = entries.iter().position(|entry| entry.key == MERGE_KEY) else { return };
    let merged = entries.remove(position).node;
    if let Some(other) = merged.items().iter().find(|item| !item.is_map()) {
        let help = "mark a map with `&name`, and merge it with `<<: *name`";
        return report.add(other.expected("a map to merge").with_help(help));
    }
    let mut keys: HashSet<&str> = entries.iter().map(|entry| entry.key.as_str()).collect();
    let offered = merged.items().iter().flat_map(Node::entries);
    let added: Vec<Entry> = offered.filter(|entry| keys.insert(&entry.key)).cloned().collect();
    entries.splice(position..position, added);
}
