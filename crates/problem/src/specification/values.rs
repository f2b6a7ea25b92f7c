//! The leaves of a specification: formulas, and settings that a subdomain may override or clear.

use indexmap::IndexMap;
use serde_yaml::Value;

use super::part::{Part, alternatives};
use crate::diagnostics::Report;
use crate::format::Syntax;
use crate::yaml::{self, Node};

/// A number, a formula or an equation, in the language of the problem file. Make one with `into`.
///
/// Wherever a number is expected, a constant formula such as `2*pi` does too.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Formula(String);

impl Formula {
    /// Its text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// A formula for each of some numbers or texts.
    pub fn list<T: Copy + Into<Self>>(items: &[T]) -> Vec<Self> {
        items.iter().map(|&item| item.into()).collect()
    }
}

impl From<&str> for Formula {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl From<String> for Formula {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl From<f64> for Formula {
    /// With the fewest digits that read back as the same number.
    fn from(number: f64) -> Self {
        Self(format!("{number:?}"))
    }
}

impl From<i32> for Formula {
    fn from(number: i32) -> Self {
        Self(number.to_string())
    }
}

impl From<usize> for Formula {
    fn from(number: usize) -> Self {
        Self(number.to_string())
    }
}

impl Part for Formula {
    fn syntax() -> Syntax {
        Syntax::Scalar
    }

    /// A vector or a matrix may be written as a list.
    fn syntax_by_name() -> Syntax {
        Vec::<Vec<Self>>::syntax()
    }

    fn read(node: &Node, report: &Report) -> Option<Self> {
        report.tensor_text(node).map(Self::from)
    }

    fn write(&self) -> Value {
        // JSON has no infinity, so it stays text.
        match yaml::scalar(&self.0) {
            Value::Number(number) if !number.is_finite() => self.as_str().into(),
            scalar => scalar,
        }
    }
}

alternatives! {
    /// Something that each field may have.
    pub enum ByField {
        forms {
            /// One for all fields.
            All(Formula),
            /// One for each field that is named.
            Each(IndexMap<String, Formula>),
        }
    }
}

/// A key of `net` or `sampling`, where a subdomain's keys are laid over the top-level ones.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Setting<T> {
    /// Left out. A subdomain takes the top-level value, and without one the solver chooses.
    #[default]
    Absent,
    /// `null`. The solver chooses, whatever the top level says.
    Cleared,
    /// This value.
    Given(T),
}

impl<T: Part> Part for Setting<T> {
    const HAS_NULL: bool = true;

    fn syntax() -> Syntax {
        T::syntax()
    }

    fn read(node: &Node, report: &Report) -> Option<Self> {
        if node.is_null() { Some(Self::Cleared) } else { T::read(node, report).map(Self::Given) }
    }

    fn write(&self) -> Value {
        match self {
            Self::Absent | Self::Cleared => Value::Null,
            Self::Given(value) => value.write(),
        }
    }
}
