//! Integrals of the solution that its own equations, conditions and constraints read.
//!
//! They couple every cell with every other, so they stay out of the sparse factorisation, and [border](crate::linear) it.

use rayon::prelude::*;
use seamline_expr::{Field, Partial};

use crate::dense::{add_scaled, dot, largest};
use crate::formulation::Formulation;
use crate::misfits::Values;
use crate::sites::{self, Integrand, Site};
use crate::space::{AtSites, Space};

/// The parts of all integrals in one space.
pub(crate) struct Integrals<'f> {
    pub(crate) parts: Vec<Integrand<'f>>,
    /// The times at which any site reads an integral, ascending. A steady problem has one.
    pub(crate) instants: Vec<f64>,
}

/// The value of each integral at each instant, for one function.
pub(crate) struct Totals<'a> {
    instants: &'a [f64],
    /// By integral, and then by instant.
    pub(crate) values: Vec<f64>,
}

impl<'f> Integrals<'f> {
    /// Those of a space with so many cells, whose first sites are the cells' equations.
    pub(crate) fn new(formulation: &'f Formulation, sites: &[Site], cells: usize) -> Self {
        let readers = sites.iter().filter(|site| !site.misfits.integrals.is_empty());
        let mut instants = Vec::from_iter(readers.flat_map(|site| site.times.iter().copied()));
        instants.sort_by(f64::total_cmp);
        instants.dedup();
        let parts = sites[..cells].iter().flat_map(|interior| sites::integrands(formulation, interior, &instants));
        Self { parts: parts.collect(), instants }
    }

    pub(crate) fn is_linear(&self) -> bool {
        self.parts.iter().all(|part| part.site.misfits.is_linear)
    }
}

impl Totals<'_> {
    /// What the misfits of a site read, with the integrals added.
    pub(crate) fn given_to<'v>(&self, site: &Site, mut values: Values<'v>) -> Values<'v> {
        let column = |&integral: &usize| {
            let at = |&time: &f64| std::iter::repeat_n(self.values[self.position(integral, time)], site.rule.len);
            site.times.iter().flat_map(at).collect()
        };
        values.integrals = site.misfits.integrals.iter().map(column).collect();
        values
    }

    /// Where an integral at one of the instants lies among the values.
    pub(crate) fn position(&self, integral: usize, time: f64) -> usize {
        integral * self.instants.len() + self.instants.partition_point(|&instant| instant < time)
    }
}

impl Space<'_> {
    /// The integrals of a function.
    pub(crate) fn totals(&self, function: &[f64], unknowns: &[f64]) -> Totals<'_> {
        self.integrate(|_, site| site.residuals(self.values_at(site, function, unknowns)).remove(0))
    }

    /// The integrals of any values, given those at the points of each part by its number.
    pub(crate) fn integrate(&self, at_points: impl Fn(usize, &Site) -> Vec<f64> + Sync) -> Totals<'_> {
        let Integrals { parts, instants } = &self.integrals;
        let of_part = |(number, part): (usize, &Integrand)| {
            let values = at_points(number, &part.site);
            let by_instant = values.chunks(part.site.rule.len).zip(part.weights.chunks(part.site.rule.len));
            Vec::from_iter(by_instant.map(|(values, weights)| dot(values, weights)))
        };
        let sums: Vec<_> = parts.par_iter().enumerate().map(of_part).collect();
        let mut values = vec![0.0; self.formulation.problem.integrals.len() * instants.len()];
        for (part, sums) in parts.iter().zip(sums) {
            add_scaled(&mut values[part.integral * instants.len()..], 1.0, &sums);
        }
        Totals { instants, values }
    }

    /// The fields and constants that a site reads, without any integral.
    pub(crate) fn values_at<'a>(&self, site: &'a Site, function: &[f64], unknowns: &'a [f64]) -> Values<'a> {
        site.values(|cell| &function[self.range(cell)], unknowns)
    }

    /// The rate at which the integrals make a uniform disturbance of one field grow, or zero.
    ///
    /// Frozen coefficients do not show it. For `u_t = a * integral(b * u)` it is the integral of `a * b`.
    pub(crate) fn growth_through_integrals(&self, function: &[f64]) -> f64 {
        let totals = self.totals(function, &[]);
        let dimension = self.formulation.dimension;
        let slopes = |site: &Site| site.misfits.slopes(&totals.given_to(site, self.values_at(site, function, &[])));
        let of_field = |field: usize| {
            let order = self.formulation.time_orders[field];
            // How fast a unit of each integral drives the field, in each cell.
            let drive = |cell: usize, integral: usize| {
                let site = &self.sites[cell];
                let position = site.misfits.integrals.iter().position(|&own| own == integral)?;
                let is_rate = |input: Field| input.index == field && usize::from(input.partial.0[dimension]) == order;
                let (term, inertia) =
                    site.misfits.terms.iter().zip(slopes(site)).find(|(term, _)| is_rate(term.input))?;
                let by_integral =
                    &site.misfits.by_integrals(&totals.given_to(site, self.values_at(site, function, &[])))[position];
                Some(
                    -site.mean(&by_integral[term.misfit * site.len()..][..site.len()], |x| x)
                        / site.mean(&inertia, |x| x),
                )
            };
            let rates = self.integrate(|part, site| {
                let value = Field { side: 0, index: field, partial: Partial::VALUE };
                let drive =
                    drive(site.sides[0].index, self.integrals.parts[part].integral).filter(|own| own.is_finite());
                let own = site.misfits.terms.iter().zip(slopes(site)).find(|(term, _)| term.input == value);
                own.zip(drive)
                    .map_or(vec![0.0; site.len()], |((_, own), drive)| own.iter().map(|x| x * drive).collect())
            });
            let by_integral = rates.values.chunks(rates.instants.len().max(1)).map(|own| largest(own.iter().copied()));
            by_integral.sum::<f64>().powf(1.0 / order as f64)
        };
        let evolving = self.formulation.integrated.iter().filter(|&&field| self.formulation.time_orders[field] > 0);
        largest(evolving.map(|&field| of_field(field)))
    }

    /// Adds to the derivatives of the misfits by an unknown constant what reaches them through the integrands.
    pub(crate) fn add_through_integrals(
        &self,
        changes: &mut AtSites,
        unknown: usize,
        function: &[f64],
        unknowns: &[f64],
    ) {
        let rates = self
            .integrate(|_, site| site.misfits.by_unknown(unknown, &self.values_at(site, function, unknowns)).remove(0));
        if rates.values.iter().all(|&rate| rate == 0.0) {
            return;
        }
        let totals = self.totals(function, unknowns);
        for (site, changes) in self.sites.iter().zip(changes) {
            let values = totals.given_to(site, self.values_at(site, function, unknowns));
            let rates = rates.given_to(site, site.values_without_fields(unknowns)).integrals;
            for (slopes, rates) in site.misfits.by_integrals(&values).iter().zip(rates) {
                let each = changes.iter_mut().zip(slopes).zip(rates.iter().cycle());
                each.for_each(|((change, slope), rate)| *change += slope * rate);
            }
        }
    }
}
