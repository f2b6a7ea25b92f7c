//! A run folder: a problem and its solution on disk. `docs/run-folder.md` describes the format.

use std::path::{Path, PathBuf};
use std::{fs, io};

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use seamline_nets::Network;
use seamline_pde_zoo::{Problem, Source};
use serde::{Deserialize, Serialize};

use crate::{FieldScale, History, Model, Solution, Summary, UnknownScale};

/// The version of the format that this release writes, and the newest that it reads.
const FORMAT: u64 = 2;

const MANIFEST: &str = "run.json";
const PROBLEM: &str = "problem.yaml";
const WEIGHTS: &str = "weights.safetensors";
const HISTORY: &str = "history.csv";

/// Why a run cannot be written or read.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    /// A file cannot be written.
    #[error("cannot write {}: {source}", path.display())]
    Write {
        /// The file or folder.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// A file is missing, damaged or from a later release.
    #[error("cannot read {}: {cause}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u64,
    networks: Vec<Network>,
    scales: Vec<FieldScale>,
    #[serde(default)]
    cuts: Vec<f64>,
    #[serde(default)]
    unknowns: Vec<UnknownScale>,
    summary: Summary,
}

/// A problem with its solution.
#[derive(Clone, Debug)]
pub struct Run {
    /// What was solved.
    pub problem: Problem,
    /// What came of it.
    pub solution: Solution,
}

impl Run {
    /// The files of a run folder.
    pub const FILES: [&str; 4] = [PROBLEM, WEIGHTS, HISTORY, MANIFEST];

    /// Writes the run into an existing folder. All files are written aside before any replaces one of its name.
    pub fn save(&self, folder: &Path) -> Result<(), RunError> {
        self.write(folder).map_err(|source| RunError::Write { path: folder.to_owned(), source })
    }

    fn write(&self, folder: &Path) -> io::Result<()> {
        let Solution { model, summary, history } = &self.solution;
        let Model { networks, scales, cuts, unknowns, .. } = model.clone();
        let manifest = serde_json::to_vec_pretty(&Manifest {
            format: FORMAT,
            networks,
            scales,
            cuts,
            unknowns,
            summary: summary.clone(),
        })?;
        let contents =
            [self.problem.text.clone().into_bytes(), self.weights()?, history.to_csv(&self.problem)?, manifest];
        let staging = tempfile::tempdir_in(folder)?;
        Self::FILES.iter().zip(contents).try_for_each(|(name, bytes)| fs::write(staging.path().join(name), bytes))?;
        for file in &self.problem.files {
            let path = folder.join(&file.name);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::write(path, &file.bytes)?;
        }
        Self::FILES.iter().try_for_each(|name| fs::rename(staging.path().join(name), folder.join(name)))
    }

    fn weights(&self) -> io::Result<Vec<u8>> {
        let model = &self.solution.model;
        let bytes: Vec<u8> = model.parameters.iter().flat_map(|value| value.to_le_bytes()).collect();
        let tensor = |subdomain: usize| {
            let range = model.range(subdomain);
            Ok((
                tensor_name(subdomain),
                TensorView::new(Dtype::F64, vec![range.len()], &bytes[8 * range.start..8 * range.end])?,
            ))
        };
        let tensors: Result<Vec<_>, safetensors::SafeTensorError> =
            (0..model.trained_networks().len()).map(tensor).collect();
        tensors.and_then(|tensors| safetensors::serialize(tensors, None)).map_err(io::Error::other)
    }

    /// Reads a run folder.
    pub fn open(folder: &Path) -> Result<Self, RunError> {
        let manifest = read(folder, MANIFEST, |bytes| {
            let value: serde_json::Value = serde_json::from_slice(bytes)?;
            match value["format"].as_u64() {
                Some(format) if format > FORMAT => {
                    Err(format!("it has format {format}, and this release reads up to {FORMAT}").into())
                }
                _ => Ok(serde_json::from_value::<Manifest>(value)?),
            }
        })?;
        let Manifest { networks, scales, cuts, unknowns, summary, .. } = manifest;
        let slabs = cuts.len() + 1;
        let problem = read(folder, PROBLEM, |_| {
            let problem = Source::open(folder.join(PROBLEM)).load()?;
            let fits = |network: &Network| {
                (network.frames.len(), network.fields) == (problem.variables().len(), problem.fields.len())
                    && network.is_consistent()
            };
            match (networks.len(), scales.len(), unknowns.len())
                == (slabs * problem.subdomains.len(), slabs * problem.fields.len(), problem.unknowns.len())
                && networks.iter().all(fits)
            {
                true => Ok(problem),
                false => Err(format!("it is not the problem of the networks in {MANIFEST}").into()),
            }
        })?;
        let mut model = Model { networks, parameters: Vec::new(), scales, cuts, unknowns };
        model.parameters = read(folder, WEIGHTS, |bytes| parameters(&model.trained_networks(), bytes))?;
        let history = read(folder, HISTORY, |bytes| History::from_csv(&problem, bytes))?;
        Ok(Self { problem, solution: Solution { model, summary, history } })
    }
}

pub(crate) type Cause = Box<dyn std::error::Error>;

fn read<T>(folder: &Path, name: &str, parse: impl FnOnce(&[u8]) -> Result<T, Cause>) -> Result<T, RunError> {
    let path = folder.join(name);
    let parsed = fs::read(&path).map_err(Cause::from).and_then(|bytes| parse(&bytes));
    parsed.map_err(|cause| RunError::Read { path, cause: cause.to_string() })
}

fn tensor_name(subdomain: usize) -> String {
    format!("network.{subdomain}")
}

fn parameters(networks: &[Network], bytes: &[u8]) -> Result<Vec<f64>, Cause> {
    let (tensors, mut parameters) = (SafeTensors::deserialize(bytes)?, Vec::new());
    for (subdomain, network) in networks.iter().enumerate() {
        let tensor = tensors.tensor(&tensor_name(subdomain))?;
        if (tensor.dtype(), tensor.shape()) != (Dtype::F64, &[network.parameters()]) {
            return Err(
                format!("expected {} values of F64 in `{}`", network.parameters(), tensor_name(subdomain)).into()
            );
        }
        parameters.extend(tensor.data().as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)));
    }
    Ok(parameters)
}
