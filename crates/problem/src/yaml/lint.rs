//! Valid YAML that cannot be what its writer meant.

use std::collections::HashSet;

use super::{Entry, Node, Value};
use crate::diagnostics::Report;

pub(super) fn check(node: &Node, report: &Report) {
    match &node.value {
        Value::Null | Value::Text(_) => {}
        Value::List(items) => {
            refuse_split_formulas(items.iter().map(|item| (item, item.as_text())), report);
            items.iter().for_each(|item| check(item, report));
        }
        Value::Map(entries) => {
            // The tails of split formulas become keys, and often equal ones.
            if !refuse_split_formulas(entries.iter().map(piece), report) {
                refuse_duplicates(entries, report);
            }
            entries.iter().for_each(|entry| check(&entry.node, report));
        }
    }
}

/// In `{a: f(x, y)}`, YAML reads the value `f(x` and then a key `y)` with no value.
fn piece(entry: &Entry) -> (&Node, Option<&str>) {
    (&entry.node, if entry.node.is_null() { Some(&entry.key) } else { entry.node.as_text() })
}

/// Reports each run of siblings whose parentheses balance only together, and says if there was one.
fn refuse_split_formulas<'a>(siblings: impl Iterator<Item = (&'a Node, Option<&'a str>)>, report: &Report) -> bool {
    let mut found = false;
    let mut run: Vec<(&Node, &str)> = Vec::new();
    let mut open = 0;
    for (node, text) in siblings {
        let Some(text) = text else {
            (run, open) = (Vec::new(), 0);
            continue;
        };
        run.push((node, text));
        open += text.matches('(').count() as isize - text.matches(')').count() as isize;
        if open > 0 {
            continue;
        }
        if let [(first, _), _, ..] = run[..] {
            let formula = run.iter().map(|(_, text)| *text).collect::<Vec<_>>().join(", ");
            let error = first.error("YAML ends this formula at the comma, as it is in brackets");
            report.add(error.with_help(format!("put it in quotes: \"{formula}\"")));
            found = true;
        }
        (run, open) = (Vec::new(), 0);
    }
    found
}

fn refuse_duplicates(entries: &[Entry], report: &Report) {
    let mut seen = HashSet::new();
    for entry in entries.iter().filter(|entry| !seen.insert(&entry.key)) {
        let error = entry.error(format!("the key `{}` is given twice", entry.key));
        report.add(error.with_help("join the two, or remove one"));
    }
}
