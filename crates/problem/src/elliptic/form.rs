//! The algebra that takes an equation and its conditions to divergence form.

use seamline_expr::{Equation, Expr, Partial, Var, along_normal};

use super::unknown;

/// `div(flux) + source = 0`, with both linear in the field and its gradient.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DivergenceForm {
    /// One formula for each axis.
    pub flux: Vec<Expr>,
    /// The terms of lower order.
    pub source: Expr,
    /// What interfaces match. It differs from `flux` only if its divergence is no multiple of the
    /// equation's second derivatives, as for `u_xx + 2*u_yy` and `grad(u)`.
    pub(super) matched: Vec<Expr>,
}

/// A boundary condition, solved for what it prescribes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    /// Dirichlet: the field equals this.
    Value(Expr),
    /// Neumann or Robin: the outward component of [`DivergenceForm::flux`] equals this, which is
    /// linear in the field and its derivatives along the boundary.
    Flux(Expr),
}

impl DivergenceForm {
    /// Scales a linear second-order equation so that its flux is `sign` times the one that interfaces match.
    pub(super) fn new(equation: &Equation, dimension: usize, sign: f64) -> Self {
        let axes = 0..dimension;
        let residual = equation.residual();
        let matched = Vec::from_iter(matched_flux(equation, dimension).iter().map(|component| component * sign));
        let weight = trace(&matched) / axes.clone().map(|i| principal(&residual, i, i)).sum::<Expr>();
        let excess = |i: usize, j: usize| {
            let covered = (by_slope(&matched[i], j) + by_slope(&matched[j], i)) * 0.5;
            (&weight * principal(&residual, i, j) - covered) * slope(j)
        };
        let flux = Vec::from_iter(axes.clone().map(|i| &matched[i] + axes.clone().map(|j| excess(i, j)).sum::<Expr>()));
        let divergence: Expr = axes.map(|i| flux[i].diff(i)).sum();
        // The second derivatives cancel by construction.
        let source = (&weight * residual - divergence).substitute(|var| (order_of(var) == 2).then(|| 0.0.into()));
        Self { flux, source, matched }
    }

    /// Whether the flux along an axis is zero where that coordinate is, whatever the field.
    pub(super) fn has_no_flux_at_zero(&self, axis: usize) -> bool {
        self.flux[axis].substitute(|var| (var == Var::Coordinate(axis)).then(|| 0.0.into())).is_zero()
    }

    /// Multiplies the equation by the coordinate `r` along an axis: `r div(F) = div(r F) - F_r`.
    pub(super) fn weigh_by(&mut self, axis: usize) {
        let radius = Expr::var(Var::Coordinate(axis));
        self.source = &self.source * &radius - &self.flux[axis];
        self.flux.iter_mut().for_each(|component| *component = &*component * &radius);
    }
}

impl Condition {
    pub(super) fn new(conditions: &[Equation], equation: &DivergenceForm) -> Result<Self, String> {
        let residual = sole_condition(conditions)?;
        if let Some(value) = prescribed_value(&residual) {
            return Ok(Self::Value(value));
        }
        let dimension = equation.flux.len();
        let outflow = along_normal(equation.flux.iter().cloned());
        let by_normal_slope = |formula: &Expr| along_normal((0..dimension).map(|axis| by_slope(formula, axis)));
        // The residual is zero, and this multiple of it takes away the normal derivative.
        let multiple = by_normal_slope(&outflow) / by_normal_slope(&residual);
        Ok(Self::Flux(outflow - multiple * residual))
    }
}

/// The equation's own flux if that holds a derivative, and otherwise the gradient.
pub(super) fn matched_flux(equation: &Equation, dimension: usize) -> Vec<Expr> {
    let written = equation.flux.clone().filter(|flux| flux.iter().map(order).max() == Some(1));
    written.unwrap_or_else(|| (0..dimension).map(slope).collect())
}

/// The trace of the matrix that multiplies the gradient in a flux.
pub(super) fn trace(flux: &[Expr]) -> Expr {
    flux.iter().enumerate().map(|(axis, component)| by_slope(component, axis)).sum()
}

/// An entry of the symmetric matrix that multiplies the second derivatives.
pub(super) fn principal(residual: &Expr, i: usize, j: usize) -> Expr {
    residual.derivative(unknown(Partial::along(i).then(j))) * if i == j { 1.0 } else { 0.5 }
}

/// The residual of a list of one linear condition, of at most first order.
pub(super) fn sole_condition(conditions: &[Equation]) -> Result<Expr, String> {
    let [condition] = conditions else { return Err(format!("expected one condition, found {}", conditions.len())) };
    let residual = condition.residual();
    match linear_order(&residual)? {
        0 | 1 => Ok(residual),
        order => Err(format!("expected at most first derivatives, found order {order}")),
    }
}

/// The value at which a linear residual vanishes, if it has no derivatives.
pub(super) fn prescribed_value(residual: &Expr) -> Option<Expr> {
    let form = residual.linear_form()?;
    let [(field, coefficient)] = &form.terms[..] else { return None };
    (field.partial == Partial::VALUE).then(|| -form.rest / coefficient)
}

/// The highest order of derivative in a formula that must be linear.
pub(super) fn linear_order(formula: &Expr) -> Result<usize, String> {
    let form = formula.linear_form().ok_or("expected it to be linear in the field, found it nonlinear")?;
    Ok(form.terms.iter().map(|(field, _)| field.partial.order()).max().unwrap_or(0))
}

fn order(formula: &Expr) -> usize {
    formula.vars().into_iter().map(order_of).max().unwrap_or(0)
}

fn order_of(var: Var) -> usize {
    if let Var::Field(field) = var { field.partial.order() } else { 0 }
}

/// The field's first derivative along an axis.
fn slope(axis: usize) -> Expr {
    unknown(Partial::along(axis)).into()
}

/// A formula's derivative with respect to the field's [`slope`].
fn by_slope(formula: &Expr, axis: usize) -> Expr {
    formula.derivative(unknown(Partial::along(axis)))
}
