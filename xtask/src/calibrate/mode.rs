//! The ways in which a problem is run.

use super::family::Problem;

/// None is above 1%, so a run that is wrong by 2% is never entitled to be `converged`.
const LOOSE_TOLERANCES: [f64; 3] = [1e-2, 3e-3, 1e-3];
/// The least and the greatest time limit of a run that is cut short, in seconds.
const SHORT_TIMES: [f64; 2] = [0.005, 0.2];
const SMALL_NETWORK: [&str; 2] = ["--set=net={hidden: [12, 12]}", "--set=sampling={interior: 256, boundary: 96}"];

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(super) enum Mode {
    /// With default settings.
    Whole,
    /// To a loose tolerance.
    Loose,
    /// With a tiny time limit.
    CutShort,
    /// A small network, trained by Adam with Norm-PCGrad.
    Adam,
    /// A small network, trained by SSBroyden.
    Ssbroyden,
}

impl Mode {
    /// The paper's two recipes take turns. Where the clock must play no part, nothing is cut short.
    pub(super) fn of(problem: &Problem, is_deterministic: bool) -> impl Iterator<Item = Self> {
        let recipe = [Self::Adam, Self::Ssbroyden][(problem.round + problem.family.len()) % 2];
        let cut_short = (!is_deterministic).then_some(Self::CutShort);
        [Self::Whole, Self::Loose].into_iter().chain(cut_short).chain([recipe])
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Whole => "whole",
            Self::Loose => "loose",
            Self::CutShort => "cut-short",
            Self::Adam => "adam",
            Self::Ssbroyden => "ssbroyden",
        }
    }

    /// The arguments of `solve`.
    pub(super) fn options(self, problem: &Problem, time_limit: Option<f64>) -> Vec<String> {
        let between = |[low, high]: [f64; 2]| low * (high / low).powf(problem.chance);
        let limit = |seconds: f64| format!("--time-limit={seconds:.3}");
        let recipe = |optimizer: &str, steps: [f64; 2]| {
            let phases = format!("--set=training.phases=[{{optimizer: {optimizer}, steps: {:.0}}}]", between(steps));
            SMALL_NETWORK.map(String::from).into_iter().chain([phases])
        };
        let mut options = vec![format!("--seed={}", problem.seed)];
        match self {
            Self::Whole => options.extend(time_limit.map(limit)),
            Self::Loose => {
                let tolerance = LOOSE_TOLERANCES[(problem.chance * LOOSE_TOLERANCES.len() as f64) as usize];
                options.push(format!("--tolerance={tolerance:e}"));
                options.extend(time_limit.map(limit));
            }
            Self::CutShort => options.push(limit(between(SHORT_TIMES))),
            Self::Adam => options.extend(recipe("adam, surgery: norm-pcgrad, learning_rate: 5e-3", [300.0, 1500.0])),
            Self::Ssbroyden => options.extend(recipe("ssbroyden", [60.0, 500.0])),
        }
        options
    }
}
