//! How solving ended, and how good the model is.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::outputs::{Balance, OutputValue, number_or_nan};
use crate::verdict::Verdict;

/// How solving ended, and how good the model is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    /// The seed of the run.
    pub seed: u64,
    /// Why solving ended.
    pub stop_reason: Stop,
    /// The time spent on solving and on the verdict, before any interruption too.
    pub seconds: f64,
    /// The steps of all phases.
    pub steps: usize,
    /// The mean time of a step in the last phase.
    pub ms_per_step: f64,
    /// The relative L2 error that the user asked for, if any.
    #[serde(default)]
    pub tolerance: Option<f64>,
    /// Each field's name and its estimated relative L2 error, which is `None` where no estimate could be made. The list
    /// is empty in a run from before such estimates.
    #[serde(default)]
    pub estimated_error: Vec<(String, Option<f64>)>,
    /// The constants that were inferred.
    #[serde(default)]
    pub unknowns: Vec<Estimate>,
    /// The eigenvalue of each mode, in an eigenvalue problem.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub eigenvalues: Vec<Eigenvalue>,
    /// The problem's `outputs`, with their errors.
    #[serde(default)]
    pub outputs: Vec<OutputValue>,
    /// The global balance of each conservation law.
    #[serde(default)]
    pub balances: Vec<Balance>,
    /// Whether the model can be trusted.
    pub verdict: Verdict,
    /// The true errors, if the problem has a reference.
    pub scores: Option<Scores>,
}

/// Why solving ended, from the best way to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stop {
    /// The estimated error, or the loss of networks, is as small as the solver aims for.
    Converged,
    /// The phase took all its steps.
    Steps,
    /// More work no longer lowered the error or the loss by enough to be worth it.
    Stalled,
    /// The solver did all the work that it allows itself without a time limit.
    Budget,
    /// A finer mesh would not fit in memory.
    Memory,
    /// The time limit passed.
    TimeLimit,
    /// A loss or a gradient became infinite or not a number.
    NotFinite,
    /// The observer asked for it.
    Interrupted,
}

impl fmt::Display for Stop {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Steps => "all steps were taken",
            Self::TimeLimit => "the time limit passed",
            Self::Converged => "the solver reached its aim",
            Self::Stalled => "more work no longer helped",
            Self::Budget => "the default budget was spent; a time limit would replace it",
            Self::Memory => "a finer mesh would not fit in the memory that is free",
            Self::NotFinite => "the loss stopped being finite",
            Self::Interrupted => "it was interrupted",
        })
    }
}

/// The value found for an unknown constant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// The constant's name in the problem.
    pub name: String,
    /// The value that fits best.
    #[serde(deserialize_with = "number_or_nan")]
    pub value: f64,
    /// The standard error, from the scatter of the observations about the model. They are taken as independent, and of
    /// one size relative to their fields. `None` without more observations than unknowns.
    pub standard_error: Option<f64>,
}

/// The eigenvalue of one mode.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Eigenvalue {
    /// The value found.
    #[serde(deserialize_with = "number_or_nan")]
    pub value: f64,
    /// An estimated bound on its absolute error. `None` if the error could not be measured.
    pub error: Option<f64>,
}

/// Errors against the reference, over all the fields that it has. An error is `None` where the reference is zero or has
/// no point.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scores {
    /// The relative L2 error in each subdomain (the paper's eq. 22), by the subdomain's name.
    pub relative_l2: Vec<(String, Option<f64>)>,
    /// The relative L2 difference between the two sides of each interface that has no prescribed jump (eq. 23), by a
    /// name such as `left|right`.
    pub interface_l2: Vec<(String, Option<f64>)>,
}
