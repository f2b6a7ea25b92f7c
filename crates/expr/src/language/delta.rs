//! `delta(x - a)`: Dirac's delta function of one coordinate.
//!
//! A [`Var::Delta`] stands for it. That has no value, so whoever reads an equation must take it out again.

use super::{Error, Result, Scope, Span};
use crate::{Expr, Plane, Var};

impl Scope {
    /// `delta(argument)`. With `delta(c*(x - a)) = delta(x - a)/abs(c)`, any argument that is linear in one coordinate does.
    pub(super) fn delta(&self, argument: &Expr, span: &Span) -> Result<Expr> {
        let vars = Vec::from_iter(argument.vars());
        if vars.iter().any(|var| matches!(*var, Var::Coordinate(axis) if axis >= self.space.dimension)) {
            return Err(Error::new(span, "a `delta` cannot depend on the time").help(
                "give an impulse at the start as an initial condition; otherwise write a narrow pulse, such as a Gaussian",
            ));
        }
        if let [var @ Var::Coordinate(axis)] = vars[..]
            && let Some(slope) = argument.derivative(var).as_constant().filter(|slope| slope.is_normal())
            && !argument.may_jump()
        {
            let plane = Plane::new(axis, -argument.eval(|_| 0.0) / slope);
            return Ok(Expr::var(Var::Delta(plane)) * slope.abs().recip());
        }
        Err(Error::new(span, "expected a coordinate less a constant, as in `delta(x - 0.5)`").help(
            "a point source is `delta(x - a)*delta(y - b)`; for a load on a slanted or curved surface, make it the \
             interface of two subdomains and use `interfaces.jumps`",
        ))
    }
}

impl Expr {
    /// The planes of its delta functions, ascending.
    pub fn deltas(&self) -> impl Iterator<Item = Plane> + use<> {
        self.vars().into_iter().filter_map(|var| if let Var::Delta(plane) = var { Some(plane) } else { None })
    }
}

/// Refuses a delta function where none may be.
pub(super) fn refuse_delta(formula: &Expr, span: &Span) -> Result<()> {
    let error = || Error::new(span, "this has a `delta`, which may stand only in `equations`");
    formula.deltas().next().map_or(Ok(()), |_| Err(error().help("here, write a narrow peak, such as a Gaussian")))
}

/// Refuses the derivative of a delta function along its own axis.
pub(super) fn check_delta_derivative(formula: &Expr, axis: usize, span: &Span) -> Result<()> {
    if formula.deltas().any(|plane| plane.axis == axis || formula.has_fields()) {
        let help = "for a dipole or a point moment, take two opposite loads close together";
        return Err(Error::new(span, "this differentiates a `delta`").help(help));
    }
    Ok(())
}
