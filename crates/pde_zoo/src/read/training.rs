//! The `training` key.

use seamline_surgery::Method;

use super::Reader;
use super::values::Map;
use crate::limits;
use crate::settings::{AdamSettings, Optimizer, Phase, Precision, Scaling, Training, Weights};
use crate::yaml::Node;

const ADAM_KEYS: [&str; 4] = ["learning_rate", "final_learning_rate", "surgery", "precision"];
const SCALINGS: [(&str, Scaling); 2] = [("auto", Scaling::Auto), ("none", Scaling::None)];
const PRECISIONS: [(&str, Precision); 2] = [("f32", Precision::F32), ("f64", Precision::F64)];

impl Reader<'_> {
    pub(super) fn training(&self, node: &Node) -> Option<Training> {
        let report = self.report;
        let map = report.map(node, &["scaling", "weights", "phases"])?;
        let phases = |node| report.list(node, "phases", 1..=limits::PHASES, |n| self.phase(n));
        Some(Training {
            scaling: map.get("scaling").and_then(|node| report.choice(node, "scaling", &SCALINGS)),
            weights: map.get("weights").and_then(|node| self.weights(node)).unwrap_or_default(),
            phases: map.get("phases").and_then(phases),
        })
    }

    fn weights(&self, node: &Node) -> Option<Weights> {
        let keys =
            ["equation", "boundary", "initial", "data", "interface", "interface_derivatives", "interface_residual"];
        let map = self.report.map(node, &keys)?;
        let weight = |key| self.number_that(map.get(key)?, "a weight of 0 or more", |w| w >= 0.0);
        let [equation, boundary, initial, data, interface, interface_derivatives, interface_residual] =
            keys.map(weight);
        Some(Weights { equation, boundary, initial, data, interface, interface_derivatives, interface_residual })
    }

    fn phase(&self, node: &Node) -> Option<Phase> {
        let map = self.report.map(node, &[&["optimizer", "steps"][..], &ADAM_KEYS].concat())?;
        let steps = map.get("steps").and_then(|steps| self.count(steps, 1..=limits::STEPS));
        let optimizers = [
            ("adam", Optimizer::Adam(self.adam(&map))),
            ("ssbroyden", Optimizer::SsBroyden),
            ("ssbfgs", Optimizer::SsBfgs),
            ("bfgs", Optimizer::Bfgs),
            ("lbfgs", Optimizer::Lbfgs),
            ("gauss-newton", Optimizer::GaussNewton),
        ];
        let optimizer = self.report.choice(map.require("optimizer")?, "optimizer", &optimizers)?;
        if !matches!(optimizer, Optimizer::Adam(_)) {
            for entry in ADAM_KEYS.iter().filter_map(|key| node.entry(key)) {
                let help = "the other optimizers run in f64 without surgery, and size their own steps";
                let error = entry.error(format!("only `adam` takes `{}`", entry.key));
                self.report.add(error.with_help(help));
            }
        }
        Some(Phase { steps, optimizer })
    }

    fn adam(&self, map: &Map<'_>) -> AdamSettings {
        let rate = |key| self.positive(map.get(key)?);
        let methods = Method::ALL.map(|method| (method.name(), method));
        let methods = [&methods[..], &[("none", Method::Sum)]].concat();
        AdamSettings {
            learning_rate: rate("learning_rate"),
            final_learning_rate: rate("final_learning_rate"),
            surgery: map.get("surgery").and_then(|n| self.report.choice(n, "surgery", &methods)),
            precision: map.get("precision").and_then(|node| self.report.choice(node, "precision", &PRECISIONS)),
        }
    }
}
