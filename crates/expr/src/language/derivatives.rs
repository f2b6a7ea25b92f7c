//! The differential operators, as sums of partial derivatives.
//!
//! In a body of revolution they gain *hoop terms*, which are quotients by the radius `r`:
//!
//! ```text
//! grad(u).hoop = u.r/r        div(u) = ... + u.r/r        div(M).r = ... + (M.rr - M.hoop)/r        div(M).z = ... + M.zr/r
//! ```

use super::complex::Complex;
use super::expand::Expander;
use super::parser::{Kind, Syntax};
use super::record::Spelling;
use super::value::{Rank, Value};
use super::{Error, MAX_ORDER, Result, Span, delta, integral, tables};
use crate::{Expr, Var};

/// An operator that differentiates in space.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operator {
    Grad,
    Div,
    Lap,
    Curl,
    Dn,
}

impl<'a> Expander<'a> {
    /// An operator applied to an argument. `span` is that of the whole call.
    pub(super) fn operate(&mut self, operator: Operator, argument: &Syntax<'a>, span: &Span) -> Result<Value> {
        if operator == Operator::Dn {
            self.scope.require_boundary("dn", span)?;
        }
        let operand = self.value(argument)?;
        if self.scope.space.dimension == 0 {
            return Err(Error::new(span, "this differentiates in space, and there is no coordinate of space")
                .help("name the coordinates, or write a derivative in time like `u_t`"));
        }
        let spelling = self.spelling(argument);
        let axes = self.scope.space.axes();
        match (operator, operand.rank) {
            (Operator::Div, Rank::Scalar) if operand.is_zero() => Ok(operand),
            (Operator::Div, Rank::Scalar) => Err(Error::new(&argument.span, "expected a vector, found a number")
                .help("`grad(f)` and `[a, b]` are vectors, and `fields: {u: vector}` declares one")),
            (Operator::Div, _) => self.divergence(&operand, Spelling { is_div: true, ..spelling }, span),
            (_, Rank::Matrix) => Err(Error::new(&argument.span, "expected a number or a vector, found a matrix")),
            (Operator::Grad, _) => self.gradient(&operand, spelling, span),
            (Operator::Lap, _) => {
                let gradient = self.gradient(&operand, spelling, span)?;
                self.divergence(&gradient, spelling, span)
            }
            (Operator::Curl, _) => self.curl(&operand, spelling, span),
            (Operator::Dn, _) => operand.try_map(|entry| {
                let along = |axis| {
                    let slope = self.partial(entry, axis, spelling, span)?;
                    Ok(slope.map(|part| part * Expr::var(Var::Normal(axis))))
                };
                axes.clone().map(along).sum()
            }),
        }
    }

    /// The derivative of every entry along one axis.
    pub(super) fn along(&mut self, value: &Value, axis: usize, spelling: Spelling, span: &Span) -> Result<Value> {
        value.try_map(|entry| self.partial(entry, axis, spelling, span))
    }

    /// How a derivative of `operand` is spelt, unless it is taken with `div`.
    pub(super) fn spelling(&self, mut operand: &Syntax<'a>) -> Spelling {
        loop {
            operand =
                match &operand.kind {
                    Kind::Call {
                        name: "diff" | "grad" | "div" | "lap" | "curl" | "real" | "imag", arguments, ..
                    } if !arguments.is_empty() => &arguments[0],
                    Kind::Components(whole, _) => whole,
                    kind => {
                        let is_bare = matches!(kind, Kind::Name(name) if self.scope.is_of_a_field(name));
                        return Spelling { is_bare, is_div: false };
                    }
                };
        }
    }

    fn gradient(&mut self, operand: &Value, spelling: Spelling, span: &Span) -> Result<Value> {
        let space = self.scope.space;
        let pairs = operand.entries.iter().flat_map(|entry| space.axes().map(move |axis| (entry, axis)));
        let entries = pairs.map(|(entry, axis)| self.partial(entry, axis, spelling, span)).collect::<Result<_>>()?;
        if operand.rank == Rank::Scalar {
            return Ok(Value::vector(entries));
        }
        let hoop = space.radial.map(|radial| self.hoop_term(&operand.entries[radial], radial));
        Ok(Value { rank: Rank::Matrix, entries, hoop })
    }

    /// The divergence of a vector, or of each row of a matrix.
    fn divergence(&mut self, operand: &Value, spelling: Spelling, span: &Span) -> Result<Value> {
        let space = self.scope.space;
        let hoop = space.hoop(operand, span)?;
        let mut sums = Vec::new();
        for (index, row) in operand.entries.chunks(space.dimension).enumerate() {
            let slopes = row.iter().enumerate().map(|(axis, entry)| self.partial(entry, axis, spelling, span));
            let mut sum = slopes.sum::<Result<Complex>>()?;
            if let Some(radial) = space.radial {
                let outward = hoop.iter().filter(|_| index == radial).fold(row[radial].clone(), |a, hoop| &a - hoop);
                sum = &sum + &self.hoop_term(&outward, radial);
            }
            sums.push(sum);
        }
        Ok(if operand.rank == Rank::Vector { sums.remove(0).into() } else { Value::vector(sums) })
    }

    fn curl(&mut self, operand: &Value, spelling: Spelling, span: &Span) -> Result<Value> {
        let space = self.scope.space;
        let mut curl = space.cross(operand, span, |axis, entry| self.partial(entry, axis, spelling, span))?;
        if let Some(radial) = space.radial.filter(|_| operand.rank == Rank::Scalar) {
            let axial = 1 - radial;
            curl.entries[axial] = &curl.entries[axial] + &self.hoop_term(&operand.entries[0], radial);
        }
        Ok(curl)
    }

    /// A quotient by the radius. It is bounded where its numerator is, so no derivative in it bears on an interface.
    fn hoop_term(&self, numerator: &Complex, radial: usize) -> Complex {
        let taken = |part: &Expr| self.record.as_ref().map_or_else(|| part.clone(), |record| record.expanded(part));
        // Collecting the addends cancels the pressure in `M.rr - M.hoop`, so that only its derivatives are left.
        let collected = |part: &Expr| taken(part).addends().into_iter().sum::<Expr>();
        numerator.map(|part| collected(part) / Expr::var(Var::Coordinate(radial)))
    }

    fn partial(&mut self, number: &Complex, axis: usize, spelling: Spelling, span: &Span) -> Result<Complex> {
        number.try_map(|part| self.diff(part, axis, spelling, span))
    }

    fn diff(&mut self, expr: &Expr, axis: usize, spelling: Spelling, span: &Span) -> Result<Expr> {
        let is_in_space = axis < self.scope.space.dimension;
        if let Some(record) = self.record.as_mut().filter(|_| is_in_space && expr.has_fields()) {
            return Ok(record.leave_untaken(expr, axis, spelling));
        }
        self.spend(expr.size())?;
        tables::check_smoothness(expr, axis, span)?;
        delta::check_delta_derivative(expr, axis, span)?;
        if expr.has_fields() && expr.may_jump() {
            return Err(Error::new(span, "this differentiates a field together with something that may jump").help(
                "give each material a subdomain with its own `parameters`, or write a continuous coefficient with \
                 `min`, `max` or `abs`",
            ));
        }
        if expr.closures().is_some() {
            let error = Error::new(span, "this differentiates a closure, which can only be evaluated");
            return Err(error.help("write it as a formula, or give its derivative as another closure"));
        }
        if !is_in_space {
            integral::check_rate(expr, span)?;
        }
        let derivative = expr.diff(axis);
        let too_high = |var| matches!(var, Var::Field(field) if field.partial.order() > MAX_ORDER);
        if derivative.has_fields() && derivative.vars().into_iter().any(too_high) {
            let message = format!("a field is differentiated more than {MAX_ORDER} times");
            return Err(Error::new(span, message).help("make a lower derivative a field too"));
        }
        Ok(derivative)
    }
}
