//! From a syntax tree to a formula, with names, sums and differential operators expanded.

use super::function::Function;
use super::integral;
use super::lexer::{Comparison, Infix};
use super::parser::{Kind, Syntax};
use super::record::{Record, Spelling};
use super::value::{Value, dot};
use super::{Error, MAX_DEPTH, MAX_ORDER, MAX_SIZE, MAX_SUM_TERMS, Result, Scope, Span};
use crate::{Binary, Expr, MAX_AXES, Var};

pub(super) struct Expander<'a> {
    scope: &'a Scope,
    text: &'a str,
    /// The indices of the enclosing sums, innermost last.
    indices: Vec<(&'a str, f64)>,
    /// False in a branch that a constant test rules out, where `1/0` does no harm.
    reachable: bool,
    operations: usize,
    /// If present, derivatives in space are noted here and left untaken.
    record: Option<&'a mut Record>,
}

impl<'a> Expander<'a> {
    pub(super) fn new(scope: &'a Scope, text: &'a str) -> Result<Self> {
        let count = scope.coordinates.len();
        if count > MAX_AXES {
            let message = format!("there are {count} coordinates; the limit is {MAX_AXES}");
            return Err(Error::new(&(0..text.len()), message));
        }
        Ok(Self { scope, text, indices: Vec::new(), reachable: true, operations: 0, record: None })
    }

    /// An expander that gives formulas with the placeholders of `record`, which must extend the scope's own.
    pub(super) fn recording(scope: &'a Scope, text: &'a str, record: &'a mut Record) -> Result<Self> {
        Ok(Self { record: Some(record), ..Self::new(scope, text)? })
    }

    /// A whole formula, or one side of an equation.
    pub(super) fn whole(&mut self, syntax: &Syntax<'a>) -> Result<Expr> {
        let expr = self.scalar(syntax)?;
        if expr.depth() > MAX_DEPTH {
            let message = format!("the formula expands to a chain of over {MAX_DEPTH} operations");
            return Err(Error::new(&syntax.span, message));
        }
        self.check_size(expr.size())?;
        Ok(expr)
    }

    fn value(&mut self, syntax: &Syntax<'a>) -> Result<Value> {
        self.spend(1)?;
        let span = &syntax.span;
        let value = match &syntax.kind {
            Kind::Number(value) => Expr::constant(*value).into(),
            Kind::Name(name) => self.name(name, span)?.into(),
            Kind::Negate(operand) => self.value(operand)?.combine(Binary::Mul, Expr::constant(-1.0).into(), span)?,
            Kind::Not(operand) => not(&self.test(operand)?).into(),
            Kind::Chain(first, rest) => match rest[0].0 {
                Infix::Arithmetic(_) => self.arithmetic(first, rest)?,
                Infix::Compare(_) => self.comparisons(first, rest)?.into(),
                Infix::And | Infix::Or => self.logic(first, rest)?.into(),
            },
            Kind::Call { name: "integral", arguments, .. } if self.scope.lookup("integral").is_none() => {
                let integrals = self.scope.integrals.as_ref().ok_or_else(|| integral::misplaced(span))?;
                integrals.note(self.text, arguments, &self.indices, span)?.into()
            }
            Kind::Call { name, name_span, arguments } => {
                let function = Function::named(name);
                let function = function.ok_or_else(|| self.unknown_function(name, name_span))?;
                self.call(function, name, arguments, span)?
            }
            Kind::Vector(components) => self.vector_literal(components, span)?,
        };
        self.check_finite(&value, span)?;
        Ok(value)
    }

    fn scalar(&mut self, syntax: &Syntax<'a>) -> Result<Expr> {
        self.value(syntax)?.into_scalar(&syntax.span)
    }

    fn test(&mut self, syntax: &Syntax<'a>) -> Result<Expr> {
        require_test(self.scalar(syntax)?, &syntax.span)
    }

    fn vector(&mut self, syntax: &Syntax<'a>) -> Result<Vec<Expr>> {
        match self.value(syntax)? {
            Value::Vector(components) => Ok(components),
            Value::Scalar(_) => Err(Error::new(&syntax.span, "expected a vector, found a number")
                .help("`grad(f)` and `[a, b]` are vectors")),
        }
    }

    /// A scalar that matters only where `guard` holds. Its names are checked regardless.
    fn guarded(&mut self, guard: &Expr, syntax: &Syntax<'a>) -> Result<Expr> {
        let outer = self.reachable;
        self.reachable &= !guard.is_zero();
        let expr = self.scalar(syntax);
        self.reachable = outer;
        expr
    }

    fn name(&mut self, name: &str, span: &Span) -> Result<Expr> {
        if let Some(&(_, value)) = self.indices.iter().rfind(|index| index.0 == name) {
            return Ok(value.into());
        }
        let (stem, axes) = self.scope.resolve(name, span)?;
        let written = self.record.as_ref().and_then(|_| self.scope.written_parameter(name));
        let spelling = Spelling { is_bare: self.scope.is_of_a_field(name), is_div: false };
        axes.into_iter().try_fold(written.unwrap_or(stem), |expr, axis| self.diff(&expr, axis, spelling, span))
    }

    /// How a derivative of `operand` is spelt, unless it is taken with `div`.
    fn spelling(&self, mut operand: &Syntax<'a>) -> Spelling {
        while let Kind::Call { name: "diff" | "grad" | "div" | "lap", arguments, .. } = &operand.kind {
            let Some(first) = arguments.first() else { break };
            operand = first;
        }
        Spelling { is_bare: matches!(operand.kind, Kind::Name(name) if self.scope.is_of_a_field(name)), is_div: false }
    }

    fn vector_literal(&mut self, components: &[Syntax<'a>], span: &Span) -> Result<Value> {
        let (expected, found) = (self.scope.dimension, components.len());
        if found != expected {
            let message = format!("expected one component a coordinate ({expected}), found {found}");
            return Err(Error::new(span, message).help("`[` makes a vector; group with `(`"));
        }
        let components = components.iter().map(|component| self.scalar(component));
        Ok(Value::Vector(components.collect::<Result<_>>()?))
    }

    fn arithmetic(&mut self, first: &Syntax<'a>, rest: &[(Infix, Syntax<'a>)]) -> Result<Value> {
        let mut result = self.value(first)?;
        for (infix, operand) in rest {
            let &Infix::Arithmetic(op) = infix else { unreachable!("a chain has one precedence") };
            let span = first.span.start..operand.span.end;
            let right = self.value(operand)?;
            let by_zero = op == Binary::Div && matches!(&right, Value::Scalar(b) if b.is_zero());
            if by_zero && self.reachable {
                return Err(self.numeric_error(&span, "divides by zero"));
            }
            result = result.combine(op, right, &span)?;
            self.check_finite(&result, &span)?;
        }
        Ok(result)
    }

    /// `a < b < c` is `a < b and b < c`.
    fn comparisons(&mut self, first: &Syntax<'a>, rest: &[(Infix, Syntax<'a>)]) -> Result<Expr> {
        let mut left = self.scalar(first)?;
        let mut all = Expr::constant(1.0);
        for (infix, operand) in rest {
            let &Infix::Compare(op) = infix else { unreachable!("a chain has one precedence") };
            let right = self.guarded(&all, operand)?;
            all = all * compare(op, &left, &right, self.scope.tolerance);
            left = right;
        }
        Ok(all)
    }

    fn logic(&mut self, first: &Syntax<'a>, rest: &[(Infix, Syntax<'a>)]) -> Result<Expr> {
        let mut result = self.test(first)?;
        for (infix, operand) in rest {
            let is_and = *infix == Infix::And;
            let undecided = if is_and { result.clone() } else { not(&result) };
            let right = require_test(self.guarded(&undecided, operand)?, &operand.span)?;
            result = if is_and { result * right } else { result.select(&1.0.into(), &right) };
        }
        Ok(result)
    }

    fn call(&mut self, function: Function, name: &str, arguments: &[Syntax<'a>], span: &Span) -> Result<Value> {
        let expr = match (function, arguments) {
            (Function::Primitive(op), [a]) => self.scalar(a)?.apply(op),
            (Function::OfOne(f), [a]) => f(&self.scalar(a)?),
            (Function::OfTwo(f), [a, b]) => f(&self.scalar(a)?, &self.scalar(b)?),
            (Function::OfMany(op), [first, rest @ ..]) if !rest.is_empty() => {
                let first = self.scalar(first)?;
                rest.iter().try_fold(first, |all, a| Ok(all.combine(op, &self.scalar(a)?)))?
            }
            (Function::If, [test, a, b]) => {
                let test = self.test(test)?;
                test.select(&self.guarded(&test, a)?, &self.guarded(&not(&test), b)?)
            }
            (Function::Sum, [term, index, first, last]) => self.sum(term, index, [first, last])?,
            (Function::Diff, [f, coordinate]) => {
                let operand = self.scalar(f)?;
                self.diff(&operand, self.axis(coordinate)?, self.spelling(f), span)?
            }
            (Function::Dot, [a, b]) => dot(&self.vector(a)?, &self.vector(b)?),
            (Function::Dn, [f]) => {
                self.scope.require_boundary(name, span)?;
                let slopes = self.gradient(f, span)?.into_iter().enumerate();
                slopes.map(|(axis, slope)| slope * Expr::var(Var::Normal(axis))).sum()
            }
            (Function::Grad, [f]) => return self.gradient(f, span).map(Value::Vector),
            (Function::Div, [vector]) => {
                let components = self.vector(vector)?;
                self.divergence(&components, Spelling { is_div: true, ..self.spelling(vector) }, span)?
            }
            (Function::Lap, [f]) => {
                let components = self.gradient(f, span)?;
                self.divergence(&components, self.spelling(f), span)?
            }
            _ => return Err(wrong_arguments(function, name, arguments.len(), span)),
        };
        Ok(expr.into())
    }

    fn sum(&mut self, term: &Syntax<'a>, index: &Syntax<'a>, [first, last]: [&Syntax<'a>; 2]) -> Result<Expr> {
        let Kind::Name(name) = index.kind else {
            return Err(Error::new(&index.span, "expected a name for the sum's index")
                .help(format!("write `sum({})`", Function::Sum.parameters())));
        };
        if let Some(meaning) = self.scope.fixed_meaning(name) {
            let message = format!("`{name}` is {meaning}, so it cannot be a sum's index");
            return Err(Error::new(&index.span, message));
        }
        let start = self.whole_number(first)?;
        let count = (self.whole_number(last)? - start + 1.0).max(0.0) as usize;
        if count > MAX_SUM_TERMS {
            let message = format!("the sum has more than {MAX_SUM_TERMS} terms");
            return Err(Error::new(&(first.span.start..last.span.end), message));
        }
        // The term of an empty sum is expanded once, to check it.
        let has_terms = Expr::constant(f64::from(count > 0));
        let terms = (0..count.max(1)).map(|step| {
            self.indices.push((name, start + step as f64));
            let term = self.guarded(&has_terms, term);
            self.indices.pop();
            term
        });
        Ok(has_terms.select(&terms.sum::<Result<Expr>>()?, &0.0.into()))
    }

    fn whole_number(&mut self, syntax: &Syntax<'a>) -> Result<f64> {
        let found = match self.scalar(syntax)?.as_constant() {
            Some(value) if value.fract() == 0.0 => return Ok(value),
            Some(value) => value.to_string(),
            None => "a formula that varies".to_owned(),
        };
        Err(Error::new(&syntax.span, format!("expected a whole number, found {found}")))
    }

    fn axis(&self, syntax: &Syntax) -> Result<usize> {
        let text = &self.text[syntax.span.clone()];
        self.scope.axis(text).ok_or_else(|| {
            Error::new(&syntax.span, format!("expected a coordinate, found `{text}`"))
                .help(self.scope.list_coordinates())
        })
    }

    fn gradient(&mut self, f: &Syntax<'a>, span: &Span) -> Result<Vec<Expr>> {
        if self.scope.dimension == 0 {
            return Err(Error::new(span, "this differentiates in space, and there is no coordinate of space")
                .help("name the coordinates, or write a derivative in time like `u_t`"));
        }
        let operand = self.scalar(f)?;
        let spelling = self.spelling(f);
        (0..self.scope.dimension).map(|axis| self.diff(&operand, axis, spelling, span)).collect()
    }

    fn divergence(&mut self, components: &[Expr], spelling: Spelling, span: &Span) -> Result<Expr> {
        components.iter().enumerate().map(|(axis, f)| self.diff(f, axis, spelling, span)).sum()
    }

    fn diff(&mut self, expr: &Expr, axis: usize, spelling: Spelling, span: &Span) -> Result<Expr> {
        if let Some(record) = self.record.as_mut().filter(|_| axis < self.scope.dimension && expr.has_fields()) {
            return Ok(record.leave_untaken(expr, axis, spelling));
        }
        self.spend(expr.size())?;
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
        if axis >= self.scope.dimension {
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

    fn spend(&mut self, operations: usize) -> Result<()> {
        self.operations += operations;
        self.check_size(self.operations)
    }

    fn check_size(&self, size: usize) -> Result<()> {
        let message = || format!("the formula expands to more than {MAX_SIZE} operations");
        if size > MAX_SIZE { Err(Error::new(&(0..self.text.len()), message())) } else { Ok(()) }
    }

    fn check_finite(&self, value: &Value, span: &Span) -> Result<()> {
        let mut constants = value.components().iter().filter_map(Expr::as_constant);
        match constants.find(|value| self.reachable && !value.is_finite()) {
            Some(value) if value.is_nan() => Err(self.numeric_error(span, "is not a real number")),
            Some(_) => Err(self.numeric_error(span, "is infinite, or too large to represent")),
            None => Ok(()),
        }
    }

    fn numeric_error(&self, span: &Span, fault: &str) -> Error {
        let indices = self.indices.iter().map(|(name, value)| format!(" for {name} = {value}"));
        Error::new(span, format!("this {fault}{}", indices.collect::<Vec<_>>().join(" and")))
    }

    fn unknown_function(&self, name: &str, span: &Span) -> Error {
        let is_index = self.indices.iter().any(|index| index.0 == name);
        if is_index || self.scope.resolve(name, span).is_ok() {
            return Error::new(span, format!("`{name}` is not a function"))
                .help(format!("write `{name}` alone for its value, or `{name}*(...)` to multiply"));
        }
        let error = Error::new(span, format!("unknown function `{name}`"));
        error.suggest(Function::known_elsewhere_as(name).unwrap_or(name), Function::names())
    }
}

pub(super) fn require_test(expr: Expr, span: &Span) -> Result<Expr> {
    if expr.is_test() {
        return Ok(expr);
    }
    Err(Error::new(span, "expected a test, found a number").help("compare it, as in `x > 0`"))
}

fn wrong_arguments(function: Function, name: &str, count: usize, span: &Span) -> Error {
    let (parameters, plural) = (function.parameters(), if count == 1 { "" } else { "s" });
    Error::new(span, format!("expected `{name}({parameters})`, found {count} argument{plural}"))
}

fn not(test: &Expr) -> Expr {
    test.select(&0.0.into(), &1.0.into())
}

fn compare(op: Comparison, a: &Expr, b: &Expr, tolerance: f64) -> Expr {
    let equal = || (a - b).equals_zero(tolerance);
    match op {
        Comparison::Less => a.combine(Binary::Less, b),
        Comparison::LessEqual => a.combine(Binary::LessEqual, b),
        Comparison::Greater => b.combine(Binary::Less, a),
        Comparison::GreaterEqual => b.combine(Binary::LessEqual, a),
        Comparison::Equal => equal(),
        Comparison::NotEqual => not(&equal()),
    }
}
