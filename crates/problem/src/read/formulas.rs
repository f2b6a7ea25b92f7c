//! Reading formulas, with their faults moved to the right columns of the file.

use seamline_expr::{Equation, Error, Field, NO_INFINITY, Scope};

use super::Reader;
use super::names::Absence;
use crate::diagnostics::{Diagnostic, Report, quoted};
use crate::problem::Problem;
use crate::yaml::{Node, Place};

/// The order of a field's derivative, leaving out time.
pub(super) fn order_in_space(field: &Field, problem: &Problem) -> usize {
    field.partial.0[..problem.coordinates.len()].iter().copied().map(usize::from).sum()
}

impl Report {
    /// The result of parsing the text at a place.
    pub(super) fn formula<T>(&self, place: &Place, parsed: Result<T, Error>) -> Option<T> {
        let report = |Error { span, message, help }| {
            let diagnostic = Diagnostic::new(message).at(place.within(span));
            self.add(help.into_iter().fold(diagnostic, Diagnostic::with_help));
        };
        parsed.map_err(report).ok()
    }
}

impl Reader<'_> {
    /// Parses a node's text, unless it uses a parameter that has no value here.
    pub(super) fn parse<T>(&self, node: &Node, what: &str, parse: impl Fn(&str) -> Result<T, Error>) -> Option<T> {
        self.parse_text(node, self.report.text(node, what)?, parse)
    }

    /// As [`Self::parse`], for a formula that may be written as a list.
    pub(super) fn parse_tensor<T>(&self, node: &Node, parse: impl Fn(&str) -> Result<T, Error>) -> Option<T> {
        self.parse_text(node, &self.report.tensor_text(node)?, parse)
    }

    fn parse_text<T>(&self, node: &Node, text: &str, parse: impl Fn(&str) -> Result<T, Error>) -> Option<T> {
        let names = &self.names;
        let absent: Vec<&str> = names.absent.keys().map(String::as_str).collect();
        match names.scope.dependencies(text, &absent).first().map(|&used| &names.absent[used]) {
            None => self.report.formula(&node.place, parse(text).map_err(|error| self.suggest_time(text, error))),
            Some(Absence::Faulty) => None,
            Some(Absence::Foreign(name)) => {
                let error = node.error(format!("this needs `{name}`, which has no value {}", names.whereabouts));
                self.report.refuse(error.with_help("give it one in the top-level `parameters`"))
            }
        }
    }

    /// Says what is lacking when a steady problem has `t` or `u_t`.
    fn suggest_time(&self, text: &str, error: Error) -> Error {
        let name = &text[error.span.clone()];
        let is_of_time = name == "t" || name.ends_with("_t") || name.ends_with("_tt");
        let is_lacking = is_of_time && self.file.time.is_none() && self.names.scope.check_name("t").is_ok();
        let help = is_lacking.then(|| "for a problem that evolves, add `time: {t: [0, 1]}`".to_owned());
        Error { help: help.or(error.help), ..error }
    }

    /// A number, or the value of a constant formula.
    pub(super) fn number(&self, node: &Node) -> Option<f64> {
        // Most numbers are literals, and a polygon may have thousands.
        let literal = node.as_text().and_then(|text| text.parse::<f64>().ok());
        if let Some(value) = literal.filter(|value| value.is_finite()) {
            return Some(value);
        }
        if node.as_text().is_some_and(is_infinity) {
            return self.report.refuse(node.expected("a finite number").with_help(NO_INFINITY));
        }
        let formula = self.parse(node, "a number", |text| self.names.scope.formula(text))?;
        formula.as_constant().or_else(|| self.report.refuse(node.expected("a constant")))
    }

    /// The real equations that a text stands for, as `parse` reads them.
    pub(super) fn equation(
        &self,
        node: &Node,
        scope: &Scope,
        parse: fn(&Scope, &str) -> Result<Vec<Equation>, Error>,
    ) -> Option<Vec<Equation>> {
        const WHAT: &str = "an equation, `left = right`";
        let is_value = |text: &&str| !text.contains('=') && scope.formula(text).is_ok_and(|value| !value.has_fields());
        if let Some(value) = node.as_text().filter(is_value) {
            let help = format!("say what has this value, as in `{} = {value}`", self.file.fields[0]);
            return self.report.refuse(node.expected(WHAT).with_help(help));
        }
        self.with_fields(node, self.parse(node, WHAT, |text| parse(scope, text))?)
    }

    /// Passes on the components of one equation, or refuses them if any has no field.
    pub(super) fn with_fields(&self, node: &Node, components: Vec<Equation>) -> Option<Vec<Equation>> {
        let Some(idle) = components.iter().map(Equation::residual).find(|residual| !residual.has_fields()) else {
            return Some(components);
        };
        if idle.has_integrals() {
            let error = node.error("this has no field outside an integral, so it does not hold place by place");
            return self.report.refuse(error.with_help("an equation between integrals belongs in `constraints`"));
        }
        if components.iter().any(|component| component.residual().has_fields()) {
            let help = "if it is complex, its field must be too: `fields: {u: complex}`";
            return self
                .report
                .refuse(node.error("a component of this has no field, so it cannot hold").with_help(help));
        }
        self.refuse_without_fields(node)
    }

    pub(super) fn refuse_without_fields<T>(&self, node: &Node) -> Option<T> {
        let help = format!("the fields are {}", quoted(&self.file.fields));
        self.report.refuse(node.error("this constrains nothing, as it depends on no field").with_help(help))
    }
}

/// Whether a text is one of the ways to write an infinite number.
fn is_infinity(text: &str) -> bool {
    let word = text.trim_start_matches(['+', '-', '.']).to_lowercase();
    ["inf", "infinity", "∞"].contains(&word.as_str())
}
