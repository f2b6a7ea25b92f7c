//! A first guess for a nonlinear problem: a constant for each field, taken from the problem's own conditions.

use seamline_expr::Partial;
use seamline_sampling::Cloud;
use serde::{Deserialize, Serialize};

use crate::budget::{Budget, Failure};
use crate::misfits::space_order;
use crate::sites::{Kind, Site};
use crate::space::{Loads, Space};

/// The most sites that are asked for each field.
const MOST_SITES: usize = 64;

/// Fields from which Newton's method can start.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Start {
    /// By field, its constant. A missing one is zero.
    pub(crate) constants: Vec<f64>,
    /// Whether each field also rises across the domain, by half of its constant.
    is_tilted: bool,
}

impl Start {
    pub(crate) fn constant(constants: Vec<f64>) -> Self {
        Self { constants, is_tilted: false }
    }

    /// The plainest start at which every misfit is finite and, in a steady problem, every equation has its full order.
    ///
    /// Where zero will not do, as in `log(u)` or `div(u*grad(u))`, a field starts at one. Where a constant will not do,
    /// as for a power law in the gradient, the fields are tilted.
    pub(crate) fn new(space: &Space, unknowns: &[f64], budget: &Budget) -> Result<Self, Failure> {
        let loads = Loads { unknowns: unknowns.to_vec(), offsets: Vec::new() };
        let stated = constants(space, unknowns);
        let nonzero = Vec::from_iter(stated.iter().map(|&value| if value == 0.0 { 1.0 } else { value }));
        let mut stated = Self::constant(stated);
        space.formulation.unknown_fields.iter().for_each(|&field| stated.constants[field] = nonzero[field]);
        let mut outcomes = Vec::new();
        for start in [stated, Self::constant(nonzero.clone()), Self { constants: nonzero, is_tilted: true }] {
            let function = start.function(space);
            match space.residuals(&function, &loads, budget) {
                Ok(_) if space.formulation.problem.time.is_some() || has_full_order(space, &function, unknowns) => {
                    return Ok(start);
                }
                outcome => outcomes.push(outcome.map(|_| start)),
            }
        }
        outcomes
            .into_iter()
            .reduce(|first, next| first.or_else(|fault| next.or(Err(fault))))
            .expect("some starts were tried")
    }

    /// Another start, if there are that many: zero, and then half of these constants.
    pub(crate) fn alternative(&self, number: usize) -> Option<Self> {
        let factor = [0.0, 0.5].get(number).filter(|_| self.constants.iter().any(|&constant| constant != 0.0))?;
        Some(Self { constants: self.constants.iter().map(|constant| factor * constant).collect(), ..*self })
    }

    pub(crate) fn function(&self, space: &Space) -> Vec<f64> {
        if !self.is_tilted {
            return space.constant(&self.constants);
        }
        let bounds = space.formulation.geometry.bounds();
        space.project(&|_, points: &Cloud| {
            let share = |point: usize, axis: usize| {
                (points.coordinates[axis][point] - bounds.lower[axis]) / bounds.extent(axis)
            };
            let rise = |point| {
                (0..bounds.dimension).map(|axis| share(point, axis)).sum::<f64>() / bounds.dimension.max(1) as f64
            };
            let field = |constant: &f64| (0..points.len()).map(|point| constant * (1.0 + rise(point) / 2.0)).collect();
            self.constants.iter().map(field).collect()
        })
    }
}

/// Whether each equation, linearised about a function, keeps one of its highest derivatives somewhere.
fn has_full_order(space: &Space, function: &[f64], unknowns: &[f64]) -> bool {
    let totals = space.totals(function, unknowns);
    space.sites[..space.mesh.len()].iter().all(|site| {
        let slopes = site.misfits.slopes(&totals.given_to(site, space.values_at(site, function, unknowns)));
        site.misfits.list.iter().enumerate().all(|(index, misfit)| {
            let mut terms = site.misfits.terms.iter().zip(&slopes).filter(|(term, _)| term.misfit == index);
            terms.any(|(term, slopes)| {
                space_order(term.input.partial, space.formulation.dimension) == misfit.space_order
                    && slopes.iter().any(|&x| x != 0.0)
            })
        })
    })
}

/// By field, the median of the constants that satisfy its conditions on average, or else its equations, or else zero.
fn constants(space: &Space, unknowns: &[f64]) -> Vec<f64> {
    let of_field = |field: usize| {
        let roots = |kinds: &[Kind]| {
            let reads =
                |site: &&Site| site.misfits.inputs.iter().any(|f| f.index == field && f.partial == Partial::VALUE);
            let sites = Vec::from_iter(space.sites.iter().filter(|site| kinds.contains(&site.kind)).filter(reads));
            let some = sites.iter().step_by(sites.len().div_ceil(MOST_SITES).max(1));
            Vec::from_iter(some.flat_map(|site| roots_at(site, field, unknowns)))
        };
        let stated = roots(&[Kind::Initial, Kind::Wall, Kind::Point, Kind::Observation]);
        median(if stated.is_empty() { roots(&[Kind::Equation]) } else { stated })
    };
    (0..space.formulation.fields).map(of_field).collect()
}

/// For each misfit that reads the field's value, the constant nearest to zero at which its mean changes sign.
fn roots_at(site: &Site, field: usize, unknowns: &[f64]) -> Vec<f64> {
    let misfits = site.misfits;
    let value = misfits.inputs.iter().position(|input| input.index == field && input.partial == Partial::VALUE);
    let Some(value) = value else { return Vec::new() };
    let root = |misfit: usize| {
        let mean = |constant: f64| {
            let mut values = site.values_without_fields(unknowns);
            values.inputs[value].fill(constant);
            site.mean(&misfits.residuals(&values)[misfit], |residual| residual) - site.observed
        };
        if mean(0.0) == 0.0 {
            return Some(0.0);
        }
        let changes_sign = |[a, b]: &[f64; 2]| mean(*a) * mean(*b) <= 0.0;
        let brackets = [1.0, -1.0]
            .into_iter()
            .flat_map(|sign| (-6..6).map(move |power| [power, power + 1].map(|power| sign * 1e3f64.powi(power))));
        let mut bracket = brackets.into_iter().find(changes_sign)?;
        for _ in 0..16 {
            let middle = bracket[0].signum() * (bracket[0] * bracket[1]).sqrt();
            bracket[usize::from(changes_sign(&[bracket[0], middle]))] = middle;
        }
        Some(bracket[0])
    };
    let reading = misfits.terms.iter().filter(|term| term.input == misfits.inputs[value]);
    reading.filter_map(|term| root(term.misfit)).collect()
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    match values.len() {
        0 => 0.0,
        count => (values[(count - 1) / 2] + values[count / 2]) / 2.0,
    }
}
