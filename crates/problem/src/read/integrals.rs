//! The `constraints` key, and the integrals that formulas have called.

use seamline_expr::{Equation, Scope, Var, WrittenIntegral};
use seamline_sampling::Cloud;

use super::layout::Layout;
use super::outputs::OutputReader;
use super::{File, Reader};
use crate::diagnostics::all;
use crate::integral::Integral;
use crate::limits;
use crate::problem::Problem;
use crate::yaml::{Node, Value};

/// The steps in which the time is searched for a constraint that leaves a table.
const INSTANTS: usize = 1000;

impl Reader<'_> {
    /// The equations between integrals.
    pub(super) fn constraints(&self) -> Option<Vec<Equation>> {
        let Some(node) = self.file.root.get("constraints") else { return Some(Vec::new()) };
        self.report.list(node, "equations", 0..=limits::CONDITIONS, |item| self.constraint(item))
    }

    fn constraint(&self, node: &Node) -> Option<Equation> {
        let text = self.report.text(node, "an equation such as `integral(u) = 1`")?;
        let equation = self.report.formula(&node.place, self.names.scope.equation(text))?;
        let residual = equation.residual();
        if !residual.has_integrals() {
            let help = "a condition at a place belongs in `points` or in `boundary`";
            return self.report.refuse(node.expected("an equation with an `integral`").with_help(help));
        }
        let is_of_space = |var| matches!(var, Var::Coordinate(axis) if axis < self.file.coordinates.len());
        if residual.has_fields() || residual.vars().into_iter().any(is_of_space) {
            let error =
                node.error("a constraint holds at no one place, so its fields and coordinates must be integrated");
            return self.report.refuse(error.with_help("move them inside `integral(...)`"));
        }
        Some(equation)
    }
}

impl File<'_> {
    /// Compiles the integrals that the formulas have called. All equations and conditions must have been read.
    pub(super) fn integrals(
        &self,
        top: &Reader<'_>,
        sections: &[Reader<'_>],
        layout: Option<&Layout>,
    ) -> Option<Vec<Integral>> {
        let reader = OutputReader { file: self, top, sections, layout: layout? };
        all(self.integrals.written().iter().map(|call| self.integral(call, &reader)))
    }

    fn integral(&self, call: &WrittenIntegral, reader: &OutputReader<'_>) -> Option<Integral> {
        let integrand = self.part_of(call, &call.integrand);
        if self.coordinates.is_empty() {
            let error = integrand.error("an integral is taken over space, and this problem has none");
            let help = "for an integral in time, add a field whose derivative in time is the integrand";
            return self.report.refuse(error.with_help(help));
        }
        let place = call.place.as_ref().map(|span| self.part_of(call, span));
        if let Some(place) = place.as_ref().filter(|place| self.variables.iter().any(|x| place.as_text() == Some(x))) {
            let error = place.error("expected a subdomain or a face, found a coordinate");
            return self.report.refuse(error.with_help("`integral(formula)` is over all of space, at one time"));
        }
        let mut over = reader.over_place(place.as_ref(), None, reader.layout.span().map(|[_, last]| last))?;
        let overlaps = |subdomain: usize| {
            let mut interfaces = reader.layout.geometry.interfaces().iter();
            interfaces.any(|interface| interface.overlap.is_some() && interface.between.contains(&subdomain))
        };
        if let Some(place) = place.filter(|_| over.subdomain.is_some_and(overlaps)) {
            let error = place.error("an integral cannot be over a subdomain that overlaps another");
            return self.report.refuse(error.with_help("select the part in the integrand, as in `if(x < 1, u, 0)`"));
        }
        let mut integrands = reader.by_subdomain(over.subdomain, |section| {
            let own = &section.names.scope;
            let mut scope: Scope = if over.faces.is_some() { own.with_normals() } else { own.clone() };
            call.indices.iter().for_each(|(name, value)| scope.define(name, (*value).into()));
            let weight = self.radial.map_or(1.0.into(), seamline_expr::circumference);
            Some(section.parse(&integrand, "a formula", |text| scope.formula(text))? * weight)
        })?;
        reader.confine(&integrand, &mut integrands, &mut over, reader.layout.span().map(|[_, last]| last))?;
        Some(Integral { text: call.text[call.integrand.clone()].to_owned(), integrands, over })
    }

    /// A part of a call's text, as a node that points into the file.
    fn part_of(&self, call: &WrittenIntegral, span: &std::ops::Range<usize>) -> Node {
        let whole = node_with_text(self.root.node, &call.text);
        let place = whole.map_or(self.root.node.place.clone(), |node| node.place.within(span.clone()));
        Node { value: Value::Text(call.text[span.clone()].to_owned()), place }
    }

    /// Refuses a constraint that asks a table for a value outside it, or that might.
    fn check_tables_in_constraints(&self, problem: &Problem) {
        let [first, last] = problem.span().unwrap_or_default();
        let times = (0..=INSTANTS).map(|step| first + (last - first) * step as f64 / INSTANTS as f64);
        let mut columns = vec![vec![0.0; INSTANTS + 1]; self.coordinates.len()];
        columns.extend(problem.time.is_some().then(|| times.collect()));
        let points = Cloud::new(columns);
        for constraint in &problem.constraints {
            let node = node_with_text(self.root.node, &constraint.text).unwrap_or(self.root.node);
            let residual = constraint.residual();
            let arguments = residual.tables().into_iter().flat_map(|table| residual.excess_over(&table).vars());
            if arguments.into_iter().any(|var| matches!(var, Var::Unknown(_))) {
                let error = node.error("in a constraint, the argument of a table cannot depend on an unknown");
                self.report.add(error.with_help("write the function as a formula"));
            } else {
                self.check_within_tables(node, &residual, &points);
            }
        }
    }

    /// Refuses integrals in a problem whose method cannot take them.
    pub(super) fn check_integrals(&self, problem: &Problem) {
        let Some(first) = self.integrals.written().into_iter().next() else { return };
        self.check_tables_in_constraints(problem);
        let (message, help) = if problem.trains_networks() {
            ("trained networks cannot solve a problem with an integral", "remove `net` and `phases`, to solve on cells")
        } else if problem.eigenvalue.is_some() {
            ("an eigenvalue problem cannot have an integral", "its modes are normalised without one")
        } else if problem.time.is_some() && !problem.is_causal() {
            (
                "a problem in time can have an integral only if it is solved forwards from its initial state",
                "that rules out `unknowns`, `data`, a condition at one instant, and a period in time",
            )
        } else {
            return;
        };
        self.report.add(self.part_of(&first, &first.integrand).error(message).with_help(help));
    }
}

/// The first value in a tree that is this text.
pub(super) fn node_with_text<'a>(node: &'a Node, text: &str) -> Option<&'a Node> {
    match &node.value {
        Value::Text(own) => (own == text).then_some(node),
        Value::List(items) => items.iter().find_map(|item| node_with_text(item, text)),
        Value::Map(entries) => entries.iter().find_map(|entry| node_with_text(&entry.node, text)),
        Value::Null => None,
    }
}
