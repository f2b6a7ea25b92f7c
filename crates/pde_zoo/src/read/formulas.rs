//! Reading formulas, with their faults moved to the right columns of the file.

use seamline_expr::{Equation, Error, Scope};

use super::Reader;
use super::names::Absence;
use crate::diagnostics::{Diagnostic, Report, quoted};
use crate::yaml::{Node, Place};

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
        let text = self.report.text(node, what)?;
        let names = &self.names;
        let absent: Vec<&str> = names.absent.keys().map(String::as_str).collect();
        match names.scope.dependencies(text, &absent).first().map(|&used| &names.absent[used]) {
            None => self.report.formula(&node.place, parse(text)),
            Some(Absence::Faulty) => None,
            Some(Absence::Foreign(name)) => {
                let error = node.error(format!("this needs `{name}`, which has no value {}", names.whereabouts));
                self.report.refuse(error.with_help("give it one in the top-level `parameters`"))
            }
        }
    }

    pub(super) fn number(&self, node: &Node) -> Option<f64> {
        // Most numbers are literals, and a polygon may have thousands.
        let literal = node.as_text().and_then(|text| text.parse::<f64>().ok());
        if let Some(value) = literal.filter(|value| value.is_finite()) {
            return Some(value);
        }
        let formula = self.parse(node, "a number", |text| self.names.scope.formula(text))?;
        formula.as_constant().or_else(|| self.report.refuse(node.expected("a constant")))
    }

    pub(super) fn equation(&self, node: &Node, scope: &Scope) -> Option<Equation> {
        let equation = self.parse(node, "an equation, `left = right`", |text| scope.equation(text))?;
        if equation.residual().has_fields() { Some(equation) } else { self.refuse_without_fields(node) }
    }

    pub(super) fn refuse_without_fields<T>(&self, node: &Node) -> Option<T> {
        let help = format!("the fields are {}", quoted(&self.file.fields));
        self.report.refuse(node.error("this constrains nothing, as it depends on no field").with_help(help))
    }
}
