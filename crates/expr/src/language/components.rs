//! The real components of vectors, matrices and complex numbers: their order, their names, and `u.x` in a formula.

use super::complex::Complex;
use super::expand::Expander;
use super::lexer::{Token, first_token};
use super::parser::Syntax;
use super::value::{Rank, Shape, Value};
use super::{Error, Result, Scope, Span};
use crate::Expr;

/// The name of a matrix's entry for the direction around an axis of symmetry.
const HOOP: &str = "hoop";

/// A field as a problem declares it. Formulas see it whole, and solvers see its real components.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeclaredField {
    /// What formulas call it.
    pub name: String,
    /// Whether it is a scalar or a vector, and real or complex.
    pub shape: Shape,
    /// The indices of its components among the scalar [`Field`](crate::Field)s.
    pub components: std::ops::Range<usize>,
}

impl DeclaredField {
    pub(super) fn value(&self) -> Value {
        let parts = Vec::from_iter(self.components.clone().map(Expr::field));
        let number =
            |parts: &[Expr]| Complex { real: parts[0].clone(), imag: parts.get(1).cloned().unwrap_or(0.0.into()) };
        let entries = parts.chunks(1 + usize::from(self.shape.is_complex)).map(number).collect();
        Value { rank: self.shape.rank, entries, hoop: None }
    }
}

impl Scope {
    /// The names of the real components of a formula with this shape, such as `u.x` or `real(psi)`. Each is a formula.
    pub fn component_names(&self, text: &str, shape: Shape) -> Vec<String> {
        let axes = &self.coordinates[..self.space.dimension];
        let is_name = first_token(text) == (Token::Name(text), text.len());
        let whole = if is_name { text.to_owned() } else { format!("({text})") };
        let entries = match shape.rank {
            Rank::Scalar => vec![text.to_owned()],
            Rank::Vector => axes.iter().map(|axis| format!("{whole}.{axis}")).collect(),
            Rank::Matrix => {
                let pairs = axes.iter().flat_map(|row| axes.iter().map(move |column| format!("{row}{column}")));
                pairs.chain(self.space.radial.map(|_| HOOP.to_owned())).map(|end| format!("{whole}.{end}")).collect()
            }
        };
        if !shape.is_complex {
            return entries;
        }
        entries.iter().flat_map(|entry| [format!("real({entry})"), format!("imag({entry})")]).collect()
    }

    /// A value's real components, in the order of their [names](Self::component_names); `None` if it does not fit
    /// the shape. The number 0 fits any, and a real value fits a complex shape. A hoop entry that is not known is NaN.
    pub fn components(&self, value: &Value, shape: Shape) -> Option<Vec<Expr>> {
        let count = self.component_names("", shape).len();
        if value.is_zero() {
            return Some(vec![0.0.into(); count]);
        }
        let fits = value.rank == shape.rank && value.shape().join(shape) == shape;
        let parts = value.parts().step_by(if shape.is_complex { 1 } else { 2 }).cloned();
        fits.then(|| parts.chain(std::iter::repeat(f64::NAN.into())).take(count).collect())
    }
}

impl<'a> Expander<'a> {
    /// What the names after dots pick from a value. Each may end in a derivative, as `u.x_yy` does.
    pub(super) fn pick(&mut self, whole: &Syntax<'a>, names: &[(&'a str, Span)]) -> Result<Value> {
        let mut value = self.value(whole)?;
        for (name, span) in names {
            let is_index = |stem: &str| stem == HOOP || self.indices_in(stem).is_some();
            let (stem, derivatives) = self.scope.stem_and_axes(name, is_index);
            value = self.index(&value, stem, span)?;
            for axis in derivatives {
                value = self.along(&value, axis, self.spelling(whole), span)?;
            }
        }
        Ok(value)
    }

    /// The axes of space that `x` or `xy` stands for.
    fn indices_in(&self, name: &str) -> Option<Vec<usize>> {
        let axes = self.scope.spell_with_coordinates(name)?;
        axes.iter().all(|&axis| axis < self.scope.space.dimension).then_some(axes)
    }

    fn index(&self, value: &Value, name: &str, span: &Span) -> Result<Value> {
        let space = self.scope.space;
        let picked = match (self.indices_in(name), value.rank) {
            (Some(_), Rank::Scalar) if value.is_zero() => Some(value.clone()),
            (_, Rank::Scalar) => {
                return Err(Error::new(span, "a number has no components")
                    .help("`fields: {u: vector}` declares a vector, and a derivative is written like `u_x`"));
            }
            (Some(axes), rank) => (axes.len() <= rank as usize)
                .then(|| axes.iter().fold(value.clone(), |value, &axis| space.component(&value, axis))),
            (None, _) if name == HOOP => space.hoop(value, span)?.map(Value::from),
            (None, _) => None,
        };
        picked.ok_or_else(|| {
            let names = self.scope.component_names("a", Shape { rank: value.rank, is_complex: false });
            let names = Vec::from_iter(names.iter().map(|name| &name[1..])).join("`, `");
            Error::new(span, format!("{} has no component `{name}`", value.rank.noun()))
                .help(format!("it has `{names}`"))
        })
    }
}
