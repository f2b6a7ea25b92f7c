//! A YAML value as a label shows it.

use serde_yaml::Value;

/// A value as one line of YAML, without quotes.
pub fn one_line(value: &Value) -> String {
    let entry = |(key, value)| format!("{}: {}", one_line(key), one_line(value));
    match value {
        Value::Null => "null".to_owned(),
        Value::Bool(flag) => flag.to_string(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => text.clone(),
        Value::Sequence(items) => format!("[{}]", Vec::from_iter(items.iter().map(one_line)).join(", ")),
        Value::Mapping(entries) => format!("{{{}}}", Vec::from_iter(entries.iter().map(entry)).join(", ")),
        Value::Tagged(tagged) => one_line(&tagged.value),
    }
}
