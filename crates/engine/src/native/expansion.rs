//! Finds out, from its formulas, whether a patch's residuals are short sums of products of one-axis factors.

use seamline_expr::{Expr, MAX_AXES};
use seamline_nets::Network;
use seamline_sampling::Grid;

use crate::plan::{evaluate_along, intern};

/// The most products that a coefficient, and the data, may have.
const COEFFICIENT_PRODUCTS: usize = 8;
const DATA_PRODUCTS: usize = 32;

/// A matrix with a row for each point of one axis.
#[derive(Clone, PartialEq)]
pub(super) enum Factor {
    /// A derivative of a field's factors, with each row scaled by a coefficient's factor.
    Network { side: usize, field: usize, order: usize, scales: Vec<f64> },
    /// One column for each product of the data.
    Data(Vec<Vec<f64>>),
}

impl Factor {
    /// The scale of each row that comes from a network.
    pub(super) fn scales(&self) -> &[f64] {
        match self {
            Self::Network { scales, .. } => scales,
            Self::Data(_) => &[],
        }
    }
}

/// `coefficient` times the sum over `rank` columns of the tensor product of that column of one factor an axis.
pub(super) struct Summand {
    pub(super) coefficient: f64,
    pub(super) rank: usize,
    pub(super) factors: Vec<usize>,
}

pub(super) struct Expansion {
    /// The distinct factors along each axis.
    pub(super) factors: Vec<Vec<Factor>>,
    /// Each residual as a sum.
    pub(super) residuals: Vec<Vec<Summand>>,
}

impl Expansion {
    /// `None` if a residual is not linear, or a coefficient or the data does not separate into finite factors.
    pub(super) fn new(sides: &[&Network], residuals: &[Expr], grid: &Grid) -> Option<Self> {
        let mut expansion = Self { factors: vec![Vec::new(); grid.axes.len()], residuals: Vec::new() };
        for residual in residuals {
            let (form, mut summands) = (residual.linear_form()?, Vec::new());
            for (field, coefficient) in &form.terms {
                for product in coefficient.separate(COEFFICIENT_PRODUCTS)? {
                    // Constants stay out of the factors, so that more of these are shared.
                    let constant = product.iter().filter_map(Expr::as_constant).product();
                    let varying = product.map(|f| if f.as_constant().is_some() { Expr::constant(1.0) } else { f });
                    let factor = |axis: usize| {
                        let (order, scales) = (field.partial.0[axis].into(), along(&varying, axis, grid)?);
                        Some(Factor::Network { side: field.side, field: field.index, order, scales })
                    };
                    summands.push(expansion.summand(constant, sides[field.side].rank(), factor)?);
                }
            }
            let data = form.rest.separate(DATA_PRODUCTS)?;
            if !data.is_empty() {
                let factor = |axis| data.iter().map(|product| along(product, axis, grid)).collect::<Option<_>>();
                summands.push(expansion.summand(1.0, data.len(), |axis| factor(axis).map(Factor::Data))?);
            }
            expansion.residuals.push(summands);
        }
        Some(expansion)
    }

    fn summand(&mut self, coefficient: f64, rank: usize, factor: impl Fn(usize) -> Option<Factor>) -> Option<Summand> {
        let factors = self.factors.iter_mut().enumerate().map(|(axis, known)| Some(intern(known, factor(axis)?)));
        Some(Summand { coefficient, rank, factors: factors.collect::<Option<_>>()? })
    }

    /// Every ordered pair of summands of one residual: the terms of the squares.
    pub(super) fn pairs(&self) -> impl Iterator<Item = (&Summand, &Summand)> {
        self.residuals.iter().flat_map(|sum| sum.iter().flat_map(move |a| sum.iter().map(move |b| (a, b))))
    }
}

/// A product's factor for `axis`, at the grid's points. The first axis also takes those of axes that the grid lacks.
fn along(product: &[Expr; MAX_AXES], axis: usize, grid: &Grid) -> Option<Vec<f64>> {
    let spare = if axis == 0 { &product[grid.axes.len()..] } else { &[] };
    let formula = spare.iter().fold(product[axis].clone(), |formula, factor| formula * factor);
    // Splitting `exp(x - y)` can overflow where the formula itself does not. Such a patch keeps its grid.
    evaluate_along(&[formula], &grid.axes[axis]).pop().filter(|values| values.iter().all(|value| value.abs() < 1e30))
}
