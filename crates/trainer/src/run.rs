//! A run folder: a problem and its solution on disk. `docs/run-folder.md` describes the format.

use std::path::{Path, PathBuf};
use std::{fs, io};

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use seamline_nets::Network;
use seamline_pde_zoo::{Problem, Source};
use seamline_sampling::Cloud;
use serde::{Deserialize, Serialize};

use crate::{FieldScale, History, Model, RunFolder, Solution, Summary, UnknownScale};

/// The version of the format that this release writes, and the newest that it reads.
pub(crate) const FORMAT: u64 = 2;

const MANIFEST: &str = "run.json";
pub(crate) const PROBLEM: &str = "problem.yaml";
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
    /// Another process holds the folder.
    #[error("another process is writing a run to {}", path.display())]
    Busy {
        /// The folder.
        path: PathBuf,
    },
    /// The run was killed, or is still training.
    #[error("the run in {} is unfinished; if it is not still training, `seamline resume` goes on with it", path.display())]
    Unfinished {
        /// The folder.
        path: PathBuf,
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
        RunFolder::lock(folder)?.save(self)
    }

    /// Those of its [files](Self::FILES).
    pub(crate) fn contents(&self) -> io::Result<[Vec<u8>; 4]> {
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
        let ranges = model.ranges().into_iter().take(model.trained_networks().len());
        let tensors = ranges.enumerate().map(|(q, range)| (tensor_name(q), tensor(&model.parameters[range])));
        let weights = safetensors::serialize(tensors, None).map_err(io::Error::other)?;
        Ok([self.problem.text.clone().into_bytes(), weights, history.to_csv(&self.problem).into_bytes(), manifest])
    }

    /// A formula, such as `u` or `-k*u_x`, at points that have a value for each of the problem's variables.
    /// `None` at a point that is outside the domain, or has another number of values.
    pub fn evaluate(
        &self,
        formula: &str,
        points: &[impl AsRef<[f64]>],
    ) -> Result<Vec<Option<f64>>, seamline_expr::Error> {
        let (axes, mut members) = (self.problem.variables().len(), vec![Vec::new(); self.problem.subdomains.len()]);
        for (index, point) in points.iter().map(AsRef::as_ref).enumerate().filter(|(_, point)| point.len() == axes) {
            self.problem.locate(point).into_iter().for_each(|subdomain| members[subdomain].push(index));
        }
        let mut values = vec![None; points.len()];
        for (q, (subdomain, members)) in self.problem.subdomains.iter().zip(members).enumerate() {
            let column = |axis| members.iter().map(|&index| points[index].as_ref()[axis]).collect();
            let sampler = self.solution.model.sampler(&[q], &[subdomain.scope.formula(formula)?]);
            let found = sampler.at(&Cloud::new((0..axes).map(column).collect())).swap_remove(0);
            members.iter().zip(found).for_each(|(&index, value)| values[index] = Some(value));
        }
        Ok(values)
    }

    /// Reads a run folder.
    pub fn open(folder: &Path) -> Result<Self, RunError> {
        if !folder.join(MANIFEST).exists() && folder.join(RunFolder::CHECKPOINT).exists() {
            return Err(RunError::Unfinished { path: folder.to_owned() });
        }
        let manifest = read(folder, MANIFEST, |bytes| {
            let tree = serde_json::from_slice(bytes)?;
            check_format(&tree)?;
            Ok(serde_json::from_value::<Manifest>(tree)?)
        })?;
        let Manifest { networks, scales, cuts, unknowns, summary, .. } = manifest;
        let slabs = cuts.len() + 1;
        let problem = read(folder, PROBLEM, |_| {
            let problem = Source::open(folder.join(PROBLEM)).saved().load()?;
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

pub(crate) fn check_format(tree: &serde_json::Value) -> Result<(), Cause> {
    match tree["format"].as_u64() {
        Some(format) if format > FORMAT => {
            Err(format!("it has format {format}, and this release reads up to {FORMAT}").into())
        }
        _ => Ok(()),
    }
}

/// Numbers as a tensor, without a copy.
pub(crate) fn tensor(values: &[f64]) -> TensorView<'_> {
    const { assert!(cfg!(target_endian = "little"), "safetensors are little-endian") };
    TensorView::new(Dtype::F64, vec![values.len()], bytemuck::cast_slice(values)).expect("a number has eight bytes")
}

/// `None` unless the tensor is of `F64`.
pub(crate) fn values(tensor: &TensorView) -> Option<Vec<f64>> {
    (tensor.dtype() == Dtype::F64)
        .then(|| tensor.data().as_chunks().0.iter().copied().map(f64::from_le_bytes).collect())
}

pub(crate) fn read<T>(folder: &Path, name: &str, parse: impl FnOnce(&[u8]) -> Result<T, Cause>) -> Result<T, RunError> {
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
        let (name, count) = (tensor_name(subdomain), network.parameters());
        let found = values(&tensors.tensor(&name)?).filter(|values| values.len() == count);
        parameters.extend(found.ok_or_else(|| format!("expected {count} values of F64 in `{name}`"))?);
    }
    Ok(parameters)
}
