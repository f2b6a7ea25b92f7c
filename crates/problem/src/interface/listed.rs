//! The conditions that `interfaces.match` lists, and whether they are enough to define the solution.

use std::collections::BTreeSet;

use seamline_expr::Expr;
use seamline_geometry::Point;

use super::pairs::Values;
use super::rank::{Probe, Row, Slopes, Span, keep_independent};
use super::{ConditionKind, Contact, InterfaceCondition, across, normal_derivative};
use crate::problem::Problem;
use crate::settings::Coupling;

/// The most distinct normals of an interface at which a list is tested.
const MOST_NORMALS: usize = 16;

impl Problem {
    /// The conditions for which one entry of `interfaces.match` stands.
    pub fn coupling_conditions(
        &self,
        between: [usize; 2],
        contact: Contact,
        coupling: &Coupling,
    ) -> Vec<InterfaceCondition> {
        let mut conditions = self.on_all_fields(between, contact, coupling);
        conditions
            .retain(|own| own.formula.fields().all(|field| self.subdomains[between[field.side]].lives[field.index]));
        conditions
    }

    /// The conditions for one entry of `interfaces.match`, whether or not their fields live on both sides.
    fn on_all_fields(&self, between: [usize; 2], contact: Contact, coupling: &Coupling) -> Vec<InterfaceCondition> {
        let derivative =
            |sides: [&Expr; 2], name| InterfaceCondition::new(sides, contact, name, ConditionKind::Derivative);
        let partials = |order: usize| {
            let partial = |field: usize, axis: usize| {
                let formula = (0..order).fold(normal_derivative(field, 0, 0), |lower, _| lower.diff(axis));
                derivative(
                    [&formula, &formula],
                    format!("{}_{}", self.fields[field], self.coordinates[axis].repeat(order)),
                )
            };
            let axes = 0..self.coordinates.len();
            (0..self.fields.len()).flat_map(|field| axes.clone().map(move |axis| partial(field, axis))).collect()
        };
        match coupling {
            Coupling::Value => (0..self.fields.len()).map(|field| self.value_condition(field, contact)).collect(),
            Coupling::Flux if contact != Contact::Overlap => {
                let derived = self.derived_conditions(between, contact, Values::Implied).into_iter();
                derived.filter(|condition| condition.kind == ConditionKind::Derivative).collect()
            }
            Coupling::Flux | Coupling::Gradient => partials(1),
            Coupling::Hessian => partials(2),
            Coupling::Residual => {
                let [near, far] =
                    between.map(|q| self.subdomains[q].equations.iter().map(|equation| equation.residual()));
                let residual = |((near, far), number): ((Expr, Expr), usize)| {
                    derivative([&near, &far], format!("the residual of equation {number}"))
                };
                near.zip(far).zip(1..).map(residual).collect()
            }
            Coupling::Formula(formulas) => {
                let mut condition = derivative(between.map(|q| &formulas[q]), "a formula of `match`".to_owned());
                if self.order_in_space(&condition.formula) == 0 {
                    condition.kind = ConditionKind::Value;
                }
                vec![condition]
            }
        }
    }

    /// The conditions of `interfaces.match`, less those that follow from others, if they can take the place of `derived`.
    pub(super) fn complete_list(
        &self,
        between: [usize; 2],
        contact: Contact,
        derived: &[InterfaceCondition],
    ) -> Option<Vec<InterfaceCondition>> {
        let couplings = self.interfaces.couplings.as_ref().filter(|_| between[0] != between[1])?;
        let has_values = couplings.iter().any(|coupling| matches!(coupling, Coupling::Value));
        let has_moments = derived.iter().any(|condition| self.order_in_space(&condition.formula) > 1);
        let mut listed = Vec::new();
        for (index, coupling) in couplings.iter().enumerate() {
            let earlier = listed.len();
            match coupling {
                // Each side's own equations make its residuals vanish.
                Coupling::Residual => {}
                Coupling::Hessian if !has_moments => {}
                // The values imply the derivatives along the interface.
                Coupling::Gradient if has_values => listed.extend(self.slope_conditions(contact)),
                _ => listed.extend(self.coupling_conditions(between, contact, coupling)),
            }
            if let (Coupling::Formula(_), Some(text)) = (coupling, self.interfaces.written.get(index)) {
                listed[earlier..].iter_mut().for_each(|condition| condition.name = format!("`{text}`"));
            }
        }
        let probes = self.distinct_normals(between, contact);
        listed.sort_by_key(|condition| self.order_in_space(&condition.formula));
        keep_independent(&mut listed, |condition| condition.formula.clone(), &probes);
        probes.iter().all(|probe| covers(&rows(&listed, probe), &rows(derived, probe))).then_some(listed)
    }

    /// Whether the [conditions](Self::interface_conditions) where two subdomains touch make a quantity continuous, given
    /// as each of them writes it. Only the parts with fields are compared.
    pub fn is_continuous(&self, between: [usize; 2], sides: [&Expr; 2]) -> bool {
        let conditions = self.interface_conditions(between, Contact::Surface);
        let mut formulas = Vec::from_iter(conditions.into_iter().map(|condition| condition.formula));
        let count = formulas.len();
        formulas.push(sides[0] - across(sides[1]));
        let mut numbered = Vec::from_iter(formulas.into_iter().enumerate());
        keep_independent(
            &mut numbered,
            |(_, formula)| formula.clone(),
            &self.distinct_normals(between, Contact::Surface),
        );
        numbered.iter().all(|&(number, _)| number < count)
    }

    fn slope_conditions(&self, contact: Contact) -> impl Iterator<Item = InterfaceCondition> {
        self.fields.iter().enumerate().map(move |(field, name)| {
            let slope = normal_derivative(field, 1, self.coordinates.len());
            InterfaceCondition::new(
                [&slope, &slope],
                contact,
                format!("the slope of {name}"),
                ConditionKind::Derivative,
            )
        })
    }

    fn order_in_space(&self, formula: &Expr) -> usize {
        formula.order_in_space(self.coordinates.len())
    }

    /// Probes with the normals that a contact has.
    fn distinct_normals(&self, between: [usize; 2], contact: Contact) -> Vec<Probe> {
        let mut anywhere = Probe::anywhere(self);
        if let Contact::Period { axis, .. } = contact {
            anywhere.retain(|probe| probe.normal == Point::ith(axis, 1.0));
            return anywhere;
        }
        let ascending = [between[0].min(between[1]), between[0].max(between[1])];
        let interface = self.geometry.interfaces().iter().find(|interface| interface.between == ascending);
        let mut distinct = Vec::<Probe>::new();
        for probe in interface.into_iter().flat_map(|interface| Probe::on(self, &interface.surfaces)) {
            if distinct.len() < MOST_NORMALS && distinct.iter().all(|known| known.normal != probe.normal) {
                distinct.push(probe);
            }
        }
        if distinct.is_empty() { anywhere } else { distinct }
    }
}

fn rows(conditions: &[InterfaceCondition], probe: &Probe) -> Vec<Row> {
    conditions.iter().map(|condition| probe.row(&Slopes::of(&condition.formula))).collect()
}

/// Whether the listed rows are as many independent conditions as the derived ones, on the same normal derivatives.
fn covers(listed: &[Row], derived: &[Row]) -> bool {
    let traces =
        |rows: &[Row]| BTreeSet::from_iter(rows.iter().flat_map(Row::keys).map(|trace| (trace.field, trace.order)));
    let rank = |rows: &[Row]| {
        let mut span = Span::new();
        rows.iter().filter(|&row| span.insert(row.clone())).count()
    };
    let needed = traces(derived);
    let is_needed = |field: usize, order: usize| needed.iter().any(|&(other, most)| other == field && order <= most);
    let usable = listed.iter().filter(|row| row.keys().all(|trace| is_needed(trace.field, trace.order)));
    let usable = Vec::from_iter(usable.cloned());
    traces(&usable).is_superset(&needed) && rank(&usable) >= rank(derived)
}
