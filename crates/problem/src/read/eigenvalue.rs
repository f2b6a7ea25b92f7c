//! The `eigenvalue` key.

use seamline_expr::{Expr, Scope, Var};

use super::integrals::node_with_text;
use super::unknowns::formulas_on_interfaces;
use super::{File, Reader};
use crate::diagnostics::{Report, optional};
use crate::eigenvalue::Eigenvalue;
use crate::problem::Problem;
use crate::yaml::{Entry, Node, Value};
use crate::{limits, specification as spec};

/// The variable that stands for the eigenvalue.
const EIGENVALUE: Var = Var::Unknown(0);

/// The eigenvalue as an entry of `unknowns`, if the file has one. Its name must be free in `scope`.
pub(super) fn as_unknown(root: &Node, scope: &Scope, report: &Report) -> Option<Option<Entry>> {
    let Some(node) = root.get("eigenvalue") else { return Some(None) };
    let name = match node.is_map() {
        true => report.record(node, spec::Eigenvalue::RECORD)?.require("name")?,
        false => node,
    };
    let text = report.text(name, "a name, or a map such as `{name: lam, count: 6}`")?;
    report.formula(&name.place, scope.check_name(text))?;
    let is_given = |key: &&str| root.get(key).is_some_and(|node| !node.is_empty());
    if let Some(entry) =
        ["time", "initial", "unknowns", "data"].into_iter().find(is_given).and_then(|key| root.entry(key))
    {
        let help = match entry.key.as_str() {
            "time" | "initial" => "state the steady problem of the modes: for a vibration, `u_tt` becomes `-lam*u`",
            _ => "to match a measured eigenvalue, vary a parameter with `seamline sweep`",
        };
        return report.refuse(entry.error(format!("`{}` cannot go with `eigenvalue`", entry.key)).with_help(help));
    }
    let start = Node { value: Value::Text("0".to_owned()), place: name.place.clone() };
    Some(Some(Entry::new(text, name.place.clone(), start)))
}

impl Reader<'_> {
    pub(super) fn eigenvalue(&self) -> Option<Option<Eigenvalue>> {
        let Some(node) = self.file.root.get("eigenvalue") else { return Some(None) };
        let count = node.get("count").map_or(Some(1), |count| self.count(count, 1..=limits::MODES));
        let near = optional(node.get("near").map(|near| self.number(near)));
        Some(Some(Eigenvalue { count: count?, near: near? }))
    }
}

impl File<'_> {
    /// Refuses an eigenvalue problem that is not `A u = eigenvalue * B u`, or that asks for networks.
    pub(super) fn check_eigenvalue(&self, problem: &Problem) {
        let Some(key) = self.root.node.entry("eigenvalue").filter(|_| problem.eigenvalue.is_some()) else { return };
        if problem.trains_networks() {
            let error = key.error("trained networks cannot solve an eigenvalue problem");
            self.report.add(error.with_help("remove `net` and `phases`, to solve on cells"));
        }
        let written = problem.subdomains.iter().flat_map(|subdomain| subdomain.stated_equations());
        let mut formulas = Vec::from_iter(written.map(|equation| (equation.text.to_string(), equation.residual())));
        formulas.extend(formulas_on_interfaces(problem).map(|formula| (String::new(), formula.clone())));
        formulas.dedup();
        for (text, formula) in formulas {
            if let Some((fault, help)) = fault_of(&formula, &problem.unknowns[0].name) {
                let error = match node_with_text(self.root.node, &text) {
                    Some(node) => node.error(format!("in an eigenvalue problem, this {fault}")),
                    None => key.error(format!("in an eigenvalue problem, every condition {fault}")),
                };
                self.report.add_once_here(error.with_help(help));
            }
        }
    }
}

/// What keeps a formula from being part of an eigenvalue problem, and what to do about it.
fn fault_of(formula: &Expr, name: &str) -> Option<(String, String)> {
    let Some(form) = formula.linear_form() else {
        let help = "linearise it about a known state, written as a formula";
        return Some(("must be linear in the fields".to_owned(), help.to_owned()));
    };
    if !form.rest.is_zero() {
        let help = "remove the sources, and set the boundary values to 0";
        return Some(("must hold when all fields are 0".to_owned(), help.to_owned()));
    }
    let as_field = |coefficient: &Expr| coefficient.substitute(|var| (var == EIGENVALUE).then(|| Expr::field(0)));
    form.terms.iter().any(|(_, coefficient)| as_field(coefficient).linear_form().is_none()).then(|| {
        let help = format!("if only `{name}^2` occurs, let the eigenvalue stand for that square");
        (format!("must be linear in `{name}`"), help)
    })
}
