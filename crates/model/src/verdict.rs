//! Whether a model can be trusted, and why not.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::outputs::number_or_nan;

/// What a [`Check`] measures. All but [`Error`](Self::Error) are found only in runs of formats 1 and 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Quantity {
    /// The estimated relative L2 error of a field.
    #[serde(rename = "error")]
    Error,
    /// The residual of an equation.
    #[serde(rename = "residual")]
    Residual,
    /// The misfit of a boundary, point or initial condition.
    #[serde(rename = "misfit")]
    Misfit,
    /// The jump in a field across an interface.
    #[serde(rename = "value jump")]
    ValueJump,
    /// The jump in a flux, or in another derivative, across an interface.
    #[serde(rename = "flux jump")]
    FluxJump,
    /// The part of the misfit to the observations that noise does not explain.
    #[serde(rename = "systematic misfit")]
    SystematicMisfit,
    /// The growth of early errors through time.
    #[serde(rename = "drift")]
    Drift,
}

impl fmt::Display for Quantity {
    /// Writes the name that JSON has for it.
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// The estimated error of one field. In a run of format 1 or 2, the worst misfit of one kind in one loss term.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    /// What is measured.
    pub quantity: Quantity,
    /// The field's name; `None` for a misfit.
    #[serde(default)]
    pub field: Option<String>,
    /// The equation or condition from which most of the model's error comes. For networks, the largest loss term.
    pub term: String,
    /// The same as the effect. For a misfit, its root mean square over that of its formula's terms.
    #[serde(deserialize_with = "number_or_nan")]
    pub relative_size: f64,
    /// The estimated error, relative to the variation of the field.
    #[serde(deserialize_with = "number_or_nan")]
    pub effect: f64,
    /// The largest effect that passes.
    #[serde(default = "limit_of_old_runs")]
    pub limit: f64,
    /// Where most of the model's error arises.
    pub worst_at: String,
}

fn limit_of_old_runs() -> f64 {
    0.01
}

impl Check {
    /// Whether the effect is within the limit.
    pub fn passes(&self) -> bool {
        self.effect <= self.limit
    }
}

impl fmt::Display for Check {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { quantity, term, relative_size, effect, worst_at, field, .. } = self;
        if let Some(field) = field {
            return write!(formatter, "the estimated error of {field} is {effect:.1e}");
        }
        if *quantity == Quantity::Drift {
            return write!(
                formatter,
                "errors grow with time, and may reach a relative size of {effect:.1e} by {worst_at}"
            );
        }
        write!(formatter, "{term}: the {quantity} is {relative_size:.1e} of its terms and largest at {worst_at}; ")?;
        write!(formatter, "it may cause a relative error of {effect:.1e}")
    }
}

/// The checks of every field, and whatever else bears on trust.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// The checks, from the largest effect down.
    pub checks: Vec<Check>,
    /// Sentences that each say why the answer is not to be trusted.
    #[serde(default)]
    pub doubts: Vec<String>,
    /// Sentences on how to read an answer that may well be right.
    #[serde(default)]
    pub notes: Vec<String>,
}

impl Verdict {
    /// Whether every check passes, and there is no doubt.
    pub fn is_converged(&self) -> bool {
        self.checks.iter().all(Check::passes) && self.doubts.is_empty()
    }

    /// `converged` or `untrusted`.
    pub fn name(&self) -> &'static str {
        if self.is_converged() { "converged" } else { "untrusted" }
    }

    /// The checks that fail and that no doubt spells out, which only a run of format 1 or 2 has.
    pub fn failing_misfits(&self) -> impl Iterator<Item = &Check> {
        self.checks.iter().filter(|check| !check.passes() && check.field.is_none())
    }
}
