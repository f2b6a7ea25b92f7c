//! Whether a model can be trusted, judged on fresh points and with no reference.

mod buildup;
mod doubts;
mod drift;
mod judge;
mod observations;

use std::collections::BTreeSet;
use std::fmt;

pub use doubts::doubts_before_training;
pub(crate) use drift::Drift;
use serde::{Deserialize, Serialize};

/// The estimated relative error from which a model is untrusted.
const TOLERANCE: f64 = 0.01;

/// The worst misfit of one kind in one loss term.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    /// What is measured: `residual`, `misfit`, `value jump`, `flux jump`, `systematic misfit` or `drift`.
    pub quantity: String,
    /// The term's name.
    pub term: String,
    /// Its root mean square over that of its formula's terms.
    pub relative_size: f64,
    /// An estimate of the error that it causes, relative to the variation of the fields.
    pub effect: f64,
    /// Where it is largest.
    pub worst_at: String,
}

impl Check {
    /// Whether its effect is within the tolerance of 1%.
    pub fn passes(&self) -> bool {
        self.effect <= TOLERANCE
    }
}

impl fmt::Display for Check {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { quantity, term, relative_size, effect, worst_at } = self;
        if quantity == "drift" {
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
    /// From the largest effect down.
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
    pub(crate) fn merge(&mut self, other: Self) {
        self.checks.extend(other.checks);
        self.checks.sort_by(|a, b| b.effect.total_cmp(&a.effect));
        let mut seen = BTreeSet::new();
        self.checks.retain(|check| seen.insert((check.term.clone(), check.quantity.clone())));
        for (own, more) in [(&mut self.doubts, other.doubts), (&mut self.notes, other.notes)] {
            own.extend(Vec::from_iter(more.into_iter().filter(|text| !own.contains(text))));
        }
    }
}
