//! Parameters that range over an interval, and the problem at given values of them.

use seamline_expr::Scope;
use serde::{Deserialize, Serialize};

use crate::diagnostics::{Diagnostic, Diagnostics, quoted};
use crate::loader::Loader;
use crate::problem::{Problem, Reference, describe};
use crate::specification::{IndexMap, RangeScale};

/// A parameter for all of whose values a problem is solved at once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Range {
    /// Its key in the file.
    pub name: String,
    /// The least and the greatest value.
    pub span: [f64; 2],
    /// Whether equal ratios count alike, and not equal differences.
    pub is_logarithmic: bool,
    /// Whether the size or the place of some shape depends on it.
    pub moves_shapes: bool,
}

impl Range {
    pub(crate) fn new(name: &str, span: [f64; 2], scale: RangeScale, moves_shapes: bool) -> Self {
        Self { name: name.to_owned(), span, is_logarithmic: scale == RangeScale::Log, moves_shapes }
    }

    /// Whether it holds a value. Rounding may take the value slightly out.
    pub fn contains(&self, value: f64) -> bool {
        self.position(value).abs() <= 1.0 + 1e-12
    }

    /// Where a value lies on the range's scale, from -1 at the least to 1 at the greatest.
    pub fn position(&self, value: f64) -> f64 {
        let [least, greatest] = self.span.map(|end| self.scaled(end));
        2.0 * (self.scaled(value) - least) / (greatest - least) - 1.0
    }

    /// The derivative of the [position](Self::position) by the value.
    pub fn slope(&self, value: f64) -> f64 {
        let [least, greatest] = self.span.map(|end| self.scaled(end));
        2.0 / (greatest - least) / if self.is_logarithmic { value } else { 1.0 }
    }

    /// The value at a [position](Self::position). It is exact at the ends.
    pub fn value(&self, position: f64) -> f64 {
        let [least, greatest] = self.span;
        let share = position.midpoint(1.0);
        match share {
            ..=0.0 => least,
            1.0.. => greatest,
            _ if self.is_logarithmic => least * (greatest / least).powf(share),
            _ => least + (greatest - least) * share,
        }
    }

    /// A value that is not special, as the middle and the ends may be: a source may vanish there.
    pub fn ordinary(&self) -> f64 {
        self.value(0.381_966)
    }

    /// The value of each range at its position.
    pub fn values(ranges: &[Self], positions: &[f64]) -> Vec<f64> {
        ranges.iter().zip(positions).map(|(range, &position)| range.value(position)).collect()
    }

    /// Values of some ranges, as `h = 20.0, L = 0.1`.
    pub fn describe(ranges: &[Self], values: &[f64]) -> String {
        describe(&Vec::from_iter(ranges.iter().map(|range| range.name.clone())), values)
    }

    /// Refuses anything but one value within each range.
    pub fn check(ranges: &[Self], values: &[f64]) -> Result<(), Diagnostics> {
        if values.len() != ranges.len() {
            let message = format!("expected a value for each of {} ranges, found {}", ranges.len(), values.len());
            return Err(Diagnostic::new(message).into());
        }
        ranges.iter().zip(values).try_for_each(|(range, &value)| range.check_value(value))
    }

    /// The value of each range among some that are given by name.
    ///
    /// # Errors
    ///
    /// If a name is no range's or is given twice, or a value is outside its range.
    pub fn by_name(ranges: &[Self], given: &[(String, f64)]) -> Result<Vec<Option<f64>>, Diagnostics> {
        let names = Vec::from_iter(ranges.iter().map(|range| range.name.as_str()));
        let mut values = vec![None; ranges.len()];
        for (name, value) in given {
            let Some(index) = names.iter().position(|other| other == name) else {
                let help = if ranges.is_empty() { "has none".to_owned() } else { format!("has {}", quoted(&names)) };
                let error = Diagnostic::new(format!("there is no range `{name}`"));
                return Err(error.with_help(format!("the problem {help}")).into());
            };
            ranges[index].check_value(*value)?;
            if values[index].replace(*value).is_some() {
                return Err(Diagnostic::new(format!("`{name}` is given twice")).into());
            }
        }
        Ok(values)
    }

    /// Refuses a value outside the range.
    fn check_value(&self, value: f64) -> Result<(), Diagnostics> {
        let Self { name, span: [least, greatest], .. } = self;
        let outside = || Diagnostic::new(format!("expected `{name}` from {least} to {greatest}, found {value}"));
        if self.contains(value) { Ok(()) } else { Err(outside().with_help("a range is never extrapolated").into()) }
    }

    fn scaled(&self, value: f64) -> f64 {
        if self.is_logarithmic { value.ln() } else { value }
    }
}

impl Problem {
    /// The [variables](Self::variables), and then any ranges: the columns of a point at which a run is evaluated.
    pub fn inputs(&self) -> Vec<String> {
        self.variables().into_iter().chain(self.ranges.iter().map(|range| range.name.clone())).collect()
    }

    /// The ordinary problem in which each range is a parameter with the given value. It has no table as its reference.
    ///
    /// # Errors
    ///
    /// If a value is outside its range, or the problem is not valid there.
    pub fn at(&self, values: &[f64]) -> Result<Self, Diagnostics> {
        Range::check(&self.ranges, values)?;
        if values.is_empty() {
            return Ok(self.clone());
        }
        let mut specification = self.specification.clone();
        specification.ranges = IndexMap::new();
        let fixed = self.ranges.iter().zip(values).map(|(range, &value)| (range.name.clone(), value.into()));
        specification.parameters.extend(fixed);
        if let Some(Reference::Table { .. }) = self.reference {
            specification.reference = None;
        }
        // What is merely ambiguous was refused when the problem with its ranges was read.
        let problem = Loader::from(specification).saved().load();
        problem.map_err(|faults| faults.prefixed(&format!("with {}", Range::describe(&self.ranges, values))))
    }

    /// The same as [`at`](Self::at), but formulas that are read later may still differentiate by the ranges. Only a
    /// model of all the ranges' values can evaluate those.
    pub fn at_with_sensitivities(&self, values: &[f64]) -> Result<Self, Diagnostics> {
        let mut fixed = self.at(values)?;
        fixed.set_scopes(self.subdomains.iter().map(|subdomain| subdomain.scope.with_ranges_at(values)));
        Ok(fixed)
    }

    pub(crate) fn set_scopes(&mut self, scopes: impl IntoIterator<Item = Scope>) {
        self.subdomains.iter_mut().zip(scopes).for_each(|(subdomain, scope)| subdomain.parts.scope = scope);
    }
}
