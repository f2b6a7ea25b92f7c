//! The sizes that a problem's own data give its fields and misfits, so that any units go in and nobody sets a weight.

use std::collections::BTreeMap;

use seamline_engine::Points;
use seamline_expr::{Expr, Field, Partial, Program, Var};
use seamline_geometry::Bounds;
use seamline_pde_zoo::Problem;
use seamline_sampling::Cloud;

use super::{Role, Site, fields_of};
use crate::FieldScale;

/// The points of a site that sizes are estimated from.
const SAMPLE: usize = 256;

#[derive(Clone, Debug)]
pub(crate) struct Scales {
    pub(crate) fields: Vec<FieldScale>,
    /// By subdomain and axis, the reciprocal of the length over which fields change by their size.
    pub(crate) wavenumbers: Vec<Vec<f64>>,
}

/// How strongly a misfit responds to each derivative of each field: the root mean square of its slope.
pub(crate) struct Sensitivity(Vec<(Field, f64)>);

impl Sensitivity {
    /// The misfit from a change in the fields on `side` by `sizes`, which varies with `wavenumbers` along the axes.
    pub(crate) fn response(&self, side: usize, sizes: impl Fn(usize) -> f64, wavenumbers: &[f64]) -> f64 {
        let own = self.0.iter().filter(|(field, _)| field.side == side);
        own.map(|(field, slope)| slope * sizes(field.index) * gain(field.partial, wavenumbers)).sum()
    }
}

/// The factor by which a derivative multiplies a wave.
fn gain(partial: Partial, wavenumbers: &[f64]) -> f64 {
    wavenumbers.iter().zip(partial.0).map(|(wavenumber, order)| wavenumber.powi(order.into())).product()
}

impl Scales {
    /// Estimates from the equations and conditions at `sites`.
    pub(crate) fn estimate(problem: &Problem, sites: &[Site]) -> Self {
        let slowest = |bounds: Bounds| (0..bounds.dimension).map(|axis| 2.0 / bounds.extent(axis)).collect();
        let wavenumbers = problem.geometry.regions().iter().map(|region| slowest(region.bounds())).collect();
        let mut scales = Self { fields: vec![FieldScale::IDENTITY; problem.fields.len()], wavenumbers };
        let misfits = || sites.iter().flat_map(|site| site.misfits.iter().map(move |misfit| (site, misfit)));
        let own = |role| misfits().filter(move |(_, misfit)| misfit.role == role).map(|(site, m)| (site, &m.formula));
        for index in 0..problem.fields.len() {
            scales.fields[index].offset = scales.offset(index, own(Role::Condition));
        }
        for (site, misfit) in misfits() {
            for axis in 0..problem.coordinates.len() {
                let found = scales.wavenumber(site, &misfit.formula, axis);
                let known = &mut scales.wavenumbers[site.term.subdomains()[0]][axis];
                *known = known.max(found);
            }
        }
        // A nonlinear misfit's slopes depend on the sizes, so these are found by iteration.
        for _ in 0..4 {
            let mut sizes = BTreeMap::new();
            // A field that no condition drives, such as a pressure, takes its size from the equations.
            for role in [Role::Condition, Role::Equation] {
                let known = sizes.clone();
                for (site, formula) in own(role) {
                    for (index, size) in scales.implied_sizes(site, formula, &known) {
                        sizes.entry(index).and_modify(|largest: &mut f64| *largest = largest.max(size)).or_insert(size);
                    }
                }
            }
            sizes.into_iter().for_each(|(index, size)| scales.fields[index].size = size);
        }
        scales
    }

    /// The constant that best meets the conditions on one field's value alone, by Newton's method.
    fn offset<'a>(&self, index: usize, conditions: impl Iterator<Item = (&'a Site, &'a Expr)>) -> f64 {
        let value = Var::Field(Field { side: 0, index, partial: Partial::VALUE });
        let concerns = |formula: &Expr| formula.vars().contains(&value) && fields_of(formula).all(|f| f.index == index);
        let conditions: Vec<_> = conditions.filter(|(_, formula)| concerns(formula)).collect();
        let mut offset = 0.0;
        for start in [0.0, 1.0] {
            offset = start;
            for _ in 0..if conditions.iter().all(|(_, formula)| formula.linear_form().is_some()) { 1 } else { 60 } {
                let mut steps = Vec::new();
                for (site, formula) in &conditions {
                    let state = |field: Field| if field.partial == Partial::VALUE { offset } else { 0.0 };
                    steps.extend(sample(site, &[*formula / formula.derivative(value)], state).remove(0));
                }
                steps.retain(|step| step.is_finite());
                offset -= steps.iter().sum::<f64>() / steps.len() as f64;
            }
            if offset.is_finite() {
                break;
            }
        }
        if offset.is_finite() { offset } else { 0.0 }
    }

    /// A field's value where it is constant.
    fn at_rest(&self, field: Field) -> f64 {
        if field.partial == Partial::VALUE { self.fields[field.index].offset } else { 0.0 }
    }

    /// How fast a misfit makes the fields vary along an axis: through its data, or as `u_xx + k^2 u` does by itself.
    fn wavenumber(&self, site: &Site, formula: &Expr, axis: usize) -> f64 {
        let data =
            formula.substitute(|var| if let Var::Field(field) = var { Some(self.at_rest(field).into()) } else { None });
        let mut formulas = vec![data.diff(axis), data.diff(axis).diff(axis)];
        for field in fields_of(formula).filter(|field| field.partial == Partial::along(axis).then(axis)) {
            let value = Field { partial: Partial::VALUE, ..field };
            formulas.push(formula.derivative(Var::Field(value)) / formula.derivative(Var::Field(field)));
        }
        let columns = sample(site, &formulas, |field| self.at_rest(field));
        let total =
            |column: &[f64]| column.iter().filter(|value| value.is_finite()).map(|value| value.abs()).sum::<f64>();
        let waves = columns[2..]
            .iter()
            .map(|squares| rms(&Vec::from_iter(squares.iter().map(|square| square.max(0.0).sqrt()))));
        waves.chain([total(&columns[1]) / total(&columns[0])]).filter(|found| found.is_finite()).fold(0.0, f64::max)
    }

    /// The sizes at which fields would balance what else is in a misfit: its data, and the fields of `known` size.
    fn implied_sizes(&self, site: &Site, formula: &Expr, known: &BTreeMap<usize, f64>) -> Vec<(usize, f64)> {
        let (sensitivity, wavenumbers) =
            (self.sensitivity(site, formula), &self.wavenumbers[site.term.subdomains()[0]]);
        let at_rest =
            |field: Field| if field.partial == Partial::VALUE { self.fields[field.index].offset } else { 0.0 };
        let data = rms(&sample(site, std::slice::from_ref(formula), at_rest)[0]);
        let others = sensitivity.response(0, |index| known.get(&index).copied().unwrap_or(0.0), wavenumbers);
        let implied = |index: usize| {
            let response = sensitivity.response(0, |other| f64::from(other == index), wavenumbers);
            let size = if known.contains_key(&index) { data } else { data.max(others) } / response;
            // Rounding noise in the data of a field that is constant on the boundary is no size.
            (size.is_finite() && size > 1e-12 * self.fields[index].offset.abs()).then_some((index, size))
        };
        (0..self.fields.len()).filter_map(implied).collect()
    }

    /// The slopes of a misfit where every field and derivative has a typical value.
    pub(crate) fn sensitivity(&self, site: &Site, formula: &Expr) -> Sensitivity {
        let typical = |field: Field| {
            let FieldScale { offset, size } = self.fields[field.index];
            let change = 0.5 * size * gain(field.partial, &self.wavenumbers[site.term.subdomains()[field.side]]);
            if field.partial == Partial::VALUE { offset + change } else { change }
        };
        let slopes: Vec<Expr> = fields_of(formula).map(|field| formula.derivative(Var::Field(field))).collect();
        Sensitivity(fields_of(formula).zip(sample(site, &slopes, typical).iter().map(|slope| rms(slope))).collect())
    }

    /// The misfit that a change in the fields by their own size would cause. On an interface it is that of the more
    /// yielding side, on which a mismatch has the larger effect.
    pub(crate) fn unit(&self, site: &Site, formula: &Expr) -> f64 {
        let sensitivity = self.sensitivity(site, formula);
        let response =
            |(side, &q): (usize, &usize)| sensitivity.response(side, |f| self.fields[f].size, &self.wavenumbers[q]);
        let responses = site.term.subdomains().iter().enumerate().map(response);
        responses.filter(|response| response.is_normal()).reduce(f64::min).unwrap_or(1.0)
    }
}

/// The root mean square of the finite values; zero if there are none.
pub(crate) fn rms(values: &[f64]) -> f64 {
    let finite = || values.iter().filter(|value| value.is_finite());
    (finite().map(|value| value * value).sum::<f64>() / finite().count().max(1) as f64).sqrt()
}

/// Formulas at some of a site's points, with the fields held at `state`.
fn sample(site: &Site, formulas: &[Expr], state: impl Fn(Field) -> f64) -> Vec<Vec<f64>> {
    let held = |var| if let Var::Field(field) = var { Some(Expr::constant(state(field))) } else { None };
    let cloud = thin(&site.points);
    Program::new(&Vec::from_iter(formulas.iter().map(|formula| formula.substitute(held)))).evaluate(
        cloud.len(),
        |var| match var {
            Var::Coordinate(axis) => &cloud.coordinates[axis],
            Var::Normal(axis) => &cloud.normals[axis],
            Var::Field(_) | Var::Column(_) => unreachable!("only the point is left"),
        },
    )
}

/// At most [`SAMPLE`] points from all over a site.
fn thin(points: &Points) -> Cloud {
    let count = points.count().min(SAMPLE);
    match points {
        Points::Scattered(cloud) | Points::Weighted(cloud, _) => {
            cloud.select(&Vec::from_iter((0..count).map(|index| index * cloud.len() / count)))
        }
        Points::Grid(grid) => {
            let column = |(axis, step): (&Vec<f64>, f64)| {
                (0..count).map(|index| axis[((index as f64 * step).fract() * axis.len() as f64) as usize]).collect()
            };
            let irrational_steps = [2.0, 3.0, 7.0, 11.0].map(f64::sqrt);
            Cloud { coordinates: grid.axes.iter().zip(irrational_steps).map(column).collect(), normals: Vec::new() }
        }
    }
}
