//! Whether a model can be trusted, and why not.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

/// The estimated relative error from which a model is untrusted.
const TOLERANCE: f64 = 0.01;

/// What a [`Check`] measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Quantity {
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

/// The worst misfit of one kind in one loss term.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    /// What is measured.
    pub quantity: Quantity,
    /// The term's name.
    pub term: String,
    /// The misfit's root mean square, over that of its formula's terms.
    pub relative_size: f64,
    /// An estimate of the error that the misfit causes, relative to the variation of the fields.
    pub effect: f64,
    /// Where the misfit is largest.
    pub worst_at: String,
}

impl Check {
    /// Whether the effect is within the tolerance of 1%.
    pub fn passes(&self) -> bool {
        self.effect <= TOLERANCE
    }
}

impl fmt::Display for Check {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { quantity, term, relative_size, effect, worst_at } = self;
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

/// The checks of every term, and whatever else bears on trust.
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

    /// Takes in the findings of one more slab. Each kind of misfit in each term keeps its worst.
    pub fn merge(&mut self, other: Self) {
        self.checks.extend(other.checks);
        self.checks.sort_by(|a, b| b.effect.total_cmp(&a.effect));
        let mut seen = BTreeSet::new();
        self.checks.retain(|check| seen.insert((check.term.clone(), check.quantity)));
        for (own, more) in [(&mut self.doubts, other.doubts), (&mut self.notes, other.notes)] {
            own.extend(Vec::from_iter(more.into_iter().filter(|text| !own.contains(text))));
        }
    }
}
