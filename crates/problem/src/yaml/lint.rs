//! Valid YAML that cannot be what its writer meant.

use std::collections::HashSet;

use super::{Entry, Node, Value};
use crate::diagnostics::Report;

/// Help for an equation that YAML has read as a key.
pub(crate) const SEVERAL_EQUATIONS: &str = "a list of equations goes in square brackets: `[u = 0, v = 0]`";

/// What to do for a condition at the last time.
pub(crate) const NO_FINAL_CONDITION: &str = "time runs forward from `initial`; for a condition at the end, write the \
                                             problem in the time that is left, which turns `u_t` into `-u_t`";

/// What was probably meant by a key that holds a `:` or an `=`, or that asks for what no problem can have.
pub(crate) fn advice_on_key(key: &str) -> Option<String> {
    if key.starts_with("final") && !key.contains("rate") || key.starts_with("terminal") {
        return Some(NO_FINAL_CONDITION.to_owned());
    }
    if key.contains(':') {
        return Some("YAML needs a space after the colon".to_owned());
    }
    key.contains('=').then(|| format!("a map has `name: value`, and {SEVERAL_EQUATIONS}"))
}

/// Reports split formulas, keys with no colon and duplicate keys, in a node and all below it.
pub(super) fn check(node: &Node, report: &Report) {
    match &node.value {
        Value::Null | Value::Text(_) => {}
        Value::List(items) => {
            refuse_split_formulas(items.iter().map(|item| (item, item.as_text())), report);
            items.iter().for_each(|item| check(item, report));
        }
        Value::Map(entries) => {
            // The tails of split formulas and numbers become keys, and often equal ones.
            if !refuse_split_formulas(entries.iter().map(piece), report) && !refuse_bare_keys(entries, report) {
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
            run.clear();
            open = 0;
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
        run.clear();
        open = 0;
    }
    found
}

/// Reports each run of keys that have no colon, and says if there was one.
///
/// YAML gives such a key the value `null`, which counts as absent. So `{rho: 7,800}` would pass for `{rho: 7}`.
fn refuse_bare_keys(entries: &[Entry], report: &Report) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    for run in entries.chunk_by(|_, next| next.is_bare) {
        let Some(bare) = run.iter().find(|entry| entry.is_bare) else { continue };
        let before = run[0].node.as_text().filter(|text| text.ends_with(is_digit) && bare.key.starts_with(is_digit));
        report.add(match before {
            Some(start) => {
                let tail = Vec::from_iter(run[1..].iter().map(|entry| entry.key.as_str())).join(",");
                let message = format!("YAML ends `{start},{tail}` at the comma, and would read `{start}`");
                run[0].node.error(message).with_help("write numbers with a decimal point and no thousands separator")
            }
            None => {
                let otherwise = || "write `name: value`, or quote a text that holds a comma".to_owned();
                let error = bare.error(format!("YAML reads `{}` as a key with no value", bare.key));
                error.with_help(advice_on_key(&bare.key).unwrap_or_else(otherwise))
            }
        });
    }
    entries.iter().any(|entry| entry.is_bare)
}

fn refuse_duplicates(entries: &[Entry], report: &Report) {
    let mut seen = HashSet::new();
    for entry in entries.iter().filter(|entry| !seen.insert(&entry.key)) {
        let error = entry.error(format!("the key `{}` is given twice", entry.key));
        report.add(error.with_help("join the two, or remove one"));
    }
}
