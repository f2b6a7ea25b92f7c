//! The peer in `benchmarks/deepxde_peer`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use xshell::{Shell, cmd};

use super::Curve;
use crate::python;
use crate::workspace::{self, read_json};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Settings {
    problem: String,
    adam: u64,
    lbfgs: u64,
}

/// What `python -m deepxde_peer` prints.
#[derive(Clone, Deserialize, Serialize)]
pub(super) struct Training {
    pub(super) library: String,
    threads: u64,
    pub(super) adam: u64,
    pub(super) lbfgs: u64,
    pub(super) curve: Curve,
}

pub(super) struct DeepXde {
    python: PathBuf,
    packages: PathBuf,
}

impl DeepXde {
    pub(super) fn install(shell: &Shell) -> Result<Self> {
        let (python, packages) = python::beside_torch(shell, "deepxde")?;
        Ok(Self { python, packages })
    }

    pub(super) fn train(&self, shell: &Shell, settings: &Settings, reference: &Path, seed: u64) -> Result<Training> {
        let (python, Settings { problem, adam, lbfgs }) = (&self.python, settings);
        let options = [format!("--adam={adam}"), format!("--lbfgs={lbfgs}"), format!("--seed={seed}")];
        let _folder = shell.push_dir(workspace::root().join("benchmarks"));
        read_json(
            cmd!(shell, "{python} -m deepxde_peer {problem} {reference} {options...}")
                .env("PYTHONPATH", &self.packages)
                // The cores that Seamline uses, and no GPU, which DeepXDE would otherwise take.
                .env("OMP_NUM_THREADS", std::thread::available_parallelism()?.to_string())
                .env("MKL_DYNAMIC", "false")
                .env("CUDA_VISIBLE_DEVICES", ""),
        )
    }
}
