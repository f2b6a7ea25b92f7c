//! The grammar of a problem file as a JSON Schema.

use serde_json::{Map, Value, json};

use super::{Record, Syntax};
use crate::specification::Specification;

/// A JSON Schema (draft 7) of the problem file, for editors to complete and check keys with.
///
/// It requires no key and allows `null` for any, because a file may extend another.
pub fn json_schema() -> String {
    let mut definitions = Definitions::default();
    let mut schema = definitions.record(Specification::RECORD);
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!("A Seamline problem");
    schema["definitions"] = definitions.0.into();
    schema["definitions"]["scalar"] = json!({"type": ["string", "number", "null"]});
    format!("{schema:#}")
}

/// The records met so far, by name.
#[derive(Default)]
struct Definitions(Map<String, Value>);

impl Definitions {
    fn syntax(&mut self, syntax: &Syntax) -> Value {
        match syntax {
            Syntax::Scalar => json!({"$ref": "#/definitions/scalar"}),
            Syntax::Word(words) => {
                let (words, meanings): (Vec<_>, Vec<_>) =
                    words.iter().map(|&(word, meaning)| (word, meaning.trim())).unzip();
                json!({"anyOf": [{"enum": words, "enumDescriptions": meanings}, {"type": ["null"]}]})
            }
            Syntax::Map(record) => {
                if !self.0.contains_key(record.name) {
                    // The name is taken first, since shapes hold shapes.
                    self.0.insert(record.name.to_owned(), Value::Null);
                    self.0[record.name] = self.record(record);
                }
                json!({"$ref": format!("#/definitions/{}", record.name)})
            }
            Syntax::Named(value) => json!({"type": ["object", "null"], "additionalProperties": self.syntax(value)}),
            Syntax::List(item) => {
                json!({"anyOf": [{"type": ["array"], "items": self.syntax(item)}, self.syntax(item)]})
            }
            Syntax::Either(options) => {
                json!({"anyOf": Vec::from_iter(options.iter().map(|option| self.syntax(option)))})
            }
        }
    }

    fn record(&mut self, record: &Record) -> Value {
        let properties = record.keys.iter().map(|key| {
            let mut property = self.syntax(&(key.syntax)());
            property["description"] = json!(key.meaning.trim());
            (key.name, property)
        });
        json!({"type": ["object", "null"], "properties": Value::from_iter(properties), "additionalProperties": false})
    }
}
