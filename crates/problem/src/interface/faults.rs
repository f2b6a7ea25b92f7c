//! Interfaces at which the file does not say what is continuous, and the line that would.

use std::collections::BTreeMap;

use seamline_expr::{Derivative, Equation, Expr, Unary, common_factor, names_in};
use seamline_geometry::Interface;

use super::pairs::{Pair, Values};
use super::rank::{Probe, Slopes, Trace, differ};
use super::side::Quantity;
use super::{Contact, flux_position, value_position};
use crate::problem::Problem;
use crate::settings::{Coupling, Jump};

/// A reason to refuse a problem.
pub(crate) struct Fault {
    pub(crate) message: String,
    pub(crate) help: String,
}

/// A fault, with the subdomain and the equation that show it.
pub(super) type Located = (usize, usize, Fault);

/// Two touching subdomains, with points on their interface.
struct Meeting<'a> {
    problem: &'a Problem,
    between: [usize; 2],
    probes: Vec<Probe>,
}

impl Problem {
    /// Why the conditions on an interface are not determined, if they are not.
    pub(crate) fn interface_fault(&self, interface: &Interface) -> Option<Located> {
        let between = interface.between;
        if self.subdomains[between[0]].equations == self.subdomains[between[1]].equations {
            return None;
        }
        let meeting = Meeting { problem: self, between, probes: Probe::on(self, &interface.surfaces) };
        if let Some(fault) = interface.overlap.as_ref().and_then(|overlap| self.overlap_fault(between, overlap)) {
            return Some(fault);
        }
        let uses_flux = self.interfaces.couplings.iter().flatten().any(|coupling| matches!(coupling, Coupling::Flux));
        let derived = || self.derived_conditions(between, Contact::Surface, Values::Required);
        let is_listed = || !uses_flux && self.complete_list(between, Contact::Surface, &derived()).is_some();
        meeting.ambiguity().filter(|_| !meeting.probes.is_empty() && !is_listed())
    }

    /// Why a prescribed jump has no condition to go into, with the key that prescribes it.
    pub(crate) fn jump_fault(&self, jump: &Jump) -> Option<(&'static str, Fault)> {
        let pairs = &self.requirements(jump.between, self.values_across(jump)).pairs;
        for (field, name) in self.fields.iter().enumerate() {
            let value = value_position(pairs, field).filter(|_| jump.values[field].is_some());
            if jump.values[field].is_some() && value.is_none() {
                let message = format!("the equations leave the value of `{name}` free to jump here");
                return Some(("value", Fault { message, help: "prescribe the jump of a flux instead".to_owned() }));
            }
            if jump.fluxes[field].is_none() {
                continue;
            }
            let Some(position) = flux_position(pairs, field).filter(|&position| Some(position) != value) else {
                let help = "a flux comes from a `div`, or from a second derivative in space".to_owned();
                return Some(("flux", Fault { message: format!("`{name}` has no flux that could jump"), help }));
            };
            let order = pairs[position][0].order;
            if order > 1 {
                let message = format!(
                    "`{name}` has an equation of order {}, so which of its fluxes jumps is ambiguous",
                    order + 1
                );
                let list = self.derivatives_to_match(field, order).join(", ");
                let help = format!(
                    "in place of `jumps`, write `interfaces: {{match: [value, {list} - load]}}`, where the parameter \
                     `load` is greater by the jump in the second subdomain; any stiffness belongs in these formulas"
                );
                return Some(("flux", Fault { message, help }));
            }
        }
        None
    }

    /// The normal derivatives of a field from the first to some order, as a file writes them.
    fn derivatives_to_match(&self, field: usize, highest: usize) -> Vec<String> {
        let name = &self.fields[field];
        let derivative = |order: usize| match &self.coordinates[..] {
            [axis] => format!("{name}_{}", axis.repeat(order)),
            _ => format!("{}{name}{}", "dn(".repeat(order), ")".repeat(order)),
        };
        (1..=highest).map(derivative).collect()
    }
}

impl Meeting<'_> {
    /// The first quantity whose continuity the two sides' equations leave ambiguous.
    fn ambiguity(&self) -> Option<Located> {
        let requirements = self.problem.requirements(self.between, Values::Required);
        let [first, second] = self.names();
        for pair in &requirements.pairs {
            let (cause, help) = if let Some(coefficients) = self.coefficients_outside(pair) {
                self.outside_message(pair, &coefficients)
            } else if self.is_spelt_apart(pair) {
                let cause =
                    format!("`{first}` and `{second}` write this equation in forms whose fluxes do not correspond");
                (
                    cause,
                    format!(
                        "write one equation for both, with their own `parameters`, or {}",
                        self.match_line(pair, "k*")
                    ),
                )
            } else if pair.iter().any(|quantity| quantity.has_twist) && self.is_curved() && self.differs(pair) {
                let cause =
                    format!("the shear between `{first}` and `{second}` depends on the curvature of their interface");
                (
                    cause,
                    "list the value, the slope, the moment and the shear in `interfaces: {match: [...]}`".to_owned(),
                )
            } else {
                continue;
            };
            let message = format!("{cause}, so what is continuous there is ambiguous");
            return Some((self.between[1], pair[1].equation, Fault { message, help }));
        }
        let (side, quantity) = requirements.unpaired.first()?;
        let field = &self.problem.fields[quantity.field];
        let message = format!(
            "`{first}` and `{second}` differentiate `{field}` in different ways, so what is continuous there is ambiguous"
        );
        let help = "list what is continuous, as in `interfaces: {match: [value]}`".to_owned();
        Some((self.between[*side], quantity.equation, Fault { message, help }))
    }

    /// The two sides' values of a coefficient that differs between them, and multiplies a derivative in a sum.
    fn coefficients_outside(&self, pair: &Pair) -> Option<[Expr; 2]> {
        if pair.iter().any(|quantity| quantity.terms.is_empty()) {
            return None;
        }
        let factors = pair.each_ref().map(|quantity| common_factor(&Vec::from_iter(&quantity.terms)));
        if self.has_ambiguous_factor(pair, &factors) {
            return Some(factors);
        }
        // Each term's weight in the sum has to be the same on both sides.
        let mut alike = BTreeMap::<_, [Vec<&Derivative>; 2]>::new();
        for (side, quantity) in pair.iter().enumerate() {
            for term in &quantity.terms {
                let field = term.operand.fields().next().map(|field| field.index);
                alike.entry((&term.axes, term.order, field)).or_default()[side].push(term);
            }
        }
        let shares_no_term = alike.values().all(|sides| sides.iter().any(Vec::is_empty));
        if shares_no_term && self.has_one_text(pair) && self.disagree(&factors[0], &factors[1]) {
            return Some(factors);
        }
        alike.into_iter().find_map(|((_, order, _), [near, far])| {
            if let ([term], []) | ([], [term]) = (&near[..], &far[..]) {
                let has_vanished = term.is_bare && order > 0 && self.has_one_text(pair);
                return has_vanished.then(|| [near.len(), far.len()].map(|count| &term.coefficient * count as f64));
            }
            let mut terms = near.iter().zip(&far).filter(|_| near.len() == far.len());
            let (near, far) =
                terms.find(|(near, far)| self.disagree(&near.weight(&factors[0]), &far.weight(&factors[1])))?;
            Some([near.coefficient.clone(), far.coefficient.clone()])
        })
    }

    /// Whether the factor that was divided out of a flux differs between the sides, and may be a part of the flux.
    /// It is no part if the flux has a coefficient of its own under the derivative, which stands inside a `div` or
    /// differs between the sides too.
    fn has_ambiguous_factor(&self, pair: &Pair, factors: &[Expr; 2]) -> bool {
        let has_one_text = self.has_one_text(pair);
        // Two texts may have their terms on opposite sides of the `=`.
        let size = |factor: &Expr| if has_one_text { factor.clone() } else { factor.apply(Unary::Abs) };
        let may_belong = |(quantity, factor): (&Quantity, &Expr)| {
            let leading = || quantity.terms.iter().filter(|term| term.order == quantity.order);
            let has_own =
                !leading().any(|term| term.is_bare) && (leading().all(|term| term.is_div) || self.differs(pair));
            quantity.is_flux && quantity.order > 0 && !has_own && self.disagree(&size(factor), &1.0.into())
        };
        self.disagree(&size(&factors[0]), &size(&factors[1])) && pair.iter().zip(factors).any(may_belong)
    }

    /// Whether two texts give a flux opposite signs, or only one of them says how its lower terms are grouped.
    fn is_spelt_apart(&self, pair: &Pair) -> bool {
        if self.has_one_text(pair) {
            return false;
        }
        let highest = Trace { order: pair[0].order, field: pair[0].field, side: 0 };
        let [near, far] = pair.each_ref().map(|quantity| Slopes::of(&quantity.formula));
        let are_opposed = |probe: &Probe| {
            let [near, far] = [&near, &far].map(|slopes| probe.row(slopes).get(&highest).copied().unwrap_or(0.0));
            near * far < 0.0
        };
        let is_gradient = |quantity: &Quantity| {
            let mut fields = quantity.terms.iter().flat_map(|term| term.operand.fields());
            quantity.order <= 1 && fields.all(|field| field.index == quantity.field)
        };
        let only_one_is_bare = pair[0].is_plain != pair[1].is_plain;
        let is_shortened = only_one_is_bare && pair.iter().any(|quantity| quantity.is_plain && !is_gradient(quantity));
        is_shortened || (highest.order > 0 && self.probes.iter().any(are_opposed))
    }

    /// The cause and the help for a coefficient that differs between the sides and stands outside a derivative.
    fn outside_message(&self, pair: &Pair, coefficients: &[Expr; 2]) -> (String, String) {
        let [first, second] = self.names();
        let found = self.parameter_behind(pair, coefficients);
        let subject = found.as_ref().map_or("a coefficient".to_owned(), |(name, _)| format!("`{name}`"));
        let cause = format!("{subject} differs between `{first}` and `{second}` but stands outside a derivative");
        let times = match found {
            Some((name, true)) => format!("1/{name}*"),
            Some((name, false)) => format!("{name}*"),
            None => "k*".to_owned(),
        };
        let field = &self.problem.fields[pair[0].field];
        let inside = match pair[0].order {
            0 => format!("diff({times}{field}, {})", self.problem.coordinates[0]),
            1 => format!("div({times}grad({field}))"),
            2 => format!("diff({times}lap({field}), {})", self.problem.coordinates[0]),
            _ => format!("lap({times}lap({field}))"),
        };
        let help = format!(
            "if it belongs to the flux, put it under the derivative, as in `{inside}`, and leave a capacity on the other \
             terms; if it does not, {}",
            self.match_line(pair, "")
        );
        (cause, help)
    }

    /// The parameter of the equation whose ratio between the sides is that of the coefficients, and whether it divides.
    fn parameter_behind(&self, pair: &Pair, coefficients: &[Expr; 2]) -> Option<(String, bool)> {
        let probe = self.probes.first()?;
        let [near, far] = coefficients.each_ref().map(|coefficient| probe.eval(coefficient));
        names_in(&self.equation(pair, 1).text).into_iter().find_map(|name| {
            let [own_near, own_far] = self.between.map(|q| self.problem.subdomains[q].scope.formula(name).ok());
            let [own_near, own_far] = [probe.eval(&own_near?), probe.eval(&own_far?)];
            let multiplies = !differ(near * own_far, far * own_near);
            let divides = !differ(near * own_near, far * own_far);
            (differ(own_near, own_far) && (multiplies || divides)).then(|| (name.to_owned(), !multiplies))
        })
    }

    /// Advice with an example of `interfaces.match`. `times`, such as `k*`, goes before the highest derivative.
    fn match_line(&self, pair: &Pair, times: &str) -> String {
        let mut list = self.problem.derivatives_to_match(pair[0].field, pair[0].order);
        list.last_mut().into_iter().for_each(|last| last.insert_str(0, times));
        list.insert(0, "value".to_owned());
        list.extend((self.problem.fields.len() > 1).then(|| "...".to_owned()));
        format!("say what is continuous, as in `interfaces: {{match: [{}]}}`", list.join(", "))
    }

    /// Whether two formulas have different values at some probe.
    fn disagree(&self, near: &Expr, far: &Expr) -> bool {
        near != far && self.probes.iter().any(|probe| differ(probe.eval(near), probe.eval(far)))
    }

    /// Whether the two sides have different formulas for a quantity.
    fn differs(&self, [near, far]: &Pair) -> bool {
        self.disagree(&near.formula, &far.formula)
    }

    fn is_curved(&self) -> bool {
        let interface = self.problem.geometry.interfaces().iter().find(|interface| interface.between == self.between);
        interface.into_iter().flat_map(|interface| &interface.surfaces).filter(|surface| !surface.is_faceted()).any(
            |surface| {
                let probes = Probe::on(self.problem, std::slice::from_ref(surface));
                probes.iter().any(|probe| differ(probe.normal.dot(&probes[0].normal), 1.0))
            },
        )
    }

    fn equation(&self, pair: &Pair, side: usize) -> &Equation {
        let equations = &self.problem.subdomains[self.between[side]].equations;
        &equations[pair[side].equation.min(equations.len() - 1)]
    }

    /// Whether both sides take the quantity from an equation with the same text, so that only parameters differ.
    fn has_one_text(&self, pair: &Pair) -> bool {
        self.equation(pair, 0).text == self.equation(pair, 1).text
    }

    fn names(&self) -> [&str; 2] {
        self.between.map(|q| self.problem.subdomains[q].name.as_str())
    }
}
