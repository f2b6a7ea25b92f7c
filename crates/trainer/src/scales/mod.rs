//! The sizes that a problem's own data give its fields and misfits, so that any units go in and nobody sets a weight.

mod estimate;
mod sample;
mod time;

use seamline_collocation::Site;
use seamline_expr::{Expr, Field, Partial, Var};
use seamline_model::{FieldScale, with_unknowns};

pub(crate) use self::sample::{held, mean_and_deviation};
use self::sample::{rms, sample};

/// What is expected of the solution before it is known.
#[derive(Clone, Debug)]
pub(crate) struct Scales {
    /// The offset and the size of each field.
    pub(crate) fields: Vec<FieldScale>,
    pub(crate) subdomains: Vec<LocalScales>,
    /// The value that each unknown constant was taken to have.
    pub(crate) guesses: Vec<f64>,
}

/// What is expected in one subdomain. Wavenumbers go by axis, with any rate in time last.
#[derive(Clone, Debug)]
pub(crate) struct LocalScales {
    /// The wavenumber of a change across the whole subdomain.
    slowest: Vec<f64>,
    /// One over the length in which the fields change by their size.
    pub(crate) wavenumbers: Vec<f64>,
    /// The wavenumber of waves which fill the subdomain, as against one front or bump; zero without any.
    pub(crate) oscillations: Vec<f64>,
    /// The wavenumber of the waves which the equation carries by itself, as Helmholtz's does; zero without any.
    pub(crate) resonances: Vec<f64>,
    /// The share of the fields' size by which they vary here: small in a good conductor beside a poor one.
    pub(crate) variation: f64,
}

/// How strongly a misfit responds to each derivative of each field: the typical size of its slope.
#[derive(Clone)]
pub(crate) struct Sensitivity(Vec<(Field, f64)>);

impl Sensitivity {
    /// The sum of the slopes by one derivative of any field.
    pub(crate) fn by(&self, partial: Partial) -> f64 {
        self.0.iter().filter(|(field, _)| field.partial == partial).map(|(_, slope)| slope).sum()
    }

    /// The misfit from a change in the fields on `side` by `sizes`, which varies with `wavenumbers` along the axes.
    pub(crate) fn response(&self, side: usize, sizes: impl Fn(usize) -> f64, wavenumbers: &[f64]) -> f64 {
        let own = self.0.iter().filter(|(field, _)| field.side == side);
        own.map(|(field, slope)| slope * sizes(field.index) * gain(field.partial, wavenumbers)).sum()
    }
}

/// The root mean square, unless a few huge values dominate it, as those of `1/r` beside an axis do.
fn typical_size(mut values: Vec<f64>) -> f64 {
    values.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
    let upper_decile = values.get(values.len() * 9 / 10).map_or(0.0, |value| value.abs());
    if upper_decile > 0.0 { rms(&values).min(2.0 * upper_decile) } else { rms(&values) }
}

/// The factor by which a derivative multiplies a wave.
fn gain(partial: Partial, wavenumbers: &[f64]) -> f64 {
    wavenumbers.iter().zip(partial.0).map(|(wavenumber, order)| wavenumber.powi(order.into())).product()
}

impl Scales {
    /// The slopes of a misfit where every field and derivative has a typical value. Those by derivatives count only
    /// for the subdomain's share of the variation.
    pub(crate) fn sensitivity(&self, site: &Site, formula: &Expr) -> Sensitivity {
        let formula = &with_unknowns(formula, &self.guesses);
        let local = |field: Field| &self.subdomains[site.term.subdomains()[field.side]];
        let share = |field: Field| if field.partial == Partial::VALUE { 1.0 } else { local(field).variation };
        let typical = |field: Field| {
            let change = self.fields[field.index].size * share(field) * gain(field.partial, &local(field).wavenumbers);
            self.at_rest(field) + 0.5 * change
        };
        let slopes: Vec<Expr> = formula.fields().map(|field| formula.derivative(Var::Field(field))).collect();
        let slopes = formula.fields().zip(sample(site, &slopes, typical));
        Sensitivity(slopes.map(|(field, slope)| (field, typical_size(slope) * share(field))).collect())
    }

    /// The misfit that an error of the fields' own size would cause. On an interface it is the misfit of the more
    /// yielding side, on which a mismatch has the larger effect.
    ///
    /// The errors that linger are smooth ones, so the wavenumbers here lean far towards the slowest.
    pub(crate) fn unit(&self, site: &Site, formula: &Expr) -> f64 {
        let sensitivity = self.sensitivity(site, formula);
        let response = |(side, &subdomain): (usize, &usize)| {
            let LocalScales { slowest, wavenumbers, .. } = &self.subdomains[subdomain];
            let lean =
                |(slowest, expected): (&f64, &f64)| 2.0 * slowest * (expected / (2.0 * slowest)).max(1.0).powf(0.25);
            sensitivity.response(
                side,
                |field| self.fields[field].size,
                &Vec::from_iter(slowest.iter().zip(wavenumbers).map(lean)),
            )
        };
        least_positive(site.term.subdomains().iter().enumerate().map(response))
    }

    /// The value of a field or of its derivative when the field is its offset everywhere.
    fn at_rest(&self, field: Field) -> f64 {
        if field.partial == Partial::VALUE { self.fields[field.index].offset } else { 0.0 }
    }
}

/// The least of the responses that are not zero, or 1 if all are zero.
pub(crate) fn least_positive(responses: impl Iterator<Item = f64>) -> f64 {
    responses.filter(|response| response.is_normal()).reduce(f64::min).unwrap_or(1.0)
}
