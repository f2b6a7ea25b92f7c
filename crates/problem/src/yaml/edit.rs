//! Laying one tree over another (`extends`), and assigning by path (`--set`).

use std::path::PathBuf;
use std::sync::Arc;

use super::{Document, Entry, Node, Place, Value};
use crate::diagnostics::{Diagnostic, Diagnostics};
use crate::limits;

/// Merges maps key by key. Anything else replaces what was there, and null removes it.
pub(crate) fn merge(base: &mut Node, overlay: Node) {
    merge_at(&[], base, overlay);
}

fn merge_at(path: &[&str], base: &mut Node, overlay: Node) {
    let whole = is_replaced_whole(path, base, &overlay);
    match (&mut base.value, overlay.value) {
        (Value::Map(entries), Value::Map(changes)) if !whole => {
            for change in changes {
                match entries.iter().position(|entry| entry.key == change.key) {
                    Some(index) if change.node.is_null() => drop(entries.remove(index)),
                    Some(index) => {
                        let path = [path, &[&change.key]].concat();
                        merge_at(&path, &mut entries[index].node, change.node);
                        entries[index].place = change.place;
                    }
                    None => entries.push(change),
                }
            }
        }
        (_, value) => base.value = value,
    }
    base.place = overlay.place;
}

/// Maps whose key names one kind of several: merging two kinds would give neither.
fn is_replaced_whole(path: &[&str], base: &Node, overlay: &Node) -> bool {
    match path {
        ["domain" | "time" | "data"]
        | ["outputs" | "functions", _]
        | ["subdomains", _, "shape"]
        | [.., "net", "basis"] => true,
        ["reference"] => overlay.entries().iter().any(|entry| base.get(&entry.key).is_none()),
        _ => false,
    }
}

/// Applies `key.path=value`.
pub(crate) fn assign(root: &mut Node, argument: &str) -> Result<(), Diagnostics> {
    let path = argument.split_once('=').map(|(path, _)| path);
    let document = Arc::new(Document {
        label: "--set".to_owned(),
        text: argument.to_owned(),
        start: path.map_or(0, |path| path.len() + 1),
        directory: PathBuf::new(),
    });
    let is_valid = |path: &&str| {
        path.split('.').all(|key| !key.trim().is_empty()) && path.split('.').count() <= limits::YAML_DEPTH
    };
    let Some(path) = path.filter(is_valid) else {
        let error = Diagnostic::new("expected `key.path=value`")
            .at(Place::bytes(&document, 0..argument.len()))
            .with_help("for example, `training.phases.0.steps=1000`");
        return Err(error.into());
    };
    let mut steps = Vec::new();
    let mut start = 0;
    for key in path.split('.') {
        steps.push(Step { key: key.trim(), place: Place::bytes(&document, start..start + key.len()) });
        start += key.len() + 1;
    }
    Ok(assign_at(root, &steps, super::parse(&document)?)?)
}

/// One key or index of the path in an assignment.
struct Step<'a> {
    key: &'a str,
    place: Place,
}

fn assign_at(node: &mut Node, steps: &[Step<'_>], value: Node) -> Result<(), Diagnostic> {
    let [Step { key, place }, rest @ ..] = steps else {
        *node = value;
        return Ok(());
    };
    let removes = rest.is_empty() && value.is_null();
    let blank = Node { value: Value::Null, place: place.clone() };
    let position = key.parse::<usize>().ok();
    match (&mut node.value, position) {
        (Value::Map(entries), _) => match entries.iter().position(|entry| entry.key == *key) {
            Some(index) if removes => drop(entries.remove(index)),
            Some(index) => assign_at(&mut entries[index].node, rest, value)?,
            None => {
                let mut node = blank;
                assign_at(&mut node, rest, value)?;
                entries.push(Entry::new(*key, place.clone(), node));
            }
        },
        (Value::List(items), Some(index)) if index < items.len() && removes => {
            items.remove(index);
        }
        (Value::List(items), Some(index)) if index <= items.len() => {
            if index == items.len() {
                items.push(blank);
            }
            assign_at(&mut items[index], rest, value)?;
        }
        (Value::List(items), _) => {
            let message = format!("expected an index into a list of {}, found `{key}`", items.len());
            let help = format!("indices start at 0, and {} adds an item", items.len());
            return Err(Diagnostic::new(message).at(place.clone()).with_help(help));
        }
        (Value::Null | Value::Text(_), _) => {
            let empty = position.map_or(Value::Map(Vec::new()), |_| Value::List(Vec::new()));
            *node = Node { value: empty, place: place.clone() };
            assign_at(node, steps, value)?;
        }
    }
    Ok(())
}
