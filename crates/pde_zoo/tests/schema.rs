//! The JSON Schema agrees with the reader and with the docs.

use std::fs;
use std::path::PathBuf;

use seamline_pde_zoo::{Source, builtins, json_schema};
use seamline_surgery::Method;
use serde_json::Value;

fn docs(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../docs").join(name)
}

fn schema() -> Value {
    serde_json::from_str(&json_schema()).unwrap()
}

/// The built-ins, and the examples of the reference page.
fn examples() -> Vec<String> {
    let page = ["problem-file.md", "physics.md"].map(|name| fs::read_to_string(docs(name)).unwrap()).concat();
    let examples = page.split("```yaml").skip(1).map(|rest| rest.split("```").next().unwrap().to_owned());
    examples.chain(builtins().iter().map(|builtin| builtin.text())).collect()
}

/// Validates by the keywords of draft 7 that the schema uses, and panics on any other.
fn satisfies(value: &Value, schema: &Value, root: &Value) -> bool {
    let Some(keywords) = schema.as_object() else { return schema == true };
    let entries = || value.as_object().into_iter().flatten();
    keywords.iter().all(|(keyword, argument)| {
        let mut options = argument.as_array().into_iter().flatten();
        match keyword.as_str() {
            "$schema" | "title" | "description" | "enumDescriptions" | "definitions" => true,
            "$ref" => satisfies(value, root.pointer(&argument.as_str().unwrap()[1..]).unwrap(), root),
            "anyOf" => options.any(|option| satisfies(value, option, root)),
            "enum" => options.any(|option| option == value),
            "type" => options.any(|option| option == type_of(value)),
            "items" => value.as_array().into_iter().flatten().all(|item| satisfies(item, argument, root)),
            "properties" => entries().all(|(key, item)| argument.get(key).is_none_or(|s| satisfies(item, s, root))),
            "additionalProperties" => {
                entries().all(|(key, item)| !schema["properties"][key].is_null() || satisfies(item, argument, root))
            }
            other => panic!("unknown keyword {other}"),
        }
    })
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

fn is_valid(text: &str, schema: &Value) -> bool {
    satisfies(&serde_yaml::from_str(text).unwrap(), schema, schema)
}

/// Every key and word in a schema.
fn vocabulary(schema: &Value) -> Vec<&str> {
    let keys = schema["properties"].as_object().into_iter().flat_map(|map| map.keys().map(String::as_str));
    let words = schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let parts =
        schema.as_object().into_iter().flat_map(|map| map.values()).chain(schema.as_array().into_iter().flatten());
    keys.chain(words).chain(parts.flat_map(vocabulary)).collect()
}

#[test]
fn the_committed_schema_is_current() {
    let committed: Value = serde_json::from_slice(&fs::read(docs("problem.schema.json")).unwrap()).unwrap();
    assert!(committed == schema(), "run `seamline schema > docs/problem.schema.json`");
}

#[test]
fn every_example_loads_without_a_warning_and_satisfies_the_schema() {
    let schema = schema();
    for example in examples() {
        assert_eq!(Source::from_text("example", &example, "").load().unwrap().warnings, [""; 0]);
        assert!(is_valid(&example, &schema), "{example}");
    }
}

#[test]
fn misspelt_keys_and_words_do_not() {
    let faults = [
        ["equatoins: u = 0", "equations: u = 0"],
        ["boundary: [{wehre: x == 0}]", "boundary: [{where: x == 0}]"],
        ["domain: {union: [{ball: {centre: [0]}}]}", "domain: {union: [{ball: {center: [0]}}]}"],
        ["subdomains: {a: {net: {basis: {cheby: 3}}}}", "subdomains: {a: {net: {basis: {chebyshev: 3}}}}"],
        ["subdomains: {a: {shape: rset}}", "subdomains: {a: {shape: rest}}"],
        ["unknowns: {C: {strat: 1}}", "unknowns: {C: {start: 1}}"],
        ["training: {phases: {optimizer: adma}}", "training: {phases: {optimizer: adam}}"],
        ["sampling: [16]", "sampling: null"],
    ];
    let schema = schema();
    for pair in faults {
        assert_eq!(pair.map(|text| is_valid(text, &schema)), [false, true], "{pair:?}");
    }
}

#[test]
fn the_reference_page_has_every_key_and_word() {
    let (page, schema) = (fs::read_to_string(docs("problem-file.md")).unwrap(), schema());
    let vocabulary = vocabulary(&schema);
    assert!(Method::ALL.iter().all(|method| vocabulary.contains(&method.name())));
    for word in vocabulary {
        assert!(page.contains(&format!("`{word}`")) || page.contains(&format!("{word}: ")), "{word}");
    }
}
