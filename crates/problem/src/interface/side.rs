//! What the equations of one side require to be continuous. The [module above](super) derives the steps.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use seamline_expr::{Derivative, Expr, MAX_ORDER, Var, along_normal, common_factor};

use super::normal_derivative;
use super::pairs::Values;
use super::rank::{Probe, Row, Slopes, Span, Trace, add};

/// Something that is continuous, as one side writes it.
#[derive(Clone, Debug)]
pub(super) struct Quantity {
    pub(super) formula: Expr,
    /// The highest order of derivative in space in its operands.
    pub(super) order: usize,
    /// The field that it is mostly about.
    pub(super) field: usize,
    /// The first equation that requires it.
    pub(super) equation: usize,
    /// Whether it comes from the outermost derivatives of that equation.
    pub(super) is_flux: bool,
    /// Whether it is the field, or its derivative of that order along the normal.
    pub(super) is_plain: bool,
    /// The derivatives whose sum it comes from. Empty for a single operand.
    pub(super) terms: Vec<Derivative>,
    /// Whether it is a shear that includes the change of a twisting moment along the interface.
    pub(super) has_twist: bool,
}

/// What may jump under a derivative.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Jumper {
    Trace(Trace),
    /// An operand that is not bare, by its position among the distinct ones at its depth.
    Operand(usize),
}

/// An operand that is not bare, with the equations that have it at one depth.
type Operand = (Expr, Vec<usize>);

/// The derivatives of one equation at one depth.
struct Sum<'a> {
    equation: usize,
    terms: Vec<&'a Derivative>,
}

/// The analysis of one side, from the deepest derivatives to the outermost.
pub(super) struct Side<'a> {
    /// By equation.
    derivatives: &'a [Vec<Derivative>],
    /// As [`Probe::anywhere`] gives them.
    probes: &'a [Probe],
    dimension: usize,
    /// The traces that are known to be continuous.
    continuous: BTreeSet<Trace>,
    quantities: Vec<Quantity>,
    /// Whether sums are kept as they are written, even where a plain derivative says the same.
    conserves: bool,
}

impl<'a> Side<'a> {
    /// The continuous quantities, which include the values of `assumed` fields. Some may follow from others.
    ///
    /// Under a load each flux is kept as it is written, since the load may make it jump, and then it forces nothing.
    pub(super) fn analyse(
        derivatives: &'a [Vec<Derivative>],
        assumed: &[usize],
        probes: &'a [Probe],
        values: Values,
    ) -> Vec<Quantity> {
        let dimension = probes.len() - 1;
        let conserves = values == Values::Conserved && dimension > 1;
        let mut side =
            Self { derivatives, probes, dimension, continuous: BTreeSet::new(), quantities: Vec::new(), conserves };
        assumed.iter().for_each(|&field| side.require_trace(Trace { order: 0, field, side: 0 }, 0));
        (2..=MAX_ORDER).rev().for_each(|depth| side.inner(depth));
        if values == Values::UnderLoad {
            let fluxes = Vec::from_iter((0..derivatives.len()).filter_map(|equation| side.flux(equation, &[])));
            side.quantities.extend(fluxes);
        } else {
            side.outermost();
        }
        side.quantities
    }

    /// Each sum at a depth below the first gives what it forces to be continuous, and then what is left of it.
    fn inner(&mut self, depth: usize) {
        let sums = self.sums(depth);
        let (traces, operands) = self.forced(&sums);
        traces.into_iter().for_each(|(trace, equation)| self.require_trace(trace, equation));
        operands.iter().for_each(|(operand, equations)| self.require_operand(operand, equations[0]));
        for Sum { equation, mut terms } in sums {
            let is_moment = depth == 2 && terms.iter().any(|term| term.order == 2);
            if !(is_moment && self.keeps_written(&terms)) {
                terms.retain(|term| !self.is_settled(term) && !is_among(term, &operands));
            }
            if !terms.is_empty() {
                let formula = self.normal_component(&terms, &common_factor(&terms));
                self.quantities.push(self.sum_quantity(formula, &terms, equation));
            }
        }
    }

    /// Each equation's outermost derivatives give its flux.
    fn outermost(&mut self) {
        let (traces, mut operands) = self.forced(&self.sums(1));
        let (values, slopes): (Vec<_>, Vec<_>) = traces.into_iter().partition(|(trace, _)| trace.order == 0);
        values.into_iter().for_each(|(trace, equation)| self.require_trace(trace, equation));
        // A gradient or a curl puts one operand into several equations, which would each repeat its condition.
        operands.retain(|(_, equations)| equations.len() > 1);
        operands.iter().for_each(|(operand, equations)| self.require_operand(operand, equations[0]));

        let mut fluxes = Vec::from_iter((0..self.derivatives.len()).filter_map(|index| self.flux(index, &operands)));
        self.assign_fields(&mut fluxes);
        let is_forced = |trace: &Trace| self.continuous.contains(trace) || slopes.iter().any(|(t, _)| t == trace);
        let mut replaced = BTreeSet::new();
        for flux in &mut fluxes {
            let traces = BTreeSet::from_iter(flux.terms.iter().flat_map(|term| self.traces(&term.operand)));
            let all_bare = flux.terms.iter().all(|term| term.is_bare);
            let is_kept = self.keeps_written(&Vec::from_iter(&flux.terms));
            if all_bare && !is_kept && traces.iter().all(is_forced) && self.crosses_all_axes(flux) {
                flux.formula = normal_derivative(flux.field, flux.order, self.dimension);
                flux.is_plain = true;
                replaced.extend(traces);
            }
        }
        // Two equations that were assigned the same field would leave another one's derivative out.
        for (trace, equation) in slopes.into_iter().filter(|(trace, _)| replaced.contains(trace)) {
            if !fluxes.iter().any(|flux| flux.is_plain && (flux.field, flux.order) == (trace.field, trace.order)) {
                self.require_trace(trace, equation);
            }
        }
        self.quantities.extend(fluxes);
    }

    /// Whether a sum of bare derivatives is kept as it is. Coefficients that vary might jump, and the sum with them.
    fn keeps_written(&self, terms: &[&Derivative]) -> bool {
        let factor = common_factor(terms);
        self.conserves && terms.iter().all(|term| term.is_bare && term.weight(&factor).as_constant().is_some())
    }

    /// The normal flux of an equation, without the operands that are known to be continuous. `None` if all of them are.
    fn flux(&self, equation: usize, settled_operands: &[Operand]) -> Option<Quantity> {
        let is_value = |term: &Derivative| self.is_settled(term) && term.order == 0;
        let mut terms = Vec::from_iter(self.at_depth(equation, 1));
        terms.retain(|term| !is_value(term) && !is_among(term, settled_operands));
        if terms.iter().all(|term| self.is_settled(term)) {
            return None;
        }
        let factor = common_factor(&terms);
        // In one material the twisting moment does not jump.
        let twist = self.twist(equation, &factor).filter(|_| !self.conserves);
        let has_twist = twist.is_some();
        let formula = self.normal_component(&terms, &factor) + twist.unwrap_or_else(|| 0.0.into());
        Some(Quantity { is_flux: true, has_twist, ..self.sum_quantity(formula, &terms, equation) })
    }

    /// The divergence along a flat interface of `M n`, where the second depth is `d_i d_j M_ij` and `M` may jump.
    fn twist(&self, equation: usize, factor: &Expr) -> Option<Expr> {
        let is_moment = |quantity: &&Quantity| {
            quantity.equation == equation && quantity.terms.first().is_some_and(|term| term.axes.len() == 2)
        };
        let terms = &self.quantities.iter().find(is_moment)?.terms;
        let moment = |i: usize, j: usize| -> Expr {
            terms.iter().filter(|term| term.axes == [i, j]).map(|term| &term.operand * term.weight(factor)).sum()
        };
        let axes = 0..self.dimension;
        let is_isotropic = terms.iter().all(|term| term.axes[0] == term.axes[1])
            && axes.clone().all(|axis| moment(axis, axis) == moment(0, 0));
        let along_interface = |i: usize| {
            let traction = along_normal(axes.clone().map(|j| moment(i, j)));
            traction.diff(i) - Expr::var(Var::Normal(i)) * along_normal(axes.clone().map(|k| traction.diff(k)))
        };
        (!is_isotropic).then(|| axes.clone().map(along_interface).sum())
    }

    /// Gives each flux a field of its own, if it can, among those whose highest normal derivative is in it.
    fn assign_fields(&self, fluxes: &mut [Quantity]) {
        let candidates = |flux: &Quantity| {
            let slopes = Slopes::of(&flux.formula);
            let traces = self.probes[1..].iter().flat_map(|probe| probe.row(&slopes).into_keys());
            let fields = BTreeSet::from_iter(traces.filter(|trace| trace.order == flux.order).map(|trace| trace.field));
            let mut fields = Vec::from_iter(fields);
            fields.sort_by_key(|&field| field != flux.equation);
            fields
        };
        let mut choices = Vec::from_iter(fluxes.iter_mut().map(|flux| (candidates(flux), flux)));
        choices.sort_by_key(|(fields, flux)| (flux.order == 0, fields.len()));
        let mut taken = BTreeSet::new();
        for (fields, flux) in choices {
            flux.field = fields.into_iter().find(|field| !taken.contains(field)).unwrap_or(flux.field);
            taken.insert(flux.field);
        }
    }

    /// Whether a flux holds its field's highest normal derivative across every axis. That of `u_xy` does across none.
    fn crosses_all_axes(&self, flux: &Quantity) -> bool {
        let slopes = Slopes::of(&flux.formula);
        let highest = Trace { order: flux.order, field: flux.field, side: 0 };
        self.probes[1..].iter().all(|probe| probe.row(&slopes).contains_key(&highest))
    }

    /// What the sums' delta functions force to be continuous: traces, each with the first equation that has it, and
    /// operands.
    fn forced(&self, sums: &[Sum]) -> (Vec<(Trace, usize)>, Vec<Operand>) {
        let probe = &self.probes[0];
        let mut traces = Vec::<(Trace, usize)>::new();
        let mut operands = Vec::<Operand>::new();
        let mut span = Span::new();
        for Sum { equation, terms } in sums {
            let mut row = Row::new();
            for term in terms {
                let normals: f64 = term.axes.iter().map(|&axis| probe.normal[axis]).product();
                let weight = normals * probe.coefficient(&term.coefficient);
                if term.is_bare {
                    let entries = probe.row(&Slopes::of(&term.operand));
                    for (trace, slope) in entries.into_iter().filter(|(trace, _)| !self.continuous.contains(trace)) {
                        add(&mut row, Jumper::Trace(trace), weight * slope);
                        traces.push((trace, *equation));
                    }
                    continue;
                }
                let position = operands.iter().position(|(known, _)| *known == term.operand).unwrap_or_else(|| {
                    operands.push((term.operand.clone(), Vec::new()));
                    operands.len() - 1
                });
                operands[position].1.push(*equation);
                operands[position].1.dedup();
                add(&mut row, Jumper::Operand(position), weight);
            }
            span.insert(row);
        }
        traces.sort();
        traces.dedup_by_key(|(trace, _)| *trace);
        traces.retain(|&(trace, _)| span.forces(Jumper::Trace(trace)));
        let forced = operands.into_iter().enumerate().filter(|&(position, _)| span.forces(Jumper::Operand(position)));
        (traces, forced.map(|(_, operand)| operand).collect())
    }

    fn sums(&self, depth: usize) -> Vec<Sum<'a>> {
        let sum = |equation| Sum { equation, terms: self.at_depth(equation, depth).collect() };
        (0..self.derivatives.len()).map(sum).collect()
    }

    fn at_depth(&self, equation: usize, depth: usize) -> impl Iterator<Item = &'a Derivative> + use<'a> {
        self.derivatives[equation].iter().filter(move |term| term.axes.len() == depth)
    }

    /// The sum of the terms' operands, each times its weight and the normal's components along its axes.
    fn normal_component(&self, terms: &[&Derivative], factor: &Expr) -> Expr {
        let part = |term: &&Derivative| {
            let normals = term.axes[1..].iter().map(|&axis| Expr::var(Var::Normal(axis)));
            normals.fold(&term.operand * term.weight(factor), |part, normal| part * normal)
        };
        along_normal((0..self.dimension).map(|axis| terms.iter().filter(|term| term.axes[0] == axis).map(part).sum()))
    }

    /// The highest normal derivative in each field or derivative of a formula.
    fn traces(&self, formula: &Expr) -> impl Iterator<Item = Trace> + use<> {
        let dimension = self.dimension;
        formula.fields().map(move |field| Trace {
            order: field.partial.order_in(dimension),
            field: field.index,
            side: 0,
        })
    }

    /// Whether a term's operand is bare, and known to be continuous.
    fn is_settled(&self, term: &Derivative) -> bool {
        term.is_bare && self.traces(&term.operand).all(|trace| self.continuous.contains(&trace))
    }

    fn require_trace(&mut self, trace: Trace, equation: usize) {
        self.continuous.insert(trace);
        let formula = normal_derivative(trace.field, trace.order, self.dimension);
        self.quantities.push(Quantity { is_plain: true, ..self.quantity(formula, equation) });
    }

    fn require_operand(&mut self, operand: &Expr, equation: usize) {
        self.quantities.push(self.quantity(operand.clone(), equation));
    }

    /// The operands decide a sum's order and field, since a coefficient may have higher derivatives than they do.
    fn sum_quantity(&self, formula: Expr, terms: &[&Derivative], equation: usize) -> Quantity {
        let operands = terms.iter().map(|term| self.quantity(term.operand.clone(), equation));
        let leading = operands.min_by_key(|operand| (Reverse(operand.order), operand.field));
        let terms = terms.iter().copied().cloned().collect();
        Quantity { formula, terms, ..leading.expect("a sum has terms") }
    }

    fn quantity(&self, formula: Expr, equation: usize) -> Quantity {
        let leading = self.traces(&formula).min_by_key(|trace| (Reverse(trace.order), trace.field));
        let Trace { order, field, .. } = leading.unwrap_or(Trace { order: 0, field: 0, side: 0 });
        Quantity {
            formula,
            order,
            field,
            equation,
            is_flux: false,
            is_plain: false,
            terms: Vec::new(),
            has_twist: false,
        }
    }
}

fn is_among(term: &Derivative, operands: &[Operand]) -> bool {
    !term.is_bare && operands.iter().any(|(operand, _)| *operand == term.operand)
}
