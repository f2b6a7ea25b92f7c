//! A checkpoint as one safetensors file: each list of parameters and each array of the optimizer is a tensor, and the
//! rest is JSON in the metadata.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io;
use std::path::Path;

use safetensors::SafeTensors;
use serde_json::Value;

use super::{Checkpoint, Place};
use crate::run::{Cause, FORMAT, check_format, tensor, values};

/// The one key of the metadata.
const KEY: &str = "seamline";

/// The keys whose lists become tensors, each named by its JSON pointer.
const LISTS: [&str; 2] = ["parameters", "recorded"];

const OPTIMIZER: &str = "optimizer.";

impl Checkpoint<'_> {
    pub(super) fn write(&self, path: &Path) -> io::Result<()> {
        let (mut tree, mut arrays) = (serde_json::to_value(self)?, Vec::new());
        take_lists(&mut tree, "", &mut arrays);
        tree["format"] = FORMAT.into();
        if let Some(Place::Phase(place)) = &self.place {
            arrays.extend(
                place.state.arrays.iter().map(|(name, array)| (format!("{OPTIMIZER}{name}"), Cow::from(&**array))),
            );
        }
        let metadata = HashMap::from([(KEY.to_owned(), tree.to_string())]);
        let tensors = arrays.iter().map(|(name, array)| (name, tensor(array)));
        safetensors::serialize_to_file(tensors, Some(metadata), path).map_err(io::Error::other)
    }

    pub(crate) fn read(bytes: &[u8]) -> Result<Checkpoint<'static>, Cause> {
        let (tensors, (_, header)) = (SafeTensors::deserialize(bytes)?, SafeTensors::read_metadata(bytes)?);
        let text = header.metadata().as_ref().and_then(|metadata| metadata.get(KEY));
        let (mut tree, mut arrays): (Value, _) =
            (serde_json::from_str(text.ok_or("it is not a checkpoint")?)?, Vec::new());
        check_format(&tree)?;
        for (name, tensor) in tensors.iter() {
            let values = values(&tensor).ok_or_else(|| format!("expected F64 in `{name}`"))?;
            match name.strip_prefix(OPTIMIZER) {
                Some(name) => arrays.push((name.to_owned(), values.into())),
                None => *tree.pointer_mut(name).ok_or_else(|| format!("unexpected tensor `{name}`"))? = values.into(),
            }
        }
        let mut checkpoint: Checkpoint = serde_json::from_value(tree)?;
        if let Some(Place::Phase(place)) = &mut checkpoint.place {
            place.state.arrays.extend(arrays);
        }
        Ok(checkpoint)
    }
}

fn take_lists(tree: &mut Value, pointer: &str, arrays: &mut Vec<(String, Cow<[f64]>)>) {
    match tree {
        Value::Array(items) if LISTS.iter().any(|key| pointer.ends_with(key)) => {
            // A parameter that is not finite ends the run at its next step, whatever stands for it here.
            arrays.push((pointer.to_owned(), items.drain(..).map(|item| item.as_f64().unwrap_or(f64::MAX)).collect()));
        }
        Value::Array(items) => {
            items.iter_mut().zip(0..).for_each(|(v, i)| take_lists(v, &format!("{pointer}/{i}"), arrays))
        }
        Value::Object(map) => map.iter_mut().for_each(|(key, v)| take_lists(v, &format!("{pointer}/{key}"), arrays)),
        _ => {}
    }
}

/// An optimizer's name and scalars.
pub(super) mod without_arrays {
    use seamline_quasi_newton::State;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub(crate) fn serialize<S: Serializer>(state: &State, serializer: S) -> Result<S::Ok, S::Error> {
        (&state.optimizer, &state.scalars).serialize(serializer)
    }

    pub(crate) fn deserialize<'de, 'a, D: Deserializer<'de>>(from: D) -> Result<State<'a>, D::Error> {
        Deserialize::deserialize(from).map(|(optimizer, scalars)| State {
            optimizer,
            scalars,
            arrays: Default::default(),
        })
    }
}
