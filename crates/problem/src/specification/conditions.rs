//! The keys that say what holds when and where: the time, and conditions on the boundary, at points and on interfaces.

use indexmap::IndexMap;
use serde_yaml::Value;

use super::part::{Part, alternatives, record};
use super::values::{ByField, Formula};
use crate::diagnostics::Report;
use crate::format::Syntax;
use crate::yaml::{Entry, Node};

/// The time of a problem that evolves.
#[derive(Clone, Debug, PartialEq)]
pub struct Time {
    /// The variable.
    pub name: String,
    /// The first and the last time.
    pub span: [Formula; 2],
}

impl Time {
    /// The time's name with its interval, from `{name: interval}`. An interval alone is that of `t`.
    pub(crate) fn entry(node: &Node, report: &Report) -> Option<Entry> {
        match (node.entries(), node.items()) {
            ([entry], _) => Some(entry.clone()),
            (_, [_, _]) => Some(Entry::new("t", node.place.clone(), node.clone())),
            _ => report.refuse(node.expected("one name with an interval, such as `{t: [0, 1]}`")),
        }
    }
}

impl Part for Time {
    fn syntax() -> Syntax {
        IndexMap::<String, Vec<Formula>>::syntax().or(Vec::<Formula>::syntax())
    }

    fn read(node: &Node, report: &Report) -> Option<Self> {
        let entry = Self::entry(node, report)?;
        let ends = report.list(&entry.node, "ends", 2..=2, |end| Formula::read(end, report))?;
        Some(Self { name: entry.key, span: ends.try_into().ok()? })
    }

    fn write(&self) -> Value {
        IndexMap::from([(self.name.clone(), self.span.to_vec())]).write()
    }
}

alternatives! {
    /// What holds somewhere. An equation's text converts to one with `into`.
    pub enum Condition {
        forms {
            /// `left = right`.
            Equation(Formula),
            /// Several equations, as a map from each left side to its right side.
            Sides(IndexMap<String, Formula>),
        }
    }
}

impl From<&str> for Condition {
    fn from(equation: &str) -> Self {
        Self::Equation(equation.into())
    }
}

record! {
    /// Conditions on a part of the boundary.
    pub struct Rule as "rule" {
        /// A shape's name, or a test such as `x == 0`. Without it, all the rest.
        pub selector as "where": Option<String>,
        /// What holds there; `[]` leaves it free.
        pub condition: Option<Vec<Condition>>,
    }
}

record! {
    /// Conditions at one point.
    pub struct PointCondition as "point" {
        /// The coordinates, and then a time if the condition holds at one instant.
        pub at: Vec<Formula>,
        /// What holds there.
        pub condition: Vec<Condition>,
    }
}

record! {
    /// What ties neighbouring subdomains together.
    pub struct Interfaces as "interfaces" {
        /// What is to agree: `[value, flux]` by default.
        pub matched as "match": Vec<Matched>,
        /// Where the value or the flux is to differ instead.
        pub jumps: Vec<Jump>,
    }
}

alternatives! {
    /// A quantity that is to agree on both sides of an interface.
    pub enum Matched {
        words "coupling" {
            /// Every field.
            Value = "value",
            /// The normal flux of the equations.
            Flux = "flux",
            /// All first derivatives.
            Gradient = "gradient",
            /// All pure second derivatives.
            Hessian = "hessian",
            /// The residuals of the equations.
            Residual = "residual",
        }
        forms {
            /// A formula, which each side reads with its own parameters.
            Formula(Formula),
        }
    }
}

record! {
    /// By how much the second of two subdomains exceeds the first where they touch.
    pub struct Jump as "jump" {
        /// Two subdomains. Formulas are read in the first, with its outward normal.
        pub between: Vec<String>,
        /// The second one's value less the first one's, by field.
        pub value: Option<ByField>,
        /// The second one's normal flux less the first one's, by field.
        pub flux: Option<ByField>,
    }
}
