//! `integral(formula)` and `integral(formula, place)`.
//!
//! Each subdomain reads an integrand with its own parameters, and only the caller knows the places. So a call is not
//! expanded. Its text is noted, and a [`Var::Integral`] stands for its value.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::parser::Syntax;
use super::{Error, Result, Span};
use crate::{Expr, Var};

/// The most different integrals in the formulas of one problem.
pub const MAX_INTEGRALS: usize = 64;

/// One call of `integral`.
#[derive(Clone, Debug)]
pub struct WrittenIntegral {
    /// The whole formula or equation in which the call stands.
    pub text: Arc<str>,
    /// Where the integrand lies in the text.
    pub integrand: Span,
    /// Where the subdomain or face lies in the text, if one is given.
    pub place: Option<Span>,
    /// The index of each enclosing `sum` with its value, innermost last.
    pub indices: Vec<(String, f64)>,
}

/// The integrals that some scopes have met, in the order of their [`Var::Integral`]. Clones share one list.
#[derive(Clone, Debug, Default)]
pub struct Integrals(Arc<Mutex<Vec<WrittenIntegral>>>);

impl WrittenIntegral {
    fn meaning(&self) -> (&str, Option<&str>, &[(String, f64)]) {
        (&self.text[self.integrand.clone()], self.place.clone().map(|place| &self.text[place]), &self.indices)
    }
}

impl Integrals {
    /// The calls so far.
    pub fn written(&self) -> Vec<WrittenIntegral> {
        self.list().clone()
    }

    fn list(&self) -> MutexGuard<'_, Vec<WrittenIntegral>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The variable for a call with these arguments, which lies at `span` in `text`.
    pub(super) fn note(&self, text: &str, arguments: &[Syntax], indices: &[(&str, f64)], span: &Span) -> Result<Expr> {
        let (integrand, place) = match arguments {
            [integrand] => (integrand.span.clone(), None),
            [integrand, place] => (integrand.span.clone(), Some(place.span.clone())),
            _ => {
                return Err(Error::new(span, "expected `integral(formula)` or `integral(formula, place)`")
                    .help("an integral is over the domain, or over a subdomain or a face, and takes no limits"));
            }
        };
        let indices = indices.iter().map(|&(name, value)| (name.to_owned(), value)).collect();
        let call = WrittenIntegral { text: text.into(), integrand, place, indices };
        let mut list = self.list();
        let index = list.iter().position(|known| known.meaning() == call.meaning()).unwrap_or(list.len());
        if index == MAX_INTEGRALS {
            return Err(Error::new(span, format!("there are more than {MAX_INTEGRALS} different integrals")));
        }
        if index == list.len() {
            list.push(call);
        }
        Ok(Var::Integral(index).into())
    }
}

impl Expr {
    /// The numbers of the integrals that occur, ascending.
    pub fn integrals(&self) -> impl Iterator<Item = usize> + use<> {
        self.vars().into_iter().filter_map(|var| if let Var::Integral(index) = var { Some(index) } else { None })
    }

    /// Whether any variable is a [`Var::Integral`].
    pub fn has_integrals(&self) -> bool {
        self.integrals().next().is_some()
    }
}

/// The error for an integral where none may be.
pub(super) fn misplaced(span: &Span) -> Error {
    Error::new(span, "this has an `integral`, which may stand only in an equation, a condition or a constraint")
        .help("integrals cannot be nested; to report one, use `outputs` or `seamline eval --integral`")
}

/// Refuses the derivative in time of a formula with an integral, for which no variable stands.
pub(super) fn check_rate(formula: &Expr, span: &Span) -> Result<()> {
    let error = || Error::new(span, "this differentiates an integral in time");
    if formula.has_integrals() { Err(error().help("differentiate inside it, as in `integral(u_t)`")) } else { Ok(()) }
}
