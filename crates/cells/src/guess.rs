//! A first guess for a nonlinear problem: a constant for each field, taken from the problem's own conditions.

use seamline_expr::Partial;

use crate::budget::{Budget, Failure};
use crate::sites::{Kind, Site};
use crate::space::{Loads, Space};

/// The most sites that are asked for each field.
const MOST_SITES: usize = 64;

/// Constants at which every misfit is finite. Where zero is not allowed, as in `log(u)`, a field starts at one.
pub(crate) fn finite_constants(space: &Space, unknowns: &[f64], budget: &Budget) -> Result<Vec<f64>, Failure> {
    let loads = Loads { unknowns: unknowns.to_vec(), offsets: Vec::new() };
    let checked = |constants: Vec<f64>| space.residuals(&space.constant(&constants), &loads, budget).map(|_| constants);
    let stated = constants(space, unknowns);
    let nonzero = stated.iter().map(|&value| if value == 0.0 { 1.0 } else { value }).collect();
    checked(stated).or_else(|_| checked(nonzero))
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
