//! Loads on planes, as jumps in fluxes.
//!
//! With a term `s*delta(x - a)` in an equation, the delta functions on that plane cancel if
//! `sum_k c_k*n_i*[g_k] + s = 0`. So the fluxes are kept as the equations write them, and `s` is added to one.

use seamline_expr::{Expr, common_factor};

use super::pairs::{Pair, Values};
use super::{Contact, Fault, InterfaceCondition};
use crate::load::PlaneLoad;
use crate::problem::Problem;

impl Problem {
    /// The loads that the conditions between two subdomains hold. No load acts between different materials.
    pub(super) fn loads_between(&self, between: [usize; 2], contact: Contact) -> &[PlaneLoad] {
        let [near, far] = between.map(|q| &self.subdomains[q]);
        let is_one_material = near.loads == far.loads && near.equations == far.equations;
        if is_one_material && contact == Contact::Surface && self.jump(between, contact).is_none() {
            &near.loads
        } else {
            &[]
        }
    }

    /// Adds each load to the condition on its equation's flux. There is a condition for each of the `pairs`.
    pub(super) fn add_loads(&self, loads: &[PlaneLoad], pairs: &[Pair], conditions: &mut [InterfaceCondition]) {
        for load in loads {
            let Some((position, factor)) = flux_of(pairs, load.equation) else { continue };
            let step = load.test(self.geometry.tolerance()).select(&(&load.strength / factor), &0.0.into());
            conditions[position].formula = &conditions[position].formula - step;
        }
    }

    /// Why a load of a subdomain has no clear meaning.
    pub(crate) fn load_fault(&self, subdomain: usize, load: &PlaneLoad) -> Option<Fault> {
        let requirements = self.requirements([subdomain; 2], Values::UnderLoad);
        let pairs = &requirements.pairs;
        let fault = |message: &str, help: &str| Some(Fault { message: message.to_owned(), help: help.to_owned() });
        let is_free = |(position, factor): &(usize, Expr)| {
            let crosses = pairs[*position][0].terms.iter().any(|term| term.axes[0] == load.plane.axis);
            crosses && !factor.has_fields() && !factor.may_jump() && !requirements.tied_fluxes.contains(&load.equation)
        };
        if flux_of(pairs, load.equation).filter(is_free).is_none() {
            let help = "it needs a term such as `div(k*grad(u))` or `u_xx`, with any coefficient that has fields or \
                        jumps under the derivative";
            return fault("this equation has no flux across the plane of its `delta` that could jump", help);
        }
        let is_continuous = |field: usize| pairs.iter().any(|[near, _]| near.is_value() && near.field == field);
        if load.strength.fields().any(|field| !is_continuous(field.index)) {
            return fault("a `delta` multiplies a field that jumps at it", "that product has no meaning");
        }
        None
    }

    /// Whether the conditions on an interface would hold the loads of its first subdomain.
    pub(crate) fn holds_loads(&self, between: [usize; 2]) -> bool {
        self.interfaces.couplings.is_none() && !self.loads_between(between, Contact::Surface).is_empty()
    }
}

/// The position of an equation's flux, and the factor that it has been divided by.
fn flux_of(pairs: &[Pair], equation: usize) -> Option<(usize, Expr)> {
    let position = pairs.iter().position(|[near, _]| near.is_flux && near.equation == equation)?;
    Some((position, common_factor(&Vec::from_iter(&pairs[position][0].terms))))
}
