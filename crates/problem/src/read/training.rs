//! The `training` key.

use super::Reader;
use crate::format::Map;
use crate::settings::{AdamSettings, Optimizer, Phase, Training, Weights};
use crate::yaml::Node;
use crate::{format, limits, specification as spec};

const ADAM_KEYS: [&str; 4] = ["learning_rate", "final_learning_rate", "surgery", "precision"];

impl Reader<'_> {
    pub(super) fn training(&self, node: &Node) -> Option<Training> {
        let report = self.report;
        let map = report.record(node, spec::Training::RECORD)?;
        let phases = |node| report.list(node, "phases", 1..=limits::PHASES, |n| self.phase(n));
        let what = format!("a relative error above {:e} and below 1", limits::TOLERANCE);
        let tolerance = |node| self.number_that(node, &what, |error| limits::TOLERANCE < error && error < 1.0);
        Some(Training {
            tolerance: map.get("tolerance").and_then(tolerance),
            scaling: map.get("scaling").and_then(|node| report.word(node, &format::SCALINGS)),
            weights: map.get("weights").and_then(|node| self.weights(node)).unwrap_or_default(),
            phases: map.get("phases").and_then(phases),
        })
    }

    fn weights(&self, node: &Node) -> Option<Weights> {
        let map = self.report.record(node, spec::Weights::RECORD)?;
        let weight = |key| self.number_that(map.get(key)?, "a weight of 0 or more", |w| w >= 0.0);
        Some(Weights {
            equation: weight("equation"),
            boundary: weight("boundary"),
            initial: weight("initial"),
            data: weight("data"),
            interface: weight("interface"),
            interface_derivatives: weight("interface_derivatives"),
            interface_residual: weight("interface_residual"),
        })
    }

    fn phase(&self, node: &Node) -> Option<Phase> {
        let map = self.report.record(node, spec::Phase::RECORD)?;
        let steps = map.get("steps").and_then(|steps| self.count(steps, 1..=limits::STEPS));
        let adam = self.adam(&map);
        let optimizer = match self.report.word(map.require("optimizer")?, spec::Optimizer::WORDS)? {
            spec::Optimizer::Adam => return Some(Phase { steps, optimizer: Optimizer::Adam(adam) }),
            spec::Optimizer::SsBroyden => Optimizer::SsBroyden,
            spec::Optimizer::SsBfgs => Optimizer::SsBfgs,
            spec::Optimizer::Bfgs => Optimizer::Bfgs,
            spec::Optimizer::Lbfgs => Optimizer::Lbfgs,
            spec::Optimizer::GaussNewton => Optimizer::GaussNewton,
        };
        for entry in ADAM_KEYS.iter().filter_map(|key| node.entry(key)) {
            let help = "the other optimizers run in f64 without surgery, and size their own steps";
            self.report.add(entry.error(format!("only `adam` takes `{}`", entry.key)).with_help(help));
        }
        Some(Phase { steps, optimizer })
    }

    fn adam(&self, map: &Map<'_>) -> AdamSettings {
        let rate = |key| self.positive(map.get(key)?);
        AdamSettings {
            learning_rate: rate("learning_rate"),
            final_learning_rate: rate("final_learning_rate"),
            surgery: map.get("surgery").and_then(|node| self.report.word(node, &format::SURGERIES)),
            precision: map.get("precision").and_then(|node| self.report.word(node, &format::PRECISIONS)),
        }
    }
}
