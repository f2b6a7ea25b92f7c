//! The rows of `benchmarks/workloads.yaml`, and the command lines that they stand for.

use anyhow::Result;
use serde::Deserialize;

use crate::workspace;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Workload {
    pub(super) name: String,
    /// The name after `paper/`, which is also the peer's name for it.
    problem: String,
    #[serde(default)]
    pub(super) engine: Engine,
    #[serde(default)]
    pub(super) precision: Precision,
    /// Arguments of `--set`.
    #[serde(default)]
    set: Vec<String>,
    pub(super) steps: u64,
    /// Also time this many steps with `--no-grid-free`.
    pub(super) grid_steps: Option<u64>,
    pub(super) peer: Option<Peer>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Peer {
    steps: u64,
    #[serde(default)]
    arguments: Vec<String>,
}

#[derive(Clone, Copy, Default, Deserialize, Eq, Ord, PartialEq, PartialOrd)]
#[serde(rename_all = "lowercase")]
pub(super) enum Engine {
    #[default]
    Native,
    Torch,
}

impl Engine {
    /// What the engine is timed against, as `--library` and the requirement files name it.
    pub(super) fn peer_library(self) -> &'static str {
        match self {
            Engine::Native => "jax",
            Engine::Torch => "torch",
        }
    }
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Precision {
    #[default]
    F32,
    F64,
}

impl Precision {
    fn name(self) -> &'static str {
        match self {
            Precision::F32 => "f32",
            Precision::F64 => "f64",
        }
    }
}

impl Workload {
    pub(super) fn our_arguments(&self, steps: u64) -> Vec<String> {
        let engine = if self.engine == Engine::Torch { "torch" } else { "native" };
        let mut arguments = vec![
            format!("paper/{}", self.problem),
            format!("--engine={engine}"),
            "--device=cpu".to_owned(),
            format!("--steps={steps}"),
            // Before `set`, which may replace Adam by an optimizer that has no such key.
            format!("--set=training.phases.0.precision={}", self.precision.name()),
        ];
        arguments.extend(self.set.iter().map(|setting| format!("--set={setting}")));
        arguments
    }

    pub(super) fn peer_arguments(&self, peer: &Peer) -> Vec<String> {
        let mut arguments = vec![
            self.problem.clone(),
            format!("--library={}", self.engine.peer_library()),
            format!("--precision={}", self.precision.name()),
            format!("--steps={}", peer.steps),
        ];
        arguments.extend_from_slice(&peer.arguments);
        arguments
    }
}

pub(super) fn load_all() -> Result<Vec<Workload>> {
    workspace::read_data(&workspace::root().join("benchmarks/workloads.yaml"))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn the_file_parses_and_its_names_are_distinct() {
        let workloads = load_all().unwrap();
        let names: BTreeSet<_> = workloads.iter().map(|workload| &workload.name).collect();
        assert!(names.len() > 1 && names.len() == workloads.len());
    }

    #[test]
    fn both_sides_get_the_problem_and_the_precision() {
        let text = "{name: a, problem: poisson2d, precision: f64, steps: 7, peer: {steps: 20}}";
        let workload: Workload = serde_yaml::from_str(text).unwrap();
        assert_eq!(
            workload.our_arguments(workload.steps).join(" "),
            "paper/poisson2d --engine=native --device=cpu --steps=7 \
             --set=training.phases.0.precision=f64"
        );
        assert_eq!(
            workload.peer_arguments(workload.peer.as_ref().unwrap()).join(" "),
            "poisson2d --library=jax --precision=f64 --steps=20"
        );
    }
}
