//! The numbers that are taken from a solution for its summary. `seamline-results` computes them.

use serde::{Deserialize, Deserializer, Serialize};

/// The value of one of a problem's `outputs`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutputValue {
    /// Its key in the problem file.
    pub name: String,
    /// The model's value. It is NaN if there is none, which JSON writes as `null`.
    #[serde(deserialize_with = "number_or_nan")]
    pub value: f64,
    /// An estimated bound on the absolute error. `None` if there is no richer model, if the value is not finite, or if
    /// it lies at a singularity, where the true value may be infinite.
    pub error: Option<f64>,
}

/// The terms of `inflow - outflow + sources + jumps = storage`, in the units of an equation's integral over the domain
/// and over all of any time.
///
/// The signs are physical whichever way round the equation is written: heat flows from hot to cold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Balance {
    /// The equation's position in its list, from 1.
    pub equation: usize,
    /// The flux through the part of the boundary where it enters.
    #[serde(deserialize_with = "number_or_nan")]
    pub inflow: f64,
    /// The flux through the part of the boundary where it leaves.
    #[serde(deserialize_with = "number_or_nan")]
    pub outflow: f64,
    /// What is made inside, less what is consumed: all terms that are neither a flux nor a derivative in time.
    #[serde(deserialize_with = "number_or_nan")]
    pub sources: f64,
    /// What is released on the interfaces across which the problem lets the flux jump.
    #[serde(deserialize_with = "number_or_nan")]
    pub jumps: f64,
    /// The terms with a derivative in time: the gain in what the domain holds.
    #[serde(deserialize_with = "number_or_nan")]
    pub storage: f64,
    /// The difference between the two sides, relative to the largest term. For that size, a gain in one place does not
    /// cancel a loss in another.
    #[serde(deserialize_with = "number_or_nan")]
    pub imbalance: f64,
}

impl Balance {
    /// Each term with its name.
    pub fn terms(&self) -> [(&'static str, f64); 5] {
        let &Self { inflow, outflow, sources, jumps, storage, .. } = self;
        [("inflow", inflow), ("outflow", outflow), ("sources", sources), ("jumps", jumps), ("storage", storage)]
    }
}

/// Reads a number that JSON has written as `null` because it was not finite.
pub(crate) fn number_or_nan<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    Option::<f64>::deserialize(deserializer).map(|number| number.unwrap_or(f64::NAN))
}
