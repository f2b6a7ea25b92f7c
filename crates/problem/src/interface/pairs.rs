//! Pairing the continuous quantities of two sides, and keeping those that do not follow from others.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use seamline_expr::{Derivative, Equation, Expr, Partial, Var, common_factor};

use super::across;
use super::rank::{Probe, keep_independent};
use super::side::{Quantity, Side};
use crate::problem::Problem;

/// The most pairs of materials whose conditions are remembered.
const REMEMBERED: usize = 64;

/// One quantity as the two sides write it.
pub(super) type Pair = [Quantity; 2];

/// What two lists of equations require where they meet.
#[derive(Debug)]
pub(super) struct Requirements {
    /// Values, then fluxes and moments, then bare normal derivatives.
    pub(super) pairs: Vec<Pair>,
    /// The quantities, each with its side, to which nothing on the other side corresponds.
    pub(super) unpaired: Vec<(usize, Quantity)>,
    /// Under a load, the equations whose fluxes follow from the other quantities, and so cannot jump alone.
    pub(super) tied_fluxes: Vec<usize>,
}

/// Which fields are matched in value, and in which form the fluxes are given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Values {
    /// Only the fields that the equations force to be continuous.
    Required,
    /// In one material, also the fields that are continuous as a consequence, such as a pressure.
    Implied,
    /// The fields that must be continuous even where a load acts. The fluxes stay as the equations write them.
    UnderLoad,
    /// As `Required`, for one material. Fluxes and moments stay as the equations write them, where they can.
    Conserved,
}

/// The conditions that have been derived for a problem. The thousands of interfaces of a split share one derivation.
#[derive(Debug, Default)]
pub struct DerivedConditions(Mutex<Vec<(Materials, Arc<Requirements>)>>);

/// The key of the cache: the equations of the two sides, and which values are matched.
type Materials = ([Vec<Equation>; 2], Values);

impl Clone for DerivedConditions {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Problem {
    /// What must be continuous between two subdomains, from the cache if their equations have met before.
    pub(super) fn requirements(&self, between: [usize; 2], values: Values) -> Arc<Requirements> {
        let equations = between.map(|q| &self.subdomains[q].equations[..]);
        let mut known = self.interfaces.derived.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_same = |sides: &[Vec<Equation>; 2]| {
            let mut both = sides.iter().flatten().zip(equations.into_iter().flatten());
            *sides == equations && both.all(|(known, wanted)| known.text == wanted.text)
        };
        if let Some((_, found)) = known.iter().find(|((sides, kind), _)| *kind == values && is_same(sides)) {
            return Arc::clone(found);
        }
        let requirements = Arc::new(Requirements::derive(self, between, values));
        known.truncate(REMEMBERED - 1);
        known.insert(0, ((equations.map(<[Equation]>::to_vec), values), Arc::clone(&requirements)));
        requirements
    }
}

impl Requirements {
    fn derive(problem: &Problem, between: [usize; 2], values: Values) -> Self {
        let equations = between.map(|q| &problem.subdomains[q].equations[..]);
        let dimension = problem.coordinates.len();
        let probes = Probe::anywhere(problem);
        let assumed = assumed_values(problem, equations, values);
        let analyse = |from_depth| {
            let derivatives = [0, 1].map(|side| see_through(equations[side], equations[1 - side], from_depth));
            derivatives.map(|derivatives| Side::analyse(&derivatives, &assumed, &probes, values))
        };
        let mut sides = analyse(2);
        if sides.iter().flatten().any(is_nonconservative) {
            sides = analyse(1);
        }
        // A field that ends on the interface has boundary conditions there instead.
        let goes_on = |quantity: &Quantity| between.iter().all(|&q| problem.subdomains[q].lives[quantity.field]);
        sides.iter_mut().for_each(|quantities| quantities.retain(goes_on));
        let mut requirements = pair_up(sides, equations);
        let pairs = &mut requirements.pairs;
        for pair in pairs.iter_mut().filter(|[near, far]| near.is_value() && far.is_value()) {
            if !assumed.contains(&pair[0].field) {
                restrict_to_differentiated_axes(pair, equations, dimension);
            }
        }
        // Of two quantities that follow from each other, the first is kept.
        let is_second = |quantity: &Quantity| quantity.is_plain == (values == Values::Conserved && quantity.order > 1);
        pairs.sort_by_key(|[near, far]| (near.order.max(far.order), near.is_flux, is_second(near)));
        let jump = |[near, far]: &Pair| &near.formula - across(&far.formula);
        for flux in pairs.iter().filter(|[near, _]| near.is_flux && values == Values::UnderLoad) {
            let mut listed = Vec::from_iter(pairs.iter().filter(|other| !std::ptr::eq(*other, flux)).chain([flux]));
            keep_independent(&mut listed, |pair| jump(pair), &probes);
            if listed.last().is_none_or(|last| !std::ptr::eq(*last, flux)) {
                requirements.tied_fluxes.push(flux[0].equation);
            }
        }
        keep_independent(pairs, jump, &probes);
        pairs.sort_by_key(|[near, far]| match near {
            _ if near.order == 0 && !near.is_flux => (0, near.field, 0),
            _ if near.is_plain && far.is_plain => (2, near.field, near.order),
            _ => (1, near.equation, near.order),
        });
        requirements
    }
}

impl Quantity {
    /// Whether it is the value of its field.
    pub(super) fn is_value(&self) -> bool {
        self.is_plain && self.order == 0
    }
}

/// The fields whose values are matched although no delta function requires it. Only one material has any.
fn assumed_values(problem: &Problem, [near, far]: [&[Equation]; 2], values: Values) -> Vec<usize> {
    if near != far {
        return Vec::new();
    }
    let lacks_equations = near.len() < problem.fields.len();
    let is_wanted = |&field: &usize| {
        let is_unknown = lacks_equations || (problem.has_data() && near.iter().any(|e| only_holds_still(e, field)));
        let is_differentiated = !axes_of(field, near).is_empty();
        match values {
            Values::Required | Values::UnderLoad | Values::Conserved => is_unknown && is_differentiated,
            Values::Implied => is_unknown || is_differentiated,
        }
    };
    (0..problem.fields.len()).filter(is_wanted).collect()
}

/// Whether an equation is `k_t = 0`, which leaves the field `k` to be found from data.
fn only_holds_still(equation: &Equation, field: usize) -> bool {
    let is_rate = |var| matches!(var, Var::Field(found) if found.index == field && found.partial != Partial::VALUE);
    equation.derivatives.is_empty() && equation.residual().vars().into_iter().all(is_rate)
}

/// The axes of space along which some equations differentiate a field.
fn axes_of(field: usize, equations: &[Equation]) -> BTreeSet<usize> {
    let terms = equations.iter().flat_map(|equation| equation.derivatives.iter());
    let of_field = terms.filter(|term| term.operand.fields().any(|found| found.index == field));
    of_field.flat_map(|term| term.axes.iter().copied()).collect()
}

/// A field may jump across an axis along which it is never differentiated, so its condition is made to vanish there.
fn restrict_to_differentiated_axes(pair: &mut Pair, equations: [&[Equation]; 2], dimension: usize) {
    let axes = &axes_of(pair[0].field, equations[0]) | &axes_of(pair[0].field, equations[1]);
    if axes.len() < dimension {
        let weight: Expr =
            axes.into_iter().map(|axis| Expr::var(Var::Normal(axis)) * Expr::var(Var::Normal(axis))).sum();
        pair.iter_mut().for_each(|quantity| quantity.formula = &quantity.formula * &weight);
    }
}

/// One side's derivatives. From some depth on, an operand without derivatives counts as bare if the other side has it
/// too: one function of the fields, such as `r*u`, is continuous where the fields are.
fn see_through(own: &[Equation], other: &[Equation], from_depth: usize) -> Vec<Vec<Derivative>> {
    let is_shared = |term: &Derivative| {
        let mut others = other.iter().flat_map(|equation| equation.derivatives.iter());
        others.any(|other| !other.is_bare && other.axes == term.axes && other.operand == term.operand)
    };
    let seen = |term: &Derivative| {
        let is_transparent = || term.axes.len() >= from_depth && term.order == 0 && is_shared(term);
        Derivative { is_bare: term.is_bare || is_transparent(), ..term.clone() }
    };
    own.iter().map(|equation| equation.derivatives.iter().map(seen).collect()).collect()
}

/// Whether fields multiply some of its derivatives, as in `u*u_x + g*h_x`. Such a sum is not the derivative of anything.
fn is_nonconservative(quantity: &Quantity) -> bool {
    let factor = common_factor(&Vec::from_iter(&quantity.terms));
    !quantity.is_plain && quantity.terms.iter().any(|term| term.weight(&factor).has_fields())
}

/// Pairs each quantity of the first side with its counterpart on the second. One that has none is paired with zero
/// or with itself, dropped, or listed as unpaired, depending on what the other side's equations do with its field.
fn pair_up([near, mut far]: [Vec<Quantity>; 2], equations: [&[Equation]; 2]) -> Requirements {
    let texts = |index: usize| equations.map(|list| list.get(index).map(|equation| &equation.text));
    let has_one_text = |index: usize| texts(index)[0] == texts(index)[1];
    let mut pairs = Vec::new();
    let mut alone = Vec::new();
    for quantity in near {
        let corresponds = |other: &Quantity| match (quantity.is_flux, other.is_flux) {
            (true, true) if has_one_text(quantity.equation) => quantity.equation == other.equation,
            (a, b) => a == b && (quantity.field, quantity.order) == (other.field, other.order),
        };
        match far.iter().position(corresponds) {
            Some(position) => pairs.push([quantity, far.remove(position)]),
            None => alone.push((0, quantity)),
        }
    }
    alone.extend(far.into_iter().map(|quantity| (1, quantity)));

    let matched =
        Vec::from_iter(pairs.iter().filter(|[near, far]| near.is_value() && far.is_value()).map(|p| p[0].field));
    let mut unpaired = Vec::new();
    for (side, quantity) in alone {
        let others = equations[1 - side];
        let is_flux_of_values = quantity.is_flux && quantity.order == 0;
        let is_without_derivatives = axes_of(quantity.field, others).is_empty();
        let mut of_field = others.iter().flat_map(|equation| equation.residual().fields());
        let is_algebraic = of_field.all(|found| found.index != quantity.field || found.partial == Partial::VALUE);
        let is_bare_flux = quantity.is_flux && quantity.terms.iter().all(|term| term.is_bare);
        let is_switched_off = has_one_text(quantity.equation) && is_without_derivatives && !is_bare_flux;
        if is_switched_off && quantity.is_flux {
            // A coefficient under the derivative is zero on the other side, and so is the flux.
            let nothing = Quantity { formula: 0.0.into(), terms: Vec::new(), ..quantity.clone() };
            pairs.push(if side == 0 { [quantity, nothing] } else { [nothing, quantity] });
        } else if is_switched_off {
            continue;
        } else if is_algebraic && !has_one_text(quantity.equation) {
            // The other side prescribes the field, as a solid does a fluid's velocity, and takes up any flux.
            pairs.extend((quantity.is_plain && !quantity.is_flux).then(|| [quantity.clone(), quantity]));
        } else if !(is_flux_of_values && is_bare_elsewhere(&quantity, others, &matched)) {
            unpaired.push((side, quantity));
        }
    }
    Requirements { pairs, unpaired, tied_fluxes: Vec::new() }
}

/// Whether a flux has only fields that are matched anyway, and the other side differentiates them bare: `div([u, v])`
/// beside `u_x + v_y`.
fn is_bare_elsewhere(flux: &Quantity, others: &[Equation], matched: &[usize]) -> bool {
    let is_first_order = |equation: &Equation| equation.derivatives.iter().all(|term| term.order == 0);
    flux.formula.fields().all(|field| matched.contains(&field.index))
        && others.get(flux.equation).is_some_and(is_first_order)
}
