//! The tables as a JSON Schema.

use serde_json::{Map, Value, json};

use super::{FILE, Form, Record};

/// A JSON Schema (draft 7) of the problem file, for editors to complete and check keys with.
///
/// It requires no key and allows `null` for any, because a file may extend another.
pub fn json_schema() -> String {
    let mut definitions = Definitions::default();
    let mut schema = definitions.record(&FILE);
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
    fn form(&mut self, form: &Form) -> Value {
        match form {
            Form::Scalar => json!({"$ref": "#/definitions/scalar"}),
            Form::Word(choice) => {
                let (words, meanings): (Vec<_>, Vec<_>) = choice.meanings().into_iter().unzip();
                json!({"anyOf": [{"enum": words, "enumDescriptions": meanings}, {"type": ["null"]}]})
            }
            Form::Map(record) => {
                if !self.0.contains_key(record.name) {
                    // The name is taken first, since shapes hold shapes.
                    self.0.insert(record.name.to_owned(), Value::Null);
                    self.0[record.name] = self.record(record);
                }
                json!({"$ref": format!("#/definitions/{}", record.name)})
            }
            Form::Named(value) => json!({"type": ["object", "null"], "additionalProperties": self.form(value)}),
            Form::List(item) => json!({"anyOf": [{"type": ["array"], "items": self.form(item)}, self.form(item)]}),
            Form::Either(forms) => json!({"anyOf": Vec::from_iter(forms.iter().map(|form| self.form(form)))}),
        }
    }

    fn record(&mut self, record: &Record) -> Value {
        let properties = record.keys.iter().map(|(key, form, meaning)| {
            let mut property = self.form(form);
            property["description"] = json!(meaning);
            (*key, property)
        });
        json!({"type": ["object", "null"], "properties": Value::from_iter(properties), "additionalProperties": false})
    }
}
