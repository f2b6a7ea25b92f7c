//! The names that a formula may use, and the entry points of the language.

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::PI;
use std::sync::Arc;

use super::complex::Complex;
use super::delta::refuse_delta;
use super::expand::{Expander, require_test};
use super::function::Function;
use super::integral::{self, Integrals};
use super::lexer::{Token, advice_on, first_token, tokens};
use super::parser::{parse_equation, parse_formula};
use super::ranges::Ranges;
use super::record::Record;
use super::tensor::Space;
use super::{DeclaredField, Equation, Error, MAX_SIZE, Result, Shape, Span, Value};
use crate::closure::Closures;
use crate::{Closure, Expr, Tabulated, Var};

const NORMALS: [&str; 3] = ["nx", "ny", "nz"];
const SPELLINGS_OF_PI: [&str; 2] = ["pi", "π"];
/// What to tell someone who writes an infinite number.
pub const NO_INFINITY: &str = "every number must be finite; cut an unbounded domain off where the solution has decayed, \
                           and check that a larger one gives the same answer";

/// The names that a formula may use.
#[derive(Clone, Debug)]
pub struct Scope {
    /// Those of space, then any time.
    pub(super) coordinates: Vec<String>,
    pub(super) space: Space,
    fields: Vec<DeclaredField>,
    unknowns: Vec<String>,
    pub(super) ranges: Ranges,
    parameters: BTreeMap<String, Value>,
    /// The parameters that have fields, with the placeholders of `record` for their derivatives in space.
    written: BTreeMap<String, Value>,
    record: Arc<Record>,
    /// Where calls of `integral` are noted. Without it they are refused.
    pub(super) integrals: Option<Integrals>,
    /// The problem's own functions, by name.
    pub(super) tables: BTreeMap<String, Arc<Tabulated>>,
    allows_fields: bool,
    allows_normals: bool,
    pub(super) tolerance: f64,
}

impl Scope {
    /// A scope with these coordinates and real scalar fields, numbered in order. With more than
    /// [`MAX_VARIABLES`](crate::MAX_VARIABLES) coordinates it refuses every formula.
    pub fn new(coordinates: &[String], fields: &[String]) -> Self {
        let scope = Self {
            coordinates: coordinates.to_vec(),
            space: Space { dimension: coordinates.len(), radial: None },
            fields: Vec::new(),
            unknowns: Vec::new(),
            ranges: Ranges::default(),
            parameters: BTreeMap::new(),
            written: BTreeMap::new(),
            record: Arc::new(Record::new(coordinates.len())),
            integrals: None,
            tables: BTreeMap::new(),
            allows_fields: true,
            allows_normals: false,
            tolerance: 0.0,
        };
        fields.iter().fold(scope, |scope, name| scope.with_field(name, Shape::default()))
    }

    /// This scope with one more field. Its real components are numbered after those of the earlier fields.
    #[must_use]
    pub fn with_field(mut self, name: &str, shape: Shape) -> Self {
        let first = self.fields.last().map_or(0, |field| field.components.end);
        let components = first..first + self.component_names(name, shape).len();
        self.fields.push(DeclaredField { name: name.to_owned(), shape, components });
        self
    }

    /// The fields, in order.
    pub fn fields(&self) -> &[DeclaredField] {
        &self.fields
    }

    /// This scope for a body of revolution, in which the coordinate along `radial` is the distance from the axis.
    #[must_use]
    pub fn axisymmetric(mut self, radial: usize) -> Self {
        self.space.radial = Some(radial);
        self
    }

    /// This scope with one more coordinate, which vectors, `grad`, `div`, `lap` and `dn` leave out.
    #[must_use]
    pub fn with_time(mut self, name: impl Into<String>) -> Self {
        self.coordinates.push(name.into());
        self
    }

    /// This scope with constants to infer, numbered in order.
    #[must_use]
    pub fn with_unknowns(self, names: &[String]) -> Self {
        Self { unknowns: names.to_vec(), ..self }
    }

    /// This scope with `integral` allowed in equations and parameters. The calls are noted in `integrals`.
    #[must_use]
    pub fn with_integrals(self, integrals: &Integrals) -> Self {
        Self { integrals: Some(integrals.clone()), ..self }
    }

    /// This scope with functions from tables.
    #[must_use]
    pub fn with_tables(mut self, tables: &[Arc<Tabulated>]) -> Self {
        self.tables.extend(tables.iter().map(|table| (table.name.clone(), Arc::clone(table))));
        self
    }

    /// This scope with named closures, which take all its coordinates. All closures must be given in one call.
    #[must_use]
    pub fn with_closures(mut self, named: &[(String, Closure)]) -> Self {
        let list = named.iter().map(|(_, closure)| closure.clone()).collect();
        let closures = Arc::new(Closures { list, axes: self.coordinates.len() });
        named.iter().enumerate().for_each(|(index, (name, _))| self.define(name, Expr::closure(&closures, index)));
        self
    }

    /// Names a formula, in place of any parameter of that name.
    pub fn define(&mut self, name: impl Into<String>, value: Expr) {
        let written = value.has_fields().then(|| Arc::make_mut(&mut self.record).bare(&value).into());
        self.insert(name.into(), value.into(), written);
    }

    /// Parses a formula, names it and returns it. An equation that uses the name sees how the text writes its derivatives.
    pub fn define_text(&mut self, name: impl Into<String>, text: &str) -> Result<Value> {
        let syntax = parse_formula(text)?;
        let value = Expander::new(self, text)?.whole(&syntax)?;
        let mut written = None;
        if value.has_fields() {
            let mut record = Record::clone(&self.record);
            written = Some(Expander::recording(self, text, &mut record)?.whole(&syntax)?);
            self.record = Arc::new(record);
        }
        self.insert(name.into(), value.clone(), written);
        Ok(value)
    }

    fn insert(&mut self, name: String, value: Value, written: Option<Value>) {
        match written {
            Some(written) => self.written.insert(name.clone(), written),
            None => self.written.remove(&name),
        };
        self.parameters.insert(name, value);
    }

    /// This scope on a boundary, where `dn`, `nx`, `ny` and `nz` have a meaning.
    #[must_use]
    pub fn with_normals(&self) -> Self {
        Self { allows_normals: true, ..self.clone() }
    }

    /// This scope with `a == b` meaning `abs(a - b) <= tolerance`. The default is zero.
    #[must_use]
    pub fn with_tolerance(&self, tolerance: f64) -> Self {
        Self { tolerance, ..self.clone() }
    }

    /// This scope for formulas that must be known before solving, in which a field or an unknown is an error.
    #[must_use]
    pub fn without_fields(&self) -> Self {
        Self { allows_fields: false, ..self.clone() }
    }

    /// Checks that `name` is an identifier with no meaning yet. An error's span is all of `name`.
    pub fn check_name(&self, name: &str) -> Result<()> {
        let span = 0..name.len();
        if first_token(name) != (Token::Name(name), name.len()) {
            return Err(Error::new(&span, format!("`{name}` cannot be a name"))
                .help("a name is a letter, then letters, digits or `_`, and is not `and`, `or` or `not`"));
        }
        let parameter = self.parameters.contains_key(name).then_some("a parameter");
        match self.fixed_meaning(name).or(parameter) {
            Some(meaning) => Err(Error::new(&span, format!("`{name}` is already {meaning}"))),
            None => Ok(()),
        }
    }

    /// Those of `parameters` that `text` mentions, directly or in a derivative such as `exact_xx`.
    /// They are the ones to define before parsing it.
    pub fn dependencies<'a>(&self, text: &'a str, parameters: &[&str]) -> BTreeSet<&'a str> {
        let is_parameter = |name: &str| parameters.contains(&name);
        let tokens = tokens(text);
        let stems = tokens.windows(2).filter_map(|pair| match (pair[0].0, pair[1].0) {
            (Token::Name(name), Token::Symbol('(')) if Function::named(name).is_some() => None,
            (Token::Name(name), _) => Some(self.stem_and_axes(name, is_parameter).0),
            _ => None,
        });
        stems.filter(|stem| is_parameter(stem)).collect()
    }

    /// Parses a formula that may be a vector, a matrix or complex.
    pub fn value(&self, text: &str) -> Result<Value> {
        let value = self.side(text)?;
        if value.parts().any(Expr::has_integrals) {
            return Err(integral::misplaced(&(0..text.len())));
        }
        Ok(value)
    }

    /// Parses one side of a condition: a value that may have integrals.
    pub fn side(&self, text: &str) -> Result<Value> {
        let syntax = parse_formula(text)?;
        let value = Expander::new(self, text)?.whole(&syntax)?;
        value.parts().try_for_each(|part| refuse_delta(part, &syntax.span))?;
        Ok(self.ranges.fixed(value))
    }

    /// Parses a formula that is a real number. A test counts as 1 where it holds, and 0 elsewhere.
    pub fn formula(&self, text: &str) -> Result<Expr> {
        let start = text.len() - text.trim_start().len();
        self.value(text)?.into_real(&(start..text.trim_end().len().max(start)))
    }

    /// Parses a test such as `x == 0 and y > 0.5`, to a formula that is 1 where it holds, else 0.
    pub fn test(&self, text: &str) -> Result<Expr> {
        require_test(self.formula(text)?, &(0..text.len()))
    }

    /// Parses `left = right` between real numbers.
    pub fn equation(&self, text: &str) -> Result<Equation> {
        let [equation] = self.equations(text)?.try_into().map_err(|all: Vec<_>| {
            Error::new(&(0..text.len()), format!("expected one real equation, found {} components", all.len()))
        })?;
        Ok(equation)
    }

    /// Parses `left = right` between values of any shape, to a real equation for each component.
    pub fn equations(&self, text: &str) -> Result<Vec<Equation>> {
        let equations = self.equations_with_deltas(text)?;
        equations.iter().try_for_each(|equation| refuse_delta(&equation.residual(), &(0..text.len())))?;
        Ok(equations)
    }

    /// As [`Self::equations`], but `delta` is allowed. Its [variables](Var::Delta) have no value.
    pub fn equations_with_deltas(&self, text: &str) -> Result<Vec<Equation>> {
        let [left, right] = parse_equation(text)?;
        let span = left.span.start..right.span.end;
        let mut expander = Expander::new(self, text)?;
        let pairs = expander.whole(&left)?.paired_parts(&expander.whole(&right)?, &span)?;
        let equations = Equation::components(pairs);
        let dimension = self.space.dimension;
        if equations.iter().all(|(_, equation)| equation.residual().order_in_space(dimension) == 0) {
            return Ok(equations.into_iter().map(|(_, own)| own.written(text, Vec::new(), dimension)).collect());
        }
        let mut record = Record::clone(&self.record);
        let mut expander = Expander::recording(self, text, &mut record)?;
        let written = expander.whole(&left)?.paired_parts(&expander.whole(&right)?, &span)?;
        let with_derivatives = |(position, equation): (usize, Equation)| {
            let [left, right] = &written[position];
            let derivatives = record.derivatives(&(left - right)).ok_or_else(|| {
                Error::new(&(0..text.len()), format!("the derivatives expand to more than {MAX_SIZE} operations"))
            })?;
            Ok(equation.written(text, derivatives, dimension))
        };
        equations.into_iter().map(with_derivatives).collect()
    }

    fn field(&self, name: &str) -> Option<&DeclaredField> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// Whether `name` is a field or a derivative of one.
    pub(super) fn is_of_a_field(&self, name: &str) -> bool {
        self.field(self.stem(name)).is_some()
    }

    /// The parameter that `name` is or differentiates, with placeholders, if it has fields.
    pub(super) fn written_parameter(&self, name: &str) -> Option<Value> {
        self.written.get(self.stem(name)).cloned()
    }

    fn stem<'a>(&self, name: &'a str) -> &'a str {
        self.stem_and_axes(name, |stem| self.lookup(stem).is_some()).0
    }

    /// What `name` is, if that is something that a parameter or a sum's index may not hide.
    pub(super) fn fixed_meaning(&self, name: &str) -> Option<&'static str> {
        let is_field = |name: &str| self.field(name).is_some();
        let meanings = [
            (Function::is_reserved(name) || self.tables.contains_key(name), "a function"),
            (SPELLINGS_OF_PI.contains(&name), "a constant"),
            (NORMALS.contains(&name), "a component of the normal"),
            (self.axis(name).is_some(), "a coordinate"),
            (is_field(name), "a field"),
            (position(&self.unknowns, name).is_some(), "an unknown"),
            (self.stem_and_axes(name, is_field).0 != name, "a derivative of a field"),
        ];
        meanings.into_iter().find_map(|(applies, meaning)| applies.then_some(meaning))
    }

    pub(super) fn axis(&self, name: &str) -> Option<usize> {
        position(&self.coordinates, name)
    }

    /// The formula that `name` is made from, and the axes along which its suffix differentiates it.
    pub(super) fn resolve(&self, name: &str, span: &Span) -> Result<(Value, Vec<usize>)> {
        let (stem, axes) = self.stem_and_axes(name, |stem| self.lookup(stem).is_some());
        let Some(value) = self.lookup(stem) else { return Ok((self.unreserved_constant(name, span)?, axes)) };
        let has_unknowns = || value.parts().flat_map(Expr::vars).any(|var| matches!(var, Var::Unknown(_)));
        if !self.allows_fields && (value.has_fields() || has_unknowns()) {
            let message = format!("`{stem}` is not known before solving, so it cannot appear here");
            return Err(Error::new(span, message));
        }
        if NORMALS.contains(&stem) {
            self.require_boundary(stem, span)?;
        }
        Ok((value, axes))
    }

    /// The meaning of a name that the problem has not defined itself.
    fn unreserved_constant(&self, name: &str, span: &Span) -> Result<Value> {
        let has_space = self.space.dimension > 0;
        match name {
            "i" => Ok(Complex::i().into()),
            "identity" if has_space => Ok(self.space.identity()),
            "normal" if has_space => {
                self.require_boundary(name, span)?;
                Ok(Value::vector(self.space.axes().map(|axis| Expr::var(Var::Normal(axis)).into()).collect()))
            }
            _ => Err(self.unknown_name(name, span)),
        }
    }

    pub(super) fn require_boundary(&self, name: &str, span: &Span) -> Result<()> {
        let error = || Error::new(span, format!("`{name}` has a meaning only on a boundary"));
        if self.allows_normals { Ok(()) } else { Err(error()) }
    }

    pub(super) fn lookup(&self, name: &str) -> Option<Value> {
        let normal = NORMALS.iter().take(self.space.dimension).position(|&other| other == name);
        let var = (self.axis(name).map(Var::Coordinate))
            .or_else(|| position(&self.unknowns, name).map(Var::Unknown))
            .or(normal.map(Var::Normal));
        var.map(|var| Expr::var(var).into())
            .or_else(|| self.field(name).map(DeclaredField::value))
            .or_else(|| self.parameters.get(name).cloned())
            .or_else(|| SPELLINGS_OF_PI.contains(&name).then(|| Expr::constant(PI).into()))
    }

    /// Reads `name` as the longest known stem, then `_` and the names of coordinates. If it is known
    /// itself, or has no such reading, it is its own stem.
    pub(super) fn stem_and_axes<'a>(&self, name: &'a str, is_known: impl Fn(&str) -> bool) -> (&'a str, Vec<usize>) {
        let cuts = name.rmatch_indices('_').map(|(cut, _)| (&name[..cut], &name[cut + 1..]));
        cuts.filter(|&(stem, suffix)| !suffix.is_empty() && is_known(stem) && !is_known(name))
            .find_map(|(stem, suffix)| Some((stem, self.spell_with_coordinates(suffix)?)))
            .unwrap_or((name, Vec::new()))
    }

    /// The axes whose names, joined, are `suffix`. Taking the longest name each time is not enough:
    /// with `r`, `rh` and `ho`, it would miss that `rho` is `r` and `ho`.
    pub(super) fn spell_with_coordinates(&self, suffix: &str) -> Option<Vec<usize>> {
        let length = |axis: usize| self.coordinates[axis].len();
        // The axis that starts a spelling of each tail of the suffix.
        let mut first = vec![None; suffix.len()];
        for (start, _) in suffix.char_indices().rev() {
            let fits = |&axis: &usize| {
                suffix[start..].starts_with(&self.coordinates[axis])
                    && first.get(start + length(axis)).is_none_or(Option::is_some)
            };
            first[start] = (0..self.coordinates.len()).filter(fits).max_by_key(|&i| length(i));
        }
        let (mut axes, mut start) = (Vec::new(), 0);
        while let Some(&axis) = first.get(start) {
            axes.push(axis?);
            start += length(axis?);
        }
        Some(axes)
    }

    /// The coordinates, as a help line lists them.
    pub(super) fn list_coordinates(&self) -> String {
        match self.coordinates.as_slice() {
            [] => "there are no coordinates here".to_owned(),
            names => format!("the coordinates are `{}`", names.join("`, `")),
        }
    }

    fn unknown_name(&self, name: &str, span: &Span) -> Error {
        if let Some(table) = self.tables.get(name) {
            let usage = format!("write `{name}({})`", table.arguments.join(", "));
            return Error::new(span, format!("`{name}` is a function")).help(usage);
        }
        if let Some(function) = Function::named(name).filter(|_| Function::is_reserved(name)) {
            return Error::new(span, format!("`{name}` is a function"))
                .help(format!("write `{name}({})`", function.parameters()));
        }
        let error = Error::new(span, format!("unknown name `{name}`"));
        let names = || {
            let fields = self.fields.iter().map(|field| &field.name);
            let own = self.coordinates.iter().chain(fields).chain(&self.unknowns).chain(self.parameters.keys());
            own.map(String::as_str).chain(SPELLINGS_OF_PI)
        };
        let is_known = |name: &str| self.lookup(name).is_some();
        let product = names().find_map(|left| {
            let right = name.strip_prefix(left).filter(|right| is_known(right))?;
            let is_derivative = self.field(left).and(self.axis(right)).is_some();
            Some(format!("did you mean `{left}{}{right}`?", if is_derivative { '_' } else { '*' }))
        });
        let fallback = match name.split_once('_') {
            Some((stem, _)) if is_known(stem) => {
                let coordinates = self.list_coordinates();
                let error = error.help(format!("a derivative ends in coordinates; {coordinates}"));
                let parameters = self.parameters.keys().map(String::as_str);
                return error.suggest(name, parameters.filter(|other| other.contains('_')));
            }
            _ if name.strip_prefix('d').is_some_and(|rest| self.field(rest).is_some()) => {
                let help =
                    self.coordinates.last().map(|axis| format!("write a derivative like `{}_{axis}`", &name[1..]));
                return Error { help: product.or(help), ..error };
            }
            _ if name == "I" => {
                return error.help("write `identity` for the unit matrix, or `i` for the imaginary unit");
            }
            _ if name == "n" && self.allows_normals => Some("write `normal` for the outward normal".to_owned()),
            _ if ["inf", "infinity"].contains(&name.to_lowercase().as_str()) => return error.help(NO_INFINITY),
            _ if Function::named(name).is_some() => Some(format!("define it in `parameters`, or call `{name}(...)`")),
            _ if name == "e" => Some("write `exp(1)`, or `exp(x)` for `e^x`".to_owned()),
            _ if name.len() == 1 || NORMALS.contains(&name) => Some(self.list_coordinates()),
            _ => name.chars().next().and_then(advice_on).map(String::from),
        };
        let error = Error { help: fallback, ..error }.suggest(name, names());
        Error { help: product.or(error.help), ..error }
    }
}

fn position(names: &[String], name: &str) -> Option<usize> {
    names.iter().position(|other| other == name)
}
