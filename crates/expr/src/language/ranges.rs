//! Parameters that range over an interval, and the sensitivity `diff(f, h)` to one of them.
//!
//! Range `k` is [`Var::Column`] `k`, which is a constant to every derivative in space and time.

use super::expand::Expander;
use super::parser::{Kind, Syntax};
use super::{Error, Result, Scope, Span, Value};
use crate::{Expr, Field, Var};

/// The ranges of a [`Scope`].
#[derive(Clone, Debug, Default)]
pub(super) struct Ranges {
    names: Vec<String>,
    /// The values at which they are fixed, or none.
    values: Vec<f64>,
}

impl Field {
    /// The range by which this is differentiated, if any. It is kept in the `side`, above the two sides of an interface.
    pub fn sensitivity(self) -> Option<usize> {
        (self.side / 2).checked_sub(1)
    }

    /// The side of an interface, whether or not this is a [sensitivity](Self::sensitivity).
    pub fn interface_side(self) -> usize {
        self.side % 2
    }
}

impl Scope {
    /// This scope with ranges, numbered in order.
    #[must_use]
    pub fn with_ranges(mut self, names: &[String]) -> Self {
        names.iter().enumerate().for_each(|(index, name)| self.define(name, Expr::var(Var::Column(index))));
        self.ranges.names = names.to_vec();
        self
    }

    /// This scope with a value for each range, which takes the range's place once a formula has been differentiated.
    #[must_use]
    pub fn with_ranges_at(&self, values: &[f64]) -> Self {
        let mut fixed = self.clone();
        fixed.ranges.values = values.to_vec();
        fixed
    }
}

impl Ranges {
    /// A value with numbers in place of the ranges, if they are fixed.
    pub(super) fn fixed(&self, value: Value) -> Value {
        if self.values.is_empty() {
            return value;
        }
        let number = |var| if let Var::Column(range) = var { Some(self.values[range].into()) } else { None };
        value.map(|entry| entry.map(|part| part.substitute(number)))
    }

    /// The number of the range that an argument names.
    pub(super) fn named_by(&self, argument: &Syntax) -> Option<usize> {
        let Kind::Name(name) = argument.kind else { return None };
        self.names.iter().position(|other| other == name)
    }
}

impl Expander<'_> {
    /// The total derivative by a range, at a fixed place.
    pub(super) fn sensitivity(&mut self, operand: &Value, range: usize, span: &Span) -> Result<Value> {
        if operand.parts().flat_map(Expr::fields).any(|field| field.sensitivity().is_some()) {
            return Err(Error::new(span, "a field can be differentiated by a range only once"));
        }
        self.spend(operand.parts().map(Expr::size).sum())?;
        let slope = |var| match var {
            Var::Field(field) => Var::Field(Field { side: field.side + 2 * (range + 1), ..field }).into(),
            _ => f64::from(var == Var::Column(range)).into(),
        };
        Ok(operand.map(|entry| entry.map(|part| part.differentiate(slope))))
    }
}
