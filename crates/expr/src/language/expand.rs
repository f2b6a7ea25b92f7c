//! From a syntax tree to a formula, with names, sums and differential operators expanded.

use super::complex::Complex;
use super::function::Function;
use super::integral;
use super::lexer::{Comparison, Infix};
use super::parser::{Kind, Syntax};
use super::record::{Record, Spelling};
use super::value::{Rank, Value, not_real};
use super::{Error, MAX_DEPTH, MAX_SIZE, MAX_SUM_TERMS, Result, Scope, Span};
use crate::graph::Node;
use crate::{Binary, Expr, MAX_VARIABLES, Unary};

/// Expands the syntax tree of one text against a scope, and counts the operations that this takes.
pub(super) struct Expander<'a> {
    pub(super) scope: &'a Scope,
    text: &'a str,
    /// The indices of the enclosing sums, innermost last.
    indices: Vec<(&'a str, f64)>,
    /// False in a branch that a constant test rules out, where `1/0` does no harm.
    pub(super) reachable: bool,
    operations: usize,
    /// If present, derivatives in space are noted here and left untaken.
    pub(super) record: Option<&'a mut Record>,
}

impl<'a> Expander<'a> {
    pub(super) fn new(scope: &'a Scope, text: &'a str) -> Result<Self> {
        let count = scope.coordinates.len();
        if count > MAX_VARIABLES {
            let message = format!("there are {count} coordinates; the limit is {MAX_VARIABLES}");
            return Err(Error::new(&(0..text.len()), message));
        }
        Ok(Self { scope, text, indices: Vec::new(), reachable: true, operations: 0, record: None })
    }

    /// An expander that gives formulas with the placeholders of `record`, which must extend the scope's own.
    pub(super) fn recording(scope: &'a Scope, text: &'a str, record: &'a mut Record) -> Result<Self> {
        Ok(Self { record: Some(record), ..Self::new(scope, text)? })
    }

    /// A whole formula, or one side of an equation.
    pub(super) fn whole(&mut self, syntax: &Syntax<'a>) -> Result<Value> {
        let value = self.value(syntax)?;
        for part in value.parts() {
            if part.depth() > MAX_DEPTH {
                let message = format!("the formula expands to a chain of over {MAX_DEPTH} operations");
                return Err(Error::new(&syntax.span, message));
            }
            self.check_size(part.size())?;
        }
        Ok(value)
    }

    pub(super) fn value(&mut self, syntax: &Syntax<'a>) -> Result<Value> {
        self.spend(1)?;
        let span = &syntax.span;
        let value = match &syntax.kind {
            Kind::Number(value) => Expr::constant(*value).into(),
            Kind::Name(name) => self.name(name, span)?,
            Kind::Negate(operand) => self.value(operand)?.map(|entry| -entry),
            Kind::Not(operand) => not(&self.test(operand)?).into(),
            Kind::Chain(first, rest) => match rest[0].0 {
                Infix::Arithmetic(_) => self.arithmetic(first, rest)?,
                Infix::Compare(_) => self.comparisons(first, rest)?.into(),
                Infix::And | Infix::Or => self.logic(first, rest)?.into(),
            },
            Kind::Call { name, arguments, .. } if self.scope.tables.contains_key(*name) => {
                self.look_up(&self.scope.tables[*name], arguments, span)?.into()
            }
            Kind::Call { name: "integral", arguments, .. } if self.scope.lookup("integral").is_none() => {
                let integrals = self.scope.integrals.as_ref().ok_or_else(|| integral::misplaced(span))?;
                integrals.note(self.text, arguments, &self.indices, span)?.into()
            }
            Kind::Call { name, name_span, arguments } => {
                let function = Function::named(name);
                let function = function.ok_or_else(|| self.unknown_function(name, name_span))?;
                self.call(function, name, arguments, span)?
            }
            Kind::Vector(items) => self.literal(items, span)?,
            Kind::Components(whole, names) => self.pick(whole, names)?,
        };
        self.check_finite(&value, span)?;
        Ok(value)
    }

    /// A real number.
    pub(super) fn scalar(&mut self, syntax: &Syntax<'a>) -> Result<Expr> {
        self.value(syntax)?.into_real(&syntax.span)
    }

    fn test(&mut self, syntax: &Syntax<'a>) -> Result<Expr> {
        require_test(self.scalar(syntax)?, &syntax.span)
    }

    /// A value that matters only where `guard` holds. Its names are checked regardless.
    fn guarded(&mut self, guard: &Expr, syntax: &Syntax<'a>) -> Result<Value> {
        let outer = self.reachable;
        self.reachable &= !guard.is_zero();
        let value = self.value(syntax);
        self.reachable = outer;
        value
    }

    fn name(&mut self, name: &str, span: &Span) -> Result<Value> {
        if let Some(&(_, value)) = self.indices.iter().rfind(|index| index.0 == name) {
            return Ok(Expr::constant(value).into());
        }
        let (stem, axes) = self.scope.resolve(name, span)?;
        let written = self.record.as_ref().and_then(|_| self.scope.written_parameter(name));
        let spelling = Spelling { is_bare: self.scope.is_of_a_field(name), is_div: false };
        axes.into_iter().try_fold(written.unwrap_or(stem), |value, axis| self.along(&value, axis, spelling, span))
    }

    /// A vector or a matrix in square brackets.
    fn literal(&mut self, items: &[Syntax<'a>], span: &Span) -> Result<Value> {
        let mut rows = Vec::new();
        let mut is_matrix = false;
        for item in items {
            // A row in brackets is not read as a vector, since it may have a hoop entry too.
            let (row, is_row) = match &item.kind {
                Kind::Vector(entries) => {
                    let entries = entries.iter().map(|entry| self.value(entry)?.into_scalar(&entry.span));
                    (entries.collect::<Result<_>>()?, true)
                }
                _ => match self.value(item)? {
                    row @ Value { rank: Rank::Vector, .. } => (row.entries, true),
                    other => (vec![other.into_scalar(&item.span)?], false),
                },
            };
            rows.push(row);
            is_matrix |= is_row;
        }
        self.scope.space.literal(rows, is_matrix, span)
    }

    fn arithmetic(&mut self, first: &Syntax<'a>, rest: &[(Infix, Syntax<'a>)]) -> Result<Value> {
        let mut result = self.value(first)?;
        for (infix, operand) in rest {
            let &Infix::Arithmetic(op) = infix else { unreachable!("a chain has one precedence") };
            let span = first.span.start..operand.span.end;
            let right = self.value(operand)?;
            if op == Binary::Div && right.is_zero() && self.reachable {
                return Err(self.numeric_error(&span, "divides by zero"));
            }
            let is_length = matches!(first.kind, Kind::Call { name: "abs" | "norm", .. });
            result = match (op == Binary::Pow && is_length).then(|| power_of_length(&result, &right)).flatten() {
                Some(power) => power.into(),
                None => result.combine(op, &right, &span)?,
            };
            self.spend(result.entries.len().saturating_sub(1))?;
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
            let right = self.guarded(&all, operand)?.into_real(&operand.span)?;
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
            let right = require_test(self.guarded(&undecided, operand)?.into_real(&operand.span)?, &operand.span)?;
            result = if is_and { result * right } else { result.select(&1.0.into(), &right) };
        }
        Ok(result)
    }

    fn call(&mut self, function: Function, name: &str, arguments: &[Syntax<'a>], span: &Span) -> Result<Value> {
        let space = self.scope.space;
        Ok(match (function, arguments) {
            (Function::Primitive(op), [a]) => {
                self.value(a)?.into_scalar(&a.span)?.apply(op).ok_or_else(|| not_real(&a.span))?.into()
            }
            (Function::OfOne(f), [a]) => f(&self.scalar(a)?).into(),
            (Function::OfTwo(f), [a, b]) => f(&self.scalar(a)?, &self.scalar(b)?).into(),
            (Function::Pow, [a, b]) => self.value(a)?.combine(Binary::Pow, &self.value(b)?, span)?,
            (Function::OfMany(op), [first, rest @ ..]) if !rest.is_empty() => {
                let first = self.scalar(first)?;
                rest.iter().try_fold(first, |all, a| Ok(all.combine(op, &self.scalar(a)?)))?.into()
            }
            (Function::If, [test, a, b]) => self.choose(test, [a, b], span)?,
            (Function::Sum, [term, index, first, last]) => self.sum(term, index, [first, last])?,
            (Function::Diff, [f, coordinate]) => {
                let operand = self.value(f)?;
                match self.scope.ranges.named_by(coordinate) {
                    Some(range) => self.sensitivity(&operand, range, span)?,
                    None => self.along(&operand, self.axis(coordinate)?, self.spelling(f), span)?,
                }
            }
            (Function::Delta, [a]) => self.scope.delta(&self.scalar(a)?, &a.span)?.into(),
            (Function::Differential(operator), [f]) => self.operate(operator, f, span)?,
            (Function::OfEachEntry(f), [a]) => self.value(a)?.map(f),
            (Function::OfTensor(f), [a]) => space.apply(f, &self.value(a)?, &a.span)?,
            (Function::Product(product), [a, b]) => {
                space.multiply(product, [&self.value(a)?, &self.value(b)?], span)?
            }
            _ => return Err(wrong_arguments(function, name, arguments.len(), span)),
        })
    }

    /// `if(test, then, otherwise)`.
    fn choose(&mut self, test: &Syntax<'a>, [then, otherwise]: [&Syntax<'a>; 2], span: &Span) -> Result<Value> {
        let test = self.test(test)?;
        let then = self.guarded(&test, then)?;
        let otherwise = self.guarded(&not(&test), otherwise)?;
        let select = |a: &Complex, b: &Complex| Complex {
            real: test.select(&a.real, &b.real),
            imag: test.select(&a.imag, &b.imag),
        };
        then.zip(&otherwise, select).ok_or_else(|| {
            Error::new(span, format!("one branch is {}, and the other is {}", then.rank.noun(), otherwise.rank.noun()))
        })
    }

    fn sum(&mut self, term: &Syntax<'a>, index: &Syntax<'a>, [first, last]: [&Syntax<'a>; 2]) -> Result<Value> {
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
        let mut terms = terms.collect::<Result<Vec<_>>>()?;
        if count == 0 {
            return Ok(Expr::constant(0.0).into());
        }
        if terms.iter().all(|term| term.rank == Rank::Scalar) {
            return Ok(terms.into_iter().flat_map(|term| term.entries).sum::<Complex>().into());
        }
        let first = terms.remove(0);
        terms.iter().try_fold(first, |total, next| total.combine(Binary::Add, next, &term.span))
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

    pub(super) fn spend(&mut self, operations: usize) -> Result<()> {
        self.operations += operations;
        self.check_size(self.operations)
    }

    fn check_size(&self, size: usize) -> Result<()> {
        let message = || format!("the formula expands to more than {MAX_SIZE} operations");
        if size > MAX_SIZE { Err(Error::new(&(0..self.text.len()), message())) } else { Ok(()) }
    }

    fn check_finite(&self, value: &Value, span: &Span) -> Result<()> {
        let mut constants = value.parts().filter_map(Expr::as_constant);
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
        let own = self.scope.tables.keys().map(String::as_str);
        error.suggest(Function::known_elsewhere_as(name).unwrap_or(name), Function::names().chain(own))
    }
}

/// A power of `sqrt(a^2 + b^2)`, taken without the root. So `abs(psi)^2` has a derivative where `psi` is zero.
fn power_of_length(length: &Value, exponent: &Value) -> Option<Expr> {
    let Node::Unary(Unary::Sqrt, square) = length.as_real()?.node() else { return None };
    Some(square.combine(Binary::Pow, &(exponent.as_real()? * 0.5)))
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
    // `tolerance` is a length. Two numbers may be of any kind and size, so they must agree but for rounding.
    let numbers = a.as_constant().zip(b.as_constant());
    let tolerance = numbers.map_or(tolerance, |(a, b)| 1e-12 * a.abs().max(b.abs()));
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
