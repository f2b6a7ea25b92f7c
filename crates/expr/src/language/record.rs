//! How a formula is written: what stands under each derivative in space.
//!
//! Expanding `diff(k*u_x, x)` applies the product rule and folds constants, after which nothing tells it from `k*u_xx`.
//! So an equation is expanded a second time, in which each derivative in space of something with fields is left
//! untaken. A placeholder stands for it, and the [`Record`] keeps its operand. A placeholder is a [`Field`] on a side
//! of its own, so that it passes through every function, and through derivatives in time, as a field does.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::equation::Derivative;
use super::{MAX_ORDER, MAX_SIZE};
use crate::{Expr, Field, Partial, Var};

const PLACEHOLDER_SIDE: usize = usize::MAX;

/// How the text spells a derivative. See [`Derivative`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Spelling {
    pub(super) is_bare: bool,
    pub(super) is_div: bool,
}

/// A derivative that was left untaken.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Untaken {
    /// It may hold earlier placeholders.
    operand: Expr,
    axis: usize,
    spelling: Spelling,
}

/// The derivatives for which placeholders stand.
#[derive(Clone, Debug)]
pub(super) struct Record {
    /// How many axes are of space.
    dimension: usize,
    /// By placeholder, the derivative and the formula to which it expands.
    entries: Vec<(Untaken, Expr)>,
    positions: FxHashMap<Untaken, usize>,
}

impl Record {
    pub(super) fn new(dimension: usize) -> Self {
        Self { dimension, entries: Vec::new(), positions: FxHashMap::default() }
    }

    /// The placeholder for the derivative of `operand` along an axis of space.
    pub(super) fn leave_untaken(&mut self, operand: &Expr, axis: usize, spelling: Spelling) -> Expr {
        let untaken = Untaken { operand: operand.clone(), axis, spelling };
        let index = self.positions.get(&untaken).copied().unwrap_or_else(|| {
            self.entries.push((untaken.clone(), self.expanded(operand).diff(axis)));
            self.positions.insert(untaken, self.entries.len() - 1);
            self.entries.len() - 1
        });
        Var::Field(Field { side: PLACEHOLDER_SIDE, index, partial: Partial::VALUE }).into()
    }

    /// A formula that has no text, with each derivative of a field in space as a bare one.
    pub(super) fn bare(&mut self, formula: &Expr) -> Expr {
        let dimension = self.dimension;
        let mut placeholders = BTreeMap::new();
        for var in formula.vars() {
            let Var::Field(field) = var else { continue };
            let mut in_time = field;
            in_time.partial.0[..dimension].fill(0);
            let spelling = Spelling { is_bare: true, is_div: false };
            let axes = field.partial.axes().filter(|&axis| axis < dimension);
            let written = axes.fold(Var::Field(in_time).into(), |u, axis| self.leave_untaken(&u, axis, spelling));
            placeholders.insert(var, written);
        }
        formula.substitute(|var| placeholders.get(&var).cloned())
    }

    /// The derivatives in a formula with placeholders; `None` if listing them takes over [`MAX_SIZE`] operations.
    pub(super) fn derivatives(&self, written: &Expr) -> Option<Vec<Derivative>> {
        let mut derivatives = Vec::new();
        self.collect(written, &[], &1.0.into(), &mut derivatives, &mut { MAX_SIZE })?;
        Some(derivatives)
    }

    /// Appends the derivatives in `written`, which stands under those along `above` with the coefficient `outer`.
    fn collect(
        &self,
        written: &Expr,
        above: &[usize],
        outer: &Expr,
        derivatives: &mut Vec<Derivative>,
        budget: &mut usize,
    ) -> Option<()> {
        let mut coefficients = BTreeMap::<Field, Vec<Expr>>::new();
        // Addend by addend, a long sum takes time linear in its length.
        for addend in written.addends().into_iter().filter(Expr::has_fields) {
            for placeholder in addend.vars().into_iter().filter_map(as_placeholder) {
                *budget = budget.checked_sub(addend.size())?;
                coefficients.entry(placeholder).or_default().push(addend.derivative(Var::Field(placeholder)));
            }
        }
        for (placeholder, parts) in coefficients {
            let Untaken { operand, axis, spelling } = &self.entries[placeholder.index].0;
            let operand = in_time(operand, placeholder);
            let expanded = self.expanded(&operand);
            let derivative = Derivative {
                axes: [above, &[*axis]].concat(),
                coefficient: outer * self.expanded(&parts.into_iter().sum()),
                order: expanded.order_in_space(self.dimension),
                operand: expanded,
                is_bare: spelling.is_bare,
                is_div: spelling.is_div,
            };
            if derivative.coefficient.is_zero() || !derivative.operand.has_fields() {
                continue;
            }
            derivatives.push(derivative.clone());
            if derivative.axes.len() < MAX_ORDER {
                self.collect(&operand, &derivative.axes, &derivative.coefficient, derivatives, budget)?;
            }
        }
        Some(())
    }

    /// The formula with every derivative taken.
    pub(super) fn expanded(&self, written: &Expr) -> Expr {
        written.substitute(|var| as_placeholder(var).map(|found| in_time(&self.entries[found.index].1, found)))
    }
}

fn as_placeholder(var: Var) -> Option<Field> {
    match var {
        Var::Field(field) if field.side == PLACEHOLDER_SIDE => Some(field),
        _ => None,
    }
}

/// A formula, differentiated in time as often as a placeholder has been.
fn in_time(formula: &Expr, placeholder: Field) -> Expr {
    placeholder.partial.axes().fold(formula.clone(), |formula, axis| formula.diff(axis))
}
