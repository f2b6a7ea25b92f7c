//! The names, the version and the encodings that the files of a run folder share. See `docs/run-folder.md`.

use std::fs;
use std::path::Path;

use safetensors::Dtype;
use safetensors::tensor::TensorView;

use crate::error::{Cause, RunError};

/// The version of the format that this release writes, and the newest that it reads.
pub const VERSION: u64 = 3;

/// The file that holds the model's structure and the summary. It is written last, so it marks a whole run.
pub const MANIFEST: &str = "run.json";
/// The file that holds the problem.
pub const PROBLEM: &str = "problem.yaml";
/// The file that holds the model's parameters.
pub const WEIGHTS: &str = "weights.safetensors";
/// The file that holds the history.
pub const HISTORY: &str = "history.csv";
/// The file that an unfinished run goes on from.
pub const CHECKPOINT: &str = "checkpoint.safetensors";

/// The files of a finished run, in the order in which they are put in place.
pub const RUN_FILES: [&str; 4] = [PROBLEM, WEIGHTS, HISTORY, MANIFEST];

/// The subfolder in which files are written before they are moved into place.
pub(crate) const STAGING: &str = ".staging";

/// The one key of a checkpoint's safetensors metadata.
pub const CHECKPOINT_KEY: &str = "seamline";

/// Refuses the format of a later release.
pub fn check_version(format: u64) -> Result<(), Cause> {
    match format {
        ..=VERSION => Ok(()),
        _ => Err(format!("it has format {format}, and this release reads up to {VERSION}").into()),
    }
}

/// Numbers as a tensor, without a copy.
pub fn to_tensor(values: &[f64]) -> TensorView<'_> {
    const { assert!(cfg!(target_endian = "little"), "safetensors are little-endian") };
    TensorView::new(Dtype::F64, vec![values.len()], bytemuck::cast_slice(values)).expect("a number has eight bytes")
}

/// The numbers in a tensor, or `None` unless they are of `F64`.
pub fn from_tensor(tensor: &TensorView) -> Option<Vec<f64>> {
    (tensor.dtype() == Dtype::F64)
        .then(|| tensor.data().as_chunks().0.iter().copied().map(f64::from_le_bytes).collect())
}

/// Reads and parses one file of a run folder. A failure names the file.
pub fn read<T>(folder: &Path, name: &str, parse: impl FnOnce(&[u8]) -> Result<T, Cause>) -> Result<T, RunError> {
    let path = folder.join(name);
    let parsed = fs::read(&path).map_err(Cause::from).and_then(|bytes| parse(&bytes));
    parsed.map_err(|cause| RunError::Read { path, cause: cause.to_string() })
}
