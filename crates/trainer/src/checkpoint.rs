//! All that a run needs to go on in another process with the same bits, as one safetensors file.
//!
//! Each long list of numbers and each array of the optimizer is a tensor. The rest is JSON in the metadata.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io;
use std::path::Path;

use safetensors::SafeTensors;
use seamline_model::Cause;
use seamline_model::format::{self, CHECKPOINT_KEY};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::method::MethodState;

/// The keys whose lists become tensors, each named by its JSON pointer.
const TENSOR_KEYS: [&str; 3] = ["parameters", "recorded", "coefficients"];

/// The start of the name of a tensor that is an array of the optimizer.
const OPTIMIZER: &str = "optimizer.";

/// The state of a run. Whatever is not here follows from the problem and the seed.
#[derive(Serialize, Deserialize)]
pub(crate) struct Checkpoint<'a> {
    /// The problem's text.
    pub(crate) problem: String,
    pub(crate) seed: u64,
    /// The time limit, in seconds since the run began.
    pub(crate) time_limit: Option<f64>,
    /// The tolerance of the options, which overrides the problem's.
    #[serde(default)]
    pub(crate) tolerance: Option<f64>,
    /// The reading of the run's clock.
    pub(crate) seconds: f64,
    pub(crate) steps: usize,
    pub(crate) pace: Pace,
    /// The history, as CSV.
    pub(crate) history: String,
    pub(crate) method: MethodState<'a>,
}

/// The speed of the latest phase.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Pace {
    /// The name of the phase's optimizer.
    pub(crate) phase: String,
    pub(crate) steps: usize,
    /// The time that those steps took.
    pub(crate) seconds: f64,
}

impl Checkpoint<'_> {
    /// The bytes in the optimizer's arrays, which are what makes a checkpoint large.
    pub(crate) fn optimizer_bytes(&mut self) -> usize {
        self.method.optimizer().map_or(0, |state| state.arrays.values().map(|array| size_of_val(&**array)).sum())
    }

    pub(crate) fn write(mut self, path: &Path) -> io::Result<()> {
        let mut tree = serde_json::to_value(&self)?;
        tree["format"] = format::VERSION.into();
        let mut arrays = Vec::new();
        take_lists(&mut tree, "", &mut arrays);
        if let Some(state) = self.method.optimizer() {
            arrays.extend(state.arrays.iter().map(|(name, array)| (format!("{OPTIMIZER}{name}"), Cow::from(&**array))));
        }
        let metadata = HashMap::from([(CHECKPOINT_KEY.to_owned(), tree.to_string())]);
        let tensors = arrays.iter().map(|(name, array)| (name, format::to_tensor(array)));
        safetensors::serialize_to_file(tensors, Some(metadata), path).map_err(io::Error::other)
    }

    pub(crate) fn read(bytes: &[u8]) -> Result<Checkpoint<'static>, Cause> {
        let tensors = SafeTensors::deserialize(bytes)?;
        let (_, header) = SafeTensors::read_metadata(bytes)?;
        let text = header.metadata().as_ref().and_then(|metadata| metadata.get(CHECKPOINT_KEY));
        let mut tree: Value = serde_json::from_str(text.ok_or("it is not a checkpoint")?)?;
        let version = tree["format"].as_u64().ok_or("it has no `format`")?;
        format::check_version(version)?;
        let mut optimizer_arrays = Vec::new();
        for (name, tensor) in tensors.iter() {
            let values = format::from_tensor(&tensor).ok_or_else(|| format!("expected F64 in `{name}`"))?;
            match name.strip_prefix(OPTIMIZER) {
                Some(name) => optimizer_arrays.push((name.to_owned(), values.into())),
                None => *tree.pointer_mut(name).ok_or_else(|| format!("unexpected tensor `{name}`"))? = values.into(),
            }
        }
        if version == 2 {
            upgrade_format_2(&mut tree);
        }
        let mut checkpoint: Checkpoint = serde_json::from_value(tree)?;
        if let Some(state) = checkpoint.method.optimizer() {
            state.arrays.extend(optimizer_arrays);
        }
        Ok(checkpoint)
    }
}

/// Format 2 knew only networks, and kept their state at the top. Its `march` holds both the plan and the kept slabs.
/// Keys that have only been renamed have a serde alias.
fn upgrade_format_2(tree: &mut Value) {
    tree["method"] = json!({"networks": {
        "warm_start": {"networks": tree["start"], "starts": tree["starts"]},
        "plan": tree["march"],
        "kept": tree["march"],
        "training": tree["place"],
    }});
}

/// Moves the lists under [`TENSOR_KEYS`] out of a tree and into `arrays`. `pointer` is the tree's place in the whole.
fn take_lists(tree: &mut Value, pointer: &str, arrays: &mut Vec<(String, Cow<[f64]>)>) {
    match tree {
        Value::Array(items) if TENSOR_KEYS.iter().any(|key| pointer.ends_with(key)) => {
            // A parameter that is not finite ends the run at its next step, whatever stands for it here.
            let values = items.drain(..).map(|item| item.as_f64().unwrap_or(f64::MAX));
            arrays.push((pointer.to_owned(), values.collect()));
        }
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate().filter(|(_, item)| item.is_array() || item.is_object()) {
                take_lists(item, &format!("{pointer}/{index}"), arrays);
            }
        }
        Value::Object(map) => {
            for (key, value) in map {
                take_lists(value, &format!("{pointer}/{key}"), arrays);
            }
        }
        _ => {}
    }
}
