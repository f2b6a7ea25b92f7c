//! The quantities that a report shows of a run: its fields, and the magnitudes of those that have several components.

use std::ops::Range;

use seamline_model::Run;
use seamline_pde_zoo::Problem;
use seamline_results::{Located, Quantities};

/// The most quantities or equations in a figure.
pub(crate) const MOST_QUANTITIES: usize = 9;

/// One column a quantity.
pub(crate) type Columns = Vec<Vec<f64>>;

/// A scalar that is drawn.
pub(crate) struct Quantity {
    pub(crate) name: String,
    pub(crate) kind: Kind,
    /// Whether it is the one quantity that stands for its field where there is little room.
    pub(crate) is_chief: bool,
}

/// How a quantity follows from the problem's scalar fields.
#[derive(Clone, PartialEq)]
pub(crate) enum Kind {
    /// It is one of them.
    Field(usize),
    /// The length of a vector with these components.
    Length(Range<usize>),
    /// The modulus of a complex number or vector with these parts.
    Modulus(Range<usize>),
}

/// The first [`MOST_QUANTITIES`] quantities of a run.
pub(crate) struct Shown<'a> {
    pub(crate) run: &'a Run,
    pub(crate) quantities: Vec<Quantity>,
    /// Whether the run has more.
    pub(crate) is_cut_short: bool,
    fields: Quantities<'a>,
}

impl<'a> Shown<'a> {
    pub(crate) fn new(run: &'a Run) -> Self {
        let mut quantities = quantities(&run.problem);
        let is_cut_short = quantities.len() > MOST_QUANTITIES;
        quantities.truncate(MOST_QUANTITIES);
        Self { run, quantities, is_cut_short, fields: Quantities::fields(run) }
    }

    /// A column for each quantity, and after those a column for each of the problem's scalar fields.
    pub(crate) fn at(&self, located: &Located) -> Columns {
        self.with_quantities(self.fields.at(located))
    }

    /// Columns as [`Self::at`] gives them, from those of the scalar fields.
    pub(crate) fn with_quantities(&self, fields: Columns) -> Columns {
        let length = |parts: &[Vec<f64>]| {
            let at = |point: usize| parts.iter().map(|part| part[point] * part[point]).sum::<f64>().sqrt();
            (0..parts[0].len()).map(at).collect()
        };
        let column = |quantity: &Quantity| match &quantity.kind {
            Kind::Field(field) => fields[*field].clone(),
            Kind::Length(parts) | Kind::Modulus(parts) => length(&fields[parts.clone()]),
        };
        let mut columns = Vec::from_iter(self.quantities.iter().map(column));
        columns.extend(fields);
        columns
    }

    /// The columns of [`Self::at`] that hold the components of a quantity, if it is the length of a vector.
    pub(crate) fn components(&self, quantity: usize) -> Option<Range<usize>> {
        let Kind::Length(parts) = &self.quantities[quantity].kind else { return None };
        Some(self.quantities.len() + parts.start..self.quantities.len() + parts.end)
    }
}

/// Field after field, with any magnitude before the components.
fn quantities(problem: &Problem) -> Vec<Quantity> {
    let mut quantities = Vec::new();
    for field in &problem.declared_fields {
        let parts = field.components.clone();
        let is_scalar = parts.len() == 1;
        if !is_scalar {
            let kind = if field.shape.is_complex { Kind::Modulus(parts.clone()) } else { Kind::Length(parts.clone()) };
            quantities.push(Quantity { name: format!("|{}|", field.name), kind, is_chief: true });
        }
        let component =
            |part: usize| Quantity { name: problem.fields[part].clone(), kind: Kind::Field(part), is_chief: is_scalar };
        quantities.extend(parts.map(component));
    }
    quantities
}
